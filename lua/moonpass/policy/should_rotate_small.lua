-- The default for gvn-pre's should_rotate.
local should_rotate = require "moonpass.policy.should_rotate"

---Accepts a short header of a small loop. A large one gains little, and takes long to rewrite.
---@param candidate moonpass.Rotation
---@return boolean
return function(candidate)
  return candidate.blocks <= 8 and should_rotate(candidate)
end
