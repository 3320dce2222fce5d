local check = require "spec.support.interpret".check

describe("the interpreter", function()
  it("computes with integers of any width up to 128 bits", function()
    check {
      { "i8 -128", "%r = add i8 127, 1" },
      { "i3 -1", "%r = sdiv i3 -4, 3" },
      { "i128 18446744073709551616", "%r = mul i128 4294967296, 4294967296" },
      { "i1 true", "%r = icmp ugt i8 -1, 1" },
      { "i32 255", "%r = zext i8 -1 to i32" },
      { "i8 3", "%r = call i8 @llvm.fshl.i8(i8 -127, i8 -127, i8 9)" },
      { "{ i8, i1 } {i8 0, i1 true}", "%r = call { i8, i1 } @llvm.umul.with.overflow.i8(i8 16, i8 16)" },
    }
  end)

  it("masks and shifts the wider integers that hold bit-fields", function()
    local field =
      "%p = alloca i136; %old = load i136, ptr %p; %keep = and i136 %old, -87112285931760246646623899502532662132735;"
    check {
      { "i8 -3", "%w = sext i8 -3 to i160; %s = shl i160 %w, 150; %b = ashr i160 %s, 150; %r = trunc i160 %b to i8" },
      { "i1 true", "%w = shl i136 1, 130; %r = icmp eq i136 %w, 1361129467683753853853498429727072845824" },
      { "i8 poison", "%w = shl nuw i136 4, 134; %r = trunc i136 %w to i8" },
      { "i8 5", field .. "%m = and i136 %keep, -256; %n = or i136 %m, 5; store i136 %n, ptr %p; %r = load i8, ptr %p" },
      { "i8 1", "%p = alloca i136; store i136 1, ptr %p; %q = getelementptr i8, ptr %p, i32 16; %r = load i8, ptr %q",
        'target datalayout = "E"' },
      { "i8 ! values of type i136 are not supported", "%w = mul i136 1, 2; %r = trunc i136 %w to i8" },
    }
  end)

  it("computes with floats", function()
    check {
      { "double 0.30000000000000004", "%r = fadd double 0.1, 0.2" },
      { "float -0.0", "%r = fmul float -1.0, 0.0" },
      { "double inf", "%r = fdiv double 1.0, 0.0" },
      { "i1 true", "%n = fdiv float 0.0, 0.0; %r = fcmp une float %n, %n" },
      { "i32 1065353216", "%r = bitcast float 1.0 to i32" },
      { "double 3.0", "%r = call double @llvm.sqrt.f64(double 9.0)" },
      { "i1 ! fadd on x86_fp80 is not supported", "%s = fadd x86_fp80 0xK00000000000000000000, 0xK00000000000000000000;"
        .. "%r = fcmp oeq x86_fp80 %s, %s" },
    }
  end)

  it("moves lanes and members", function()
    check {
      { "<2 x i8> <i8 4, i8 poison>", "%r = add <2 x i8> <i8 1, i8 poison>, <i8 3, i8 4>" },
      { "<3 x i8> <i8 4, i8 poison, i8 1>",
        "%r = shufflevector <2 x i8> <i8 1, i8 2>, <2 x i8> <i8 3, i8 4>, <3 x i32> <i32 3, i32 poison, i32 0>" },
      { "i8 poison", "%r = extractelement <2 x i8> zeroinitializer, i32 2" },
      { "<2 x i8> <i8 0, i8 7>", "%r = insertelement <2 x i8> zeroinitializer, i8 7, i1 true" },
      { "<2 x i8> <i8 1, i8 4>",
        "%r = select <2 x i1> <i1 true, i1 false>, <2 x i8> <i8 1, i8 2>, <2 x i8> <i8 3, i8 4>" },
      { "i16 513", "%r = bitcast <2 x i8> <i8 1, i8 2> to i16" },
      { "i16 258", "%r = bitcast <2 x i8> <i8 1, i8 2> to i16", 'target datalayout = "E"' },
      { "i8 6", "%r = call i8 @llvm.vector.reduce.mul.v2i8(<2 x i8> <i8 2, i8 3>)" },
      { "i16 9", "%s = insertvalue { i8, {}, [2 x i16] } undef, i16 9, 2, 1;"
        .. "%r = extractvalue { i8, {}, [2 x i16] } %s, 2, 1" },
      { "i8 ! values of type <vscale x 2 x i8> are not supported",
        "%r = extractelement <vscale x 2 x i8> zeroinitializer, i8 0" },
    }
  end)

  it("makes poison of broken promises, and passes it on", function()
    check {
      { "i8 poison", "%r = add nsw i8 127, 1" },
      { "i8 poison", "%r = shl i8 1, 8" },
      { "i8 poison", "%r = and i8 poison, 0" },
      { "i8 poison", "%r = fptosi float 128.0 to i8" },
      { "float poison", "%r = select nnan i1 true, float 0x7FF8000000000000, float 0.0" },
      { "i8 poison", "%r = call range(i8 0, 3) i8 @llvm.ctpop.i8(i8 7)" },
      { "float poison", "%r = call ninf float @llvm.copysign.f32(float 1.0, float 0x7FF0000000000000)" },
      { "float poison", "%r = call nnan float @llvm.copysign.f32(float 1.0, float 0x7FF8000000000000)" },
      { "float poison", "%r = call nofpclass(nzero) float @llvm.copysign.f32(float 0.0, float -1.0)" },
      { "i8 1", "%r = select i1 true, i8 1, i8 poison" },
      { "i8 0", "%r = freeze i8 poison" },
    }
  end)

  it("follows undef bit by bit", function()
    check {
      { "i8 undef", "%r = add i8 undef, 1" },
      { "i8 0", "%r = and i8 undef, 0" },
      { "i8 0x10 with undef bits 0xf", "%m = and i8 undef, 15; %r = or i8 %m, 16" },
      { "i8 0", "%m = and i8 undef, 15; %r = lshr i8 %m, 4" },
      { "i1 true", "%m = and i8 undef, 15; %r = icmp ult i8 %m, 16" },
      { "i1 undef", "%m = and i8 undef, 15; %r = icmp ult i8 %m, 15" },
      { "i1 undef", "%m = and i8 undef, -128; %r = icmp slt i8 %m, 0" },
      { "i1 false", "%m = shl i8 undef, 1; %r = icmp eq i8 %m, 1" },
      { "i8 7", "%r = select i1 undef, i8 7, i8 7" },
    }
  end)

  it("stops at undefined behaviour", function()
    check {
      { "i8 ! undefined behaviour: a division by zero", "%r = udiv i8 1, 0" },
      { "i8 ! undefined behaviour: a division that overflows", "%r = srem i8 -128, -1" },
      { "i8 ! undefined behaviour: a division by poison", "%r = udiv i8 1, poison" },
      { "i8 ! undefined behaviour: a division by undef", "%r = udiv i8 1, undef" },
      { "i8 ! undefined behaviour: a branch on undef", "br i1 undef, label %a, label %a; a: %r = add i8 0, 0" },
      { "i8 ! undefined behaviour: a branch on poison", "switch i8 poison, label %a []; a: %r = add i8 0, 0" },
      { "i8 ! undefined behaviour: an assumption is false", "call void @llvm.assume(i1 false); %r = add i8 0, 0" },
      { "i8 ! undefined behaviour: a value that is marked noundef is poison",
        "%r = call i8 @llvm.ctpop.i8(i8 noundef poison)" },
    }
  end)
end)
