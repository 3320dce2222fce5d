local combine = require "spec.support.combine"

describe("instcombine on lanes, addresses and classes:", function()
  it("blends one operation with two constants", function()
    combine.gives([[
      define <4 x i32> @f(<4 x i32> %v) {
        %a = add nsw <4 x i32> %v, <i32 1, i32 2, i32 3, i32 4>
        %b = add <4 x i32> %v, <i32 5, i32 6, i32 7, i32 8>
        %r = shufflevector <4 x i32> %a, <4 x i32> %b, <4 x i32> <i32 0, i32 5, i32 2, i32 7>
        ret <4 x i32> %r
      }
    ]], [[
      %r = add <4 x i32> %v, <i32 1, i32 6, i32 3, i32 8>
      ret <4 x i32> %r
    ]])
  end)

  it("blends an operation with its own operand", function()
    combine.gives([[
      define <4 x i32> @f(<4 x i32> %v) {
        %a = mul <4 x i32> %v, <i32 3, i32 5, i32 7, i32 9>
        %r = shufflevector <4 x i32> %a, <4 x i32> %v, <4 x i32> <i32 0, i32 5, i32 2, i32 7>
        ret <4 x i32> %r
      }
    ]], [[
      %r = mul <4 x i32> %v, <i32 3, i32 1, i32 7, i32 1>
      ret <4 x i32> %r
    ]])
  end)

  it("builds a vector in the order that a shuffle wants", function()
    combine.gives([[
      define <2 x i8> @f(i8 %x, i8 %y) {
        %a = insertelement <2 x i8> poison, i8 %x, i64 0
        %b = insertelement <2 x i8> %a, i8 %y, i64 1
        %c = xor <2 x i8> %b, <i8 1, i8 2>
        %r = shufflevector <2 x i8> %c, <2 x i8> poison, <2 x i32> <i32 1, i32 0>
        ret <2 x i8> %r
      }
    ]], [[
      %1 = insertelement <2 x i8> poison, i8 %x, i64 1
      %2 = insertelement <2 x i8> %1, i8 %y, i64 0
      %r = xor <2 x i8> %2, <i8 2, i8 1>
      ret <2 x i8> %r
    ]])
  end)

  it("shuffles before it extends", function()
    combine.gives([[
      define <2 x i16> @f(<2 x i8> %v, <2 x i8> %w) {
        %a = sext <2 x i8> %v to <2 x i16>
        %b = sext <2 x i8> %w to <2 x i16>
        %r = shufflevector <2 x i16> %a, <2 x i16> %b, <2 x i32> <i32 1, i32 2>
        ret <2 x i16> %r
      }
    ]], [[
      %1 = shufflevector <2 x i8> %v, <2 x i8> %w, <2 x i32> <i32 1, i32 2>
      %r = sext <2 x i8> %1 to <2 x i16>
      ret <2 x i16> %r
    ]])
  end)

  it("reduces a permuted vector as it is", function()
    combine.gives([[
      define i8 @f(<2 x i8> %v) {
        %s = shufflevector <2 x i8> %v, <2 x i8> poison, <2 x i32> <i32 1, i32 0>
        %r = call i8 @llvm.vector.reduce.add.v2i8(<2 x i8> %s)
        ret i8 %r
      }
    ]], [[
      %r = call i8 @llvm.vector.reduce.add.v2i8(<2 x i8> %v)
      ret i8 %r
    ]])
  end)

  it("reverses and reduces constants", function()
    combine.gives([[
      define i8 @f() {
        %v = call <3 x i8> @llvm.vector.reverse.v3i8(<3 x i8> <i8 3, i8 -5, i8 7>)
        %first = extractelement <3 x i8> %v, i64 0
        %least = call i8 @llvm.vector.reduce.smin.v3i8(<3 x i8> %v)
        %r = mul i8 %first, %least
        ret i8 %r
      }
    ]], [[
      ret i8 -35
    ]])
  end)

  it("freezes the lanes of a constant", function()
    combine.gives([[
      define <2 x i8> @f() {
        %r = freeze <2 x i8> <i8 poison, i8 4>
        ret <2 x i8> %r
      }
    ]], [[
      ret <2 x i8> <i8 0, i8 4>
    ]])
  end)

  it("takes a lane of a scalar by a shift", function()
    combine.gives([[
      define i8 @f(i32 %x) {
        %v = bitcast i32 %x to <4 x i8>
        %r = extractelement <4 x i8> %v, i64 1
        ret i8 %r
      }
    ]], [[
      %1 = lshr i32 %x, 8
      %r = trunc i32 %1 to i8
      ret i8 %r
    ]])
  end)

  it("counts such lanes from the top on a big-endian target", function()
    combine.gives([[
      target datalayout = "E"
      define i8 @f(i32 %x) {
        %v = bitcast i32 %x to <4 x i8>
        %r = extractelement <4 x i8> %v, i64 1
        ret i8 %r
      }
    ]], [[
      %1 = lshr i32 %x, 16
      %r = trunc i32 %1 to i8
      ret i8 %r
    ]])
  end)

  it("loads only the member that is used", function()
    combine.gives([[
      define i32 @f(ptr %p) {
        %s = load { i8, i32 }, ptr %p, align 8
        %r = extractvalue { i8, i32 } %s, 1
        ret i32 %r
      }
    ]], [[
      %1 = getelementptr inbounds i8, ptr %p, i64 4
      %r = load i32, ptr %1, align 4
      ret i32 %r
    ]])
  end)

  it("compares the bases of two equal steps", function()
    combine.gives([[
      define i1 @f(ptr %p, ptr %q, i64 %i) {
        %a = getelementptr i32, ptr %p, i64 %i
        %b = getelementptr i32, ptr %q, i64 %i
        %r = icmp eq ptr %a, %b
        ret i1 %r
      }
    ]], [[
      %r = icmp eq ptr %p, %q
      ret i1 %r
    ]])
  end)

  it("does not order them so if they may wrap", function()
    combine.keeps([[
      define i1 @f(ptr %p, ptr %q, i64 %i) {
        %a = getelementptr i32, ptr %p, i64 %i
        %b = getelementptr i32, ptr %q, i64 %i
        %r = icmp ult ptr %a, %b
        ret i1 %r
      }
    ]])
  end)

  it("compares pointers in place of their addresses", function()
    combine.gives([[
      define i1 @f(ptr %p, ptr %q) {
        %a = ptrtoint ptr %p to i64
        %b = ptrtoint ptr %q to i64
        %r = icmp ult i64 %a, %b
        ret i1 %r
      }
    ]], [[
      %r = icmp ult ptr %p, %q
      ret i1 %r
    ]])
  end)

  it("subtracts the offsets from one base", function()
    combine.gives([[
      define i64 @f(ptr %p, i64 %i, i64 %j) {
        %a = getelementptr i8, ptr %p, i64 %i
        %b = getelementptr i8, ptr %p, i64 %j
        %x = ptrtoint ptr %a to i64
        %y = ptrtoint ptr %b to i64
        %r = sub i64 %x, %y
        ret i64 %r
      }
    ]], [[
      %r = sub i64 %i, %j
      ret i64 %r
    ]])
  end)

  it("takes an offset from null as a number", function()
    combine.gives([[
      define i64 @f(i64 %i) {
        %a = getelementptr i32, ptr null, i64 %i
        %r = ptrtoint ptr %a to i64
        ret i64 %r
      }
    ]], [[
      %r = mul i64 %i, 4
      ret i64 %r
    ]])
  end)

  it("tests the class of a negated float on its operand", function()
    combine.gives([[
      define i1 @f(double %x) {
        %n = fneg double %x
        %r = call i1 @llvm.is.fpclass.f64(double %n, i32 512)
        ret i1 %r
      }
    ]], [[
      %r = fcmp oeq double %x, 0xFFF0000000000000
      ret i1 %r
    ]])
  end)

  it("tests a converted integer before its conversion", function()
    combine.gives([[
      define i1 @f(i32 %x) {
        %f = sitofp i32 %x to double
        %n = fneg double %f
        %r = call i1 @llvm.is.fpclass.f64(double %n, i32 256)
        ret i1 %r
      }
    ]], [[
      %r = icmp slt i32 %x, 0
      ret i1 %r
    ]])
  end)

  it("makes a test of a character a test of a range", function()
    combine.gives([[
      declare i32 @isdigit(i32)
      define i32 @f(i32 %c) {
        %r = call i32 @isdigit(i32 %c)
        ret i32 %r
      }
    ]], [[
      %1 = add i32 %c, -48
      %2 = icmp ult i32 %1, 10
      %r = zext i1 %2 to i32
      ret i32 %r
    ]])
  end)

  it("sizes an object by its allocator's attribute", function()
    combine.gives([[
      declare ptr @grid(i64, i8, i64) allocsize(0, 2)
      define i64 @f() {
        %p = call ptr @grid(i64 3, i8 0, i64 5)
        %r = call i64 @llvm.objectsize.i64.p0(ptr %p, i1 false, i1 true, i1 false)
        ret i64 %r
      }
    ]], [[
      %p = call ptr @grid(i64 3, i8 0, i64 5)
      ret i64 15
    ]])
  end)

  it("drops the check of a copy that fits", function()
    combine.prints([[
      target triple = "x86_64-unknown-linux-gnu"
      declare ptr @__memcpy_chk(ptr, ptr, i64, i64)
      define ptr @f(ptr %p, ptr %q) {
        %r = call ptr @__memcpy_chk(ptr %p, ptr %q, i64 9, i64 16)
        ret ptr %r
      }
    ]], [[
      call void @llvm.memcpy.p0.p0.i64(ptr %p, ptr %q, i64 9, i1 false)
      ret ptr %p
    ]])
  end)

  it("keeps the check of one that does not", function()
    combine.keeps([[
      target triple = "x86_64-unknown-linux-gnu"
      declare ptr @__memcpy_chk(ptr, ptr, i64, i64)
      define ptr @f(ptr %p, ptr %q) {
        %r = call ptr @__memcpy_chk(ptr %p, ptr %q, i64 17, i64 16)
        ret ptr %r
      }
    ]])
  end)
end)
