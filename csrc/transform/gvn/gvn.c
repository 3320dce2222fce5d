// The order of the phases. Numbering is repeated only while it has reason to find more.
#include "transform/gvn/gvn.h"

#include "transform/cfg/edit.h"
#include "transform/cfg/simplify.h"
#include "transform/gvn/candidate.h"
#include "transform/gvn/tidy.h"
#include "transform/loop/reshape.h"

// A round that ends with the numbering has removed a phi or a branch, so such rounds cannot go on for ever. They are
// not counted until they have covered SPARE_VALUES between them.
enum { MAX_ROUNDS = 8, SPARE_VALUES = 1 << 18 };

typedef enum Phase { NUMBERING, MERGING, INSERTION } Phase;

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
  bool changed = tidy_blocks(run, true), has_inserted = false;
  int64_t spare_values = SPARE_VALUES;
  for (uint32_t round = 1; round <= MAX_ROUNDS;) {
    ArenaMark mark = arena_mark(run->scratch);
    Gvn gvn;
    gvn_begin(&gvn, run->function, run->scratch, run->options, run->counters);
    Phase reached = run_round(&gvn, !has_inserted, round == MAX_ROUNDS);
    has_inserted |= reached == INSERTION;
    arena_release(run->scratch, mark);
    changed |= gvn.changed;
    if (!gvn.is_stale) break;
    changed |= tidy_blocks(run, false);
    spare_values -= run->function->value_id_limit;
    round += reached != NUMBERING || spare_values < 0;
  }
  return changed;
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
    [COUNT_LOOPS_ROTATED] = "loops_rotated",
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
    {"should_rotate", OPTION_HOOK, offsetof(GvnOptions, should_rotate), &rotation_record},
    {"rules", OPTION_RULES, offsetof(GvnOptions, rules), NULL},
    {"hoist", OPTION_BOOL, offsetof(GvnOptions, hoist), NULL},
    {"budget", OPTION_INT, offsetof(GvnOptions, budget), NULL},
    {0},
};

const Pass gvn_pre_pass = {
    .name = "gvn_pre", .run = run_gvn, .counters = counters, .options = options, .options_size = sizeof(GvnOptions)};
