local mp = require "moonpass"
local random_instance = require "spec.support.random_instance"
local random_expression = require "spec.support.random_expression"

-- RULE_TRIALS=100000 makes this a long search.
local TRIALS, FIRST = tonumber(os.getenv "RULE_TRIALS") or 1500, tonumber(os.getenv "RULE_SEED") or 1

local pipeline = mp.pipeline "instcombine"

-- Raises if the rules loop on a module, or change what it computes.
local function check(text)
  local before, after = mp.parse(text), mp.parse(text)
  local settled, problem = pcall(pipeline.run, pipeline, after, { verify_each = true })
  assert(settled, ("%s\n%s"):format(problem, text))
  -- With nsz, either zero is right.
  local differs = not text:find "nsz" and mp.compare(before:get "f", after:get "f", { runs = 12 }).mismatch
  assert(not differs, ("%s\nbecame\n%s"):format(text, after))
end

local function share_that_fired() return 1 - #mp.rules.standard:never_fired() / #mp.rules.standard end

describe("the standard rules", function()
  before_each(function() mp.rules.standard:reset_firings() end)

  it("settle on random expressions, and keep their meaning", function()
    for seed = FIRST, FIRST + TRIALS - 1 do check(random_expression(seed)) end
    assert.is_true(share_that_fired() > 0.1)
  end)

  it("settle on instances of their own patterns, and keep their meaning", function()
    math.randomseed(FIRST)
    for _, rule in ipairs(mp.rules.standard:rules()) do
      for _, case in ipairs(rule.cases) do
        for _ = 1, TRIALS // 750 do
          local text = random_instance(case)
          if pcall(mp.parse, text) then check(text) end
        end
      end
    end
    assert.is_true(share_that_fired() > 0.4)
  end)
end)
