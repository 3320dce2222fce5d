-- Small modules, and ways to look at lists of handles, for the specs of the Lua interface.
local mp = require "moonpass"

local handles = {}

handles.diamond = [[
@counter = global i32 0

declare void @trace(i32)

define i32 @pick(i32 %a, i32 %b, i1 %c) {
entry:
  %sum = add nsw i32 %a, %b
  br i1 %c, label %left, label %right
left:
  %twice = mul i32 %sum, 2
  call void @trace(i32 %twice)
  br label %join
right:
  store i32 %sum, ptr @counter
  br label %join
join:
  %result = phi i32 [ %twice, %left ], [ %sum, %right ]
  ret i32 %result
}
]]

handles.nest = [[
define i32 @nest(i32 %n) {
entry:
  %empty = icmp eq i32 %n, 0
  br i1 %empty, label %done, label %outer
outer:
  %i = phi i32 [ 0, %entry ], [ %i.next, %step ]
  %total = phi i32 [ 0, %entry ], [ %sum.next, %step ]
  br label %inner
inner:
  %j = phi i32 [ 0, %outer ], [ %j.next, %inner ]
  %sum = phi i32 [ %total, %outer ], [ %sum.next, %inner ]
  %scale = mul i32 %n, 3
  %sum.next = add i32 %sum, %scale
  %j.next = add i32 %j, 1
  %more = icmp ule i32 %j.next, %i
  br i1 %more, label %inner, label %step
step:
  %i.next = add i32 %i, 1
  %again = icmp ult i32 %i.next, %n
  br i1 %again, label %outer, label %done
done:
  %result = phi i32 [ 0, %entry ], [ %sum.next, %step ]
  ret i32 %result
}
]]

-- The first function of a module's text, and the module.
function handles.first_function(text)
  local m = mp.parse(text)
  return m:functions()(), m
end

-- The names of what a list holds or an iterator gives, between spaces.
function handles.names(values)
  local names = {}
  if type(values) == "function" then
    for value in values do
      names[#names + 1] = value.name or value.opcode or value.ref
    end
  else
    for index, value in ipairs(values) do
      names[index] = value.name or value.opcode or value.ref
    end
  end
  return table.concat(names, " ")
end

-- Asserts that a call raises, with a message that has this text in it.
function handles.raises(text, call, ...)
  local succeeded, message = pcall(call, ...)
  assert(not succeeded, "expected an error: " .. text)
  assert(tostring(message):find(text, 1, true), ("expected an error with %q, got %q"):format(text, tostring(message)))
  return message
end

-- The notices given during a call.
function handles.notices(call)
  local notices = {}
  mp.on_notice(function(message) notices[#notices + 1] = message end)
  local _ <close> = setmetatable({}, { __close = function() mp.on_notice() end })
  call()
  return notices
end

return handles
