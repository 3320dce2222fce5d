-- Alias analysis, as seen by whether a stored value reaches a load past something else.
local ir = require "spec.support.ir"

local DECLARATIONS = [[
@g = global i32 0
@h = global i32 0
@byte = global i8 0
@same = alias i32, ptr @g
declare void @anything()
declare void @keeps(ptr)
declare void @borrows(ptr captures(none))
declare void @looks(ptr readonly captures(none)) memory(argmem: readwrite)
declare void @only_arguments(ptr) memory(argmem: write)
declare noalias ptr @allocate() memory(inaccessiblemem: readwrite)
!0 = !{!"root"}
!1 = !{!"char", !0, i64 0}
!2 = !{!"int", !1, i64 0}
!3 = !{!"float", !1, i64 0}
!4 = !{!"pair", !2, i64 0, !2, i64 4}
!10 = !{!2, !2, i64 0}
!11 = !{!3, !3, i64 0}
!12 = !{!1, !1, i64 0}
!13 = !{!4, !2, i64 0}
!14 = !{!4, !2, i64 4}
!15 = !{!16, !16, i64 0}
!16 = !{!"cyclic", !16, i64 0}
!20 = distinct !{!20}
!21 = distinct !{!21, !20}
!22 = distinct !{!22, !20}
!23 = !{!21}
!24 = !{!22}
]]

local SET_UP = [[
  %own = alloca [8 x i32]
  %other = alloca i32
  %fresh = call ptr @allocate()
  %either = select i1 %c, ptr %other, ptr @h
  %p2 = getelementptr i8, ptr %p, i64 2
  %p4 = getelementptr i8, ptr %p, i64 4
  %next = add nsw i32 %i, 1
  %wrapped = add i32 %j, 1
  %pi = getelementptr i32, ptr %p, i32 %i
  %pj = getelementptr i32, ptr %p, i32 %j
  %pnext = getelementptr i32, ptr %p, i32 %next
  %first = getelementptr { i32, i32 }, ptr %p, i32 %i, i32 0
  %second = getelementptr { i32, i32 }, ptr %p, i32 %wrapped, i32 1
]]

local function survives(address, between, tags, after)
  local text = ([[
    define i32 @f(ptr %%p, ptr %%q, ptr noalias %%unique, i32 %%i, i32 %%j, i1 %%c) {
    %s
      store i32 77, ptr %s
      %s
      %%r = load i32, ptr %s%s
      %s
      ret i32 %%r
    }
    %s]]):format(SET_UP, address, between, address, tags or "", after or "", DECLARATIONS)
  return ir.optimize("gvn", text):find("ret i32 77", 1, true) ~= nil
end

local function store(address, tags)
  return "store i32 1, ptr " .. address .. (tags or "")
end

local LOADED = "%loaded = load ptr, ptr %q\n" .. store "%loaded"

