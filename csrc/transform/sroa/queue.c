#include "transform/sroa/queue.h"

#include "analysis/pointer.h"

enum { MAX_MERGE_DEPTH = 3 };

Candidate *candidate_for(AllocaQueue *queue, Inst *alloca) {
  Candidate **slot = (Candidate **)map_slot(queue->arena, &queue->by_id, alloca->id);
  if (!*slot) {
    *slot = NEW(queue->arena, Candidate);
    (*slot)->alloca = alloca;
    PUSH(queue->arena, &queue->all, *slot);
  }
  return *slot;
}

void enqueue(AllocaQueue *queue, Candidate *candidate) {
  if (candidate->is_queued || candidate->is_exhausted || candidate->verdict == VERDICT_DECLINED) return;
  candidate->is_queued = true;
  PUSH(queue->arena, &queue->waiting, candidate);
}

static void revisit(AllocaQueue *queue, const Value *pointer, uint32_t depth) {
  if (pointer->opcode != OP_ALLOCA) pointer = underlying_object(pointer);
  if (pointer->opcode == OP_ALLOCA) {
    Candidate *candidate = map_get(&queue->by_id, pointer->id);
    if (candidate) enqueue(queue, candidate);
  } else if (pointer->opcode == OP_SELECT && depth < MAX_MERGE_DEPTH) {
    revisit(queue, operand(as_inst(pointer), 1), depth + 1);
    revisit(queue, operand(as_inst(pointer), 2), depth + 1);
  }
}

void revisit_allocas_under(AllocaQueue *queue, const Value *value) {
  if (value->kind == VALUE_INST && type_is_pointer(value->type)) revisit(queue, value, 0);
}

void revisit_allocas_merged_by(AllocaQueue *queue, const Inst *merge) {
  for (uint32_t index = 0; index < merge->operand_count; index++) revisit_allocas_under(queue, operand(merge, index));
}
