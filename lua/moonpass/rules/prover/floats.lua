-- IEEE arithmetic on terms. A "number" is of an SMT-LIB float sort, where all NaNs are one; its bits are kept apart.
local bits = require "moonpass.rules.prover.bits"
local terms = require "moonpass.rules.prover.terms"

local apply, choose = terms.apply, terms.choose

---@class moonpass.prover.Format
---@field name string As IR spells it.
---@field width integer
---@field exponent integer
---@field precision integer With the hidden bit.
---@field smt string

local floats = {}

---A binary format.
---@param name string
---@param exponent integer
---@param precision integer
---@return moonpass.prover.Format
function floats.format(name, exponent, precision)
  return {
    name = name, width = exponent + precision, exponent = exponent, precision = precision,
    smt = ("(_ FloatingPoint %d %d)"):format(exponent, precision),
  }
end

---The formats that SMT-LIB can express, by name.
---@type table<string, moonpass.prover.Format>
floats.formats = {
  half = floats.format("half", 5, 11), bfloat = floats.format("bfloat", 8, 8), float = floats.format("float", 8, 24),
  double = floats.format("double", 11, 53), fp128 = floats.format("fp128", 15, 113),
}

local function conversion(format, rounding)
  return ("(_ to_fp %d %d)%s"):format(format.exponent, format.precision, rounding and " RNE" or "")
end

---The number that some bits encode.
---@param format moonpass.prover.Format
---@param encoded moonpass.prover.Term
---@return moonpass.prover.Term
function floats.from_bits(format, encoded)
  return apply(conversion(format), format, encoded)
end

---The bits of a number. A NaN gets those of `nan` if they are a NaN's, and otherwise the usual ones.
---@param number moonpass.prover.Term
---@param nan moonpass.prover.Term
---@return moonpass.prover.Term
function floats.to_bits(number, nan)
  local format = number.sort
  local usual = bits.join(terms.int(format.exponent + 2, (1 << (format.exponent + 1)) - 1),
    terms.int(format.precision - 2, 0))
  return choose(floats.is("NaN", number), choose(floats.is("NaN", floats.from_bits(format, nan)), nan, usual),
    apply("fp.to_ieee_bv", format.width, number))
end

---A number in another format, rounded to nearest.
---@param format moonpass.prover.Format
---@param number moonpass.prover.Term
---@return moonpass.prover.Term
function floats.convert(format, number)
  return number.sort == format and number or apply(conversion(format, true), format, number)
end

---A Lua number, rounded to nearest.
---@param format moonpass.prover.Format
---@param value number
---@return moonpass.prover.Term
function floats.literal(format, value)
  local encoded = terms.int(64, (string.unpack("<i8", string.pack("<d", value))))
  return floats.convert(format, floats.from_bits(floats.formats.double, encoded))
end

---A test of class.
---@param class "NaN"|"Infinite"|"Zero"|"Subnormal"|"Normal"|"Negative"
---@param number moonpass.prover.Term
---@return moonpass.prover.Term
function floats.is(class, number)
  return apply("fp.is" .. class, "Bool", number)
end

---An operation such as "fp.neg" or "fp.add RNE", whose result has its operands' format.
---@param op string
---@param a moonpass.prover.Term
---@param ... moonpass.prover.Term
---@return moonpass.prover.Term
function floats.compute(op, a, ...)
  return apply(op, a.sort, a, ...)
end

local function is_whole(number)
  local op = number.op
  if op == "ite" then return is_whole(number[2]) and is_whole(number[3]) end
  if op == "fp.neg" or op == "fp.abs" then return is_whole(number[1]) end
  return op:find "^fp.roundToIntegral" or op:find "to_fp.* RNE$" and math.type(number[1].sort)
end

---A number rounded to a whole one.
---@param direction "RTN"|"RTP"|"RTZ"|"RNE"|"RNA"
---@param number moonpass.prover.Term
---@return moonpass.prover.Term
function floats.round(direction, number)
  return is_whole(number) and number or floats.compute("fp.roundToIntegral " .. direction, number)
