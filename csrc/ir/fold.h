// Constant folding. Each function gives a constant that refines the original, or NULL, and any thread may call it.
#pragma once

#include "ir/operation.h"

// Longer vectors and aggregates fold only where they are uniform.
enum { MAX_FOLDED_PARTS = 256 };

// NULL unless every operand is a constant.
Value *fold_operation(const Operation *operation);
// Takes any instruction, and respects its function's floating-point environment.
Value *fold_inst(const Inst *inst);
// What a load of `type` finds `offset` bytes into memory that holds `contents`.
Value *fold_read(Value *contents, int64_t offset, const Type *type);
// What a load of `type` gives from a constant address inside a constant global.
Value *fold_load(Value *pointer, const Type *type);
// What a load of `type` finds in memory whose every byte is `byte`.
Value *fold_repeated_byte(uint8_t byte, const Type *type);

// False if the function's attributes allow subnormal numbers to be flushed to zero.
bool function_keeps_subnormals(const Function *function);
