-- The default for loop-rotate's should_rotate.

---A loop that tests at its top.
---@class moonpass.Rotation
---@field header moonpass.Block The block that would be copied in front of the loop.
---@field instructions integer Its instructions, without phis.
---@field loop_depth integer The loop's depth; 1 for an outermost one.
---@field blocks integer The loop's blocks, with those of the loops inside it.
---@field optimizes_size boolean Whether the function is marked optsize or minsize.

---Accepts a short header.
---@param candidate moonpass.Rotation
---@return boolean
return function(candidate)
  return candidate.instructions <= (candidate.optimizes_size and 2 or 16)
end
