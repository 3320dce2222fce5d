// Which classes of floating-point number a value may be in. See known_bits.h for what a fact means, and for `at`.
#pragma once

#include "analysis/range.h"
#include "ir/eval.h"
#include "ir/fold.h"

enum {
  CLASS_NORMAL = CLASS_NEGATIVE_NORMAL | CLASS_POSITIVE_NORMAL,
  // Neither includes a NaN, whose sign is not tracked.
  CLASS_NEGATIVE = CLASS_NEGATIVE_INFINITY | CLASS_NEGATIVE_NORMAL | CLASS_NEGATIVE_SUBNORMAL | CLASS_NEGATIVE_ZERO,
  CLASS_POSITIVE = CLASS_POSITIVE_INFINITY | CLASS_POSITIVE_NORMAL | CLASS_POSITIVE_SUBNORMAL | CLASS_POSITIVE_ZERO,
};

// A union of eval.h's CLASS_ bits; CLASS_ANY for a value that is not a float or a vector of them.
unsigned known_float_classes(const Value *value, const Inst *at);

static inline bool float_is_never(const Value *value, unsigned classes, const Inst *at) {
  return !(known_float_classes(value, at) & classes);
}

// The classes of the negated numbers.
unsigned classes_negated(unsigned classes);
// The outcomes (equal 1, greater 2, less 4, unordered 8) that comparing the two can have.
unsigned known_float_outcomes(const Value *a, const Value *b, const Inst *at);

// A condition that is true exactly when `subject` is in one of `classes`.
typedef struct ClassTest {
  Value *subject;
  unsigned classes;
} ClassTest;

// Recognises llvm.is.fpclass, and an fcmp of a value or its magnitude with zero, an infinity or itself.
bool match_class_test(const Value *condition, ClassTest *test);

// The classes that a nofpclass among these attributes rules out.
unsigned float_classes_excluded_by(const AttributeSet *set);
