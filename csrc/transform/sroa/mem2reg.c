#include "transform/sroa/mem2reg.h"

#include "transform/sroa/promote.h"

enum { COUNT_PROMOTED, COUNT_PHIS };

static bool add_if_promotable(Promoter *promoter, Inst *alloca, PromotionVector *ready) {
  Promotion promotion = promotion_of(promoter, alloca);
  if (promotion.type) PUSH(promoter->arena, ready, promotion);
  return promotion.type;
}

uint64_t promote_allocas(Function *function, Arena *arena, Inst *const *allocas, uint32_t count) {
  Promoter promoter = {function, arena, .phi_count = 0};
  PromotionVector ready = {0};
  for (uint32_t index = 0; index < count; index++) add_if_promotable(&promoter, allocas[index], &ready);
  promote_together(&promoter, &ready, NULL);
  return promoter.phi_count;
}

// Promoting an alloca may free another, whose address it held.
static bool run_mem2reg(PassRun *run) {
  Promoter promoter = {run->function, run->scratch, .phi_count = 0};
  AllocaQueue queue = {.arena = run->scratch};
  PromotionVector ready = {0};
  FOR_EACH_INST(inst, run->function->entry) {
    if (inst->opcode == OP_ALLOCA && !add_if_promotable(&promoter, inst, &ready)) candidate_for(&queue, inst);
  }
  bool has_any = ready.count;
  while (ready.count) {
    run->counters[COUNT_PROMOTED] += ready.count;
    promote_together(&promoter, &ready, &queue);
    while (queue.waiting.count) {
      Candidate *candidate = POP(&queue.waiting);
      candidate->is_queued = false;
      if (!inst_is_erased(candidate->alloca)) add_if_promotable(&promoter, candidate->alloca, &ready);
    }
  }
  run->counters[COUNT_PHIS] += promoter.phi_count;
  return has_any;
}

static const char *const mem2reg_counters[] = {"promoted", "phis", NULL};

const Pass mem2reg_pass = {"mem2reg", .run = run_mem2reg, mem2reg_counters};
