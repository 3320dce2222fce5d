// Merges two conditions that are joined by and, or, xor or select. An "or" is handled as the "and" of the negations.
#include "analysis/bit_transfer.h"
#include "analysis/float_class.h"
#include "analysis/poison.h"
#include "transform/combine/transforms.h"

typedef struct Pair {
  Combiner *combiner;
  Inst *root;
  Value *first, *second;
  bool is_and, is_shielded;
} Pair;

static Value *pair_constant(const Pair *pair, bool conjunction) {
  return const_int(pair->root->type, conjunction == pair->is_and);
}

// Whether the second's value may be used where the first would have decided.
static bool may_expose(const Pair *pair, const Value *value) {
  return !pair->is_shielded || poison_implies(value, pair->first) || is_never_poison(value, pair->root);
}

// The second condition, if it can stand alone, perhaps once it has given up its flags.
static Value *second_alone(const Pair *pair) {
  Inst *compare = opcode_is(pair->second->opcode, IS_COMPARE) ? as_inst(pair->second) : NULL;
  if (may_expose(pair, pair->second)) return pair->second;
  if (!compare || !may_expose(pair, operand(compare, 0)) || !may_expose(pair, operand(compare, 1))) return NULL;
  compare->flags = 0;
  return pair->second;
}

static Value *merge_by_implication(const Pair *pair) {
  Truth keeps = truth_of(pair->is_and), truth = condition_implies(pair->first, pair->is_and, pair->second);
  if (truth) return truth == keeps ? pair->first : pair_constant(pair, false);
  truth = condition_implies(pair->second, pair->is_and, pair->first);
  if (truth && truth != keeps) return pair_constant(pair, false);
  // An implication that rests on a flag does not outlive it.
  if (truth && pair->second->flags && !may_expose(pair, pair->second)) {
    if (pair->second->opcode != OP_ICMP || as_inst(pair->second)->predicate != (pair->is_and ? ICMP_EQ : ICMP_NE))
      return NULL;
  }
  return truth ? second_alone(pair) : NULL;
}

static Value *build_outcome_test(Combiner *combiner, const Inst *model, unsigned outcomes, Flags flags) {
  bool is_int = model->opcode == OP_ICMP;
  if (!outcomes || outcomes == (is_int ? ORDER_ANY : FCMP_TRUE)) return const_int(model->type, outcomes != 0);
  for (unsigned predicate = is_int ? ICMP_EQ : FCMP_OEQ; predicate <= (is_int ? ICMP_SLE : FCMP_UNE); predicate++) {
    if (predicate_outcomes((Predicate)predicate) != outcomes) continue;
    Inst *test = inst_clone(combiner->function, model);
    test->predicate = (Predicate)predicate;
    test->flags = is_int ? 0 : flags;
    return &builder_insert(&combiner->builder, test)->value;
  }
  return NULL;
}

// The outcomes of `second` in terms of the operands of `first`, if they compare the same two values.
static bool shared_outcomes(const Inst *first, const Inst *second, unsigned *outcomes) {
  Comparison other = comparison_of(second, true);
  if (other.left != operand(first, 0)) other = comparison_swapped(other);
  *outcomes = predicate_outcomes(other.predicate);
  return other.left == operand(first, 0) && other.right == operand(first, 1);
}

static Value *merge_outcomes(const Pair *pair, const Inst *first, const Inst *second) {
  unsigned a = predicate_outcomes(first->predicate), b;
  if (!shared_outcomes(first, second, &b)) return NULL;
  return build_outcome_test(pair->combiner, first, pair->is_and ? a & b : a | b, first->flags & second->flags);
}

typedef struct RangeTest {
  Value *subject;
  Range range;
} RangeTest;

// The range that is neither empty nor full, and for which the comparison gives `holds`.
static bool match_range_test(const Inst *compare, bool holds, bool strips_offset, RangeTest *test) {
  uint128 bound, offset = 0;
  Comparison comparison = comparison_of(compare, holds);
  if (!match_int(comparison.right, &bound)) return false;
  test->subject = strips_offset ? strip_added_constant(comparison.left, &offset) : comparison.left;
  if (!range_allowed_by(comparison.predicate, (Range){bound, bound, type_width(comparison.left->type)}, &test->range))
    return false;
  test->range = range_shifted(test->range, -offset);
  return !range_is_full(test->range);
}

