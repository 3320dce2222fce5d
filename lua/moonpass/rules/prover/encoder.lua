-- Turns the values of one case, in one typing, into terms.
--
-- An input that may be undef is a set of values, and each use takes any member. The worst set for a rule is the
-- smallest: the values that the result's uses took. So each of those uses adds a free variable to the set, and each of
-- the pattern's uses is a choice among them. That covers partly undef inputs too, and needs no quantifier.
local bits = require "moonpass.rules.prover.bits"
local expressions = require "moonpass.rules.prover.expressions"
local floats = require "moonpass.rules.prover.floats"
local instructions = require "moonpass.rules.prover.instructions"
local operations = require "moonpass.rules.operations"
local outline = require "moonpass.rules.prover.outline"
local predicates = require "moonpass.rules.prover.predicates"
local terms = require "moonpass.rules.prover.terms"
local vectors = require "moonpass.rules.prover.vectors"

local FALSE = terms.FALSE

-- The element and the scalar type of a pair's second member.
local BIT = { class = "int", width = 1, name = "i1" }

---One lane of an input.
---@class moonpass.prover.Input
---@field poison moonpass.prover.Term
---@field members moonpass.prover.Term[] A pointer's have their provenance above their address.
---@field is_read boolean? The adversary has used its first member.

---What the pattern may choose, so that a counterexample must hold for every option.
---@class moonpass.prover.Choice
---@field options moonpass.prover.Term[]? Absent if it may be anything.
---@field is_nan boolean? It gives the bits of a NaN.

---Who evaluates. What the adversary picks is a free variable; what the pattern picks is a choice.
---@class moonpass.prover.Side
---@field is_adversary boolean
---@field undefined moonpass.prover.Term Gathers undefined behaviour.
---@field picked table What its instructions have picked, each once.

---@class moonpass.prover.Encoder
---@field case moonpass.rules.Case
---@field typing moonpass.prover.Typing
---@field assumptions moonpass.prover.Term[]
---@field choices table<moonpass.prover.Term, moonpass.prover.Choice>
---@field free moonpass.prover.Term[] What the adversary picked: likely answers to an open choice.
---@field facts table[] What analyses claim: `holds` if `when`, unless `excuse`.
---@field unwritten moonpass.prover.Term[] The flags and attributes that matched instructions may or may not have.
---@field private memory table
---@field private count integer
---@field private frozen moonpass.prover.Side
local Encoder = {}
Encoder.__index = Encoder

local encoder = {}

---A new evaluator.
---@param is_adversary boolean
---@return moonpass.prover.Side
function encoder.side(is_adversary)
  return { is_adversary = is_adversary, undefined = FALSE, picked = {} }
end

---An encoder that has evaluated nothing yet.
---@param case moonpass.rules.Case
---@param typing moonpass.prover.Typing
---@return moonpass.prover.Encoder
function encoder.new(case, typing)
  return setmetatable({
    case = case, typing = typing, assumptions = {}, choices = {}, free = {}, facts = {}, unwritten = {}, memory = {},
    count = 0, frozen = encoder.side(true),
  }, Encoder)
end

local function remembered(memory, owner, key, make)
  memory[owner] = memory[owner] or {}
  memory[owner][key] = memory[owner][key] or make()
  return memory[owner][key]
end

---What `make` gave when this owner and key were first asked about.
---@param owner any
---@param key any
---@param make fun(): any
---@return any
function Encoder:once(owner, key, make)
  return remembered(self.memory, owner, key, make)
end

---A new free variable.
---@param sort moonpass.prover.Sort
---@return moonpass.prover.Term
function Encoder:variable(sort)
  self.count = self.count + 1
  return terms.variable(self.count, sort)
end

