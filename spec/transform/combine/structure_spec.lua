local combine = require "spec.support.combine"

describe("instcombine on control flow, memory and vectors:", function()
  describe("control flow", function()
    it("removes what a constant branch leaves dead", function()
      combine.gives([[
        define i8 @f(i8 %x) {
          br i1 false, label %dead, label %join
        dead:
          %y = mul i8 %x, %x
          br label %join
        join:
          %r = phi i8 [ %x, %0 ], [ %y, %dead ]
          ret i8 %r
        }
      ]], [[
          br label %join
        join:
          ret i8 %x
      ]])
    end)

    it("switches on the value before an offset", function()
      combine.gives([[
        define i8 @f(i8 %x) {
          %a = add i8 %x, 4
          switch i8 %a, label %no [ i8 5, label %yes ]
        yes:
          ret i8 1
        no:
          ret i8 0
        }
      ]], [[
          switch i8 %x, label %no [
          i8 1, label %yes
          ]
        yes:
          ret i8 1
        no:
          ret i8 0
      ]])
    end)

    it("sinks a computation into the one block that uses it", function()
      combine.gives([[
        define i8 @f(i1 %c, i8 %x) {
          %m = mul i8 %x, %x
          br i1 %c, label %yes, label %no
        yes:
          ret i8 %m
        no:
          ret i8 0
        }
      ]], [[
          br i1 %c, label %yes, label %no
        yes:
          %m = mul i8 %x, %x
          ret i8 %m
        no:
          ret i8 0
      ]])
    end)

    it("folds an operation into a select of constants", function()
      combine.gives([[
        define i8 @f(i1 %c) {
          %s = select i1 %c, i8 3, i8 9
          %r = udiv i8 90, %s
          ret i8 %r
        }
      ]], [[
        %r = select i1 %c, i8 30, i8 10
        ret i8 %r
      ]])
    end)

    it("folds a comparison into a phi", function()
      combine.gives([[
        define i1 @f(i1 %c, i8 %x) {
          br i1 %c, label %side, label %join
        side:
          br label %join
        join:
          %p = phi i8 [ 0, %0 ], [ %x, %side ]
          %r = icmp eq i8 %p, 7
          ret i1 %r
        }
      ]], [[
          br i1 %c, label %side, label %join
        side:
          %1 = icmp eq i8 %x, 7
          br label %join
        join:
          %r = phi i1 [ false, %0 ], [ %1, %side ]
          ret i1 %r
      ]])
    end)

    it("sees a branch's condition in a phi", function()
      combine.gives([[
        define i1 @f(i1 %c) {
          br i1 %c, label %side, label %join
        side:
          br label %join
        join:
          %p = phi i1 [ false, %0 ], [ true, %side ]
          ret i1 %p
        }
      ]], [[
          br i1 %c, label %side, label %join
        side:
          br label %join
        join:
          ret i1 %c
      ]])
    end)

    it("tests a loop variable's next value, and not the one before", function()
      local loop = [[
          br label %loop
        loop:
          %bits = phi i8 [ %x, %0 ], [ %rest, %loop ]
          store volatile i8 %bits, ptr %p, align 1
          %rest = lshr i8 %bits, 1
          %is_done = icmp eq i8 %rest, 0
          br i1 %is_done, label %done, label %loop
        done:
          ret void
      ]]
      combine.gives("define void @f(i8 %x, ptr %p) {\n" .. loop .. "}", loop)
    end)

    it("removes a counter that only feeds itself", function()
      combine.gives([[
        define void @f(i1 %c) {
          br label %loop
        loop:
          %i = phi i8 [ 0, %0 ], [ %n, %loop ]
          %n = add i8 %i, 1
          br i1 %c, label %loop, label %done
        done:
          ret void
        }
      ]], [[
          br label %loop
        loop:
          br i1 %c, label %loop, label %done
        done:
          ret void
      ]])
    end)

    it("makes a select a phi where each edge settles its condition", function()
      combine.gives([[
        define i8 @f(i1 %c, i8 %x, i8 %y) {
          br i1 %c, label %side, label %join
        side:
          br label %join
        join:
          %r = select i1 %c, i8 %x, i8 %y
          ret i8 %r
        }
      ]], [[
          br i1 %c, label %side, label %join
        side:
          br label %join
        join:
          %r = phi i8 [ %y, %0 ], [ %x, %side ]
          ret i8 %r
      ]])
    end)
  end)

  describe("addresses and memory", function()
    it("keeps the stronger of two fences", function()
      combine.gives([[
        define void @f() {
          fence acquire
          fence seq_cst
          ret void
        }
      ]], [[
        fence seq_cst
        ret void
      ]])
    end)

    it("takes a constant term out of an index", function()
      combine.gives([[
        define ptr @f(ptr %p, i32 %i) {
          %a = add nsw i32 %i, -2
          %r = getelementptr inbounds i32, ptr %p, i32 %a
          ret ptr %r
        }
      ]], [[
        %1 = sext i32 %i to i64
        %2 = getelementptr i32, ptr %p, i64 %1
        %r = getelementptr i8, ptr %2, i64 -8
        ret ptr %r
      ]])
    end)

    it("merges constant offsets into bytes", function()
      combine.gives([[
        define ptr @f(ptr %p) {
          %a = getelementptr inbounds { i32, [4 x i16] }, ptr %p, i64 1, i32 1
          %b = getelementptr inbounds i16, ptr %a, i32 2
          ret ptr %b
        }
      ]], [[
        %b = getelementptr inbounds i8, ptr %p, i64 20
        ret ptr %b
      ]])
    end)

    it("compares and subtracts addresses by their offsets", function()
      combine.gives([[
        define i1 @f(ptr %p, i64 %i, i64 %j) {
          %a = getelementptr inbounds i8, ptr %p, i64 %i
          %b = getelementptr inbounds i8, ptr %p, i64 %j
          %r = icmp ult ptr %a, %b
          ret i1 %r
        }
      ]], [[
        %r = icmp slt i64 %i, %j
        ret i1 %r
      ]])
    end)

    it("forwards a store, and drops the one that it overwrites", function()
      combine.gives([[
        define i32 @f(ptr %p, float %x) {
          store float 0.0, ptr %p
          store float %x, ptr %p
          %v = load i32, ptr %p
          ret i32 %v
        }
      ]], [[
        store float %x, ptr %p, align 4
        %v = bitcast float %x to i32
        ret i32 %v
      ]])
    end)

    it("removes an allocation that is only written", function()
      combine.gives([[
        declare ptr @malloc(i64)
        declare void @free(ptr)
        define i1 @f() {
          %p = call ptr @malloc(i64 8)
          store i32 1, ptr %p
          %c = icmp eq ptr %p, null
          call void @free(ptr %p)
          ret i1 %c
        }
      ]], [[
        ret i1 false
      ]])
    end)

    it("reads a constant in place of its copy", function()
      combine.gives([[
        @c = constant [3 x i32] [i32 1, i32 2, i32 3], align 4
        define i32 @f(i64 %i) {
          %a = alloca [3 x i32], align 4
          call void @llvm.memcpy.p0.p0.i64(ptr %a, ptr @c, i64 12, i1 false)
          %p = getelementptr inbounds i32, ptr %a, i64 %i
          %v = load i32, ptr %p
          ret i32 %v
        }
      ]], [[
        %p = getelementptr inbounds i32, ptr @c, i64 %i
        %v = load i32, ptr %p, align 4
        ret i32 %v
      ]])
    end)

    it("drops the declaration of a scope that nothing is outside of", function()
      combine.gives([[
        !0 = !{!1}
        !1 = distinct !{!1, !2}
        !2 = distinct !{!2}
        define i8 @f(ptr %p) {
          call void @llvm.experimental.noalias.scope.decl(metadata !0)
          %v = load i8, ptr %p, !alias.scope !0
          ret i8 %v
        }
      ]], [[
        %v = load i8, ptr %p, align 1, !alias.scope !0
        ret i8 %v
      ]])
    end)
  end)

  describe("vectors and aggregates", function()
    it("cancels bitcasts across logic", function()
      combine.gives([[
        define <2 x i16> @f(<2 x i16> %v) {
          %a = bitcast <2 x i16> %v to <4 x i8>
          %b = xor <4 x i8> %a, splat (i8 1)
          %r = bitcast <4 x i8> %b to <2 x i16>
          ret <2 x i16> %r
        }
      ]], [[
        %r = xor <2 x i16> %v, splat (i16 257)
        ret <2 x i16> %r
      ]])
    end)

    it("computes one lane as a scalar", function()
      combine.gives([[
        define i8 @f(<4 x i8> %v, i8 %x) {
          %w = insertelement <4 x i8> %v, i8 %x, i32 1
          %a = add <4 x i8> %w, <i8 1, i8 2, i8 3, i8 4>
          %r = extractelement <4 x i8> %a, i32 1
          ret i8 %r
        }
      ]], [[
        %r = add i8 %x, 2
        ret i8 %r
      ]])
    end)

    it("makes a chain of moves one shuffle", function()
      combine.gives([[
        define <2 x i8> @f(<2 x i8> %v, <2 x i8> %w) {
          %a = extractelement <2 x i8> %v, i32 1
          %b = extractelement <2 x i8> %w, i32 0
          %p = insertelement <2 x i8> poison, i8 %a, i32 0
          %q = insertelement <2 x i8> %p, i8 %b, i32 1
          ret <2 x i8> %q
        }
      ]], [[
        %q = shufflevector <2 x i8> %v, <2 x i8> %w, <2 x i32> <i32 1, i32 2>
        ret <2 x i8> %q
      ]])
    end)

    it("moves shuffles past an operation, where they cancel", function()
      combine.gives([[
        define <2 x i8> @f(<2 x i8> %v, <2 x i8> %w) {
          %a = shufflevector <2 x i8> %v, <2 x i8> poison, <2 x i32> <i32 1, i32 0>
          %b = shufflevector <2 x i8> %w, <2 x i8> poison, <2 x i32> <i32 1, i32 0>
          %s = sub <2 x i8> %a, %b
          %r = shufflevector <2 x i8> %s, <2 x i8> poison, <2 x i32> <i32 1, i32 0>
          ret <2 x i8> %r
        }
      ]], [[
        %r = sub <2 x i8> %v, %w
        ret <2 x i8> %r
      ]])
    end)

    it("sees an aggregate that is put together again", function()
      combine.gives([[
        define { i8, i16 } @f({ i8, i16 } %s) {
          %a = extractvalue { i8, i16 } %s, 0
          %b = extractvalue { i8, i16 } %s, 1
          %t = insertvalue { i8, i16 } undef, i8 %a, 0
          %u = insertvalue { i8, i16 } %t, i16 %b, 1
          ret { i8, i16 } %u
        }
      ]], [[
        ret { i8, i16 } %s
      ]])
    end)

    it("moves a freeze to the one value that may be poison", function()
      combine.gives([[
        define i8 @f(i8 %x, i8 noundef %y) {
          %a = add nsw i8 %x, %y
          %r = freeze i8 %a
          ret i8 %r
        }
      ]], [[
        %1 = freeze i8 %x
        %a = add i8 %1, %y
        ret i8 %a
      ]])
    end)
  end)
end)
