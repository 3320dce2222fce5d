-- SROA's default for a phi or select of pointers that keeps an alloca in memory: undo it, unless that takes many
-- branches. A load that is safe on every path costs none; a store, or a load that might trap, costs one.

local MAX_BRANCHES = 16

---Whether SROA may replace the accesses through a choice of pointers by a choice of accesses.
---@param candidate moonpass.Speculation
---@return boolean
return function(candidate)
  return candidate.branches <= MAX_BRANCHES
end
