local check = require "spec.support.check_pass"
local mp = require "moonpass"
local TYPE_TAGS = require "spec.support.type_tags"

-- A loop whose header holds `always`, with `sometimes` under a condition.
local function loop(always, sometimes, extra)
  return ([[
    @g = global [4 x i32] zeroinitializer
    declare void @use(i32) nounwind willreturn memory(inaccessiblemem: write)
    define void @f(i32 %%n, i32 %%x, ptr %%p, ptr noalias %%q, ptr %%r) {
    entry:
      br label %%loop
    loop:
      %%i = phi i32 [ 0, %%entry ], [ %%next, %%latch ]
      %s
      %%odd = trunc i32 %%i to i1
      br i1 %%odd, label %%then, label %%latch
    then:
      %s
      br label %%latch
    latch:
      %%next = add i32 %%i, 1
      %%more = icmp ult i32 %%next, %%n
      br i1 %%more, label %%loop, label %%done
    done:
      ret void
    }
    %s]]):format(always, sometimes or "", extra or "")
end

local USE = "\ncall void @use(i32 %v)"

describe("licm", function()
  it("hoists a chain of invariant work", function()
    check("licm", loop("%a = mul i32 %x, %x\n%v = udiv i32 %n, %a" .. USE)):block "entry":has "mul":has "udiv"
  end)

  it("leaves what may trap unless it was sure to run", function()
    check("licm", loop("", "%v = udiv i32 %n, %x" .. USE)):is_unchanged()
    check("licm", loop("", "%v = load i32, ptr %p" .. USE)):is_unchanged()
    check("licm", loop("call void @effect(i32 0)\n%v = udiv i32 %n, %x" .. USE)):is_unchanged()
  end)

  it("drops the facts of a load that may not have run", function()
    check("licm", loop("", "%v = load i32, ptr @g, !noundef !{}, !invariant.load !{}" .. USE)):block "entry"
      :has "load":lacks "noundef":lacks "invariant"
    check("licm", loop("%v = load i32, ptr %p, !noundef !{}" .. USE)):block "entry":has "noundef"
  end)

  it("hoists a load only past stores that cannot touch it", function()
    check("licm", loop("%v = load i32, ptr %p" .. USE, "store i32 %i, ptr %q")):block "entry":has "load"
    check("licm", loop("%v = load i32, ptr %p" .. USE, "store i32 %i, ptr %r")):is_unchanged()
    check("licm", loop("%v = load i32, ptr @g" .. USE, "store i8 1, ptr getelementptr (i8, ptr @g, i64 3)"))
      :is_unchanged()
    check("licm", loop("%v = load i32, ptr %p" .. USE, "fence seq_cst")):is_unchanged()
    check("licm", loop("%v = load volatile i32, ptr %p" .. USE)):is_unchanged()
  end)

  it("does not trust a noalias scope across the iterations that open it", function()
    local opening = "call void @llvm.experimental.noalias.scope.decl(metadata !0)"
    check("licm", loop(opening .. "\n%v = load i32, ptr @g, !noalias !0" .. USE,
      "store i32 %i, ptr %p, !alias.scope !0", [[
      declare void @llvm.experimental.noalias.scope.decl(metadata)
      !0 = !{!1}
      !1 = distinct !{!1, !2}
      !2 = distinct !{!2}]])):is_unchanged()
  end)

  it("keeps a sum in a register", function()
    local sum = "%old = load i32, ptr @g\n%new = add i32 %old, %i\nstore i32 %new, ptr @g"
    local result = check("licm", loop(sum, "store i32 100, ptr @g"))
    result:block "entry":has "load"
    result:counts("store", 1):block "done":has "store"
    local m = mp.parse(result.text .. [[
      define i32 @main() {
        call void @f(i32 5, i32 0, ptr null, ptr null, ptr null)
        %v = load i32, ptr @g
        ret i32 %v
      }]])
    assert.are.equal(104, m:get "main":run())

    check("licm", loop("", sum)):block "then":has "store"
    check("licm", loop(sum, "call void @effect(i32 0)")):block "loop":has "store"
    check("licm", loop(sum, "%part = load i16, ptr @g")):block "loop":has "store"
    check(mp.passes.licm { promote = false }, loop(sum)):is_unchanged()
  end)

  it("makes a preheader only when something moves there", function()
    local text = [[
      define void @f(i1 %c, i32 %x) {
      entry:
        br i1 %c, label %loop, label %other
      other:
        br label %loop
      loop:
        %i = phi i32 [ 0, %entry ], [ 1, %other ], [ %next, %loop ]
        %step = mul i32 %x, %x
        %next = add i32 %i, %step
        br label %loop
      }]]
    check("licm", text):counts("phi", 2):block "loop":lacks "mul"
    check(mp.passes.licm { should_hoist = function() return false end }, text):is_unchanged()
  end)

  it("does not read a place that the loop only stores to", function()
    check("licm", loop "store i32 %i, ptr %q"):lacks "load":block "done":has "store i32 %i, ptr %q"
  end)

  describe("where memory may be reused for another type", function()
    local INT, FLOAT = "store i32 %i, ptr %p, !tbaa !0\n", "store float 2.0, ptr %r, !tbaa !1\n"
    local ELEMENT = "%element = getelementptr float, ptr %r, i32 %i\nstore float 2.0, ptr %element, !tbaa !1\n"
    local function tagged(always, sometimes)
      return check("licm", loop(always, sometimes, TYPE_TAGS))
    end

    it("keeps the order of the stores that it moves out", function()
      assert.matches("store i32.*store float", tagged(INT .. FLOAT):block "done".body)
    end)

    it("moves no store past a write that can be the last", function()
      tagged(INT .. FLOAT, INT):is_unchanged()
      tagged(INT, FLOAT):is_unchanged()
      tagged(INT .. ELEMENT):is_unchanged()
      tagged(INT .. "call void @llvm.memset.p0.i64(ptr %r, i8 0, i64 4, i1 false), !tbaa !1"):is_unchanged()
    end)

    it("moves one past earlier writes, and later reads", function()
      tagged(ELEMENT .. INT):block "done":has "store i32"
      tagged(INT, "%v = load float, ptr %r, !tbaa !1"):block "done":has "store i32"
    end)
  end)

  it("does not speculate a load whose address left its object on the way", function()
    local function steps(first, second)
      return (loop(("%%far = getelementptr inbounds i8, ptr %%cell, i64 %d\n"
        .. "%%near = getelementptr inbounds i8, ptr %%far, i64 %d"):format(first, second),
        "%v = load i32, ptr %near\n call void @use(i32 %v)"):gsub("entry:", "%0 %%cell = alloca [4 x i32]"))
    end
    check("licm", steps(4, 4)):block "entry":has "load"
    check("licm", steps(100, -96)):block "then":has "load"
    check("licm", steps(-4, 8)):block "then":has "load"
  end)
end)
