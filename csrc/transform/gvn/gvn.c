// The order of the phases. Numbering is repeated only while it has reason to find more.
#include "transform/gvn/gvn.h"

#include "transform/cfg/edit.h"
#include "transform/cfg/simplify.h"
#include "transform/gvn/candidate.h"

// A round that ends with the numbering has removed a phi or a branch, so such rounds cannot go on for ever. They are
// not counted until they have covered SPARE_VALUES between them.
enum { MAX_ROUNDS = 8, SPARE_VALUES = 1 << 18 };

typedef enum Phase { NUMBERING, MERGING, INSERTION } Phase;

// Straight-line code in one block gives the analyses less to walk.
static bool merge_blocks(Function *function, uint64_t *counters) {
  uint32_t merged = 0;
  FOR_EACH_BLOCK(block, function) {
    if (block->pred_count != 1 || !block_can_merge_into_predecessor(block)) continue;
    block_merge_into_predecessor(block);
    merged++;
  }
  counters[COUNT_BLOCKS_MERGED] += merged;
  return merged;
}

// A branch on a phi's constant operand is a redundancy too: that edge has already decided it.
static bool tidy_blocks(PassRun *run) {
  Function *function = run->function;
  if (function->block_count == 1) return false;
  bool changed = merge_blocks(function, run->counters);
  Hook *should_thread = ((const GvnOptions *)run->options)->should_thread;
  uint64_t threaded = should_thread ? thread_through_phis(function, run->scratch, should_thread) : 0;
  run->counters[COUNT_EDGES_THREADED] += threaded;
  if (threaded) merge_blocks(function, run->counters);
  dominators_ensure(function);
  if (function->order_count == function->block_count || !remove_unreachable_blocks(function))
    return changed || threaded;
  merge_blocks(function, run->counters);
  return true;
}

static void fold_branches(Gvn *gvn) {
  for (uint32_t at = 0; at < gvn->preorder.count; at++) {
    Block *block = gvn->preorder.items[at];
    uint32_t live_edge = facts_of(gvn, block)->live_edge;
    if (!live_edge) continue;
    terminator_keep_edge(block, live_edge - 1);
    gvn->counters[COUNT_BRANCHES_FOLDED]++;
  }
  gvn->changed = gvn->is_stale = true;
}

static bool may_gain_from_insertion(const Gvn *gvn) {
  bool has_candidates = gvn->has_repeats || (gvn->has_cycles && gvn->expressions.count);
  return gvn->options->should_insert && gvn->options->budget && has_candidates;
}

// Returns the last phase that has had its turn.
static Phase run_round(Gvn *gvn, bool may_insert, bool is_last) {
  number_values(gvn);
  if (gvn->has_constant_branches) fold_branches(gvn);
  gvn->changed |= gvn_sweep(gvn);
  if (gvn->has_constant_branches || (gvn->is_stale && !is_last)) return NUMBERING;
  if (gvn->has_repeats) merge_full_redundancies(gvn);
  if (!may_insert || (gvn->is_stale && !is_last) || !may_gain_from_insertion(gvn)) return MERGING;
  anticipate(gvn, false);
  insert_anticipated(gvn);
  split_edges(gvn);
  return INSERTION;
}

static bool run_gvn(PassRun *run) {
  bool changed = false, has_inserted = false;
  int64_t spare_values = SPARE_VALUES;
  for (uint32_t round = 1;;) {
    changed |= tidy_blocks(run);
    if (round > MAX_ROUNDS) return changed;
    ArenaMark mark = arena_mark(run->scratch);
    Gvn gvn;
    gvn_begin(&gvn, run->function, run->scratch, run->options, run->counters);
    Phase reached = run_round(&gvn, !has_inserted, round == MAX_ROUNDS);
    has_inserted |= reached == INSERTION;
    arena_release(run->scratch, mark);
    changed |= gvn.changed;
    if (!gvn.is_stale) return changed;
    spare_values -= run->function->value_id_limit;
    round += reached != NUMBERING || spare_values < 0;
  }
}

static const char *const counters[GVN_COUNTERS + 1] = {
    [COUNT_ELIMINATED] = "eliminated",
    [COUNT_LOADS_ELIMINATED] = "loads_eliminated",
    [COUNT_SIMPLIFIED] = "simplified",
    [COUNT_OPERANDS_REPLACED] = "operands_replaced",
    [COUNT_DEAD] = "dead",
    [COUNT_BRANCHES_FOLDED] = "branches_folded",
    [COUNT_BLOCKS_MERGED] = "blocks_merged",
    [COUNT_EDGES_THREADED] = "edges_threaded",
    [COUNT_INSERTED] = "inserted",
    [COUNT_PHIS_INSERTED] = "phis_inserted",
    [COUNT_HOISTED] = "hoisted",
    [COUNT_EDGES_SPLIT] = "edges_split",
    [COUNT_UNUSED_INSERTIONS] = "unused_insertions",
    [REFUSED_BY_POLICY] = "refused_by_policy",
    [REFUSED_INDUCTION] = "refused_induction",
    [REFUSED_EDGE] = "refused_edge",
    [REFUSED_OPERAND] = "refused_operand",
    [REFUSED_BUDGET] = "refused_budget",
};

static const Option options[] = {
    {"should_insert", OPTION_HOOK, offsetof(GvnOptions, should_insert), &candidate_record},
    {"should_merge", OPTION_HOOK, offsetof(GvnOptions, should_merge), &candidate_record},
    {"should_thread", OPTION_HOOK, offsetof(GvnOptions, should_thread), &threading_record},
    {"rules", OPTION_RULES, offsetof(GvnOptions, rules), NULL},
    {"hoist", OPTION_BOOL, offsetof(GvnOptions, hoist), NULL},
    {"budget", OPTION_INT, offsetof(GvnOptions, budget), NULL},
    {0},
};

const Pass gvn_pre_pass = {
    .name = "gvn_pre", .run = run_gvn, .counters = counters, .options = options, .options_size = sizeof(GvnOptions)};
