-- Seeded modules that are rich in branches, loops, calls and memory, and free of undefined behaviour. The variables are
-- allocas, so that mem2reg makes the phis. @f(i32, i32) gives a checksum of all that happened.
local VARIABLES, CELLS = 4, 4

local Writer = {}
Writer.__index = Writer

function Writer:pick(count)
  self.state.seed = self.state.seed * 6364136223846793005 + 1442695040888963407
  return (self.state.seed >> 33) % count
end

function Writer:choose(list)
  return list[self:pick(#list) + 1]
end

function Writer:emit(format, ...)
  self[#self + 1] = format:format(...)
end

function Writer:name(prefix)
  self.count = self.count + 1
  return prefix .. self.count
end

function Writer:value(format, ...)
  local name = self:name "%t"
  self:emit("%s = %s", name, format:format(...))
  return name
end

function Writer:variable()
  return "%v" .. self:pick(VARIABLES)
end

function Writer:place()
  local kind = self:pick(8)
  if kind > 2 then
    return self:variable()
  end
  local index = self:pick(3) == 0 and self:value("and i32 %s, %d", self:load(), CELLS - 1) or self:pick(CELLS)
  return self:value("getelementptr inbounds i32, ptr %s, i32 %s", ({ "@cells", "%p", "%own" })[kind + 1], index)
end

function Writer:load(place)
  return self:value("load i32, ptr %s", place or self:variable())
end

function Writer:operand()
  return self:pick(3) == 0 and self:pick(5) or self:load(self:place())
end

function Writer:condition()
  local predicate = self:choose { "eq", "eq", "ne", "ult", "sgt" }
  local right = self:pick(4) > 0 and self:pick(5) or self:operand()
  return self:value("icmp %s i32 %s, %s", predicate, self:load(), right)
end

local statements = {}

function statements.assign(self)
  local value = self:operand()
  if self:pick(3) > 0 then
    value = self:value("%s i32 %s, %s", self:choose { "add", "xor", "and", "mul", "sub" }, value, self:operand())
  end
  self:emit("store i32 %s, ptr %s", value, self:place())
end

function statements.call(self)
  if self.level == 0 then
    return statements.assign(self)
  end
  local result = self:value("call i32 @h%d(i32 %s, i32 %s, ptr %s)", self:pick(self.level), self:operand(),
    self:operand(), self:choose { "@cells", "%p", "%own" })
  self:emit("store i32 %s, ptr %s", result, self:variable())
end

function statements.copy(self)
  local arrays = { "@cells", "%p", "%own" }
  self:emit("call void @llvm.memmove.p0.p0.i64(ptr %s, ptr %s, i64 %d, i1 false)", self:choose(arrays),
    self:choose(arrays), 4 + 4 * self:pick(CELLS))
end

function statements.divide(self)
  local divisor, safe, done = self:load(), self:name "safe", self:name "done"
  self:emit("br i1 %s, label %%%s, label %%%s\n%s:", self:value("icmp ne i32 %s, 0", divisor), safe, done, safe)
  self:emit("store i32 %s, ptr %s", self:value("udiv i32 1000, %s", divisor), self:variable())
  self:emit("br label %%%s\n%s:", done, done)
end

function statements.branch(self, depth)
  local yes, no, done = self:name "yes", self:name "no", self:name "done"
  self:emit("br i1 %s, label %%%s, label %%%s\n%s:", self:condition(), yes, no, yes)
  if self:pick(3) == 0 then
    local second = self:name "second"
    self:emit("br i1 %s, label %%%s, label %%%s\n%s:", self:condition(), second, no, second)
  end
  self:block(depth)
  self:emit("br label %%%s\n%s:", done, no)
  self:block(depth)
  self:emit("br label %%%s\n%s:", done, done)
end

function statements.switch(self, depth)
  local arms, cases = { self:name "arm", self:name "arm", self:name "arm", self:name "done" }, {}
  for case = 0, self:pick(5) do
    cases[#cases + 1] = ("i32 %d, label %%%s"):format(case, self:choose(arms))
  end
  local value = self:pick(2) == 0 and self:load() or self:value("and i32 %s, 3", self:load())
  self:emit("switch i32 %s, label %%%s [ %s ]", value, self:choose(arms), table.concat(cases, " "))
  for index = 1, #arms - 1 do
    self:emit("%s:", arms[index])
    self:block(depth)
    self:emit("br label %%%s", arms[self:pick(3) == 0 and index + 1 or #arms])
  end
  self:emit("%s:", arms[#arms])
end

function statements.loop(self, depth)
  local test, body, step, done = self:name "test", self:name "body", self:name "step", self:name "done"
  local counter = self:name "%i"
  table.insert(self, 2, counter .. " = alloca i32")
  local limit = self:pick(2) == 0 and self:pick(4) or self:value("and i32 %s, 3", self:load())
  self:emit("store i32 0, ptr %s", counter)
  if self:pick(8) == 0 then
    self:emit("br i1 %s, label %%%s, label %%%s\n%s:", self:condition(), body, test, test)
  else
    self:emit("br label %%%s\n%s:", test, test)
  end
  local more = self:value("icmp ult i32 %s, %s", self:load(counter), limit)
  self:emit("br i1 %s, label %%%s, label %%%s\n%s:", more, body, done, body)
  table.insert(self.exits, step)
  table.insert(self.exits, done)
  self:block(depth)
  table.remove(self.exits)
  table.remove(self.exits)
  self:emit("br label %%%s\n%s:", step, step)
  self:emit("store i32 %s, ptr %s", self:value("add i32 %s, 1", self:load(counter)), counter)
  self:emit("br label %%%s\n%s:", test, done)
end

function statements.leave(self)
  local stay = self:name "stay"
  self:emit("br i1 %s, label %%%s, label %%%s\n%s:", self:condition(), self:choose(self.exits), stay, stay)
end

local SIMPLE = { "assign", "assign", "assign", "assign", "assign", "call", "copy", "divide", "leave" }

function Writer:block(depth, count)
  for _ = 1, count or self:pick(4) do
    local nests = depth > 0 and self:pick(5) < 2
    statements[self:choose(nests and { "branch", "branch", "switch", "loop", "loop" } or SIMPLE)](self, depth - 1)
  end
end

function Writer:checksum(places)
  local sum = 0
  for _, place in ipairs(places) do
    sum = self:value("add i32 %s, %s", self:value("mul i32 %s, 31", sum), self:load(place))
  end
  self:emit("ret i32 %s\n}", sum)
  return table.concat(self, "\n")
end

local function writer(state, level)
  return setmetatable({ state = state, level = level, count = 0, exits = { "finish" } }, Writer)
end

local function helper(state, level)
  local self = writer(state, level)
  self:emit("define internal i32 @h%d(i32 %%a, i32 %%b, ptr %%p) {\nentry:", level)
  self:emit("%%own = alloca [%d x i32]\nstore [%d x i32] zeroinitializer, ptr %%own", CELLS, CELLS)
  for index = 0, VARIABLES - 1 do
    self:emit("%%v%d = alloca i32\nstore i32 %s, ptr %%v%d", index, ({ "%a", "%b" })[index + 1] or index, index)
  end
  self:block(level + 1, 2 + 2 * level)
  self:emit "br label %%finish\nfinish:"
  return self:checksum { "%v0", self:variable(), self:place() }
end

return function(seed)
  local state = { seed = seed }
  local self, places = writer(state, 0), { "%result" }
  self:emit "define i32 @f(i32 %%a, i32 %%b) {\n%%result = alloca i32"
  self:emit("store [%d x i32] zeroinitializer, ptr @cells", CELLS)
  self:emit("store i32 %s, ptr %%result", self:value "call i32 @h2(i32 %%a, i32 %%b, ptr @cells)")
  for index = 0, CELLS - 1 do
    places[#places + 1] = self:value("getelementptr i32, ptr @cells, i32 %d", index)
  end
  return table.concat({
    ("@cells = global [%d x i32] zeroinitializer"):format(CELLS),
    "declare void @llvm.memmove.p0.p0.i64(ptr, ptr, i64, i1)",
    helper(state, 0), helper(state, 1), helper(state, 2), self:checksum(places),
  }, "\n")
end
