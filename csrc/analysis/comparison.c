// Deciding comparisons: from ranges, from how the operands were computed, and from other conditions.
#include "analysis/float_class.h"
#include "analysis/library.h"
#include "analysis/pointer.h"
#include "analysis/query.h"

enum { MAX_ORDER_DEPTH = 2, MAX_IMPLICATION_DEPTH = 4 };

unsigned predicate_outcomes(Predicate predicate) {
  static const uint8_t of_integers[] = {
      ORDER_EQUAL,
      ORDER_ANY & ~ORDER_EQUAL,
      ORDER_ABOVE_GREATER | ORDER_ABOVE_LESS,
      ORDER_ABOVE_GREATER | ORDER_ABOVE_LESS | ORDER_EQUAL,
      ORDER_BELOW_LESS | ORDER_BELOW_GREATER,
      ORDER_BELOW_LESS | ORDER_BELOW_GREATER | ORDER_EQUAL,
      ORDER_ABOVE_GREATER | ORDER_BELOW_GREATER,
      ORDER_ABOVE_GREATER | ORDER_BELOW_GREATER | ORDER_EQUAL,
      ORDER_BELOW_LESS | ORDER_ABOVE_LESS,
      ORDER_BELOW_LESS | ORDER_ABOVE_LESS | ORDER_EQUAL,
  };
  return predicate_is_int(predicate) ? of_integers[predicate - ICMP_EQ] : predicate;
}

static Truth decided_by(unsigned possible, Predicate predicate) {
  unsigned accepted = predicate_outcomes(predicate);
  return !(possible & accepted) ? TRUTH_FALSE : !(possible & ~accepted) ? TRUTH_TRUE : TRUTH_UNKNOWN;
}

typedef struct Order {
  bool is_signed, is_strict;
  uint32_t depth;
} Order;

static bool is_ordered(const Value *a, const Value *b, Order order);

// Whether `inst` is at most one of its operands that is itself ordered below `b`.
static bool shrinks_below(const Inst *inst, const Value *b, Order order) {
  Intrinsic intrinsic = intrinsic_of(&inst->value);
  if (intrinsic == (order.is_signed ? INTRINSIC_SMIN : INTRINSIC_UMIN) || (inst->opcode == OP_AND && !order.is_signed))
    return is_ordered(operand(inst, 0), b, order) || is_ordered(operand(inst, 1), b, order);
  uint128 mask;
  if (order.is_signed)
    return match_with_constant(&inst->value, OP_AND, &mask) && (mask & sign_bit(type_width(inst->type))) &&
           is_ordered(operand(inst, 0), b, order);
  if (inst->opcode == OP_UREM && is_ordered(operand(inst, 1), b, (Order){false, false, order.depth})) return true;
  bool shrinks = inst->opcode == OP_LSHR || inst->opcode == OP_UDIV || inst->opcode == OP_UREM ||
                 (inst->opcode == OP_SUB && (inst->flags & FLAG_NUW)) || intrinsic == INTRINSIC_USUB_SAT;
  return shrinks && is_ordered(operand(inst, 0), b, order);
}

// Whether `inst` is at least one of its operands that is itself ordered above `a`.
static bool grows_above(const Inst *inst, const Value *a, Order order) {
  Intrinsic intrinsic = intrinsic_of(&inst->value);
  bool is_unsigned_sum =
      inst->opcode == OP_OR || (inst->opcode == OP_ADD && (inst->flags & FLAG_NUW)) || intrinsic == INTRINSIC_UADD_SAT;
  if (intrinsic == (order.is_signed ? INTRINSIC_SMAX : INTRINSIC_UMAX) || (is_unsigned_sum && !order.is_signed))
    return is_ordered(a, operand(inst, 0), order) || is_ordered(a, operand(inst, 1), order);
  uint128 mask;
  if (match_with_constant(&inst->value, OP_OR, &mask) && mask < sign_bit(type_width(inst->type)))
    return is_ordered(a, operand(inst, 0), order);
  return !order.is_signed && inst->opcode == OP_SHL && (inst->flags & FLAG_NUW) &&
         is_ordered(a, operand(inst, 0), order);
}

// Splits off a constant that is added without wrapping. A constant is itself added to NULL.
static const Value *strip_exact_offset(const Value *value, bool is_signed, uint128 *offset) {
  if (match_int(value, offset)) return NULL;
  *offset = 0;
  return value->flags & (FLAG_DISJOINT | (is_signed ? FLAG_NSW : FLAG_NUW)) ? strip_added_constant(value, offset)
                                                                            : value;
}

