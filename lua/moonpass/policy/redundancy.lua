-- What the default policies of gvn and gvn-pre share. Their limits were tuned on executed x86-64 instructions.

---A value that could be computed earlier, or joined by a phi, so that a later computation of it can go.
---@class moonpass.Redundancy
---"invariant" is at the header of a loop that does not change the value. Only "full" goes to `should_merge`.
---@field kind "partial"|"invariant"|"hoist"|"full"
---@field block moonpass.Block The block at whose start the value would be at hand.
---@field opcode string Of the value.
---@field type moonpass.Type Of the value.
---@field inst? moonpass.Instruction The first instruction that would go, if the block dominates one.
---@field available moonpass.Block[] The predecessors that have the value, one for each edge.
---@field missing moonpass.Block[] Those that would compute it.
---@field available_count integer The length of `available`, which is cheaper to read.
---@field missing_count integer The length of `missing`.
---@field constants integer On how many edges the value is a constant.
---@field cost integer The most instructions that one edge would get: more than 1 if operands must come along.
---@field splits integer How many critical edges would be split.
---@field phis integer How many phis would be made, at most.
---@field loop_depth integer Of the block; 0 outside loops.
---@field pressure integer The values that are live at the block's start and need the same kind of register; at most 64.
---@field frequency number How often the block runs for one call of the function.
---@field missing_frequency number How often it is entered without the value.

local redundancy = {}

---Operations whose result lives in the flags. To keep one in a register costs more than to repeat it.
---@type table<string, boolean>
redundancy.is_comparison = { icmp = true, fcmp = true }

---Operations that a code generator usually folds into their users.
---@type table<string, boolean>
redundancy.is_free = {
  getelementptr = true, zext = true, sext = true, trunc = true, bitcast = true, ptrtoint = true, inttoptr = true,
  extractvalue = true,
}

---Operations that are worth a register, and even a spill.
---@type table<string, boolean>
redundancy.is_costly = {
  udiv = true, sdiv = true, urem = true, srem = true, fdiv = true, frem = true, call = true,
}

---Up to this many live values, one more fits in a register that needs no saving.
redundancy.low_pressure = 4

---Beyond this many, one more is likely to push another out.
redundancy.high_pressure = 8

return redundancy
