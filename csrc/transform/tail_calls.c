// The mark promises that the callee uses nothing in its caller's frame, which is sure if the frame holds nothing.
#include "transform/tail_calls.h"

#include "ir/call.h"

static bool has_frame_objects(const Function *function) {
  const uint64_t in_frame = ATTR_BIT(ATTR_BY_VALUE) | ATTR_BIT(ATTR_IN_ALLOCA) | ATTR_BIT(ATTR_PREALLOCATED);
  for (uint32_t index = 0; index < function->attributes.parameter_count; index++) {
    const AttributeSet *set = function->attributes.parameters[index];
    if (set && (set->present & in_frame)) return true;
  }
  FOR_EACH_BLOCK(block, function) {
    FOR_EACH_INST(inst, block) {
      if (inst->opcode == OP_ALLOCA) return true;
      const Function *target = inst_is(inst, IS_CALL) ? as_function(call_callee(inst)) : NULL;
      if (target && text_starts_with(target->name, TEXT("llvm.frameaddress"))) return true;
      if (inst_is(inst, IS_CALL) && call_has(inst, ATTR_RETURNS_TWICE)) return true;
    }
  }
  return function->value_type->is_vararg;
}

// The call after which the function has nothing left to do but return, or NULL.
static Inst *final_call(const Block *block) {
  Inst *call = block->last->previous;
  if (!call || call->opcode != OP_CALL || call->call->tail != TAIL_NONE || call->call->bundle_count) return NULL;
  bool jumps = block->last->opcode == OP_BR && block->succ_count == 1;
  return (jumps ? block_first_non_phi(successor(block, 0)) : block->last)->opcode == OP_RET ? call : NULL;
}

static bool run_tail_calls(PassRun *run) {
  Function *function = run->function;
  bool changed = false;
  FOR_EACH_BLOCK(block, function) {
    Inst *call = final_call(block);
    if (!call) continue;
    if (!changed && has_frame_objects(function)) return false;
    call_edit_site(function, call)->tail = TAIL_MAY;
    run->counters[0]++;
    changed = true;
  }
  return changed;
}

const Pass tail_calls_pass = {
    .name = "tail_calls", .run = run_tail_calls, .counters = (const char *const[]){"marked", NULL}};
