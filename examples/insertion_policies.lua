-- Optimizes one module under three insertion policies, and compares what each leaves and what its @main executes.
--   lua5.4 examples/insertion_policies.lua [FILE.ll]
local mp = require "moonpass"

local policies = {
  { "never", function() return false end },
  { "default", mp.passes.gvn_pre.defaults.should_insert },
  { "always", function() return true end },
}

local input = mp.read(arg[1] or arg[0]:gsub("lua$", "ll"))
mp.pipeline "sroa,instcombine":run(input)

-- Phis and branches aside. A module that the interpreter cannot run to its end has no figure.
local function executed(m)
  local main = m:get "main"
  if not main or #main.args > 0 then
    return "-"
  end
  local machine = mp.interpreter(m, { output = function() end })
  if machine:try(main).status ~= "returned" then
    return "-"
  end
  return machine.steps - machine.counts.phi - machine.counts.br
end

local row = "%-9s%10s%7s%12s%9s%14s%10s"
print(row:format("policy", "inserted", "phis", "eliminated", "refused", "instructions", "executed"))
for _, policy in ipairs(policies) do
  local m = input:clone()
  local counters = mp.pipeline { mp.passes.gvn_pre { should_insert = policy[2] } }:run(m).passes[1].counters
  print(row:format(policy[1], counters.inserted, counters.phis_inserted, counters.eliminated,
    counters.refused_by_policy, m.size, executed(m)))
end
