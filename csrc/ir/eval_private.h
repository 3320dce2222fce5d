// What the parts of the evaluator share.
#pragma once

#include "ir/eval.h"

static inline Evaluated defined(uint128 bits) { return (Evaluated){bits, OUTCOME_VALUE}; }
static inline Evaluated outcome(Outcome kind) { return (Evaluated){0, kind}; }

Evaluated eval_int_intrinsic(Intrinsic intrinsic, const Type *result, uint32_t width, const uint128 *arguments);

Evaluated eval_float_arithmetic(Opcode opcode, Predicate predicate, Flags flags, const Type *type, uint128 a,
                                uint128 b);
Evaluated eval_float_cast(Opcode opcode, Flags flags, const Type *from, const Type *to, uint128 bits);
Evaluated eval_float_intrinsic(Intrinsic intrinsic, Flags flags, const Type *result, const Type *type,
                               const uint128 *arguments);

// The nearest float of a type, ties to even; false for a ppc_fp128.
bool float_round_from_double(const Type *type, double number, uint128 *bits);
