local check = require "spec.support.check_pass"

describe("tail-calls", function()
  it("marks the last call before a return", function()
    check("tail-calls", "define void @f() { call void @effect(i32 1)  call void @effect(i32 2)  ret void }")
      :is { "call void @effect(i32 1)", "tail call void @effect(i32 2)", "ret void" }
  end)

  it("marks none that might reach the caller's frame", function()
    check("tail-calls", [[
      define void @f() {
        %a = alloca i8
        call void @escape(ptr %a)
        call void @effect(i32 1)
        ret void
      }]]):is_unchanged()
    check("tail-calls", "define void @f(ptr byval(i8) %p) { call void @escape(ptr %p)  ret void }"):is_unchanged()
  end)
end)
