-- Long random functions i32 @f(i32) that read and write many places in nested branches and loops. Writes that may reach
-- several places are rare, so that the searches for what a load reads are long.
local OBJECTS, STATEMENTS = 12, 500

local PRELUDE = [[
@slot = global ptr null
define void @through_argument(ptr captures(none) %p) memory(argmem: write) nounwind willreturn {
  store i32 5, ptr %p
  ret void
}
define void @through_slot() nounwind willreturn {
  %p = load ptr, ptr @slot
  store i32 9, ptr %p
  ret void
}
declare void @llvm.memset.p0.i64(ptr, i8, i64, i1)
]]

return function(seed)
  math.randomseed(seed)
  local lines, objects, globals = {}, {}, {}
  local function emit(format, ...) lines[#lines + 1] = format:format(...) end
  local function value(format, ...)
    emit("%%t%d = " .. format, #lines, ...)
    return "%t" .. #lines - 1
  end
  local function sum() return value "load i32, ptr %%sum" end
  local function coin() return value("trunc i32 %s to i1", value("lshr i32 %s, %d", sum(), math.random(8, 24))) end
  local function object() return objects[math.random(#objects)] end
  local function field() return value("getelementptr i32, ptr %s, i32 %d", object(), math.random(0, 7)) end

  local function byte(offset) return value("getelementptr i8, ptr %s, i32 %s", object(), offset) end

  local rare_writes = {
    function() emit("call void @through_argument(ptr %s)", field()) end,
    function() emit "call void @through_slot()" end,
    function() emit("store ptr %s, ptr @slot", objects[math.random(4)]) end,
    function() emit("store i32 3, ptr %s", value "load ptr, ptr @slot") end,
    function() emit("store i32 4, ptr %s", value("select i1 %s, ptr %s, ptr %s", coin(), field(), field())) end,
    function() emit("store i64 -1, ptr %s, align 1", byte(math.random(24))) end,
    function() emit("store i32 6, ptr %s", byte(value("and i32 %s, 28", sum()))) end,
  }

  local left = STATEMENTS
  local function statements(count, depth)
    for _ = 1, count do
      local choice, id = math.random(100), #lines
      left = left - 1
      if left < 0 then
        return
      elseif choice <= 3 then
        rare_writes[math.random(#rare_writes)]()
      elseif choice <= 12 and depth < 3 then
        emit("br i1 %s, label %%then%d, label %%else%d\nthen%d:", coin(), id, id, id)
        statements(math.random(0, 5), depth + 1)
        emit("br label %%join%d\nelse%d:", id, id)
        statements(math.random(0, 2), depth + 1)
        emit("br label %%join%d\njoin%d:", id, id)
      elseif choice <= 16 and depth < 2 then
        emit("store i1 true, ptr %%again%d\nbr label %%loop%d\nloop%d:", depth, id, id)
        statements(math.random(8), depth + 1)
        local again = value("load i1, ptr %%again%d", depth)
        emit("store i1 false, ptr %%again%d", depth)
        emit("br i1 %s, label %%loop%d, label %%done%d\ndone%d:", again, id, id, id)
      elseif choice <= 45 then
        emit("store i32 %s, ptr %s", sum(), field())
      else
        local read = value("load i32, ptr %s", field())
        emit("store i32 %s, ptr %%sum", value("add i32 %s, %s", value("mul i32 %s, 31337", sum()), read))
      end
    end
  end

  emit "define i32 @f(i32 %%a) {\n%%sum = alloca i32\n%%again0 = alloca i1\n%%again1 = alloca i1"
  emit "store i32 %%a, ptr %%sum"
  for index = 1, OBJECTS do
    objects[index] = (index % 2 == 0 and "@object" or "%object") .. index
    if index % 2 == 0 then
      globals[#globals + 1] = objects[index] .. " = global [8 x i32] zeroinitializer\n"
    else
      emit("%s = alloca [8 x i32]", objects[index])
    end
    emit("call void @llvm.memset.p0.i64(ptr %s, i8 %d, i64 32, i1 false)", objects[index], index)
  end
  emit("store ptr %s, ptr @slot", objects[2])
  statements(STATEMENTS, 0)
  emit("ret i32 %s\n}\n", sum())
  return PRELUDE .. table.concat(globals) .. table.concat(lines, "\n")
end
