local check = require "spec.support.check_pass"
local TYPE_TAGS = require "spec.support.type_tags"

local function copy(to, from, size)
  return ("call void @llvm.memcpy.p0.p0.i64(ptr %s, ptr %s, i64 %d, i1 false)\n"):format(to, from, size or 64)
end

local function forward(body)
  return check("memcpy-forward", [[
    declare void @fill(ptr captures(none))
    define void @f(ptr noalias %p, ptr %q, ptr %r) {
      %a = alloca [64 x i8]
      %b = alloca [64 x i8]
      ]] .. body .. "\nret void\n}")
end

describe("memcpy-forward", function()
  it("copies from the original", function()
    forward(copy("%a", "%p") .. copy("%q", "%a", 32)):has "(ptr %q, ptr %p, i64 32"
  end)

  it("does not if the original may have changed, may overlap the destination, or is only part", function()
    forward(copy("%a", "%p") .. "store i8 0, ptr %p\n" .. copy("%q", "%a")):is_unchanged()
    forward(copy("%a", "%r") .. copy("%q", "%a")):is_unchanged()
    forward(copy("%a", "%p", 63) .. copy("%q", "%a")):is_unchanged()
  end)

  it("sets the bytes that a memset gave the source", function()
    forward("call void @llvm.memset.p0.i64(ptr %a, i8 7, i64 64, i1 false)\n" .. copy("%q", "%a", 8))
      :has "memset.p0.i64(ptr %q, i8 7, i64 8":lacks "memcpy"
  end)

  it("lets a call fill the destination", function()
    forward("call void @fill(ptr %a)\n" .. copy("%b", "%a")):has "@fill(ptr %b)":lacks "memcpy"
  end)

  it("does not if anything could see the early write, or still needs the temporary", function()
    forward("call void @escape(ptr %b)\ncall void @fill(ptr %a)\n" .. copy("%b", "%a")):is_unchanged()
    forward("call void @fill(ptr %a)\nload i8, ptr %b\n" .. copy("%b", "%a")):is_unchanged()
    forward("call void @fill(ptr %a)\n" .. copy("%b", "%a") .. "load i8, ptr %a"):is_unchanged()
    forward("call void @fill(ptr %a)\n" .. copy("%p", "%a")):is_unchanged()
    forward("call void @escape(ptr %a)\n" .. copy("%b", "%a")):is_unchanged()
  end)

  it("does not read the original after handing it to another thread", function()
    local text = "@shared = global [64 x i8] zeroinitializer\n@flag = global i32 0\n"
      .. "define void @f(ptr noalias %%p) {\n%%a = alloca [64 x i8]\n%s%s\n%sret void\n}"
    local function across(between)
      return check("memcpy-forward", text:format(copy("%a", "@shared"), between, copy("%p", "%a")))
    end
    across "store atomic i32 1, ptr @flag monotonic, align 4":has "(ptr %p, ptr @shared"
    across "store atomic i32 1, ptr @flag release, align 4":is_unchanged()
    across "store atomic i32 1, ptr @flag seq_cst, align 4":is_unchanged()
    across "atomicrmw add ptr @flag, i32 1 release":is_unchanged()
    across "fence release":is_unchanged()
  end)

  it("does not read an argument's memory after a coroutine has been suspended", function()
    check("memcpy-forward", [[
      declare i8 @llvm.coro.suspend(token, i1)
      define void @f(ptr noalias %p, ptr %q) presplitcoroutine {
        %a = alloca [64 x i8]
        ]] .. copy("%a", "%p") .. "call i8 @llvm.coro.suspend(token none, i1 false)\n" .. copy("%q", "%a")
      .. "ret void }"):is_unchanged()
  end)

  it("does not fill a destination early while it is in use for another type", function()
    local function across(between)
      return check("memcpy-forward", TYPE_TAGS .. [[
        declare void @fill(ptr captures(none)) nounwind willreturn memory(argmem: write)
        define void @f(i64 %i) {
          %a = alloca [64 x i8]
          %b = alloca [64 x i8]
          %element = getelementptr float, ptr %b, i64 %i
          call void @fill(ptr %a)
          ]] .. between .. [[

          call void @llvm.memcpy.p0.p0.i64(ptr %b, ptr %a, i64 64, i1 false), !tbaa !0
          ret void
        }]])
    end
    across "":has "@fill(ptr %b)"
    across "store float 1.0, ptr %element, !tbaa !1":is_unchanged()
    across "load float, ptr %element, !tbaa !1":is_unchanged()
  end)

  it("leaves a function that a longjmp may come back to", function()
    local setjmp = "call void @effect(i32 0) returns_twice\n"
    forward(setjmp .. "call void @fill(ptr %a)\n" .. copy("%b", "%a")):is_unchanged()
    forward(copy("%a", "%b") .. setjmp .. copy("%q", "%a")):is_unchanged()
  end)

  it("does not hand an alloca to a tail call", function()
    forward(copy("%p", "%a") .. "tail " .. copy("%q", "%p")):has "(ptr %q, ptr %a":lacks "tail"
  end)

  it("does not redirect an inalloca argument or a volatile write", function()
    forward("%t = alloca inalloca [64 x i8]\ncall void @fill(ptr inalloca([64 x i8]) %t)\n" .. copy("%b", "%t"))
      :is_unchanged()
    forward("call void @llvm.memset.p0.i64(ptr %a, i8 1, i64 64, i1 true)\n" .. copy("%b", "%a")):is_unchanged()
  end)
end)
