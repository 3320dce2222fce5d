-- What each instruction means, one lane at a time, by the LangRef: its value, its poison and its undefined behaviour.
local bits = require "moonpass.rules.prover.bits"
local floats = require "moonpass.rules.prover.floats"
local terms = require "moonpass.rules.prover.terms"

local choose, equal, int, test, FALSE = terms.choose, terms.equal, terms.int, terms.test, terms.FALSE

---One scalar of a value.
---@class moonpass.prover.Lane
---@field bits moonpass.prover.Term An integer, an address, or a float's encoding.
---@field poison moonpass.prover.Term
---@field number moonpass.prover.Term? Of a float.
---@field has_any_nan moonpass.prover.Term? Of a float: if it is a NaN, it may be any NaN.
---@field provenance moonpass.prover.Term? Of a pointer: which object it may reach, with that object's start and size.

---One lane of one instruction, as its meaning sees it.
---@class moonpass.prover.Step
---@field type moonpass.prover.Scalar Of the result.
---@field flag fun(name: string): moonpass.prover.Term
---@field predicate moonpass.prover.Predicate?
---@field poison_if fun(condition: moonpass.prover.Term) Poison in an operand is passed on without this.
---@field undefined_if fun(condition: moonpass.prover.Term)
---@field choice fun(name: string, sort: moonpass.prover.Sort): moonpass.prover.Term What the instruction may choose.
---@field provenance fun(name: "null"|"integer"): moonpass.prover.Term

---Each takes a step and its operands' lanes, and gives a lane without its poison, or the bits of an integer.
---@type table<string, function>
local meanings = {}

for _, op in ipairs { "add", "sub", "mul", "shl" } do
  meanings[op] = function(step, a, b)
    step.poison_if(step.flag "nsw" & bits.overflows(op, true, a.bits, b.bits))
    step.poison_if(step.flag "nuw" & bits.overflows(op, false, a.bits, b.bits))
    if op == "shl" then step.poison_if(test("bvuge", b.bits, step.type.width)) end
    return terms.binary(bits.binary[op], a.bits, b.bits)
  end
end

for _, op in ipairs { "lshr", "ashr" } do
  meanings[op] = function(step, a, b)
    local result = terms.binary(bits.binary[op], a.bits, b.bits)
    step.poison_if(test("bvuge", b.bits, step.type.width) | step.flag "exact" & ~equal(result << b.bits, a.bits))
    return result
  end
end

for op, remainder in pairs { udiv = "bvurem", urem = "bvurem", sdiv = "bvsrem", srem = "bvsrem" } do
  meanings[op] = function(step, a, b)
    step.undefined_if(b.poison | equal(b.bits, 0))
    if remainder == "bvsrem" then
      step.undefined_if(equal(b.bits, -1) & (a.poison | equal(a.bits, bits.signed_min(step.type.width))))
    end
    step.poison_if(step.flag "exact" & ~equal(terms.binary(remainder, a.bits, b.bits), 0))
    return terms.binary(bits.binary[op], a.bits, b.bits)
  end
end

for _, op in ipairs { "and", "or", "xor" } do
  meanings[op] = function(step, a, b)
    step.poison_if(step.flag "disjoint" & ~equal(a.bits & b.bits, 0))
    return terms.binary(bits.binary[op], a.bits, b.bits)
  end
end

function meanings.icmp(step, a, b)
  step.poison_if(step.flag "samesign" & (bits.is_negative(a.bits) ~ bits.is_negative(b.bits)))
  return bits.from_bool(bits.compare(step.predicate, a.bits, b.bits))
end

for op, is_signed in pairs { trunc = false, zext = false, sext = true, zext_or_trunc = false, sext_or_trunc = true,
  ptrtoint = false } do
  meanings[op] = function(step, a)
    local result, from = bits.resize(a.bits, step.type.width, is_signed), a.bits.sort
    step.poison_if(step.flag "nneg" & bits.is_negative(a.bits))
    step.poison_if(step.flag "nuw" & ~equal(bits.resize(result, from), a.bits))
    step.poison_if(step.flag "nsw" & ~equal(bits.resize(result, from, true), a.bits))
    return result
  end
end

function meanings.inttoptr(step, a)
  local address = bits.resize(a.bits, step.type.width)
  return { bits = address, provenance = choose(equal(address, 0), step.provenance "null", step.provenance "integer") }
end

local function is_in_bounds(provenance, address)
  local width = address.sort
  local start, size = bits.slice(provenance, width - 1, 0), bits.slice(provenance, 2 * width - 2, width)
  return test("bvule", address - start, bits.resize(size, width))
end

function meanings.getelementptr(step, base, offset)
  local address = base.bits + offset.bits
  local wraps = test("bvult", address, base.bits)
  step.poison_if(step.flag "nuw" & wraps)
  step.poison_if((step.flag "nusw" | step.flag "inbounds") & (wraps ~ bits.is_negative(offset.bits)))
  step.poison_if(step.flag "inbounds" & ~equal(offset.bits, 0)
    & ~(is_in_bounds(base.provenance, base.bits) & is_in_bounds(base.provenance, address)))
  return { bits = address, provenance = base.provenance }