---Restricts every query to the states in which the condition holds.
---@param condition moonpass.prover.Term
function Encoder:assume(condition)
  self.assumptions[#self.assumptions + 1] = condition
end

---The scalar type of an element.
---@param element moonpass.rules.Element
---@return moonpass.prover.Scalar
function Encoder:scalar(element)
  return self.typing.scalars[element] or BIT
end

---How many lanes a type has; one for a scalar.
---@param type moonpass.rules.Type
---@return integer
function Encoder:lane_count(type)
  return math.max(self.typing.lanes[type.shape], 1)
end

-- A provenance is a tag of two bits, a size below half of the address space, and a start.
local function packed_width(scalar)
  return scalar.class == "pointer" and 3 * scalar.width + 1 or scalar.width
end

---A free value of a scalar type.
---@param scalar moonpass.prover.Scalar
---@return moonpass.prover.Term
function Encoder:anything(scalar)
  local packed, width = self:variable(packed_width(scalar)), scalar.width
  if scalar.class == "pointer" then
    local start, size = bits.slice(packed, 2 * width - 1, width), bits.slice(packed, 3 * width - 2, 2 * width)
    self:assume(~bits.overflows("add", false, start, bits.resize(size, width)))
  end
  self.free[#self.free + 1] = packed
  return packed
end

---The lane for a value of `anything`.
---@param scalar moonpass.prover.Scalar
---@param packed moonpass.prover.Term
---@param poison moonpass.prover.Term?
---@return moonpass.prover.Lane
function Encoder.unpack(scalar, packed, poison)
  return {
    bits = bits.slice(packed, scalar.width - 1, 0), poison = poison or FALSE,
    provenance = scalar.class == "pointer" and bits.slice(packed, packed.sort - 1, scalar.width) or nil,
    number = scalar.format and floats.from_bits(scalar.format, packed), has_any_nan = scalar.format and FALSE,
  }
end

---The provenance of null, or of all that inttoptr gives.
---@param name "null"|"integer"
---@param width integer
---@return moonpass.prover.Term
function Encoder:provenance(name, width)
  return self:once(name, width, function()
    local scalar = { class = "pointer", width = width, name = "ptr" }
    local provenance = self.unpack(scalar, self:anything(scalar)).provenance --[[@as moonpass.prover.Term]]
    self:assume(terms.equal(bits.slice(provenance, 2 * width, 2 * width - 1), name == "null" and 0 or 1))
    return provenance
  end)
end

---@private
function Encoder:choice(sort, choice)
  local variable = self:variable(sort)
  self.choices[variable] = choice
  return variable
end

---One lane of a "value" node.
---@param node moonpass.rules.Node
---@param lane integer
---@return moonpass.prover.Input
function Encoder:input(node, lane)
  return self:once(node, lane, function()
    local input = { members = { self:anything(self:scalar(node.type.element)) } }
    local limit = outline.of(self.case).masks[node]
    input.poison = outline.of(self.case).immediates[node] and FALSE or self:variable "Bool"
    if limit then self:assume(terms.test("bvult", input.members[1], 2 * self:lane_count(limit))) end
    return input
  end)
end

---@private
function Encoder:read_input(side, node, lane)
  local input, scalar = self:input(node, lane), self:scalar(node.type.element)
  local member = input.members[1]
  if outline.of(self.case).immediates[node] or outline.of(self.case).masks[node] then
    return self.unpack(scalar, member, input.poison)
  elseif not side.is_adversary then
    member = self:choice(member.sort, { options = input.members })
  elseif input.is_read then
    member = self:anything(scalar)
    input.members[#input.members + 1] = member
  end
  input.is_read = input.is_read or side.is_adversary
  return self.unpack(scalar, member, input.poison)
end

---@private
function Encoder:unwritten_promise(node, name)
  return self:once(node, name, function()
    table.insert(self.unwritten, self:variable "Bool")
    return self.unwritten[#self.unwritten]
  end)
end

---Whether an instruction has a flag.
---@param node moonpass.rules.Node
---@param name string
---@param lane integer
---@return moonpass.prover.Term
function Encoder:flag(node, name, lane)
  local written, facts = node.flags and node.flags[name], outline.of(self.case)
  if written then
    return written == true and terms.TRUE or expressions.evaluate(self, written --[[@as table]], lane)
  end
  -- An unwritten flag adds poison to the pattern, which can only hurt where the instruction lives on.
  local matters = facts.asked[node] and facts.asked[node][name] or facts.survivors[node]
  local is_allowed = operations.of(node).flags[name] and (node.op ~= "select" or self:scalar(node.type.element).format)
  if not (node.in_pattern and matters and is_allowed) then return FALSE end
  return self:unwritten_promise(node, name)
end

---The predicate of a matched comparison that may have any.
---@param node moonpass.rules.Node
---@return moonpass.prover.Predicate
function Encoder:any_predicate(node)
  return self:once(node, "predicate", function()
    return predicates.with(node.op --[[@as "icmp"]], self:variable(4), self:variable "Bool")
  end)
end

---@private
function Encoder:step(side, node, lane)
  local step = { type = self:scalar(node.type.element), poison = FALSE }
  step.predicate = node.predicate and expressions.evaluate(self, node.predicate, lane)
  function step.flag(name) return self:flag(node, name, lane) end
  function step.poison_if(condition) step.poison = step.poison | condition end
  function step.provenance(name) return self:provenance(name, step.type.width) end
  function step.undefined_if(condition)
    -- What the pattern matched has run already.
    if not (side.is_adversary and node.in_pattern) then side.undefined = side.undefined | condition end
  end
  function step.choice(name, sort)
    return remembered(side.picked, node, name .. lane, function()
      if not side.is_adversary then
        return self:choice(sort, sort == "Bool" and { options = { FALSE, terms.TRUE } } or { is_nan = true })
      end
      self.free[#self.free + 1] = self:variable(sort)
      return self.free[#self.free]
    end)
  end
  -- A matched call may carry a range or another attribute that makes poison.
  if node.intrinsic and outline.of(self.case).survivors[node] then
    step.poison_if(self:unwritten_promise(node, "attribute" .. lane))
  end
  return step
end

-- A freeze has one value for all its uses. The pattern cannot choose it, since there may be uses that it does not see.
---@private
function Encoder:freeze(side, node)
  return self:once(node, "frozen", function()
    local lanes = self:value(node.in_pattern and self.frozen or side, node.operands[1])
    local scalar = self:scalar(node.type.element)
    for index, lane in ipairs(lanes) do
      local type = index > self:lane_count(node.type) and BIT or scalar
      lanes[index] = instructions.either(lane.poison, self.unpack(type, self:anything(type)), lane)
      lanes[index].poison, lanes[index].has_any_nan = FALSE, lane.has_any_nan and FALSE
    end
    return lanes
  end)
end

---@private
function Encoder:instruction(side, node)
  if node.op == "freeze" then return table.move(self:freeze(side, node), 1, 2 * self:lane_count(node.type), 1, {}) end
  local op = node.intrinsic == "trunc" and "llvm.trunc" or node.intrinsic or node.op
  local count, operands = self:lane_count(node.type), {}
  for index, operand in ipairs(node.operands) do
    operands[index] = self:value(side, operand)
  end
  if vectors[op] then return vectors[op](node, count, table.unpack(operands)) end
  local lanes = {}
  for lane = 1, node.type.is_pair and op == "select" and 2 * count or count do
    local step, arguments = self:step(side, node, lane), {}
    for index, operand in ipairs(operands) do
      arguments[index] = operand[(lane - 1) % #operand + 1]
    end
    local result, overflow = instructions.compute(op --[[@as string]], step, arguments)
    result.poison, lanes[lane] = step.poison, result
    if overflow then overflow.poison, lanes[count + lane] = step.poison, overflow end
  end
  return lanes
end

---@private
function Encoder:leaf(side, node, lane)
  local scalar = self:scalar(node.type.element)
  if node.kind == "value" then
    return self:read_input(side, node, lane)
  elseif node.kind == "constant" then
    return self.unpack(scalar, expressions.constant(self, node, lane))
  elseif node.kind == "computed" then
    return expressions.lane(self, node, lane)
  elseif node.kind == "null" then
    return { bits = terms.int(scalar.width, 0), poison = FALSE, provenance = self:provenance("null", scalar.width) }
  elseif node.kind == "poison" then
    return self.unpack(scalar, terms.int(packed_width(scalar), 0), terms.TRUE)
  end
  return self.unpack(scalar, side.is_adversary and self:anything(scalar) or self:choice(packed_width(scalar), {}))
end

---One use of a node: its lanes. Each use of something that depends on undef may see another value.
---@param side moonpass.prover.Side
---@param node moonpass.rules.Node
---@return moonpass.prover.Lane[]
function Encoder:value(side, node)
  if node.kind == "inst" then return self:instruction(side, node) end
  local lanes, count = {}, self:lane_count(node.type)
  for lane = 1, count do
    lanes[lane] = self:leaf(side, node, lane)
    if node.type.is_pair then
      local member = self:once(node, "member", function()
        return { kind = node.kind, type = { element = BIT, shape = node.type.shape } }
      end)
      lanes[count + lane] = self:leaf(side, member, lane)
    end
  end
  return lanes
end

---One use of a node by an analysis, whose claims hold for every choice.
---@param node moonpass.rules.Node
---@return moonpass.prover.Lane[]
function Encoder:analysed(node)
  return self:value(self:once("analysis", "side", function() return encoder.side(false) end), node)
end

return encoder
