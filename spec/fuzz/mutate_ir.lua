-- Edits of IR text that often leave it valid, and make it odd. Byte mutations seldom get past the reader.
local random = math.random

local function pick(list) return list[random(math.max(#list, 1))] end

local function words(text)
  local list = {}
  for word in text:gmatch "[^|\n]+" do list[#list + 1] = word end
  return list
end

local INTEGERS = words "i1|i2|i7|i8|i16|i32|i33|i63|i64|i65|i127|i128|i129|i256|i1000"
local FLOATS = words "half|bfloat|float|double|x86_fp80|fp128|ppc_fp128"
local WRAPPERS = words [[
<1 x %s>|<2 x %s>|<3 x %s>|<65 x %s>|<vscale x 2 x %s>|<4294967295 x %s>|[0 x %s]|[2 x %s]|[4294967296 x %s]|{ %s }
<{ i8, %s }>|{ {}, %s }|ptr|ptr addrspace(1)|{}|token|target("t")|x86_amx]]
local NUMBERS = words [[
0|1|-1|2|3|4|7|8|16|31|32|63|64|127|-128|255|256|65536|2147483647|-2147483648|4294967295|4294967296|1152921504606846976
9223372036854775807|-9223372036854775808|18446744073709551616|-170141183460469231731687303715884105728]]
local CONSTANTS = words "undef|poison|zeroinitializer|null|true|-0.0|ptrtoint (ptr @f to i64)|@f"
local LAYOUTS = words "E|e-p:32:32|E-p:16:16-n8|e-p:64:64:64:32|e-p:128:128|e-ni:1-p1:32:32-n32:64|e-A1-i16:32-i1:16"
local ATTRIBUTES = words "strictfp|optsize|convergent|null_pointer_is_valid|returns_twice|alwaysinline|mustprogress"
local SIBLINGS = {
  words "add|sub|mul|udiv|sdiv|urem|srem|shl|lshr|ashr|and|or|xor", words "fadd|fsub|fmul|fdiv|frem",
  words "eq|ne|ult|ule|ugt|uge|slt|sle|sgt|sge", words "oeq|one|olt|ole|ogt|oge|ord|uno|ueq|une",
  words "zext|sext|trunc|bitcast|ptrtoint|inttoptr|sitofp|fptoui", words "load|load volatile|load atomic",
  words "smin|smax|umin|umax", words "memcpy|memmove", words "call|tail call|musttail call", words "nsw|nuw|exact",
}

local siblings_of = {}
for _, family in ipairs(SIBLINGS) do
  for _, word in ipairs(family) do siblings_of[word] = family end
end

local LOCAL, NUMBER, LINE = "%%[%w_.]+", "%f[%w%%#!.-]%-?%d+%f[^%w_.:]", "\n[ \t]*%f[%%%a][^\n]*"

local function matches(text, pattern)
  local list = {}
  for found in text:gmatch(pattern) do list[#list + 1] = found end
  return list
end

local function replace_one(text, pattern, replace)
  local places = {}
  for from, found in text:gmatch("()(" .. pattern .. ")") do places[#places + 1] = { from, found } end
  if #places == 0 then return nil end
  local from, found = table.unpack(pick(places))
  return text:sub(1, from - 1) .. (replace(found) or found) .. text:sub(from + #found)
end

local function retype(text, pattern, new)
  local old = pick(matches(text, pattern))
  return old and text:gsub("%f[%w_.%%@]" .. old .. "%f[^%w_.]", new)
end

local function type_in(text) return pick(matches(text, "%f[%w]i%d+")) or "i8" end

-- Lines of earlier inputs, to be put into later ones.
local remembered = {}

local function borrow_line(text)
  local line, locals = pick(remembered), matches(text, LOCAL)
  line = line and line:gsub(LOCAL, function() return pick(locals) end):gsub(LOCAL .. " =", "%%new" .. random(9) .. " =")
  return line and replace_one(text, LINE, function(found) return line .. found end)
end

-- The copy comes first and feeds the original.
local function chain_line(line)
  local name, rest = line:match("^%s*(" .. LOCAL .. ") = (.*)")
  local copy = "%copy" .. random(99)
  if not name then return line .. line end
  return ("\n%s = %s\n%s = %s"):format(copy, rest, name, replace_one(rest, LOCAL, function() return copy end) or rest)
end

local function move_line(text)
  local moved
  text = replace_one(text, LINE, function(line) moved = line return "" end)
  return text and replace_one(text, LINE, function(line) return moved .. line end)
end

-- Unreachable code may use itself.
local function cut_off(text)
  local label = "\nb" .. random(99) .. ":"
  return replace_one(text, LINE, function(line)
    return pick { "\nunreachable", "\nbr label %" .. label:sub(2, -2) } .. label .. line
  end)
end

local function swap_for_any(pattern)
  return function(text) return replace_one(text, pattern, function() return pick(matches(text, pattern)) end) end
end

local edits = {
  swap_for_any(LOCAL), swap_for_any(" " .. LOCAL .. "%f[,)\n]"), swap_for_any("label " .. LOCAL),
  swap_for_any "@[%w_.]+", swap_for_any "%f[%w]i%d+", borrow_line, move_line, cut_off,
  function(text) return retype(text, "%f[%w]i%d+", pick(INTEGERS)) end,
  function(text) return retype(text, pick { "float", "double", "half" }, pick(FLOATS)) end,
  function(text) return retype(text, "%f[%w]ptr", pick { "ptr addrspace(1)", "<2 x ptr>" }) end,
  function(text)
    local old = pick { type_in(text), type_in(text), "float", "double" }
    return retype(text, old, pick(WRAPPERS):format(old))
  end,
  function(text) return replace_one(text, "%f[%w]i%d+", function(old) return pick(WRAPPERS):format(old) end) end,
  function(text) return retype(text, "%d+ x", pick { "1", "3", "64", "vscale x 4", "4294967295" } .. " x") end,
  function(text) return replace_one(text, NUMBER, function() return pick(NUMBERS) end) end,
  function(text) return replace_one(text, NUMBER, function() return pick(matches(text, LOCAL)) end) end,
  function(text) return replace_one(text, pick { LOCAL, NUMBER }, function() return pick(CONSTANTS) end) end,
  function(text) return replace_one(text, LOCAL, function() return pick(NUMBERS) end) end,
  function(text) return replace_one(text, "%l+", function(word) return pick(siblings_of[word] or {}) end) end,
  function(text) return replace_one(text, LINE, chain_line) end,
  function(text) return replace_one(text, LINE, function() return "" end) end,
  function(text) return replace_one(text, " {\n", function() return " " .. pick(ATTRIBUTES) .. " {\n" end) end,
  function(text) return replace_one(text, "define ", function() return "define internal " end) end,
  function(text) return ('target datalayout = "%s"\n'):format(pick(LAYOUTS)) .. text:gsub("target data[^\n]*", "") end,
}

-- Nil leaves the input to libFuzzer's own mutations.
return function(text, seed)
  math.randomseed(seed)
  remembered[random(math.min(#remembered + 1, 1000))] = pick(matches(text, LINE)) or remembered[1]
  return random(5) > 1 and pick(edits)(text) or nil
end
