// A loop that may run for ever is an effect in itself, so only one that is promised to make progress can go.
#include "ir/effects.h"
#include "transform/cfg/edit.h"
#include "transform/cfg/redirect.h"
#include "transform/loop/preheader.h"
#include "transform/loop/properties.h"
#include "transform/loop/reshape.h"

static bool must_progress(const Loops *loops, const Loop *loop) {
  const Function *function = loop->header->function;
  if (function_has(function, ATTR_MUST_PROGRESS) || function_has(function, ATTR_WILL_RETURN)) return true;
  const Block *latch = loop_latch(loops, loop);
  return latch && !loops->has_irreducible_cycles && loop_has_property(latch->last, TEXT("llvm.loop.mustprogress"));
}

static bool is_idle(const Loops *loops, const Loop *loop, const Inst *inst) {
  FOR_EACH_USE(use, inst)
    if (!loop_contains(loops, loop, use->user->block)) return false;
  return inst->opcode == OP_BR || inst->opcode == OP_SWITCH || inst_is_removable(inst);
}

// Finds an edge out of an idle loop, if all such edges come to the same.
static bool find_only_exit(const Loops *loops, const Loop *loop, Edge *exit) {
  for (uint32_t at = 0; at < loop->block_count; at++) {
    const Block *block = loop->blocks[at];
    FOR_EACH_INST(inst, block)
      if (!is_idle(loops, loop, inst)) return false;
    for (uint32_t index = 0; index < block->succ_count; index++) {
      Edge edge = block->succs[index];
      if (loop_contains(loops, loop, edge.block)) continue;
      if (exit->block && (exit->block != edge.block || !phis_agree(edge.block, exit->index, edge.index))) return false;
      *exit = edge;
    }
  }
  return exit->block;
}

static bool run_loop_delete(PassRun *run) {
  Loops loops = loops_find(run->function, run->scratch);
  bool changed = false;
  for (uint32_t index = 0; index < loops.count; index++) {
    const Loop *loop = loops.all[index];
    Edge exit = {0};
    if (!loop_is_innermost(loop) || !must_progress(&loops, loop) || !find_only_exit(&loops, loop, &exit)) continue;
    Block *preheader = loop_make_preheader(&loops, loop);
    if (!preheader) continue;
    uint32_t added = edge_redirect(preheader, 0, exit.block);
    phis_copy_operands(exit.block, added, exit.index);
    run->counters[0]++;
    changed = true;
  }
  if (changed) remove_unreachable_blocks(run->function);
  return changed;
}

const Pass loop_delete_pass = {
    .name = "loop_delete", .run = run_loop_delete, .counters = (const char *const[]){"deleted", NULL}};
