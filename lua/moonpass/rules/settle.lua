-- The last step of checking a case: every type variable is resolved, equal expressions become one table, and what
-- the pattern does not determine gets its default or is refused.
local operations = require "moonpass.rules.operations"
local types = require "moonpass.rules.types"

local Settler = {}
Settler.__index = Settler

function Settler:element(variable, syntax)
  local element = types.resolve(variable)
  if self.seen[element] then return element end
  if not self.in_pattern and not element.width then
    if syntax then self.scope:fail(syntax, "nothing says what type this has; write 'to TYPE'") end
    if element.classes.int then
      element.classes, element.width = types.classes.int, element.min_width > 64 and 128 or 64
    else
      element.classes, element.width, element.float = types.classes.float, 64, "double"
    end
  end
  self.seen[element] = true
  table.insert(self.case.elements, element)
  return element
end

function Settler:shape(variable, syntax)
  local shape = types.resolve(variable)
  if self.seen[shape] then return shape end
  if not self.in_pattern and not shape.lanes then
    if shape.is_vector then self.scope:fail(syntax, "nothing says how many lanes this has; write 'to TYPE'") end
    shape.is_vector = false
  end
  self.seen[shape] = true
  table.insert(self.case.shapes, shape)
  return shape
end

function Settler:type(type, syntax, needs_source)
  type.element, type.shape = self:element(type.element, needs_source and syntax), self:shape(type.shape, syntax)
  return type
end

function Settler:node(node)
  if self.seen[node] then return node end
  self.seen[node] = true
  self:type(node.type, node.syntax, node.kind == "inst")
  for _, operand in ipairs(node.operands or {}) do self:node(operand) end
  if node.kind == "inst" and operations.of(node).mixes_lanes then self.case.per_lane = false end
  node.expression, node.call = self:expression(node.expression), self:expression(node.call)
  node.predicate = self:expression(node.predicate)
  for flag, condition in pairs(node.flags or {}) do
    if condition ~= true then self.conditional_flags[#self.conditional_flags + 1] = { node, flag } end
  end
  return node
end

function Settler:number_of(item)
  if not self.numbers[item] then self.count, self.numbers[item] = self.count + 1, self.count + 1 end
  return self.numbers[item]
end

function Settler:expression(expression)
  if not expression or self.settled[expression] then return self.settled[expression] end
  if expression.sort == "predicate" then
    expression.sort = types.resolve(expression.element).classes.int and "icmp" or "fcmp"
    expression.element = nil
  end
  expression.element = expression.element and self:element(expression.element)
  local key = {
    expression.op, self:number_of(expression.element or expression.sort),
    expression.node and self:number_of(expression.node) or 0,
    expression.flag or expression.index or expression.high or 0, ("%q"):format(expression.value),
  }
  for index, argument in ipairs(expression.arguments) do
    if argument.sort then
      argument = self:expression(argument)
      expression.arguments[index] = argument
    elseif argument.kind then
      self:node(argument)
    else
      argument = self:type(argument, self.case.root.syntax)[expression.op == "is_vector" and "shape" or "element"]
    end
    key[#key + 1] = self:number_of(argument)
  end
  if expression.op == "lua" then self.case.per_lane = false end
  local text = table.concat(key, " ")
  self.interned[text] = self.interned[text] or expression
  self.settled[expression] = self.interned[text]
  return self.interned[text]
end

-- In a fixed order, so that a rule always compiles to the same bytes.
function Settler:flags()
  local pending, order = self.conditional_flags, operations.tables.flag_bits
  table.sort(pending, function(a, b)
    if a[1] ~= b[1] then return a[1].syntax.at < b[1].syntax.at end
    return order[a[2]] < order[b[2]]
  end)
  for _, entry in ipairs(pending) do
    local flags, flag = entry[1].flags, entry[2]
    flags[flag] = self:expression(flags[flag])
  end
end

function Settler:constraints()
  for _, constraint in ipairs(self.scope.constraints) do
    local a, b = types.resolve(constraint.a), constraint.b and types.resolve(constraint.b)
    if self.seen[a] and (not b or self.seen[b]) and not (a == b and constraint.kind ~= "narrower") then
      constraint.a, constraint.b = a, b
      table.insert(self.case.constraints, constraint)
    end
  end
  local constraint, problem = types.contradiction(self.case.constraints)
  if constraint then self.scope:agree(constraint.syntax, problem) end
end

---Completes a case whose root, conditions and result are checked.
---@param scope moonpass.rules.Scope
---@param case moonpass.rules.Case
return function(scope, case)
  for _, step in ipairs(scope.deferred) do step() end
  case.elements, case.shapes, case.constraints, case.bindings = {}, {}, {}, {}
  local settler = setmetatable({
    scope = scope, case = case, seen = {}, settled = {}, interned = {}, numbers = {}, count = 0,
    conditional_flags = {}, in_pattern = true,
  }, Settler)
  settler:node(case.root)
  settler.in_pattern = false
  if case.result then settler:node(case.result) end
  settler:flags()
  for _, condition in ipairs(case.conditions) do condition.expression = settler:expression(condition.expression) end
  case.guard = settler:expression(case.guard)
  settler:constraints()
  for name, item in pairs(scope.bindings) do
    case.bindings[name] = item.kind and settler.seen[item] and item or settler.settled[item]
  end
end