static bool is_ordered(const Value *a, const Value *b, Order order) {
  if (a == b) return !order.is_strict;
  uint128 from_a, from_b, bias = order.is_signed ? sign_bit(type_width(a->type)) : 0;
  if (strip_exact_offset(a, order.is_signed, &from_a) == strip_exact_offset(b, order.is_signed, &from_b))
    return (from_a ^ bias) < (from_b ^ bias) || (from_a == from_b && !order.is_strict);
  if (order.depth++ == MAX_ORDER_DEPTH) return false;
  return (as_inst(a) && shrinks_below(as_inst(a), b, order)) || (as_inst(b) && grows_above(as_inst(b), a, order));
}

// Rewrites an inequality so that its left side is the lesser.
static Comparison ascending(Comparison comparison) {
  unsigned outcomes = predicate_outcomes(comparison.predicate);
  return outcomes & ORDER_ABOVE_GREATER ? comparison_swapped(comparison) : comparison;
}

static Order order_of(Predicate predicate) {
  return (Order){predicate_is_signed(predicate), !(predicate_outcomes(predicate) & ORDER_EQUAL), 0};
}

static bool holds_by_construction(Comparison comparison) {
  if (predicate_is_equality(comparison.predicate)) return false;
  comparison = ascending(comparison);
  return is_ordered(comparison.left, comparison.right, order_of(comparison.predicate));
}

static Comparison negation_of(Comparison comparison) {
  comparison.predicate = predicate_inverted(comparison.predicate);
  return comparison;
}

// From c <= a < b <= d follows c < d.
static bool follows_by_transitivity(Comparison premise, Comparison conclusion) {
  if (predicate_is_equality(premise.predicate) || predicate_is_equality(conclusion.predicate)) return false;
  premise = ascending(premise);
  conclusion = ascending(conclusion);
  Order given = order_of(premise.predicate), wanted = order_of(conclusion.predicate),
        loose = {wanted.is_signed, false, 0};
  if (given.is_signed != wanted.is_signed && !premise.has_same_signs) return false;
  if (!is_ordered(conclusion.left, premise.left, loose) || !is_ordered(premise.right, conclusion.right, loose))
    return false;
  return given.is_strict || !wanted.is_strict || is_ordered(conclusion.left, premise.left, wanted) ||
         is_ordered(premise.right, conclusion.right, wanted);
}

// A value as "base + offset", or with `is_mirrored` as "offset - base".
typedef struct Rotation {
  const Value *base;
  uint128 offset;
  bool is_mirrored;
} Rotation;

static Rotation rotation_of(const Value *value) {
  Rotation rotation = {match_not(value), ~(uint128)0, true};
  if (rotation.base) return rotation;
  rotation.is_mirrored = false;
  rotation.base = strip_added_constant(value, &rotation.offset);
  return rotation;
}

static Truth implied_by_ranges(Comparison premise, Comparison conclusion) {
  Rotation given = rotation_of(premise.left), wanted = rotation_of(conclusion.left);
  Range allowed;
  Query shallow = {NULL, MAX_QUERY_DEPTH - 1, false};
  if (given.base != wanted.base || !range_allowed_by(premise.predicate, walk_range(premise.right, shallow), &allowed))
    return TRUTH_UNKNOWN;
  allowed = range_shifted(allowed, -given.offset);
  if (given.is_mirrored != wanted.is_mirrored) allowed = range_negated(allowed);
  return range_compare(conclusion.predicate, range_shifted(allowed, wanted.offset),
                       walk_range(conclusion.right, shallow));
}

static bool is_ordered_by(Comparison premise, const Value *value) {
  return value == premise.left || value == premise.right || float_is_never(value, CLASS_NAN, NULL);
}

// The outcomes that the conclusion can have. Of two constants, the one that is further out leaves fewer.
static unsigned float_outcomes_given(Comparison premise, Comparison conclusion) {
  unsigned possible = FCMP_TRUE, given = premise.predicate;
  if (!(given & FCMP_UNO) && is_ordered_by(premise, conclusion.left) && is_ordered_by(premise, conclusion.right))
    possible = FCMP_ORD;
  if (given == FCMP_UNO && is_ordered_by(conclusion, premise.left) && is_ordered_by(conclusion, premise.right))
    return FCMP_UNO;
  const Value *first = strip_splat(premise.right), *second = strip_splat(conclusion.right);
  if (premise.left != conclusion.left || first->kind != VALUE_FLOAT || second->kind != VALUE_FLOAT ||
      !float_is_never(first, CLASS_SUBNORMAL | CLASS_NAN, NULL) ||
      !float_is_never(second, CLASS_SUBNORMAL | CLASS_NAN, NULL))
    return possible;
  for (unsigned side = FCMP_OGT; side <= FCMP_OLT; side *= 2) {
    Evaluated is_beyond =
        eval_arithmetic(OP_FCMP, (Predicate)side, 0, first->type, const_bits(first), const_bits(second));
    if (is_beyond.outcome == OUTCOME_VALUE && is_beyond.bits && !(given & (FCMP_ONE ^ side)))
      possible &= side | FCMP_UNO;
  }
  return possible;
}

