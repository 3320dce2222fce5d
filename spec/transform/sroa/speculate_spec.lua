local ir = require "spec.support.ir"
local sroa = require "spec.support.sroa"

local module, promoted, check = sroa.module, sroa.promoted, sroa.check

local TWO = "%a = alloca i32\n%b = alloca i32\nstore i32 1, ptr %a\nstore i32 2, ptr %b\n"

describe("sroa through a select", function()
  it("loads both sides, and the new loads promise nothing", function()
    local body = promoted(module("ptr (i1 %c)", [[
      %a = alloca ptr
      store ptr @f, ptr %a
      %p = select i1 %c, ptr %a, ptr @g
      %v = load ptr, ptr %p, !nonnull !{}, !noundef !{}
      ret ptr %v]]) .. "@g = global ptr null")
    assert.matches("load ptr, ptr @g, align 8\n%%v = select i1 %%c, ptr @f", body)
  end)

  it("branches round a load that might trap, on a condition that is not undef", function()
    local body = promoted(module("i32 (i1 %c)", TWO .. [[
      %p = select i1 %c, ptr %a, ptr null
      %v = load i32, ptr %p
      ret i32 %v]]), { true })
    assert.matches("freeze i1 %%c\nbr i1", body)
  end)

  it("takes no earlier access through it to show that both sides are safe", function()
    for _, earlier in ipairs { "%u = load i32, ptr %p", "store i32 3, ptr %p" } do
      promoted(module("i32 (i1 %c)", TWO .. "%p = select i1 %c, ptr %a, ptr null\n" .. earlier .. [[

        %v = load i32, ptr %p
        ret i32 %v]]), { true })
    end
  end)

  it("loads through no inner select that the program might not have used", function()
    local body = check(module("i32 (i1 %c, i8 %x)", TWO .. [[
      %small = alloca i8
      %sum = add nuw i8 %x, 1
      %d = icmp eq i8 %sum, 1
      %inner = select i1 %d, ptr %small, ptr %b
      %address = ptrtoint ptr %inner to i64
      %p = select i1 %c, ptr %a, ptr %inner
      %v = load i32, ptr %p
      ret i32 %v]]), { true, 0 }, { true, -1 }, { false, 1 })
    assert.not_matches("%%a = alloca", body)
  end)

  it("branches round a store, and keeps later allocas in the entry block", function()
    local body = check(module("i32 (i1 noundef %c)", TWO .. [[
      %p = select i1 %c, ptr %a, ptr %b
      store i32 5, ptr %p
      %late = alloca i32
      store volatile i32 0, ptr %late
      %v = load i32, ptr %a
      ret i32 %v]]), { true }, { false })
    assert.matches("^entry:\n%%late = alloca i32, align 4\nbr i1 %%c", body)
  end)

  it("makes poison of a load that is too wide for its side", function()
    local body = promoted(module("i32 (i1 %c)", TWO .. [[
      %small = alloca i8
      %p = select i1 %c, ptr %a, ptr %small
      %v = load i32, ptr %p
      ret i32 %v]]), { true })
    assert.matches("select i1 %%c, i32 1, i32 poison", body)
  end)

  it("undoes nested selects, offsets from them and choices of index", function()
    promoted(module("i32 (i1 %c, i1 %d)", [[
      %a = alloca [4 x i32]
      store [4 x i32] [i32 1, i32 2, i32 4, i32 8], ptr %a
      %index = select i1 %c, i64 0, i64 1
      %first = getelementptr i32, ptr %a, i64 %index
      %third = %a + 8
      %p = select i1 %d, ptr %first, ptr %third
      %q = %p + 4
      %v = load i32, ptr %q
      ret i32 %v]]), { true, true }, { false, true }, { true, false })
  end)

  it("lowers the alignment of what still goes through it", function()
    local body = check(module("i32 (i1 %c, ptr %q)", [[
      %a = alloca [8 x i8], align 8
      %second = %a + 2
      %third = %a + 4
      store i32 0, ptr %second, align 2
      %p = select i1 %c, ptr %third, ptr %q
      %v = load volatile i32, ptr %p, align 4
      ret i32 %v]]))
    assert.matches("load volatile i32, ptr %%p, align 2", body)
  end)
end)

describe("sroa through a phi", function()
  local function joined(between, other)
    return module("i32 (i32 %x)", TWO .. [[
      switch i32 %x, label %join [ i32 1, label %join i32 2, label %other ]
    other:
      br label %join
    join:
      %p = phi ptr [ %a, %entry ], [ %a, %entry ], [ ]] .. (other or "%b") .. ", %other ]\n"
      .. between .. "\n%v = load i32, ptr %p\nret i32 %v")
  end

  it("loads in the predecessors, once for duplicate edges", function()
    assert.equal(2, ir.count(promoted(joined "", { 0 }, { 1 }, { 2 }), "%[ 1, %%entry %]"))
  end)

  it("moves no load above a store", function()
    assert.matches("alloca", (check(joined "store i32 7, ptr %a", { 0 }, { 2 })))
  end)

  it("moves a load above a call that may not return only if it cannot trap", function()
    local call = "call void @escape(ptr null) readnone"
    promoted(joined(call))
    assert.matches("alloca", (check(joined(call, "null"))))
  end)

  it("keeps a load that might trap on its own edge", function()
    local body = promoted(module("i32 (i1 %c, ptr %q)", TWO .. [[
      br i1 %c, label %join, label %other
    other:
      br label %join
    join:
      %p = phi ptr [ %q, %entry ], [ %b, %other ]
      %v = load i32, ptr %p
      ret i32 %v]]))
    assert.matches("^entry:\nbr i1.*load i32, ptr %%q", body)
  end)

  it("leaves a pointer that walks through an array", function()
    assert.matches("alloca %[4 x i32%]", (check(module("i32 (i1 %c)", [[
      %a = alloca [4 x i32]
      memset(%a, 1, 16)
      br label %loop
    loop:
      %p = phi ptr [ %a, %entry ], [ %next, %loop ]
      %next = %p + 4
      br i1 %c, label %loop, label %done
    done:
      %v = load i32, ptr %next
      ret i32 %v]]), { false })))
  end)

  it("survives choices that refer to themselves in unreachable code", function()
    assert.matches("ret i32", (check(module("i32 (i1 %c)", TWO .. [[
      %v = load i32, ptr %a
      ret i32 %v
    dead:
      %either = select i1 %c, ptr %a, ptr %b
      %p = select i1 %c, ptr %either, ptr %q
      %q = %p + 4
      %r = select i1 true, ptr %b, ptr %r
      store i32 0, ptr %r
      %w = load i32, ptr %q
      ret i32 %w]]), { true })))
  end)
end)
