// Allocas that are accessed whole are promoted first, which often shows the constants and addresses that the others are
// accessed by. The rest are split in rounds, with a promotion after each, until no change calls for another look.
#include "transform/sroa/sroa.h"

#include "ir/call.h"
#include "ir/operation.h"
#include "transform/sroa/forward.h"
#include "transform/sroa/normalize.h"
#include "transform/sroa/partitions.h"
#include "transform/sroa/presplit.h"
#include "transform/sroa/records.h"
#include "transform/sroa/rewrite.h"

// Each preparation of an alloca may call for another, but only contrived code needs more than a few. The last rounds
// are for those that a split cannot do without.
enum { MAX_OPTIONAL_PREPARATIONS = 8, MAX_PREPARATIONS = 12 };

typedef struct SroaOptions {
  Hook *should_split, *should_speculate, *on_keep;
} SroaOptions;

enum { COUNT_PROMOTED, COUNT_PHIS, COUNT_SPLIT, COUNT_SPECULATED, COUNT_FORWARDED, COUNTER_COUNT };

typedef struct Sroa {
  Function *function;
  Arena *arena;
  const SroaOptions *options;
  uint64_t *counters;
  bool has_changed;
  AllocaQueue queue;
  Survey survey;
  Promoter promoter;
  PromotionVector ready;
  Map approvals; // From a merge's id to should_speculate's answer.
} Sroa;

static Sroa sroa_for(Function *function, Arena *arena, const SroaOptions *options, uint64_t *counters) {
  return (Sroa){function,
                arena,
                options,
                counters,
                .queue.arena = arena,
                .survey.arena = arena,
                .promoter = {.function = function, .arena = arena}};
}

static void count_change(Sroa *sroa, uint32_t counter, uint64_t count) {
  sroa->counters[counter] += count;
  sroa->has_changed |= count > 0;
}

static bool ask(const Sroa *sroa, Hook *hook, void *record) { return !hook || hook_ask(hook, sroa->function, record); }

// Asked once for each alloca of the input; its pieces inherit the answer.
static bool is_approved(Sroa *sroa, Candidate *candidate, bool is_surveyed) {
  if (candidate->verdict == VERDICT_UNASKED) {
    AllocaRecord record =
        is_surveyed ? record_of_survey(&sroa->survey) : record_of_scalar(candidate->alloca, &sroa->survey);
    candidate->verdict = ask(sroa, sroa->options->should_split, &record) ? VERDICT_APPROVED : VERDICT_DECLINED;
  }
  return candidate->verdict == VERDICT_APPROVED;
}

// Takes its `promotable_type`. An aggregate that is used has leaves to be split into.
static bool is_whole_value(const Inst *alloca, const Type *type) {
  return type && !(type_is_aggregate(type) && type->has_fixed_size && alloca->uses);
}

static bool approves_speculation(Sroa *sroa, const Speculation *plan) {
  bool **slot = (bool **)map_slot(sroa->arena, &sroa->approvals, plan->merge->id);
  if (!*slot) {
    SpeculationRecord record = record_of_speculation(plan);
    *slot = NEW(sroa->arena, bool);
    **slot = ask(sroa, sroa->options->should_speculate, &record);
  }
  return **slot;
}

// Lists the merges of a partition if all of them can go, since one that stayed would keep it in memory anyway.
static void list_merges(Sroa *sroa, const Slice *slice, const Slice *end, Map *planned, InstVector *merges) {
  uint32_t first = merges->count;
  for (; slice < end; slice++) {
    if (slice->kind != SLICE_MERGE) continue;
    Inst *merge = slice_inst(slice);
    Speculation **plan = (Speculation **)map_slot(sroa->arena, planned, merge->id);
    if (!*plan) {
      *plan = NEW(sroa->arena, Speculation);
      if (!plan_speculation(sroa->arena, merge, *plan) || !approves_speculation(sroa, *plan)) (*plan)->merge = NULL;
    }
    if (!(*plan)->merge) {
      merges->count = first;
      return;
    }
    PUSH(sroa->arena, merges, merge);
  }
}

static bool speculate_merges(Sroa *sroa) {
  const Survey *survey = &sroa->survey;
  InstVector merges = {0};
  Map planned = {0};
  const Slice *slice = survey->slices.items, *end = slice + survey->slices.count;
  for (uint32_t index = 0; index < survey->partitions.count; index++) {
    const Partition *partition = &survey->partitions.items[index];
    const Slice *first = slice;
    while (slice < end && slice->begin < partition->end) slice++;
    if (partition->obstacle.reason == REASON_MERGED) list_merges(sroa, first, slice, &planned, &merges);
  }
  uint32_t count = 0;
  // Last first, so that splitting a block moves few instructions.
  while (merges.count) {
    Inst *merge = POP(&merges);
    if (inst_is_erased(merge)) continue;
    speculate(sroa->arena, merge, &sroa->queue);
    count += inst_is_erased(merge);
  }
  count_change(sroa, COUNT_SPECULATED, count);
  return count;
}