Truth comparison_implies(Comparison premise, Comparison conclusion) {
  if (premise.left->type != conclusion.left->type) return TRUTH_UNKNOWN;
  if (premise.right == conclusion.left)
    premise = comparison_swapped(premise);
  else if (premise.left == conclusion.right)
    conclusion = comparison_swapped(conclusion);
  if (premise.left == conclusion.left && premise.right == conclusion.right) {
    unsigned possible = predicate_outcomes(premise.predicate);
    if (premise.has_same_signs || conclusion.has_same_signs) possible &= ~(ORDER_ABOVE_LESS | ORDER_BELOW_GREATER);
    Truth truth = decided_by(possible, conclusion.predicate);
    if (truth) return truth;
  }
  if (!predicate_is_int(premise.predicate))
    return decided_by(float_outcomes_given(premise, conclusion), conclusion.predicate);
  if (!type_is_tracked(premise.left->type)) return TRUTH_UNKNOWN;
  Truth truth = TRUTH_UNKNOWN;
  for (unsigned swaps = 0; swaps < 4 && !truth; swaps++) {
    if (((swaps & 1) && is_constant(premise.right)) || ((swaps & 2) && is_constant(conclusion.right))) continue;
    truth = implied_by_ranges(swaps & 1 ? comparison_swapped(premise) : premise,
                              swaps & 2 ? comparison_swapped(conclusion) : conclusion);
  }
  if (truth) return truth;
  if (follows_by_transitivity(premise, conclusion)) return TRUTH_TRUE;
  return follows_by_transitivity(premise, negation_of(conclusion)) ? TRUTH_FALSE : TRUTH_UNKNOWN;
}

static Truth walk_implication(const Value *premise, bool holds, const Value *conclusion, uint32_t depth) {
  if (premise == conclusion) return truth_of(holds);
  if (opcode_is(premise->opcode, IS_COMPARE) && premise->opcode == conclusion->opcode)
    return comparison_implies(comparison_of(as_inst(premise), holds), comparison_of(as_inst(conclusion), true));
  if (depth++ == MAX_IMPLICATION_DEPTH) return TRUTH_UNKNOWN;
  if (match_not(conclusion)) return truth_not(walk_implication(premise, holds, match_not(conclusion), depth));
  if (match_not(premise)) return walk_implication(match_not(premise), !holds, conclusion, depth);
  Junction junction;
  if (match_junction(premise, &junction) && junction.is_and == holds) {
    Truth truth = walk_implication(junction.first, holds, conclusion, depth);
    if (truth || (truth = walk_implication(junction.second, holds, conclusion, depth))) return truth;
  }
  if (!match_junction(conclusion, &junction)) return TRUTH_UNKNOWN;
  Truth first = walk_implication(premise, holds, junction.first, depth), deciding = truth_of(!junction.is_and);
  Truth second = first == deciding ? first : walk_implication(premise, holds, junction.second, depth);
  return second == deciding || first == second ? second : TRUTH_UNKNOWN;
}

Truth condition_implies(const Value *premise, bool holds, const Value *conclusion) {
  return premise->type == conclusion->type ? walk_implication(premise, holds, conclusion, 0) : TRUTH_UNKNOWN;
}

static Truth implied_by_facts_of(const Value *value, Comparison comparison, const Inst *at) {
  Facts facts;
  Truth truth = TRUTH_UNKNOWN;
  if (!facts_at(value, query_at(at), &facts)) return truth;
  for (uint32_t index = 0; index < facts.count && !truth; index++)
    truth = comparison_implies(facts.items[index], comparison);
  return truth;
}

Truth comparison_at(Comparison comparison, const Inst *at) {
  Truth truth = implied_by_facts_of(comparison.left, comparison, at);
  return truth ? truth : implied_by_facts_of(comparison.right, comparison, at);
}

