// Each loop is solved innermost first, for one run of its header; the share that comes back gives its trip count.
// A solved loop is linked to its parent with a factor, and path compression over those links prices an exit from any
// depth in near-constant time. What flows backwards in an irreducible cycle is lost.
#include "analysis/frequency.h"

#include "analysis/branch_weights.h"
#include "ir/call.h"
#include "ir/constant.h"

static const double MAX_TRIPS = 4096, MAX_FREQUENCY = 1e100;
static const double EXIT_WEIGHT = 1.0 / 31, SKIP_WEIGHT = 1.0 / 5;
static const double COLD_WEIGHT = 1.0 / 16, DOOMED_WEIGHT = 1e-6, UNLIKELY_WEIGHT = 0.6;

typedef struct Link {
  const Loop *outer; // NULL until the loop is placed in its parent.
  double factor;     // Runs of this loop's header for one run of that one's.
  double trips;
  double runs; // Of its header, for one run of its parent's; in the end, for one call.
} Link;

typedef struct Estimate {
  const Loops *loops;
  Arena *arena;
  Frequencies result; // Until the end, a block's frequency is for one run of its innermost header.
  double *appeal;     // By block id: below 1 if all paths from it lead somewhere unusual.
  Link *links;        // By loop index.
} Estimate;

static double own_appeal(const Block *block) {
  if (block->last->opcode == OP_UNREACHABLE || block_is_pad(block)) return DOOMED_WEIGHT;
  FOR_EACH_INST(inst, block)
    if (inst->opcode == OP_CALL && call_has(inst, ATTR_COLD)) return COLD_WEIGHT;
  return 1;
}

static double appeal_of(const Estimate *estimate, const Block *block) {
  double best = block->succ_count ? 0 : 1;
  for (uint32_t index = 0; index < block->succ_count; index++) {
    const Block *to = successor(block, index);
    bool stays = to->order > block->order && loop_of(estimate->loops, to) == loop_of(estimate->loops, block);
    best = MAX(best, stays ? estimate->appeal[to->id] : 1);
  }
  double own = own_appeal(block);
  return MIN(own, best);
}

// The successor that a comparison seldom takes, or -1: values are seldom equal, and seldom negative.
static int unlikely_successor(const Inst *branch) {
  const Inst *test = branch->opcode == OP_BR ? as_op(operand(branch, 0), OP_ICMP) : NULL;
  if (!test) return -1;
  const Value *right = operand(test, 1);
  bool is_notable = type_is_pointer(right->type) || is_int(right, 0) || is_int(right, -1);
  if (!is_notable) return -1;
  if (test->predicate == ICMP_EQ || (test->predicate == ICMP_SLT && is_int(right, 0))) return 0;
  if (test->predicate == ICMP_NE || (test->predicate == ICMP_SGT && !type_is_pointer(right->type))) return 1;
  return -1;
}

// Whether the way from `from` to `to` enters a loop, at once or through a block that only leads there.
static bool enters_loop(const Loops *loops, const Block *from, const Block *to) {
  if (to->succ_count == 1 && to->pred_count == 1) to = successor(to, 0);
  return is_loop_header(loops, to) && !loop_contains(loops, loop_of(loops, to), from);
}

static void guess_weights(const Estimate *estimate, const Block *block, double *weights) {
  const Loop *loop = loop_of(estimate->loops, block);
  bool are_even = true;
  for (uint32_t index = 0; index < block->succ_count; index++) {
    const Block *to = successor(block, index);
    weights[index] = to->order > block->order ? estimate->appeal[to->id] : 1;
    if (loop && !loop_contains(estimate->loops, loop, to)) weights[index] *= EXIT_WEIGHT;
    are_even &= weights[index] == weights[0];
  }
  if (!are_even) return;
  // A loop is seldom skipped.
  bool guards_first = block->succ_count == 2 && enters_loop(estimate->loops, block, successor(block, 0));
  if (block->succ_count == 2 && guards_first != enters_loop(estimate->loops, block, successor(block, 1))) {
    weights[guards_first] *= SKIP_WEIGHT;
    return;
  }
  int unlikely = unlikely_successor(block->last);
  if (unlikely >= 0) weights[unlikely] *= UNLIKELY_WEIGHT;
}

