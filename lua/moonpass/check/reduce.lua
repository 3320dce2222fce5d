-- Shrinks a function for as long as a pass still gets it wrong.
local oracle = require "moonpass.check.oracle"
local steps = require "moonpass.steps"

local MAX_ATTEMPTS = 400

local function listed(iterator, ...)
  local list = {}
  for item in iterator, ... do
    list[#list + 1] = item
  end
  return list
end

local function drop_other_bodies(f)
  for _, other in ipairs(listed(f.module:functions())) do
    if other ~= f then other:erase_body() end
  end
end

-- A global that something still names refuses to be erased.
local function drop_unused_globals(f)
  local text, mentions = tostring(f.module), {}
  for ref in text:gmatch '@[%w$._-]+' do
    mentions[ref] = (mentions[ref] or 0) + 1
  end
  for _, group in ipairs { listed(f.module:globals()), listed(f.module:declarations()),
    listed(f.module:functions()) } do
    for _, global in ipairs(group) do
      if global ~= f and mentions[global.ref] == 1 then pcall(global.erase, global) end
    end
  end
end

local function stand_in(inst, prefers_operand)
  for _, candidates in ipairs { prefers_operand and inst.opcode ~= "phi" and inst.operands or {}, inst.func.args } do
    for _, value in ipairs(candidates) do
      if value.type == inst.type then return value end
    end
  end
  return inst.module:constant(inst.type, "zeroinitializer")
end

local function simplify(inst, variant)
  if inst.is_terminator then
    local successors = inst.successors
    if #successors < 2 or inst.is_call then return end
    local kept = successors[variant == 1 and 1 or #successors]
    for position, successor in ipairs(successors) do
      if successor ~= kept then inst:set_successor(position, kept) end
    end
  elseif not inst.is_pad then
    if inst.use_count > 0 then inst:replace_with(stand_in(inst, variant == 1)) end
    if not inst.is_erased then inst:erase() end
  end
end

local function simplifier(first, count, variant)
  return function(f)
    local instructions = listed(f:instructions())
    for position = math.min(first + count - 1, #instructions), first, -1 do
      simplify(instructions[position], variant)
    end
    f:remove_unreachable_blocks()
    f:remove_dead_code()
    for _, block in ipairs(listed(f:blocks())) do
      if block.can_merge then block:merge_into_predecessor() end
    end
  end
end

local function tidy_branches(f)
  steps.pipeline "simplifycfg":run(f)
end

---The smallest version of a function that was found, in a module of its own.
---@param trial moonpass.check.Trial
---@param f moonpass.Function On which replaying the pass shows a mismatch.
---@return moonpass.Function
return function(trial, f)
  local attempts = 0
  local function keeps(edit)
    local smaller = f.module:clone():get(f.ref)
    attempts = attempts + 1
    if not (pcall(edit, smaller) and #tostring(smaller.module) < #tostring(f.module) and smaller.module:verify()
      and oracle.replay(trial, smaller)) then
      return false
    end
    f = smaller
    return true
  end
  keeps(drop_other_bodies)
  repeat until not keeps(drop_unused_globals) or attempts > 4
  local count = math.max(f.size // 2, 1)
  repeat
    local first, size = 1, f.size
    while first <= f.size and attempts < MAX_ATTEMPTS do
      local before = f.size
      local _ = keeps(simplifier(first, count, 1)) or keeps(simplifier(first, count, 2))
      first = f.size < before and first or first + count
    end
    local is_settled = count == 1 and f.size == size
    is_settled = not keeps(tidy_branches) and is_settled
    count = math.max(math.min(count, f.size) // 2, 1)
  until is_settled or attempts >= MAX_ATTEMPTS
  repeat until not keeps(drop_unused_globals)
  return f
end
