-- SMT-LIB terms. Equal terms are one table. Lua's operators build them: & | ~ on booleans and on bit vectors, and
-- + - * << >> on bit vectors, where a Lua integer takes the other operand's width. No rule's names reach the text.

---"Bool", "Int" or "Real", the width of a bit vector, or a float format.
---@alias moonpass.prover.Sort string|integer|moonpass.prover.Format

---@class moonpass.prover.Term
---@field op string
---@field sort any A moonpass.prover.Sort.
---@field id integer
---@field is_ground boolean It mentions no variable.
---@field value integer? Of a numeral.
---@field is_variable boolean?
---@field [integer] moonpass.prover.Term
---@operator add(any): moonpass.prover.Term
---@operator sub(any): moonpass.prover.Term
---@operator mul(any): moonpass.prover.Term
---@operator band(any): moonpass.prover.Term
---@operator bor(any): moonpass.prover.Term
---@operator bxor(any): moonpass.prover.Term
---@operator shl(any): moonpass.prover.Term
---@operator shr(any): moonpass.prover.Term
---@operator bnot: moonpass.prover.Term
---@operator unm: moonpass.prover.Term
local Term = {}

local terms = {}

local interned, count = setmetatable({}, { __mode = "v" }), 0

local function sort_text(sort)
  return math.type(sort) and "(_ BitVec " .. sort .. ")" or sort.smt or sort
end

---An operation of SMT-LIB, as it is.
---@param op string
---@param sort moonpass.prover.Sort
---@param ... moonpass.prover.Term
---@return moonpass.prover.Term
function terms.apply(op, sort, ...)
  local term = { ... } ---@type table
  local key, is_ground = op, true
  for index = 1, #term do
    key, is_ground = key .. " " .. term[index].id, is_ground and term[index].is_ground
  end
  local known = interned[key]
  if known then return known end
  count = count + 1
  term.op, term.sort, term.id, term.is_ground = op, sort, count, is_ground
  interned[key] = term
  return setmetatable(term, Term)
end

local apply = terms.apply

---The variable with that number and sort.
---@param number integer
---@param sort moonpass.prover.Sort
---@return moonpass.prover.Term
function terms.variable(number, sort)
  local term = apply(("v%d_%s"):format(number, math.type(sort) and sort or sort.name or sort), sort)
  term.is_ground, term.is_variable = false, true
  return term
end

local TRUE, FALSE = apply("true", "Bool"), apply("false", "Bool")
terms.TRUE, terms.FALSE = TRUE, FALSE

---The term for a Lua boolean.
---@param truth any
---@return moonpass.prover.Term
function terms.bool(truth)
  return truth and TRUE or FALSE
end

---A bit vector, which is sign-extended or truncated from `value`.
---@param width integer
---@param value integer
---@return moonpass.prover.Term
function terms.int(width, value)
  if width < 64 then value = value & ((1 << width) - 1) end
  local spelling = value < 0 and "(bvnot (_ bv%d %d))" or "(_ bv%d %d)"
  local term = apply(spelling:format(value < 0 and ~value or value, width), width)
  term.value = value
  return term
end

local function coerce(a, b)
  if math.type(a) then return terms.int(b.sort, a), b end
  return a, math.type(b) and terms.int(a.sort, b) or b
end

---A binary operation whose result is of its operands' sort.
---@param op string
---@param a moonpass.prover.Term|integer
---@param b moonpass.prover.Term|integer
---@return moonpass.prover.Term
function terms.binary(op, a, b)
  local first, second = coerce(a, b)
  return apply(op, first.sort, first, second)
end

---A comparison such as "bvult".
---@param op string
---@param a moonpass.prover.Term|integer
---@param b moonpass.prover.Term|integer
---@return moonpass.prover.Term
function terms.test(op, a, b)
  return apply(op, "Bool", coerce(a, b))
end

---Identity. Among floats all NaNs are one, and the two zeros are two.
---@param a moonpass.prover.Term|integer
---@param b moonpass.prover.Term|integer
---@return moonpass.prover.Term
function terms.equal(a, b)
  local first, second = coerce(a, b)
  if first == second then return TRUE end
  if second == TRUE or second == FALSE then return second == TRUE and first or ~first end
  return apply("=", "Bool", first, second)
end

---`a` if the condition holds, or else `b`.
---@param condition moonpass.prover.Term
---@param a moonpass.prover.Term|integer
---@param b moonpass.prover.Term|integer
---@return moonpass.prover.Term
function terms.choose(condition, a, b)
  local first, second = coerce(a, b)
  if condition == TRUE or first == second then return first end
  if condition == FALSE then return second end
  return apply("ite", first.sort, condition, first, second)
