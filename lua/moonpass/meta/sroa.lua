---@meta
-- The functions in C behind `mp.sroa`.

---@class moonpass.core
local core = {}

---Describes an alloca.
---@param alloca moonpass.Instruction
---@return moonpass.AllocaRecord
function core.sroa_inspect(alloca) end

---Splits an alloca; nil if it cannot be split.
---@param alloca moonpass.Instruction
---@return moonpass.Instruction[]?
function core.sroa_split(alloca) end

---Whether an alloca can be promoted, or else an instruction in the way.
---@param alloca moonpass.Instruction
---@return boolean
---@return moonpass.Instruction?
function core.sroa_can_promote(alloca) end

---Promotes allocas, and returns how many phis it made.
---@param allocas moonpass.Instruction[]
---@return integer
function core.sroa_promote(allocas) end
