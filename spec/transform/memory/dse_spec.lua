local check = require "spec.support.check_pass"

local function dse(body)
  return check("dse", [[
    declare void @free(ptr)
    declare void @throws() memory(none)
    define void @f(i1 %c, ptr %p, ptr %q) {
    entry:
      %a = alloca [16 x i32]
      ]] .. body .. "\nret void\n}")
end

describe("dse", function()
  it("erases a store that every path overwrites", function()
    local paths = "store i32 1, ptr %p\nbr i1 %c, label %x, label %y\nx:\nstore i32 2, ptr %p\nret void\ny:\n"
    dse(paths .. "store i64 3, ptr %p"):lacks "store i32 1"
    dse(paths):is_unchanged()
  end)

  it("keeps a store that is only partly overwritten", function()
    dse "store i32 1, ptr %p\nstore i16 2, ptr %p":is_unchanged()
    dse "store i32 1, ptr %p\n%r = getelementptr i8, ptr %p, i64 1\nstore i32 2, ptr %r":is_unchanged()
  end)

  it("goes by bytes, whatever the byte order and however odd the width", function()
    for _, order in ipairs { "e", "E" } do
      local text = 'target datalayout = "%s" define void @f(ptr %%p) { store %s, ptr %%p  store %s, ptr %%p  ret void }'
      check("dse", text:format(order, "i17 1", "i16 2")):is_unchanged()
      check("dse", text:format(order, "i9 1", "i16 2")):lacks "i9"
      check("dse", text:format(order, "<vscale x 1 x i8> zeroinitializer", "i16 2")):is_unchanged()
    end
  end)

  it("does not take an equal address for the same place", function()
    dse [[
      %same = icmp eq ptr %p, %q
      br i1 %same, label %then, label %done
    then:
      store i8 1, ptr %p
      store i8 2, ptr %q
      br label %done
    done:]]:is_unchanged()
  end)

  it("counts the padding that a copy moves", function()
    dse "call void @llvm.memcpy.p0.p0.i64(ptr %p, ptr %a, i64 16, i1 false)\nstore x86_fp80 zeroinitializer, ptr %p"
      :is_unchanged()
    dse "store i32 1, ptr %p\ncall void @llvm.memset.p0.i64(ptr %p, i8 0, i64 4, i1 false)":lacks "store"
  end)

  it("keeps a store that something may read first", function()
    local readers = { "load i8, ptr %q", "call void @effect(i32 0)", "call void @throws()", "fence release" }
    for _, between in ipairs(readers) do
      dse("store i32 1, ptr %p\n" .. between .. "\nstore i32 2, ptr %p"):is_unchanged()
    end
  end)

  it("keeps volatile and atomic stores", function()
    dse "store volatile i32 1, ptr %p\nstore atomic i32 2, ptr %p release, align 4\nstore i32 3, ptr %p":is_unchanged()
  end)

  it("erases stores to an object that ends", function()
    dse "call void @escape(ptr %a)\nstore i32 1, ptr %a":lacks "store"
    dse "store i32 1, ptr %a\ncall void @llvm.lifetime.end.p0(ptr %a)\ncall void @escape(ptr %a)":lacks "store"
    dse "store i32 1, ptr %p\ncall void @free(ptr %p)":lacks "store"
    dse "call void @escape(ptr %a)\nstore i32 1, ptr %a\ncall void @effect(i32 0)":is_unchanged()
  end)

  it("keeps a store to the heap that may be read after a longjmp", function()
    local text = "declare ptr @malloc(i64)\ndefine void @f() {\n%%heap = call ptr @malloc(i64 4)\n"
      .. "call void @effect(i32 0) %s\nload i32, ptr %%heap\nstore i32 1, ptr %%heap\n"
      .. "call void @effect(i32 1)\nunreachable\n}"
    check("dse", text:format ""):lacks "store"
    check("dse", text:format "returns_twice"):is_unchanged()
  end)

  it("erases a store of what was just loaded, unless memory may have changed", function()
    dse "%v = load i32, ptr %p\nstore i32 %v, ptr %p":lacks "store"
    dse "%v = load i32, ptr %p\nstore i8 0, ptr %q\nstore i32 %v, ptr %p":is_unchanged()
  end)

  it("does not take the next iteration's address for this one's", function()
    dse [[
      br label %loop
    loop:
      %i = phi i64 [ 1, %entry ], [ %next, %again ]
      %at = getelementptr i32, ptr %a, i64 %i
      store i32 0, ptr %at
      %before = getelementptr i32, ptr %at, i64 -1
      %v = load i32, ptr %before
      %stop = icmp eq i32 %v, 7
      br i1 %stop, label %done, label %again
    again:
      store i32 7, ptr %at
      %next = add i64 %i, 1
      br label %loop
    done:]]:has "store i32 7"
  end)

  it("keeps a store that the next iteration reads", function()
    dse "br label %loop\nloop:\n%v = load i1, ptr %a\nstore i1 %c, ptr %a\nbr i1 %v, label %loop, label %done\ndone:"
      :is_unchanged()
  end)
end)
