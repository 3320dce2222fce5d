-- Rule sets are values: no method changes which rules one has. Sets that are made from each other share entries, so
-- a rule's firings count in all of them.
local core = require "moonpass.core"
local expect = require "moonpass.expect"

---One compiled rule.
---@class moonpass.rules.Entry
---@field name string
---@field file string
---@field line integer
---@field code string
---@field rule moonpass.Rule
---@field functions function[]?
---@field fired integer

---Rules in order. `#set` counts them, and `a + b` joins two sets. No method changes which rules one has.
---@class moonpass.RuleSet
---@field parts moonpass.RuleSet[]? Internal: the sets that it joins.
---@field private load (fun(): moonpass.rules.Entry[])? Lists its entries.
---@field private compiled moonpass.rules.Program? Of a set whose entries are not needed to run it.
---@field private listed moonpass.rules.Entry[]?
---@field private watched moonpass.RuleSet?
---@field tracer function? Internal.
---@operator add(moonpass.RuleSet): moonpass.RuleSet
---@operator len: integer
local Set = {}
Set.__index = Set

-- Counts gather in a set's program, and move to its entries when they are asked for. The sets that were last used are
-- kept alive, since a pass's own combination of sets would otherwise take its counts with it.
local KEPT_SETS = 16
local linked, recent = setmetatable({}, { __mode = "k" }), {}

local function collect_firings(set)
  for position, count in pairs(linked[set]:take_firings()) do
    local entry = set:entries()[position]
    entry.fired = entry.fired + count
  end
end