describe("alias analysis", function()
  for _, case in ipairs {
    { true, "two globals", "@g", store "@h" },
    { false, "a global and its alias", "@g", store "@same" },
    { false, "two arguments", "%p", store "%q" },
    { false, "an argument and a global", "%p", store "@g" },
    { true, "an argument and an object too small for it", "%p", "store i8 1, ptr @byte" },
    { true, "an argument and an alloca", "%p", store "%own" },
    { true, "an argument and a new allocation", "%p", store "%fresh" },
    { true, "a noalias argument", "%unique", store "%p" },
    { true, "neighbouring offsets", "%p", store "%p4" },
    { false, "overlapping offsets", "%p", store "%p2" },
    { true, "neighbouring indices", "%pi", store "%pnext" },
    { false, "unrelated indices", "%pi", store "%pj" },
    { true, "different members of any two elements", "%first", store "%second" },
    { true, "a choice of other objects", "@g", store "%either" },
    { false, "a choice that includes the object", "@h", store "%either" },
    { true, "a call and a private object", "%own", "call void @anything()" },
    { true, "a loaded pointer and a private object", "%own", LOADED },
    { false, "a loaded pointer and an escaped object", "%own", "store ptr %own, ptr %p\n" .. LOADED },
    { true, "a call and an object that escapes later", "%own", "call void @anything()", "",
      "call void @keeps(ptr %own)" },
    { false, "a call that borrows the object", "%own", "call void @borrows(ptr %own)" },
    { true, "a call that only reads it", "%p", "call void @looks(ptr %p)" },
    { true, "a call that writes another argument", "@g", "call void @only_arguments(ptr @h)" },
    { false, "a call that writes it as an argument", "@g", "call void @only_arguments(ptr @g)" },
    { true, "different types", "%p", store("%q", ", !tbaa !11"), ", !tbaa !10" },
    { false, "a type and char", "%p", store("%q", ", !tbaa !12"), ", !tbaa !10" },
    { true, "different members", "%p", store("%q", ", !tbaa !13"), ", !tbaa !14" },
    { false, "a member and its type", "%p", store("%q", ", !tbaa !10"), ", !tbaa !14" },
    { false, "a malformed type", "%p", store("%q", ", !tbaa !15"), ", !tbaa !10" },
    { true, "an excluded scope", "%p", store("%q", ", !alias.scope !23"), ", !noalias !23" },
    { false, "another scope", "%p", store("%q", ", !alias.scope !24"), ", !noalias !23" },
    { false, "an acquiring load", "@g", "%x = load atomic i32, ptr @h acquire, align 4" },
    { false, "an acquiring fence", "@g", "fence acquire" },
    { true, "a fence and a private object", "%own", "fence seq_cst" },
    { true, "a volatile store elsewhere", "@g", "store volatile i32 1, ptr @h" },
  } do
    it((case[1] and "sees past " or "stops at ") .. case[2], function()
      assert.equal(case[1], survives(table.unpack(case, 3)))
    end)
  end

  it("knows that an object which escapes late in a loop has escaped early in it", function()
    assert.matches("ret i32 %r", ir.optimize("gvn", [[
      define i32 @f(i1 %c) {
      entry:
        %own = alloca i32
        br label %loop
      loop:
        store i32 77, ptr %own
        call void @anything()
        %r = load i32, ptr %own
        call void @keeps(ptr %own)
        br i1 %c, label %loop, label %done
      done:
        ret i32 %r
      }
      ]] .. DECLARATIONS), 1, true)
  end)

  it("knows that a longjmp may lead back to before an escape", function()
    local BETWEEN, AFTER = "call void @anything()", "call void @keeps(ptr %own)"
    assert.is_false(survives("%own", "call void @anything() returns_twice\n" .. BETWEEN, "", AFTER))
  end)

  it("does not trust noalias while a coroutine is suspended", function()
    for _, attributes in ipairs { "noalias", "noalias readonly" } do
      assert.matches("ret i32 %second", ir.optimize("gvn", ([[
        declare i8 @llvm.coro.suspend(token, i1)
        define i32 @f(ptr %s %%p) presplitcoroutine {
          %%first = load volatile i32, ptr %%p
          %%state = call i8 @llvm.coro.suspend(token none, i1 false)
          %%second = load i32, ptr %%p
          ret i32 %%second
        }]]):format(attributes)), 1, true)
    end
  end)

  it("lets an integer from before an escape be the object's address", function()
    assert.matches("ret i32 %r", ir.optimize("gvn", [[
      define i32 @f(i64 %guess, ptr %out) {
        %own = alloca i32
        %early = inttoptr i64 %guess to ptr
        store ptr %early, ptr %out
        %address = ptrtoint ptr %own to i64
        %is_right = icmp eq i64 %address, %guess
        call void @llvm.assume(i1 %is_right)
        store i32 77, ptr %own
        %late = inttoptr i64 %address to ptr
        store i32 1, ptr %late
        %r = load i32, ptr %own
        ret i32 %r
      }]]), 1, true)
  end)

  it("does not trust a scope across the iterations that declare it", function()
    local text = ir.optimize("gvn", [[
      define i32 @f(ptr %p, ptr %q, i1 %c) {
      entry:
        store i32 77, ptr %p
        br label %loop
      loop:
        %is_first = phi i1 [ true, %entry ], [ false, %write ]
        call void @llvm.experimental.noalias.scope.decl(metadata !23)
        br i1 %is_first, label %write, label %read
      write:
        store i32 1, ptr %q, !alias.scope !23
        br label %loop
      read:
        %r = load i32, ptr %p, !noalias !23
        ret i32 %r
      }
      ]] .. DECLARATIONS)
    assert.matches("ret i32 %r", text, 1, true)
  end)
end)
