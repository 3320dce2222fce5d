-- Seeded programs that use allocas in every way that SROA rewrites: mixed types at odd offsets, fills, copies, choices
-- of pointers, loops. No byte is read before it is written, so each function's result is fully defined.
local programs = {}

local SHAPES = {
  { "{ i32, i32, i64 }", 16 }, { "[16 x i8]", 16 }, { "<4 x i32>", 16 }, { "{ i8, i32, [2 x i16], float }", 16 },
  { "i64", 8 }, { "double", 8 }, { "{ <2 x float>, <2 x float>, i64 }", 24 }, { "[4 x { i16, i8, i32 }]", 32 },
  { "<{ i8, i64, i24 }>", 13 }, { "i128", 16 }, { "[5 x i64]", 40 }, { "{ ptr, i32 }", 16 }, { "i32", 4 },
}

-- Types and their sizes.
local VALUES = {
  { "i8", 1 }, { "i16", 2 }, { "i24", 3 }, { "i32", 4 }, { "i32", 4 }, { "i64", 8 }, { "i64", 8 }, { "i128", 16 },
  { "float", 4 }, { "double", 8 }, { "ptr", 8 }, { "<2 x i32>", 8 }, { "<4 x i32>", 16 },
  { "<2 x float>", 8 }, { "<4 x i8>", 4 }, { "<8 x i16>", 16 }, { "<2 x i64>", 16 }, { "<16 x i8>", 16 },
  { "<3 x i16>", 6 },
}

local PRELUDE = [[
declare void @llvm.memcpy.p0.p0.i64(ptr, ptr, i64, i1)
declare void @llvm.memmove.p0.p0.i64(ptr, ptr, i64, i1)
declare void @llvm.memset.p0.i64(ptr, i8, i64, i1)
define i8 @peek(ptr nocapture readonly %p) {
  %v = load i8, ptr %p
  ret i8 %v
}
]]

local Program = {}
Program.__index = Program

function Program:pick(limit)
  self.state = self.state * 6364136223846793005 + 1442695040888963407
  return (self.state >> 33) % limit
end

