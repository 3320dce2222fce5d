-- Random functions in the shape of a rule's pattern. Its guard may or may not hold, and a value may be a constant.
local NUMBERS = { 0, 1, -1, 2, -2, 3, 4, -4, 7, 8, -8, 15, 16, -16, 127, -128, 126, -127, 64, 5 }
local FLOATS = { "0.0", "-0.0", "1.0", "-1.0", "2.0", "0.5", "0x7FF0000000000000" }
local PREDICATES = {
  icmp = { "eq", "ne", "ult", "ule", "ugt", "uge", "slt", "sle", "sgt", "sge" },
  fcmp = { "oeq", "ogt", "oge", "olt", "ole", "one", "ord", "uno", "ueq", "ugt", "uge", "ult", "ule", "une" },
}
local CASTS = { trunc = true, zext = true, sext = true, fpext = true, fptrunc = true, sitofp = true, uitofp = true,
  fptosi = true, fptoui = true, bitcast = true, ptrtoint = true, inttoptr = true }
local TYPED_ONCE = { icmp = true, fcmp = true }

local lists = require "spec.support.lists"
local operations = require "moonpass.rules.operations"

local pick = lists.pick

local Writer = {}
Writer.__index = Writer

function Writer:type(type)
  local element = type.element
  self.scalars[element] = self.scalars[element] or element.float or element.width and "i" .. element.width
    or element.classes.int and pick { "i8", "i8", "i8", "i8", "i16", "i32", "i1" }
    or element.classes.float and pick { "float", "double" } or "ptr"
  return type.is_pair and ("{ %s, i1 }"):format(self.scalars[element]) or self.scalars[element]
end

local function constant(type)
  if type == "i1" then return pick { "true", "false" } end
  return type == "ptr" and "null" or tostring(pick(type:find "^i" and NUMBERS or FLOATS))
end

function Writer:leaf(node, type)
  local literal = node.expression and node.expression.value
  if math.type(literal) == "float" then return ("0x%016X"):format((("i8"):unpack(("d"):pack(literal)))) end
  if literal then return tostring(literal) end
  if node.kind == "constant" or node.kind == "value" and math.random(12) == 1 then return constant(type) end
  if node.kind ~= "value" then return node.kind end
  table.insert(self.parameters, ("%s %s%%p%d"):format(type, pick { "", "noundef " }, #self.parameters))
  return "%p" .. #self.parameters - 1
end

function Writer:instruction(node, type)
  local operation, words, operands = operations.of(node), { node.op }, {}
  for flag in pairs(operation.flags) do
    local may_add = flag:find "^n[su]w$" or flag == "exact"
    if node.flags[flag] or may_add and self.extra_flags:find(flag) then words[#words + 1] = flag end
  end
  words[#words + 1] = node.predicate and (node.predicate.value or pick(PREDICATES[node.op]))
  for index, operand in ipairs(node.operands) do
    local is_bare = index == 2 and not node.intrinsic and (TYPED_ONCE[node.op] or operation.signature:find ":(.)%1$")
    operands[index] = (is_bare and "" or self:type(operand.type) .. " ") .. self:value(operand)
  end
  local list = (node.op == "getelementptr" and "i8, " or "") .. table.concat(operands, ", ")
  if node.intrinsic then list = ("%s @llvm.%s.%s(%s)"):format(type, node.intrinsic, self:suffix(node), list) end
  local ending = CASTS[node.op] and " to " .. type or node.index and ", " .. node.index or ""
  local name = "%t" .. #self.lines
  table.insert(self.lines, ("  %s = %s %s%s"):format(name, table.concat(words, " "), list, ending))
  if math.random(6) == 1 then table.insert(self.lines, ("  store %s %s, ptr %%out"):format(type, name)) end
  return name
end

function Writer:suffix(node)
  local own = self:type(node.operands[1].type):gsub("float", "f32"):gsub("double", "f64")
  return node.intrinsic:find "^[su]cmp" and self:type(node.type) .. "." .. own or own
end

function Writer:value(node)
  if not self.values[node] then
    self.values[node] = self[node.kind == "inst" and "instruction" or "leaf"](self, node, self:type(node.type))
  end
  return self.values[node]
end

-- The text of a module with one function, @f. It need not be valid: the types are chosen blindly.
return function(case)
  local writer = setmetatable({
    scalars = {}, values = {}, lines = {}, parameters = { "ptr %out" },
    extra_flags = pick { "", "", "nsw", "nuw exact", "nsw nuw" },
  }, Writer)
  local result, type = writer:value(case.root), writer:type(case.root.type)
  return ('target datalayout = "n8:16:32:64"\ndefine %s @f(%s) {\n%s\n  ret %s %s\n}\n'):format(type,
    table.concat(writer.parameters, ", "), table.concat(writer.lines, "\n"), type, result)
end