static double *probabilities_of(const Estimate *estimate, const Block *block) {
  uint32_t count = block->succ_count;
  double *shares = UNSET_ARRAY(estimate->arena, double, count), total = 0;
  uint64_t *stated = inst_metadata(block->last, MD_PROF) ? UNSET_ARRAY(estimate->arena, uint64_t, count) : NULL;
  if (count == 1)
    shares[0] = 1;
  else if (stated && branch_weights_read(block->last, stated, count))
    for (uint32_t index = 0; index < count; index++) shares[index] = MAX((double)stated[index], DOOMED_WEIGHT);
  else
    guess_weights(estimate, block, shares);
  for (uint32_t index = 0; index < count; index++) total += shares[index];
  for (uint32_t index = 0; index < count; index++) shares[index] /= total;
  return shares;
}

// Runs of `inner`'s header for one run of the header of `loop`, which is being solved; 0 if it is not placed yet.
static double runs_within(Estimate *estimate, const Loop *inner, const Loop *loop) {
  double runs = 1;
  while (inner != loop) {
    Link *link = &estimate->links[inner->index];
    if (!link->outer) return !loop && !inner->parent ? runs * link->runs : 0;
    const Link *next = &estimate->links[link->outer->index];
    if (next->outer) {
      link->factor = MIN(link->factor * next->factor, MAX_FREQUENCY);
      link->outer = next->outer;
    }
    runs = MIN(runs * link->factor, MAX_FREQUENCY);
    inner = link->outer;
  }
  return runs;
}

// What enters `block` along its forward or its backward edges, for one run of `loop`'s header.
static double inflow(Estimate *estimate, const Block *block, const Loop *loop, bool is_backward) {
  double sum = 0;
  for (uint32_t index = 0; index < block->pred_count; index++) {
    Edge edge = block->preds[index];
    if (!block_is_reachable(edge.block) || (edge.block->order >= block->order) != is_backward) continue;
    if (loop && !loop_contains(estimate->loops, loop, edge.block)) continue; // An irreducible way to its header.
    sum += edge_frequency(&estimate->result, edge.block, edge.index) *
           runs_within(estimate, loop_of(estimate->loops, edge.block), loop);
  }
  return sum;
}

// `loop` is NULL for the blocks of the whole function.
static void solve(Estimate *estimate, const Loop *loop, Block *const *blocks, uint32_t count) {
  estimate->result.of_block[blocks[0]->id] = 1;
  for (uint32_t at = 1; at < count;) {
    const Loop *inner = loop_of(estimate->loops, blocks[at]);
    double entering = inflow(estimate, blocks[at], loop, false);
    if (inner == loop) {
      estimate->result.of_block[blocks[at++]->id] = entering;
      continue;
    }
    Link *link = &estimate->links[inner->index];
    link->outer = loop;
    link->factor = link->runs = entering * link->trips;
    at += inner->block_count;
  }
  if (!loop) return;
  double leaving = 1 - inflow(estimate, loop->header, loop, true);
  estimate->links[loop->index].trips = leaving > 1 / MAX_TRIPS ? 1 / leaving : MAX_TRIPS;
}

Frequencies frequencies_estimate(Function *function, const Loops *loops, Arena *arena) {
  uint32_t limit = function->block_id_limit;
  Estimate estimate = {loops,
                       arena,
                       {limit, NEW_ARRAY(arena, double, limit), NEW_ARRAY(arena, double *, limit)},
                       UNSET_ARRAY(arena, double, limit),
                       NEW_ARRAY(arena, Link, loops->count)};
  for (uint32_t order = function->order_count; order-- > 0;) {
    const Block *block = function->order[order];
    estimate.appeal[block->id] = appeal_of(&estimate, block);
    if (block->succ_count) estimate.result.probability[block->id] = probabilities_of(&estimate, block);
  }
  for (uint32_t index = loops->count; index-- > 0;)
    solve(&estimate, loops->all[index], loops->all[index]->blocks, loops->all[index]->block_count);
  solve(&estimate, NULL, loops->blocks, loops->block_count);

  for (uint32_t at = 0; at < loops->block_count; at++) {
    const Block *block = loops->blocks[at];
    const Loop *loop = loop_of(loops, block);
    if (!loop) continue;
    Link *link = &estimate.links[loop->index];
    if (block == loop->header && loop->parent)
      link->runs = MIN(link->runs * estimate.links[loop->parent->index].runs, MAX_FREQUENCY);
    estimate.result.of_block[block->id] *= link->runs;
  }
  return estimate.result;
}
