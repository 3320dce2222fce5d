-- What can be told about predicates before any instruction is seen.
local tables = require("moonpass.rules.operations").tables

local predicates = {}

local SWAPPED_LETTERS = { g = "l", l = "g" }

---The predicate that gives the same result with the operands exchanged.
---@param name string
---@return string
function predicates.swapped(name)
  return (name:gsub("^([uso])([gl])([te])$", function(a, b, c) return a .. SWAPPED_LETTERS[b] .. c end))
end

-- The value of an expression if the predicate of `node` is `name`; nil where that does not decide it. `known` has the
-- values of its parts.
local function decide(expression, node, name, known)
  local op, arguments = expression.op, expression.arguments
  if op == "literal" then return expression.value end
  if op == "predicate_of" then return expression.node == node and name or nil end
  if op == "and" or op == "or" then
    local a, b, deciding = known(arguments[1]), known(arguments[2]), op == "or"
    if a == deciding or b == deciding then return deciding end
    if a == nil or b == nil then return nil end
    return a
  end
  if op ~= "not" and op ~= "is_signed" and op ~= "same_predicate" then return nil end
  local a, b = known(arguments[1]), arguments[2] and known(arguments[2])
  if a == nil then return nil end
  if op == "not" then return not a end
  if op == "is_signed" then return tostring(a):find "^s" ~= nil end
  return b and a == b
end

-- Decides each expression once, since a guard may use one many times.
local function decider(node, name)
  local is_decided, values = {}, {}
  local function known(expression)
    if not is_decided[expression] then
      is_decided[expression], values[expression] = true, decide(expression, node, name, known)
    end
    return values[expression]
  end
  return known
end

---The predicates that a matched comparison may have, as bits from the first of its sort, given some conditions.
---@param node moonpass.rules.Node
---@param conditions { expression: moonpass.rules.Expression }[]
---@param settled table<table, true> Gains the conditions that then always hold.
---@return integer
function predicates.allowed(node, conditions, settled)
  local numbers, first = tables[node.op], node.op == "icmp" and tables.icmp.eq or 0
  if node.predicate.value then return 1 << numbers[node.predicate.value] - first end
  local mask, undecided = 0, {}
  for name, number in pairs(numbers) do
    local answers, is_allowed, known = {}, true, decider(node, name)
    for index, condition in ipairs(conditions) do
      answers[index] = known(condition.expression)
      is_allowed = is_allowed and answers[index] ~= false
    end
    for index = 1, is_allowed and #conditions or 0 do undecided[index] = undecided[index] or answers[index] == nil end
    mask = mask | (is_allowed and 1 << number - first or 0)
  end
  for index, condition in ipairs(conditions) do settled[condition] = undecided[index] == false or settled[condition] end
  return mask
end

return predicates
