// Integers of over 128 bits, as clang makes them for runs of bit-fields: a cell for each bit, lowest first. They may be
// loaded, stored, masked, shifted, resized and tested for equality, and may pass through phis and selects.
#pragma once

#include "interp/code.h"

enum { MAX_WIDE_BITS = 1024 };

static inline bool type_is_wide(const Type *type) {
  return type_is_int(type) && type->bits > MAX_FOLDED_WIDTH && type->bits <= MAX_WIDE_BITS;
}

// Whether the instruction is one of those above, on such a type.
bool inst_is_wide(const Inst *inst);
const Cell *wide_constant(Machine *machine, const Value *constant);
// Takes a step whose operands are filled in, other than a phi.
void execute_wide(Machine *machine, Step *step, Cell *result);
