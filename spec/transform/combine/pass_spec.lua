local mp = require "moonpass"
local combine = require "spec.support.combine"
local ir = require "spec.support.ir"

local product = [[
  define i8 @f(i1 %c, i8 %x, i8 %y) {
    %m = mul i8 %x, %y
    br i1 %c, label %yes, label %no
  yes:
    ret i8 %m
  no:
    ret i8 0
  }
]]

describe("the instcombine pass", function()
  it("names the rules that undo each other, and no other", function()
    local rules = mp.rules.parse [[
      rule once: mul %x, %y => udiv %x, %y
      rule there: udiv %x, %y => urem %x, %y
      rule back: urem %x, %y => udiv %x, %y
    ]]
    local ok, message = pcall(ir.optimize, { mp.passes.instcombine { rules = rules } }, product)
    assert.is_false(ok)
    assert.matches("ran out of fuel in @f", message)
    assert.matches("there", message)
    assert.matches("back", message)
    assert.not_matches("once", message)
  end)

  it("stops a rule that makes the code grow for ever", function()
    local rules = mp.rules.parse "rule grow: mul %x, %y => mul (udiv %x, %y), %y"
    assert.error_matches(function() ir.optimize({ mp.passes.instcombine { rules = rules } }, product) end, "grow")
  end)

  it("leaves computations in place without `sink`", function()
    combine.keeps(product, { sink = false })
  end)

  it("stops after `max_rewrites`", function()
    combine.gives([[
      define i8 @f() {
        %a = add i8 1, 2
        %b = mul i8 %a, 5
        ret i8 %b
      }
    ]], [[
      %b = mul i8 3, 5
      ret i8 %b
    ]], { max_rewrites = 1 })
  end)

  it("counts what it did", function()
    local _, report = ir.optimize("instcombine", product)
    assert.equal(1, report.passes.instcombine.counters.sunk)
  end)

  it("has nothing left to do on a second run", function()
    local once = ir.optimize("instcombine", [[
      define i32 @f(ptr %p, i8 %x, i1 %c) {
        %a = alloca i32
        %w = zext i8 %x to i32
        store i32 %w, ptr %a
        %v = load i32, ptr %a
        %big = icmp sgt i32 %v, 300
        br i1 %big, label %dead, label %join
      dead:
        store i32 1, ptr %p
        br label %join
      join:
        %k = phi i32 [ 4, %0 ], [ %w, %dead ]
        %r = mul i32 %v, %k
        ret i32 %r
      }
    ]])
    assert.equal(0, ir.count(once, "store"))
    assert.equal(1, ir.count(once, "shl nuw nsw i32 %%w, 2"))
    assert.equal(once, (ir.optimize("instcombine", once)))
  end)

  it("survives types and terminators that it has no use for", function()
    local after = ir.optimize("instcombine", [[
      declare void @g()
      declare i32 @personality(...)
      define i1000 @f(i1000 %x, <vscale x 2 x i64> %v, ptr addrspace(3) %p) personality ptr @personality {
        %a = and i1000 %x, 255
        %b = lshr i1000 %a, 3
        %e = extractelement <vscale x 2 x i64> %v, i32 7
        %q = getelementptr <vscale x 2 x i64>, ptr addrspace(3) %p, i64 %e
        store <vscale x 2 x i64> %v, ptr addrspace(3) %q
        br i1 true, label %done, label %try
      try:
        invoke void @g() to label %done unwind label %dispatch
      dispatch:
        %switch = catchswitch within none [ label %handler ] unwind to caller
      handler:
        %pad = catchpad within %switch []
        catchret from %pad to label %done
      done:
        ret i1000 %b
      }
    ]])
    assert.equal(0, ir.count(ir.through_llvm(after), "catch"))
    assert.equal(1, ir.count(after, "store <vscale"))
  end)

  it("gives the same code with debug records", function()
    local plain = [[
      define i8 @f(i8 %x) {
        %o = or i8 %x, 64
        %a = add i8 %o, 3
        RECORD
        %r = and i8 %a, 15
        ret i8 %r
      }
    ]]
    local record = "    #dbg_value(i8 %%a, !{}, !DIExpression(), !{})\n"
    local with = ir.optimize("instcombine", (plain:gsub("RECORD", record)))
    assert.equal(ir.optimize("instcombine", (plain:gsub("RECORD", ""))), (with:gsub("[^\n]*#dbg[^\n]*\n", "")))
    assert.matches("#dbg_value%(i8 poison", with)
  end)
end)