static bool normalize_irregular(Sroa *sroa) {
  bool has_changed = false;
  for (uint32_t index = 0; index < sroa->survey.irregular.count; index++)
    has_changed |= normalize(sroa->arena, sroa->survey.irregular.items[index], &sroa->queue);
  return has_changed;
}

// Returns whether the alloca may be split, with the survey ready for that.
static bool survey_and_prepare(Sroa *sroa, Candidate *candidate) {
  Survey *survey = &sroa->survey;
  for (uint32_t round = 0; round < MAX_PREPARATIONS && !inst_is_erased(candidate->alloca); round++) {
    bool can_split = survey_alloca(survey, candidate->alloca), has_time = round < MAX_OPTIONAL_PREPARATIONS;
    candidate->obstacle = survey->obstacle;
    candidate->is_only_read = survey->is_only_read;
    if (!can_split) return false;
    find_partitions(survey, false);
    if (!is_approved(sroa, candidate, true)) return false;

    if (survey->irregular.count) {
      if (!normalize_irregular(sroa)) return false;
    } else if (!has_time || !presplit_copies(survey, &sroa->queue)) {
      choose_partition_types(survey);
      if (!has_time || !speculate_merges(sroa)) return true;
    }
    sroa->has_changed = true;
  }
  candidate->is_exhausted = true;
  return false;
}

static void revisit_piece(Sroa *sroa, Inst *piece) {
  Candidate *candidate = candidate_for(&sroa->queue, piece);
  candidate->verdict = VERDICT_APPROVED;
  enqueue(&sroa->queue, candidate);
}

static void visit(Sroa *sroa, Candidate *candidate) {
  Survey *survey = &sroa->survey;
  Inst *obstacle;
  if (is_whole_value(candidate->alloca, promotable_type(candidate->alloca, &obstacle))) {
    if (is_approved(sroa, candidate, false))
      PUSH(sroa->arena, &sroa->ready, (Promotion){candidate->alloca, .name = candidate->alloca->name});
    return;
  }
  if (!survey_and_prepare(sroa, candidate)) return;
  if (!split_makes_progress(survey)) {
    candidate->obstacle = survey->partitions.items[0].obstacle;
    sroa->has_changed |= erase_dead_accesses(survey, &sroa->queue);
    return;
  }
  const Name *name = candidate->alloca->name;
  split_alloca(survey, &sroa->queue, false);
  count_change(sroa, COUNT_SPLIT, 1);
  for (uint32_t index = 0; index < survey->partitions.count; index++) {
    const Partition *partition = &survey->partitions.items[index];
    if (!partition->storage) continue;
    if (partition->obstacle.reason)
      revisit_piece(sroa, partition->storage);
    else
      PUSH(sroa->arena, &sroa->ready, (Promotion){partition->storage, .name = name});
  }
}

// What was ready may have been given other accesses since, by the split of an alloca that it is copied to.
static void recheck_ready(Sroa *sroa) {
  uint32_t kept = 0;
  for (uint32_t index = 0; index < sroa->ready.count; index++) {
    Inst *alloca = sroa->ready.items[index].alloca;
    if (inst_is_erased(alloca)) continue;
    Promotion promotion = promotion_of(&sroa->promoter, alloca);
    promotion.name = sroa->ready.items[index].name;
    if (promotion.type)
      sroa->ready.items[kept++] = promotion;
    else
      revisit_piece(sroa, alloca);
  }
  sroa->ready.count = kept;
}

static void promote_ready(Sroa *sroa) {
  if (!sroa->ready.count) return;
  // While every candidate is waiting, there is none to queue.
  AllocaQueue *queue = sroa->queue.all.count > sroa->queue.waiting.count ? &sroa->queue : NULL;
  count_change(sroa, COUNT_PROMOTED, sroa->ready.count);
  promote_together(&sroa->promoter, &sroa->ready, queue);
}

static void sort_entry_allocas(Sroa *sroa) {
  FOR_EACH_INST(inst, sroa->function->entry) {
    if (inst->opcode != OP_ALLOCA) continue;
    Promotion promotion = promotion_of(&sroa->promoter, inst);
    if (!is_whole_value(inst, promotion.type)) {
      enqueue(&sroa->queue, candidate_for(&sroa->queue, inst));
      continue;
    }
    AllocaRecord record = record_of_scalar(inst, &sroa->survey);
    if (ask(sroa, sroa->options->should_split, &record))
      PUSH(sroa->arena, &sroa->ready, promotion);
    else
      candidate_for(&sroa->queue, inst)->verdict = VERDICT_DECLINED;
  }
}

