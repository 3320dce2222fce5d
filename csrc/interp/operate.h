// Pure operations on cells: ir/eval.h's arithmetic, with poison and undef carried through.
#pragma once

#include "interp/machine.h"
#include "ir/eval.h"
#include "ir/operation.h"

// With these a result may be rounded or signed otherwise than the evaluator's.
enum { FLAGS_LOOSE = FLAGS_FAST & ~FLAGS_POISON };

// `result` overlaps no operand. `hint` is for `object_at`, and may be NULL.
void operate(Machine *machine, const Operation *operation, const Cell *const *operands, Cell *result, uint32_t *hint);

// The cell for what the evaluator answered about `name`; stops on undefined behaviour and on what it does not cover.
Cell settle(Machine *machine, Evaluated evaluated, const char *name, const Type *type);

// Makes poison of the floats that nnan and ninf rule out.
void apply_float_flags(Flags flags, const Type *type, Cell *cells);

// undef.c. The bits of the result that may depend on undef bits of the operands, whose scalar type is `type`.
// It may name too many, never too few; where the result could also be poison, the machine has made a choice.
uint128 undef_of_arithmetic(Machine *machine, const Operation *operation, const Type *type, const Cell *a,
                            const Cell *b);
uint128 undef_of_cast(Machine *machine, const Operation *operation, const Type *from, const Cell *source);
// For an operation of which nothing finer is known.
uint128 undef_of_anything(Machine *machine, const Type *result);
