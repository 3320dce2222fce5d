-- The default for simplifycfg's should_speculate.

---A conditional branch that could go if some instructions ran on both of its ways.
---@class moonpass.BranchSpeculation
---@field block moonpass.Block The block that ends in the branch.
---@field kind "triangle"|"diamond"|"conditions" An if, an if with an else, or two tests with a target in common.
---@field instructions integer How many would run where they did not before.
---@field slow_instructions integer The divisions and floating-point calls among them.
---@field selects integer How many selects it takes.
---@field float_selects integer Those among them that choose between floats or vectors.
---@field bias number The chance of the likelier way by the branch's weights; 0.5 if it has none.

local PREDICTABLE = 0.99

---Accepts where the straight code is about as long as one way through the branch.
---@param candidate moonpass.BranchSpeculation
---@return boolean
return function(candidate)
  local instructions, selects = candidate.instructions, candidate.selects
  if instructions + selects == 0 then
    return true
  end
  if candidate.bias >= PREDICTABLE or candidate.slow_instructions > 0 then
    return false
  end
  if candidate.kind == "conditions" then
    return instructions <= 2
  end
  return instructions + selects + candidate.float_selects <= 3
end
