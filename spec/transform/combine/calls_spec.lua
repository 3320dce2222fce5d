local combine = require "spec.support.combine"

describe("instcombine on calls:", function()
  describe("call sites", function()
    it("makes a call of null unreachable", function()
      combine.gives([[
        define i32 @f() {
          %r = call i32 null()
          ret i32 %r
        }
      ]], [[
        unreachable
      ]])
    end)

    it("keeps a call of null where null is valid", function()
      combine.keeps([[
        define i32 @f() null_pointer_is_valid {
          %r = call i32 null()
          ret i32 %r
        }
      ]])
    end)

    it("makes a call with the wrong convention unreachable", function()
      combine.prints([[
        define fastcc void @g() { ret void }
        define void @f() {
          call void @g()
          ret void
        }
      ]], [[
        unreachable
      ]])
    end)

    it("passes nounwind on to calls, and drops free of null", function()
      combine.gives([[
        declare void @g()
        declare void @free(ptr)
        define void @f() nounwind {
          call void @g()
          call void @free(ptr null)
          ret void
        }
      ]], [[
        call void @g() nounwind
        ret void
      ]])
    end)

    it("calls directly where the types differ harmlessly", function()
      combine.gives([[
        define i64 @g(ptr %p) { ret i64 0 }
        define ptr @f(i64 %x) {
          %r = call ptr @g(i64 %x, i32 7)
          ret ptr %r
        }
      ]], [[
        %1 = inttoptr i64 %x to ptr
        %2 = call i64 @g(ptr %1)
        %r = inttoptr i64 %2 to ptr
        ret ptr %r
      ]])
    end)

    it("keeps a call that passes too few arguments", function()
      combine.keeps([[
        define i32 @g(i32 %x) { ret i32 %x }
        define i32 @f() {
          %r = call i32 @g()
          ret i32 %r
        }
      ]])
    end)

    it("calls through a trampoline directly, with the nest argument", function()
      combine.prints([[
        declare i32 @g(ptr nest, i32)
        define i32 @f(ptr %chain) {
          %t = alloca [32 x i8], align 16
          call void @llvm.init.trampoline(ptr %t, ptr @g, ptr %chain)
          %p = call ptr @llvm.adjust.trampoline(ptr %t)
          %r = call i32 %p(i32 5)
          ret i32 %r
        }
      ]], [[
        %t = alloca [32 x i8], align 16
        call void @llvm.init.trampoline(ptr %t, ptr @g, ptr %chain)
        %r = call i32 @g(ptr nest %chain, i32 5)
        ret i32 %r
      ]])
    end)
  end)

  describe("the library", function()
    it("computes on constant strings", function()
      combine.gives([[
        @s = constant [4 x i8] c"abc\00"
        declare i64 @strlen(ptr)
        declare ptr @strchr(ptr, i32)
        define i64 @f() {
          %p = call ptr @strchr(ptr @s, i32 98)
          %n = call i64 @strlen(ptr %p)
          ret i64 %n
        }
      ]], [[
        ret i64 2
      ]])
    end)

    it("leaves a nobuiltin call alone", function()
      combine.keeps([[
        @s = constant [4 x i8] c"abc\00"
        declare i64 @strlen(ptr)
        define i64 @f() {
          %n = call i64 @strlen(ptr @s) nobuiltin
          ret i64 %n
        }
      ]])
    end)

    it("leaves the calls of a function with no-builtins alone", function()
      combine.keeps([[
        declare i32 @abs(i32)
        define i32 @f(i32 %x) "no-builtins" {
          %n = call i32 @abs(i32 %x)
          ret i32 %n
        }
      ]])
    end)

    it("copies a constant string with its terminator", function()
      combine.gives([[
        target triple = "x86_64-pc-linux-gnu"
        @s = constant [4 x i8] c"abc\00"
        declare ptr @stpcpy(ptr, ptr)
        define ptr @f(ptr %p) {
          %e = call ptr @stpcpy(ptr %p, ptr @s)
          ret ptr %e
        }
      ]], [[
        store i32 6513249, ptr %p, align 1
        %e = getelementptr inbounds i8, ptr %p, i64 3
        ret ptr %e
      ]])
    end)

    it("prints one character with putchar", function()
      combine.gives([[
        @s = constant [2 x i8] c"x\00"
        declare i32 @printf(ptr, ...)
        define void @f() {
          %n = call i32 (ptr, ...) @printf(ptr @s)
          ret void
        }
      ]], [[
        %1 = call i32 @putchar(i32 120)
        ret void
      ]])
    end)

    it("uses an intrinsic only where errno cannot be set", function()
      combine.gives([[
        declare double @sqrt(double)
        declare double @fabs(double)
        define double @f(double %x) {
          %a = call double @sqrt(double %x)
          %b = call double @fabs(double %a)
          %c = call double @sqrt(double %b)
          ret double %c
        }
      ]], [[
        %a = call double @sqrt(double %x)
        %b = call double @llvm.fabs.f64(double %a)
        %c = call double @llvm.sqrt.f64(double %b)
        ret double %c
      ]])
    end)
  end)

  describe("the usual miscompiles", function()
    it("leaves every lane of a noundef argument defined", function()
      combine.prints([[
        declare i32 @llvm.x86.sse.cvttss2si(<4 x float>)
        define i32 @f(<4 x float> %v) {
          %w = insertelement <4 x float> %v, float 1.0, i32 1
          %r = call i32 @llvm.x86.sse.cvttss2si(<4 x float> noundef %w)
          ret i32 %r
        }
      ]], [[
        %w = insertelement <4 x float> %v, float 1.000000e+00, i32 1
        %r = call i32 @llvm.x86.sse.cvttss2si(<4 x float> noundef %w)
        ret i32 %r
      ]])
    end)

    it("calls what a trampoline holds at the time of the call", function()
      combine.prints([[
        declare void @old(ptr nest)
        declare void @new(ptr nest)
        define void @f(ptr %t, ptr %chain) {
          call void @llvm.init.trampoline(ptr %t, ptr @old, ptr %chain)
          %p = call ptr @llvm.adjust.trampoline(ptr %t)
          call void @llvm.init.trampoline(ptr %t, ptr @new, ptr %chain)
          call void %p()
          ret void
        }
      ]], [[
        call void @llvm.init.trampoline(ptr %t, ptr @old, ptr %chain)
        call void @llvm.init.trampoline(ptr %t, ptr @new, ptr %chain)
        call void @new(ptr nest %chain)
        ret void
      ]])
    end)

    it("does not leave 'returned' on a call that returns another type", function()
      combine.prints([[
        declare i64 @g(ptr)
        define void @f(ptr %p) {
          %r = call ptr @g(ptr returned %p)
          ret void
        }
      ]], [[
        %r = call ptr @g(ptr returned %p)
        ret void
      ]])
    end)

    it("does not take a bundle's operands for arguments", function()
      local after = combine.run([[
        define i1 @f(i8 %x) {
          %m = call i8 @llvm.umax.i8(i8 %x, i8 1) [ "tag"(]] .. ("i8 1, "):rep(40) .. [[i8 1) ]
          %r = icmp eq i8 %m, 4
          ret i1 %r
        }
      ]])
      assert.matches("icmp eq i8 %x, 4", after, 1, true)
    end)

    it("knows a function outside ISO C only on a system that has it", function()
      local function folds(triple, name, type)
        local text = ([[
          target triple = "%s"
          declare i32 @%s(%s)
          define i32 @f() {
            %%r = call i32 @%s(%s 8)
            ret i32 %%r
          }
        ]]):format(triple, name, type, name, type)
        return combine.run(text):find("ret i32 4", 1, true) ~= nil
      end
      assert.is_true(folds("x86_64-pc-linux-gnu", "ffsll", "i64"))
      assert.is_true(folds("arm64-apple-macosx14.0.0", "ffs", "i32"))
      assert.is_false(folds("", "ffsll", "i64"))
      assert.is_false(folds("x86_64-pc-windows-msvc", "ffs", "i32"))
    end)

    it("calls no other library function on a GPU", function()
      combine.keeps([[
        target triple = "amdgcn-amd-amdhsa"
        @text = constant [2 x i8] c"x\00"
        declare i32 @printf(ptr, ...)
        define void @f() {
          %r = call i32 (ptr, ...) @printf(ptr @text)
          ret void
        }
      ]])
    end)
  end)
end)