end

function meanings.ptrmask(_, pointer, mask)
  return { bits = pointer.bits & mask.bits, provenance = pointer.provenance }
end

for name, order in pairs { umin = "bvult", umax = "bvugt", smin = "bvslt", smax = "bvsgt" } do
  meanings[name] = function(_, a, b) return choose(test(order, a.bits, b.bits), a.bits, b.bits) end
end

for name, order in pairs { ucmp = "bvult", scmp = "bvslt" } do
  meanings[name] = function(step, a, b)
    return choose(test(order, a.bits, b.bits), -1, choose(equal(a.bits, b.bits), 0, int(step.type.width, 1)))
  end
end

function meanings.abs(step, a, excludes_minimum)
  step.poison_if(bits.is_set(excludes_minimum.bits) & equal(a.bits, bits.signed_min(step.type.width)))
  return choose(bits.is_negative(a.bits), -a.bits, a.bits)
end

for name, compute in pairs(bits.unary) do
  meanings[name] = function(step, a, excludes_zero)
    if excludes_zero then step.poison_if(bits.is_set(excludes_zero.bits) & equal(a.bits, 0)) end
    return compute(a.bits)
  end
end

for name, is_left in pairs { fshl = true, fshr = false } do
  meanings[name] = function(step, a, b, amount)
    local width = step.type.width
    local shift = width & (width - 1) == 0 and amount.bits & (width - 1) or terms.binary("bvurem", amount.bits, width)
    return a.bits << (is_left and shift or width - shift) | b.bits >> (is_left and width - shift or shift)
  end
end

for _, op in ipairs { "add", "sub", "mul", "shl" } do
  for sign, is_signed in pairs { s = true, u = false } do
    meanings[sign .. op .. ".sat"] = function(step, a, b)
      local least = bits.signed_min(step.type.width)
      local limit = is_signed and choose(bits.is_negative(a.bits), least, ~least) or op == "sub" and 0 or -1
      if op == "shl" then step.poison_if(test("bvuge", b.bits, step.type.width)) end
      return choose(bits.overflows(op, is_signed, a.bits, b.bits), limit, terms.binary(bits.binary[op], a.bits, b.bits))
    end
    meanings[sign .. op .. ".with.overflow"] = function(_, a, b)
      return terms.binary(bits.binary[op], a.bits, b.bits),
        bits.from_bool(bits.overflows(op, is_signed, a.bits, b.bits))
    end
  end
end

-- Arithmetic may give any NaN; only the operations that move bits keep a payload.
local function computed(step, number)
  local encoded = floats.to_bits(number, step.choice("nan", step.type.width))
  return { number = number, bits = encoded, has_any_nan = terms.TRUE }
end

---One of two lanes.
---@param condition moonpass.prover.Term
---@param a table
---@param b table
---@return table
local function either(condition, a, b)
  local lane = {}
  for _, field in ipairs { "bits", "poison", "number", "has_any_nan", "provenance" } do
    lane[field] = a[field] and b[field] and choose(condition, a[field], b[field])
  end
  return lane
end

---@param step moonpass.prover.Step
---@param name string
---@param a table
---@return table
local function with_loose_zero(step, name, a)
  local nsz = step.flag "nsz"
  return nsz == FALSE and a or either(nsz & floats.is("Zero", a.number) & step.choice(name, "Bool"), floats.fneg(a), a)
end

for op, compute in pairs(floats.binary) do
  meanings[op] = function(step, a, b)
    -- The sign of a zero operand shows in a result that is not zero only here.
    local second = op == "fdiv" and with_loose_zero(step, "divisor", b) or b
    return computed(step, compute(a.number, second.number))
  end
end

for _, name in ipairs { "fneg", "fabs" } do
  meanings[name] = function(_, a) return floats[name](a) end
end

function meanings.copysign(step, a, sign)
  local magnitude = floats.fabs(a)
  return either(bits.is_negative(with_loose_zero(step, "sign", sign).bits), floats.fneg(magnitude), magnitude)
end

function meanings.sqrt(step, a)
  return computed(step, floats.compute("fp.sqrt RNE", a.number))
end

function meanings.fma(step, a, b, c)
  return computed(step, floats.compute("fp.fma RNE", a.number, b.number, c.number))
end

for name, direction in pairs { floor = "RTN", ceil = "RTP", ["llvm.trunc"] = "RTZ", rint = "RNE", nearbyint = "RNE",
  roundeven = "RNE", round = "RNA" } do
  meanings[name] = function(step, a) return computed(step, floats.round(direction, a.number)) end
end

