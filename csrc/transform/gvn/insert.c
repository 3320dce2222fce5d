// Insertion. Where a value that every path will compute is at hand in some predecessors, it is computed in the others
// and a phi joins them. Where every successor of a branch computes it, it is computed before the branch.
#include "transform/gvn/candidate.h"
#include "transform/gvn/merge.h"
#include "transform/gvn/translate.h"

enum { MAX_SWEEPS = 8, MAX_MOVED_DEPTH = 4 };

typedef struct Inserter {
  Gvn *gvn;
  Search search;
  BlockVector available, missing;
  VECTOR(uint32_t) missing_edges;
  int64_t budget; // Edges that may yet be looked at.
  uint32_t sweeps;
  bool has_inserted; // In this sweep.
} Inserter;

// Round a back edge, a value that does not change is the phi that is about to be made.
static bool is_own_phi(const Number *number, const Value *translated, const Block *block, uint32_t pred) {
  return translated == &number->value && is_back_edge(block, pred);
}

// An operand that has no leader at the block is computed along with its user. That adds no work to any path if its
// instruction then dies. If the policy has refused the operand alone, the policy is left to weigh it.
static bool operands_can_move(const Gvn *gvn, const Number *number, const Block *block, uint32_t depth) {
  for (uint32_t at = 0; at < number->count; at++) {
    Number *input = as_number(number->operands[at]);
    if (!input || input->was_declined || leader_at_start(&gvn->numbers, &input->value, block)) continue;
    if (depth == MAX_MOVED_DEPTH || !number_is_expression(input) || input->occurrences.count != 1) return false;
    const Value *value = value_now(&gvn->numbers, input->occurrences.items[0].value);
    if (!value || !has_one_use(value) || !operands_can_move(gvn, input, block, depth + 1)) return false;
  }
  return true;
}

// A load is worth a search beyond the predecessor, through merges that do not anticipate it. That is done only at its
// own block, so as not to repeat it at each one above.
static bool is_found_further_up(Inserter *inserter, const Number *number, Value *translated, Place place) {
  Number *wanted = as_number(translated);
  uint32_t own = occurrence_index(number, place.target->enter);
  bool is_computed_here = own < number->occurrences.count && number->occurrences.items[own].block == place.target;
  return number->opcode == OP_LOAD && is_computed_here && can_merge(&inserter->search, wanted, place.from);
}

// Sorts the predecessors. False if the value has no meaning in one of them.
static bool survey(Inserter *inserter, Candidate *candidate) {
  Gvn *gvn = inserter->gvn;
  Block *block = candidate->block;
  inserter->available.count = inserter->missing.count = inserter->missing_edges.count = 0;
  for (uint32_t pred = 0; pred < block->pred_count; pred++) {
    Place place = place_on_edge(block, pred);
    Value *translated = translate(gvn, &candidate->number->value, block, pred);
    if (!translated) return false;
    bool is_invariant = is_own_phi(candidate->number, translated, block, pred);
    if (is_invariant) candidate->kind = "invariant";
    if (is_invariant || is_at_hand(gvn, translated, place) ||
        is_found_further_up(inserter, candidate->number, translated, place)) {
      PUSH(gvn->arena, &inserter->available, place.from);
      candidate->constants += !as_number(translated);
    } else {
      PUSH(gvn->arena, &inserter->missing, place.from);
      PUSH(gvn->arena, &inserter->missing_edges, pred);
    }
  }
  candidate->available = (FieldList){inserter->available.items, inserter->available.count};
  candidate->missing = (FieldList){inserter->missing.items, inserter->missing.count};
  candidate->missing_edges = inserter->missing_edges.items;
  return true;
}

// Why the missing edges cannot be given the value, or GVN_COUNTERS if they can.
static GvnCounter obstacle(Gvn *gvn, Candidate *candidate) {
  Block *block = candidate->block;
  Number *number = candidate->number;
  for (uint32_t at = 0; at < candidate->missing.count; at++) {
    uint32_t pred = candidate->missing_edges[at];
    Place place = place_on_edge(block, pred);
    // To compute the next iteration's value early saves nothing, and makes a new loop variable.
    if (closes_cycle(block, pred) && number_changes_at(number, block) && number->opcode != OP_LOAD)
      return REFUSED_INDUCTION;
    if (!edge_takes_code(block, pred)) return REFUSED_EDGE;
    uint32_t cost = cost_to_provide(gvn, translate(gvn, &number->value, block, pred), place, number->may_trap);
    if (cost == UNBUILDABLE) return REFUSED_OPERAND;
    candidate->cost = MAX(candidate->cost, cost);
    candidate->splits += place_needs_split(place);
  }
  return candidate->cost > 1 && !operands_can_move(gvn, number, block, 0) ? REFUSED_OPERAND : GVN_COUNTERS;
}

// Makes the phis that `survey` has counted on. False if one of its searches now runs out of steps.
static bool merge_further_up(Inserter *inserter, const Candidate *candidate) {
  Gvn *gvn = inserter->gvn;
  Block *block = candidate->block;
  for (uint32_t pred = 0, missing = 0; pred < block->pred_count; pred++) {
    if (missing < candidate->missing.count && candidate->missing_edges[missing] == pred) {
      missing++;
      continue;
    }
    Place place = place_on_edge(block, pred);
    Value *translated = translate(gvn, &candidate->number->value, block, pred);
    if (is_own_phi(candidate->number, translated, block, pred) || is_at_hand(gvn, translated, place)) continue;
    if (!can_merge(&inserter->search, as_number(translated), place.from)) return false;
    build_phis(&inserter->search);
  }
  return true;
}

