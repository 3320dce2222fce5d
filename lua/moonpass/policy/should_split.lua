-- SROA's default for which allocas to rewrite: all, unless that would multiply the code.
-- A copy of a whole struct becomes one load and store for each partition, so many copies of a wide one add up.

local MAX_GROWTH = 128

---Whether SROA may split and promote an alloca.
---@param candidate moonpass.AllocaRecord
---@return boolean
return function(candidate)
  return candidate.growth <= MAX_GROWTH
end
