-- From checked rules to bytecode. csrc/transform/combine/rules/bytecode.h describes the format.
local builtins = require "moonpass.rules.builtins"
local c_locale = require "moonpass.c_locale"
local operations = require "moonpass.rules.operations"
local predicates = require "moonpass.rules.predicates"

local tables = operations.tables
local ABSENT, MAX_STEPS = tables.ABSENT, tables.MAX_STEPS
local char, pack = string.char, string.pack

-- These do not round, so no floating-point environment affects them.
local EXACT_ON_FLOATS = { fneg = true, fabs = true, copysign = true }
local LIMITS = {
  steps = { MAX_STEPS, "values in its pattern" }, terms = { tables.MAX_TERMS, "operations on constants" },
  makes = { tables.MAX_MAKES, "values in its result" }, elements = { tables.MAX_TYPE_VARIABLES, "types" },
  shapes = { tables.MAX_TYPE_VARIABLES, "types" }, literals = { 255, "literals" }, conditions = { 255, "conditions" },
  flag_rules = { 255, "flags" },
}
local SECTIONS = { "steps", "elements", "shapes", "terms", "literals", "conditions", "makes", "flag_rules" }

---Where the parts of a case are in its bytecode. Positions start at 1.
---@class moonpass.rules.Layout
---@field steps { node: moonpass.rules.Node, parent: integer?, operand: integer? }[]
---@field conditions table[] The case's, in the order of testing.
---@field makes moonpass.rules.Node[]

local Encoder = {}
Encoder.__index = Encoder

function Encoder:too_many(limit, what)
  self.rule.source:fail(self.rule.at, ("a rule can have at most %d %s"):format(limit, what))
end

