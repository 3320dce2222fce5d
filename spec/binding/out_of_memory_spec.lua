local core = require "moonpass.core"
local mp = require "moonpass"
local shell = require "spec.support.shell"

local sample = shell.read "examples/sample.ll"

local pipeline = mp.pipeline {
  mp.passes.sroa { should_split = function(candidate) return tostring(candidate.alloca.func) end },
  function(f)
    local at = mp.builder(f.entry.terminator)
    for number = 1, 40 do
      at:add(at:load("i32", at:alloca "i32"), number, "extra")
    end
    return #f:loops().all >= 0
  end,
  "sroa,instcombine,gvn-pre,simplifycfg,dce",
}

local function work(made, jobs)
  made.m = mp.parse(sample, nil, { jobs = jobs })
  pipeline:run(made.m, { jobs = jobs })
  return tostring(made.m:clone())
end

describe("running out of memory", function()
  after_each(function() core.fail_allocation_after(-1) end)

  it("while a file is streamed leaves the old output", function()
    local folder <close> = shell.folder()
    local streamed, out, failures = mp.pipeline "sroa,instcombine,gvn-pre", folder / "out.ll", -1
    repeat
      failures = failures + 1
      shell.write(out, "old")
      core.fail_allocation_after(failures)
      local succeeded, result = pcall(streamed.run_file, streamed, "examples/sample.ll", out, { jobs = 2 })
      core.fail_allocation_after(-1)
      assert.truthy(succeeded or result:find "not enough memory" and shell.read(out) == "old", result)
    until succeeded
    assert.is_true(failures >= 10)
    assert.is_true(mp.read(out):verify())
  end)

  for jobs = 1, 2 do
    it(("at each allocation in turn gives an error, with %d jobs"):format(jobs), function()
      local expected, failures = work({}, jobs), 0
      repeat
        local made = {}
        core.fail_allocation_after(failures)
        local succeeded, result = pcall(work, made, jobs)
        core.fail_allocation_after(-1)
        if succeeded then
          assert.equal(expected, result)
        else
          failures = failures + 1
          assert.matches("not enough memory", result)
          -- What is left either says that it is unusable, or is whole.
          local is_usable, text = pcall(tostring, made.m or "")
          assert.truthy(is_usable and mp.parse(text) or text:find "half changed")
        end
      until succeeded
      assert.is_true(failures >= 10)
    end)
  end
end)
