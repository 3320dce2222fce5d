// The queue of blocks, and the order in which the steps are tried on each.
#include "transform/cfg/simplify.h"

#include "ir/dominators.h"
#include "ir/effects.h"
#include "ir/fold.h"
#include "transform/cfg/edit.h"
#include "transform/cfg/redirect.h"
#include "transform/cfg/simplifier.h"
#include "transform/dead_code.h"

enum {
  MAX_ROUNDS = 4, // Another round follows only when a whole cycle has become unreachable.
  STEPS_PER_BLOCK = 32,
  THREADING_PER_BLOCK = 64,
  SHORT_EDGE_LIST = 8,
  MAX_DECIDING_STEPS = 3,
};

void revisit(Simplifier *simplifier, Block *block) {
  uint8_t *marks = block_marks(simplifier, block);
  if (*marks & BLOCK_IS_QUEUED) return;
  *marks |= BLOCK_IS_QUEUED;
  PUSH(simplifier->scratch, &simplifier->queue, block);
}

void revisit_successors(Simplifier *simplifier, const Block *block) {
  for (uint32_t index = 0; index < block->succ_count; index++) revisit(simplifier, successor(block, index));
}

void replace_and_fold(Simplifier *simplifier, Inst *inst, Value *replacement) {
  while (replacement) {
    FOR_EACH_USE(use, inst) {
      if (use->user->opcode == OP_PHI || inst_is(use->user, IS_TERMINATOR))
        revisit(simplifier, use->user->block);
      else if (is_constant(replacement))
        PUSH(simplifier->scratch, &simplifier->foldable, use->user);
    }
    inst_replace(inst, replacement);
    for (replacement = NULL; !replacement && simplifier->foldable.count;) {
      inst = POP(&simplifier->foldable);
      if (!inst_is_erased(inst) && inst_is_removable(inst)) replacement = fold_inst(inst);
    }
  }
}

void keep_successor(Simplifier *simplifier, Block *block, uint32_t index) {
  Value *tested = operand(block->last, 0);
  revisit_successors(simplifier, block);
  terminator_keep_edge(block, index);
  erase_if_dead(tested);
}

int64_t find_edge(Simplifier *simplifier, const Block *from, const Block *to) {
  if (to->pred_count < from->succ_count && to->pred_count <= SHORT_EDGE_LIST) {
    for (uint32_t index = 0; index < to->pred_count; index++)
      if (predecessor(to, index) == from) return index;
    return -1;
  }
  uint32_t *hint = NULL;
  if (from->succ_count > SHORT_EDGE_LIST) {
    void **slot = map_slot(simplifier->scratch, &simplifier->edge_hints, pair_key(from->id, to->id));
    if (!*slot) *slot = NEW(simplifier->scratch, uint32_t);
    hint = *slot;
    if (*hint < from->succ_count && successor(from, *hint) == to) return from->succs[*hint].index;
  }
  for (uint32_t index = 0; index < from->succ_count; index++) {
    if (successor(from, index) != to) continue;
    if (hint) *hint = index;
    return from->succs[index].index;
  }
  return -1;
}

static bool simplify_terminator(Simplifier *simplifier, Block *block) {
  switch (block->last->opcode) {
  case OP_BR:
    if (block->succ_count == 1) return merge_successors(simplifier, block) || bypass_empty_block(simplifier, block);
    return fold_branch(simplifier, block) || thread_edges(simplifier, block) || gather_cases(simplifier, block) ||
           hoist_common_code(simplifier, block) || convert_to_selects(simplifier, block) ||
           merge_conditions(simplifier, block);
  case OP_SWITCH:
    return simplify_switch(simplifier, block) || thread_edges(simplifier, block) || gather_cases(simplifier, block);
  case OP_INDIRECTBR: return fold_branch(simplifier, block);
  case OP_INVOKE: return simplify_invoke(simplifier, block);
  case OP_UNREACHABLE: return propagate_unreachable(simplifier, block);
  default: return false;
  }
}