-- The order of its products is unspecified, which leaves no doubt only for the smallest exponents.
function meanings.powi(step, a, exponent)
  local x, one = with_loose_zero(step, "operand", a).number, floats.literal(a.number.sort, 1)
  local known = { [0] = one, x, floats.binary.fmul(x, x), [-1] = floats.binary.fdiv(one, x) }
  for number, result in pairs(known) do
    local width = exponent.bits.sort
    if width > number and exponent.bits == int(width, number) then return computed(step, result) end
  end
  return computed(step, floats.compute("unknown powi", x, exponent.bits))
end

function meanings.fmuladd(step, a, b, c)
  return computed(step, choose(step.choice("fused", "Bool"), floats.compute("fp.fma RNE", a.number, b.number, c.number),
    floats.binary.fadd(floats.binary.fmul(a.number, b.number), c.number)))
end

for _, name in ipairs { "pow", "ldexp", "exp", "exp2", "exp10", "log", "log2", "log10", "sin",
  "cos" } do
  meanings[name] = function(step, a, b)
    local operands = { with_loose_zero(step, "operand", a).number, b and (b.number or b.bits) }
    return computed(step, floats.compute("unknown " .. name, table.unpack(operands)))
  end
end

function meanings.canonicalize(step, a)
  local format = a.number.sort
  local quiet = choose(floats.is("NaN", a.number), int(format.width, 1) << (format.precision - 2), 0)
  return { number = a.number, bits = computed(step, a.number).bits | quiet, has_any_nan = FALSE }
end

local function is_signaling(a)
  return floats.is("NaN", a.number) & ~bits.is_set(a.bits, a.number.sort.precision - 2)
end

for name in ("minnum maxnum minimum maximum minimumnum maximumnum"):gmatch "%S+" do
  meanings[name] = function(step, a, b)
    local x, y, is_least, is_old = a.number, b.number, name:find "^min", #name == #"minnum"
    local takes_negative = is_old and step.choice("zero", "Bool") or terms.bool(is_least)
    local prefers_first = choose(test("fp.eq", x, y), equal(floats.is("Negative", x), takes_negative),
      is_least and test("fp.lt", x, y) or test("fp.lt", y, x))
    local keeps_nan = is_old and (is_signaling(a) | is_signaling(b)) & step.choice("signal", "Bool")
      or terms.bool(name:find "mum$")
    local first_is_nan = floats.is("NaN", x)
    local takes_first = choose(first_is_nan | floats.is("NaN", y), equal(first_is_nan, keeps_nan), prefers_first)
    return computed(step, choose(takes_first, x, y))
  end
end

function meanings.fcmp(step, a, b)
  return bits.from_bool(floats.compare(step.predicate, a.number, b.number))
end

meanings["is.fpclass"] = function(_, a, classes)
  return bits.from_bool(~equal(floats.class(a.number, a.bits) & classes.bits, 0))
end

for _, op in ipairs { "fpext", "fptrunc" } do
  meanings[op] = function(step, a) return computed(step, floats.convert(step.type.format, a.number)) end
end

for sign, is_signed in pairs { s = true, u = false } do
  meanings[sign .. "itofp"] = function(step, a)
    step.poison_if(step.flag "nneg" & bits.is_negative(a.bits))
    local number = floats.from_integer(step.type.format, a.bits, is_signed)
    return { number = number, bits = floats.to_bits(number, int(step.type.width, 0)), has_any_nan = FALSE }
  end
  meanings["fpto" .. sign .. "i"] = function(step, a)
    local result, fits = floats.to_integer(a.number, step.type.width, is_signed)
    step.poison_if(~fits)
    return result
  end
  meanings["fpto" .. sign .. "i.sat"] = function(step, a)
    return (floats.to_integer(a.number, step.type.width, is_signed))
  end
end

function meanings.bitcast(step, a)
  local format = step.type.format
  return { bits = a.bits, number = format and floats.from_bits(format, a.bits), has_any_nan = format and FALSE }
end

local instructions = { either = either }

local function apply_exclusions(step, lane)
  if lane.number then
    step.poison_if(step.flag "nnan" & floats.is("NaN", lane.number)
      | step.flag "ninf" & floats.is("Infinite", lane.number))
  end
end

---The lane that an instruction gives, without its poison, which goes to the step; a second for a with.overflow.
---@param op string An opcode, or an intrinsic's name, with "llvm." where an opcode has the same.
---@param step moonpass.prover.Step
---@param operands moonpass.prover.Lane[]
---@return table lane
---@return table? overflow
function instructions.compute(op, step, operands)
  local result, overflow ---@type table, moonpass.prover.Term?
  if op == "select" then
    -- Only the chosen operand's poison gets through.
    result = either(bits.is_set(operands[1].bits), operands[2], operands[3])
    step.poison_if(operands[1].poison | result.poison)
  else
    for _, operand in ipairs(operands) do
      step.poison_if(operand.poison)
      apply_exclusions(step, operand)
    end
    result, overflow = meanings[op](step, table.unpack(operands))
  end
  if result.op then return { bits = result }, overflow and { bits = overflow } end
  apply_exclusions(step, result)
  return result.number and with_loose_zero(step, "result", result) or result
end

return instructions
