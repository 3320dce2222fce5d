-- The steps of SROA on their own: `mp.sroa`.
local core = require "moonpass.core"
local expect = require "moonpass.expect"

---Why an alloca, or part of one, stays in memory.
---@alias moonpass.KeepReason
---| "dynamic" # It is not in the entry block with a fixed size.
---| "escapes" # Its address is passed, stored, returned, compared or converted.
---| "variable_offset" # It is accessed at an offset that is not constant.
---| "variable_length" # It is accessed with a length that is not constant.
---| "volatile" # It has a volatile access.
---| "merged" # Its address goes through a phi or select that was not speculated.
---| "overlapping_copy" # It is copied onto itself.
---| "mixed_types" # No one type serves all of its accesses.
---| "only_copied" # It is only filled and copied, and fits no register.
---| "declined" # `should_split` declined. Only `on_keep` is told this.

---One use of some bytes of an alloca.
---@class moonpass.Slice
---@field offset integer In bytes from the alloca's start.
---@field size integer In bytes, clamped to the alloca.
---@field kind "load"|"store"|"fill"|"copy_in"|"copy_out"|"merge" A merge is an operand of a phi or select.
---@field inst moonpass.Instruction The instruction that uses them.
---@field type? moonpass.Type What a load or store moves.
---@field splittable boolean Whether a partition's bound may cut it.

---Bytes that can be an alloca of their own.
---@class moonpass.Partition
---@field offset integer In bytes from the alloca's start.
---@field size integer In bytes.
---@field type moonpass.Type The type that it would have.
---@field promotable boolean Whether it can be a register as it is.
---@field reason? moonpass.KeepReason Why not.
---@field cause? moonpass.Instruction The instruction behind that reason.

---What SROA knows of an alloca.
---@class moonpass.AllocaRecord
---@field alloca moonpass.Instruction The alloca.
---@field size integer Of the whole, in bytes; 0 if that is not constant.
---@field slices moonpass.Slice[] By offset. Empty if its address escapes.
---@field partitions moonpass.Partition[] By offset. Empty if it cannot be split.
---@field growth number How many accesses each would become on average; at least 1.
---@field reason? moonpass.KeepReason Why it, or its first such partition, cannot be a register as it is.
---@field message? string That reason in words.
---@field cause? moonpass.Instruction The instruction behind that reason.

---A phi or select of pointers, one of which is into an alloca.
---@class moonpass.Speculation
---@field inst moonpass.Instruction The phi or select.
---@field loads moonpass.Instruction[] The loads through it.
---@field stores moonpass.Instruction[] The stores through it.
---@field branches integer How many branches or blocks the rewrite would add.

---The steps of SROA on their own.
---@class moonpass.sroa
local sroa = {
  inspect = core.sroa_inspect,
  can_promote = core.sroa_can_promote,
  promote = core.sroa_promote,
}
expect.only_members("name", sroa)

---Gives each partition of an alloca an alloca of its own, and promotes nothing. No policy is asked.
---@param alloca moonpass.Instruction
---@return moonpass.Instruction[]? pieces By offset; just the alloca if nothing is gained. Nil if it must stay.
---@return string? message Why it cannot.
function sroa.split(alloca)
  local pieces = core.sroa_split(alloca)
  if pieces then
    return pieces
  end
  return nil, sroa.inspect(alloca).message
end

---Describes each alloca of a function that cannot be a register as it is, in order.
---@param f moonpass.Function
---@return moonpass.AllocaRecord[]
function sroa.reasons(f)
  local kept = {}
  for inst in f:instructions "alloca" do
    local record = sroa.inspect(inst)
    if record.reason then
      kept[#kept + 1] = record
    end
  end
  return kept
end

return sroa