-- Returns the item's 0-based index.
function Encoder:add(section, bytes)
  local items = self[section]
  if #items == LIMITS[section][1] then self:too_many(table.unpack(LIMITS[section])) end
  items[#items + 1] = bytes
  return #items - 1
end

function Encoder:element(element)
  if self.index[element] then return self.index[element] end
  local classes = element.classes
  local bits = (classes.int and tables.MAY_BE_INT or 0) | (classes.float and tables.MAY_BE_FLOAT or 0)
    | (classes.pointer and tables.MAY_BE_POINTER or 0)
  for _, constraint in ipairs(self.case.constraints) do
    if constraint.kind == "whole_halfwords" and constraint.a == element then bits = bits | tables.IN_HALFWORDS end
  end
  local float, width = tables.floats[element.float] or 0, not element.float and element.width or 0
  self.index[element] = self:add("elements", pack("<BBBI2", bits, element.min_width, float, width))
  return self.index[element]
end

function Encoder:shape(shape)
  local forms = (shape.is_vector and 0 or tables.MAY_BE_SCALAR)
    | (shape.is_vector == false and 0 or tables.MAY_BE_VECTOR)
  self.index[shape] = self.index[shape] or self:add("shapes", pack("<BI2", forms, shape.lanes or 0))
  return self.index[shape]
end

function Encoder:add_term(op, element, a, b, c, d)
  local bytes = char(tables.terms[op], element and self:element(element) or ABSENT, a or 0, b or 0, c or 0, d or 0)
  self.index[bytes] = self.index[bytes] or self:add("terms", bytes)
  return self.index[bytes]
end

function Encoder:literal(literal)
  local value, element = literal.value, literal.element
  if literal.sort ~= "number" then
    return self:add_term("SMALL", nil, literal.sort == "bool" and (value and 1 or 0) or tables[literal.sort][value])
  elseif math.type(value) == "float" then
    return self:add_term("REAL", element, self:add("literals", pack("<di8", value, 0)))
  elseif value >= -0x80000000 and value <= 0x7fffffff and literal.high == (value < 0 and -1 or 0) then
    return self:add_term("SMALL", element, pack("<i4", value):byte(1, 4))
  end
  return self:add_term("WIDE", element, self:add("literals", pack("<i8i8", value, literal.high)))
end

function Encoder:script_call(call, element)
  if #call.arguments > tables.MAX_SCRIPT_ARGUMENTS then self:too_many(tables.MAX_SCRIPT_ARGUMENTS, "arguments") end
  local last = ABSENT
  for _, argument in ipairs(call.arguments) do
    if argument.kind then
      last = self:add_term("PASS_VALUE", nil, last, self.index[argument])
    elseif argument.sort then
      local op = argument.sort == "number" and "PASS_NUMBER" or argument.sort == "bool" and "PASS_BOOL"
      last = self:add_term(op or "PASS_PREDICATE", nil, last, self:term(argument))
    else
      last = self:add_term("PASS_TYPE", nil, last, self:element(argument.element), self:shape(argument.shape))
    end
  end
  return self:add_term("LUA", element, last, call.index)
end

function Encoder:argument(argument, op)
  if argument.sort then return self:term(argument) end
  if argument.kind then return self.index[argument] or MAX_STEPS + self:term(argument.expression) end
  return op == "is_vector" and self:shape(argument.shape) or self:element(argument.element)
end

function Encoder:term(expression)
  local index, op = self.index[expression], expression.op
  if index then return index end
  if op == "literal" then
    index = self:literal(expression)
  elseif op == "lua" then
    index = self:script_call(expression, expression.element)
  elseif expression.node then
    index = self:add_term(c_locale.upper(op), expression.element, self.index[expression.node],
      tables.flag_bits[expression.flag])
  else
    local arguments = {}
    for position, argument in ipairs(expression.arguments) do arguments[position] = self:argument(argument, op) end
    index = self:add_term(c_locale.upper(op), expression.element, table.unpack(arguments))
  end
  self.index[expression] = index
  return index
end

local function mark_below(node, marks)
  if marks[node] then return end
  marks[node] = true
  for _, operand in ipairs(node.operands or {}) do mark_below(operand, marks) end
end

-- Finds what an expression costs, and the matched nodes that it reads or asks an analysis about.
function Encoder:survey(expression)
  if self.costs[expression] then return self.costs[expression] end
  local nature = builtins[expression.op] and builtins[expression.op].nature
  local cost = expression.op == "lua" and 3 or (nature == "fact" or nature == "bound") and 2 or 1
  for _, argument in ipairs(expression.arguments) do
    if argument.kind and nature ~= "hint" and argument.kind ~= "constant" then mark_below(argument, self.outliving) end
    local inner = argument.sort and argument or argument.expression
    if inner then cost = math.max(cost, self:survey(inner)) end
  end
  self.costs[expression] = cost
  return cost
end

function Encoder:survey_result(node)
  if self.index[node] then
    self.kept[node] = true
    return mark_below(node, self.outliving)
  end
  if self.surveyed[node] then return end
  self.surveyed[node] = true
  for _, expression in pairs { node.expression, node.call, node.predicate } do self:survey(expression) end
  for _, condition in pairs(node.flags or {}) do
    if condition ~= true then self:survey(condition) end
  end
  for _, operand in ipairs(node.operands or {}) do self:survey_result(operand) end
end

function Encoder:list_steps(node, parent, operand)
  local steps = self.layout.steps
  if #steps == MAX_STEPS then self:too_many(table.unpack(LIMITS.steps)) end
  steps[#steps + 1] = { node = node, parent = parent, operand = operand, same = self.index[node] }
  if self.index[node] then return end
  local position = #steps
  self.index[node] = position - 1
  if node.op == "freeze" then mark_below(node, self.outliving) end
  for place, child in ipairs(node.operands or {}) do self:list_steps(child, position, place) end
end

-- The opcode and the detail of an instruction. This notes whether it computes with floats.
function Encoder:operation(node)
  local info = tables.intrinsics[node.intrinsic] or tables.opcodes[node.op]
  local on_floats = info.on_floats or operations.of(node).signature:find "f"
  if on_floats and not EXACT_ON_FLOATS[node.intrinsic or node.op] then
    self.traits = self.traits | tables.CASE_COMPUTES_FLOATS
  end
  return tables.opcodes[node.op].number, node.intrinsic and info.number or node.index or 0
end

function Encoder:inst_step(node)
  if node.op == "splat" then return "SPLAT", 0, 0, 0 end
  local opcode, detail = self:operation(node)
  if not operations.of(node).is_commutative or node.operands[1] == node.operands[2] and not node.predicate then
    return "INST", opcode, detail, 0
  end
  self.commuted = self.commuted + 1
  if self.commuted > tables.MAX_COMMUTED_STEPS then
    self:too_many(tables.MAX_COMMUTED_STEPS, "commutative instructions in its pattern")
  end
  return "INST", opcode, detail, tables.STEP_COMMUTES
end

function Encoder:step(step)
  local node, flags = step.node, 0
  local kind, opcode, detail, traits = c_locale.upper(node.kind), 0, 0, 0
  if step.same then
    kind, detail = "SAME", step.same
  elseif node.kind == "inst" then
    kind, opcode, detail, traits = self:inst_step(node)
    for flag in pairs(node.flags) do flags = flags | 1 << tables.flag_bits[flag] end
  elseif node.kind == "computed" or self.pinned[node] then
    kind, detail = "LITERAL", self:term(node.expression or self.pinned[node])
    step.pinned = self.pinned[node]
  end
  local allowed = not step.same and node.predicate and predicates.allowed(node, self.case.conditions, self.settled)
  local parent = self.layout.steps[step.parent]
  local fills = (node.kind == "constant" or node.kind == "computed") and not self.outliving[parent.node]
  traits = traits | (node.type.is_pair and tables.STEP_IS_PAIR or 0) | (fills and tables.STEP_FILLS_LANES or 0)
    | (self.kept[node] and tables.STEP_IS_KEPT or 0)
  self:add("steps", pack("<BBBBBBBBI2I2", tables.steps[kind], opcode, detail, (step.parent or 1) - 1,
    (step.operand or 1) - 1, self:element(node.type.element), self:shape(node.type.shape), traits, flags, allowed or 0))
end

-- Splits a flag's condition into the steps that must have that flag too, and the rest.
-- `seen` has the parts already split, which a condition may use many times.
function Encoder:split_condition(condition, flag, seen)
  if condition == true then return 0 end
  if seen[condition] then return table.unpack(seen[condition]) end
  if condition.op == "has" and condition.flag == flag then return 1 << self.index[condition.node] end
  if condition.op == "and" then
    local left, left_rest = self:split_condition(condition.arguments[1], flag, seen)
    local right, right_rest = self:split_condition(condition.arguments[2], flag, seen)
    seen[condition] = left_rest and right_rest and { 0, condition } or { left | right, left_rest or right_rest }
    return table.unpack(seen[condition])
  end
  return 0, condition
end

function Encoder:flags(node, make)
  local names, groups, order = {}, {}, {}
  for flag in pairs(node.flags) do names[#names + 1] = flag end
  table.sort(names)
  for _, flag in ipairs(names) do
    local steps, rest = self:split_condition(node.flags[flag], flag, {})
    local key = steps << 8 | (rest and self:term(rest) or ABSENT)
    if not groups[key] then order[#order + 1] = key end
    groups[key] = (groups[key] or 0) | 1 << tables.flag_bits[flag]
  end
  for _, key in ipairs(order) do self:add("flag_rules", pack("<BBI2I4", make, key & 0xff, groups[key], key >> 8)) end
end

-- Returns a reference to the value.
function Encoder:make(node)
  if self.index[node] then return self.index[node] end
  local kind, opcode, detail, operands = c_locale.upper(node.kind), 0, 0, { ABSENT, ABSENT, ABSENT }
  for place, operand in ipairs(node.operands or {}) do operands[place] = self:make(operand) end
  if node.kind == "computed" then
    kind, detail = "CONSTANT", self:term(node.expression)
  elseif node.kind == "lua" then
    detail = self:term(node.call)
  elseif tables.opcodes[node.op] then
    opcode, detail = self:operation(node)
    detail = node.predicate and self:term(node.predicate) or detail
  elseif node.op then
    kind = c_locale.upper(node.op)
  end
  local index = self:add("makes", char(tables.makes[kind], opcode, detail, self:element(node.type.element),
    self:shape(node.type.shape), node.type.is_pair and 1 or 0, table.unpack(operands)))
  if node.flags then self:flags(node, index) end
  self.layout.makes[index + 1], self.index[node] = node, MAX_STEPS + index
  return MAX_STEPS + index
end

-- "C == 7" is as good as writing 7 in the pattern, where the index can see it.
function Encoder:note_pinned(condition)
  local predicate, left, right = table.unpack(condition.arguments)
  if condition.op == "compare" and predicate.value == "eq" and left.op == "constant" and right.op == "literal" then
    self.pinned[left.node] = right
  end
end

function Encoder:encode()
  local case, layout = self.case, self.layout
  self:list_steps(case.root)
  for _, condition in ipairs(case.conditions) do
    self:survey(condition.expression)
    self:note_pinned(condition.expression)
  end
  if case.result then self:survey_result(case.result) end
  for _, step in ipairs(layout.steps) do self:step(step) end
  -- Arithmetic comes before analyses, and those before Lua.
  for cost = 1, 3 do
    for _, condition in ipairs(case.conditions) do
      if self.costs[condition.expression] == cost and not self.settled[condition] then
        layout.conditions[self:add("conditions", char(self:term(condition.expression))) + 1] = condition
      end
    end
  end
  local result = case.result and self:make(case.result) or ABSENT
  local made = 0
  for _, node in ipairs(layout.makes) do made = made + (node.op == "splat" and 2 or node.op and 1 or 0) end
  if case.no_growth and made > 1 then self.traits = self.traits | tables.CASE_NO_GROWTH end
  local counts, parts = {}, {}
  for index, section in ipairs(SECTIONS) do
    counts[index], parts[index] = #self[section], table.concat(self[section])
  end
  return char(table.unpack(counts)) .. char(result, self.traits) .. table.concat(parts)
end

local function new_encoder(rule, case)
  local encoder = {
    rule = rule, case = case, layout = { steps = {}, conditions = {}, makes = {} }, commuted = 0,
    traits = case.per_lane and tables.CASE_PER_LANE or 0,
    index = {}, costs = {}, surveyed = {}, kept = {}, outliving = {}, pinned = {}, settled = {},
  }
  for _, section in ipairs(SECTIONS) do encoder[section] = {} end
  return setmetatable(encoder, Encoder)
end

local compiler = {}

---A rule's bytecode, which stands alone: a program is the concatenation of any number.
---@param rule moonpass.Rule
---@return string code
---@return moonpass.rules.Layout[] layouts One for each case.
function compiler.compile(rule)
  if #rule.name > 255 then rule.source:fail(rule.at, "a rule's name has at most 255 characters") end
  local parts, layouts = { pack("<s1I2", rule.name, #rule.cases) }, {}
  for index, case in ipairs(rule.cases) do
    local encoder = new_encoder(rule, case)
    parts[index + 1], layouts[index] = encoder:encode(), encoder.layout
  end
  return table.concat(parts), layouts
end

return compiler