static bool match_range_tests(const Inst *first, const Inst *second, bool holds, RangeTest *a, RangeTest *b) {
  for (unsigned strips = 0; strips < 4; strips++) {
    if (!match_range_test(first, holds, strips & 1, a) || !match_range_test(second, holds, strips & 2, b)) return false;
    if (a->subject == b->subject) return true;
  }
  return false;
}

// The one bit by which two equally long ranges differ, or 0.
static uint128 differing_bit(Range a, Range b) {
  uint128 bit = a.low ^ b.low;
  bool are_twins = is_power_of_two(bit) && (a.high ^ b.high) == bit && range_span(a) == range_span(b);
  return are_twins && a.low <= a.high && b.low <= b.high ? bit : 0;
}

static Value *merge_ranges(const Pair *pair, const Inst *first, const Inst *second) {
  RangeTest a, b;
  Range deciding;
  if (!match_range_tests(first, second, !pair->is_and, &a, &b)) return NULL;
  Builder *builder = &pair->combiner->builder;
  Value *subject = a.subject;
  if (!range_exact_union(a.range, b.range, &deciding)) {
    uint128 bit = differing_bit(a.range, b.range);
    if (!bit || !has_one_use(&first->value) || !has_one_use(&second->value)) return NULL;
    deciding = a.range.low < b.range.low ? a.range : b.range;
    subject = build_binary(builder, OP_AND, subject, const_int(subject->type, ~bit), 0);
  }
  if (range_is_full(deciding)) return pair_constant(pair, false);
  if (range_test_needs_offset(deciding) && !has_one_use(&first->value) && !has_one_use(&second->value)) return NULL;
  return build_range_test(builder, subject, pair->is_and ? range_complement(deciding) : deciding);
}

// "(subject & mask) == bits", or with `is_equal` false, its negation.
typedef struct BitTest {
  Value *subject;
  uint128 mask, bits;
  bool is_equal;
} BitTest;

// A range that is an aligned block of numbers fixes their high bits.
static bool block_as_bit_test(Range range, bool is_equal, BitTest *test) {
  uint128 span = range_span(range);
  if ((span & (span + 1)) || (range.low & span)) return false;
  *test = (BitTest){test->subject, low_bits(range.width) & ~span, range.low, is_equal};
  return true;
}

static bool match_bit_test(const Value *condition, bool holds, BitTest *test) {
  const Inst *inst = as_inst(condition);
  RangeTest range;
  if (condition->opcode == OP_TRUNC && is_tracked_int(operand(inst, 0)->type)) {
    *test = (BitTest){operand(inst, 0), 1, holds, true};
    return true;
  }
  if (condition->opcode != OP_ICMP || !match_range_test(inst, holds, false, &range)) return false;
  test->subject = range.subject;
  if (!block_as_bit_test(range.range, true, test) && !block_as_bit_test(range_complement(range.range), false, test))
    return false;
  uint128 mask;
  Value *masked = match_with_constant(test->subject, OP_AND, &mask);
  if (masked && !(test->bits & ~mask)) *test = (BitTest){masked, test->mask & mask, test->bits, test->is_equal};
  const Inst *cut = as_op(test->subject, OP_TRUNC);
  if (cut && is_tracked_int(operand(cut, 0)->type)) test->subject = operand(cut, 0);
  if (!test->is_equal && is_power_of_two(test->mask))
    *test = (BitTest){test->subject, test->mask, test->bits ^ test->mask, true};
  return true;
}

static Value *build_bit_test(const Pair *pair, Value *subject, uint128 mask, uint128 bits) {
  Builder *builder = &pair->combiner->builder;
  Value *masked = build_binary(builder, OP_AND, subject, const_int(subject->type, mask), 0);
  return build_compare(builder, pair->is_and ? ICMP_EQ : ICMP_NE, masked, const_int(subject->type, bits));
}

