-- The machine instructions that programs execute after GVN-PRE under three policies, as a share of those after opt's
-- GVN. Both start from opt's SROA and instcombine, so that this pass is the only difference.
local mp = require "moonpass"
local shell = require "spec.support.shell"

local SCALAR_PASSES = "sroa,instcombine<no-verify-fixpoint>"

local POLICIES = {
  function() return false end,
  mp.passes.gvn_pre.defaults.should_insert,
  function() return true end,
}

-- What the program prints, and how many instructions it executes with code generation alone applied.
local function execute(bench, text)
  local program = bench.folder .. "/program"
  local linkable = shell.output({ "opt-22", "-S", "-passes=always-inline" }, text)
  shell.output({ "llc-22", "-O2", "-relocation-model=pic", "-filetype=obj", "-o", program .. ".o" }, linkable)
  shell.output { "clang++-22", program .. ".o", "-o", program, "-lm" }
  local printed, log = shell.run { "valgrind", "--tool=cachegrind", "--cache-sim=no", "--cachegrind-out-file=/dev/null",
    program }
  return printed, tonumber((log:match "I +refs: +([%d,]+)":gsub(",", "")))
end

-- Prints a table, in which `prepare` names the passes of opt that each module goes through first.
local function compare(bench, title, modules, prepare)
  local print_row = bench.table(title .. ": executed, ours / opt's gvn", { "never", "default", "always" })
  local function row(name, never, default, always)
    print_row(name, ("%.3f"):format(never), ("%.3f"):format(default), ("%.3f"):format(always))
  end
  local shares = { {}, {}, {} }
  for index, module in ipairs(modules) do
    local input = shell.output { "opt-22", "-S", "-passes=" .. prepare, module.path }
    local expected, theirs = execute(bench, shell.output({ "opt-22", "-S", "-passes=gvn" }, input))
    for column, policy in ipairs(POLICIES) do
      local m = mp.parse(input)
      mp.pipeline { mp.passes.gvn_pre { should_insert = policy } }:run(m)
      local printed, ours = execute(bench, tostring(m))
      assert(printed == expected, module.name .. " prints something else")
      shares[column][index] = ours / theirs
    end
    row(module.name, shares[1][index], shares[2][index], shares[3][index])
  end
  local mean = bench.geometric_mean
  row("geometric mean", mean(shares[1]), mean(shares[2]), mean(shares[3]))
end

return function(bench)
  local kernels = {}
  for source in shell.output { "ls", "spec/programs/kernels" }:gmatch "%S+" do
    kernels[#kernels + 1] = bench.module("kernels/" .. source)
  end
  compare(bench, "Kernels", kernels, ("always-inline,cgscc(inline),globaldce,function(%s)"):format(SCALAR_PASSES))
  compare(bench, "Libraries", bench.modules(), SCALAR_PASSES)
end
