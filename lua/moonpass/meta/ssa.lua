---@meta
-- SSA construction, which is implemented in C.

---Gives one variable SSA form, a query at a time. It follows edits to the function between queries.
---@class moonpass.SsaUpdater
---@field inserted_phis moonpass.Instruction[] The phis that it has made and that still exist, in order.
local SsaUpdater = {}

---States the variable's value at the end of a block, in place of any earlier statement for that block.
---@param block moonpass.Block
---@param value moonpass.Operand
function SsaUpdater:define(block, value) end

---Whether the block has a definition of its own.
---@param block moonpass.Block
---@return boolean
function SsaUpdater:has_value(block) end

---The variable's value above the block's own definition. It may insert phis.
---@param block moonpass.Block
---@return moonpass.AnyValue
function SsaUpdater:value_at_start(block) end

---The variable's value when the block is left. It may insert phis.
---@param block moonpass.Block
---@return moonpass.AnyValue
function SsaUpdater:value_at_end(block) end

---Sets an operand to the variable's value there. A phi's operand takes the value at the end of its predecessor.
---@param inst moonpass.Instruction
---@param position integer
---@return moonpass.AnyValue
function SsaUpdater:rewrite_use(inst, position) end

---One variable for `mp.rewrite_ssa`.
---@class moonpass.SsaVariable
---@field type moonpass.Type|string Its type.
---@field name? string What its phis are called.
---@field definitions table<moonpass.Block, moonpass.Operand> Its value at the end of each block that sets it.
---@field uses [moonpass.Instruction, integer][] The operands to rewrite, each an instruction and a position.

---@class moonpass.core
local core = {}

---Makes an SSA updater for one variable.
---@param f moonpass.Function
---@param type moonpass.Type|string
---@param name? string What its phis are called.
---@return moonpass.SsaUpdater
function core.ssa_updater(f, type, name) end

---Rewrites the uses of many variables at once, at a cost that follows their uses and phis, not the function's size.
---@param f moonpass.Function
---@param variables moonpass.SsaVariable[]
---@return moonpass.Instruction[] phis Those that it inserted.
function core.rewrite_ssa(f, variables) end
