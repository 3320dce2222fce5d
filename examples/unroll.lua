-- A loop unroller. It copies the body of each small innermost loop, exit tests and all, so it needs no trip count.
--
--   moonpass opt -l examples/unroll.lua -p 'sroa,copy-loops<times=4>,simplifycfg,instcombine' IN.ll
local mp = require "moonpass"

local function is_worth_unrolling(loop, options)
  local size = 0
  for _, block in ipairs(loop.blocks) do
    if not block.can_be_cloned then
      return false
    end
    size = size + block.size
  end
  return #loop.children == 0 and #loop.latches == 1 and size * options.times <= options.budget
end

-- Points the edges from `latch` to `old` at `new`, and gives new's phis their values for those edges.
local function send(latch, old, new, phis, value_of)
  local values = {}
  for _, phi in ipairs(phis) do
    local target, value = value_of(phi)
    values[target] = value
  end
  latch:redirect(old, new, values)
end

-- Doubles a loop: the original's latch goes on to the copy's header, and the copy's latch comes back.
local function double(f, loop)
  local blocks, header, latch = loop.blocks, loop.header, loop.latches[1]
  local phis, next_values = {}, {}
  for phi in header:instructions "phi" do
    phis[#phis + 1], next_values[phi] = phi, phi:value_for(latch)
  end

  local copy = f:clone_blocks(blocks)
  send(latch, header, copy[header], phis, function(phi)
    return copy[phi], next_values[phi]
  end)
  send(copy[latch], copy[header], header, phis, function(phi)
    return phi, copy[next_values[phi]] or next_values[phi]
  end)

  -- Code after the loop now sees the values of whichever half left it.
  f:repair_uses(blocks, copy)
end

mp.define_pass("copy-loops", {
  description = "Unroll small innermost loops.",
  defaults = { times = 2, budget = 200 }, -- `times` is rounded up to a power of two.
  run = function(f, options, counters)
    local changed = false
    for _, loop in ipairs(f:loops().all) do
      if options.times > 1 and is_worth_unrolling(loop, options) then
        local copies = 1
        while copies < options.times do
          double(f, loop) -- `loop` follows the edit, so the next round sees the doubled body.
          copies = copies * 2
        end
        counters.unrolled = counters.unrolled + 1
        changed = true
      end
    end
    return changed
  end,
})

return mp.pipeline { "sroa", "copy-loops", "simplifycfg", "instcombine" }
