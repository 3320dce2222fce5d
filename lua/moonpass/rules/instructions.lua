-- Checks the instructions and operands of a pattern or a result, and makes their nodes.
local expressions = require "moonpass.rules.expressions"
local literals = require "moonpass.rules.literals"
local operations = require "moonpass.rules.operations"
local types = require "moonpass.rules.types"

local tables = operations.tables
local SPECIAL_CONSTANTS = { undef = true, poison = true, null = true }
local LITERAL_WORDS = { ["true"] = true, ["false"] = true, zeroinitializer = true }
local NOT_PURE = { load = true, store = true, alloca = true, phi = true, br = true, ret = true }
local RESULT_ONLY = { zext_or_trunc = true, sext_or_trunc = true, pair = true }

local MINUS_ONE, ZERO = { tag = "integer", text = "-1" }, { tag = "integer", text = "0" }
local TRUE, FALSE = { tag = "word", name = "true" }, { tag = "word", name = "false" }

-- The opcode that each stands for, and its operands, with numbers for those that are written.
local SHORTHANDS = {
  ["not"] = { "xor", 1, MINUS_ONE, count = 1 },
  neg = { "sub", ZERO, 1, count = 1 },
  logical_and = { "select", 1, 2, FALSE, count = 2 },
  logical_or = { "select", 1, TRUE, 2, count = 2 },
}

local instructions = {}

local function placed(syntax, at) return { tag = syntax.tag, text = syntax.text, name = syntax.name, at = at } end

-- A condition of the pattern itself. It is checked once all the pattern's names are bound.
local function imply(scope, syntax, make)
  table.insert(scope.implicit, { syntax = syntax, make = make })
end

local function pattern_constant(scope, syntax, type)
  local is_literal = syntax.tag == "integer" or syntax.tag == "float"
    or syntax.tag == "word" and LITERAL_WORDS[syntax.name]
  if is_literal then
    local literal = expressions.check(scope, syntax, "number")
    return { kind = "computed", expression = literal, type = { element = literal.element, shape = type.shape } }
  end
  local is_variable = syntax.tag == "word" and syntax.name:find "^%u" and not scope.unit.defines[syntax.name]
  local node = is_variable and scope.bindings[syntax.name] or nil
  if node and node.kind ~= "constant" then scope:fail(syntax, "%s is not a constant", syntax.name) end
  if node then return node end
  local element = types.element(is_variable and types.classes.number or types.classes.int)
  node = { kind = "constant", type = { element = element, shape = type.shape } }
  if is_variable then
    node.name, scope.bindings[syntax.name] = syntax.name, node
  else
    imply(scope, syntax, function()
      return expressions.equal(scope, syntax, node, expressions.check(scope, syntax, "number"))
    end)
  end
  return node
end

local function leaf(scope, syntax, type, in_pattern)
  if syntax.tag == "local" then
    local node = scope.bindings[syntax.name]
    if node then return node end
    if not in_pattern then scope:unknown(syntax, "value", scope.bindings) end
    node = { kind = "value", name = syntax.name, type = type }
    scope.bindings[syntax.name] = node
    return node
  end
  if syntax.tag == "word" and SPECIAL_CONSTANTS[syntax.name] then
    local element = syntax.name == "null" and types.element(types.classes.pointer) or type.element
    return { kind = syntax.name, type = { element = element, shape = type.shape, is_pair = type.is_pair } }
  end
  if in_pattern then return pattern_constant(scope, syntax, type) end
  local expression = expressions.check(scope, syntax, "number")
  return { kind = "computed", expression = expression, type = { element = expression.element, shape = type.shape } }
end

