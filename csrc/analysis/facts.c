// What branches, assumes and select conditions say about a value. They are found from the value's newest uses, so no
// table has to be built or kept up to date.
#include "analysis/bit_transfer.h"
#include "analysis/poison.h"
#include "analysis/query.h"
#include "ir/dominators.h"

enum { MAX_SCANNED_USES = 24, MAX_CONDITION_USES = 6, MAX_JUNCTION_DEPTH = 3, MAX_FACT_DEPTH = 2 };

static Truth branch_truth(const Inst *branch, const Inst *at) {
  const Block *from = branch->block;
  if (from == at->block || !dominators_are_current(from->function) || !block_dominates(from, at->block))
    return TRUTH_UNKNOWN;
  if (edge_dominates(from, 0, at->block)) return TRUTH_TRUE;
  return edge_dominates(from, 1, at->block) ? TRUTH_FALSE : TRUTH_UNKNOWN;
}

// Only an earlier assume counts, so that none is used to prove its own condition.
static bool assume_precedes(const Inst *assume, const Inst *at) {
  if (assume->block == at->block) return assume != at && inst_comes_before(assume, at);
  return dominators_are_current(function_of(at)) && block_dominates(assume->block, at->block);
}

static Truth truth_from_users(const Value *condition, const Inst *at, uint32_t depth) {
  uint32_t budget = MAX_CONDITION_USES;
  for (const Use *use = as_local(condition)->uses; use && budget; use = use->next, budget--) {
    const Inst *user = use->user;
    Truth truth = TRUTH_UNKNOWN;
    Junction junction;
    if (!user->block) continue;
    if (user->opcode == OP_BR) {
      truth = branch_truth(user, at);
    } else if (as_intrinsic(&user->value, INTRINSIC_ASSUME)) {
      if (use_index(use) == 0 && assume_precedes(user, at)) truth = TRUTH_TRUE;
    } else if (depth < MAX_JUNCTION_DEPTH && match_not(&user->value)) {
      truth = truth_not(truth_from_users(&user->value, at, depth + 1));
    } else if (depth < MAX_JUNCTION_DEPTH && match_junction(&user->value, &junction)) {
      Truth deciding = truth_of(junction.is_and);
      if (truth_from_users(&user->value, at, depth + 1) == deciding) truth = deciding;
    }
    if (truth) return truth;
  }
  return TRUTH_UNKNOWN;
}

Truth guard_truth(const Value *condition, const Inst *at) {
  if (!at || !at->block || !is_local(condition) || !type_is_bool(condition->type)) return TRUTH_UNKNOWN;
  return truth_from_users(condition, at, 0);
}

static bool is_simple_step(const Value *value) {
  const Inst *inst = as_inst(value);
  if (!inst) return false;
  bool is_step = inst->opcode == OP_ADD || (inst->opcode >= OP_SHL && inst->opcode <= OP_XOR);
  return is_step && operand(inst, 1)->kind == VALUE_INT;
}

static bool concerns(const Value *side, const Value *value) {
  return side == value || (is_simple_step(side) && operand(as_inst(side), 0) == value);
}

static void add_fact(Facts *facts, const Value *value, const Inst *compare, bool holds) {
  Comparison fact = comparison_of(compare, holds);
  if (!concerns(fact.left, value)) fact = comparison_swapped(fact);
  if (concerns(fact.left, value) && facts->count < MAX_FACTS) facts->items[facts->count++] = fact;
}

static void add_if_guarding(Facts *facts, const Value *value, const Inst *user, const Inst *at) {
  bool is_only_for_later =
      user->block == at->block && user->uses && !user->uses->next && user->uses->user->opcode == OP_BR;
  Truth truth = user != at && !is_only_for_later && type_is_bool(user->type) ? truth_from_users(&user->value, at, 0)
                                                                             : TRUTH_UNKNOWN;
  if (truth) add_fact(facts, value, user, truth == TRUTH_TRUE);
}

bool facts_at(const Value *value, Query query, Facts *facts) {
  if (!query.at || !is_local(value)) return false;
  if (has_one_use(value) && (query.depth > 0 || as_local(value)->uses->user == query.at)) return false;
  if (!query.at->block || (query.depth > MAX_FACT_DEPTH && query.at != query.at->block->last)) return false;
  facts->count = 0;
  uint32_t budget = MAX_SCANNED_USES;
  for (const Use *use = as_local(value)->uses; use && budget; use = use->next, budget--) {
    const Inst *user = use->user;
    if (inst_is(user, IS_COMPARE)) {
      add_if_guarding(facts, value, user, query.at);
    } else if (is_simple_step(&user->value) && user->uses && user->uses->user->opcode == OP_ICMP) {
      add_if_guarding(facts, value, user->uses->user, query.at);
    }
  }
  return facts->count;
}

