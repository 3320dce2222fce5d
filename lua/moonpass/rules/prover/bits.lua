-- Integer arithmetic on terms, for instructions and for constant expressions alike.
local terms = require "moonpass.rules.prover.terms"

local apply, choose, equal, int, test = terms.apply, terms.choose, terms.equal, terms.int, terms.test

---A predicate as the outcomes that make it true.
---@class moonpass.prover.Predicate
---@field equal moonpass.prover.Term
---@field greater moonpass.prover.Term
---@field less moonpass.prover.Term
---@field unordered moonpass.prover.Term
---@field is_signed moonpass.prover.Term

local bits = {}

---Bits `high` down to `low`.
---@param a moonpass.prover.Term
---@param high integer
---@param low integer
---@return moonpass.prover.Term
function bits.slice(a, high, low)
  return high - low + 1 == a.sort and a or apply(("(_ extract %d %d)"):format(high, low), high - low + 1, a)
end

---`a` above `b`.
---@param a moonpass.prover.Term
---@param b moonpass.prover.Term
---@return moonpass.prover.Term
function bits.join(a, b)
  return apply("concat", a.sort + b.sort, a, b)
end

---Extends or truncates.
---@param a moonpass.prover.Term
---@param width integer
---@param is_signed boolean?
---@return moonpass.prover.Term
function bits.resize(a, width, is_signed)
  if width <= a.sort then return bits.slice(a, width - 1, 0) end
  return apply(("(_ %s_extend %d)"):format(is_signed and "sign" or "zero", width - a.sort), width, a)
end

---Whether one bit is set.
---@param a moonpass.prover.Term
---@param position integer?
---@return moonpass.prover.Term
function bits.is_set(a, position)
  position = position or 0
  if a.op == "ite" and a.sort == 1 and a[2] == int(1, 1) and a[3] == int(1, 0) then return a[1] end
  return equal(bits.slice(a, position, position), 1)
end

---A boolean as one bit.
---@param truth moonpass.prover.Term
---@return moonpass.prover.Term
function bits.from_bool(truth)
  return choose(truth, int(1, 1), 0)
end

---Whether the top bit is set.
---@param a moonpass.prover.Term
---@return moonpass.prover.Term
function bits.is_negative(a)
  return bits.is_set(a, a.sort - 1)
end

---The top bit alone.
---@param width integer
---@return moonpass.prover.Term
function bits.signed_min(width)
  return width <= 64 and int(width, 1 << (width - 1)) or bits.join(int(1, 1), int(width - 1, 0))
end

---Whether exactly one bit is set.
---@param a moonpass.prover.Term
---@return moonpass.prover.Term
function bits.is_pow2(a)
  return ~equal(a, 0) & equal(a & (a - 1), 0)
end

---A shift to the right that copies the sign.
---@param a moonpass.prover.Term
---@param amount moonpass.prover.Term|integer
---@return moonpass.prover.Term
function bits.ashr(a, amount)
  return terms.binary("bvashr", a, amount)
end

-- Sums are as narrow as they can be, which keeps the circuit small.
local function count_ones(a, high, low)
  if high == low then return bits.slice(a, low, low) end
  local middle = (high + low) // 2
  local upper, lower = count_ones(a, high, middle + 1), count_ones(a, middle, low)
  local width = math.max(upper.sort, lower.sort) + 1
  return bits.resize(upper, width) + bits.resize(lower, width)
end

local function count_zeros(a, is_leading)
  local width = math.min(a.sort, 8 + a.sort // 256 * 16)
  local result = int(width, a.sort)
  for zeros = a.sort - 1, 0, -1 do
    result = choose(bits.is_set(a, is_leading and a.sort - 1 - zeros or zeros), zeros, result)
  end
  return bits.resize(result, a.sort)
end

local function reverse(a, unit)
  local result = bits.slice(a, unit - 1, 0)
  for low = unit, a.sort - 1, unit do
    result = bits.join(result, bits.slice(a, low + unit - 1, low))
  end
  return result
end

---The operations of one operand, by their names in rules.
---@type table<string, fun(a: moonpass.prover.Term): moonpass.prover.Term>
bits.unary = {
  ctpop = function(a) return bits.resize(count_ones(a, a.sort - 1, 0), a.sort) end,
  ctlz = function(a) return count_zeros(a, true) end,
  cttz = function(a) return count_zeros(a, false) end,
  bitreverse = function(a) return reverse(a, 1) end,
  bswap = function(a) return reverse(a, 8) end,
}

---The SMT-LIB names of the binary opcodes.
bits.binary = {
  add = "bvadd", sub = "bvsub", mul = "bvmul", udiv = "bvudiv", sdiv = "bvsdiv", urem = "bvurem", srem = "bvsrem",
  shl = "bvshl", lshr = "bvlshr", ashr = "bvashr", ["and"] = "bvand", ["or"] = "bvor", xor = "bvxor",
}

---Whether "add", "sub", "mul" or "shl" loses the true result. That of a product stays one operation, for
---`moonpass.rules.prover.abstraction` to spell out or to summarise.
---@param op string
---@param is_signed boolean
---@param a moonpass.prover.Term
---@param b moonpass.prover.Term
---@return moonpass.prover.Term
function bits.overflows(op, is_signed, a, b)
  if op == "mul" then
    return apply(is_signed and "smul_overflows" or "umul_overflows", "Bool", a, b)
  elseif op == "shl" then
    return ~equal(is_signed and bits.ashr(a << b, b) or (a << b) >> b, a)
  elseif is_signed then
    local result = op == "add" and a + b or a - b
    local signs_differ = bits.is_negative(a) ~ bits.is_negative(b)
    return (bits.is_negative(a) ~ bits.is_negative(result)) & (op == "add" and ~signs_differ or signs_differ)
  end
  return op == "add" and test("bvult", a + b, a) or test("bvult", a, b)
end

---An icmp.
---@param predicate moonpass.prover.Predicate
---@param a moonpass.prover.Term
---@param b moonpass.prover.Term
---@return moonpass.prover.Term
function bits.compare(predicate, a, b)
  if predicate.less == predicate.greater then
    return predicate.equal & equal(a, b) | predicate.less & ~equal(a, b)
  end
  local function less(x, y) return choose(predicate.is_signed, test("bvslt", x, y), test("bvult", x, y)) end
  if predicate.equal == terms.TRUE and predicate.less == ~predicate.greater then
    return ~choose(predicate.less, less(b, a), less(a, b))
  end
  return predicate.equal & equal(a, b) | predicate.less & less(a, b) | predicate.greater & less(b, a)
end

return bits
