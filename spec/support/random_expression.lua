-- Small random functions of integer and float arithmetic, dense in the shapes that peephole rules look for.
local lists = require "spec.support.lists"

local INTEGER = { "add", "add", "sub", "sub", "mul", "and", "and", "or", "or", "xor", "xor", "shl", "lshr", "ashr",
  "udiv", "sdiv", "urem", "srem" }
local FLAGS = {
  add = { "nsw", "nuw" }, sub = { "nsw", "nuw" }, mul = { "nsw", "nuw" }, shl = { "nsw", "nuw" }, lshr = { "exact" },
  ashr = { "exact" }, udiv = { "exact" }, sdiv = { "exact" }, ["or"] = { "disjoint" },
}
local CALLS = { "smax", "smin", "umax", "umin", "uadd.sat", "usub.sat", "sadd.sat", "ssub.sat", "abs", "ctpop", "ctlz",
  "cttz", "bitreverse", "fshl", "fshr" }
local LAST_ARGUMENTS = { abs = "flag", ctlz = "flag", cttz = "flag", ctpop = "", bitreverse = "", fshl = "two",
  fshr = "two" }
local PREDICATES = { "eq", "eq", "ne", "ne", "ult", "ule", "ugt", "uge", "slt", "sle", "sgt", "sge" }
local FLOAT_PREDICATES = { "oeq", "ogt", "oge", "olt", "ole", "one", "ord", "uno", "ueq", "ugt", "uge", "ult", "ule",
  "une" }
local FLOATS = { "0.0", "-0.0", "1.0", "-1.0", "2.0", "0.5", "3.0", "0x7FF0000000000000" }

local pick = lists.pick

local Maker = {}
Maker.__index = Maker

function Maker:type(width)
  local scalar = width == "f" and "float" or "i" .. width
  return self.lanes and ("<2 x %s>"):format(scalar) or scalar
end

local function scalar_constant(width)
  if width == "f" then return pick(FLOATS) end
  if width == 1 then return pick { "true", "false" } end
  local top = 1 << (width - 1)
  local any = math.random(-100, 100)
  return pick { 0, 1, 1, -1, -1, 2, 3, 4, 7, 8, -2, -4, -8, 15, width - 1, width, top - 1, -top, any }
end

function Maker:constant(width)
  local first, scalar = scalar_constant(width), width == "f" and "float" or "i" .. width
  if not self.lanes then return tostring(first) end
  local second = pick { first, first, first, scalar_constant(width), "poison" }
  return ("<%s %s, %s %s>"):format(scalar, first, scalar, second)
end

function Maker:emit(width, format, ...)
  local name = "%t" .. #self.lines
  table.insert(self.lines, ("  %s = " .. format):format(name, ...))
  table.insert(self.values[width], name)
  return name
end

function Maker:operand(width, depth)
  return math.random(5) <= 2 and self:constant(width) or self:value(width, depth)
end

function Maker:binary(width, depth)
  local op, flags = width == 1 and pick { "and", "or", "xor" } or pick(INTEGER), ""
  for _, flag in ipairs(FLAGS[op] or {}) do flags = flags .. (math.random(4) == 1 and flag .. " " or "") end
  local left = math.random(8) == 1 and self:constant(width) or self:value(width, depth)
  return self:emit(width, "%s %s%s %s, %s", op, flags, self:type(width), left, self:operand(width, depth))
end

function Maker:call(width, depth)
  local name, type = pick(CALLS), self:type(width)
  local arguments, last = { type .. " " .. self:value(width, depth) }, LAST_ARGUMENTS[name]
  if last == "flag" then arguments[2] = pick { "i1 true", "i1 false" } end
  for _ = 1, last == "two" and 2 or last and 0 or 1 do
    table.insert(arguments, type .. " " .. self:operand(width, depth))
  end
  local suffix = (self.lanes and "v2i" or "i") .. width
  return self:emit(width, "call %s @llvm.%s.%s(%s)", type, name, suffix, table.concat(arguments, ", "))
end

function Maker:cast(width, depth)
  local from = pick { 1, 8, 8, 32 }
  if from == width then return self:binary(width, depth) end
  local op = from > width and pick { "trunc", "trunc", "trunc nuw", "trunc nsw" } or pick { "zext", "sext" }
  return self:emit(width, "%s %s %s to %s", op, self:type(from), self:value(from, depth), self:type(width))
end

function Maker:select(width, depth)
  local type = self:type(width)
  return self:emit(width, "select %s %s, %s %s, %s %s", self:type(1), self:value(1, depth), type,
    self:operand(width, depth), type, self:operand(width, depth))
end

function Maker:compare(_, depth)
  local width = self.has_floats and "f" or pick { 8, 8, 8, 32 }
  local head = width == "f" and "fcmp " .. pick(FLOAT_PREDICATES) or "icmp " .. pick(PREDICATES)
  return self:emit(1, "%s %s %s, %s", head, self:type(width), self:value(width, depth), self:operand(width, depth))
end

function Maker:float(_, depth)
  local type, op = self:type "f", pick { "fadd", "fsub", "fmul", "fdiv", "fneg", "fneg", "fabs", "floor", "sitofp" }
  if op == "sitofp" then return self:emit("f", "sitofp %s %s to %s", self:type(8), self:value(8, depth), type) end
  local flags, first = pick { "", "", "nnan ", "ninf " }, self:value("f", depth)
  if op == "fneg" then return self:emit("f", "fneg %s%s %s", flags, type, first) end
  if op == "fabs" or op == "floor" then
    return self:emit("f", "call %s @llvm.%s.%sf32(%s %s)", type, op, self.lanes and "v2" or "", type, first)
  end
  return self:emit("f", "%s %s%s %s, %s", op, flags, type, first, self:operand("f", depth))
end

local KINDS = {
  [1] = { "compare", "compare", "compare", "compare", "binary", "select", "cast" },
  f = { "float", "float", "float", "select" },
  other = { "binary", "binary", "binary", "binary", "binary", "call", "cast", "select" },
}

function Maker:value(width, depth)
  if depth == 0 or depth < self.depth and math.random(5) == 1 then return pick(self.values[width]) end
  return self[pick(KINDS[width] or KINDS.other)](self, width, depth - 1)
end

-- The text of a module with one function, @f.
return function(seed)
  math.randomseed(seed)
  local maker = setmetatable({
    lines = {}, lanes = math.random(6) == 1, has_floats = math.random(8) == 1, depth = math.random(2, 4),
    values = { [1] = { "%c", "%d" }, [8] = { "%x", "%x", "%y" }, [32] = { "%m", "%m", "%n" },
      f = { "%u", "%u", "%v" } },
  }, Maker)
  local width = maker.has_floats and pick { 1, "f" } or pick { 1, 1, 8, 8, 32 }
  local result, parameters = maker:value(width, maker.depth), {}
  for _, parameter in ipairs { { 1, "c", "d" }, { 8, "x", "y" }, { 32, "m", "n" }, { "f", "u", "v" } } do
    local type = maker:type(parameter[1])
    table.insert(parameters, ("%s %%%s, %s %%%s"):format(type, parameter[2], type, parameter[3]))
  end
  return ('target datalayout = "n8:16:32:64"\ndefine %s @f(%s) {\n%s\n  ret %s %s\n}\n'):format(maker:type(width),
    table.concat(parameters, ", "), table.concat(maker.lines, "\n"), maker:type(width), result)
end
