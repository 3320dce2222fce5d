local mp = require "moonpass"
local ir = require "spec.support.ir"
local programs = require "spec.support.memory_programs"

describe("sroa on random uses of memory", function()
  it("prints the same under LLVM", function()
    local before = programs.module(1, 40)
    local after = ir.optimize("sroa", before)
    assert.equal(ir.execute(before), (ir.execute(after)))
    assert.is_true(ir.count(after, "= alloca") < ir.count(before, "= alloca"))
  end)

  for _, layout in ipairs { "e-i64:64-n8:16:32:64", "E-i64:64-n32:64" } do
    it("gives the same results with the layout " .. layout, function()
      local before = mp.parse(programs.module(101, 250, layout))
      local after = before:clone()
      mp.pipeline "sroa":run(after, { verify_each = true })
      for seed = 101, 250 do
        assert.equal(before:get("f" .. seed):run(seed), (after:get("f" .. seed):run(seed)), seed)
      end
    end)
  end
end)
