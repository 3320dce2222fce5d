local ir = require "spec.support.ir"

-- Whether a call that a loop makes only on some rounds is moved out of it.
local function is_hoisted(declaration)
  local body = ir.body(ir.optimize("licm", [[
    define void @f(ptr %p, i1 %c) {
    entry:
      br label %head
    head:
      br i1 %c, label %body, label %done
    body:
      %v = call ptr @g(ptr %p)
      store volatile ptr %v, ptr %p
      br label %head
    done:
      ret void
    }
    declare ]] .. declaration .. " memory(none) nounwind willreturn"), "f")
  return body:find "call" < body:find "head:"
end

describe("a call", function()
  it("runs early only if its callee is speculatable", function()
    assert.is_true(is_hoisted "ptr @g(ptr nonnull) speculatable")
    assert.is_false(is_hoisted "ptr @g(ptr)")
  end)

  for _, promise in ipairs { "noundef", "dereferenceable(4)", "dereferenceable_or_null(4)" } do
    it("stays under its guard if its callee states " .. promise, function()
      assert.is_false(is_hoisted("ptr @g(ptr " .. promise .. ") speculatable"))
      assert.is_false(is_hoisted(promise .. " ptr @g(ptr) speculatable"))
    end)
  end
end)
