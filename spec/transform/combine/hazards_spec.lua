local combine = require "spec.support.combine"

describe("instcombine avoids the usual miscompiles:", function()
  describe("flags and metadata on a merged value", function()
    it("keeps only the flags that both operations had", function()
      combine.gives([[
        define i8 @f(i1 %c, i8 %x, i8 %y, i8 %z) {
          %a = add nuw nsw i8 %x, %y
          %b = add nsw i8 %z, %x
          %r = select i1 %c, i8 %a, i8 %b
          ret i8 %r
        }
      ]], [[
        %1 = select i1 %c, i8 %y, i8 %z
        %r = add nsw i8 %x, %1
        ret i8 %r
      ]])
    end)

    it("does not merge calls of different intrinsics", function()
      combine.keeps([[
        define i8 @f(i1 %c, i8 %x, i8 %y) {
          %a = call i8 @llvm.uadd.sat.i8(i8 %x, i8 %y)
          %b = call i8 @llvm.usub.sat.i8(i8 %y, i8 %x)
          %r = select i1 %c, i8 %a, i8 %b
          ret i8 %r
        }
      ]])
    end)

    it("does not move an argument's range to the other operand", function()
      combine.keeps([[
        define i8 @f(i1 %c, i8 %x, i8 %y) {
          %a = select i1 %c, i8 %x, i8 %y
          %b = select i1 %c, i8 %y, i8 %x
          %r = call i8 @llvm.umin.i8(i8 range(i8 0, 10) %a, i8 %b)
          ret i8 %r
        }
      ]])
      combine.keeps([[
        define i8 @f(i1 %c, i8 %x, i8 %y, i8 %z) {
          %a = call i8 @llvm.umin.i8(i8 range(i8 0, 10) %x, i8 %y)
          %b = call i8 @llvm.umin.i8(i8 range(i8 0, 10) %z, i8 %x)
          %r = select i1 %c, i8 %a, i8 %b
          ret i8 %r
        }
      ]])
    end)

    it("drops samesign when it tests an address's base instead", function()
      combine.gives([[
        define i1 @f(ptr %p, i64 %i) {
          %q = getelementptr inbounds i8, ptr %p, i64 %i
          %r = icmp samesign eq ptr %q, null
          ret i1 %r
        }
      ]], [[
        %r = icmp eq ptr %p, null
        ret i1 %r
      ]])
    end)

    it("drops the flags of an operand whose unread bits change", function()
      combine.gives([[
        define i8 @f(i8 %x) {
          %o = or i8 %x, 64
          %a = add nsw i8 %o, 3
          %r = and i8 %a, 15
          ret i8 %r
        }
      ]], [[
        %a = add i8 %x, 3
        %r = and i8 %a, 15
        ret i8 %r
      ]])
    end)

    it("keeps only the metadata that both loads had", function()
      combine.gives([[
        !0 = !{i8 0, i8 4}
        define i8 @f(ptr %p) {
          %a = load i8, ptr %p, !range !0, !unknown !0
          %b = load i8, ptr %p
          %r = mul i8 %a, %b
          ret i8 %r
        }
      ]], [[
        %a = load i8, ptr %p, align 1
        %r = mul i8 %a, %a
        ret i8 %r
      ]])
    end)
  end)

  describe("poison and undef", function()
    it("does not bring a condition out from behind a select", function()
      combine.gives([[
        define i1 @f(i1 %a, i1 %b) {
          %o = or i1 %a, %b
          %r = select i1 %a, i1 %o, i1 false
          %s = select i1 %r, i1 %b, i1 false
          ret i1 %s
        }
      ]], [[
        %s = select i1 %a, i1 %b, i1 false
        ret i1 %s
      ]], combine.with_rules)
    end)

    it("strips the flags of an arm that becomes unconditional", function()
      combine.gives([[
        define i8 @f(i8 %x) {
          %c = icmp eq i8 %x, 127
          %a = add nsw i8 %x, 1
          %r = select i1 %c, i8 -128, i8 %a
          ret i8 %r
        }
      ]], [[
        %a = add i8 %x, 1
        ret i8 %a
      ]], combine.with_rules)
    end)

    it("does not let an arm's other operand spread poison", function()
      combine.keeps([[
        define i8 @f(i8 %x, i8 %y) {
          %c = icmp eq i8 %x, 0
          %a = and i8 %x, %y
          %r = select i1 %c, i8 0, i8 %a
          ret i8 %r
        }
      ]])
    end)

    it("does not turn a phi's undef into a value that may be poison", function()
      combine.keeps([[
        define i8 @f(i1 %c, i8 %x) {
          br i1 %c, label %side, label %join
        side:
          br label %join
        join:
          %p = phi i8 [ undef, %0 ], [ %x, %side ]
          ret i8 %p
        }
      ]])
    end)

    it("keeps a store of undef, which may replace poison", function()
      combine.keeps([[
        define void @f(ptr %p) {
          store i8 undef, ptr %p
          ret void
        }
      ]])
    end)

    it("does not trust a select's condition about an arm that may be undef", function()
      combine.keeps([[
        define i1 @f(i8 %x, i8 %y) {
          %c = icmp ult i8 %x, 4
          %s = select i1 %c, i8 %x, i8 0
          %m = and i8 %s, %y
          %r = icmp ugt i8 %m, 3
          ret i1 %r
        }
      ]])
    end)

    it("keeps a select whose arms agree only if an undef is read alike twice", function()
      combine.keeps([[
        define i8 @f(i1 %k, i8 noundef %x) {
          br i1 %k, label %side, label %join
        side:
          %q = call noundef i8 @g()
          br label %join
        join:
          %z = phi i8 [ undef, %0 ], [ %q, %side ]
          %c = icmp eq i8 %x, 0
          %a = add i8 %z, %x
          %b = xor i8 %a, %z
          %s = select i1 %c, i8 0, i8 %b
          ret i8 %s
        }
        declare i8 @g()
      ]])
    end)

    it("keeps a bound that holds only if an undef is read alike twice", function()
      combine.keeps([[
        define i8 @f(i8 %x, i8 %y, i8 %z, ptr %out) {
          %c = icmp slt i8 %x, %y
          %m = call i8 @llvm.smin.i8(i8 %z, i8 %y)
          %p = select i1 %c, i8 %x, i8 %m
          store i8 %p, ptr %out
          %r = call i8 @llvm.smin.i8(i8 %p, i8 %y)
          ret i8 %r
        }
      ]])
    end)

    it("does not spread a shuffle's poison lane to a select's other arm", function()
      combine.keeps([[
        define <2 x i8> @f(i1 %c, <2 x i8> %v) {
          %s = shufflevector <2 x i8> %v, <2 x i8> poison, <2 x i32> <i32 1, i32 poison>
          %r = select i1 %c, <2 x i8> %s, <2 x i8> splat (i8 3)
          ret <2 x i8> %r
        }
      ]])
    end)

    it("does not compare memory by words, in which one poison byte spoils the rest", function()
      combine.keeps([[
        target datalayout = "n8:16:32:64"
        target triple = "x86_64-pc-linux-gnu"
        declare i32 @bcmp(ptr, ptr, i64)
        define i32 @f(ptr align 4 %p, ptr align 4 %q) {
          %r = call i32 @bcmp(ptr %p, ptr %q, i64 4)
          ret i32 %r
        }
      ]])
    end)

    it("does not pass the lanes of a vector through one integer", function()
      combine.keeps([[
        define i16 @f(ptr %p, <2 x i8> %v) {
          store <2 x i8> %v, ptr %p
          %r = load i16, ptr %p
          ret i16 %r
        }
      ]])
    end)
  end)

  describe("speculation", function()
    it("does not move a division onto an arm where it could trap", function()
      combine.keeps([[
        define i8 @f(i1 %c, i8 %x) {
          %s = select i1 %c, i8 %x, i8 3
          %r = udiv i8 90, %s
          ret i8 %r
        }
      ]])
    end)

    it("does not load from an arm that may be unreadable", function()
      combine.keeps([[
        define i8 @f(i1 %c, ptr %p, ptr dereferenceable(1) %q) {
          %s = select i1 %c, ptr %p, ptr %q
          %r = load i8, ptr %s
          ret i8 %r
        }
      ]])
    end)
  end)

  describe("memory", function()
    it("makes no phi of a swifterror address", function()
      combine.keeps([[
        define ptr @f(i1 %c, ptr %p, ptr swifterror %error) {
          br i1 %c, label %plain, label %special
        plain:
          %a = load ptr, ptr %p
          br label %join
        special:
          %b = load ptr, ptr %error
          br label %join
        join:
          %r = phi ptr [ %a, %plain ], [ %b, %special ]
          ret ptr %r
        }
      ]])
    end)

    it("knows that an absolute symbol may be null", function()
      combine.prints([[
        @number = external global i8, !absolute_symbol !0
        define i1 @f() {
          %r = icmp eq ptr @number, null
          ret i1 %r
        }
        !0 = !{i64 0, i64 256}
      ]], [[
        %r = icmp eq ptr @number, null
        ret i1 %r
      ]])
    end)

    it("takes part of a stored constant by the target's byte order", function()
      combine.gives([[
        target datalayout = "E"
        define i8 @f(ptr %p) {
          store i16 258, ptr %p
          %r = load i8, ptr %p
          ret i8 %r
        }
      ]], [[
        store i16 258, ptr %p, align 2
        ret i8 1
      ]])
    end)

    it("does not forward part of a store that is not whole bytes", function()
      combine.keeps([[
        define i8 @f(ptr %p) {
          store i4 3, ptr %p
          %r = load i8, ptr %p
          ret i8 %r
        }
      ]])
    end)

    it("copies every byte, whatever the alloca's type says", function()
      combine.gives([[
        declare void @use(ptr)
        define void @f(ptr %p) {
          %a = alloca { i8, i32 }, align 4
          call void @llvm.memcpy.p0.p0.i64(ptr %a, ptr %p, i64 8, i1 false)
          call void @use(ptr %a)
          ret void
        }
      ]], [[
        %a = alloca { i8, i32 }, align 4
        %1 = load i64, ptr %p, align 1
        store i64 %1, ptr %a, align 4
        call void @use(ptr %a)
        ret void
      ]])
    end)

    it("does not forward past a partial overlap", function()
      combine.keeps([[
        define i32 @f(ptr %p, i32 %x) {
          store i32 %x, ptr %p
          %q = getelementptr i8, ptr %p, i64 3
          store i8 0, ptr %q
          %r = load i32, ptr %p
          ret i32 %r
        }
      ]])
    end)

    it("forwards from a load that has just sunk into the block", function()
      combine.gives([[
        define i8 @f(ptr %p, i1 %c) {
          %a = load i8, ptr %p
          br i1 %c, label %use, label %done
        use:
          %b = load i8, ptr %p
          %m = mul i8 %a, 3
          %r = udiv i8 %m, %b
          ret i8 %r
        done:
          ret i8 0
        }
      ]], [[
          br i1 %c, label %use, label %done
        use:
          %a = load i8, ptr %p, align 1
          %m = mul i8 %a, 3
          %r = udiv i8 %m, %a
          ret i8 %r
        done:
          ret i8 0
      ]])
    end)

    it("does not exchange pointers that compare equal", function()
      combine.keeps([[
        define ptr @f(ptr %p, ptr %q) {
          %c = icmp eq ptr %p, %q
          %r = select i1 %c, ptr %p, ptr %q
          ret ptr %r
        }
      ]], combine.with_rules)
    end)

    it("keeps a round trip through an integer", function()
      combine.keeps([[
        define ptr @f(ptr %p) {
          %i = ptrtoint ptr %p to i64
          %r = inttoptr i64 %i to ptr
          ret ptr %r
        }
      ]], combine.with_rules)
    end)
  end)

  describe("control flow", function()
    it("gives duplicate edges one value", function()
      combine.gives([[
        define i8 @f(i8 %x, i8 %y) {
          switch i8 %x, label %side [ i8 1, label %join i8 2, label %join ]
        side:
          br label %join
        join:
          %p = phi i8 [ 1, %0 ], [ 1, %0 ], [ %y, %side ]
          %r = add i8 %p, 5
          ret i8 %r
        }
      ]], [[
          switch i8 %x, label %side [
          i8 1, label %join
          i8 2, label %join
          ]
        side:
          %1 = add i8 %y, 5
          br label %join
        join:
          %r = phi i8 [ 6, %0 ], [ 6, %0 ], [ %1, %side ]
          ret i8 %r
      ]])
    end)

    it("keeps the live edge of a branch whose sides agree, when its condition is inverted later", function()
      combine.gives([[
        define i8 @f(i8 %x, i8 %y, ptr %p) {
          %c = icmp slt i8 %x, %y
          br i1 %c, label %join, label %join
        join:
          %v = phi i8 [ %y, %0 ], [ %y, %0 ], [ %x, %join ]
          %n = xor i1 %c, true
          store volatile i1 %n, ptr %p
          %again = icmp eq i8 %v, 0
          br i1 %again, label %join, label %done
        done:
          ret i8 %v
        }
      ]], [[
          %n = icmp sge i8 %x, %y
          br label %join
        join:
          %v = phi i8 [ %y, %0 ], [ %x, %join ]
          store volatile i1 %n, ptr %p, align 1
          %again = icmp eq i8 %v, 0
          br i1 %again, label %join, label %done
        done:
          ret i8 %v
      ]])
    end)

    it("removes unreachable code that refers to itself", function()
      combine.gives([[
        define i8 @f(i8 %x) {
          ret i8 %x
        dead:
          %a = add i8 %a, 0
          %p = getelementptr i8, ptr %p, i8 %a
          br label %dead
        }
      ]], [[
        ret i8 %x
      ]])
    end)

    it("removes a loop that loses its only way in", function()
      combine.gives([[
        define i8 @f(i8 %x) {
          br i1 true, label %done, label %loop
        loop:
          %i = phi i8 [ %x, %0 ], [ %n, %loop ]
          %n = add i8 %i, 1
          %c = icmp eq i8 %n, 0
          br i1 %c, label %done, label %loop
        done:
          %r = phi i8 [ 3, %0 ], [ %n, %loop ]
          ret i8 %r
        }
      ]], [[
          br label %done
        done:
          ret i8 3
      ]])
    end)
  end)

  describe("what only looks undefined", function()
    it("an access of no bytes may be at null", function()
      local text = "define void @f() {\nstore {} zeroinitializer, ptr null\nret void }"
      assert.not_matches("unreachable", combine.run(text))
    end)

    it("an undef index may be too narrow to leave the vector", function()
      combine.keeps "define i8 @f(<4 x i8> %v) {\n%r = extractelement <4 x i8> %v, i1 undef\nret i8 %r }"
    end)

    it("the function that replaces a weak one may read more arguments", function()
      combine.keeps "define weak void @g() { ret void }\ndefine void @f() {\ncall void @g(i32 1)\nret void }"
    end)
  end)

  it("does not compute with a constant that is too long to fold", function()
    local text = ([[
      define VECTOR @f(i1 %c, VECTOR %x) {
      entry:
        br i1 %c, label %invert, label %join
      invert:
        %not = xor VECTOR %x, splat (i8 -1)
        br label %join
      join:
        %either = phi VECTOR [ %not, %invert ], [ LANES, %entry ]
        %r = xor VECTOR %either, splat (i8 -1)
        ret VECTOR %r
      }]]):gsub("%u+", { VECTOR = "<512 x i8>", LANES = "<" .. ("i8 1, i8 2"):rep(256, ", ") .. ">" })
    assert.matches("phi", combine.run(text))
  end)

  it("keeps a store that gives memory its old value and type back", function()
    combine.keeps [[
      define void @f(ptr %p, ptr %q) {
        %old = load i32, ptr %p, !tbaa !3
        store float 1.0, ptr %q, !tbaa !4
        store i32 %old, ptr %p, !tbaa !3
        ret void
      }
      !0 = !{!"root"}
      !1 = !{!"int", !0, i64 0}
      !2 = !{!"float", !0, i64 0}
      !3 = !{!1, !1, i64 0}
      !4 = !{!2, !2, i64 0}]]
  end)

  it("does not state less alignment than a global had by default", function()
    assert.matches("zeroinitializer, align 16", combine.run [[
      @g = internal global [100 x i8] zeroinitializer
      define void @f() {
        store i32 1, ptr @g, align 1
        ret void
      }]], 1, true)
  end)

  it("keeps an unused library call that may raise a floating-point exception", function()
    combine.keeps [[
      declare double @rint(double)
      define void @f(double %x) strictfp {
        %r = call double @rint(double %x) strictfp
        ret void
      }]]
  end)
end)
