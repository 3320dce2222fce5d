---@meta
-- The functions in C behind `mp.sroa`.

---@class moonpass.core
local core = {}

---Describes an alloca, and changes nothing.
---@param alloca moonpass.Instruction
---@return moonpass.AllocaRecord
function core.sroa_inspect(alloca) end

---Splits an alloca; nil if it cannot be split.
---@param alloca moonpass.Instruction
---@return moonpass.Instruction[]?
function core.sroa_split(alloca) end

---Whether an alloca is only loaded and stored whole, as `promote` requires.
---@param alloca moonpass.Instruction
---@return boolean
---@return moonpass.Instruction? obstacle An instruction that prevents it.
function core.sroa_can_promote(alloca) end

---Turns allocas of one function into SSA values. It raises, and changes nothing, unless all can be promoted.
---@param allocas moonpass.Instruction[]
---@return integer phis How many it made.
function core.sroa_promote(allocas) end
