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

Value *build_class_test(Combiner *combiner, Value *subject, unsigned classes) {
  const Type *type = type_of_comparison(subject->type);
  if (!classes || classes == CLASS_ANY) return const_int(type, classes != 0);
  Value *comparison = build_class_comparison(combiner, subject, classes);
  if (comparison || function_has(combiner->function, ATTR_STRICT_FP)) return comparison;
  return build_intrinsic(&combiner->builder, INTRINSIC_IS_FPCLASS, type,
                         (Value *[]){subject, const_i32(combiner->module, classes)}, 2);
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
