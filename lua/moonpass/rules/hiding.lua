-- Finds a rule that can never fire, because earlier rules take every instruction that it matches.
-- It errs towards silence: a case hides another only if that is plain from their structure, and soon.
local operations = require "moonpass.rules.operations"
local swapped = require("moonpass.rules.predicates").swapped

-- The steps of comparison that a file starts with, and that each case adds. They keep loading linear.
local FIRST_FUEL, FUEL_FOR_CASE = 100000, 100

local function spend(search)
  search.fuel = search.fuel - 1
  return search.fuel >= 0
end

local function element_covers(general, special)
  for class in pairs(special.classes) do
    if not general.classes[class] then return false end
  end
  return (not general.width or general.width == special.width and general.float == special.float)
    and general.min_width <= (special.width or special.min_width)
end

local function shape_covers(general, special)
  return (general.is_vector == nil or general.is_vector == special.is_vector)
    and (not general.lanes or general.lanes == special.lanes)
end

-- Notes in `map` that one thing stands for another. False if it already stands for something else.
local function stands_for(map, general, special)
  if map[general] == nil then map[general] = special end
  return map[general] == special
end

local function same_literal(a, b)
  return a.op == "literal" and b.op == "literal" and a.high == b.high
    and ("%q"):format(a.value) == ("%q"):format(b.value)
end

local function head_covers(general, special, is_swapped)
  if general.op ~= special.op or general.intrinsic ~= special.intrinsic or general.index ~= special.index then
    return false
  end
  for flag in pairs(general.flags) do
    if not special.flags[flag] then return false end
  end
  local wanted = general.predicate and general.predicate.value
  return not wanted or (is_swapped and swapped(wanted) or wanted) == special.predicate.value
end

local function leaf_covers(general, special)
  if general.kind == "computed" then
    return special.expression and same_literal(general.expression, special.expression)
  end
  return general.kind == "value" or general.kind == special.kind or general.kind == "constant" and special.expression
end

-- Whether `general` matches whatever `special` does, and `rest` then holds.
local function covers(search, general, special, outer, rest)
  if not spend(search) then return false end
  if outer[general] then return outer[general] == special and rest(outer) end
  local map, a, b = setmetatable({ [general] = special }, { __index = outer }), general.type, special.type
  if not (element_covers(a.element, b.element) and shape_covers(a.shape, b.shape)
    and stands_for(map, a.element, b.element) and stands_for(map, a.shape, b.shape)) then
    return false
  end
  if general.kind ~= "inst" then return leaf_covers(general, special) and rest(map) end
  local function from(place, flip, state)
    if place > #general.operands then return rest(state) end
    local other = special.operands[flip and place <= 2 and 3 - place or place]
    local function go_on(later) return from(place + 1, flip, later) end
    return covers(search, general.operands[place], other, state, go_on)
  end
  return head_covers(general, special, false) and from(1, false, map)
    or operations.of(general).is_commutative and head_covers(general, special, true) and from(1, true, map)
end

local function same_expression(search, a, b, map)
  if not spend(search) then return false end
  if a.op ~= b.op or a.op == "lua" or a.op == "predicate_of" or a.op == "shrinks" then return false end
  if a.element and (map[a.element] or a.element.width) ~= (map[a.element] and b.element or b.element.width) then
    return false
  end
  if a.op == "literal" then return same_literal(a, b) end
  if a.node then return map[a.node] == b.node and a.flag == b.flag end
  for index, argument in ipairs(a.arguments) do
    local other = b.arguments[index]
    local is_same = argument.sort and same_expression(search, argument, other, map)
      or argument.kind and map[argument] == other
      or argument.element and not argument.sort and a.op ~= "is_vector" and map[argument.element] == other.element
    if not is_same then return false end
  end
  return true
end

local function conditions_follow(search, general, special, map)
  for _, needed in ipairs(general.conditions) do
    local found = false
    for _, given in ipairs(special.conditions) do
      found = found or same_expression(search, needed.expression, given.expression, map)
    end
    if not found then return false end
  end
  return true
end

-- Whether a result can always be made: it needs no Lua, no intrinsic that may be missing, and no cast.
local function always_builds(node, case, seen)
  if node.in_pattern or seen[node] then return true end
  seen[node] = true
  if node.kind == "inst" then
    local constraint = operations.of(node).constraint
    if node.intrinsic or constraint and constraint[1] ~= "condition" then return false end
  end
  for _, operand in ipairs(node.operands or {}) do
    if case.no_growth and operand.op and not operand.in_pattern or not always_builds(operand, case, seen) then
      return false
    end
  end
  return true
end

local function literals_in(node, found, seen)
  if seen[node] then return found end
  seen[node] = true
  if node.expression then found[#found + 1] = node.expression.value end
  for _, operand in ipairs(node.operands or {}) do literals_in(operand, found, seen) end
  return found
end

local function guard_literals(case, found)
  for _, condition in ipairs(case.conditions) do
    for _, argument in ipairs(condition.expression.arguments) do
      if argument.op == "literal" and argument.sort == "number" then found[#found + 1] = argument.value end
    end
  end
  return found
end

-- The earlier cases of one operation are filed under a literal that they need, so that few are compared.
local function hider_of(search, case, earlier)
  search.fuel = math.max(search.fuel, 0) + FUEL_FOR_CASE
  for _, key in ipairs(guard_literals(case, literals_in(case.root, { "none" }, {}))) do
    for _, candidate in ipairs(earlier[key] or {}) do
      local general = candidate.case
      local function guard_follows(map) return conditions_follow(search, general, case, map) end
      if covers(search, general.root, case.root, {}, guard_follows) then return candidate.rule end
      if search.fuel < 0 then return nil end
    end
  end
end

local function file_case(rule, case, earlier)
  local key = "none"
  for _, literal in ipairs(guard_literals(case, literals_in(case.root, {}, {}))) do
    if key == "none" or #(earlier[literal] or "") < #(earlier[key] or "") then key = literal end
  end
  earlier[key] = earlier[key] or {}
  table.insert(earlier[key], { rule = rule, case = case })
end

---Raises at the first rule of a file that is hidden in all its cases.
---@param rules moonpass.Rule[]
return function(rules)
  local by_operation = setmetatable({}, { __index = function(groups, key) return rawset(groups, key, {})[key] end })
  local search = { fuel = FIRST_FUEL }
  for _, rule in ipairs(rules) do
    local hider
    for _, case in ipairs(rule.cases) do
      hider = hider_of(search, case, by_operation[operations.of(case.root)])
      if not hider then break end
    end
    if hider then
      local message = "rule %s can never fire: rule %s, on line %d, matches all that it does"
      rule.source:fail(rule.at, message:format(rule.name, hider.name, hider.line))
    end
    for _, case in ipairs(rule.cases) do
      if #rule.functions == 0 and always_builds(case.result, case, {}) then
        file_case(rule, case, by_operation[operations.of(case.root)])
      end
    end
  end
end
