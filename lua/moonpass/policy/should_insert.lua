-- The default for gvn-pre's should_insert.
local redundancy = require "moonpass.policy.redundancy"

local is_comparison, is_free, is_costly = redundancy.is_comparison, redundancy.is_free, redundancy.is_costly
local LOW, HIGH = redundancy.low_pressure, redundancy.high_pressure

-- The edges that have the value save its instructions; a split edge adds a jump to those that lack it.
local function saves_work(candidate)
  local missing = candidate.missing_frequency
  local saved = candidate.frequency - missing
  return saved * candidate.cost >= missing * (candidate.splits > 0 and 1 or 1 / 8)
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
    return not is_free[opcode]
  elseif is_costly[opcode] then
    return true
  elseif opcode ~= "load" and candidate.constants == candidate.available_count then
    return false -- The constant needs an instruction of its own.
  end
  local pressure = candidate.pressure
  if pressure <= LOW then
    return true
  end
  return pressure <= HIGH and not is_free[opcode] and saves_work(candidate)
end
