-- users() and replace_with() for the values that have no list of uses: blocks, and constants that are not globals.
local expect = require "moonpass.expect"

local users = {}

local function iterator(list)
  local index = 0
  return function()
    repeat
      index = index + 1
    until not (list[index] and list[index].is_erased)
    return list[index]
  end
end

local function distinct_predecessors(block)
  local list, seen = {}, {}
  for _, predecessor in ipairs(block.predecessors) do
    list[#list + 1] = not seen[predecessor] and predecessor or nil
    seen[predecessor] = true
  end
  return list
end

---The terminators that lead to a block.
---@param block moonpass.Block
---@return fun(): moonpass.Instruction?
function users.of_block(block)
  local list = {}
  for index, predecessor in ipairs(distinct_predecessors(block)) do
    list[index] = predecessor.terminator
  end
  return iterator(list)
end

---Redirects each edge into a block, except those from the replacement.
---@param block moonpass.Block
---@param other moonpass.Block
function users.replace_block(block, other)
  for _, predecessor in ipairs(distinct_predecessors(block)) do
    if predecessor ~= other then
      predecessor:redirect(block, other)
    end
  end
end

local function uses(inst, constant)
  for _, operand in ipairs(inst.operands) do
    if operand == constant then
      return true
    end
  end
  return inst.callee == constant
end

---The instructions that have a constant as an operand.
---@param constant moonpass.Constant
---@return fun(): moonpass.Instruction?
function users.of_constant(constant)
  local list = {}
  for f in constant.module:functions() do
    for inst in f:instructions() do
      list[#list + 1] = uses(inst, constant) and inst or nil
    end
  end
  return iterator(list)
end

---Raises, since a constant also stands where nothing else may, such as among a struct's indices.
function users.replace_constant()
  expect.fail "a constant cannot be replaced everywhere; call set_operand on those of its users() that should change"
end

return users
