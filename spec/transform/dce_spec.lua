local check = require "spec.support.check_pass"

describe("dce", function()
  it("erases chains of unused work and keeps effects", function()
    check("dce", [[
      define i32 @f(i32 %x, ptr %p) {
        %a = add i32 %x, 1
        %b = udiv i32 7, %a
        %c = load i32, ptr %p
        %d = load volatile i32, ptr %p
        %e = mul i32 %x, 3
        call void @effect(i32 %e)
        ret i32 %x
      }]]):is {
      "%d = load volatile i32, ptr %p, align 4", "%e = mul i32 %x, 3", "call void @effect(i32 %e)", "ret i32 %x",
    }
  end)

  it("erases a dead cycle of phis and keeps a live one", function()
    check("dce", [[
      define void @f() {
      entry:
        br label %loop
      loop:
        %i = phi i32 [ 0, %entry ], [ %next, %loop ]
        %dead = phi i32 [ 1, %entry ], [ %twice, %loop ]
        %twice = shl i32 %dead, 1
        %step = mul i32 %i, 2
        %next = add i32 %step, 1
        %more = icmp ult i32 %i, 9
        br i1 %more, label %loop, label %done
      done:
        ret void
      }]]):lacks "%dead":lacks "%twice":has "%step = mul"
  end)

  it("keeps a call that may not return, even if it touches no memory", function()
    check("dce", [[
      declare i32 @spins() nounwind memory(none)
      declare i32 @pure() nounwind willreturn memory(none)
      define void @f() {
        %a = call i32 @spins()
        %b = call i32 @pure()
        ret void
      }]]):has "@spins":lacks "@pure"
  end)

  it("erases the marker of a noalias scope that tells no accesses apart", function()
    check("dce", [[
      declare void @llvm.experimental.noalias.scope.decl(metadata)
      define void @f(ptr %p, ptr %q) {
        call void @llvm.experimental.noalias.scope.decl(metadata !{!1})
        call void @llvm.experimental.noalias.scope.decl(metadata !{!2})
        store i8 0, ptr %p, !alias.scope !{!1, !2}
        store i8 0, ptr %q, !noalias !{!1}
        ret void
      }
      !0 = distinct !{!0}
      !1 = distinct !{!1, !0}
      !2 = distinct !{!2, !0}]]):has "metadata !{!1}":lacks "metadata !{!2}"
  end)

  it("erases unreachable code that refers to itself", function()
    check("dce", [[
      define void @f() {
        ret void
      dead:
        %x = add i32 %x, 1
        br label %dead
      }]]):lacks "add"
  end)
end)