static void add_condition(Facts *facts, const Value *value, const Value *condition, bool holds, uint32_t depth) {
  Junction junction;
  if (opcode_is(condition->opcode, IS_COMPARE)) {
    add_fact(facts, value, as_inst(condition), holds);
  } else if (depth < MAX_JUNCTION_DEPTH && match_junction(condition, &junction) && junction.is_and == holds) {
    add_condition(facts, value, junction.first, holds, depth + 1);
    add_condition(facts, value, junction.second, holds, depth + 1);
  }
}

bool facts_of_choice(const Inst *choice, uint32_t index, Facts *facts) {
  const Value *value = operand(choice, index);
  if (!is_local(value) || has_one_use(value)) return false;
  facts->count = 0;
  if (choice->opcode == OP_SELECT) {
    add_condition(facts, value, operand(choice, 0), index == 1, 0);
    // The condition and the arm may see different choices of an undef.
    return facts->count && is_never_undef(value, choice);
  }
  Edge edge = choice->block->preds[index];
  const Inst *branch = edge.block->last;
  if (branch && branch->opcode == OP_BR && branch->operand_count == 1)
    add_condition(facts, value, operand(branch, 0), edge.index == 0, 0);
  return facts->count;
}

// The range that a fact allows its left side.
static bool allowed_range(const Comparison *fact, Range *allowed) {
  uint32_t width = type_width(fact->left->type);
  uint128 bits = 0;
  if (!predicate_is_int(fact->predicate)) return false;
  bool is_exact = match_int(fact->right, &bits) || fact->right->kind == VALUE_NULL;
  Range other =
      is_exact ? (Range){bits, bits, width} : walk_range(fact->right, (Query){NULL, MAX_QUERY_DEPTH - 1, false});
  return range_allowed_by(fact->predicate, other, allowed);
}

// The bits of x, given those of "step x, C".
static KnownBits undo_step(const Inst *step, KnownBits result) {
  uint32_t width = result.width;
  uint128 constant = const_bits(operand(step, 1)), all = low_bits(width);
  if (inst_is(step, IS_SHIFT) && constant >= width) return known_nothing(width);
  switch (step->opcode) {
  case OP_AND: return (KnownBits){result.zero & constant, result.one, width};
  case OP_OR: return (KnownBits){result.zero, result.one & ~constant, width};
  case OP_XOR: return known_binary(OP_XOR, 0, result, known_constant(constant, width));
  case OP_ADD: return known_binary(OP_SUB, 0, result, known_constant(constant, width));
  case OP_SHL: return (KnownBits){result.zero >> constant, result.one >> constant, width};
  default: return (KnownBits){result.zero << constant & all, result.one << constant & all, width};
  }
}

KnownBits facts_bits(const Facts *facts, const Value *value, KnownBits known) {
  for (uint32_t index = 0; index < facts->count; index++) {
    const Comparison *fact = &facts->items[index];
    Range allowed;
    uint128 mask;
    if (!allowed_range(fact, &allowed)) continue;
    if (fact->left == value) {
      known = known_both(known, range_to_known(allowed));
    } else if (match_with_constant(fact->left, OP_AND, &mask) && is_power_of_two(mask) && !range_has(allowed, 0)) {
      known = known_both(known, (KnownBits){0, mask, known.width});
    } else {
      known = known_both(known, undo_step(as_inst(fact->left), range_to_known(allowed)));
    }
  }
  return known;
}

Range facts_range(const Facts *facts, const Value *value, Range range) {
  for (uint32_t index = 0; index < facts->count; index++) {
    const Comparison *fact = &facts->items[index];
    Range allowed;
    uint128 offset = 0;
    if (fact->left != value && strip_added_constant(fact->left, &offset) != value) continue;
    if (allowed_range(fact, &allowed)) range = range_intersection(range, range_shifted(allowed, -offset));
  }
  return range;
}

bool facts_exclude_zero(const Facts *facts, const Value *value) {
  for (uint32_t index = 0; index < facts->count; index++) {
    const Comparison *fact = &facts->items[index];
    Range allowed;
    bool keeps_zero = fact->left == value || fact->left->opcode == OP_AND || opcode_is(fact->left->opcode, IS_SHIFT);
    if (keeps_zero && allowed_range(fact, &allowed) && !range_has(allowed, 0)) return true;
  }
  return false;
}
