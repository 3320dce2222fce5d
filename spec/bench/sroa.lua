-- How SROA's time grows on functions that are awkward for it.
local mp = require "moonpass"
local shapes = require "spec.support.sroa_shapes"

local SIZE = 2000

return function(bench)
  local row = bench.table("sroa on awkward shapes, in process", { "N = 2,000 ms", "N = 20,000 ms", "growth" })
  local names, pipeline = {}, mp.pipeline "sroa"
  for name in pairs(shapes) do
    names[#names + 1] = name
  end
  table.sort(names)
  local function seconds(text)
    return bench.seconds(function(m) pipeline:run(m) end, function() return mp.parse(text) end, 3)
  end
  for _, name in ipairs(names) do
    local small, large = seconds(shapes[name](SIZE)), seconds(shapes[name](10 * SIZE))
    row(name, small * 1e3, large * 1e3, large / small)
  end
end
