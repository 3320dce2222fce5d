-- What can stand at the head of an instruction in a rule, with its flags and its typing, from the core's own tables.
--
-- A signature is the result, a colon and the operands. Each is a letter for its element, where equal letters are equal
-- elements: i, j integers; f, g floats; p a pointer; n an integer or a pointer; x anything; y, z integers or floats;
-- b i1; w i32. All have one shape, unless marked: "." a scalar, "'" a second shape, "*" a vector, "+" a pair.
local tables = require("moonpass.core").rule_tables()
local types = require "moonpass.rules.types"

---@class moonpass.rules.Operation
---@field op string
---@field intrinsic string?
---@field signature string
---@field flags table<string, integer> Those that it may have.
---@field is_commutative boolean?
---@field constraint string[]? A kind, and the letters or shape marks that it relates.
---@field mixes_lanes boolean?

local operations = {}

---The core's numbers for opcodes, intrinsics, flags, predicates and bytecode.
operations.tables = tables

local SIGNATURES = {
  fneg = "f:f", freeze = "x:x", icmp = "b:nn", fcmp = "b:ff", select = "x:b'xx",
  trunc = "i:j", zext = "i:j", sext = "i:j", fptrunc = "f:g", fpext = "f:g", bitcast = "y:z",
  fptoui = "i:f", fptosi = "i:f", uitofp = "f:i", sitofp = "f:i", ptrtoint = "i:p", inttoptr = "p:i",
  getelementptr = "p:pi", extractvalue = "i:i+",
  extractelement = "x.:x*j.", insertelement = "x*:x*x.j.", shufflevector = "x*:x'*x'*w*",
  zext_or_trunc = "i:j", sext_or_trunc = "i:j", splat = "x*:x.", pair = "i+:ib",
}

local INTRINSIC_SIGNATURES = {
  powi = "f:fj.", ldexp = "f:fj", scmp = "i:jj", ucmp = "i:jj", ["fptosi.sat"] = "i:f", ["fptoui.sat"] = "i:f",
  ptrmask = "p:pi", ["vector.reverse"] = "x*:x*",
}

local CONSTRAINTS = {
  trunc = { "narrower", "i", "j" }, zext = { "narrower", "j", "i" }, sext = { "narrower", "j", "i" },
  fptrunc = { "narrower", "f", "g" }, fpext = { "narrower", "g", "f" }, bitcast = { "same_width", "y", "z" },
  getelementptr = { "same_width", "p", "i" }, ["@llvm.ptrmask"] = { "same_width", "p", "i" },
  select = { "condition", "'", "" }, ["@llvm.bswap"] = { "whole_halfwords", "i" },
}

local LETTERS = {
  i = "int", j = "int", b = "int", w = "int", f = "float", g = "float", p = "pointer", n = "comparable", x = "any",
  y = "number", z = "number",
}
local WIDTHS = { b = 1, w = 32 }

local function flags_in(mask)
  local flags = {}
  for name, bit in pairs(tables.flag_bits) do
    if mask >> bit & 1 ~= 0 then flags[name] = 1 << bit end
  end
  return flags
end

---The flags that "fast" stands for.
operations.fast_flags = flags_in(tables.opcodes.fadd.flags)

local function from_opcode(name)
  local info = tables.opcodes[name] or { flags = 0 }
  local signature = SIGNATURES[name] or info.is_binary and (info.on_floats and "f:ff" or "i:ii")
  return signature and {
    op = name, signature = signature, flags = flags_in(info.flags), is_commutative = info.is_commutative,
    constraint = CONSTRAINTS[name], mixes_lanes = signature:find "%*" ~= nil,
  }
end

local function from_intrinsic(name)
  local info = tables.intrinsics[name]
  if not info then return nil end
  local own = info.on_floats and "f" or "i"
  local reduces = info.signature:find "^e" ~= nil
  local letters = { ["0"] = own .. (reduces and "*" or ""), e = "i.", o = "i+", k = "b", B = "b.", I = "w." }
  local signature = INTRINSIC_SIGNATURES[name] or (info.is_lanewise or reduces) and info.signature:gsub("%w", letters)
  return signature and {
    op = "call", intrinsic = name, signature = signature, is_commutative = info.is_commutative,
    flags = signature:find "^f" and operations.fast_flags or {}, constraint = CONSTRAINTS["@llvm." .. name],
    mixes_lanes = not info.is_lanewise,
  }
end

local found = {}

---The operation of a word such as "add", "smax" or "@llvm.smax".
---@param word string
---@return moonpass.rules.Operation?
function operations.named(word)
  if not found[word] then
    local intrinsic = word:match "^@llvm%.(.*)"
    found[word] = not intrinsic and from_opcode(word) or from_intrinsic(intrinsic or word) or nil
  end
  return found[word]
end

---The operation of an "inst" node.
---@param node moonpass.rules.Node
---@return moonpass.rules.Operation
function operations.of(node)
  return assert(operations.named(node.intrinsic and "@llvm." .. node.intrinsic or assert(node.op)))
end

---Every word that names an operation, as keys.
---@return table<string, true>
function operations.names()
  local names = {}
  for _, group in ipairs { SIGNATURES, tables.opcodes, tables.intrinsics } do
    for name in pairs(group) do
      names[name] = operations.named(name) and true
      names["@llvm." .. name] = operations.named("@llvm." .. name) and true
    end
  end
  return names
end

---New types for one use of an operation.
---@param operation moonpass.rules.Operation
---@return moonpass.rules.Type[] types The result's at index 0, then the operands'.
---@return moonpass.rules.Constraint?
function operations.instantiate(operation)
  local variables, instance, index = { [""] = {} }, {}, 0
  for letter, marks in operation.signature:gmatch "(%a)([.'*+]*)" do
    variables[letter] = variables[letter] or types.element(types.classes[LETTERS[letter]], WIDTHS[letter])
    local shape = variables[""]
    if marks ~= "" then
      local key = marks:match "[.']" or ""
      shape = variables[key] or {}
      variables[key] = shape
      if key == "." or marks:find "%*" then shape.is_vector = key ~= "." end
    end
    instance[index] = { element = variables[letter], shape = shape, is_pair = marks == "+" or nil }
    index = index + 1
  end
  local constraint = operation.constraint
  return instance, constraint and { kind = constraint[1], a = variables[constraint[2]], b = variables[constraint[3]] }
end

return operations
