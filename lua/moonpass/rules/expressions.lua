-- Checks constant expressions and guards, and expands definitions.
local builtins = require "moonpass.rules.builtins"
local grammar = require "moonpass.rules.grammar"
local literals = require "moonpass.rules.literals"
local operations = require "moonpass.rules.operations"
local prelude = require "moonpass.rules.prelude"
local Source = require "moonpass.rules.source"
local types = require "moonpass.rules.types"

local tables = operations.tables
local MAX_DEPTH = 32

local OPERATORS = {
  ["+"] = "add", ["-"] = "sub", ["*"] = "mul", ["/"] = "fdiv", ["u/"] = "udiv", ["s/"] = "sdiv", ["u%"] = "urem",
  ["s%"] = "srem", ["<<"] = "shl", ["u>>"] = "lshr", ["s>>"] = "ashr", ["&"] = "bit_and", ["|"] = "bit_or",
  ["^"] = "bit_xor", ["and"] = "and", ["or"] = "or",
}
local FLOAT_FORMS = { ["+"] = "fadd", ["-"] = "fsub", ["*"] = "fmul" }
local COMPARISONS = {
  ["u<"] = "ult", ["u<="] = "ule", ["u>"] = "ugt", ["u>="] = "uge", ["s<"] = "slt", ["s<="] = "sle", ["s>"] = "sgt",
  ["s>="] = "sge", ["<"] = "olt", ["<="] = "ole", [">"] = "ogt", [">="] = "oge",
}
local SORTS = { bool = "a condition", number = "a constant", predicate = "a predicate" }
local CLASSES = {
  i = "int", f = "float", n = "number", j = "int", g = "float", w = "int",
  I = "int", F = "float", N = "comparable", V = "any", B = "int", x = "any",
}
local OWN_ELEMENT = { j = true, g = true, w = true, B = true, x = true }
local WIDTHS = { w = 32, B = 1 }
-- Where a built-in takes or gives only one sort of predicate.
local PREDICATE_CLASSES = { is_signed = "int", icmp_with = "int", known = "int", fcmp_with = "float" }

local expressions = {}

-- `check` gives an item: an expression, a node or a type.
local check

local function describe(item)
  return item.kind and (item.kind == "constant" and "a constant" or "the value " .. (item.name or "of an instruction"))
    or SORTS[item.sort] or "a type"
end

local function is_float(element) return types.resolve(element).classes == types.classes.float end

local function restrict(scope, syntax, element, class)
  scope:agree(syntax, types.unify_elements(types.element(types.classes[class]), element))
end

local function as_sort(scope, syntax, item, sort)
  if item.kind == "constant" then item = literals.reading("constant", item) end
  if item.sort == "bool" and sort == "number" then
    local number = literals.integer(item.value == false and 0 or 1)
    number.element.width = 1
    if item.op == "literal" then return number end
    local zero = literals.integer(0)
    zero.element = number.element
    return { op = "choose", sort = sort, element = number.element, arguments = { item, number, zero } }
  end
  if item.sort ~= sort then scope:fail(syntax, "expected %s, found %s", SORTS[sort], describe(item)) end
  return item
end

local function as_type(scope, syntax, item)
  if item.sort == "number" then return { element = item.element, shape = item.node and item.node.type.shape or {} } end
  if item.sort then scope:fail(syntax, "expected a type or a value, found %s", describe(item)) end
  return item.type or item
end

-- A computed constant may stand for the second of two values.
local function as_value(scope, syntax, item, first)
  if item.kind then return item end
  if not first or item.sort ~= "number" then
    scope:fail(syntax, "expected a matched value, found %s", describe(item))
  end
  return { kind = "computed", expression = item, type = { element = item.element, shape = {} } }
end

local function element_for(letter, shared)
  if not OWN_ELEMENT[letter] then return shared end
  return types.element(types.classes[CLASSES[letter]], WIDTHS[letter])
end