static Value *merge_bit_tests(const Pair *pair) {
  BitTest a, b;
  if (!match_bit_test(pair->first, pair->is_and, &a) || !match_bit_test(pair->second, pair->is_and, &b) ||
      a.subject != b.subject)
    return NULL;
  bool disagree = (a.bits ^ b.bits) & a.mask & b.mask;
  if (a.is_equal && b.is_equal) {
    if (disagree) return pair_constant(pair, false);
    return has_one_use(pair->first) || has_one_use(pair->second)
               ? build_bit_test(pair, a.subject, a.mask | b.mask, a.bits | b.bits)
               : NULL;
  }
  if (!a.is_equal && !b.is_equal) {
    // Of two inequalities, the one about fewer bits implies the other.
    if (!disagree && !(a.mask & ~b.mask)) return pair->first;
    return !disagree && !(b.mask & ~a.mask) && may_expose(pair, pair->second) ? pair->second : NULL;
  }
  BitTest equal = a.is_equal ? a : b, unequal = a.is_equal ? b : a;
  uint128 open = unequal.mask & ~equal.mask;
  if (disagree) return a.is_equal ? pair->first : may_expose(pair, pair->second) ? pair->second : NULL;
  if (!open) return pair_constant(pair, false);
  // Fixed high bits, and the next ones not all set, is a range.
  uint128 rest = low_bits(type_width(a.subject->type)) & ~equal.mask, lowest = open & -open;
  if (!(rest & (rest + 1)) && open == (rest & ~(lowest - 1)) && (unequal.bits & open) == open && !equal.bits) {
    Range range = {0, open - 1, type_width(a.subject->type)};
    return build_range_test(&pair->combiner->builder, a.subject, pair->is_and ? range : range_complement(range));
  }
  return is_power_of_two(open) ? build_bit_test(pair, a.subject, equal.mask | open, equal.bits | (open & ~unequal.bits))
                               : NULL;
}

static Value *merge_class_tests(const Pair *pair) {
  ClassTest a, b;
  if (!match_class_test(pair->first, &a) || !match_class_test(pair->second, &b) || a.subject != b.subject) return NULL;
  if (!has_one_use(pair->first) && !has_one_use(pair->second)) return NULL;
  return build_class_test(pair->combiner, a.subject, pair->is_and ? a.classes & b.classes : a.classes | b.classes);
}

static Value *merge_by_substitution(const Pair *pair) {
  Value *second = combine_assuming(pair->combiner, pair->second, pair->first, pair->is_and, pair->root);
  if (second && is_constant(second))
    return is_int(second, pair->is_and) ? pair->first : is_int(second, !pair->is_and) ? second : NULL;
  Value *first = combine_assuming(pair->combiner, pair->first, pair->second, pair->is_and, pair->root);
  if (first && is_int(first, !pair->is_and)) return first;
  return first && is_int(first, pair->is_and) && may_expose(pair, pair->second) ? pair->second : NULL;
}

static Value *merge(const Pair *pair) {
  const Inst *first = as_inst(pair->first), *second = as_inst(pair->second);
  Value *merged = merge_by_implication(pair);
  if (merged || !first || !second) return merged;
  if (inst_is(first, IS_COMPARE) && first->opcode == second->opcode) {
    if ((merged = merge_outcomes(pair, first, second))) return merged;
    if (first->opcode == OP_ICMP && (merged = merge_ranges(pair, first, second))) return merged;
  }
  if ((merged = merge_bit_tests(pair)) || (merged = merge_class_tests(pair))) return merged;
  return merge_by_substitution(pair);
}

static Value *build_junction(Builder *builder, Junction junction) {
  if (!junction.is_shielded)
    return build_binary(builder, junction.is_and ? OP_AND : OP_OR, junction.first, junction.second, 0);
  Value *decided = const_int(junction.first->type, !junction.is_and);
  return junction.is_and ? build_select(builder, junction.first, junction.second, decided)
                         : build_select(builder, junction.first, decided, junction.second);
}

