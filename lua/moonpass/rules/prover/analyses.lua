-- What the answer of an analysis tells. It may always give up, it holds for every value of an undef, and it says
-- nothing about a lane that is poison.
local bits = require "moonpass.rules.prover.bits"
local floats = require "moonpass.rules.prover.floats"
local terms = require "moonpass.rules.prover.terms"

local equal, test = terms.equal, terms.test

-- Each takes the answer and the arguments, with a lane for each matched value.
local statements = {
  zero_bits = function(mask, x) return equal(x.bits & mask, 0) end,
  one_bits = function(mask, x) return equal(x.bits & mask, mask) end,
  sign_bits = function(count, x)
    return equal((x.bits ~ bits.ashr(x.bits, count.sort - 1)) >> (count.sort - count), 0)
  end,
  unsigned_low = function(low, x) return test("bvule", low, x.bits) end,
  unsigned_high = function(high, x) return test("bvule", x.bits, high) end,
  signed_low = function(low, x) return test("bvsle", low, x.bits) end,
  signed_high = function(high, x) return test("bvsle", x.bits, high) end,
  possible_classes = function(classes, x) return ~equal(floats.class(x.number, x.bits) & classes, 0) end,
  non_zero = function(_, x) return ~equal(x.bits, 0) end,
  known_pow2 = function(_, x) return bits.is_pow2(x.bits) end,
  known_pow2_or_zero = function(_, x) return equal(x.bits & (x.bits - 1), 0) end,
  known = function(_, predicate, a, b) return bits.compare(predicate, a.bits, b.bits) end,
  no_common_bits = function(_, a, b) return equal(a.bits & b.bits, 0) end,
  implies = function(_, a, if_a, b, then_b)
    return (bits.is_set(a.bits) ~ if_a) | equal(bits.is_set(b.bits), then_b)
  end,
  not_undef = function(_, first, second)
    return equal(first.bits, second.bits)
      & (first.provenance and equal(first.provenance, second.provenance) or terms.TRUE)
  end,
  not_poison = function(_, x) return ~x.poison end,
  implies_poison = function(_, a, b) return ~a.poison | b.poison end,
}

for sign, is_signed in pairs { s = true, u = false } do
  for _, op in ipairs { "add", "sub", "mul" } do
    statements[("never_%s%s_overflows"):format(sign, op)] = function(_, a, b)
      return ~bits.overflows(op, is_signed, a.bits, b.bits)
    end
  end
end

local SPEAKS_OF_POISON = { not_poison = true, implies_poison = true }

local analyses = {}

---Records what an answer claims among the encoder's facts, and returns the answer.
---@param encoder moonpass.prover.Encoder
---@param op string
---@param answer moonpass.prover.Term
---@param arguments table[] Nodes for matched values, and the values of the rest.
---@param only_lane integer? If the answer is for one lane's constants.
---@return moonpass.prover.Term
function analyses.claim(encoder, op, answer, arguments, only_lane)
  local values, count = {}, 1
  -- A value is not undef if two uses of it agree.
  arguments[2] = op == "not_undef" and arguments[1] or arguments[2]
  for index, argument in ipairs(arguments) do
    values[index] = argument.kind and encoder:analysed(argument)
    count = math.max(count, values[index] and #values[index] or 1)
  end
  if op == "sign_bits" then encoder:assume(test("bvult", answer - 1, answer.sort)) end
  for lane = only_lane or 1, only_lane or count do
    local operands, excuse = {}, terms.FALSE
    for index, argument in ipairs(arguments) do
      operands[index] = values[index] and (values[index][lane] or values[index][1]) or argument
      if values[index] and not SPEAKS_OF_POISON[op] then excuse = excuse | operands[index].poison end
    end
    table.insert(encoder.facts, {
      when = answer.sort == "Bool" and answer or terms.TRUE, excuse = excuse,
      holds = statements[op](answer, table.unpack(operands)),
    })
  end
  return answer
end

return analyses
