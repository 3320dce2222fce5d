// Moves a computation to the one block that needs it, where that block cannot run more often than its own.
#include "ir/effects.h"
#include "transform/combine/transforms.h"

enum { MAX_SUNK_USES = 8, MAX_PASSED_INSTRUCTIONS = 32 };

static Block *only_using_block(const Inst *inst) {
  Block *block = use_block(inst->uses);
  uint32_t count = 0;
  FOR_EACH_USE(use, inst)
    if (use_block(use) != block || ++count > MAX_SUNK_USES) return NULL;
  return block;
}

static bool memory_stays_until_end(const Inst *load) {
  uint32_t count = 0;
  for (const Inst *inst = load->next; inst; inst = inst->next)
    if (inst_may_write(inst) || ++count > MAX_PASSED_INSTRUCTIONS) return false;
  return true;
}

static bool sink(Combiner *combiner, Inst *inst) {
  bool is_load = inst->opcode == OP_LOAD && access_is_simple(inst);
  if (!is_load && !inst_is(inst, IS_PURE) && !intrinsic_is(intrinsic_of(&inst->value), INTRINSIC_LANEWISE))
    return false;
  Block *target = only_using_block(inst);
  if (!target || target == inst->block ||
      (inst->opcode == OP_CALL && (inst->call->bundle_count || call_has(inst, ATTR_STRICT_FP))))
    return false;
  bool follows_directly = target->pred_count == 1 && predecessor(target, 0) == inst->block;
  if (is_load ? !follows_directly || !memory_stays_until_end(inst) : !follows_directly && target->succ_count)
    return false;
  Inst *place = combine_place_in(combiner, target);
  if (place) inst_move(inst, target, place);
  return place;
}

// Backwards, so that an operand follows its user.
uint32_t combine_sink(Combiner *combiner) {
  const Function *function = combiner->function;
  uint32_t count = 0;
  for (uint32_t index = function->order_count; index--;) {
    Block *block = function->order[index];
    for (Inst *inst = block->succ_count ? block->last->previous : NULL, *previous; inst; inst = previous) {
      previous = inst->previous;
      sweep_ahead(inst, -1);
      if (!inst->uses || inst->uses->user->block == block || !sink(combiner, inst)) continue;
      combine_queue_users(combiner, &inst->value);
      combine_queue(combiner, &inst->value);
      if (inst->opcode == OP_LOAD) combine_queue_later_loads(combiner, inst);
      count++;
    }
  }
  return count;
}