---The node for an operand, which must have the type if one is given.
---@param scope moonpass.rules.Scope
---@param syntax table
---@param type moonpass.rules.Type?
---@param in_pattern boolean
---@return moonpass.rules.Node
function instructions.operand(scope, syntax, type, in_pattern)
  syntax = scope:substitute(syntax)
  local node
  if syntax.tag == "typed" then
    scope:agree(syntax, types.unify(assert(type), scope:type(syntax.type)))
    return instructions.operand(scope, syntax.operand, type, in_pattern)
  elseif syntax.tag == "assignment" then
    if syntax.body.tag ~= "instruction" then scope:fail(syntax.body, "only the last line can be a plain value") end
    node = instructions.check(scope, syntax.body, in_pattern)
    node.name = syntax.name
    scope:bind(syntax, node)
  elseif syntax.tag == "instruction" then
    node = instructions.check(scope, syntax, in_pattern)
  else
    node = leaf(scope, syntax, type or types.unknown(), in_pattern)
  end
  node.syntax = node.syntax or syntax
  if type then scope:agree(syntax, types.unify(type, node.type)) end
  return node
end

local function result_flag(scope, word, flag, is_group)
  local condition = word.condition and expressions.check(scope, word.condition, "bool")
  if not word.is_optional then return condition or true end
  local marked
  for _, node in ipairs(scope.marked[flag] or {}) do
    marked = literals.both(marked, literals.reading("has", node, flag))
  end
  if not marked and not condition and not is_group then
    scope:fail(word, "no instruction on the left is marked '%s?'", flag)
  end
  if marked or not is_group then return literals.both(marked, condition) end
end

