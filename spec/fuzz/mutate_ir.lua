-- Edits of IR text that often leave it valid, and make it odd. Byte mutations seldom get past the reader.
local flow_edits = require "spec.fuzz.mutate_flow"
local text = require "spec.fuzz.text"

local items, matches, pick, replace_one = text.items, text.matches, text.pick, text.replace_one
local LINE, LOCAL, NUMBER = text.LINE, text.LOCAL, "%f[%w%%#!.-]%-?%d+%f[^%w_.:]"

local INTEGERS = items "i1|i2|i7|i8|i16|i32|i33|i63|i64|i65|i127|i128|i129|i256|i1000"
local FLOATS = items "half|bfloat|float|double|x86_fp80|fp128|ppc_fp128"
local WRAPPERS = items [[
<1 x %s>|<2 x %s>|<3 x %s>|<65 x %s>|<vscale x 2 x %s>|<4294967295 x %s>|[0 x %s]|[2 x %s]|[4294967296 x %s]|{ %s }
<{ i8, %s }>|{ {}, %s }|ptr|ptr addrspace(1)|{}|token|target("t")|x86_amx]]
local NUMBERS = items [[
0|1|-1|2|3|4|7|8|16|31|32|63|64|127|-128|255|256|65536|2147483647|-2147483648|4294967295|4294967296|1152921504606846976
9223372036854775807|-9223372036854775808|18446744073709551616|-170141183460469231731687303715884105728]]
local CONSTANTS = items "undef|poison|zeroinitializer|null|true|-0.0|ptrtoint (ptr @f to i64)|@f"
local LAYOUTS = items "E|e-p:32:32|E-p:16:16-n8|e-p:64:64:64:32|e-p:128:128|e-ni:1-p1:32:32-n32:64|e-A1-i16:32-i1:16"
local ATTRIBUTES = items "strictfp|optsize|convergent|null_pointer_is_valid|returns_twice|alwaysinline|mustprogress"
local POINTER_ATTRIBUTES = items "noundef|nonnull|returned|byval(i64)|swifterror|align 64|dereferenceable(64)|readonly"
local LOAD_METADATA = items "!noundef !{}|!nonnull !{}|!invariant.load !{}|!range !{i32 0, i32 9}|!align !{i64 8}"
local SIBLINGS = {
  items "add|sub|mul|udiv|sdiv|urem|srem|shl|lshr|ashr|and|or|xor", items "fadd|fsub|fmul|fdiv|frem",
  items "eq|ne|ult|ule|ugt|uge|slt|sle|sgt|sge", items "oeq|one|olt|ole|ogt|oge|ord|uno|ueq|une",
  items "zext|sext|trunc|bitcast|ptrtoint|inttoptr|sitofp|fptoui", items "load|load volatile|load atomic",
  items "smin|smax|umin|umax", items "memcpy|memmove", items "call|tail call|musttail call", items "nsw|nuw|exact",
}

local siblings_of = {}
for _, family in ipairs(SIBLINGS) do
  for _, word in ipairs(family) do siblings_of[word] = family end
end

local function retype(ir, pattern, new)
  local old = pick(matches(ir, pattern))
  return old and ir:gsub("%f[%w_.%%@]" .. old .. "%f[^%w_.]", new)
end

local function type_in(ir) return pick(matches(ir, "%f[%w]i%d+")) or "i8" end

-- Lines of earlier inputs, to be put into later ones.
local remember = text.memory()

local function borrow_line(ir)
  local line, locals = remember(), matches(ir, LOCAL)
  line = line and line:gsub(LOCAL, function() return pick(locals) end)
    :gsub(LOCAL .. " =", "%%new" .. math.random(9) .. " =")
  return line and replace_one(ir, LINE, function(found) return line .. found end)
end

-- The copy comes first and feeds the original.
local function chain_line(line)
  local name, rest = line:match("^%s*(" .. LOCAL .. ") = (.*)")
  local copy = "%copy" .. math.random(99)
  if not name then return line .. line end
  return ("\n%s = %s\n%s = %s"):format(copy, rest, name, replace_one(rest, LOCAL, function() return copy end) or rest)
end

local function move_line(ir)
  local moved
  ir = replace_one(ir, LINE, function(line) moved = line return "" end)
  return ir and replace_one(ir, LINE, function(line) return moved .. line end)
end

local function decorate(pattern, format, choices)
  return function(ir)
    return replace_one(ir, pattern, function(found) return format:format(found, pick(choices)) end)
  end
end

local function swap_for_any(pattern)
  return function(ir) return replace_one(ir, pattern, function() return pick(matches(ir, pattern)) end) end
end

local edits = {
  swap_for_any(LOCAL), swap_for_any(" " .. LOCAL .. "%f[,)\n]"), swap_for_any("label " .. LOCAL),
  swap_for_any "@[%w_.]+", swap_for_any "%f[%w]i%d+", borrow_line, move_line,
  function(ir) return retype(ir, "%f[%w]i%d+", pick(INTEGERS)) end,
  function(ir) return retype(ir, pick { "float", "double", "half" }, pick(FLOATS)) end,
  function(ir) return retype(ir, "%f[%w]ptr", pick { "ptr addrspace(1)", "<2 x ptr>" }) end,
  function(ir)
    local old = pick { type_in(ir), type_in(ir), "float", "double" }
    return retype(ir, old, pick(WRAPPERS):format(old))
  end,
  function(ir) return replace_one(ir, "%f[%w]i%d+", function(old) return pick(WRAPPERS):format(old) end) end,
  function(ir) return retype(ir, "%d+ x", pick { "1", "3", "64", "vscale x 4", "4294967295" } .. " x") end,
  function(ir) return replace_one(ir, NUMBER, function() return pick(NUMBERS) end) end,
  function(ir) return replace_one(ir, NUMBER, function() return pick(matches(ir, LOCAL)) end) end,
  function(ir) return replace_one(ir, pick { LOCAL, NUMBER }, function() return pick(CONSTANTS) end) end,
  function(ir) return replace_one(ir, LOCAL, function() return pick(NUMBERS) end) end,
  function(ir) return replace_one(ir, "%l+", function(word) return pick(siblings_of[word] or {}) end) end,
  function(ir) return replace_one(ir, LINE, chain_line) end,
  function(ir) return replace_one(ir, LINE, function() return "" end) end,
  decorate("define", "%s %s", { "internal", "linkonce_odr" }), decorate("%)%f[ ]", "%s %s", ATTRIBUTES),
  decorate("%f[%w]ptr%f[ ]", "%s %s", POINTER_ATTRIBUTES), decorate("= load [^\n]*", "%s, %s", LOAD_METADATA),
  decorate("call [^\n]*%)", "%s %s", { '["deopt"()]', "nobuiltin", "memory(none)", "noreturn" }),
  decorate("= alloca", "%s %s", { "inalloca", "swifterror" }),
  function(ir) return ('target datalayout = "%s"\n'):format(pick(LAYOUTS)) .. ir:gsub("target data[^\n]*", "") end,
}

-- Nil leaves the input to libFuzzer's own mutations.
return function(ir, seed)
  math.randomseed(seed)
  remember(pick(matches(ir, LINE)))
  local kind = math.random(6)
  return kind > 1 and pick(kind == 2 and flow_edits or edits)(ir) or nil
end