end

local function connective(op, bitwise, neutral, absorbing)
  return function(a, b)
    if math.type(a) or a.sort ~= "Bool" then return terms.binary(bitwise, a, b) end
    if a == absorbing or b == neutral or a == b then return a end
    if b == absorbing or a == neutral then return b end
    return apply(op, "Bool", a, b)
  end
end

Term.__band = connective("and", "bvand", TRUE, FALSE)
Term.__bor = connective("or", "bvor", FALSE, TRUE)

function Term.__bnot(a)
  if a.sort ~= "Bool" then return apply("bvnot", a.sort, a) end
  if a == TRUE or a == FALSE then return terms.bool(a == FALSE) end
  return a.op == "not" and a[1] or apply("not", "Bool", a)
end

function Term.__bxor(a, b)
  return a.sort == "Bool" and ~terms.equal(a, b) or terms.binary("bvxor", a, b)
end

function Term.__unm(a)
  return apply("bvneg", a.sort, a)
end

for event, op in pairs { __add = "bvadd", __sub = "bvsub", __mul = "bvmul", __shl = "bvshl", __shr = "bvlshr" } do
  Term[event] = function(a, b) return terms.binary(op, a, b) end
end

---The conjunction of a list.
---@param list moonpass.prover.Term[]
---@return moonpass.prover.Term
function terms.all(list)
  local result = TRUE
  for _, term in ipairs(list) do
    result = result & term
  end
  return result
end

local REBUILD = {
  ["and"] = Term.__band, ["or"] = Term.__bor, ["not"] = Term.__bnot, ["="] = terms.equal, ite = terms.choose,
}

---Rebuilds a term from its leaves up.
---@param term moonpass.prover.Term
---@param done table<moonpass.prover.Term, moonpass.prover.Term> Replacements; it gains every part that is rebuilt.
---@param visit? fun(term: moonpass.prover.Term): moonpass.prover.Term? May replace a part whose operands are rebuilt.
---@return moonpass.prover.Term
function terms.rewrite(term, done, visit)
  local result = done[term]
  if result or #term == 0 then return result or term end
  local operands, is_same = {}, true
  for index = 1, #term do
    operands[index] = terms.rewrite(term[index], done, visit)
    is_same = is_same and operands[index] == term[index]
  end
  result = is_same and term or REBUILD[term.op] and REBUILD[term.op](table.unpack(operands))
    or apply(term.op, term.sort, table.unpack(operands))
  result = visit and visit(result) or result
  done[term] = result
  return result
end

---The distinct parts of a term, operands first, and how often each is an operand.
---@param term moonpass.prover.Term
---@return moonpass.prover.Term[] parts
---@return table<moonpass.prover.Term, integer> uses
function terms.parts(term)
  local parts, uses = {}, {}
  local function visit(part)
    uses[part] = (uses[part] or 0) + 1
    if uses[part] > 1 then return end
    for index = 1, part.op == "forall" and 0 or #part do
      visit(part[index])
    end
    parts[#parts + 1] = part
  end
  visit(term)
  return parts, uses
end

local function quantified_text(term, declare)
  local bound, binders = {}, {}
  for index = 2, #term do
    bound[term[index]], binders[index - 1] = true, ("(%s %s)"):format(term[index].op, sort_text(term[index].sort))
  end
  local body = terms.text(term[1], function(variable) return bound[variable] or declare(variable) end)
  return ("(forall (%s) %s)"):format(table.concat(binders), body)
end

---The text of a term. A "forall" has its body first and then its variables.
---@param term moonpass.prover.Term
---@param declare fun(variable: moonpass.prover.Term): any Is told of each free variable.
---@return string
function terms.text(term, declare)
  local parts, uses = terms.parts(term)
  local texts, lets = {}, {}
  for _, part in ipairs(parts) do
    local text = part.op
    if part.is_variable then
      declare(part)
    elseif text == "forall" then
      text = quantified_text(part, declare)
    elseif #part > 0 then
      for index = 1, #part do
        text = text .. " " .. texts[part[index]]
      end
      text = "(" .. text .. ")"
      if uses[part] > 1 or #text > 200 then
        lets[#lets + 1] = ("(let ((t%d %s)) "):format(#lets + 1, text)
        text = "t" .. #lets
      end
    end
    texts[part] = text
  end
  return table.concat(lets) .. texts[term] .. (")"):rep(#lets)
end

---The command that declares a variable.
---@param variable moonpass.prover.Term
---@return string
function terms.declaration(variable)
  return ("(declare-const %s %s)"):format(variable.op, sort_text(variable.sort))
end

return terms
