-- The default for simplifycfg's should_thread.

---Edges into a block that decide which way it is left.
---@class moonpass.Threading
---@field block moonpass.Block The block that they would skip, by way of a copy.
---@field target moonpass.Block Where they would lead.
---@field edges integer How many there are.
---@field instructions integer What the copy would hold, without phis and the test itself.

---Accepts a short copy.
---@param candidate moonpass.Threading
---@return boolean
return function(candidate)
  return candidate.instructions <= 5
end
