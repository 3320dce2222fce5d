local shell = require "spec.support.shell"

describe("the example", function()
  it("anticipation prints translated sets, and the result", function()
    local output = shell.output { "lua5.4", "examples/anticipation.lua" }
    assert.matches("\nleft\n.-anticipated at end +{ v4 = add v2, v3; v6 = mul v4, v5 }\n.-\nright\n", output)
    assert.matches("%%result = phi i32 %[ %%product, %%left %]", output)
  end)

  it("insertion_policies shows the default between never and always", function()
    local inserted, executed = {}, {}
    local output = shell.output { "lua5.4", "examples/insertion_policies.lua" }
    for policy, count, steps in output:gmatch "\n(%a+) +(%d+)[ %d]- (%d+)%f[\n]" do
      inserted[policy], executed[policy] = tonumber(count), tonumber(steps)
    end
    assert.is_true(inserted.never == 0 and 0 < inserted.default and inserted.default < inserted.always)
    assert.is_true(executed.default < executed.never)
  end)
end)
