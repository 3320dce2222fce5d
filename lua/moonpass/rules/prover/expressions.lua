-- Constant expressions and guards as terms. An integer is a term, a float a lane, and a predicate its outcomes.
local analyses = require "moonpass.rules.prover.analyses"
local bits = require "moonpass.rules.prover.bits"
local builtins = require "moonpass.rules.builtins"
local floats = require "moonpass.rules.prover.floats"
local predicates = require "moonpass.rules.prover.predicates"
local terms = require "moonpass.rules.prover.terms"

local expressions = {}

-- Each takes the site (its `encoder`, `expression` and result `type`) and the arguments' values.
local exact = {}

for name, op in pairs(bits.binary) do
  exact[builtins[name] and builtins[name].signature == "i:ii" and name or "bit_" .. name] = function(_, a, b)
    return terms.binary(op, a, b)
  end
end

for name, compute in pairs(bits.unary) do
  exact[name] = function(_, a) return compute(a) end
end

local function float_lane(site, number)
  local nan = number.is_ground and terms.int(number.sort.width, 0) or site.encoder:variable(number.sort.width)
  return { number = number, bits = floats.to_bits(number, nan), poison = terms.FALSE, has_any_nan = terms.FALSE }
end

for sign, is_signed in pairs { s = true, u = false } do
  for _, op in ipairs { "add", "sub", "mul" } do
    exact[sign .. op .. "_overflows"] = function(_, a, b) return bits.overflows(op, is_signed, a, b) end
  end
  exact[is_signed and "sext" or "zext"] = function(site, a) return bits.resize(a, site.type.width, is_signed) end
  exact[sign .. "itofp"] = function(site, a)
    return float_lane(site, floats.from_integer(site.type.format, a, is_signed))
  end
  exact["fpto" .. sign .. "i"] = function(site, a) return (floats.to_integer(a.number, site.type.width, is_signed)) end
end

for name, compute in pairs(floats.binary) do
  exact[name] = function(site, a, b) return float_lane(site, compute(a.number, b.number)) end
end

for _, name in ipairs { "fneg", "fabs" } do
  exact[name] = function(_, a)
    local lane = floats[name](a)
    lane.poison = terms.FALSE
    return lane
  end
end

function exact.fpcast(site, a) return float_lane(site, floats.convert(site.type.format, a.number)) end
function exact.float_class(_, a) return floats.class(a.number, a.bits) end

function exact.width(site, type) return terms.int(site.type.width, site.encoder:scalar(type.element).width) end
function exact.is_vector(site, type) return terms.bool(site.encoder.typing.lanes[type.shape] > 0) end
function exact.precision(site, type)
  local format = site.encoder:scalar(type.element).format
  return terms.int(site.type.width, format and format.precision or 0)
end

function exact.swapped(_, predicate) return predicates.swapped(predicate) end
function exact.inverted(site, predicate) return predicates.inverted(site.expression.sort, predicate) end
function exact.outcomes(_, predicate) return bits.resize(bits.slice(predicates.code(predicate), 3, 0), 32) end
function exact.is_signed(_, predicate) return predicate.is_signed end
function exact.fcmp_with(_, outcomes) return predicates.with("fcmp", outcomes) end
function exact.icmp_with(_, outcomes, is_signed) return predicates.with("icmp", outcomes, is_signed) end
function exact.same_predicate(_, a, b) return terms.equal(predicates.code(a), predicates.code(b)) end

exact["not"] = function(_, a) return ~a end
exact["and"] = function(_, a, b) return a & b end
exact["or"] = function(_, a, b) return a | b end

function exact.choose(_, condition, a, b)
  if a.op then return terms.choose(condition, a, b) end
  local chosen = {}
  for field in pairs(a) do
    chosen[field] = terms.choose(condition, a[field], b[field])
  end
  return chosen
end

