-- Spares the solver the circuits that it is worst at. Each product, quotient or float operation becomes a variable
-- about which only some true lemmas are known, so a formula that has no model this way has none at all.
local bits = require "moonpass.rules.prover.bits"
local floats = require "moonpass.rules.prover.floats"
local terms = require "moonpass.rules.prover.terms"

local binary, choose, equal, test, is = terms.binary, terms.choose, terms.equal, terms.test, floats.is

local abstraction = {}

local function implies(condition, consequence)
  return ~condition | consequence
end

local function magnitude(a) return floats.compute("fp.abs", a) end
local function is_one(a) return equal(magnitude(a), floats.literal(a.sort, 1)) end
local function is_positive_pow2(a) return bits.is_pow2(a) & ~bits.is_negative(a) end

local function for_both_orders(lemma)
  return function(result, a, b) return lemma(result, a, b) & lemma(result, b, a) end
end

-- A quotient that rounds toward zero, by a power of two.
local function shifted_toward_zero(a, b)
  return bits.ashr(a + choose(bits.is_negative(a), b - 1, 0), bits.unary.cttz(b))
end

local function has_sign_of_product(result, a, b)
  return is("NaN", result) | equal(is("Negative", result), is("Negative", a) ~ is("Negative", b))
end

---What is true of each operation's result, given the result and the operands.
---@type table<string, fun(...: moonpass.prover.Term): moonpass.prover.Term>
abstraction.lemmas = {
  bvmul = for_both_orders(function(product, a, b)
    return implies(equal(b, 0), equal(product, 0)) & implies(equal(b, -1), equal(product, -a))
      & implies(bits.is_pow2(b), equal(product, a << bits.unary.cttz(b)))
  end),
  umul_overflows = for_both_orders(function(overflows, a, b)
    return implies(equal(b, 0), ~overflows)
      & implies(bits.is_pow2(b), equal(overflows, bits.overflows("shl", false, a, bits.unary.cttz(b))))
  end),
  smul_overflows = for_both_orders(function(overflows, a, b)
    local least = bits.signed_min(a.sort)
    return implies(equal(b, 0), ~overflows) & implies(equal(b, -1), equal(overflows, equal(a, least)))
      & implies(equal(b, least), equal(overflows, ~equal(a, 0) & ~(equal(a, 1) & ~bits.is_negative(a))))
      & implies(is_positive_pow2(b), equal(overflows, bits.overflows("shl", true, a, bits.unary.cttz(b))))
  end),
  bvudiv = function(quotient, a, b)
    return equal(b, 0) | test("bvule", quotient, a) & equal(equal(quotient, 0), test("bvult", a, b))
      & implies(test("bvuge", a, b) & test("bvult", a - b, b), equal(quotient, 1))
      & implies(bits.is_pow2(b), equal(quotient, a >> bits.unary.cttz(b)))
  end,
  bvurem = function(remainder, a, b)
    return equal(b, 0) | test("bvult", remainder, b) & test("bvule", remainder, a)
      & implies(test("bvult", a, b), equal(remainder, a))
      & implies(test("bvuge", a, b) & test("bvult", a - b, b), equal(remainder, a - b))
      & implies(bits.is_pow2(b), equal(remainder, a & (b - 1)))
  end,
  bvsdiv = function(quotient, a, b)
    return equal(b, 0) | implies(equal(a, 0), equal(quotient, 0)) & implies(equal(a, b), equal(quotient, 1))
      & implies(equal(b, -1), equal(quotient, -a))
      & implies(is_positive_pow2(b), equal(quotient, shifted_toward_zero(a, b)))
      & implies(is_positive_pow2(-b), equal(quotient, -shifted_toward_zero(a, -b)))
  end,
  bvsrem = function(remainder, a, b)
    return equal(b, 0) | implies(equal(a, 0) | equal(a, b) | equal(b, -1), equal(remainder, 0))
      & implies(bits.is_pow2(b), equal(remainder, choose(bits.is_negative(a), -(-a & (b - 1)), a & (b - 1))))
  end,
  ["fp.add RNE"] = for_both_orders(function(sum, a, b)
    local cancel = equal(a, floats.compute("fp.neg", b))
    return equal(is("NaN", sum), is("NaN", a) | is("NaN", b) | is("Infinite", a) & cancel)
      & implies(is("Zero", b) & ~cancel | is("Infinite", a) & ~is("NaN", sum), equal(sum, a))
      & implies(cancel & ~is("NaN", sum), equal(sum, floats.literal(a.sort, 0)))
  end),
  ["fp.mul RNE"] = for_both_orders(function(product, a, b)
    local is_invalid = is("Zero", a) & is("Infinite", b) | is("Infinite", a) & is("Zero", b)
    return equal(is("NaN", product), is("NaN", a) | is("NaN", b) | is_invalid) & has_sign_of_product(product, a, b)
      & implies(is_one(b) | (is("Zero", a) | is("Infinite", a)) & ~is("NaN", product),
        equal(magnitude(product), magnitude(a)))
  end),
  ["fp.div RNE"] = function(quotient, a, b)
    local is_invalid = is("Zero", a) & is("Zero", b) | is("Infinite", a) & is("Infinite", b)
    return equal(is("NaN", quotient), is("NaN", a) | is("NaN", b) | is_invalid) & has_sign_of_product(quotient, a, b)
      & implies(is_one(b) | (is("Zero", a) | is("Infinite", a)) & ~is("NaN", quotient),
        equal(magnitude(quotient), magnitude(a)))
      & implies(equal(magnitude(a), magnitude(b)) & ~is("NaN", quotient), is_one(quotient))
  end,
  ["fp.sqrt RNE"] = function(root, a)
    return equal(is("NaN", root), is("NaN", a) | is("Negative", a) & ~is("Zero", a))
      & implies(~is("NaN", root), equal(is("Negative", root), is("Negative", a)))
  end,
  ["fp.fma RNE"] = function(result, a, b, c)
    return implies(is("NaN", a) | is("NaN", b) | is("NaN", c), is("NaN", result))
  end,
}

