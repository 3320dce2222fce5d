// Comparisons: their canonical predicates, and what ranges, known bits and dominating conditions make of them.
#include "analysis/bit_transfer.h"
#include "transform/combine/transforms.h"

// The constant one step up or down in every lane, or NULL if that would wrap.
static Value *stepped(Combiner *combiner, Value *bound, bool is_signed, bool is_up) {
  uint32_t width = type_width(bound->type);
  uint128 end = (is_up ? low_bits(width) : 0) ^ (is_signed ? sign_bit(width) : 0), bits;
  if (match_int(bound, &bits)) return bits == end ? NULL : const_int(bound->type, is_up ? bits + 1 : bits - 1);
  if (!is_plain_constant(bound) || is_poison(bound) || range_has(known_range(bound, NULL), end)) return NULL;
  return combine_simplified_binary(combiner, OP_ADD, bound, const_signed(bound->type, is_up ? 1 : -1), NULL);
}

// A comparison with a constant is strict.
Value *combine_compare_form(Combiner *combiner, Inst *compare) {
  Predicate predicate = compare->predicate;
  bool is_at_most = predicate == ICMP_ULE || predicate == ICMP_SLE;
  if (!is_at_most && predicate != ICMP_UGE && predicate != ICMP_SGE) return NULL;
  Value *bound = operand(compare, 1);
  if (!is_constant(bound) || !is_tracked_int(bound->type) ||
      !(bound = stepped(combiner, bound, predicate_is_signed(predicate), is_at_most)))
    return NULL;
  compare->predicate = (Predicate)(predicate - 1);
  compare->flags = 0;
  return combine_set_operand(combiner, compare, 1, bound);
}

// The single icmp with a constant that tests for a range that is not full, if there is one.
static bool range_as_comparison(Range range, Predicate *predicate, uint128 *bound) {
  uint128 all = low_bits(range.width), sign = sign_bit(range.width);
  if (range_span(range) == 0)
    *predicate = ICMP_EQ;
  else if (range_span(range) == all - 1)
    *predicate = ICMP_NE;
  else if (range.low == sign)
    *predicate = ICMP_SLT;
  else if (range.high == sign - 1)
    *predicate = ICMP_SGT;
  else if (range.low == 0)
    *predicate = ICMP_ULT;
  else if (range.high == all)
    *predicate = ICMP_UGT;
  else
    return false;
  bool is_from_below = *predicate == ICMP_SGT || *predicate == ICMP_UGT;
  *bound = *predicate == ICMP_EQ ? range.low : is_from_below ? range.low - 1 : range.high + 1;
  return true;
}

Value *build_range_test(Builder *builder, Value *value, Range range) {
  Predicate predicate;
  uint128 bound;
  if (range_is_full(range)) return const_int(type_of_comparison(value->type), 1);
  if (range_as_comparison(range, &predicate, &bound))
    return build_compare(builder, predicate, value, const_int(value->type, bound));
  Value *moved = build_binary(builder, OP_ADD, value, const_int(value->type, -range.low), 0);
  return build_compare(builder, ICMP_ULT, moved, const_int(value->type, range_span(range) + 1));
}

bool range_test_needs_offset(Range range) {
  Predicate predicate;
  uint128 bound;
  return !range_is_full(range) && !range_as_comparison(range, &predicate, &bound);
}

static Value *rewrite(Combiner *combiner, Inst *compare, Predicate predicate, uint128 bound) {
  compare->predicate = predicate;
  compare->flags = 0;
  return combine_set_operand(combiner, compare, 1, const_int(operand(compare, 0)->type, bound));
}

static bool is_sign_test(Predicate predicate, uint128 bound, uint32_t width) {
  return (predicate == ICMP_SLT && bound == 0) || (predicate == ICMP_SGT && bound == low_bits(width));
}

// An inequality that only one possible value passes, or fails, is an equality.
static Value *tighten(Combiner *combiner, Inst *compare, Range possible, Range accepted) {
  for (unsigned is_inverted = 0; is_inverted < 2; is_inverted++) {
    Range side = is_inverted ? range_complement(accepted) : accepted, hit = range_intersection(side, possible);
    if (range_span(hit) == 0) return rewrite(combiner, compare, is_inverted ? ICMP_NE : ICMP_EQ, hit.low);
  }
  return NULL;
}

static Value *make_unsigned(Inst *compare) {
  compare->predicate = (Predicate)(compare->predicate - (ICMP_SGT - ICMP_UGT));
  combine_add_flags(compare, FLAG_SAMESIGN);
  return &compare->value;
}

static Value *combine_inequality_with_constant(Combiner *combiner, Inst *compare, uint128 bound) {
  Value *subject = operand(compare, 0);
  Predicate predicate = compare->predicate;
  uint32_t width = type_width(subject->type);
  Range possible = known_range(subject, compare), accepted;
  if (!range_allowed_by(predicate, (Range){bound, bound, width}, &accepted) || range_is_full(accepted)) return NULL;
  bool tests_sign = is_sign_test(predicate, bound, width);
  Value *result = tests_sign && !subject->opcode ? NULL : tighten(combiner, compare, possible, accepted);
  if (result) return result;
  if (predicate_is_signed(predicate) && range_signed_min(possible) >= 0 && bound < sign_bit(width))
    return make_unsigned(compare);
  // The bits below the bound's last change cannot affect the result.
  bool is_below = predicate == ICMP_ULT || predicate == ICMP_SLT;
  uint32_t ignored = MIN(trailing_zeros(is_below ? bound : bound + 1, width), width - 1);
  if (!ignored || !subject->opcode ||
      !combine_demanded_operand(combiner, compare, 0, high_bits(width - ignored, width)))
    return NULL;
  compare->flags = 0;
  return &compare->value;
}

// A value that is zero or one other number is compared with zero.
static Value *combine_equality_with_constant(Combiner *combiner, Inst *compare, uint128 constant) {
  if (!is_power_of_two(constant) || operand(compare, 0)->opcode == OP_LOAD) return NULL;
  if (known_possible(known_bits(operand(compare, 0), compare)) != constant) return NULL;
  return rewrite(combiner, compare, predicate_inverted(compare->predicate), 0);
}

Value *combine_decided_compare(Combiner *combiner, Inst *compare) {
  (void)combiner;
  Value *left = operand(compare, 0), *right = operand(compare, 1);
  Truth truth = known_comparison(compare->predicate, left, right, compare);
  // With "nnan" the unordered outcome may count either way.
  if (!truth && (compare->flags & FLAG_NNAN))
    truth = known_comparison((Predicate)(compare->predicate ^ FCMP_UNO), left, right, compare);
  return truth ? const_int(compare->type, truth == TRUTH_TRUE) : NULL;
}

Value *combine_compare_facts(Combiner *combiner, Inst *compare) {
  Value *left = operand(compare, 0), *right = operand(compare, 1);
  uint128 constant;
  if (!is_tracked_int(left->type)) return NULL;
  if (match_int(right, &constant))
    return predicate_is_equality(compare->predicate) ? combine_equality_with_constant(combiner, compare, constant)
                                                     : combine_inequality_with_constant(combiner, compare, constant);
  if (predicate_is_signed(compare->predicate) && is_known_non_negative(right, compare) &&
      is_known_non_negative(left, compare))
    return make_unsigned(compare);
  return NULL;
}
