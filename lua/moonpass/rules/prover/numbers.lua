-- Restates a formula without quantifiers in the integers or the reals of mathematics. A part that has no counterpart
-- there becomes a free variable, which only forgets facts.
local terms = require "moonpass.rules.prover.terms"

local apply, choose, equal, test = terms.apply, terms.choose, terms.equal, terms.test

local numbers = {}

local function power(exponent, sort)
  return apply(("%.0f"):format(2.0 ^ exponent) .. (sort == "Real" and ".0" or ""), sort or "Int")
end

local function numeral(value, sort)
  local magnitude = apply((value < 0 and ~value or value) .. (sort == "Real" and ".0" or ""), sort or "Int")
  return value < 0 and apply("-", magnitude.sort, apply("-", magnitude.sort, magnitude), power(0, sort)) or magnitude
end

local function compute(op, a, ...) return apply(op, a.sort, a, ...) end

local function signed(a, width)
  return choose(test("<", a, power(width - 1)), a, compute("-", a, power(width)))
end

-- Of a number that is less than one period out of range.
local function wrapped(a, width)
  return choose(test("<", a, numeral(0)), compute("+", a, power(width)),
    choose(test("<", a, power(width)), a, compute("-", a, power(width))))
end

-- Each takes the term and its operands' counterparts, and may give nil.
local AS_INTEGERS = {
  bvadd = function(term, a, b) return wrapped(compute("+", a, b), term.sort) end,
  bvsub = function(term, a, b) return wrapped(compute("-", a, b), term.sort) end,
  bvneg = function(term, a) return wrapped(compute("-", a), term.sort) end,
  bvnot = function(term, a) return compute("-", power(term.sort), a, power(0)) end,
  zero_extend = function(_, a) return a end,
  sign_extend = function(term, a) return wrapped(signed(a, term[1].sort), term.sort) end,
  extract = function(term, a)
    local low, width = tonumber(term.op:match "(%d+)%)"), term[1].sort
    if low == width - 1 then return choose(test("<", a, power(low)), numeral(0), numeral(1)) end
    return compute("mod", compute("div", a, power(low)), power(term.sort))
  end,
  bvxor = function(term, a)
    return term[2] == terms.int(term.sort, -1) and compute("-", power(term.sort), a, power(0))
  end,
}

for name, order in pairs { lt = "<", le = "<=", gt = ">", ge = ">=" } do
  AS_INTEGERS["bvu" .. name] = function(_, a, b) return test(order, a, b) end
  AS_INTEGERS["bvs" .. name] = function(term, a, b)
    return test(order, signed(a, term[1].sort), signed(b, term[1].sort))
  end
end

local CONNECTIVES = {
  ["and"] = function(a, b) return a & b end, ["or"] = function(a, b) return a | b end,
  ["not"] = function(a) return ~a end, ["="] = equal, ite = choose,
}

-- `restate` gives a term's counterpart from those of its operands, or nil; `forget` gives a variable.
local function translate(formula, restate, forget)
  local done = {}
  for _, term in ipairs((terms.parts(formula))) do
    local operands = {}
    for index, operand in ipairs(term) do
      operands[index] = done[operand]
    end
    done[term] = CONNECTIVES[term.op] and CONNECTIVES[term.op](table.unpack(operands))
      or term.sort == "Bool" and #term == 0 and term or restate(term, table.unpack(operands)) or forget(term)
  end
  return done[formula]
end

---Whether a formula compares sums that are at least so wide, which is much easier with integers than with bits.
---@param formula moonpass.prover.Term
---@param width integer
---@return boolean
function numbers.compares_sums(formula, width)
  local sums, has_order = 0, false
  for _, term in ipairs((terms.parts(formula))) do
    if (term.op == "bvadd" or term.op == "bvsub") and term.sort >= width and not term.is_ground then sums = sums + 1 end
    has_order = has_order or term.op:find "^bv[us][lg][te]$" ~= nil or term.op:find "extract" ~= nil
  end
  return sums >= 2 and has_order
end

---The formula with each bit vector as a bounded integer. If that has no model, the formula has none.
---@param encoder moonpass.prover.Encoder
---@param formula moonpass.prover.Term
---@return moonpass.prover.Term
function numbers.as_integers(encoder, formula)
  local bounds = terms.TRUE
  local restated = translate(formula, function(term, ...)
    if term.value then return wrapped(numeral(term.value), term.sort) end
    local restate = AS_INTEGERS[term.op:match "^%(_ ([%a_]+) " or term.op]
    return restate and restate(term, ...)
  end, function(term)
    local variable = encoder:variable(term.sort == "Bool" and "Bool" or "Int")
    if math.type(term.sort) then
      bounds = bounds & test(">=", variable, numeral(0)) & test("<", variable, power(term.sort))
    end
    return variable
  end)
  return restated & bounds
end

-- The exact value of a double's bits; nil unless it is finite.
local function real_literal(encoded)
  local exponent, significand = encoded >> 52 & 0x7ff, encoded & (1 << 52) - 1
  if exponent == 0x7ff then return nil end
  significand = exponent > 0 and significand | 1 << 52 or significand
  local value, scale = numeral(encoded < 0 and -significand or significand, "Real"), math.max(exponent, 1) - 1075
  if significand == 0 then return value end
  return scale > -1000 and compute(scale < 0 and "/" or "*", value, power(math.abs(scale), "Real")) or nil
end

local ZERO = numeral(0, "Real")

local AS_REALS = {
  ["fp.add RNE"] = function(a, b) return compute("+", a, b) end,
  ["fp.mul RNE"] = function(a, b) return compute("*", a, b) end,
  ["fp.div RNE"] = function(a, b) return compute("/", a, b) end,
  ["fp.fma RNE"] = function(a, b, c) return compute("+", compute("*", a, b), c) end,
  ["fp.neg"] = function(a) return compute("-", a) end,
  ["fp.abs"] = function(a) return choose(test("<", a, ZERO), compute("-", a), a) end,
  ["fp.isNaN"] = function() return terms.FALSE end,
  ["fp.isInfinite"] = function() return terms.FALSE end,
  ["fp.isZero"] = function(a) return equal(a, ZERO) end,
  ["fp.eq"] = equal,
  ["fp.lt"] = function(a, b) return test("<", a, b) end,
}

---The formula with exact arithmetic in place of floats, where the pattern divides by no zero and takes no root of a
---negative number. This is another claim, not a weaker one.
---@param encoder moonpass.prover.Encoder
---@param formula moonpass.prover.Term
---@param pattern table<moonpass.prover.Term, any> The parts of the pattern's value.
---@return moonpass.prover.Term
function numbers.as_reals(encoder, formula, pattern)
  local known = terms.TRUE
  local function forget(term) return encoder:variable(term.sort == "Bool" and "Bool" or "Real") end
  local restated = translate(formula, function(term, a, b, c)
    if term.op:find "to_fp %d+ %d+%)$" then
      return term[1].value and term[1].sort == 64 and real_literal(term[1].value) or term[1].is_variable and a
    elseif term.op:find "to_fp .* RNE$" then
      return term.is_ground and not math.type(term[1].sort) and a
    elseif term.op == "fp.sqrt RNE" then
      local root = forget(term)
      local is_root = test(">=", root, ZERO) & equal(compute("*", root, root), a)
      known = known & (pattern[term] and is_root or test("<", a, ZERO) | is_root)
      return root
    elseif term.op == "fp.div RNE" and pattern[term] then
      known = known & ~equal(b, ZERO)
    end
    return AS_REALS[term.op] and AS_REALS[term.op](a, b, c)
  end, forget)
  return restated & known
end

return numbers
