-- luacheck: no max string line length
local combine = require "spec.support.combine"

describe("instcombine on scalars:", function()
  describe("known and demanded bits", function()
    it("drops operations on bits that nothing reads", function()
      combine.gives([[
        define i8 @f(i32 %x) {
          %o = or i32 %x, 256
          %m = and i32 %o, 511
          %t = trunc i32 %m to i8
          ret i8 %t
        }
      ]], [[
        %t = trunc i32 %x to i8
        ret i8 %t
      ]])
    end)

    it("infers flags, and prefers unsigned operations", function()
      combine.gives([[
        define i64 @f(i32 range(i32 0, 100) %x) {
          %a = add i32 %x, 5
          %d = sdiv i32 %a, 3
          %e = sext i32 %d to i64
          ret i64 %e
        }
      ]], [[
        %a = add nuw nsw i32 %x, 5
        %d = udiv i32 %a, 3
        %e = zext nneg i32 %d to i64
        ret i64 %e
      ]])
    end)

    it("adds no flag that the module's LLVM lacks", function()
      combine.gives([[
        !llvm.ident = !{!0}
        !0 = !{!"clang version 15.0.7"}
        define i64 @f(i32 %x) {
          %s = lshr i32 %x, 1
          %e = sext i32 %s to i64
          ret i64 %e
        }
      ]], [[
        %s = lshr i32 %x, 1
        %e = zext i32 %s to i64
        ret i64 %e
      ]])
    end)

    it("uses a dominating branch", function()
      combine.gives([[
        define i1 @f(i8 %x) {
          %c = icmp ult i8 %x, 10
          br i1 %c, label %yes, label %no
        yes:
          %d = icmp slt i8 %x, 20
          ret i1 %d
        no:
          %e = icmp ult i8 %x, 20
          ret i1 %e
        }
      ]], [[
          %c = icmp ult i8 %x, 10
          br i1 %c, label %yes, label %no
        yes:
          ret i1 true
        no:
          %e = icmp ult i8 %x, 20
          ret i1 %e
      ]])
    end)

    it("uses an assume, but not for its own condition", function()
      combine.gives([[
        define i8 @f(i8 %x) {
          %m = and i8 %x, 3
          %c = icmp eq i8 %m, 0
          call void @llvm.assume(i1 %c)
          %r = and i8 %x, 1
          ret i8 %r
        }
      ]], [[
        %m = and i8 %x, 3
        %c = icmp eq i8 %m, 0
        call void @llvm.assume(i1 %c)
        ret i8 0
      ]])
    end)

    it("computes in the narrow type", function()
      combine.gives([[
        define i8 @f(i8 %x, i8 %y) {
          %a = zext i8 %x to i32
          %b = sext i8 %y to i32
          %m = mul i32 %a, %b
          %t = trunc i32 %m to i8
          ret i8 %t
        }
      ]], [[
        %t = mul i8 %x, %y
        ret i8 %t
      ]])
    end)
  end)

  describe("whole trees", function()
    it("gathers constants, and keeps nsw only where their sum fits", function()
      combine.gives([[
        define i8 @f(i8 %x) {
          %a = add nuw nsw i8 %x, 100
          %b = add nuw nsw i8 %a, 100
          ret i8 %b
        }
      ]], [[
        %b = add nuw i8 %x, -56
        ret i8 %b
      ]])
    end)

    it("cancels the terms of a sum", function()
      combine.gives([[
        define i8 @f(i8 %x, i8 %y) {
          %a = add i8 %x, %y
          %b = shl i8 %a, 1
          %c = sub i8 %b, %y
          %d = sub i8 %c, %a
          ret i8 %d
        }
      ]], [[
        ret i8 %x
      ]])
    end)

    it("rebuilds logic from its truth table", function()
      combine.gives([[
        define i8 @f(i8 %x, i8 %y) {
          %o = or i8 %x, %y
          %a = and i8 %x, %y
          %n = xor i8 %a, -1
          %r = and i8 %o, %n
          ret i8 %r
        }
      ]], [[
        %r = xor i8 %x, %y
        ret i8 %r
      ]])
    end)

    it("sinks a not into comparisons", function()
      combine.gives([[
        define i1 @f(i8 %x, i8 %y, i8 %z) {
          %a = icmp slt i8 %x, %y
          %b = icmp eq i8 %z, 3
          %c = and i1 %a, %b
          %n = xor i1 %c, true
          ret i1 %n
        }
      ]], [[
        %1 = icmp sge i8 %x, %y
        %2 = icmp ne i8 %z, 3
        %n = or i1 %1, %2
        ret i1 %n
      ]])
    end)

    it("sinks a negation into a select", function()
      combine.gives([[
        define i8 @f(i1 %c, i8 %x, i8 %y) {
          %d = sub i8 %x, %y
          %s = select i1 %c, i8 %d, i8 4
          %n = sub i8 0, %s
          ret i8 %n
        }
      ]], [[
        %1 = sub i8 %y, %x
        %n = select i1 %c, i8 %1, i8 -4
        ret i8 %n
      ]])
    end)

    it("sees what a tree of minima and maxima is", function()
      combine.gives([[
        define i8 @f(i8 %x, i8 %y) {
          %c = icmp slt i8 %x, %y
          %m = call i8 @llvm.smax.i8(i8 %x, i8 %y)
          %r = select i1 %c, i8 %m, i8 %x
          ret i8 %r
        }
      ]], [[
        %m = call i8 @llvm.smax.i8(i8 %x, i8 %y)
        ret i8 %m
      ]])
    end)

    it("tests the booleans under a sum", function()
      combine.gives([[
        define i1 @f(i1 %a, i1 %b) {
          %x = zext i1 %a to i8
          %y = sext i1 %b to i8
          %s = add i8 %x, %y
          %r = icmp ne i8 %s, 0
          ret i1 %r
        }
      ]], [[
        %r = xor i1 %a, %b
        ret i1 %r
      ]])
    end)

    it("tests the input of a monotonic operation", function()
      combine.gives([[
        define i1 @f(i8 %x) {
          %d = sdiv i8 %x, -5
          %r = icmp sgt i8 %d, 3
          ret i1 %r
        }
      ]], [[
        %r = icmp slt i8 %x, -19
        ret i1 %r
      ]])
    end)

    it("tests a shift amount", function()
      combine.gives([[
        define i1 @f(i8 %n) {
          %s = shl i8 3, %n
          %r = icmp eq i8 %s, 24
          ret i1 %r
        }
      ]], [[
        %r = icmp eq i8 %n, 3
        ret i1 %r
      ]])
    end)

    it("tests the index into a constant table", function()
      combine.gives([[
        @t = constant [5 x i8] c"\01\09\09\02\03"
        define i1 @f(i64 %i) {
          %p = getelementptr inbounds i8, ptr @t, i64 %i
          %v = load i8, ptr %p
          %r = icmp ugt i8 %v, 5
          ret i1 %r
        }
      ]], [[
        %1 = add i64 %i, -1
        %r = icmp ult i64 %1, 2
        ret i1 %r
      ]])
    end)

    it("finds a byte swap", function()
      combine.gives([[
        define i16 @f(i16 %x) {
          %h = shl i16 %x, 8
          %l = lshr i16 %x, 8
          %r = or i16 %h, %l
          ret i16 %r
        }
      ]], [[
        %r = call i16 @llvm.bswap.i16(i16 %x)
        ret i16 %r
      ]])
    end)
  end)

  describe("conditions", function()
    it("merges two bounds into a range test", function()
      combine.gives([[
        define i1 @f(i8 %x) {
          %a = icmp sge i8 %x, 48
          %b = icmp sle i8 %x, 57
          %r = select i1 %a, i1 %b, i1 false
          ret i1 %r
        }
      ]], [[
        %1 = add i8 %x, -48
        %r = icmp ult i8 %1, 10
        ret i1 %r
      ]])
    end)

    it("merges two tests of bits", function()
      combine.gives([[
        define i1 @f(i8 %x) {
          %m = and i8 %x, 1
          %a = icmp ne i8 %m, 0
          %b = icmp sgt i8 %x, -1
          %r = and i1 %a, %b
          ret i1 %r
        }
      ]], [[
        %1 = and i8 %x, -127
        %r = icmp eq i8 %1, 1
        ret i1 %r
      ]])
    end)

    it("merges two tests of a float's class", function()
      combine.gives([[
        define i1 @f(float %x) {
          %a = fcmp uno float %x, 0.0
          %b = fcmp oeq float %x, 0.0
          %r = or i1 %a, %b
          ret i1 %r
        }
      ]], [[
        %r = fcmp ueq float %x, 0.000000e+00
        ret i1 %r
      ]])
    end)

    it("reads a float's bits as a test of its class", function()
      combine.gives([[
        define i1 @f(float %x) {
          %i = bitcast float %x to i32
          %m = and i32 %i, 2147483647
          %r = icmp ugt i32 %m, 2139095040
          ret i1 %r
        }
      ]], [[
        %r = fcmp uno float %x, 0.000000e+00
        ret i1 %r
      ]])
    end)

    it("inverts a comparison for all its users", function()
      combine.gives([[
        define i8 @f(i8 %x, i8 %y, ptr %p) {
          %c = icmp slt i8 %x, 3
          %n = xor i1 %c, true
          store i1 %n, ptr %p
          %r = select i1 %c, i8 %x, i8 %y
          ret i8 %r
        }
      ]], [[
        %c = icmp sgt i8 %x, 2
        store i1 %c, ptr %p, align 1
        %r = select i1 %c, i8 %y, i8 %x
        ret i8 %r
      ]])
    end)

    it("drops a choice whose class the result rules out", function()
      combine.gives([[
        define nofpclass(inf) float @f(i1 %c, float %x) {
          %s = select i1 %c, float 0x7FF0000000000000, float %x
          %r = fneg float %s
          ret float %r
        }
      ]], [[
        %1 = fneg float %x
        ret float %1
      ]])
    end)
  end)

  describe("arithmetic that is wider than its operands and result", function()
    local function through_double(operation, narrow, wide)
      return (([[
        define NARROW @f(NARROW %x, NARROW %y) {
          %a = fpext NARROW %x to WIDE
          %b = fpext NARROW %y to WIDE
          %w = OPERATION
          %r = fptrunc WIDE %w to NARROW
          ret NARROW %r
        }
      ]]):gsub("%u+", { NARROW = narrow or "float", WIDE = wide or "double", OPERATION = operation }))
    end

    it("is done in the narrow type, where it may overflow or underflow", function()
      combine.gives(through_double "fdiv nnan ninf double %a, %b", "%r = fdiv nnan float %x, %y\nret float %r")
      combine.gives(through_double "fmul nsz double %a, %b", "%r = fmul float %x, %y\nret float %r")
      combine.gives(through_double "fadd nsz double %a, %b", "%r = fadd nsz float %x, %y\nret float %r")
      combine.gives(through_double "fmul double %a, 0.5", "%r = fmul float %x, 5.000000e-01\nret float %r")
      combine.gives(through_double("fadd float %a, %b", "half", "float"), "%r = fadd half %x, %y\nret half %r")
      combine.gives(
        through_double "call double @llvm.sqrt.f64(double %a)",
        "%r = call float @llvm.sqrt.f32(float %x)\nret float %r"
      )
    end)

    it("stays where the narrow type would round otherwise", function()
      assert.matches("fmul double", combine.run(through_double "fmul double %a, 0.1"))
      assert.matches("fmul float", combine.run(through_double("fmul float %a, %b", "bfloat", "float")))
      assert.matches("exp.f64", combine.run(through_double "call double @llvm.exp.f64(double %a)"))
    end)
  end)

  describe("powers", function()
    local function power(base, exponent, promise)
      return ([[
        define double @f(double %s %%x) {
          %%r = call double @llvm.pow.f64(double %s, double %s)
          ret double %%r
        }
      ]]):format(promise or "", base, exponent)
    end

    it("take one operation or none for -1, 0, 1 and 2", function()
      combine.gives(power("%x", "-1.0"), "%r = fdiv double 1.000000e+00, %x\nret double %r")
      combine.gives(power("%x", "-0.0"), "ret double 1.000000e+00")
      combine.gives(power("1.0", "%x"), "ret double 1.000000e+00")
      combine.gives(power("%x", "1.0"), "ret double %x")
      combine.gives(power("%x", "2.0", "noundef"), "%r = fmul double %x, %x\nret double %r")
    end)

    it("do not read an undef twice", function() combine.keeps(power("%x", "2.0")) end)
  end)

  describe("floating-point modes", function()
    it("flushes a subnormal result as the function says", function()
      combine.prints([[
        define float @f() "denormal-fp-math"="preserve-sign,ieee" {
          %r = fmul float 0x3810000000000000, -0.5
          ret float %r
        }
      ]], [[
        ret float -0.000000e+00
      ]])
    end)

    it("does not fold where the mode is only known at run time", function()
      combine.keeps([[
        define float @f() "denormal-fp-math"="dynamic,dynamic" {
          %r = fmul float 0x3810000000000000, -0.5
          ret float %r
        }
      ]])
    end)

    it("drops a constrained identity whose exceptions are ignored", function()
      combine.prints([[
        define float @f(float %x) strictfp {
          %r = call float @llvm.experimental.constrained.fadd.f32(float %x, float -0.0, metadata !"round.tonearest", metadata !"fpexcept.ignore") strictfp
          ret float %r
        }
      ]], [[
        ret float %x
      ]])
    end)

    it("keeps it where rounding may be downwards", function()
      combine.keeps([[
        define float @f(float %x) strictfp {
          %r = call float @llvm.experimental.constrained.fadd.f32(float %x, float -0.0, metadata !"round.dynamic", metadata !"fpexcept.ignore") strictfp
          ret float %r
        }
      ]])
    end)
  end)
end)
