-- The default cost model of "inline" and "inline-last-calls", in instructions.

---A call that could be inlined.
---@class moonpass.InlineCandidate
---@field call moonpass.Instruction The call or invoke.
---@field caller moonpass.Function The function that it is in.
---@field callee moonpass.Function The function that it calls.
---@field size integer The callee's instructions.
---@field caller_size integer The caller's instructions, with all that has been inlined so far.
---@field arguments integer How many arguments the call passes.
---@field loop_depth integer The caller's own loops around the call.
---@field depth integer How many inlined bodies the call came in through; 0 for one of the caller's own.
---@field is_cold boolean Whether the call is marked cold, or is on the way to an exception or an abort.
---@field is_last_call boolean Whether the callee can be removed afterwards. Only "inline-last-calls" finds this out.
---@field has_hint boolean Whether the callee is marked inlinehint.
---@field optimizes_size boolean Whether the caller is marked optsize or minsize.
---@field cost integer The machine instructions that would be left with these arguments, up to just past `cost_limit`.
---@field calls integer The calls among them.
---@field stack_accesses integer The loads and stores among them that go to the caller's allocas.
---@field blocks integer The callee's blocks that can run with these arguments.
---@field stack_bytes integer What the callee's allocas add to the caller's frame.
---@field has_dynamic_allocas boolean Whether the callee allocates a varying amount of stack.
---@field is_recursive boolean Whether the callee calls itself.

local CALL = 4 -- What a call costs besides its arguments: the jump, the return and the registers that it spoils.
local ALLOWANCE, HINTED_ALLOWANCE, COLD_ALLOWANCE = 45, 65, 5
local MAX_STACK_BYTES = 4096 -- Keeps the frames of recursive callers small.
local MAX_CALLER_SIZE = 10000
local MAX_LAST_CALL_SIZE = 2000

---Inlines a callee if the code grows by no more than the call's allowance.
---@param candidate moonpass.InlineCandidate
---@return boolean
return function(candidate)
  if candidate.stack_bytes > MAX_STACK_BYTES or candidate.has_dynamic_allocas or candidate.is_recursive then
    return false
  end
  local is_huge = candidate.caller_size > MAX_CALLER_SIZE
  if candidate.is_last_call then
    return not is_huge and candidate.size <= MAX_LAST_CALL_SIZE
  end

  -- SROA is likely to remove the accesses to the caller's allocas.
  local growth = candidate.cost + CALL * candidate.calls - candidate.stack_accesses - CALL - candidate.arguments
  if growth <= 0 or is_huge then
    return growth <= 0
  end
  if candidate.is_cold or candidate.optimizes_size then
    return growth <= COLD_ALLOWANCE
  end
  local allowance = candidate.has_hint and HINTED_ALLOWANCE or ALLOWANCE
  if candidate.blocks == 1 then
    allowance = allowance * 1.5
  end
  -- A call that inlining brought in has been judged once already, and in a cycle of calls there is always another.
  return growth <= allowance / math.max(candidate.depth, 1)
end