end

---The opcodes of arithmetic. No SMT solver finishes a remainder, so that is an unknown function.
---@type table<string, fun(a: moonpass.prover.Term, b: moonpass.prover.Term): moonpass.prover.Term>
floats.binary = {
  fadd = function(a, b) return floats.compute("fp.add RNE", a, b) end,
  fsub = function(a, b) return floats.compute("fp.add RNE", a, floats.compute("fp.neg", b)) end,
  fmul = function(a, b) return floats.compute("fp.mul RNE", a, b) end,
  fdiv = function(a, b) return floats.compute("fp.div RNE", a, b) end,
  frem = function(a, b) return floats.compute("unknown frem", a, b) end,
}

---A float lane with its sign bit flipped, and without its poison.
---@param a moonpass.prover.Lane
---@return table
function floats.fneg(a)
  local encoded = a.bits ~ bits.signed_min(a.bits.sort)
  return { number = floats.compute("fp.neg", a.number), bits = encoded, has_any_nan = a.has_any_nan }
end

---Likewise with its sign bit cleared.
---@param a moonpass.prover.Lane
---@return table
function floats.fabs(a)
  local encoded = a.bits & ~bits.signed_min(a.bits.sort)
  return { number = floats.compute("fp.abs", a.number), bits = encoded, has_any_nan = terms.FALSE }
end

---An fcmp.
---@param predicate moonpass.prover.Predicate
---@param a moonpass.prover.Term
---@param b moonpass.prover.Term
---@return moonpass.prover.Term
function floats.compare(predicate, a, b)
  return predicate.equal & terms.test("fp.eq", a, b) | predicate.less & terms.test("fp.lt", a, b)
    | predicate.greater & terms.test("fp.lt", b, a) | predicate.unordered & (floats.is("NaN", a) | floats.is("NaN", b))
end

---The number's one bit among the 32 of llvm.is.fpclass.
---@param number moonpass.prover.Term
---@param encoded moonpass.prover.Term
---@return moonpass.prover.Term
function floats.class(number, encoded)
  local class = choose(bits.is_set(encoded, number.sort.precision - 2), terms.int(32, 2), 1)
  for index, name in ipairs { "Infinite", "Normal", "Subnormal", "Zero" } do
    class = choose(floats.is(name, number),
      choose(floats.is("Negative", number), terms.int(32, 2 << index), 1024 >> index), class)
  end
  return class
end

---An integer as a float, rounded to nearest.
---@param format moonpass.prover.Format
---@param integer moonpass.prover.Term
---@param is_signed boolean
---@return moonpass.prover.Term
function floats.from_integer(format, integer, is_signed)
  return apply(conversion(format, true), format, bits.resize(integer, integer.sort + 2, is_signed))
end

---A float as an integer, toward zero. It saturates, and a NaN gives 0.
---@param number moonpass.prover.Term
---@param width integer
---@param is_signed boolean
---@return moonpass.prover.Term integer
---@return moonpass.prover.Term fits
function floats.to_integer(number, width, is_signed)
  local limit = 2.0 ^ (is_signed and width - 1 or width)
  local whole = floats.round("RTZ", number)
  local fits = ~floats.is("Infinite", number) & terms.test("fp.lt", whole, floats.literal(number.sort, limit))
    & terms.test("fp.geq", whole, floats.literal(number.sort, is_signed and -limit or 0))
  local least = is_signed and bits.signed_min(width) or terms.int(width, 0)
  local converted = bits.resize(apply(("(_ fp.to_sbv %d) RTZ"):format(width + 2), width + 2, number), width)
  local saturated = choose(floats.is("NaN", number), 0, choose(floats.is("Negative", number), least, ~least))
  return choose(fits, converted, saturated), fits
end

return floats
