-- luacheck: no max string line length
local combine = require "spec.support.combine"

describe("instcombine on intrinsics:", function()
  describe("memory intrinsics", function()
    it("drops an empty copy and a copy onto itself", function()
      combine.gives([[
        define void @f(ptr %p, ptr %q) {
          call void @llvm.memcpy.p0.p0.i64(ptr %p, ptr %q, i64 0, i1 false)
          call void @llvm.memmove.p0.p0.i64(ptr %p, ptr %p, i64 9, i1 false)
          ret void
        }
      ]], [[
        ret void
      ]])
    end)

    it("keeps a volatile copy onto itself", function()
      combine.keeps([[
        define void @f(ptr %p) {
          call void @llvm.memmove.p0.p0.i64(ptr %p, ptr %p, i64 9, i1 true)
          ret void
        }
      ]])
    end)

    it("makes a small copy a load and a store, with its volatility and address spaces", function()
      combine.gives([[
        define void @f(ptr addrspace(1) %p, ptr %q) {
          call void @llvm.memmove.p1.p0.i64(ptr addrspace(1) align 2 %p, ptr %q, i64 4, i1 true)
          ret void
        }
      ]], [[
        %1 = load volatile i32, ptr %q, align 1
        store volatile i32 %1, ptr addrspace(1) %p, align 2
        ret void
      ]])
    end)

    it("makes a small fill a store", function()
      combine.gives([[
        define void @f(ptr %p) {
          call void @llvm.memset.p0.i64(ptr %p, i8 1, i64 2, i1 false)
          ret void
        }
      ]], [[
        store i16 257, ptr %p, align 1
        ret void
      ]])
    end)

    it("makes a small fill with a variable a store", function()
      combine.gives([[
        define void @f(ptr %p, i8 %x) {
          call void @llvm.memset.p0.i64(ptr %p, i8 %x, i64 2, i1 true)
          ret void
        }
      ]], [[
        %1 = zext i8 %x to i16
        %2 = mul nuw i16 %1, 257
        store volatile i16 %2, ptr %p, align 1
        ret void
      ]])
    end)

    it("raises the alignment of a global that is defined here", function()
      combine.gives([[
        @g = internal global [8 x i8] zeroinitializer, align 1
        define i32 @f() {
          %v = load i32, ptr @g, align 1
          ret i32 %v
        }
      ]], [[
        %v = load i32, ptr @g, align 4
        ret i32 %v
      ]])
    end)

    it("keeps the alignment of a global that is defined elsewhere", function()
      combine.keeps([[
        @g = external global [8 x i8], align 1
        define i32 @f() {
          %v = load i32, ptr @g, align 1
          ret i32 %v
        }
      ]])
    end)

    it("passes on a known alignment, and copies rather than moves from a constant", function()
      combine.gives([[
        @c = constant [24 x i8] zeroinitializer, align 8
        define void @f(ptr align 16 %p) {
          call void @llvm.memmove.p0.p0.i64(ptr %p, ptr @c, i64 24, i1 false)
          ret void
        }
      ]], [[
        call void @llvm.memcpy.p0.p0.i64(ptr align 16 %p, ptr align 8 @c, i64 24, i1 false)
        ret void
      ]])
    end)

    it("makes a masked access with a full mask a plain one", function()
      combine.gives([[
        define <2 x i32> @f(ptr %p) {
          %v = call <2 x i32> @llvm.masked.load.v2i32.p0(ptr align 4 %p, <2 x i1> splat (i1 true), <2 x i32> poison)
          ret <2 x i32> %v
        }
      ]], [[
        %v = load <2 x i32>, ptr %p, align 4
        ret <2 x i32> %v
      ]])
    end)
  end)

  describe("objectsize", function()
    it("measures a global, an alloca and an allocation through constant offsets", function()
      combine.gives([[
        @g = global [10 x i8] zeroinitializer
        declare ptr @calloc(i64, i64)
        declare void @use(i64, i64, i64)
        define void @f() {
          %a = alloca [7 x i8]
          %h = call ptr @calloc(i64 4, i64 5)
          %h3 = getelementptr i8, ptr %h, i64 3
          %x = call i64 @llvm.objectsize.i64.p0(ptr @g, i1 false, i1 false, i1 false)
          %y = call i64 @llvm.objectsize.i64.p0(ptr %a, i1 true, i1 false, i1 false)
          %z = call i64 @llvm.objectsize.i64.p0(ptr %h3, i1 false, i1 false, i1 false)
          call void @use(i64 %x, i64 %y, i64 %z)
          ret void
        }
      ]], [[
        call void @use(i64 10, i64 7, i64 17)
        ret void
      ]])
    end)

    it("leaves an unknown size alone", function()
      combine.keeps([[
        define i64 @f(ptr %p) {
          %n = call i64 @llvm.objectsize.i64.p0(ptr %p, i1 false, i1 false, i1 false)
          ret i64 %n
        }
      ]])
    end)
  end)

  describe("integer intrinsics", function()
    it("cancels two byte swaps, also through a trunc", function()
      combine.gives([[
        define i16 @f(i32 %x) {
          %a = call i32 @llvm.bswap.i32(i32 %x)
          %t = trunc i32 %a to i16
          %b = call i16 @llvm.bswap.i16(i16 %t)
          ret i16 %b
        }
      ]], [[
        %1 = lshr i32 %x, 16
        %b = trunc nuw i32 %1 to i16
        ret i16 %b
      ]], combine.with_rules)
    end)

    it("folds powi by 0, 1 and -1", function()
      combine.gives([[
        define double @f(double %x) {
          %a = call double @llvm.powi.f64.i32(double %x, i32 1)
          %b = call double @llvm.powi.f64.i32(double %a, i32 -1)
          %c = call double @llvm.powi.f64.i32(double %x, i32 0)
          %r = fdiv double %c, %b
          ret double %r
        }
      ]], [[
        %b = fdiv double 1.000000e+00, %x
        %r = fdiv double 1.000000e+00, %b
        ret double %r
      ]], combine.with_rules)
    end)

    it("counts zeros from known bits", function()
      combine.gives([[
        define i8 @f(i8 %x) {
          %s = shl i8 %x, 3
          %o = or i8 %s, 8
          %n = call i8 @llvm.cttz.i8(i8 %o, i1 false)
          ret i8 %n
        }
      ]], [[
        ret i8 3
      ]])
    end)

    it("drops an overflow check that ranges rule out", function()
      combine.gives([[
        define { i8, i1 } @f(i8 range(i8 0, 100) %x) {
          %r = call { i8, i1 } @llvm.uadd.with.overflow.i8(i8 7, i8 %x)
          ret { i8, i1 } %r
        }
      ]], [[
        %1 = add nuw nsw i8 %x, 7
        %r = insertvalue { i8, i1 } { i8 poison, i1 false }, i8 %1, 0
        ret { i8, i1 } %r
      ]])
    end)

    it("knows an overflow that ranges prove", function()
      combine.gives([[
        define { i8, i1 } @f(i8 range(i8 100, 120) %x) {
          %r = call { i8, i1 } @llvm.smul.with.overflow.i8(i8 %x, i8 2)
          ret { i8, i1 } %r
        }
      ]], [[
        %1 = mul nuw i8 %x, 2
        %r = insertvalue { i8, i1 } { i8 poison, i1 true }, i8 %1, 0
        ret { i8, i1 } %r
      ]])
    end)

    it("chooses an undef operand so that nothing overflows", function()
      combine.gives([[
        define { i8, i1 } @f(i8 %x) {
          %r = call { i8, i1 } @llvm.sadd.with.overflow.i8(i8 %x, i8 undef)
          ret { i8, i1 } %r
        }
      ]], [[
        ret { i8, i1 } { i8 -1, i1 false }
      ]])
    end)

    it("tests a range where only the overflow flag is used", function()
      combine.gives([[
        define i1 @f(i8 %x) {
          %r = call { i8, i1 } @llvm.umul.with.overflow.i8(i8 %x, i8 10)
          %o = extractvalue { i8, i1 } %r, 1
          ret i1 %o
        }
      ]], [[
        %o = icmp ugt i8 %x, 25
        ret i1 %o
      ]])
    end)
  end)

  describe("target intrinsics", function()
    it("raises an alloca's alignment to make lvx and stvx plain accesses", function()
      combine.prints([[
        declare <4 x i32> @llvm.ppc.altivec.lvx(ptr)
        declare void @llvm.ppc.altivec.stvxl(<4 x i32>, ptr)
        declare void @fill(ptr)
        define void @f(ptr align 16 %p) {
          %a = alloca [16 x i8], align 1
          call void @fill(ptr %a)
          %v = call <4 x i32> @llvm.ppc.altivec.lvx(ptr %a)
          call void @llvm.ppc.altivec.stvxl(<4 x i32> %v, ptr %p)
          ret void
        }
      ]], [[
        %a = alloca [16 x i8], align 16
        call void @fill(ptr %a)
        %v = load <4 x i32>, ptr %a, align 16
        store <4 x i32> %v, ptr %p, align 16
        ret void
      ]])
    end)

    it("keeps lvx of an address that may be unaligned", function()
      combine.keeps([[
        declare <4 x i32> @llvm.ppc.altivec.lvx(ptr)
        define <4 x i32> @f(ptr %p) {
          %v = call <4 x i32> @llvm.ppc.altivec.lvx(ptr %p)
          ret <4 x i32> %v
        }
      ]])
    end)

    it("makes vperm a shuffle on a big-endian target", function()
      combine.prints([[
        target datalayout = "E"
        declare <4 x i32> @llvm.ppc.altivec.vperm(<4 x i32>, <4 x i32>, <16 x i8>)
        define <4 x i32> @f(<4 x i32> %a, <4 x i32> %b) {
          %v = call <4 x i32> @llvm.ppc.altivec.vperm(<4 x i32> %a, <4 x i32> %b, <16 x i8> splat (i8 33))
          ret <4 x i32> %v
        }
      ]], [[
        %1 = bitcast <4 x i32> %a to <16 x i8>
        %2 = shufflevector <16 x i8> %1, <16 x i8> poison, <16 x i32> <i32 1, i32 1, i32 1, i32 1, i32 1, i32 1, i32 1, i32 1, i32 1, i32 1, i32 1, i32 1, i32 1, i32 1, i32 1, i32 1>
        %v = bitcast <16 x i8> %2 to <4 x i32>
        ret <4 x i32> %v
      ]])
    end)

    it("makes vperm a shuffle on a little-endian target", function()
      combine.prints([[
        declare <4 x i32> @llvm.ppc.altivec.vperm(<4 x i32>, <4 x i32>, <16 x i8>)
        define <4 x i32> @f(<4 x i32> %a, <4 x i32> %b) {
          %v = call <4 x i32> @llvm.ppc.altivec.vperm(<4 x i32> %a, <4 x i32> %b, <16 x i8> splat (i8 33))
          ret <4 x i32> %v
        }
      ]], [[
        %1 = bitcast <4 x i32> %a to <16 x i8>
        %2 = shufflevector <16 x i8> %1, <16 x i8> poison, <16 x i32> <i32 14, i32 14, i32 14, i32 14, i32 14, i32 14, i32 14, i32 14, i32 14, i32 14, i32 14, i32 14, i32 14, i32 14, i32 14, i32 14>
        %v = bitcast <16 x i8> %2 to <4 x i32>
        ret <4 x i32> %v
      ]])
    end)

    it("makes loadu and storeu unaligned accesses", function()
      combine.prints([[
        declare <4 x float> @llvm.x86.sse.loadu.ps(ptr)
        declare void @llvm.x86.sse.storeu.ps(ptr, <4 x float>)
        define void @f(ptr %p, ptr %q) {
          %v = call <4 x float> @llvm.x86.sse.loadu.ps(ptr %p)
          call void @llvm.x86.sse.storeu.ps(ptr %q, <4 x float> %v)
          ret void
        }
      ]], [[
        %v = load <4 x float>, ptr %p, align 1
        store <4 x float> %v, ptr %q, align 1
        ret void
      ]])
    end)

    it("demands only lane 0 for cvttss2si", function()
      combine.prints([[
        declare i32 @llvm.x86.sse.cvttss2si(<4 x float>)
        define i32 @f(<4 x float> %v, float %x) {
          %w = insertelement <4 x float> %v, float %x, i32 2
          %r = call i32 @llvm.x86.sse.cvttss2si(<4 x float> %w)
          ret i32 %r
        }
      ]], [[
        %r = call i32 @llvm.x86.sse.cvttss2si(<4 x float> %v)
        ret i32 %r
      ]])
    end)
  end)

  describe("the stack", function()
    it("drops a restore that follows its save, or that a return makes useless", function()
      combine.gives([[
        declare void @use(ptr)
        define void @f(i32 %n) {
          %s = call ptr @llvm.stacksave.p0()
          call void @llvm.stackrestore.p0(ptr %s)
          %t = call ptr @llvm.stacksave.p0()
          %a = alloca i8, i32 %n
          call void @use(ptr %a)
          call void @llvm.stackrestore.p0(ptr %t)
          ret void
        }
      ]], [[
        %a = alloca i8, i32 %n, align 1
        call void @use(ptr %a)
        ret void
      ]])
    end)

    it("drops a restore that another one follows", function()
      combine.gives([[
        declare void @use(ptr)
        define void @f(ptr %s, ptr %t) {
          call void @llvm.stackrestore.p0(ptr %s)
          call void @llvm.stackrestore.p0(ptr %t)
          call void @use(ptr null)
          ret void
        }
      ]], [[
        call void @llvm.stackrestore.p0(ptr %t)
        call void @use(ptr null)
        ret void
      ]])
    end)

    it("keeps a restore that frees an alloca before a call", function()
      combine.keeps([[
        declare void @use(ptr)
        define void @f(i32 %n) {
          %s = call ptr @llvm.stacksave.p0()
          %a = alloca i8, i32 %n
          call void @use(ptr %a)
          call void @llvm.stackrestore.p0(ptr %s)
          call void @use(ptr null)
          ret void
        }
      ]])
    end)
  end)
end)
