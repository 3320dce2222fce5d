-- The default for licm's should_hoist.

---An instruction that could move out of one loop.
---@class moonpass.Hoisting
---@field inst moonpass.Instruction The instruction.
---@field opcode string Its opcode.
---@field header moonpass.Block The loop's header.
---@field loop_depth integer The loop's depth; 1 for an outermost one.
---@field frequency number How often the instruction is expected to run each time that the loop is entered.
---@field is_speculative boolean Whether it might not have run at all.

---Accepts what would run at least as often inside. Anything rarer would hold a register for little.
---@param candidate moonpass.Hoisting
---@return boolean
return function(candidate)
  return not candidate.is_speculative or candidate.frequency >= 1
end
