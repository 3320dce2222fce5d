// How many values are live at the start of each block, after its phis, as an estimate of the demand for registers.
#pragma once

#include "ir/function.h"

// Floats and vectors have registers of their own.
typedef enum RegisterClass { REGISTERS_GENERAL, REGISTERS_VECTOR, REGISTER_CLASSES } RegisterClass;

// The counts are exact while none reaches this. A value is not followed back through a block that has, which keeps the
// work linear, so the blocks before it may be counted low.
enum { MAX_PRESSURE = 64 };

typedef struct Pressure {
  uint32_t live[REGISTER_CLASSES];
} Pressure;

static inline RegisterClass register_class(const Type *type) {
  return type_is_float(type) || type_is_vector(type) ? REGISTERS_VECTOR : REGISTERS_GENERAL;
}

// By block id. A static alloca is an offset from the stack pointer, and does not count.
Pressure *pressure_estimate(Function *function, Arena *arena);
