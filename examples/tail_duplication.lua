-- Tail duplication: a small block with several predecessors is copied into each that only jumps to it. Its values then
-- have two definitions, and `mp.rewrite_ssa`, the SSA updater for many variables, repairs their uses.
--
--   moonpass opt -s examples/tail_duplication.lua input.ll
local mp = require "moonpass"

local MAX_SIZE = 6

local function is_worth_copying(block)
  local last = block.terminator
  if block.size > MAX_SIZE or (last.opcode ~= "br" and last.opcode ~= "ret") then
    return false
  end
  for inst in block:instructions() do
    -- A call may forbid copies of itself, and a loop would be unrolled.
    if inst.is_call or inst.is_pad or inst.opcode == "alloca" then
      return false
    end
  end
  for _, successor in ipairs(block.successors) do
    if successor == block then
      return false
    end
  end
  return true
end

-- Replaces the jump at the end of `from` by a copy of `block`. Returns what each instruction became.
local function copy_into(from, block)
  local copies = {}
  local function translated(value) return copies[value] or value end
  for phi in block:instructions "phi" do
    copies[phi] = phi:value_for(from)
  end
  from.terminator:erase()
  local at = mp.builder(from)
  for inst in block:instructions() do
    if inst.opcode == "ret" then
      at:ret(translated(inst.operands[1]))
    elseif inst.opcode == "br" and inst.condition then
      at:cond_br(translated(inst.condition), table.unpack(block.successors))
    elseif inst.opcode == "br" then
      at:br(block.successors[1])
    elseif inst.opcode ~= "phi" then
      copies[inst] = at:copy(inst)
      for position, operand in ipairs(inst.operands) do
        copies[inst]:set_operand(position, translated(operand))
      end
    end
  end
  for _, successor in ipairs(block.successors) do
    for phi in successor:instructions "phi" do
      phi:add_incoming(translated(phi:value_for(block)), from)
    end
  end
  return copies
end

-- The operands that name a value of the block and may now be reached through the copy instead.
local function outside_uses(inst)
  local uses = {}
  for user in inst:users() do
    for position, operand in ipairs(user.operands) do
      if operand == inst and (user.block ~= inst.block or user.opcode == "phi") then
        uses[#uses + 1] = { user, position }
      end
    end
  end
  return uses
end

local function duplicate(f, from, block)
  local copies, variables = copy_into(from, block), {}
  for inst in block:instructions() do
    local uses = outside_uses(inst)
    if #uses > 0 then
      variables[#variables + 1] = {
        type = inst.type, name = inst.name, definitions = { [block] = inst, [from] = copies[inst] }, uses = uses,
      }
    end
  end
  mp.rewrite_ssa(f, variables)
end

-- In a loop, a phi may take a value of its own block, which the copy would have to tell from its own.
local function is_fed_by_itself(block, from)
  for phi in block:instructions "phi" do
    if phi:value_for(from).block == block then
      return true
    end
  end
  return false
end

return mp.pipeline {
  function(f)
    local changed = false
    for block in f:blocks() do
      for _, from in ipairs(is_worth_copying(block) and block.predecessors or {}) do
        local only_jumps = from.terminator.opcode == "br" and #from.successors == 1
        if only_jumps and #block.predecessors > 1 and not is_fed_by_itself(block, from) then
          duplicate(f, from, block)
          changed = true
        end
      end
    end
    return changed
  end,
}