function Program:choose(list) return list[1 + self:pick(#list)] end

function Program:emit(format, ...) self.lines[#self.lines + 1] = format:format(...) end

function Program:value(format, ...)
  local name = "%v" .. #self.lines
  self:emit("  %s = " .. format, name, ...)
  return name
end

function Program:hash() return self:value "load i64, ptr %%hash" end

function Program:mix(word)
  local product = self:value("mul i64 %s, 6364136223846793005", self:value("xor i64 %s, %s", self:hash(), word))
  local rotated = self:value("xor i64 %s, %s", product, self:value("lshr i64 %s, 29", product))
  self:emit("  store i64 %s, ptr %%hash", self:value("add i64 %s, 1", rotated))
end

function Program:coin()
  return self:value("trunc i64 %s to i1", self:value("lshr i64 %s, %d", self:hash(), self:pick(64)))
end

function Program:make(kind)
  local name, bits = kind[1], 8 * kind[2]
  local value = self:hash()
  if bits < 64 then
    value = self:value("trunc i64 %s to i%d", value, bits)
  elseif bits > 64 then
    value = self:value("zext i64 %s to i%d", value, bits)
    value = self:value("xor i%d %s, %s", bits, value, self:value("shl i%d %s, %d", bits, value, bits - 61))
  end
  self:mix(self:pick(1000))
  return self:value("%s i%d %s to %s", name == "ptr" and "inttoptr" or "bitcast", bits, value, name)
end

function Program:consume(kind, value)
  local name, bits = kind[1], 8 * kind[2]
  value = self:value("%s %s %s to i%d", name == "ptr" and "ptrtoint" or "bitcast", name, value, bits)
  for shift = 0, bits - 1, 64 do
    local part = self:value("lshr i%d %s, %d", bits, value, shift)
    self:mix(bits == 64 and part or self:value("%s i%d %s to i64", bits < 64 and "zext" or "trunc", bits, part))
  end
end

-- A pointer to `size` bytes, mostly at an offset that suits them.
function Program:place(size)
  local object = self:choose(self.objects)
  if object.size < size then
    object = self.objects[1]
  end
  local step = self:pick(self.oddness) == 0 and 1 or size & -size
  return self:value("getelementptr inbounds i8, ptr %s, i64 %d", object.name,
    step * self:pick((object.size - size) // step + 1))
end

function Program:pointer(size)
  local way = self:pick(self.oddness * 2)
  if way == 0 then
    return self:value("select i1 %s, ptr %s, ptr %s", self:coin(), self:pointer(size), self:place(size))
  elseif way == 1 and size < 16 then
    local base = self:value("select i1 %s, ptr %s, ptr %s", self:coin(), self:place(size + 4), self:place(size + 4))
    return self:value("getelementptr i8, ptr %s, i64 4", base)
  elseif way == 2 and size < 16 then
    return self:value("getelementptr i8, ptr %s, i64 %s", self:place(2 * size),
      self:value("select i1 %s, i64 0, i64 %d", self:coin(), size))
  elseif way == 3 then
    local id, first, second = #self.lines, self:place(size), self:place(size)
    self:emit("  br i1 %s, label %%a%d, label %%j%d\na%d:\n  br label %%j%d\nj%d:", self:coin(), id, id, id, id, id)
    local phi = self:value("phi ptr [ %s, %%a%d ], [ %s, %%%s ]", first, id, second, self.block)
    self.block = "j" .. id
    return phi
  end
  return self:place(size)
end

function Program:volatile() return self:pick(8 * self.oddness) == 0 end

local statements = {}

function statements.store(self)
  local kind = self:choose(self.kinds)
  local value = self:make(kind)
  self:emit("  store %s%s %s, ptr %s, align 1", self:volatile() and "volatile " or "", kind[1], value,
    self:pointer(kind[2]))
end

function statements.load(self)
  local kind = self:choose(self.kinds)
  self:consume(kind, self:value("load %s%s, ptr %s, align 1", self:volatile() and "volatile " or "", kind[1],
    self:pointer(kind[2])))
end

-- Two accesses through one choice, whose other side would trap.
function statements.reload(self)
  local kind = self:choose(self.kinds)
  local always = self:value("icmp ne i64 %s, 0", self:value("or i64 %s, 1", self:hash()))
  local pointer = self:value("select i1 %s, ptr %s, ptr null", always, self:pointer(kind[2]))
  local first = self:value("load %s, ptr %s, align 1", kind[1], pointer)
  self:consume(kind, self:value("load %s, ptr %s, align 1", kind[1], pointer))
  self:consume(kind, first)
end

function statements.move(self)
  local kind = self:choose { { "i64", 8 }, { "i32", 4 }, { "{ i32, i32 }", 8 }, { "[2 x { i16, i16 }]", 8 } }
  local value = self:value("load %s, ptr %s, align 1", kind[1], self:place(kind[2]))
  self:emit("  store %s %s, ptr %s, align 1", kind[1], value, self:place(kind[2]))
end

function statements.fill(self)
  local size = self:choose { 1, 3, 4, 8, 8, 12, 16 }
  local byte = self:choose { "0", "0", "-85", self:value("trunc i64 %s to i8", self:hash()) }
  self:emit("  call void @llvm.memset.p0.i64(ptr %s, i8 %s, i64 %d, i1 %s)", self:place(size), byte, size,
    self:volatile())
end

function statements.copy(self)
  local size = self:choose { 2, 4, 7, 8, 8, 16, 16, 24 }
  local length = self:volatile() and self:value("urem i64 %s, %d", self:hash(), size + 1) or size
  self:emit("  call void @llvm.memmove.p0.p0.i64(ptr %s, ptr %s, i64 %s, i1 %s)", self:place(size), self:place(size),
    length, self:volatile())
end

function statements.peek(self)
  if self:pick(self.oddness) == 0 then
    self:consume(VALUES[1], self:value("call i8 @peek(ptr %s)", self:place(1)))
  end
end

function statements.branch(self, depth)
  local id = #self.lines
  self:emit("  br i1 %s, label %%t%d, label %%e%d\nt%d:", self:coin(), id, id, id)
  self:body("t" .. id, 2, depth + 1)
  self:emit("  br label %%e%d\ne%d:", id, id)
  self.block = "e" .. id
end

function statements.loop(self, depth)
  local id = #self.lines
  self:emit("  br label %%l%d\nl%d:", id, id)
  self:emit("  %%i%d = phi i8 [ 0, %%%s ], [ %%n%d, %%b%d ]\n  %%n%d = add i8 %%i%d, 1", id, self.block, id, id, id, id)
  self:body("l" .. id, 3, depth + 1)
  self:emit("  br label %%b%d\nb%d:", id, id)
  self:emit("  br i1 %s, label %%l%d, label %%x%d\nx%d:", self:value("icmp ult i8 %%n%d, 3", id), id, id, id)
  self.block = "x" .. id
end

local SIMPLE = { "store", "store", "store", "load", "load", "load", "reload", "move", "fill", "copy", "peek" }
local ANY = { "branch", "loop", table.unpack(SIMPLE) }

function Program:body(block, count, depth)
  self.block = block
  for _ = 1, count do
    statements[self:choose(depth < 2 and ANY or SIMPLE)](self, depth)
  end
end

function Program:read_all(object)
  self:emit("  call void @llvm.memcpy.p0.p0.i64(ptr %%sink, ptr %s, i64 %d, i1 false)", object.name, object.size)
  for offset = 0, 39, 8 do
    self:mix(self:value("load volatile i64, ptr %s", self:value("getelementptr i8, ptr %%sink, i64 %d", offset)))
  end
end

-- "define i64 @fSEED(i64 %x)". Its first object stands for memory outside the function: it always stays.
local function define(seed)
  local self = setmetatable({ state = seed, lines = {}, objects = { { name = "%outside", size = 40 } } }, Program)
  self.oddness, self.kinds = self:choose { 3, 8, 40 }, {}
  for index = 1, 1 + self:pick(4) do
    self.kinds[index] = self:choose(VALUES)
  end
  self:emit("define i64 @f%d(i64 %%x) {\nentry:\n  %%hash = alloca i64\n  store i64 %%x, ptr %%hash", seed)
  for _, name in ipairs { "%outside", "%sink" } do
    self:emit("  %s = alloca [5 x i64]\n  %s.address = ptrtoint ptr %s to i64", name, name, name)
  end
  self:emit("  store [5 x i64] zeroinitializer, ptr %%sink")
  self:emit("  store [5 x i64] [i64 72623859790382856, i64 -81985529216486896, i64 3, i64 -4, i64 5], ptr %%outside")
  for index = 2, 2 + self:pick(3) do
    local shape = self:choose(SHAPES)
    local object = { name = "%a" .. index .. ".addr", size = shape[2] }
    self.objects[index] = object
    self:emit("  %s = alloca %s", object.name, shape[1])
    self:emit(self:pick(2) == 0 and "  call void @llvm.memset.p0.i64(ptr %s, i8 7, i64 %d, i1 false)"
      or "  call void @llvm.memcpy.p0.p0.i64(ptr %s, ptr %%outside, i64 %d, i1 false)", object.name, object.size)
  end
  self:body("entry", 3 + self:pick(10), 0)
  for index, object in ipairs(self.objects) do
    if index == 1 or self:pick(2) == 0 then
      self:read_all(object)
    end
  end
  self:emit("  ret i64 %s\n}", self:hash())
  return table.concat(self.lines, "\n")
end

-- A module with a function for each seed, and a @main that prints a line for each.
function programs.module(first, last, layout)
  local parts = { ('target datalayout = "%s"'):format(layout or "e-i64:64-i128:128-n8:16:32:64"), PRELUDE }
  local main = { '@format = constant [9 x i8] c"%d %llx\\0A\\00"\ndeclare i32 @printf(ptr, ...)\ndefine i32 @main() {' }
  for seed = first, last do
    parts[#parts + 1] = define(seed)
    main[#main + 1] = ("  %%r%d = call i64 @f%d(i64 %d)"):format(seed, seed, seed * 2654435761)
    main[#main + 1] = ("  call i32 (ptr, ...) @printf(ptr @format, i32 %d, i64 %%r%d)"):format(seed, seed)
  end
  return table.concat(parts, "\n") .. "\n" .. table.concat(main, "\n") .. "\n  ret i32 0\n}\n"
end

return programs