// An alloca that is queued again waits for the next round, so that one which many are copied to is not surveyed for
// each.
static void run_round(Sroa *sroa) {
  CandidateVector round = sroa->queue.waiting;
  sroa->queue.waiting = (CandidateVector){0};
  while (round.count) {
    Candidate *candidate = POP(&round);
    if (!inst_is_erased(candidate->alloca)) visit(sroa, candidate);
    candidate->is_queued = false;
  }
  recheck_ready(sroa);
  promote_ready(sroa);
}

// Whether promotion has removed what stopped a survey, or made it constant.
static bool obstacle_is_gone(Obstacle obstacle) {
  if (!obstacle.reason) return false;
  if (inst_is_erased(obstacle.cause)) return true;
  if (obstacle.reason == REASON_VARIABLE_LENGTH && obstacle.cause->opcode == OP_CALL)
    return operand(obstacle.cause, MEM_LENGTH)->kind == VALUE_INT;
  int64_t offset;
  return obstacle.reason == REASON_VARIABLE_OFFSET && gep_constant_offset(&obstacle.cause->value, &offset);
}

static bool requeue_unblocked(Sroa *sroa) {
  for (uint32_t index = 0; index < sroa->queue.all.count; index++) {
    Candidate *candidate = sroa->queue.all.items[index];
    if (inst_is_erased(candidate->alloca) || !obstacle_is_gone(candidate->obstacle)) continue;
    candidate->obstacle = (Obstacle){0};
    enqueue(&sroa->queue, candidate);
  }
  return sroa->queue.waiting.count;
}

static bool is_only_read(Survey *survey, Inst *alloca) {
  if (inst_is_erased(alloca)) return false;
  survey_alloca(survey, alloca);
  return survey->is_only_read;
}

static void forward_stores_in(Sroa *sroa, Candidate *candidate) {
  Survey *survey = &sroa->survey;
  if (!is_only_read(survey, candidate->alloca) || !forward_in_read_alloca(survey, NULL)) return;
  if (!is_approved(sroa, candidate, true)) return;
  if (normalize_irregular(sroa)) {
    sroa->has_changed = true;
    if (!is_only_read(survey, candidate->alloca)) return;
  }
  if (survey->irregular.count) return;
  promotion_begin(&sroa->promoter);
  count_change(sroa, COUNT_FORWARDED, forward_in_read_alloca(survey, &sroa->promoter));
  promotion_end(&sroa->promoter);
}

static void report_kept(Sroa *sroa) {
  FOR_EACH_BLOCK(block, sroa->function) {
    FOR_EACH_INST(inst, block) {
      if (inst->opcode != OP_ALLOCA) continue;
      AllocaRecord record = record_of_alloca(inst, &sroa->survey);
      record.is_declined = candidate_for(&sroa->queue, inst)->verdict == VERDICT_DECLINED;
      hook_ask(sroa->options->on_keep, sroa->function, &record);
    }
  }
}

static bool run_sroa(PassRun *run) {
  Sroa sroa = sroa_for(run->function, run->scratch, run->options, run->counters);
  sort_entry_allocas(&sroa);
  promote_ready(&sroa);
  while (sroa.queue.waiting.count || requeue_unblocked(&sroa)) run_round(&sroa);
  for (uint32_t index = 0; index < sroa.queue.all.count; index++)
    if (sroa.queue.all.items[index]->is_only_read) forward_stores_in(&sroa, sroa.queue.all.items[index]);
  run->counters[COUNT_PHIS] += sroa.promoter.phi_count;
  if (sroa.options->on_keep) report_kept(&sroa);
  return sroa.has_changed;
}

bool sroa_split(Arena *arena, Inst *alloca, InstVector *pieces) {
  uint64_t counters[COUNTER_COUNT] = {0};
  SroaOptions no_policy = {0};
  Sroa sroa = sroa_for(function_of(alloca), arena, &no_policy, counters);
  const Survey *survey = &sroa.survey;
  if (!survey_and_prepare(&sroa, candidate_for(&sroa.queue, alloca))) return inst_is_erased(alloca);
  if (!split_makes_progress(survey)) {
    PUSH(arena, pieces, alloca);
    return true;
  }
  split_alloca(&sroa.survey, &sroa.queue, true);
  for (uint32_t index = 0; index < survey->partitions.count; index++) {
    Inst *storage = survey->partitions.items[index].storage;
    if (storage && !inst_is_erased(storage)) PUSH(arena, pieces, storage);
  }
  return true;
}

static const char *const sroa_counters[] = {"promoted", "phis", "split", "speculated", "forwarded", NULL};

static const Option sroa_options[] = {
    {"should_split", OPTION_HOOK, offsetof(SroaOptions, should_split), &alloca_record_type},
    {"should_speculate", OPTION_HOOK, offsetof(SroaOptions, should_speculate), &speculation_record_type},
    {"on_keep", OPTION_HOOK, offsetof(SroaOptions, on_keep), &alloca_record_type},
    {0},
};

const Pass sroa_pass = {"sroa", .run = run_sroa, sroa_counters, sroa_options, sizeof(SroaOptions)};