local function add_flags(scope, word, node, operation)
  local flags = word.name == "fast" and operations.fast_flags or word.name == "flags" and operation.flags
  if node.in_pattern and word.condition then scope:fail(word, "only a flag of the result can have a condition") end
  for flag in pairs(flags or { [word.name] = true }) do
    if not operation.flags[flag] then
      scope:fail(word, "%s cannot have the flag '%s'", operation.intrinsic or operation.op, word.name)
    end
    if node.op == "select" then
      scope:agree(word, types.unify_elements(types.element(types.classes.float), node.type.element))
    end
    if not node.in_pattern then
      node.flags[flag] = result_flag(scope, word, flag, flags) or node.flags[flag]
    elseif word.is_optional then
      local marked = scope.marked[flag] or {}
      if marked[#marked] ~= node then marked[#marked + 1] = node end
      scope.marked[flag] = marked
    else
      node.flags[flag] = true
    end
  end
end

local function add_predicate(scope, syntax, node)
  local class = node.op == "icmp" and "int" or "float"
  local is_variable = syntax.tag == "application" or syntax.name and syntax.name:find "^%u"
  local predicate = syntax.tag == "word" and tables[node.op][syntax.name] and expressions.predicate(syntax.name) or nil
  if not predicate and not is_variable then
    if syntax.tag ~= "word" then scope:fail(syntax, "expected a predicate") end
    scope:unknown(syntax, node.op .. " predicate or flag", tables[node.op], operations.of(node).flags)
  elseif not predicate and not node.in_pattern then
    predicate = expressions.check(scope, syntax, "predicate")
  elseif not predicate then
    predicate = literals.predicate("predicate_of", class)
    predicate.node = node
    if syntax.tag == "word" and not scope.bindings[syntax.name] then
      predicate.name = syntax.name
      scope:bind(syntax, predicate)
    else
      imply(scope, syntax, function()
        return expressions.equal(scope, syntax, predicate, expressions.check(scope, syntax, "predicate"))
      end)
    end
  end
  if types.unify_elements(types.element(types.classes[class]), assert(predicate).element) then
    scope:fail(syntax, "expected an %s predicate", node.op)
  end
  node.predicate = predicate
end

local function require_one_use(scope, word, node)
  if not node.in_pattern then scope:fail(word, "one_use belongs on the left") end
  imply(scope, word, function() return { op = "one_use", sort = "bool", arguments = { node } } end)
end

-- Flags come first, then a comparison's predicate, then the type of the first operand, or of a call's result.
local function add_modifiers(scope, syntax, node, operation, annotated)
  local compares = node.op == "icmp" or node.op == "fcmp"
  for _, written in ipairs(syntax.modifiers) do
    local word = scope:substitute(written)
    local name = word.tag == "word" and word.name
    if tables.flag_bits[name] or name == "fast" or name == "flags" then
      add_flags(scope, word, node, operation)
    elseif name == "one_use" then
      require_one_use(scope, word, node)
    elseif name == "none" then
      if not scope.choices[written.name] then scope:fail(word, "'none' is for a family's member that has no flag") end
    elseif compares and not node.predicate then
      add_predicate(scope, word, node)
    elseif word.tag == "vector" or name and not word.is_optional and (name:find "^%u" or types.spelled(name)) then
      scope:agree(word, types.unify(annotated, scope:type(word)))
    else
      scope:unknown(word, "flag", tables.flag_bits)
    end
  end
  if compares and not node.predicate then scope:fail(syntax.head, "expected a predicate after '%s'", node.op) end
end

local function check_count(scope, syntax, name, expected, found)
  if expected == found then return end
  scope:fail(syntax, "%s takes %d operand%s, not %d", name, expected, expected == 1 and "" or "s", found)
end

-- The operation and its operands, without shorthands and without what is only punctuation.
local function spelled_out(scope, syntax)
  local head, operands = scope:substitute(syntax.head), syntax.operands
  local shorthand = SHORTHANDS[head.name]
  if shorthand then
    check_count(scope, syntax, head.name, shorthand.count, #operands)
    local full = {}
    for index = 2, #shorthand do
      full[index - 1] = operands[shorthand[index]] or placed(shorthand[index], syntax.at)
    end
    return operations.named(shorthand[1]), full
  end
  if NOT_PURE[head.name] then scope:fail(head, "a rule is a tree of pure operations, so it has no %s", head.name) end
  local operation = operations.named(head.name)
    or scope:unknown(head, syntax.is_call and "intrinsic" or "opcode", operations.names(), SHORTHANDS)
  if operation.op == "getelementptr" then
    if not operands[1] or operands[1].name ~= "i8" then
      scope:fail(operands[1] or syntax, "expected 'i8': a rule counts addresses in bytes")
    end
    return operation, table.move(operands, 2, #operands, 1, {})
  elseif operation.op == "extractvalue" then
    local index = operands[2] and scope:substitute(operands[2]).text
    if #operands ~= 2 or index ~= "0" and index ~= "1" then scope:fail(syntax, "expected a pair, and 0 or 1") end
    return operation, { operands[1] }, tonumber(index)
  end
  return operation, operands
end

-- The compiler counts all values. This stops a huge side before the checker has walked it.
local function count_instruction(scope, syntax, in_pattern)
  local limit = in_pattern and tables.MAX_STEPS or tables.MAX_MAKES
  scope.instructions = scope.instructions + 1
  if scope.instructions <= limit then return end
  scope:fail(syntax, "a rule can have at most %d values in its %s", limit, in_pattern and "pattern" or "result")
end

---The node for an instruction.
---@param scope moonpass.rules.Scope
---@param syntax table
---@param in_pattern boolean
---@return moonpass.rules.Node
function instructions.check(scope, syntax, in_pattern)
  count_instruction(scope, syntax, in_pattern)
  local operation, operands, member = spelled_out(scope, syntax)
  if in_pattern and RESULT_ONLY[operation.op] then scope:fail(syntax, "%s can only be a result", operation.op) end
  local signature, constraint = operations.instantiate(operation)
  if member == 1 then signature[0] = { element = types.element(types.classes.int, 1), shape = signature[0].shape } end
  check_count(scope, syntax, operation.intrinsic or operation.op, #signature, #operands)
  scope:constrain(syntax, constraint)
  local node = {
    kind = "inst", op = operation.op, intrinsic = operation.intrinsic, type = signature[0], index = member,
    operands = {}, flags = {}, in_pattern = in_pattern or nil, syntax = syntax,
  }
  add_modifiers(scope, syntax, node, operation, signature[syntax.is_call and 0 or 1])
  if syntax.to then scope:agree(syntax.to, types.unify(node.type, scope:type(syntax.to))) end
  for index, operand in ipairs(operands) do
    node.operands[index] = instructions.operand(scope, operand, signature[index], in_pattern)
  end
  return node
end

return instructions
