// The sets grow from empty to a least fixed point, so they are true at every step and the work may stop at a budget. It
// also means that nothing is anticipated across a loop, which may not end, unless the loop computes it.
#include "ir/effects.h"
#include "transform/gvn/outlook.h"
#include "transform/gvn/place.h"
#include "transform/gvn/translate.h"

enum { MAX_GENERATIONS = 4, FREE_GUESSES = 4096, GUESSES_PER_FIND = 16 };

typedef struct Solver {
  Gvn *gvn;
  bool admits_all;
  int64_t budget;
  int64_t guesses;  // How many more translations that no instruction computes may be carried further.
  NumberVector set; // The one being built.
} Solver;

static bool is_loop_invariant(Gvn *gvn, const Number *number, const Block *block) {
  const Loop *loop = gvn->has_cycles ? loop_of(gvn_loops(gvn), block) : NULL;
  return loop && loop->header->depth > number->home->depth;
}

// A value is of use above a block only if it can meet itself, by being computed twice or in a loop, or if a phi may
// turn it into another that can.
static bool is_admitted(Solver *solver, Number *number, const Block *block) {
  if (!number_is_expression(number) || (number->is_pinned && number->home == block)) return false;
  if (solver->admits_all) return true;
  if (number->occurrences.count > 1 || may_gain_from_translation(solver->gvn, number)) return true;
  bool is_elsewhere = number->occurrences.count && number->occurrences.items[0].block->enter < block->enter;
  return is_elsewhere || is_loop_invariant(solver->gvn, number, block);
}

static bool may_trap(Gvn *gvn, const Number *number) {
  if (number->opcode != OP_LOAD) return number->may_trap;
  const Value *address = leader_at_end(&gvn->numbers, number->operands[0], gvn->function->entry);
  return !address || !load_is_safe_anywhere(gvn->function, address, number->type, number->model->align_log2);
}

static void add(Solver *solver, Number *number, const Block *block, bool after_stop) {
  Gvn *gvn = solver->gvn;
  if (number->mark == gvn->mark || !is_admitted(solver, number, block) || (after_stop && may_trap(gvn, number))) return;
  number->mark = gvn->mark;
  PUSH(gvn->arena, &solver->set, number);
}

static NumberSet take_set(Solver *solver) {
  NumberVector *set = &solver->set;
  if (!set->count) return (NumberSet){0};
  return (NumberSet){arena_copy(solver->gvn->arena, set->items, set->count * sizeof(Number *)), set->count};
}

static void add_generated(Solver *solver, const Block *block, Anticipated *sets) {
  const ValueSlot *slots = solver->gvn->numbers.slots;
  for (const Inst *inst = block->first; inst; inst = inst->next) {
    if (inst->opcode == OP_PHI) continue;
    Number *number = slots[inst->id].number ? as_number(slots[inst->id].number) : NULL;
    if (number) add(solver, number, block, sets->may_stop);
    // The LangRef lets control be assumed to pass a volatile load, though not a volatile store.
    bool may_stop = !inst_is(inst, IS_PURE) && inst->opcode != OP_BR && inst->opcode != OP_LOAD;
    if (may_stop && !sets->may_stop) sets->may_stop = !inst_always_continues(inst);
  }
  sets->generated = solver->set.count;
}

static Value *translate_at_cost(Solver *solver, Number *number, const Block *block, uint32_t pred) {
  uint32_t known = solver->gvn->numbers.count;
  Value *translated = translate(solver->gvn, &number->value, block, pred);
  solver->budget -= NEW_NUMBER_STEPS * (int64_t)(solver->gvn->numbers.count - known);
  return translated;
}

// Whether the number has the same value in every iteration of the loop that its home may head.
static bool survives_back_edges(Solver *solver, Number *number) {
  const Block *home = number->home;
  for (uint32_t pred = 0; pred < home->pred_count; pred++)
    if (closes_cycle(home, pred) && translate_at_cost(solver, number, home, pred) != &number->value) return false;
  return true;
}

// In a huge function, translations that are not computed go on only as long as others turn out to be.
static bool is_worth_carrying(Solver *solver, const Number *translated) {
  if (translated->is_computed) solver->guesses += GUESSES_PER_FIND;
  if (translated->is_computed || translated->is_pinned || translated->state || solver->admits_all) return true;
  if (!solver->guesses) return false;
  solver->guesses--;
  return true;
}

