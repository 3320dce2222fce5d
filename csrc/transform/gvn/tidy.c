// Merges blocks, rotates loops and threads edges, with the code that simplifycfg and loop-rotate use.
#include "transform/gvn/tidy.h"

#include "ir/constant.h"
#include "ir/fold.h"
#include "transform/cfg/edit.h"
#include "transform/cfg/simplify.h"
#include "transform/loop/reshape.h"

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

// A counted loop's first test is often on constants. To leave that to the numbering would cost a second round.
static void fold_guard(Block *guard, uint64_t *counters) {
  Inst *test = guard->succ_count == 2 ? as_op(operand(guard->last, 0), OP_ICMP) : NULL;
  Value *result = test ? fold_inst(test) : NULL;
  if (!result || result->kind != VALUE_INT) return;
  inst_replace(test, result);
  terminator_keep_edge(guard, !const_bits(result));
  counters[COUNT_BRANCHES_FOLDED]++;
}

// Most functions have none, and this is cheaper than to find their loops.
static bool has_back_edge(Function *function) {
  dominators_ensure(function);
  for (uint32_t order = 1; order < function->order_count; order++) {
    const Block *block = function->order[order];
    for (uint32_t pred = 0; block->pred_count > 1 && pred < block->pred_count; pred++)
      if (is_back_edge(block, pred)) return true;
  }
  return false;
}

// A loop that tests at its top may not run its body, so nothing there is anticipated at its header. Behind a copy of
// the test, the body is sure to run, and what does not change can leave it.
static bool guard_loops(PassRun *run, Hook *should_rotate) {
  Function *function = run->function;
  if (!has_back_edge(function)) return false;
  uint32_t first_new_id = function->block_id_limit;
  ArenaMark mark = arena_mark(run->scratch);
  uint64_t rotated = rotate_loops(function, run->scratch, should_rotate);
  arena_release(run->scratch, mark);
  if (!rotated) return false;
  run->counters[COUNT_LOOPS_ROTATED] += rotated;
  FOR_EACH_BLOCK(block, function)
    if (block->id >= first_new_id) fold_guard(block, run->counters);
  return true;
}

bool tidy_blocks(PassRun *run, bool may_rotate) {
  Function *function = run->function;
  const GvnOptions *options = run->options;
  if (function->block_count == 1) return false;
  bool changed = merge_blocks(function, run->counters);
  bool rotated = may_rotate && options->should_rotate && guard_loops(run, options->should_rotate);
  // A branch on a phi's constant operand is a redundancy too: that edge has already decided it.
  uint64_t threaded = options->should_thread ? thread_through_phis(function, run->scratch, options->should_thread) : 0;
  run->counters[COUNT_EDGES_THREADED] += threaded;
  if (rotated || threaded) merge_blocks(function, run->counters);
  dominators_ensure(function);
  if (function->order_count == function->block_count || !remove_unreachable_blocks(function))
    return changed || rotated || threaded;
  merge_blocks(function, run->counters);
  return true;
}
