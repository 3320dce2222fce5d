local check = require "spec.support.check_pass"
local mp = require "moonpass"

-- Sums the squares below `limit`, with the test at the top.
local function counting(limit, words)
  words = words or {}
  return ([[
    define i32 @f(i32 %%n) %s {
    entry:
      br label %%test
    test:
      %%i = phi i32 [ 0, %%entry ], [ %%next, %%body ]
      %%sum = phi i32 [ %%n, %%entry ], [ %%new, %%body ]
      %%more = icmp ult i32 %%i, %s
      br i1 %%more, label %%body, label %%done
    body:
      %%square = mul i32 %%i, %%i
      %%new = add i32 %%sum, %%square
      %%next = add i32 %%i, 1
      br label %%test, !llvm.loop !0
    done:
      ret i32 %s
    }
    !0 = distinct !{!0, !{!"%s"}}]]):format(words.attributes or "", limit, words.result or "%sum",
    words.property or "none")
end

local function run(result, argument)
  return mp.parse(result.text):get "f":run(argument)
end

describe("loop-rotate", function()
  it("tests at the bottom, behind a guard, and takes the metadata along", function()
    local result = check("loop-rotate,simplifycfg", counting "%n")
    result:counts("icmp", 2):block "body":has "label %body, label %done, !llvm.loop !0"
    assert.are.same({ 0, 1, 18 }, { run(result, 0), run(result, 1), run(result, 4) })
    check("loop-rotate", result.text):is_unchanged()
  end)

  it("asks the policy", function()
    check(mp.passes.loop_rotate { should_rotate = function(c) return c.instructions < 2 end }, counting "%n")
      :is_unchanged()
  end)
end)

describe("loop-unroll", function()
  local PASSES = "loop-rotate,simplifycfg,loop-unroll,simplifycfg"

  it("leaves no loop where the count is small", function()
    for trips, sum in ipairs { 100, 101, 105, 114 } do
      assert.are.equal(sum, run(check(PASSES, counting(trips)):lacks "br ", 100))
    end
  end)

  it("leaves a loop whose count is large or unknown, or that asks to stay", function()
    check(PASSES, counting(1000)):has "phi"
    check(PASSES, counting "%n"):has "phi"
    check(PASSES, counting(3, { property = "llvm.loop.unroll.disable" })):has "phi"
  end)
end)

describe("loop-delete", function()
  it("removes an idle loop that must make progress", function()
    check("loop-delete", counting("%n", { result = 1, attributes = "mustprogress" })):lacks "phi"
    check("loop-delete", counting("%n", { result = 1, property = "llvm.loop.mustprogress" })):lacks "phi"
  end)

  it("keeps one that might be meant to run for ever, or whose result is used", function()
    check("loop-delete", counting("%n", { result = 1 })):is_unchanged()
    check("loop-delete", counting("%n", { attributes = "mustprogress" })):is_unchanged()
  end)

  -- The outer loop never ends unless %x holds, and only the inner one promises to.
  local function nest(inner)
    return [[
      define void @f(i1 %x, i1 %y) {
      entry:
        br label %outer
      outer:
        br i1 %x, label %done, label %inner
      inner:
        ]] .. inner .. [[

      done:
        ret void
      }
      !0 = distinct !{!0, !{!"llvm.loop.mustprogress"}}]]
  end

  it("does not take the promise of an inner loop that was folded away for the outer one's", function()
    for _, pass in ipairs { "instcombine", "gvn", "simplifycfg" } do
      check(pass .. ",loop-delete", nest "br i1 false, label %inner, label %outer, !llvm.loop !0")
        :has "br i1 %x":lacks "llvm.loop"
    end
  end)

  it("nor that of one of two loops that shared a header before they were rotated", function()
    check("loop-rotate,loop-delete", nest [[
      br i1 %y, label %endless, label %promising
    endless:
      br label %outer
    promising:
      br label %outer, !llvm.loop !0]]):has "br i1 %y"
  end)
end)

describe("a noalias scope that an unrolled loop opened", function()
  it("does not come to hold across the iterations of an outer loop", function()
    local text = [[
      @cell = global i32 0
      declare void @llvm.experimental.noalias.scope.decl(metadata)
      define i32 @f(ptr %to, i32 %n) {
      entry:
        br label %outer
      outer:
        %round = phi i32 [ 0, %entry ], [ %later, %next ]
        %first = icmp eq i32 %round, 0
        br label %inner
      inner:
        %i = phi i32 [ 0, %outer ], [ %j, %latch ]
        call void @llvm.experimental.noalias.scope.decl(metadata !0)
        %found = icmp eq i32 %i, 0
        br i1 %found, label %leave, label %latch
      latch:
        %j = add i32 %i, 1
        %more = icmp ult i32 %j, 2
        br i1 %more, label %inner, label %next
      leave:
        br i1 %first, label %write, label %read
      write:
        store i32 7, ptr %to, !noalias !0
        br label %next
      read:
        %v = load i32, ptr @cell, !alias.scope !0
        br label %next
      next:
        %r = phi i32 [ 0, %latch ], [ 0, %write ], [ %v, %read ]
        %later = add i32 %round, 1
        %again = icmp ult i32 %later, %n
        br i1 %again, label %outer, label %done
      done:
        ret i32 %r
      }
      define i32 @main() {
        %v = call i32 @f(ptr @cell, i32 2)
        ret i32 %v
      }
      !0 = !{!1}
      !1 = distinct !{!1, !2}
      !2 = distinct !{!2}]]
    local hoist_all = mp.passes.licm { should_hoist = function() return true end }
    local result = check({ "loop-unroll,simplifycfg", hoist_all }, text):lacks "scope.decl"
    assert.are.equal(7, mp.parse(result.text):get "main":run())
  end)
end)
