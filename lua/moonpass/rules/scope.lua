-- The state of checking one case of a rule: its names, its family's choices and what is left to do at the end.
local core = require "moonpass.core"
local operations = require "moonpass.rules.operations"
local types = require "moonpass.rules.types"

---What the rules of one file share.
---@class moonpass.rules.Unit
---@field source moonpass.rules.Source
---@field lua fun(): table? Gives the table in which `lua.NAME` is looked up.
---@field defines table<string, table>
---@field families table<string, table>
---@field pragmas table<string, boolean>

---@class moonpass.rules.Scope
---@field unit moonpass.rules.Unit
---@field functions function[] The rule's, which all its cases share.
---@field choices table<string, table> The member that each variable of a family stands for.
---@field label string
---@field bindings table<string, table> Nodes, expressions and types.
---@field parameters table<string, table>? While a definition is expanded, the only names in sight.
---@field call_site table? Where errors are reported meanwhile.
---@field depth integer
---@field size integer
---@field instructions integer Those of the side that is being checked.
---@field constraints moonpass.rules.Constraint[]
---@field deferred function[] Steps that wait until the types are known.
---@field marked table<string, moonpass.rules.Node[]> The matched instructions that have each flag with a "?".
---@field implicit table[] Conditions that the pattern itself states.
local Scope = {}
Scope.__index = Scope

local MAX_SIZE = 4000

---A scope without names.
---@param unit moonpass.rules.Unit
---@param functions function[]
---@param choices table<string, table>
---@param label string
---@return moonpass.rules.Scope
function Scope.new(unit, functions, choices, label)
  return setmetatable({
    unit = unit, functions = functions, choices = choices, label = label, depth = 0, size = 0, instructions = 0,
    bindings = {}, constraints = {}, deferred = {}, marked = {}, implicit = {},
  }, Scope)
end

---Raises an error at a piece of syntax.
---@param syntax table
---@param message string A format.
---@param ... any
function Scope:fail(syntax, message, ...)
  message = message:format(...)
  if self.call_site then message = ("in %s: %s"):format(self.call_site.name, message) end
  if self.label ~= "" then message = ("%s (with %s)"):format(message, self.label) end
  self.unit.source:fail((self.call_site or syntax).at, message)
end

---Raises an error if a case would have too many operators and operands with so many more.
---@param syntax table
---@param count integer
function Scope:require_room(syntax, count)
  if self.size + count <= MAX_SIZE then return end
  self:fail(syntax, "the rule is too large: its expressions can have at most %d parts", MAX_SIZE)
end

---Raises an error for a name that is not among the keys of any of the tables.
---@param syntax table
---@param what string
---@param ... table
function Scope:unknown(syntax, what, ...)
  local known = {}
  for _, names in ipairs { ... } do
    for name in pairs(names) do known[name] = true end
  end
  self:fail(syntax, "%s", core.unknown_name(what, syntax.name, known))
end

---Raises an error if unification found a problem.
---@param syntax table
---@param problem string?
function Scope:agree(syntax, problem)
  if problem then self:fail(syntax, "the types cannot agree: %s", problem) end
end

---A word or an application with its family's member in place of the variable; other syntax as it is.
---@param syntax table
---@return table
function Scope:substitute(syntax)
  local member = not self.parameters and syntax.tag ~= "local" and self.choices[syntax.name]
  if not member then return syntax end
  return setmetatable({ tag = syntax.arguments and syntax.tag or member.tag, name = member.name or member.text,
    text = member.text }, { __index = syntax })
end

---What a name is bound to, if anything.
---@param name string
---@return table?
function Scope:find(name)
  return (self.parameters or self.bindings)[name]
end

---Binds a name that must be new.
---@param syntax table
---@param meaning table
function Scope:bind(syntax, meaning)
  if self.bindings[syntax.name] then self:fail(syntax, "%s is already defined", syntax.name) end
  self.bindings[syntax.name] = meaning
end

---Notes a constraint between types.
---@param syntax table
---@param constraint table?
function Scope:constrain(syntax, constraint)
  if not constraint then return end
  constraint.syntax = self.call_site or syntax
  table.insert(self.constraints, constraint)
end

---The type that some syntax spells. A new capitalized word names a type variable.
---@param syntax table
---@return moonpass.rules.Type
function Scope:type(syntax)
  syntax = self:substitute(syntax)
  if syntax.tag == "vector" then
    local lanes = math.tointeger(tonumber(syntax.lanes))
    if not lanes or lanes < 1 or lanes > 0xffff then self:fail(syntax, "expected 1 to 65535 lanes") end
    return { element = self:type(syntax.element).element, shape = { is_vector = true, lanes = lanes } }
  end
  local name = syntax.name or syntax.text
  local element = types.spelled(name)
  if element then return { element = element, shape = {} } end
  if not name:find "^%u" then
    local hint = operations.named(name) and "; an instruction as an operand needs parentheses" or ""
    self:fail(syntax, "expected a type, found '%s'%s", name, hint)
  end
  local type = self.bindings[name]
  if not type then
    type = types.unknown()
    type.element.name, self.bindings[name] = name, type
  end
  if not type.shape then self:fail(syntax, "%s is not a type", name) end
  return type
end

return Scope