// What a member of the set at an edge's target is called at its source, or NULL if it does not cross.
static Number *carry(Solver *solver, Number *number, Edge edge) {
  if (!number_changes_at(number, edge.block)) return number;
  if (closes_cycle(edge.block, edge.index)) {
    // A translation is not translated round a cycle again, or there would be no end of new ones. Only a load gains from
    // being done an iteration early.
    if (!number->occurrences.count || (number->opcode != OP_LOAD && !solver->admits_all)) return NULL;
  } else if (facts_of(solver->gvn, edge.block)->heads_cycle && !solver->admits_all) {
    // The insertion at the header may be refused, and one above it would then be wasted.
    solver->budget -= edge.block->pred_count;
    if (!survives_back_edges(solver, number)) return NULL;
  }
  // Few values are found again after several phis have changed them into what no instruction computes.
  if (!number->occurrences.count && number->generation >= MAX_GENERATIONS && number->opcode != OP_LOAD) return NULL;
  Value *translated = translate_at_cost(solver, number, edge.block, edge.index);
  Number *carried = translated ? as_number(translated) : NULL;
  return carried && is_worth_carrying(solver, carried) ? carried : NULL;
}

// Builds in `solver->set` what all the successors anticipate.
static void intersect_successors(Solver *solver, const Block *block) {
  Gvn *gvn = solver->gvn;
  NumberVector *set = &solver->set;
  set->count = 0;
  for (uint32_t index = 0; index < block->succ_count; index++) {
    const Anticipated *next = &gvn->anticipated[successor(block, index)->id];
    if (!next->at_start.count || next->is_sealed || solver->budget <= 0) return;
  }
  for (uint32_t index = 0; index < block->succ_count && (!index || set->count); index++) {
    NumberSet next = gvn->anticipated[successor(block, index)->id].at_start;
    gvn->mark++;
    solver->budget -= next.count;
    for (uint32_t at = 0; at < next.count; at++) {
      Number *carried = carry(solver, next.items[at], block->succs[index]);
      if (!carried || carried->mark == gvn->mark) continue;
      carried->mark = gvn->mark;
      if (!index && number_is_expression(carried)) PUSH(gvn->arena, set, carried);
    }
    uint32_t kept = 0;
    for (uint32_t at = 0; at < set->count; at++)
      if (set->items[at]->mark == gvn->mark) set->items[kept++] = set->items[at];
    set->count = kept;
  }
}

static bool has_edge_without_room(const Block *block) {
  for (uint32_t pred = 0; pred < block->pred_count; pred++)
    if (!edge_takes_code(block, pred)) return true;
  return false;
}

// Returns whether the set at its start has grown.
static bool solve_block(Solver *solver, const Block *block) {
  Gvn *gvn = solver->gvn;
  Anticipated *sets = &gvn->anticipated[block->id];
  intersect_successors(solver, block);
  if (sets->is_known && solver->set.count <= sets->at_end.count) return false;
  sets->at_end = take_set(solver);

  gvn->mark++;
  solver->set.count = 0;
  for (uint32_t at = 0; at < sets->generated; at++) add(solver, sets->at_start.items[at], block, false);
  if (!sets->is_known) add_generated(solver, block, sets);
  for (uint32_t at = 0; at < sets->at_end.count; at++) add(solver, sets->at_end.items[at], block, sets->may_stop);
  sets->is_known = true;
  if (solver->set.count <= sets->at_start.count) return false;
  if (!sets->at_start.count)
    sets->is_sealed = block->pred_count > 1 && !solver->admits_all && has_edge_without_room(block);
  sets->at_start = take_set(solver);
  return true;
}

// By order, the blocks that put something into their sets. The others are not looked at until a set reaches them.
static bool *find_sources(Solver *solver) {
  const Gvn *gvn = solver->gvn;
  bool *is_source = UNSET_ARRAY(gvn->arena, bool, gvn->function->order_count);
  memset(is_source, solver->admits_all, gvn->function->order_count);
  for (uint32_t at = 0; at < gvn->expressions.count; at++) {
    Expression expression = gvn->expressions.items[at];
    bool *flag = &is_source[expression.block->order];
    *flag = *flag || is_admitted(solver, expression.number, expression.block);
  }
  return is_source;
}

void anticipate(Gvn *gvn, bool admits_all) {
  enum { BLOCKS_SKIPPED_PER_STEP = 4 };
  const Function *function = gvn->function;
  Solver solver = {.gvn = gvn, .admits_all = admits_all, .budget = gvn_budget(gvn), .guesses = FREE_GUESSES};
  gvn->anticipated = NEW_ARRAY(gvn->arena, Anticipated, function->block_id_limit);
  bool *is_pending = find_sources(&solver);
  bool is_unsettled;
  do {
    is_unsettled = false;
    for (uint32_t order = function->order_count; order-- > 0;) {
      if (!is_pending[order]) continue;
      is_pending[order] = false;
      const Block *block = function->order[order];
      if (!solve_block(&solver, block)) continue;
      for (uint32_t pred = 0; pred < block->pred_count; pred++) {
        const Block *from = predecessor(block, pred);
        if (!block_is_reachable(from)) continue;
        is_pending[from->order] = true;
        is_unsettled |= from->order >= order;
      }
    }
    solver.budget -= function->order_count / BLOCKS_SKIPPED_PER_STEP;
  } while (is_unsettled && solver.budget > 0);
  gvn->has_spent_budget = solver.budget <= 0;
}
