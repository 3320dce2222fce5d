// The one evaluator of scalar operations, for the folder, rule guards and the interpreter. Operands are defined
// values: the caller deals with undef and with poison that comes in. Floats are their bits; arithmetic covers the types
// up to double.
#pragma once

#include "ir/intrinsic.h"
#include "ir/opcode.h"
#include "ir/type.h"
#include "support/bits.h"

typedef enum Outcome {
  OUTCOME_VALUE,
  OUTCOME_POISON,
  OUTCOME_UNDEFINED, // Immediate undefined behaviour.
  OUTCOME_UNKNOWN,   // The evaluator does not cover this operation or type.
} Outcome;

typedef struct Evaluated {
  uint128 bits; // Zero-extended.
  Outcome outcome;
} Evaluated;

// Integers of `width` bits, at most 128.
Evaluated eval_int_binary(Opcode opcode, Flags flags, uint32_t width, uint128 a, uint128 b);
bool eval_icmp(Predicate predicate, uint32_t width, uint128 a, uint128 b);
// Whether an add, sub, mul or shl by less than the width loses the true result.
bool eval_overflows(Opcode opcode, bool is_signed, uint32_t width, uint128 a, uint128 b);

// A binary operation, a comparison (with its flags) or fneg on operands of the scalar `type`.
Evaluated eval_arithmetic(Opcode opcode, Predicate predicate, Flags flags, const Type *type, uint128 a, uint128 b);
// Between scalar integers and floats; pointers count as integers of their width.
Evaluated eval_cast(Opcode opcode, Flags flags, const Type *from, const Type *to, uint128 bits);
// One lane of an INTRINSIC_LANEWISE call. `type` is the first argument's scalar type. Of a with.overflow this gives
// the first member, and `intrinsic_overflow_opcode` leads to the second. The exponent of powi and ldexp is read as an
// i32.
Evaluated eval_intrinsic(Intrinsic intrinsic, Flags flags, const Type *result, const Type *type,
                         const uint128 *arguments);
// Combines two lanes of a vector.reduce.
Evaluated eval_reduction_step(Intrinsic intrinsic, const Type *type, uint128 a, uint128 b);
// The add, sub or mul inside a with.overflow or saturating intrinsic; OP_NONE for any other.
Opcode intrinsic_overflow_opcode(Intrinsic intrinsic, bool *is_signed);

static inline bool float_is_evaluable(const Type *type) {
  return type->kind == TYPE_FLOAT || type->kind == TYPE_DOUBLE;
}

// The classes of llvm.is.fpclass and nofpclass.
enum {
  CLASS_SIGNALING_NAN = 1 << 0,
  CLASS_QUIET_NAN = 1 << 1,
  CLASS_NEGATIVE_INFINITY = 1 << 2,
  CLASS_NEGATIVE_NORMAL = 1 << 3,
  CLASS_NEGATIVE_SUBNORMAL = 1 << 4,
  CLASS_NEGATIVE_ZERO = 1 << 5,
  CLASS_POSITIVE_ZERO = 1 << 6,
  CLASS_POSITIVE_SUBNORMAL = 1 << 7,
  CLASS_POSITIVE_NORMAL = 1 << 8,
  CLASS_POSITIVE_INFINITY = 1 << 9,
  CLASS_NAN = CLASS_SIGNALING_NAN | CLASS_QUIET_NAN,
  CLASS_INFINITY = CLASS_NEGATIVE_INFINITY | CLASS_POSITIVE_INFINITY,
  CLASS_SUBNORMAL = CLASS_NEGATIVE_SUBNORMAL | CLASS_POSITIVE_SUBNORMAL,
  CLASS_ZERO = CLASS_NEGATIVE_ZERO | CLASS_POSITIVE_ZERO,
  CLASS_ANY = (1 << 10) - 1,
};

// These three take a float of any type.
// One class; CLASS_ANY for a ppc_fp128, and for an x86_fp80 that is not a canonical encoding.
unsigned float_class(const Type *type, uint128 bits);
// Whether nnan or ninf makes this operand or result poison.
bool float_breaks_flags(Flags flags, const Type *type, uint128 bits);
// False unless `type` holds exactly that number. A NaN keeps its sign and the high bits of its payload.
bool float_from_double(const Type *type, double number, uint128 *bits);
// False unless a double holds exactly that float.
bool float_to_double(const Type *type, uint128 bits, double *number);