local function pass(scope, syntax, letter, item, state)
  if letter == "b" then return as_sort(scope, syntax, item, "bool") end
  if letter == "t" then return as_type(scope, syntax, item) end
  if letter == "p" then
    item = as_sort(scope, syntax, item, "predicate")
    if types.unify_elements(state.predicate, item.element) then
      scope:fail(syntax, "icmp and fcmp predicates are mixed")
    end
    return item
  end
  local element
  if letter:find "[%ux]" then
    item = as_value(scope, syntax, item, state.value)
    state.value, element = state.value or item, item.type.element
    scope:agree(syntax, types.unify_shapes(state.value.type.shape, item.type.shape))
  else
    item = as_sort(scope, syntax, item, "number")
    element = item.element
  end
  restrict(scope, syntax, element, CLASSES[letter])
  scope:agree(syntax, types.unify_elements(element_for(letter, state.shared), assert(element)))
  return item
end

local function check_count(scope, syntax, name, expected, found)
  if expected == found then return end
  scope:fail(syntax, "%s takes %d argument%s, not %d", name, expected, expected == 1 and "" or "s", found)
end

-- Once the types are known, a predicate and the numbers that it compares are both on floats or both on integers.
local function settle_comparison(scope, syntax, predicate, left)
  local place = scope.call_site or syntax
  table.insert(scope.deferred, function()
    local class = (is_float(predicate.element) or is_float(left.element)) and "float" or "int"
    restrict(scope, place, predicate.element, class)
    if types.unify_elements(types.element(types.classes[class]), left.element) then
      scope:fail(place, class == "float" and "say how to compare integers: u< or s<, and so on" or "expected integers")
    end
    if predicate.on_floats and class == "float" then predicate.value = predicate.on_floats end
  end)
end

