-- Functions that a pass may change for a reason that the interpreter does not otherwise notice.
local mp = require "moonpass"

local function optimized(passes, text)
  local before, after = mp.parse(text), mp.parse(text)
  assert.is_true(mp.pipeline(passes):run(after, { check = true }).changed)
  local comparison = mp.compare(before:get "f", after:get "f", { runs = 400 })
  assert.is_nil(comparison.mismatch)
  return comparison, tostring(after)
end

local STORES = [[
  define internal i32 @stores(ptr noalias %a, ptr noalias %b) {
    store i32 1, ptr %a
    store i32 2, ptr %b
    %r = load i32, ptr %a
    ret i32 %r
  }
]]

describe("--check raises no alarm", function()
  it("where a call has the wrong convention", function()
    local comparison, text = optimized("instcombine", [[
      define fastcc i32 @g() { ret i32 1 }
      define i32 @f() { %r = call i32 @g()  ret i32 %r }]])
    assert.not_matches("call", text)
    assert.equal(0, comparison.compared)
    assert.error_matches(function()
      mp.parse "define fastcc void @g() { ret void } define void @f() { call void @g()  ret void }":get "f":run()
    end, "another convention")
  end)

  for _, body in ipairs {
    "%r = fmul double 0x0000000000000001, 4.0", "%r = fmul double 0x0010000000000000, 0.5",
    "%r = call double @llvm.canonicalize.f64(double 0x0000000000000001)",
  } do
    it("where a subnormal number is flushed: " .. body, function()
      local text = ('define double @f() "denormal-fp-math"="preserve-sign" { %s  ret double %%r }'):format(body)
      assert.matches("ret double 0.0", select(2, optimized("instcombine", text)), 1, true)
      local flushed = mp.parse "define double @f() { ret double 0.0 }":get "f"
      assert.is_table(mp.compare(mp.parse((text:gsub("preserve%-sign", "ieee"))):get "f", flushed).mismatch)
    end)
  end

  it("where made-up numbers break a callee's noalias, or its scopes once it is inlined", function()
    local text = STORES .. [[
      define i32 @f(ptr %p, i64 %n) {
        %q = getelementptr i32, ptr %p, i64 %n
        %r = call i32 @stores(ptr %p, ptr %q)
        ret i32 %r
      }]]
    for _, passes in ipairs { "inline,gvn", "gvn,inline" } do
      local comparison, written = optimized(passes, text)
      assert.is_true(comparison.compared > 20)
      assert.not_matches("load", written)
    end
  end)

  it("where a noalias argument is a global, or is in memory too", function()
    for _, other in ipairs { "@g", "%p" } do
      optimized("gvn,inline", ([[
        @g = global i32 0
        define internal i32 @callee(ptr noalias %a, ptr %slot) {
          %b = load ptr, ptr %slot
          store i32 1, ptr %a
          store i32 2, ptr %b
          %r = load i32, ptr %a
          ret i32 %r
        }
        define i32 @f(ptr %p, ptr %slot) {
          store ptr OTHER, ptr %slot
          %r = call i32 @callee(ptr OTHER, ptr %slot)
          ret i32 %r
        }]]):gsub("OTHER", { OTHER = other }) .. "")
    end
  end)

  it("where made-up numbers give one byte two types", function()
    optimized("gvn", [[
      define i32 @f(ptr %p, i64 %n) {
        %q = getelementptr float, ptr %p, i64 %n
        store i32 1, ptr %p, !tbaa !3
        store float 2.0, ptr %q, !tbaa !4
        %r = load i32, ptr %p, !tbaa !3
        ret i32 %r
      }
      !0 = !{}
      !1 = !{!"int", !0}
      !2 = !{!"float", !0}
      !3 = !{!1, !1, i64 0}
      !4 = !{!2, !2, i64 0}]])
  end)

  it("where a function that writes nothing gives new objects", function()
    optimized("gvn", [[
      declare noalias ptr @fresh() memory(none)
      define i32 @f() {
        %a = call ptr @fresh()
        %b = call ptr @fresh()
        store i32 1, ptr %a
        store i32 2, ptr %b
        %r = load i32, ptr %a
        ret i32 %r
      }]])
  end)

  it("where a pointer strays into a neighbour that the pass removes", function()
    optimized("dse,dce", [[
      define i8 @f(i8 %n) {
        %own = alloca [16 x i8]
        %neighbour = alloca [4096 x i8]
        call void @llvm.memset.p0.i64(ptr %neighbour, i8 1, i64 4096, i1 false)
        %stray = getelementptr i8, ptr %own, i64 2000
        %r = load i8, ptr %stray
        ret i8 %r
      }]])
  end)

  it("where an unknown function writes through the second way to a noalias argument", function()
    optimized("gvn,inline", [[
      declare void @change(ptr)
      define internal i32 @callee(ptr noalias %a, ptr %b) {
        %old = load i32, ptr %a
        call void @change(ptr %b)
        %new = load i32, ptr %a
        %r = sub i32 %new, %old
        ret i32 %r
      }
      define i32 @f() {
        %x = alloca i32
        store i32 0, ptr %x
        %r = call i32 @callee(ptr %x, ptr %x)
        ret i32 %r
      }]])
  end)

  for name, body in pairs {
    ["one object is two noalias arguments that are only read"] = "%r = call i32 @sum(ptr %p, ptr %p)",
    ["it is written once that call is over"] = "%r = call i32 @sum(ptr %p, ptr %p)  store i32 1, ptr %p",
    ["a noalias argument is a global that is only read"] = "%r = call i32 @sum(ptr %p, ptr @g)",
    ["one byte is only read as two types"] = "load float, ptr %p, !tbaa !4  %r = load i32, ptr %p, !tbaa !3",
  } do
    it("but still notices a mistake where " .. name, function()
      local text = [[
        @g = global i32 7
        define i32 @sum(ptr noalias %a, ptr noalias %b) {
          %x = load i32, ptr %a
          %y = load i32, ptr %b
          %r = add i32 %x, %y
          ret i32 %r
        }
        define i32 @f(ptr %p) { ]] .. body .. [[  %s = add i32 %r, 1  ret i32 %s }
        !0 = !{}
        !1 = !{!"int", !0}
        !2 = !{!"float", !0}
        !3 = !{!1, !1, i64 0}
        !4 = !{!2, !2, i64 0}]]
      local wrong = mp.parse((text:gsub("%%r, 1", "%%r, 2")))
      assert.is_table(mp.compare(mp.parse(text):get "f", wrong:get "f").mismatch)
    end)
  end

  it("but still notices a mistake where noalias is kept", function()
    local text = STORES .. "define i32 @f(ptr %p, ptr %q) { %r = call i32 @stores(ptr %p, ptr %q)  ret i32 %r }"
    local wrong = mp.parse "define i32 @f(ptr %p, ptr %q) { ret i32 1 }"
    assert.is_table(mp.compare(mp.parse(text):get "f", wrong:get "f").mismatch)
  end)
end)
