---@meta
-- The rule engine's part of moonpass.core. Scripts use moonpass.rules instead.

---Bytecode that is validated and indexed.
---@class moonpass.rules.Program
---@operator len: integer
local Program = {}

---How often each rule has fired since this was last asked, by the rule's position. Those that did not are absent.
---@return table<integer, integer>
function Program:take_firings() end

---Tries one case on an instruction, and changes nothing.
---@param case integer
---@param inst any
---@return string stage How far it came: "STRUCTURE", "TYPES", "FLOATS", "GROWTH", "GUARD", "RESULT" and so on.
---@return integer place The step, condition or new value at which it failed.
---@return any[] values What each step matched.
---@return string[] predicates
function Program:attempt(case, inst) end

---The bytecode that it was linked from.
---@return string
function Program:code() end

---What `core.restore_rules` reads.
---@return string
function Program:image() end

---The core's numbers. Those in capitals are the constants of the bytecode's header.
---@class moonpass.rules.Tables
---@field opcodes table<string, table> Each has `number`, `flags`, `is_binary`, `is_commutative` and `on_floats`.
---@field intrinsics table<string, table> Likewise, with `signature` and `is_lanewise`.
---@field flag_bits table<string, integer>
---@field icmp table<string, integer>
---@field fcmp table<string, integer>
---@field floats table<string, integer>
---@field steps table<string, integer>
---@field makes table<string, integer>
---@field terms table<string, integer>
---@field [string] any

---@class moonpass.core
local core = {}

---The tables that the rule compiler needs.
---@return moonpass.rules.Tables
function core.rule_tables() end

---Validates and indexes bytecode.
---@param code string
---@param functions table<integer, function[]> Those of each rule that calls Lua.
---@param trace? fun(rule: integer, inst: any, replacement: any)
---@param ... moonpass.rules.Program Rules that follow, each linked on its own. The positions count on through them.
---@return moonpass.rules.Program
function core.link_rules(code, functions, trace, ...) end

---The program whose image is in a file, which this build of the core wrote.
---@param path string
---@return moonpass.rules.Program
function core.restore_rules(path) end
