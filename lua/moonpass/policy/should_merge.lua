-- The default for the should_merge of gvn and gvn-pre.
local redundancy = require "moonpass.policy.redundancy"

local is_comparison, is_free = redundancy.is_comparison, redundancy.is_free

---Makes phis for a value that every path has, unless it costs nothing to compute again.
---@param candidate moonpass.Redundancy
---@return boolean
return function(candidate)
  local opcode = candidate.opcode
  if is_comparison[opcode] then
    return candidate.constants == candidate.available_count -- Then each edge can skip the branch.
  end
  return not is_free[opcode] or candidate.loop_depth == 0 and candidate.pressure <= redundancy.low_pressure
end