static bool visit(Simplifier *simplifier, Block *block) {
  if (erase_orphan(simplifier, block)) return true;
  bool changed = simplify_phis(simplifier, block);
  changed |= simplify_terminator(simplifier, block) || sink_common_code(simplifier, block);
  if (!block->function) return true;
  if (changed) revisit(simplifier, block);
  if (block->pred_count == 1 && (changed || block_can_merge_into_predecessor(block)))
    revisit(simplifier, predecessor(block, 0));
  return changed;
}

// The one look at each instruction. Copying leaves constants where there were variables, and these may decide branches.
static bool scan_instructions(Simplifier *simplifier, const Block *block) {
  bool changed = false;
  for (Inst *inst = block->first; inst; inst = inst->next) {
    sweep_ahead(inst, 1);
    if (inst_is_erased(inst)) continue;
    if ((inst->opcode == OP_STORE || inst->opcode == OP_CALL) && cut_at_dead_stop(inst)) return true;
    Value *constant = inst_is(inst, IS_PURE) && is_constant(operand(inst, 0)) ? fold_inst(inst) : NULL;
    if (constant) replace_and_fold(simplifier, inst, constant);
    changed |= constant != NULL;
  }
  return changed;
}

static void mark_headers(Simplifier *simplifier, const Block *from) {
  for (uint32_t index = 0; index < from->succ_count; index++) {
    const Block *to = successor(from, index);
    if (to->order > from->order) continue;
    *block_marks(simplifier, to) |= BLOCK_IS_HEADER;
    // Any block of an irreducible cycle may become its header, so threading could not keep clear of it.
    if (!block_dominates(to, from)) simplifier->thread_budget = 0;
  }
}

// The dominators are current on entry.
static bool run_round(Simplifier *simplifier) {
  Function *function = simplifier->function;
  simplifier->queue.count = 0;
  memset(simplifier->marks.items, 0, simplifier->marks.count);
  for (uint32_t order = 0; order < function->order_count; order++) {
    Block *block = function->order[order];
    revisit(simplifier, block);
    mark_headers(simplifier, block);
  }

  bool changed = false;
  FOR_EACH_BLOCK(block, function) changed |= scan_instructions(simplifier, block);
  uint64_t step_limit = (uint64_t)STEPS_PER_BLOCK * (function->block_count + 1);
  for (uint32_t next = 0; next < simplifier->queue.count && next < step_limit; next++) {
    Block *block = simplifier->queue.items[next];
    *block_marks(simplifier, block) &= ~BLOCK_IS_QUEUED;
    if (block->function) changed |= visit(simplifier, block);
  }
  return changed;
}

static bool erase_unreachable(Simplifier *simplifier) {
  uint32_t erased = remove_unreachable_blocks(simplifier->function);
  simplifier->counters[BLOCKS_ERASED] += erased;
  return erased;
}

static Simplifier simplifier_for(Function *function, Arena *scratch, const SimplifyOptions *options,
                                 uint64_t *counters) {
  uint32_t limit = function->block_id_limit;
  return (Simplifier){.function = function,
                      .scratch = scratch,
                      .options = options,
                      .counters = counters,
                      .marks = {NEW_ARRAY(scratch, uint8_t, limit), limit, limit},
                      .thread_budget = (int64_t)THREADING_PER_BLOCK * function->block_count};
}

// Whether it is a phi of the block with a constant among its operands, or is computed there from one and constants.
static bool is_constant_on_some_edge(const Value *value, const Block *block) {
  const Inst *inst = as_inst(value);
  for (uint32_t step = 0; inst && inst->block == block && step < MAX_DECIDING_STEPS; step++) {
    for (uint32_t index = 0; inst->opcode == OP_PHI && index < inst->operand_count; index++)
      if (is_constant(operand(inst, index)) || operand(inst, index)->opcode == OP_PHI) return true;
    inst = inst_is(inst, IS_CAST | IS_COMPARE | IS_BINARY) ? as_inst(operand(inst, 0)) : NULL;
  }
  return false;
}

