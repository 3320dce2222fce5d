-- Random functions i32 @f(i32, i32, i32) over a random control-flow graph, with few enough variables and operations
-- that the same values recur. They are written with allocas, as a front end would, and always end.
local VARIABLES = 4
local OPERATIONS = { "add", "add nsw", "sub", "mul", "xor", "and", "or", "udiv" }

local PRELUDE = [[
@cells = global [4 x i32] [i32 1, i32 2, i32 3, i32 4]
define void @bump() noinline nounwind willreturn {
  %old = load i32, ptr @cells
  %new = add i32 %old, 1
  store i32 %new, ptr @cells
  ret void
}
]]

local Writer = {}
Writer.__index = Writer

function Writer:emit(format, ...)
  self.lines[#self.lines + 1] = format:format(...)
end

function Writer:value(format, ...)
  local name = "%t" .. #self.lines
  self:emit("  %s = %s", name, format:format(...))
  return name
end

function Writer:variable()
  return self:value("load i32, ptr %%v%d", math.random(VARIABLES))
end

function Writer:operand()
  return math.random(5) == 1 and math.random(0, 2) or self:variable()
end

function Writer:address()
  local index = math.random(2) == 1 and math.random(0, 1) or self:value("and i32 %s, 3", self:variable())
  return self:value("getelementptr inbounds i32, ptr @cells, i32 %s", index)
end

-- Most come from a small stock, so that they are redundant somewhere.
function Writer:expression(depth)
  local shape = self.stock[math.random(#self.stock)]
  if self.uses_memory and math.random(4) == 1 then
    return self:value("load i32, ptr %s", self:address())
  end
  local left = depth > 0 and self:expression(depth - 1) or self:value("load i32, ptr %%v%d", shape.left)
  local right = self:value("load i32, ptr %%v%d", shape.right)
  local operation = shape.operation == "add" and OPERATIONS[math.random(2)] or shape.operation
  return self:value("%s i32 %s, %s", operation, left, right)
end

function Writer:statement()
  local choice, value = math.random(10), self:expression(math.random(0, 3) // 2)
  if choice <= 2 then
    self:emit("  store i32 %s, ptr %%v%d", choice == 1 and self:operand() or value, math.random(VARIABLES))
  elseif choice == 3 and self.uses_memory then
    self:emit("  store i32 %s, ptr %s", value, self:address())
  elseif choice == 4 and self.uses_memory and math.random(2) == 1 then
    self:emit "  call void @bump()"
  else
    local sum = self:value("mul i32 %s, 31", self:value "load i32, ptr %%sum")
    self:emit("  store i32 %s, ptr %%sum", self:value("add i32 %s, %s", sum, value))
  end
end

-- A branch that may go backwards takes one of a limited number of turns.
function Writer:terminator(block, count)
  local function ahead()
    return math.min(count + 1, block + math.random(3))
  end
  local choice = math.random(10)
  local turns = self:value("add i32 %s, 1", self:value "load i32, ptr %%turns")
  self:emit("  store i32 %s, ptr %%turns", turns)
  local bits = self:value("lshr i32 %%bits, %s", self:value("and i32 %s, 15", turns))
  if choice <= 3 then
    self:emit("  br label %%b%d", ahead())
  elseif choice <= 6 then
    self:emit("  br i1 %s, label %%b%d, label %%b%d", self:value("trunc i32 %s to i1", bits), ahead(), ahead())
  elseif choice == 7 then
    local condition = self:value("icmp eq i32 %s, %s", self:variable(), self:operand())
    self:emit("  br i1 %s, label %%b%d, label %%b%d", condition, ahead(), ahead())
  elseif choice == 8 then
    self:emit("  switch i32 %s, label %%b%d [ i32 0, label %%b%d  i32 1, label %%b%d ]",
      self:value("and i32 %s, 3", bits), ahead(), ahead(), ahead())
  else
    local again = self:value("icmp ult i32 %s, %d", turns, math.random(40))
    self:emit("  br i1 %s, label %%b%d, label %%b%d", again, math.random(math.max(1, block - 4), block), ahead())
  end
end

return function(seed)
  math.randomseed(seed)
  local writer = setmetatable({ lines = {}, stock = {}, uses_memory = seed % 2 == 0 }, Writer)
  for index = 1, math.random(2, 4) do
    writer.stock[index] = { operation = OPERATIONS[math.random(#OPERATIONS)], left = math.random(VARIABLES),
      right = math.random(VARIABLES) }
  end
  writer:emit "define i32 @f(i32 %%a, i32 %%b, i32 %%bits) {\nentry:\n  %%turns = alloca i32"
  writer:emit "  %%sum = alloca i32\n  store i32 %%a, ptr %%sum\n  store i32 0, ptr %%turns"
  for index = 1, VARIABLES do
    writer:emit("  %%v%d = alloca i32\n  store i32 %s, ptr %%v%d", index, ({ "%a", "%b", "%bits", 3 })[index], index)
  end
  writer:emit "  br label %%b1"
  local count = math.random(3, 12)
  for block = 1, count do
    writer:emit("b%d:", block)
    for _ = 1, math.random(0, 3) do
      writer:statement()
    end
    writer:terminator(block, count)
  end
  writer:emit("b%d:", count + 1)
  local result = writer:value("xor i32 %s, %s", writer:expression(1), writer:value "load i32, ptr %%sum")
  writer:emit("  ret i32 %s\n}", result)
  return PRELUDE .. table.concat(writer.lines, "\n") .. "\n"
end
