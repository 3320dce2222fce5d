-- Functions of any size that are awkward for SROA and SSA construction. Each is `i32 @f(i32 %x, i1 %c)`.
local sroa = require "spec.support.sroa"

-- The template once for each number, with "#" for it, "<" for the one before and "$" for four times it.
local function each(first, last, template)
  local lines = {}
  for number = first, last, first <= last and 1 or -1 do
    lines[#lines + 1] = template:gsub("[#<$]", { ["#"] = number, ["<"] = number - 1, ["$"] = 4 * number })
  end
  return table.concat(lines, "\n") .. "\n"
end

local function sum(n, pointer)
  return "%s0 = add i32 %x, 0\n" .. each(1, n, "%v# = load i32, ptr " .. pointer .. "\n%s# = add i32 %s<, %v#")
    .. "ret i32 %s" .. n
end

local bodies = {}

function bodies.long_lived(n)
  return each(1, n, "%a# = alloca i32\nstore i32 #, ptr %a#")
    .. each(1, n, "br i1 %c, label %t#, label %j#\nt#: store i32 %x, ptr %a#\nbr label %j#\nj#:") .. sum(n, "%a#")
end

-- Every loop's header is in the dominance frontier of every block inside it.
function bodies.repeat_nest(n)
  return each(1, n, "%a# = alloca i32") .. each(1, n, "store i32 0, ptr %a#\nbr label %h#\nh#:") .. "br label %l" .. n
    .. "\n" .. each(n, 1, "l#: %v# = load i32, ptr %a#\n%n# = add i32 %v#, 1\nstore i32 %n#, ptr %a#\n"
      .. "%c# = icmp eq i32 %n#, 1\nbr i1 %c#, label %l<, label %h#") .. "l0: ret i32 %x"
end

function bodies.address_chain(n)
  return "%a0 = alloca i32\nstore i32 %x, ptr %a0\n" .. each(1, n, "%a# = alloca ptr\nstore ptr %a<, ptr %a#")
    .. each(n, n, "%q< = load ptr, ptr %a#") .. each(n - 1, 1, "%q< = load ptr, ptr %q#")
    .. "%v = load i32, ptr %q0\nret i32 %v"
end

function bodies.copy_chain(n)
  return each(0, n, "%a# = alloca [3 x i32]") .. "store [3 x i32] [i32 1, i32 2, i32 3], ptr %a0\n"
    .. each(1, n, "memcpy(%a#, %a<, 12)") .. ("%%v = load i32, ptr %%a%d\nret i32 %%v"):format(n)
end

function bodies.gather(n)
  return ("%%all = alloca [%d x i32]\n"):format(n + 1)
    .. each(1, n, "%a# = alloca i32\nstore i32 #, ptr %a#\n%q# = %all + $\nmemcpy(%q#, %a#, 4)") .. sum(n, "%q#")
end

function bodies.selects(n)
  return each(1, n, "%a# = alloca i32") .. "%b = alloca i32\nstore i32 0, ptr %b\n"
    .. each(1, n, "store i32 #, ptr %a#\n%q# = select i1 %c, ptr %a#, ptr %b\nstore i32 %x, ptr %q#") .. sum(n, "%a#")
end

function bodies.wide_phi(n)
  return each(0, n, "%a# = alloca i32\nstore i32 #, ptr %a#") .. "switch i32 %x, label %join ["
    .. each(1, n, "i32 #, label %b#") .. "]\n" .. each(1, n, "b#: br label %join")
    .. "join: %q = phi ptr [ %a0, %entry ]" .. each(1, n, ", [ %a#, %b# ]") .. "%v = load i32, ptr %q\nret i32 %v"
end

local shapes = {}
for name, body in pairs(bodies) do
  shapes[name] = function(n) return sroa.module("i32 (i32 %x, i1 %c)", body(n)) end
end
return shapes
