-- Running SROA on one function's body.
local assert = require "luassert"
local mp = require "moonpass"
local ir = require "spec.support.ir"

local sroa = { LITTLE = "e-i64:64-n8:16:32:64-ni:7", BIG = "E-i64:64-n8:16:32:64" }

local DECLARATIONS = [[
declare void @llvm.memcpy.p0.p0.i64(ptr, ptr, i64, i1)
declare void @llvm.memmove.p0.p0.i64(ptr, ptr, i64, i1)
declare void @llvm.memset.p0.i64(ptr, i8, i64, i1)
declare void @llvm.lifetime.start.p0(ptr)
declare void @llvm.lifetime.end.p0(ptr)
declare void @llvm.assume(i1)
declare void @escape(ptr)
declare void @read(ptr nocapture readonly)
]]

-- A module with @f. In the body, "memcpy(%to, %from, 8)" and the like stand for the calls, and "%p + 4" for an offset.
function sroa.module(signature, body, layout)
  local result, rest = signature:match "^(.-) (%(.*)$"
  body = body:gsub("= (%%[%w.]+) %+ (%S+)", "= getelementptr inbounds i8, ptr %1, i64 %2")
    :gsub("(mem[cm]%a+)%((%S+), (%S+), (%S+)%)", "call void @llvm.%1.p0.p0.i64(ptr %2, ptr %3, i64 %4, i1 false)")
    :gsub("memset%((%S+), (%S+), (%S+)%)", "call void @llvm.memset.p0.i64(ptr %1, i8 %2, i64 %3, i1 false)")
  return ('target datalayout = "%s"\ndefine %s @f%s {\nentry:\n%s\n}\n%s'):format(layout or sroa.LITTLE, result,
    rest, body, DECLARATIONS)
end

-- The body after SROA, and the function. Each list of arguments must give the same result before and after.
function sroa.check(text, ...)
  local after = ir.optimize("sroa", text)
  local old, new = mp.parse(text):get "f", mp.parse(after):get "f"
  for _, arguments in ipairs { ... } do
    assert.same({ old:run(table.unpack(arguments)) }, { new:run(table.unpack(arguments)) })
  end
  return ir.body(after, "f"), new
end

-- Likewise, and no alloca may be left.
function sroa.promoted(text, ...)
  local body, f = sroa.check(text, ...)
  assert(not body:find "alloca", body)
  return body, f
end

return sroa
