-- What the prover needs to know about a case before any typing is chosen.
local builtins = require "moonpass.rules.builtins"
local operations = require "moonpass.rules.operations"

---@class moonpass.prover.Outline
---@field inputs moonpass.rules.Node[] The pattern's values, in order.
---@field constants moonpass.rules.Node[]
---@field matched moonpass.rules.Node[] The pattern's instructions, operands first.
---@field built moonpass.rules.Node[] The result's new instructions, likewise.
---@field survivors table<moonpass.rules.Node, true> Matched instructions that feed the result, a fact or a freeze.
---@field asked table<moonpass.rules.Node, table<string, true>> The flags that the rule asks about.
---@field immediates table<moonpass.rules.Node, true> Values that stand where IR requires a constant.
---@field masks table<moonpass.rules.Node, moonpass.rules.Type> Shuffle masks, and the type that each picks from.
---@field lua_names string[] The Lua functions that the guard or the constants call.
---@field three_way table<moonpass.rules.Element, true> Results of scmp and ucmp, which need two bits.
---@field mixes_lanes boolean
---@field asks_shape boolean
---@field widths table<integer, true> Further widths at which it may be wrong, if it names a size in any way.
---@field lanes integer Likewise a further length of vectors.

local outline = {}

local known = setmetatable({}, { __mode = "k" })

local IMMEDIATE_LAST = { abs = true, ctlz = true, cttz = true, ["is.fpclass"] = true }

-- One that is no power of two and yet has whole halfwords, and one that is wider than all the usual ones.
local ODD_WIDTH, WIDE_WIDTH = 48, 128
local MAX_WIDTH, MIN_LANES, MAX_LANES = 512, 8, 66

local function note_size(facts)
  facts.widths[ODD_WIDTH], facts.widths[WIDE_WIDTH] = true, true
end

-- A literal may be meant as a mask, a width, a shift or a lane. The usual typings lie on both sides of the smallest.
local function note_literal(facts, literal)
  local value, element = literal.value, literal.element
  if element.min_width > 2 then note_size(facts) end
  if element.width then
    if value > 8 and value < MAX_WIDTH then facts.widths[value] = true end
  elseif element.min_width > 8 then
    facts.widths[element.min_width] = true
  end
  if value >= WIDE_WIDTH and value < MAX_WIDTH then facts.widths[value + 1] = true end
  if value < MAX_LANES - 1 then facts.lanes = math.max(facts.lanes, value + 2) end
end

local function survive(facts, node)
  if node.kind ~= "inst" or facts.survivors[node] then return end
  facts.survivors[node] = node.in_pattern
  for _, operand in ipairs(node.operands) do
    survive(facts, operand)
  end
end

local visit_node

local function visit_expression(facts, seen, expression)
  if seen[expression] then return end
  seen[expression] = true
  if expression.op == "has" then
    facts.asked[expression.node] = facts.asked[expression.node] or {}
    facts.asked[expression.node][expression.flag] = true
  elseif expression.op == "lua" then
    table.insert(facts.lua_names, expression.name)
  elseif expression.op == "is_vector" then
    facts.asks_shape = true
  elseif expression.op == "literal" and math.type(expression.value) == "integer" then
    note_literal(facts, expression)
  end
  local nature = builtins[expression.op] and builtins[expression.op].nature
  for _, argument in ipairs(expression.arguments) do
    if argument.kind then
      visit_node(facts, seen, argument)
      if nature == "fact" or nature == "bound" then survive(facts, argument) end
    elseif argument.op then
      visit_expression(facts, seen, argument)
    end
  end
end

local function visit_instruction(facts, seen, node)
  for _, operand in ipairs(node.operands) do
    visit_node(facts, seen, operand)
  end
  if node.predicate then visit_expression(facts, seen, node.predicate) end
  for _, condition in pairs(node.flags or {}) do
    if condition ~= true then visit_expression(facts, seen, condition) end
  end
  local last = node.operands[#node.operands]
  if node.in_pattern and IMMEDIATE_LAST[node.intrinsic] then facts.immediates[last] = true end
  if node.in_pattern and node.op == "shufflevector" then facts.masks[last] = node.operands[1].type end
  if node.in_pattern and node.op == "freeze" then survive(facts, last) end
  if node.intrinsic == "bswap" then note_size(facts) end
  if node.intrinsic == "scmp" or node.intrinsic == "ucmp" then facts.three_way[node.type.element] = true end
  facts.mixes_lanes = facts.mixes_lanes or operations.of(node).mixes_lanes == true
  table.insert(node.in_pattern and facts.matched or facts.built, node)
end

function visit_node(facts, seen, node)
  if seen[node] then return end
  seen[node] = true
  if (node.type.element.width or 1) > 1 then note_size(facts) end
  if node.kind == "inst" then
    visit_instruction(facts, seen, node)
  elseif node.kind == "computed" then
    visit_expression(facts, seen, node.expression)
  elseif node.kind == "value" or node.kind == "constant" then
    table.insert(node.kind == "value" and facts.inputs or facts.constants, node)
  end
end

---The outline of a case.
---@param case moonpass.rules.Case
---@return moonpass.prover.Outline
function outline.of(case)
  if not known[case] then
    local facts, seen = {
      inputs = {}, constants = {}, matched = {}, built = {}, survivors = {}, asked = {}, immediates = {}, masks = {},
      lua_names = {}, widths = {}, lanes = MIN_LANES, three_way = {}, mixes_lanes = false, asks_shape = false,
    }, {}
    visit_node(facts, seen, case.root)
    if case.guard then visit_expression(facts, seen, case.guard) end
    visit_node(facts, seen, case.result)
    survive(facts, case.result)
    known[case] = facts
  end
  return known[case]
end

return outline
