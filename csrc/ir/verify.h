// Checks what every pass relies on: the shape of blocks, operand types, phis and dominance.
#pragma once

#include "ir/function.h"

typedef struct Problem {
  const Inst *inst; // Where it is; NULL if it concerns a whole block.
  const Block *block;
  int32_t operand; // The operand at fault, or -1.
  char message[512];
} Problem;

// Checks one instruction's operands, types and flags, whether or not it has been placed. Its edges are not read.
bool verify_inst(const Function *function, const Inst *inst, Problem *problem);
// Checks a definition, and leaves its dominators current.
bool verify_function(Function *function, Problem *problem);

// These give NULL, or what is wrong.
// Of an attribute on a value of that type. The words follow its spelling, as in "is only for pointers".
const char *attribute_problem(const Attribute *attribute, const Type *type);
// Of a global's linkage, visibility, type, constants and function attributes.
const char *global_problem(const Global *global);
