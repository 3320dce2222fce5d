local mp = require "moonpass"
local random_control_flow = require "spec.support.random_control_flow"

local function always()
  return true
end

local PIPELINES = {
  simplifycfg = { "mem2reg", "simplifycfg", "dce" },
  ["an eager simplifycfg"] = { "mem2reg", mp.passes.simplifycfg { should_speculate = always, should_thread = always } },
  inline = { "mem2reg", mp.passes.inline { should_inline = always }, "simplifycfg", "infer-attributes", "dse" },
  ["the loop passes"] = {
    "mem2reg", "loop-rotate", "simplifycfg", "infer-attributes", mp.passes.licm { should_hoist = always },
    mp.passes.loop_unroll { should_unroll = always }, "loop-delete",
  },
  ["the memory passes"] = { "infer-attributes", "memcpy-forward", "dse", "licm" },
  O1 = "O1",
}

local function results(m)
  local f = m:get "f"
  return { f:run(0, 0), f:run(1, 2), f:run(3, 1), f:run(2, -7) }
end

describe("on random control flow", function()
  it("the passes do not undo each other's work for ever", function()
    local pipeline = mp.pipeline { "mem2reg", mp.fixpoint { "simplifycfg", "licm", "dse", "dce", limit = 12 } }
    for seed = 1, 40 do
      local m = mp.parse(random_control_flow(seed))
      pipeline:run(m)
      local settled = tostring(m)
      mp.pipeline "simplifycfg,licm,dse,dce":run(m)
      assert.are.equal(settled, tostring(m), "seed " .. seed)
    end
  end)

  for name, passes in pairs(PIPELINES) do
    it(name .. " keeps the results", function()
      local pipeline = mp.pipeline(passes)
      for seed = 1, 60 do
        local m = mp.parse(random_control_flow(seed))
        local expected = results(m)
        pipeline:run(m, { verify_each = true })
        assert.are.same(expected, results(m), "seed " .. seed)
      end
    end)
  end
end)
