-- The default for gvn-pre's should_insert.
local redundancy = require "moonpass.policy.redundancy"

local is_comparison, is_free, is_costly = redundancy.is_comparison, redundancy.is_free, redundancy.is_costly
local LOW, HIGH = redundancy.low_pressure, redundancy.high_pressure
local FEW_COPIES, MOSTLY = 4, 0.75

-- The edges that have the value save its instructions. A split edge adds a jump to those that lack it, and each copy
-- adds code.
local function saves_work(candidate)
  local missing = candidate.missing_frequency
  local overhead = (candidate.splits > 0 and 1 or 1 / 8) * candidate.missing_count
  return (candidate.frequency - missing) * candidate.cost >= missing * overhead
end

local function partial_redundancy_pays(candidate, opcode)
  local pressure, is_load = candidate.pressure, opcode == "load"
  if pressure > HIGH then
    return false
  elseif is_load then
    -- One that is nearly always missing would only move, perhaps an iteration early, and no longer fold into its user.
    if candidate.missing_frequency > MOSTLY * candidate.frequency then
      return false
    end
    return pressure <= LOW and candidate.missing_count <= FEW_COPIES or saves_work(candidate)
  elseif candidate.loop_depth > 0 then
    return pressure <= LOW and not is_free[opcode] and saves_work(candidate)
  end
  return pressure <= LOW or not is_free[opcode] and saves_work(candidate)
end

---Takes work out of loops always, and off other paths while there are registers to spare.
---@param candidate moonpass.Redundancy
---@return boolean
return function(candidate)
  local opcode, kind = candidate.opcode, candidate.kind
  if is_comparison[opcode] then
    return false
  elseif kind == "invariant" then
    return true
  elseif kind == "hoist" then
    -- A load that brings its address along would no longer fold into its user.
    return not is_free[opcode] and (candidate.cost == 1 or candidate.loop_depth > 0)
  elseif opcode ~= "load" and candidate.constants == candidate.available_count then
    return false -- The constant needs an instruction of its own.
  end
  return is_costly[opcode] or partial_redundancy_pays(candidate, opcode)
end
