// Tests for classes of floating-point numbers, in their cheapest form.
#include "analysis/float_class.h"
#include "transform/combine/transforms.h"

// The classes that are equal to, greater than and less than a constant.
typedef struct Pivot {
  double number;
  unsigned equal, greater, less;
} Pivot;

static bool predicate_for(const Pivot *pivot, unsigned classes, Predicate *predicate) {
  const unsigned groups[] = {pivot->equal, pivot->greater, pivot->less, CLASS_NAN};
  unsigned outcomes = 0;
  for (unsigned index = 0; index < COUNT_OF(groups); index++) {
    if ((classes & groups[index]) && (groups[index] & ~classes)) return false;
    if (classes & groups[index]) outcomes |= 1U << index;
  }
  *predicate = (Predicate)outcomes;
  return true;
}

static Value *build_class_comparison(Combiner *combiner, Value *subject, unsigned classes) {
  const unsigned numbers = CLASS_ANY & ~CLASS_NAN;
  const Pivot pivots[] = {
      {0, CLASS_ZERO, CLASS_POSITIVE & ~CLASS_ZERO, CLASS_NEGATIVE & ~CLASS_ZERO},
      {__builtin_inf(), CLASS_POSITIVE_INFINITY, 0, numbers & ~CLASS_POSITIVE_INFINITY},
      {-__builtin_inf(), CLASS_NEGATIVE_INFINITY, numbers & ~CLASS_NEGATIVE_INFINITY, 0},
  };
  for (size_t index = 0; index < COUNT_OF(pivots); index++) {
    Predicate predicate;
    uint128 bits;
    if (!predicate_for(&pivots[index], classes, &predicate) ||
        !float_from_double(subject->type->scalar, pivots[index].number, &bits))
      continue;
    bool tells_subnormals_from_zero = index == 0 && predicate != FCMP_ORD && predicate != FCMP_UNO;
    if (tells_subnormals_from_zero ? floats_are_plain(combiner) : !function_has(combiner->function, ATTR_STRICT_FP))
      return build_compare(&combiner->builder, predicate, subject, const_float_bits(subject->type, bits));
  }
  return NULL;
}

// A converted integer is negative, zero or positive as the integer is.
static Value *build_integer_test(Combiner *combiner, const Inst *conversion, unsigned classes) {
  Value *source = operand(conversion, 0);
  unsigned possible = known_float_classes(&conversion->value, NULL);
  const unsigned groups[] = {CLASS_POSITIVE_ZERO, possible & CLASS_POSITIVE & ~CLASS_ZERO, possible & CLASS_NEGATIVE};
  static const Predicate predicates[] = {ICMP_EQ, ICMP_SGT, ICMP_SGE, ICMP_SLT, ICMP_SLE, ICMP_NE};
  unsigned outcomes = 0;
  for (unsigned index = 0; index < COUNT_OF(groups); index++) {
    if ((classes & groups[index]) && (groups[index] & ~classes)) return NULL;
    if (classes & groups[conversion->opcode == OP_UITOFP ? MIN(index, 1) : index]) outcomes |= 1U << index;
  }
  if (outcomes == 0 || outcomes > COUNT_OF(predicates))
    return const_int(type_of_comparison(source->type), outcomes != 0);
  return build_compare(&combiner->builder, predicates[outcomes - 1], source, const_zero(source->type));
}

Value *build_class_test(Combiner *combiner, Value *subject, unsigned classes) {
  const Type *type = type_of_comparison(subject->type);
  if (!classes || classes == CLASS_ANY) return const_int(type, classes != 0);
  bool is_converted = subject->opcode == OP_SITOFP || subject->opcode == OP_UITOFP;
  Value *comparison = is_converted ? build_integer_test(combiner, as_inst(subject), classes) : NULL;
  if (!comparison) comparison = build_class_comparison(combiner, subject, classes);
  if (comparison) return comparison;
  Value *call = build_intrinsic(&combiner->builder, INTRINSIC_IS_FPCLASS, type,
                                (Value *[]){subject, const_i32(combiner->module, classes)}, 2);
  // Every call in a "strictfp" function must say so.
  if (call && as_inst(call) && function_has(combiner->function, ATTR_STRICT_FP))
    combine_add_attribute(combiner, as_inst(call), TEXT("strictfp"));
  return call;
}

Value *combine_class_test(Combiner *combiner, Inst *call) {
  ClassTest test;
  if (!match_class_test(&call->value, &test)) return NULL;
  if (test.subject->opcode == OP_FNEG)
    test = (ClassTest){operand(as_inst(test.subject), 0), classes_negated(test.classes)};
  unsigned possible = known_float_classes(test.subject, call);
  if (!(possible & test.classes) || !(possible & ~test.classes))
    return const_int(call->type, (possible & test.classes) != 0);
  if (test.subject != operand(call, 0)) return build_class_test(combiner, test.subject, test.classes);
  return build_class_comparison(combiner, test.subject, test.classes);
}

// The least encoding of each class of positive numbers, in the order of their bits, and then the sign bit.
static void class_bounds(const Type *type, uint128 lowest[7]) {
  uint128 infinity;
  float_from_double(type, __builtin_inf(), &infinity);
  uint128 normal = infinity & -infinity;
  const uint128 bounds[] = {0, 1, normal, infinity, infinity + 1, infinity + normal / 2, sign_bit(type_width(type))};
  memcpy(lowest, bounds, sizeof bounds);
}

// An integer test of a float's bits that treats each class alike is a test of its class.
Value *combine_float_bits_test(Combiner *combiner, Inst *compare) {
  static const unsigned classes[] = {CLASS_POSITIVE_ZERO,     CLASS_POSITIVE_SUBNORMAL, CLASS_POSITIVE_NORMAL,
                                     CLASS_POSITIVE_INFINITY, CLASS_SIGNALING_NAN,      CLASS_QUIET_NAN};
  uint128 mask = ~(uint128)0, bound, lowest[COUNT_OF(classes) + 1];
  Value *masked = match_with_constant(operand(compare, 0), OP_AND, &mask);
  const Inst *cast = as_op(masked ? masked : operand(compare, 0), OP_BITCAST);
  const Type *type = cast ? operand(cast, 0)->type->scalar : NULL;
  Range accepted;
  if (!type || type->kind < TYPE_HALF || type->kind > TYPE_DOUBLE ||
      !types_have_same_lanes(operand(cast, 0)->type, cast->type) || !has_one_use(operand(compare, 0)) ||
      !match_int(operand(compare, 1), &bound) ||
      !range_allowed_by(compare->predicate, (Range){bound, bound, type_width(type)}, &accepted) ||
      attributes_find_named(combiner->function->attributes.function, TEXT("noimplicitfloat")))
    return NULL;
  class_bounds(type, lowest);
  uint128 sign = lowest[COUNT_OF(classes)], ignored = ~mask & (sign - 1);
  unsigned passing = 0, failing = 0;
  if (ignored & (ignored + 1)) return NULL;
  for (unsigned index = 0; index < 2 * COUNT_OF(classes); index++) {
    uint128 negative = index % 2 ? sign : 0;
    Range bits = {(lowest[index / 2] | negative) & mask, ((lowest[index / 2 + 1] - 1) | negative) & mask,
                  accepted.width};
    unsigned one = negative ? classes_negated(classes[index / 2]) : classes[index / 2];
    if (!ranges_are_disjoint(bits, accepted)) passing |= one;
    if (!range_includes(accepted, bits)) failing |= one;
  }
  return passing & failing & known_float_classes(operand(cast, 0), compare)
             ? NULL
             : build_class_test(combiner, operand(cast, 0), passing);
}
