local firing = require "moonpass.rules.prover.firing"
local mp = require "moonpass"
local report = require "moonpass.rules.prover.report"
local rule_files = require "spec.support.rule_files"

describe("firing rules on their own patterns #unsanitized", function()
  it("agrees with the prover on right rules", function()
    local agreed = 0
    for _, trial in ipairs(firing.try(rule_files.right(), { instances = 2 })) do
      assert.are_not.equal("differed", trial.status, report.trial(trial))
      agreed = agreed + (trial.runs > 0 and 1 or 0)
    end
    assert.is_true(agreed >= 45)
  end)

  it("finds the wrong ones that a run can show", function()
    local set = mp.rules.combine(rule_files.wrong()):filter(function(rule)
      return rule.name:find "^value" or rule.name:find "^poison" or rule.name:find "^undefined"
    end)
    local differed = 0
    for _, trial in ipairs(firing.try(set)) do
      differed = differed + (trial.status == "differed" and 1 or 0)
    end
    assert.is_true(differed >= 40, differed)
  end)
end)