local function apply(scope, syntax, name, items, signature)
  local result, parameters = (signature or builtins[name].signature):match "(.):(.*)"
  check_count(scope, syntax, name, #parameters, #items)
  local state = {
    shared = types.element(types.classes.any),
    predicate = types.element(types.classes[PREDICATE_CLASSES[name] or "number"]),
  }
  local expression = { op = name, sort = "bool", arguments = {} }
  for index, item in ipairs(items) do
    local place = syntax.arguments and syntax.arguments[index] or syntax[index] or syntax
    expression.arguments[index] = pass(scope, place, parameters:sub(index, index), item, state)
  end
  if result == "p" then
    expression.sort, expression.element = "predicate", state.predicate
  elseif result ~= "b" then
    expression.sort, expression.element = "number", element_for(result, state.shared)
    restrict(scope, syntax, expression.element, CLASSES[result])
  end
  if name == "compare" then settle_comparison(scope, syntax, table.unpack(expression.arguments, 1, 2)) end
  if name == "precision" then restrict(scope, syntax, expression.arguments[1].element, "float") end
  if name == "bswap" then scope:constrain(syntax, { kind = "whole_halfwords", a = expression.element }) end
  return expression
end

-- An operation that is another one if its type turns out to be a float.
local function apply_overloaded(scope, syntax, name, items, on_floats)
  local expression = apply(scope, syntax, name, items, "n:" .. ("n"):rep(#items))
  table.insert(scope.deferred, function()
    if is_float(expression.element) then
      expression.op = on_floats
    else
      restrict(scope, syntax, expression.element, "int")
      if #items == 1 then
        table.insert(expression.arguments, 1, literals.integer(0))
        expression.arguments[1].element = expression.element
      end
    end
  end)
  return expression
end

---The predicate of that name, or nil.
---@param name string
---@return moonpass.rules.Expression?
function expressions.predicate(name)
  local on_ints, on_floats = tables.icmp[name], tables.fcmp[name]
  if not on_ints and not on_floats then return nil end
  local predicate = literals.predicate("literal", on_ints and (on_floats and "number" or "int") or "float")
  predicate.value = name
  return predicate
end

local function choose(scope, syntax, condition, a, b)
  local sort = a.sort == b.sort and a.sort or "number"
  a, b = as_sort(scope, syntax, a, sort), as_sort(scope, syntax, b, sort)
  if a.element then scope:agree(syntax, types.unify_elements(a.element, b.element)) end
  local arguments = { as_sort(scope, syntax, condition, "bool"), a, b }
  return { op = "choose", sort = sort, element = a.element, arguments = arguments }
end

---Whether two items of any one sort are equal.
---@param scope moonpass.rules.Scope
---@param syntax table
---@param a table
---@param b table
---@param is_negated boolean?
---@return moonpass.rules.Expression
function expressions.equal(scope, syntax, a, b, is_negated)
  local equal
  if a.sort == "predicate" then
    equal = apply(scope, syntax, "same_predicate", { a, b })
  elseif a.sort == "bool" and b.sort == "bool" then
    equal = choose(scope, syntax, a, b, apply(scope, syntax, "not", { b }))
  else
    local predicate = literals.predicate("literal", "number")
    predicate.value, predicate.on_floats = is_negated and "ne" or "eq", is_negated and "une" or "oeq"
    return apply(scope, syntax, "compare", { predicate, a, b })
  end
  return is_negated and apply(scope, syntax, "not", { equal }) or equal
end

local parsed_prelude = {}

local function definition_of(scope, name)
  local own = not scope.in_prelude and scope.unit.defines[name]
  if own or not prelude[name] then return own end
  if not parsed_prelude[name] then
    parsed_prelude[name] = grammar.parse(Source.new(name .. prelude[name], "prelude"), "definition")
    parsed_prelude[name].in_prelude = true
  end
  return parsed_prelude[name]
end

local function expand(scope, syntax, definition, items, sort)
  check_count(scope, syntax, syntax.name, #definition.parameters, #items)
  if scope.depth == MAX_DEPTH then
    scope:fail(syntax, "%s is defined in terms of itself, or definitions nest deeper than %d", syntax.name, MAX_DEPTH)
  end
  local parameters, call_site, in_prelude = scope.parameters, scope.call_site, scope.in_prelude
  scope.parameters, scope.call_site, scope.in_prelude = {}, call_site or syntax, definition.in_prelude
  for index, parameter in ipairs(definition.parameters) do scope.parameters[parameter.name] = items[index] end
  scope.depth = scope.depth + 1
  local item = check(scope, definition.body, sort)
  scope.depth = scope.depth - 1
  scope.parameters, scope.call_site, scope.in_prelude = parameters, call_site, in_prelude
  return item
end

local function lua_call(scope, syntax, items, sort)
  local name, functions = syntax.name:sub(#"lua." + 1), scope.unit.lua() or {}
  local callee = functions[name]
  if type(callee) ~= "function" then
    if next(functions) == nil then scope:fail(syntax, "%s is not defined: no Lua functions were given", syntax.name) end
    scope:unknown({ name = name, at = syntax.at }, "Lua function", functions)
  end
  local index = 1
  while scope.functions[index] and scope.functions[index] ~= callee do index = index + 1 end
  scope.functions[index] = callee
  for position, item in ipairs(items) do
    if item.kind == "constant" then items[position] = literals.reading("constant", item) end
  end
  local element = sort ~= "bool" and types.element(types.classes.number) or nil
  return { op = "lua", sort = element and "number" or "bool", element = element, name = name, index = index,
    arguments = items }
end

local function has_flag(scope, syntax)
  check_count(scope, syntax, "has", 2, #syntax.arguments)
  local node, flag = check(scope, syntax.arguments[1]), scope:substitute(syntax.arguments[2])
  if not node.in_pattern then scope:fail(syntax.arguments[1], "expected a matched instruction") end
  if not operations.of(node).flags[flag.name] then
    scope:fail(flag, "%s cannot have the flag '%s'", node.intrinsic or node.op, flag.name)
  end
  return literals.reading("has", node, flag.name)
end

local checks = {}

-- An integer literal that stands for the bits of a double if its type turns out to be a float.
local function integer_or_float(scope, syntax, literal)
  local as_integer = literal.element
  literal.element = types.element(types.classes.number)
  table.insert(scope.deferred, function()
    if not is_float(literal.element) then
      return scope:agree(syntax, types.unify_elements(literal.element, as_integer))
    end
    literal.value, literal.high = string.unpack("d", string.pack("j", literal.value)), nil
    if literal.value ~= literal.value then scope:fail(syntax, "a literal cannot be a NaN; use is_nan(C)") end
  end)
  return literal
end

function checks.integer(scope, syntax)
  local literal = literals.parse_integer(syntax.text) or scope:fail(syntax, "a literal has at most 128 bits")
  local may_be_float = #syntax.text == #"0x" + 16 and syntax.text:find "^0x"
  return may_be_float and integer_or_float(scope, syntax, literal) or literal
end

function checks.float(_, syntax) return literals.parse_float(syntax.text) end

checks["local"] = function(scope, syntax)
  return scope:find(syntax.name) or scope:unknown(syntax, "value", scope.parameters or scope.bindings)
end

function checks.word(scope, syntax, sort)
  local name = syntax.name
  local item = scope:find(name)
  if item then return item end
  if name == "true" or name == "false" then return literals.bool(name == "true") end
  if name == "zeroinitializer" then return integer_or_float(scope, syntax, literals.integer(0)) end
  local definition = definition_of(scope, name)
  if definition then return expand(scope, syntax, definition, {}, sort) end
  if #name == 1 and name:find "%l" then
    scope:fail(syntax, "unknown name '%s'; a value is written %%%s, and a constant %s", name, name, name:upper())
  end
  return expressions.predicate(name) or types.spelled(name) and scope:type(syntax)
    or scope:unknown(syntax, "name", scope.parameters or scope.bindings, scope.unit.defines, prelude)
end

function checks.application(scope, syntax, sort)
  local name, items = syntax.name, {}
  if name == "has" then return has_flag(scope, syntax) end
  local definition = definition_of(scope, name)
  if not definition and not builtins[name] and not name:find "^lua%." then
    scope:unknown(syntax, "function", builtins, prelude, scope.unit.defines)
  end
  for index, argument in ipairs(syntax.arguments) do items[index] = check(scope, argument) end
  if definition then return expand(scope, syntax, definition, items, sort) end
  if name == "choose" then
    check_count(scope, syntax, name, 3, #items)
    return choose(scope, syntax, table.unpack(items))
  end
  return builtins[name] and apply(scope, syntax, name, items) or lua_call(scope, syntax, items, sort)
end

function checks.unary(scope, syntax)
  if syntax.operator == "not" then return apply(scope, syntax, "not", { check(scope, syntax[1], "bool") }) end
  local operand = check(scope, syntax[1])
  if syntax.operator == "-" then return apply_overloaded(scope, syntax, "sub", { operand }, "fneg") end
  return apply(scope, syntax, "bit_xor", { operand, literals.integer(-1) })
end

function checks.binary(scope, syntax)
  local operator = syntax.operator
  local sort = (operator == "and" or operator == "or") and "bool" or nil
  local left, right = check(scope, syntax[1], sort), check(scope, syntax[2], sort)
  if FLOAT_FORMS[operator] then
    return apply_overloaded(scope, syntax, OPERATORS[operator], { left, right }, FLOAT_FORMS[operator])
  elseif operator == "==" or operator == "!=" then
    return expressions.equal(scope, syntax, left, right, operator == "!=")
  elseif COMPARISONS[operator] then
    local predicate = literals.predicate("literal", #operator:match "%a?" == 1 and "int" or "float")
    predicate.value = COMPARISONS[operator]
    return apply(scope, { at = syntax.at, syntax, syntax[1], syntax[2] }, "compare", { predicate, left, right })
  end
  local element = left.element or left.type and left.type.element
  if not OPERATORS[operator] or operator == "/" and element and not types.resolve(element).classes.float then
    scope:fail(syntax, "say whether it is signed: u%s or s%s", operator, operator)
  end
  return apply(scope, syntax, OPERATORS[operator], { left, right })
end

function checks.choice(scope, syntax, sort)
  local condition = check(scope, syntax[1], "bool")
  return choose(scope, syntax, condition, check(scope, syntax[2], sort), check(scope, syntax[3], sort))
end

checks["in"] = function(scope, syntax)
  local subject, any = check(scope, syntax.subject), nil
  for _, member in ipairs(syntax.members) do
    local equal = expressions.equal(scope, member, subject, check(scope, member))
    any = any and apply(scope, syntax, "or", { any, equal }) or equal
  end
  return any or literals.bool(false)
end

-- `sort` only tells a Lua call what it is to give.
function check(scope, syntax, sort)
  syntax = scope:substitute(syntax)
  scope:require_room(syntax, 1)
  scope.size = scope.size + 1
  if not checks[syntax.tag] then scope:fail(syntax, "expected a constant expression, found an instruction") end
  return checks[syntax.tag](scope, syntax, sort)
end

---Checks an expression, which must be of the sort if one is given.
---@param scope moonpass.rules.Scope
---@param syntax table
---@param sort "bool"|"number"|"predicate"|nil
---@return moonpass.rules.Expression
function expressions.check(scope, syntax, sort)
  local item = check(scope, syntax, sort)
  return as_sort(scope, syntax, item, sort or item.sort or "number")
end

return expressions