local SIGNED = { bvudiv = false, bvurem = false, bvsdiv = true, bvsrem = true }

local function relate_division(term)
  local a, b, is_signed = term[1], term[2], SIGNED[term.op]
  local quotient = binary(is_signed and "bvsdiv" or "bvudiv", a, b)
  local remainder = binary(is_signed and "bvsrem" or "bvurem", a, b)
  local relation = equal(a, quotient * b + remainder)
  if is_signed then
    relation = relation
      & (bits.is_negative(a | b) | equal(term, binary(term.op == "bvsdiv" and "bvudiv" or "bvurem", a, b)))
  else
    relation = relation & ~bits.overflows("mul", false, quotient, b)
  end
  for index = 1, a.op == "bvmul" and 2 or 0 do
    local is_factor = equal(a[index], b) & ~bits.overflows("mul", is_signed, a[1], a[2])
    relation = relation & implies(is_factor, equal(quotient, a[3 - index]) & equal(remainder, 0))
  end
  return equal(b, 0) | relation
end

local function relate_product(term, divisions)
  local relation = terms.TRUE
  for index = 1, 2 do
    local a, b = term[index], term[3 - index]
    if a.op == "bvmul" then relation = relation & equal(term, a[1] * (a[2] * b)) & equal(term, a[2] * (a[1] * b)) end
    -- An exact division writes its dividend as a product.
    for _, quotient in ipairs(divisions) do
      if quotient[1] == a then
        relation = relation & implies(equal(a, quotient * quotient[2]), equal(term, quotient * (quotient[2] * b)))
      end
    end
  end
  return relation
end