static void join(Gvn *gvn, Number *number, Block *block) {
  Inst *phi = insert_phi(gvn, number, block);
  for (uint32_t pred = 0; pred < block->pred_count; pred++) {
    Value *translated = translate(gvn, &number->value, block, pred);
    bool is_invariant = is_own_phi(number, translated, block, pred);
    set_operand(phi, pred, is_invariant ? &phi->value : provide(gvn, translated, place_on_edge(block, pred)));
  }
  if (!leader_at_start(&gvn->numbers, &number->value, block)) lead_with_phi(gvn, number, phi);
  drop_phi_if_needless(gvn, number, phi);
}

// Returns whether the matter is settled, and so needs no second look.
static bool consider(Inserter *inserter, Number *number, Block *block) {
  Gvn *gvn = inserter->gvn;
  if (leader_at_start(&gvn->numbers, &number->value, block)) return true;
  Candidate candidate = new_candidate(gvn, "partial", number, block);
  uint32_t known = gvn->numbers.count;
  bool has_meaning = survey(inserter, &candidate);
  // A new number weighs less than in anticipation, since this is what it is for.
  inserter->budget -= block->pred_count + NEW_NUMBER_STEPS / 8 * (int64_t)(gvn->numbers.count - known);
  if (!has_meaning) return true;
  if (!candidate.available.count) return false;
  GvnCounter reason = obstacle(gvn, &candidate);
  if (reason != GVN_COUNTERS) {
    gvn->counters[reason] += inserter->sweeps == 1;
    return reason == REFUSED_EDGE;
  }
  if (!candidate.missing.count) {
    candidate.kind = "full";
    if (number->was_declined && number->occurrences.count) return true;
  }
  if (!policy_accepts(candidate.missing.count ? gvn->options->should_insert : gvn->options->should_merge, &candidate))
    return true;
  if (number->opcode == OP_LOAD && !merge_further_up(inserter, &candidate)) return true;
  join(gvn, number, block);
  inserter->has_inserted = true;
  return true;
}

static void insert_at_merge(Inserter *inserter, Block *block) {
  Gvn *gvn = inserter->gvn;
  NumberSet *set = &gvn->anticipated[block->id].at_start;
  uint32_t kept = 0;
  gvn->edge_values = (Map){0};
  gvn->edge_values_target = block;
  for (uint32_t at = 0; at < set->count && inserter->budget > 0; at++)
    if (!consider(inserter, set->items[at], block)) set->items[kept++] = set->items[at];
  set->count = kept;
}

static bool each_successor_computes(const Number *number, const Block *block) {
  if (number->occurrences.count < block->succ_count) return false;
  for (uint32_t index = 0; index < block->succ_count; index++) {
    const Block *next = successor(block, index);
    if (next->pred_count > 1 || occurrence_index(number, next->enter) == occurrence_index(number, next->leave))
      return false;
  }
  return true;
}

static void hoist_above_branch(Inserter *inserter, Block *block) {
  Gvn *gvn = inserter->gvn;
  NumberSet *set = &gvn->anticipated[block->id].at_end;
  Place place = {block, NULL};
  for (uint32_t at = 0; at < set->count; at++) {
    Number *number = set->items[at];
    if (!each_successor_computes(number, block) || is_at_hand(gvn, &number->value, place)) continue;
    Candidate candidate = new_candidate(gvn, "hoist", number, successor(block, 0));
    candidate.missing = (FieldList){&place.from, 1};
    candidate.missing_edges = &(uint32_t){0};
    candidate.phis = 0;
    candidate.cost = cost_to_provide(gvn, &number->value, place, number->may_trap);
    if (candidate.cost == UNBUILDABLE) {
      gvn->counters[REFUSED_OPERAND]++;
    } else if (policy_accepts(gvn->options->should_insert, &candidate)) {
      provide(gvn, &number->value, place);
      gvn->counters[COUNT_HOISTED]++;
      inserter->has_inserted = true;
    }
  }
  set->count = 0;
}

// What reaches a loop header over a back edge is known only once the loop has had its turn.
static void sweep(Inserter *inserter) {
  Gvn *gvn = inserter->gvn;
  inserter->has_inserted = false;
  inserter->sweeps++;
  for (uint32_t at = 0; at < gvn->preorder.count; at++) {
    Block *block = gvn->preorder.items[at];
    const Anticipated *sets = &gvn->anticipated[block->id];
    if (sets->at_start.count && block->pred_count > 1) insert_at_merge(inserter, block);
    if (!sets->at_end.count) continue;
    bool is_branch = block->last->opcode == OP_BR || block->last->opcode == OP_SWITCH;
    if (is_branch && block->succ_count > 1 && gvn->options->hoist) hoist_above_branch(inserter, block);
  }
}

void insert_anticipated(Gvn *gvn) {
  Inserter inserter = {.gvn = gvn, .search = {.gvn = gvn}, .budget = gvn_budget(gvn)};
  gvn->first_inserted_id = gvn->function->value_id_limit;
  grant_search_steps(gvn);
  do {
    sweep(&inserter);
  } while (gvn->has_cycles && inserter.has_inserted && inserter.sweeps < MAX_SWEEPS);
  gvn->has_spent_budget |= inserter.budget <= 0;
  gvn->counters[REFUSED_BUDGET] += gvn->has_spent_budget;
  finish_insertions(gvn);
}
