local check = require "spec.support.check_pass"

local function propagate(words)
  return check("propagate-arguments", (([[
    @cell = global i32 0
    define LINKAGE void @g(i32 noundef %same, i32 %varying, ptr %p) ATTRIBUTES {
      %sum = add i32 %same, %varying
      store i32 %sum, ptr %p
      ret void
    }
    define void @f() {
      call void @g(i32 noundef 7, i32 1, ptr @cell)
      call void @g(i32 noundef 7, i32 2, ptr @cell)
      ret void
    }
    EXTRA]]):gsub("%u%u+", function(key) return words[key:lower()] or "" end)))
end

describe("propagate-arguments", function()
  it("moves a constant into the callee, and stops promising it", function()
    local result = propagate { linkage = "internal" }:has "@g(i32 poison, i32 1, ptr poison)"
    result:of "g":has "add i32 7, %varying":has "ptr @cell"
    result:of():lacks "noundef"
  end)

  it("leaves a function that may have other callers", function()
    propagate {}:is_unchanged()
    propagate { linkage = "internal", extra = "@kept = global ptr @g" }:is_unchanged()
  end)

  it("does not make a function that only touches its arguments touch a global", function()
    propagate { linkage = "internal", attributes = "memory(argmem: write)" }:of "g":has "ptr %p"
  end)

  it("treats null like a global where there may be memory at null", function()
    local function pass_null(pointer, attributes)
      return check("propagate-arguments", (([[
        define internal void @g(POINTER %p) ATTRIBUTES {
          store i32 7, POINTER %p
          ret void
        }
        define void @f() {
          call void @g(POINTER null)
          ret void
        }]]):gsub("%u%u+", { POINTER = pointer, ATTRIBUTES = attributes })))
    end
    pass_null("ptr addrspace(3)", "memory(argmem: write)"):is_unchanged()
    pass_null("ptr", "null_pointer_is_valid memory(argmem: write)"):is_unchanged()
    pass_null("ptr", "null_pointer_is_valid"):of "g":has "ptr null"
    pass_null("ptr", "memory(argmem: write)"):of "g":has "ptr null"
  end)

  it("does so too in a function that only passes null on to where it is valid", function()
    check("propagate-arguments", [[
      define void @write(ptr %p) null_pointer_is_valid memory(argmem: write) {
        store i32 7, ptr %p
        ret void
      }
      define internal void @g(ptr %p) memory(argmem: write) {
        call void @write(ptr %p)
        ret void
      }
      define void @f() {
        call void @g(ptr null)
        ret void
      }]]):is_unchanged()
  end)
end)