Truth condition_at(const Value *condition, const Inst *at) {
  Truth truth = guard_truth(condition, at);
  if (truth || !opcode_is(condition->opcode, IS_COMPARE)) return truth;
  return comparison_at(comparison_of(as_inst(condition), true), at);
}

// Whether the address is strictly inside an object that shares its storage with nothing else.
static bool is_inside_own_storage(PointerOffset address) {
  const Global *global = as_global(address.base);
  uint64_t size;
  if (global ? global->unnamed_address != ADDRESS_MATTERS || global_is_interposable(global)
             : address.base->opcode != OP_ALLOCA)
    return false;
  return object_size(address.base, &size) && address.offset >= 0 && (uint64_t)address.offset < size;
}

static Truth compare_addresses(Predicate predicate, const Value *a, const Value *b) {
  PointerOffset left = pointer_strip_offset(a), right = pointer_strip_offset(b);
  if (left.base == right.base) {
    if (left.offset == right.offset) return decided_by(ORDER_EQUAL, predicate);
    if (!left.is_inbounds || !right.is_inbounds) return decided_by(ORDER_ANY & ~ORDER_EQUAL, predicate);
    return decided_by(predicate_outcomes(left.offset < right.offset ? ICMP_ULT : ICMP_UGT), predicate);
  }
  // Two allocas may share a slot when their lifetimes do not overlap, but then neither address may be relied on.
  if (is_inside_own_storage(left) && is_inside_own_storage(right))
    return decided_by(ORDER_ANY & ~ORDER_EQUAL, predicate);
  bool is_heap_and_other = (is_removable_allocation(a) && is_inside_own_storage(right)) ||
                           (is_removable_allocation(b) && is_inside_own_storage(left));
  return is_heap_and_other ? decided_by(ORDER_ANY & ~ORDER_EQUAL, predicate) : TRUTH_UNKNOWN;
}

// Whether its bits may show more about equality than its range does.
static bool may_have_gaps(const Value *value) {
  Opcode opcode = value->opcode;
  return opcode_is(opcode, IS_BINARY) || opcode == OP_SELECT || opcode == OP_PHI || opcode == OP_FREEZE ||
         (opcode_is(opcode, IS_CAST) && operand(as_inst(value), 0)->opcode != OP_LOAD) || intrinsic_of(value) ||
         (is_local(value) && !has_one_use(value));
}

static Truth compare_integers(Comparison comparison, const Inst *at) {
  Query query = {at, 0, predicate_is_signed(comparison.predicate)};
  Range left = walk_range(comparison.left, query), right = walk_range(comparison.right, query);
  Truth truth = range_compare(comparison.predicate, left, right);
  if (truth || is_constant(comparison.right)) return truth;
  if (holds_by_construction(comparison)) return TRUTH_TRUE;
  return holds_by_construction(negation_of(comparison)) ? TRUTH_FALSE : TRUTH_UNKNOWN;
}

Truth known_comparison(Predicate predicate, const Value *a, const Value *b, const Inst *at) {
  Comparison comparison = {(Value *)a, (Value *)b, predicate, false};
  if (is_constant(a)) comparison = comparison_swapped(comparison);
  Truth truth = TRUTH_UNKNOWN;
  if (!predicate_is_int(predicate))
    truth = decided_by(known_float_outcomes(a, b, at), predicate);
  else if (a == b)
    truth = decided_by(ORDER_EQUAL, predicate);
  else if (type_is_pointer(a->type) && comparison.right->kind != VALUE_NULL)
    truth = compare_addresses(predicate, a, b);
  else if (type_is_tracked(a->type) && !type_is_pointer(a->type))
    truth = compare_integers(comparison, at);
  else if (comparison.right->kind == VALUE_NULL)
    truth = decided_by(predicate_outcomes(ICMP_UGE), comparison.predicate);
  if (truth) return truth;
  // The facts about an integer went into its range, which only leaves out single values.
  bool is_number = comparison.right->kind == VALUE_INT;
  if (is_number && (!predicate_is_equality(predicate) || !may_have_gaps(comparison.left))) return TRUTH_UNKNOWN;
  if (is_number && is_zero(comparison.right))
    return is_non_zero_by_construction(comparison.left, query_at(at)) ? truth_of(predicate == ICMP_NE) : TRUTH_UNKNOWN;
  if (predicate_is_equality(predicate) && are_known_unequal(a, b, at)) return truth_of(predicate == ICMP_NE);
  return is_zero(comparison.right) && predicate_is_equality(predicate) ? TRUTH_UNKNOWN : comparison_at(comparison, at);
}
