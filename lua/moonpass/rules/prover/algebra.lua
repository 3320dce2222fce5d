-- Settles the equations that hold in every ring, such as x * y + x * z == x * (y + z), by multiplying both sides out.
-- A SAT solver finds these hard, and z3's own normal form destroys the sharing that makes the rest of a query easy.
local terms = require "moonpass.rules.prover.terms"

local algebra = {}

local MAX_MONOMIALS = 64

-- A polynomial maps monomials to coefficients modulo 2^64. A monomial is the sorted ids of its factors, as text.
local function add_scaled(sum, polynomial, factor)
  for monomial, coefficient in pairs(polynomial) do
    sum[monomial] = (sum[monomial] or 0) + coefficient * factor
  end
  return sum
end

local function monomial_product(a, b)
  local factors = {}
  for factor in (a .. " " .. b):gmatch "%S+" do
    factors[#factors + 1] = factor
  end
  table.sort(factors)
  return table.concat(factors, " ")
end

local function multiply(a, b)
  local product, count = {}, 0
  for first, x in pairs(a) do
    for second, y in pairs(b) do
      local monomial = monomial_product(first, second)
      product[monomial], count = (product[monomial] or 0) + x * y, count + 1
      if count > MAX_MONOMIALS then return nil end
    end
  end
  return product
end

local function expand(term, known)
  if known[term] then return known[term] end
  local op, polynomial = term.op, nil
  if term.value then
    polynomial = { [""] = term.value }
  elseif op == "bvadd" or op == "bvsub" then
    polynomial = add_scaled(add_scaled({}, expand(term[1], known), 1), expand(term[2], known),
      op == "bvadd" and 1 or -1)
  elseif op == "bvneg" or op == "bvnot" then
    polynomial = add_scaled({ [""] = op == "bvnot" and -1 or 0 }, expand(term[1], known), -1)
  elseif op == "bvmul" then
    polynomial = multiply(expand(term[1], known), expand(term[2], known))
  elseif op == "bvshl" then
    local amount = term[2].value
    polynomial = multiply(expand(term[1], known), amount and { [""] = amount >= 0 and 1 << amount or 0 }
      or { ["2^" .. term[2].id] = 1 })
  end
  known[term] = polynomial or { [tostring(term.id)] = 1 }
  return known[term]
end

---The formula with each such equation replaced by true.
---@param formula moonpass.prover.Term
---@return moonpass.prover.Term
function algebra.simplify(formula)
  local known = {}
  return terms.rewrite(formula, {}, function(term)
    local width = term.op == "=" and term[1].sort
    if not math.type(width) or width > 64 or width == 1 then return nil end
    for _, coefficient in pairs(add_scaled(add_scaled({}, expand(term[1], known), 1), expand(term[2], known), -1)) do
      if coefficient << (64 - width) ~= 0 then return nil end
    end
    return terms.TRUE
  end)
end

return algebra