// A switch on an i1 is what instcombine makes of one on a phi that repeats an earlier branch.
static bool branches_on_phi(const Block *block) {
  if (block->last->opcode == OP_SWITCH && block->pred_count > 1 && type_is_bool(operand(block->last, 0)->type))
    return true;
  return block->first->opcode == OP_PHI && (ends_in_test(block) || block->last->opcode == OP_SWITCH) &&
         is_constant_on_some_edge(operand(block->last, 0), block);
}

static bool visit_for_threading(Simplifier *simplifier, Block *block) {
  if (erase_orphan(simplifier, block)) return false;
  bool changed = block->pred_count == 1 && simplify_phis(simplifier, block);
  if ((ends_in_test(block) || block->last->opcode == OP_SWITCH) && operand(block->last, 0)->kind == VALUE_INT)
    keep_successor(simplifier, block, successor_for_constant(block->last, operand(block->last, 0)));
  if (!branches_on_phi(block)) return changed;
  for (uint32_t index = 0; index < block->pred_count; index++) {
    Block *pred = predecessor(block, index);
    if (pred->first->opcode == OP_PHI && ends_in_jump(pred) && bypass_empty_block(simplifier, pred)) return true;
  }
  return thread_edges(simplifier, block);
}

uint64_t thread_through_phis(Function *function, Arena *scratch, Hook *should_thread) {
  Block *first = function->entry;
  while (first && !branches_on_phi(first)) first = first->next;
  if (!first) return 0;
  dominators_ensure(function);
  uint64_t counters[SIMPLIFY_COUNTERS] = {0}, version = function->cfg_version;
  SimplifyOptions options = {.should_thread = should_thread};
  Simplifier simplifier = simplifier_for(function, scratch, &options, counters);
  for (uint32_t order = 0; order < function->order_count; order++) {
    mark_headers(&simplifier, function->order[order]);
    if (branches_on_phi(function->order[order])) revisit(&simplifier, function->order[order]);
  }
  uint64_t step_limit = (uint64_t)STEPS_PER_BLOCK * (function->block_count + 1);
  for (uint32_t next = 0; next < simplifier.queue.count && next < step_limit; next++) {
    Block *block = simplifier.queue.items[next];
    *block_marks(&simplifier, block) &= ~BLOCK_IS_QUEUED;
    if (block->function && visit_for_threading(&simplifier, block)) revisit(&simplifier, block);
  }
  return MAX(counters[EDGES_THREADED] + counters[BRANCHES_FOLDED], function->cfg_version != version);
}

static bool run_simplifycfg(PassRun *run) {
  Simplifier simplifier = simplifier_for(run->function, run->scratch, run->options, run->counters);
  bool changed = erase_unreachable(&simplifier);
  for (uint32_t round = 0; round < MAX_ROUNDS && run_round(&simplifier); round++) {
    changed = true;
    if (!erase_unreachable(&simplifier)) break;
  }
  return changed;
}

const Pass simplifycfg_pass = {
    .name = "simplifycfg",
    .run = run_simplifycfg,
    .counters = (const char *const[]){"blocks_erased", "blocks_merged", "branches_folded", "branches_to_selects",
                                      "conditions_merged", "cases_removed", "cases_added", "edges_threaded",
                                      "invokes_to_calls", "instructions_shared", NULL},
    .options =
        (const Option[]){
            {"should_speculate", OPTION_HOOK, offsetof(SimplifyOptions, should_speculate), &branch_speculation_record},
            {"should_thread", OPTION_HOOK, offsetof(SimplifyOptions, should_thread), &threading_record},
            {0},
        },
    .options_size = sizeof(SimplifyOptions),
};
