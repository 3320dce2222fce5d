local mp = require "moonpass"
local random_function = require "spec.support.expressions"

-- RULE_TRIALS=100000 makes this a long search.
local TRIALS, FIRST = tonumber(os.getenv "RULE_TRIALS") or 1500, tonumber(os.getenv "RULE_SEED") or 1

describe("the standard rules", function()
  it("settle on random expressions, and keep their meaning", function()
    local pipeline, failures = mp.pipeline "instcombine", {}
    mp.rules.standard:reset_firings()
    for seed = FIRST, FIRST + TRIALS - 1 do
      local text = random_function(seed)
      local before, after = mp.parse(text), mp.parse(text)
      local settled, problem = pcall(pipeline.run, pipeline, after, { verify_each = true })
      if settled and mp.compare(before:get "f", after:get "f", { runs = 12, seed = seed }).mismatch then
        settled, problem = false, "its meaning changed:\n" .. tostring(after)
      end
      if not settled then failures[#failures + 1] = ("seed %d: %s\n%s"):format(seed, problem, text) end
    end
    assert(#failures == 0, table.concat(failures, "\n", 1, math.min(#failures, 12)))
    assert.is_true(#mp.rules.standard - #mp.rules.standard:never_fired() > 150)
  end)
end)