// In "(a and b) and c", merges c with a or with b. The merged test stands where the earlier of the two stood.
static Value *merge_into_chain(Combiner *combiner, Inst *root, Junction outer, bool is_chain_first) {
  Value *chain = is_chain_first ? outer.first : outer.second, *single = is_chain_first ? outer.second : outer.first;
  Junction inner;
  if (!has_one_use(chain) || !match_junction(chain, &inner) || inner.is_and != outer.is_and) return NULL;
  bool is_shielded = outer.is_shielded || inner.is_shielded;
  for (unsigned side = 0; side < 2; side++) {
    Value *member = side ? inner.second : inner.first, *rest = side ? inner.first : inner.second;
    // Coming first, `single` would pull a member out from behind the shield of `rest`.
    bool single_leads = !is_chain_first && outer.is_shielded;
    Pair pair = {combiner,     root,       single_leads ? single : member, single_leads ? member : single,
                 outer.is_and, is_shielded};
    Value *merged = merge(&pair);
    if (!merged) continue;
    bool merged_leads = single_leads || side == 0;
    return build_junction(&combiner->builder, (Junction){merged_leads ? merged : rest, merged_leads ? rest : merged,
                                                         outer.is_and, is_shielded});
  }
  return NULL;
}

// In "(a or b) and c", only the case that c holds matters, and then a or b may be decided.
static Value *decide_member(Combiner *combiner, Inst *root, Junction outer, uint32_t side) {
  Value *chain = side ? outer.second : outer.first, *single = side ? outer.first : outer.second;
  Junction inner;
  if (!match_junction(chain, &inner) || (outer.is_shielded && !side)) return NULL;
  for (unsigned member = 0; member < 2; member++) {
    if (condition_implies(single, outer.is_and, member ? inner.second : inner.first) != truth_of(inner.is_and))
      continue;
    Value *rest = member ? inner.first : inner.second;
    // Where `single` decides, the rest may be poison behind the inner shield.
    if (inner.is_shielded && !member && !(outer.is_shielded && side) && !poison_is_exposed(rest, root)) continue;
    return build_junction(&combiner->builder,
                          (Junction){side ? single : rest, side ? rest : single, outer.is_and, outer.is_shielded});
  }
  return NULL;
}

// The numbers in exactly one of two ranges, if they are a range.
static bool range_difference(Range a, Range b, Range *result) {
  if (ranges_are_disjoint(a, b)) return range_exact_union(a, b, result);
  Range outer = range_includes(a, b) ? a : b, inner = range_includes(a, b) ? b : a, rest;
  if (!range_includes(outer, inner) || !range_exact_union(range_complement(outer), inner, &rest) || range_is_full(rest))
    return false;
  *result = range_complement(rest);
  return true;
}

static Value *merge_xor(Combiner *combiner, const Inst *first, const Inst *second) {
  unsigned outcomes;
  RangeTest a, b;
  Range range;
  if (shared_outcomes(first, second, &outcomes))
    return build_outcome_test(combiner, first, outcomes ^ predicate_outcomes(first->predicate), 0);
  if (first->opcode != OP_ICMP || !match_range_tests(first, second, true, &a, &b)) return NULL;
  if (!has_one_use(&first->value) && !has_one_use(&second->value)) return NULL;
  if (range_difference(a.range, b.range, &range) ||
      range_difference(range_complement(a.range), range_complement(b.range), &range))
    return build_range_test(&combiner->builder, a.subject, range);
  return NULL;
}

Value *combine_conditions(Combiner *combiner, Inst *inst) {
  Junction junction;
  if (!match_junction(&inst->value, &junction)) {
    const Value *first = operand(inst, 0), *second = operand(inst, 1);
    bool joins_comparisons =
        inst->opcode == OP_XOR && opcode_is(first->opcode, IS_COMPARE) && first->opcode == second->opcode;
    return joins_comparisons ? merge_xor(combiner, as_inst(first), as_inst(second)) : NULL;
  }
  Value *merged =
      merge(&(Pair){combiner, inst, junction.first, junction.second, junction.is_and, junction.is_shielded});
  for (uint32_t side = 0; side < 2 && !merged; side++)
    if (!(merged = merge_into_chain(combiner, inst, junction, !side)))
      merged = decide_member(combiner, inst, junction, side);
  return merged;
}