---What is true between the costly operations of a formula and some that it does not mention.
---@param formula moonpass.prover.Term
---@return moonpass.prover.Term
function abstraction.relations(formula)
  local parts, divisions, relations = terms.parts(formula), {}, terms.TRUE
  for _, part in ipairs(parts) do
    divisions[#divisions + 1] = (part.op == "bvudiv" or part.op == "bvsdiv") and part or nil
  end
  for _, part in ipairs(parts) do
    if abstraction.is_costly(part) and SIGNED[part.op] ~= nil then relations = relations & relate_division(part) end
    if abstraction.is_costly(part) and part.op == "bvmul" then
      relations = relations & relate_product(part, divisions)
    end
  end
  return relations
end

---Whether a term is float arithmetic, or a product or quotient of two unknowns.
---@param term moonpass.prover.Term
---@return boolean
function abstraction.is_costly(term)
  if not abstraction.lemmas[term.op] or term.is_ground then return false end
  return not math.type(term[1].sort) or not (term[2].is_ground or term[1].is_ground and SIGNED[term.op] == nil)
end

local function all_equal(first, second, view)
  local same = terms.TRUE
  for index = 1, #first do
    same = same & equal(view and view(first[index]) or first[index], view and view(second[index]) or second[index])
  end
  return same
end

local COMMUTES = {
  bvmul = true, umul_overflows = true, smul_overflows = true, ["fp.add RNE"] = true, ["fp.mul RNE"] = true,
  ["fp.fma RNE"] = true,
}

---That equal operands give equal results, with the symmetries of the operation.
---@param first moonpass.prover.Term An operation.
---@param first_result moonpass.prover.Term
---@param second moonpass.prover.Term The same operation on other operands.
---@param second_result moonpass.prover.Term
---@return moonpass.prover.Term
function abstraction.congruence(first, first_result, second, second_result)
  local op, relation = first.op, terms.TRUE
  local view = (op == "fp.mul RNE" or op == "fp.div RNE") and magnitude or nil
  for _, operands in ipairs { second, COMMUTES[op] and { second[2], second[1], second[3] } or nil } do
    relation = relation
      & implies(all_equal(first, operands, view), all_equal({ first_result }, { second_result }, view))
    if op == "fp.add RNE" or op == "fp.fma RNE" then
      local opposite = { floats.compute("fp.neg", operands[1]), floats.compute("fp.neg", operands[2]), operands[3] }
      relation = relation
        & implies(all_equal(first, opposite), op == "fp.fma RNE" and equal(first_result, second_result)
        or test("fp.eq", first_result, floats.compute("fp.neg", second_result)) | is("NaN", first_result))
    end
  end
  return relation
end

local function spelled_out(term)
  if term.op ~= "umul_overflows" and term.op ~= "smul_overflows" then return nil end
  local width, is_signed = term[1].sort, term.op == "smul_overflows"
  local product = bits.resize(term[1], 2 * width, is_signed) * bits.resize(term[2], 2 * width, is_signed)
  return ~equal(bits.resize(bits.resize(product, width), 2 * width, is_signed), product)
end

---A formula in plain SMT-LIB.
---@param formula moonpass.prover.Term
---@return moonpass.prover.Term
function abstraction.lower(formula)
  return terms.rewrite(formula, {}, spelled_out)
end

---A formula without quantifiers, with variables for the functions that the prover does not know, and if asked for
---costly operations too.
---@param encoder moonpass.prover.Encoder
---@param formula moonpass.prover.Term
---@param hides_costly boolean
---@return moonpass.prover.Term
function abstraction.weaken(encoder, formula, hides_costly)
  local known, groups, results = terms.TRUE, {}, {}
  local function hide(term)
    if results[term] or not (term.op:find "^unknown " or hides_costly and abstraction.is_costly(term)) then
      return results[term]
    end
    local result = encoder:variable(term.sort)
    local key = ("%s %s %s"):format(term.op, term[1].sort, term[#term].sort)
    groups[key] = groups[key] or {}
    for _, other in ipairs(groups[key]) do
      known = known & abstraction.congruence(term, result, other, results[other])
    end
    table.insert(groups[key], term)
    results[term] = result
    known = known
      & (abstraction.lemmas[term.op] and abstraction.lemmas[term.op](result, table.unpack(term)) or terms.TRUE)
    return result
  end
  local hidden = terms.rewrite(hides_costly and formula & abstraction.relations(formula) or formula, {}, hide)
  return hidden & known
end

return abstraction
