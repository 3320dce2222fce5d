-- `make bench`: runs the benchmarks in this folder, each beside a peer or a baseline measured in the same run.
-- A benchmark is a file that returns function(bench); see harness.lua for what `bench` offers.
package.path = "./?.lua;" .. package.path
local shell = require "spec.support.shell"
local harness = require "spec.bench.harness"

local names = { table.unpack(arg, 2) }
if #names == 0 then
  for name in shell.output { "ls", "spec/bench" }:gmatch "([%w_]+)%.lua" do
    if name ~= "run" and name ~= "harness" then names[#names + 1] = name end
  end
end

local bench = harness(arg[1])
for _, name in ipairs(names) do
  require("spec.bench." .. name)(bench)
end
