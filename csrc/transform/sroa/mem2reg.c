#include "transform/sroa/mem2reg.h"

#include "transform/sroa/promote.h"

enum { COUNT_PROMOTED, COUNT_PHIS };

static bool is_promotable(const Inst *inst) {
  Inst *obstacle;
  return inst->opcode == OP_ALLOCA && promotable_type(inst, &obstacle);
}

static void promote_together(Promoter *promoter, Inst *const *allocas, uint32_t count, AllocaQueue *queue) {
  Inst *obstacle;
  const Type **types = UNSET_ARRAY(promoter->arena, const Type *, count);
  for (uint32_t index = 0; index < count; index++) types[index] = promotable_type(allocas[index], &obstacle);
  promotion_begin(promoter);
  for (uint32_t index = 0; index < count; index++) promote_alloca(promoter, allocas[index], types[index], queue);
  promotion_end(promoter);
}

uint64_t promote_allocas(Function *function, Arena *arena, Inst *const *allocas, uint32_t count) {
  Promoter promoter = {function, arena, .phi_count = 0};
  promote_together(&promoter, allocas, count, NULL);
  return promoter.phi_count;
}

// Promoting an alloca may free another, whose address it held.
static bool run_mem2reg(PassRun *run) {
  Promoter promoter = {run->function, run->scratch, .phi_count = 0};
  AllocaQueue queue = {.arena = run->scratch};
  InstVector ready = {0};
  FOR_EACH_INST(inst, run->function->entry) {
    if (is_promotable(inst))
      PUSH(run->scratch, &ready, inst);
    else if (inst->opcode == OP_ALLOCA)
      candidate_for(&queue, inst);
  }
  bool has_any = ready.count;
  while (ready.count) {
    promote_together(&promoter, ready.items, ready.count, &queue);
    run->counters[COUNT_PROMOTED] += ready.count;
    for (ready.count = 0; queue.waiting.count;) {
      Candidate *candidate = POP(&queue.waiting);
      candidate->is_queued = false;
      if (!inst_is_erased(candidate->alloca) && is_promotable(candidate->alloca))
        PUSH(run->scratch, &ready, candidate->alloca);
    }
  }
  run->counters[COUNT_PHIS] += promoter.phi_count;
  return has_any;
}

static const char *const mem2reg_counters[] = {"promoted", "phis", NULL};

const Pass mem2reg_pass = {"mem2reg", .run = run_mem2reg, mem2reg_counters};
