-- The default for loop-unroll's should_unroll.

---An innermost loop with a constant trip count.
---@class moonpass.Unrolling
---@field header moonpass.Block The loop's header.
---@field trips integer How often its body runs, unless another exit is taken first.
---@field size integer Its instructions.
---@field unrolled_size integer What would be left of all the trips once the counter is folded.
---@field calls integer The calls in its body.
---@field is_requested boolean Whether its metadata asks for unrolling.
---@field optimizes_size boolean Whether the function is marked optsize or minsize.

local MAX_SIZE, MAX_REQUESTED_SIZE = 100, 4000

---Accepts a result that is small, unless calls would dwarf what it saves.
---@param candidate moonpass.Unrolling
---@return boolean
return function(candidate)
  local limit = candidate.size
  if candidate.is_requested then
    limit = MAX_REQUESTED_SIZE
  elseif candidate.calls == 0 and not candidate.optimizes_size then
    limit = math.max(limit, MAX_SIZE)
  end
  return candidate.unrolled_size <= limit
end
