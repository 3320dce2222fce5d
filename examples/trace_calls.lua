-- A call tracer: the program prints each function's name as it is entered, indented by the depth of the call, with its
-- integer arguments.
--
--   moonpass opt -s examples/trace_calls.lua IN.ll -o traced.ll && clang traced.ll && ./a.out
local mp = require "moonpass"

local function add_string(m, name, text)
  local bytes = m:string(text)
  return m:add_global(name, bytes.type, { initializer = bytes, read_only = true, linkage = "private" })
end

-- The format for printf, and the values that follow the indentation.
local function describe_call(at, f)
  local shown, values = {}, {}
  for index, argument in ipairs(f.args) do
    local width = argument.type.kind == "integer" and argument.type.width
    shown[index] = width and width <= 64 and "%lld" or "_"
    if shown[index] ~= "_" then
      values[#values + 1] = width == 64 and argument or at[width == 1 and "zext" or "sext"](at, argument, "i64")
    end
  end
  return ("%%*s%s(%s)\n"):format(f.ref:sub(2):gsub("%%", "%%%%"), table.concat(shown, ", ")), values
end

local function trace(f, printf, depth, number)
  local m, start = f.module, f.entry.first
  while start.opcode == "alloca" do
    start = start.next
  end
  local at = mp.builder(start)
  local indent = at:load("i32", depth, "indent")
  local format, values = describe_call(at, f)
  at:call(printf, { add_string(m, "trace.format." .. number, format), indent, add_string(m, "trace.pad." .. number, ""),
    table.unpack(values) })
  at:store(at:add(indent, 2), depth)

  for ret in f:instructions "ret" do
    local last = ret.previous -- Nothing may come between a musttail call and its ret.
    mp.builder(last and last.tail == "musttail" and last or ret):store(indent, depth)
  end
end

-- These promises no longer hold of a function that prints, nor of calls to it.
local function forget_promises(holder)
  for _, name in ipairs { "memory", "readnone", "readonly", "argmemonly", "nosync", "nofree", "speculatable" } do
    holder:remove_attribute(name)
  end
end

return mp.module_pass(function(m, counters)
  local printf = m:declare("printf", "i32", { "ptr", "..." })
  local depth = m:add_global("trace.depth", "i32", { initializer = 0, linkage = "internal" })
  for f in m:functions() do
    if not f:has_attribute "naked" then
      counters.traced = counters.traced + 1
      forget_promises(f)
      for call in f:instructions() do
        if call.is_call then
          forget_promises(call)
        end
      end
      trace(f, printf, depth, counters.traced)
    end
  end
  return counters.traced > 0
end, "trace-calls")