function exact.compare(site, predicate, a, b)
  if a.number then return floats.compare(predicate, a.number, b.number) end
  -- `pow2` is so common that it deserves better than a count of bits.
  local name, counted = table.unpack(site.expression.arguments)
  if name.value == "eq" and counted.op == "ctpop" and b == terms.int(b.sort, 1) then
    return bits.is_pow2(expressions.evaluate(site.encoder, counted.arguments[1], site.lane))
  end
  return bits.compare(predicate, a, b)
end

local function literal(site)
  local expression, type = site.expression, site.type
  if expression.sort == "bool" then
    return terms.bool(expression.value)
  elseif expression.sort ~= "number" then
    return predicates.named(expression.sort, expression.value)
  elseif type.format then
    return float_lane(site, floats.literal(type.format, expression.value))
  elseif type.width > 64 and expression.high ~= (expression.value < 0 and -1 or 0) then
    return bits.join(terms.int(type.width - 64, expression.high), terms.int(64, expression.value))
  end
  return terms.int(type.width, expression.value)
end

---@param site table
---@return any
local function anything(site)
  local encoder, sort = site.encoder, site.expression.sort
  if sort == "icmp" or sort == "fcmp" then
    return predicates.with(sort, encoder:variable(4), encoder:variable "Bool")
  end
  if sort == "bool" then return encoder:variable "Bool" end
  local packed = encoder:variable(site.type.width)
  return site.type.format and encoder.unpack(site.type, packed) or packed
end

local function compute(site)
  local encoder, expression = site.encoder, site.expression
  local op, node = expression.op, expression.node
  if op == "literal" then
    return literal(site)
  elseif op == "constant" then
    local packed = expressions.constant(encoder, node, site.lane)
    return site.type.format and encoder.unpack(site.type, packed) or packed
  elseif op == "predicate_of" then
    return encoder:any_predicate(node)
  elseif op == "has" then
    return encoder:flag(node, expression.flag, site.lane)
  elseif op == "lua" or builtins[op].nature == "hint" then
    return anything(site)
  end
  local values = {}
  for index, argument in ipairs(expression.arguments) do
    if argument.sort then
      values[index] = expressions.evaluate(encoder, argument, site.lane)
    else
      values[index] = exact[op] and argument.type or argument
    end
  end
  if exact[op] then return exact[op](site, table.unpack(values)) end
  return analyses.claim(encoder, op, anything(site), values, encoder.case.per_lane and site.lane or nil)
end

---The bits of a "constant" node in one lane.
---@param encoder moonpass.prover.Encoder
---@param node moonpass.rules.Node
---@param lane integer
---@return moonpass.prover.Term
function expressions.constant(encoder, node, lane)
  lane = encoder.case.per_lane and encoder:lane_count(node.type) > 1 and lane or 1
  return encoder:once(node, lane, function() return encoder:anything(encoder:scalar(node.type.element)) end)
end

---The value of an expression, for the constants of one lane.
---@param encoder moonpass.prover.Encoder
---@param expression moonpass.rules.Expression
---@param lane integer
---@return any
function expressions.evaluate(encoder, expression, lane)
  lane = encoder.case.per_lane and lane or 1
  return encoder:once(expression, lane, function()
    local type = expression.sort == "number" and encoder:scalar(expression.element) or nil
    return compute { encoder = encoder, expression = expression, type = type, lane = lane }
  end)
end

---One lane of a "computed" node.
---@param encoder moonpass.prover.Encoder
---@param node moonpass.rules.Node
---@param lane integer
---@return moonpass.prover.Lane
function expressions.lane(encoder, node, lane)
  local expression = node.expression --[[@as moonpass.rules.Expression]]
  local value = expressions.evaluate(encoder, expression, lane)
  if value.number and expression.op == "literal" then
    -- The rule does not fire at a type that cannot hold its literal.
    local double = floats.formats.double
    encoder:assume(terms.equal(floats.convert(double, value.number),
      floats.literal(double, expression.value --[[@as number]])))
  end
  return value.number and value
    or { bits = value.sort == "Bool" and bits.from_bool(value) or value, poison = terms.FALSE }
end

return expressions