local function keep_recent(set)
  if recent[#recent] == set then return end
  table.insert(recent, set)
  if #recent > KEPT_SETS then collect_firings(table.remove(recent, 1)) end
end

---Internal: a set of entries.
---@param entries moonpass.rules.Entry[]
---@return moonpass.RuleSet
function Set.new(entries)
  return setmetatable({ listed = entries }, Set)
end

---Internal: a set that is already linked, and lists its entries on first need.
---@param program moonpass.rules.Program
---@param load fun(code: string): moonpass.rules.Entry[]
---@return moonpass.RuleSet
function Set.precompiled(program, load)
  local set = setmetatable({ compiled = program, load = function() return load(program:code()) end }, Set)
  linked[set] = program
  return set
end

local function gather(item, parts)
  if getmetatable(item) == Set then
    parts[#parts + 1] = item
  elseif type(item) == "table" and (#item > 0 or next(item) == nil) then
    for _, inner in ipairs(item) do gather(inner, parts) end
  else
    expect.fail("rules: expected a rule set or a list of them, got %s", expect.kind_of(item))
  end
  return parts
end

---The rules of several sets, or of lists of sets, in that order. `a + b` is the same.
---@param ... moonpass.RuleSet|table
---@return moonpass.RuleSet
function Set.combine(...)
  local parts = {}
  for index = 1, select("#", ...) do gather(select(index, ...), parts) end
  return #parts == 1 and parts[1] or setmetatable({ parts = parts }, Set)
end

Set.__add = Set.combine

---Internal: its compiled rules. Do not change the list.
---@return moonpass.rules.Entry[]
function Set:entries()
  if not self.listed then
    self.listed = self.load and self.load() or {}
    for _, part in ipairs(self.parts or {}) do
      table.move(part:entries(), 1, #part, #self.listed + 1, self.listed)
    end
  end
  return self.listed
end

function Set:__len() return #self:entries() end

function Set:__tostring() return ("rule set of %d"):format(#self) end

---The same rules, which call a function each time one fires. Without a function they print to standard error.
---@param tracer? fun(firing: moonpass.rules.Firing)
---@return moonpass.RuleSet
function Set:traced(tracer)
  tracer = expect.type("tracer", tracer or function(firing) io.stderr:write(tostring(firing), "\n") end, "function")
  return setmetatable({ parts = { self }, tracer = tracer }, Set)
end

---Adds its rules to a program's parts, each a list of bytecode or already linked.
---@param program { [integer]: any, count: integer, functions: table, is_traced: boolean? }
---@private
function Set:gather_parts(program)
  program.is_traced = program.is_traced or self.tracer ~= nil
  if self.compiled then
    program[#program + 1], program.count = self.compiled, program.count + #self.compiled
  end
  for _, part in ipairs(self.parts or {}) do part:gather_parts(program) end
  for _, entry in ipairs(not self.parts and not self.compiled and self.listed or {}) do
    if type(program[#program]) ~= "table" then program[#program + 1] = {} end
    table.insert(program[#program], entry.code)
    program.count = program.count + 1
    program.functions[program.count] = entry.functions
  end
end

local function link(set)
  local program = { {}, count = 0, functions = {} }
  set:gather_parts(program)
  for index = 2, #program do
    if type(program[index]) == "table" then program[index] = core.link_rules(table.concat(program[index]), {}) end
  end
  local trace = program.is_traced and require("moonpass.rules.trace").for_set(set) or nil
  return core.link_rules(table.concat(program[1]), program.functions, trace, table.unpack(program, 2))
end

local watcher

---Has every set that a pass runs from now on call a function for each firing, as `traced` does. Nil ends that.
---@param tracer? fun(firing: moonpass.rules.Firing)
---@return function? previous
function Set.on_firing(tracer)
  local previous = watcher
  watcher = tracer and expect.type("tracer", tracer, "function")
  return previous
end

local function tell_watcher(firing)
  if watcher then watcher(firing) end
end

---Internal: the form that a pass takes.
---@return moonpass.rules.Program
function Set:program()
  if watcher and self.tracer ~= tell_watcher then
    self.watched = self.watched or self:traced(tell_watcher)
    return self.watched:program()
  end
  linked[self] = linked[self] or link(self)
  keep_recent(self)
  return linked[self]
end

---Its rules, in order.
---@return moonpass.Rule[]
function Set:rules()
  local rules = {}
  for index, entry in ipairs(self:entries()) do rules[index] = entry.rule end
  return rules
end

---The names of its rules, in order.
---@return string[]
function Set:names()
  local names = {}
  for index, entry in ipairs(self:entries()) do names[index] = entry.name end
  return names
end

local function entries_by_name(set)
  local named = {}
  for _, entry in ipairs(set:entries()) do named[entry.name] = named[entry.name] or entry end
  return named
end

---The first rule of that name.
---@param name string
---@return moonpass.Rule
function Set:get(name)
  local named = entries_by_name(self)
  expect.known("rule", name, named)
  return named[name].rule
end

local function glob_matches(glob, text)
  return text:find("^" .. glob:gsub("[^%w*]", "%%%0"):gsub("%*", ".*") .. "$") ~= nil
end

local function selector(wanted)
  if type(wanted) == "function" then
    return function(entry) return wanted { name = entry.name, file = entry.file, line = entry.line } end
  end
  if type(wanted) == "string" then wanted = { name = wanted } end
  wanted = expect.options(wanted, { name = "string", file = "string" })
  return function(entry)
    local base = entry.file:match "[^/]*$"
    return glob_matches(wanted.name or "*", entry.name) and (glob_matches(wanted.file or "*", entry.file)
      or glob_matches(wanted.file, base) or glob_matches(wanted.file .. ".rules", base))
  end
end

-- Parts stay apart, so that each keeps its tracer.
local function select_entries(set, keeps)
  local kept = {}
  if set.parts then
    for index, part in ipairs(set.parts) do kept[index] = select_entries(part, keeps) end
    return setmetatable({ parts = kept, tracer = set.tracer }, Set)
  end
  for _, entry in ipairs(set:entries()) do kept[#kept + 1] = keeps(entry) and entry or nil end
  return Set.new(kept)
end

---The rules that have a name, that have a name and a file, or that a function accepts. "*" stands for any text, and a
---file may be given without its folder and ".rules".
---@param wanted string|{ name: string?, file: string? }|fun(rule: { name: string, file: string, line: integer }): any
---@return moonpass.RuleSet
function Set:filter(wanted)
  return select_entries(self, selector(wanted))
end

---All but the named rules. A name may have "*", and is an error if it names nothing.
---@param ... string
---@return moonpass.RuleSet
function Set:without(...)
  local named, dropped = entries_by_name(self), {}
  for _, glob in ipairs { ... } do
    local is_used = false
    for name in pairs(named) do
      if glob_matches(expect.type("rule", glob, "string"), name) then dropped[name], is_used = true, true end
    end
    if not is_used then expect.known("rule", glob, named) end
  end
  return select_entries(self, function(entry) return not dropped[entry.name] end)
end

---How often each rule has fired, by name, in any set that it is part of.
---@return table<string, integer>
function Set:firings()
  for set in pairs(linked) do collect_firings(set) end
  local counts, seen = {}, {}
  for _, entry in ipairs(self:entries()) do
    counts[entry.name], seen[entry] = (counts[entry.name] or 0) + (seen[entry] and 0 or entry.fired), true
  end
  return counts
end

---The names of the rules that have not fired, in order.
---@return string[]
function Set:never_fired()
  local counts, names = self:firings(), {}
  for _, name in ipairs(self:names()) do names[#names + 1] = counts[name] == 0 and name or nil end
  return names
end

---Sets its rules' counts to zero.
function Set:reset_firings()
  self:firings()
  for _, entry in ipairs(self:entries()) do entry.fired = 0 end
end

---Says at which operand, flag, type or guard one of its rules fails to match an instruction.
---@param rule string|moonpass.Rule
---@param inst moonpass.Instruction
---@return string? reason Nil if it would fire.
function Set:why_not(rule, inst)
  if type(rule) == "string" then rule = self:get(rule) end
  if type(rule) ~= "table" or not rule.cases then expect.fail("expected a rule or its name") end
  return require "moonpass.rules.explain" (rule, inst)
end

---Proves or refutes each rule.
---@param options moonpass.ProveOptions?
---@return moonpass.Proof[] proofs One for each rule, in order.
function Set:prove(options)
  return require("moonpass.rules.prover").prove(self:rules(), options)
end

expect.only_members("rule set member", Set,
  { compiled = true, listed = true, load = true, parts = true, tracer = true, watched = true })

return Set
