-- A search over pass orders: at each step it tries every pass on a clone, and keeps the few cheapest modules.
--
--   lua5.4 examples/search_orders.lua IN.ll [OUT.ll]
local mp = require "moonpass"

local PASSES = { "sroa", "instcombine", "simplifycfg", "gvn-pre", "inline", "licm", "dse", "dce" }
local BEAM_WIDTH, MOST_STEPS = 3, 8

-- An estimate of the instructions that one call of each function executes.
local function cost(m)
  local total = 0
  for f in m:functions() do
    local frequencies = f:frequencies()
    for block in f:blocks() do
      total = total + frequencies:of(block) * block.size
    end
  end
  return total
end

local function is_better(a, b)
  if a.cost ~= b.cost then
    return a.cost < b.cost
  end
  return #a.order < #b.order or #a.order == #b.order and table.concat(a.order, ",") < table.concat(b.order, ",")
end

-- Each way to go on from a candidate that leads to a module not seen before.
local function extend(candidate, seen, found)
  for _, pass in ipairs(PASSES) do
    local m = candidate.module:clone()
    mp.pipeline(pass):run(m)
    local text = tostring(m)
    if not seen[text] then
      seen[text] = true
      local order = { table.unpack(candidate.order) }
      order[#order + 1] = pass
      found[#found + 1] = { module = m, order = order, cost = cost(m) }
    end
  end
end

local input = mp.read(arg[1] or error("usage: lua5.4 search_orders.lua IN.ll [OUT.ll]", 0))
local best = { module = input, order = {}, cost = cost(input) }
local beam, seen = { best }, { [tostring(input)] = true }
print(("%10.1f  (no passes)"):format(best.cost))

for _ = 1, MOST_STEPS do
  local found = {}
  for _, candidate in ipairs(beam) do
    extend(candidate, seen, found)
  end
  table.sort(found, is_better)
  beam = { table.unpack(found, 1, math.min(#found, BEAM_WIDTH)) }
  if beam[1] and is_better(beam[1], best) then
    best = beam[1]
    print(("%10.1f  %s"):format(best.cost, table.concat(best.order, ",")))
  end
end

if arg[2] then
  best.module:write(arg[2])
end
