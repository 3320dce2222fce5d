// What the parts of the constant folder share.
#pragma once

#include "ir/constant.h"
#include "ir/fold.h"

// The `const_size` of what a fold may put inside a new constant, so that a chain of folds cannot keep doubling one.
enum { MAX_FOLDED_SIZE = 4096 };

// One lane of an operation that works lane by lane: the operands and the type are scalars.
Value *fold_scalar(const Operation *operation);
// Likewise, where an operand is an address.
Value *fold_address_operation(const Operation *operation);
Value *fold_gep(const Operation *operation);
Value *fold_bitcast(Value *constant, const Type *type);

// A constant pointer without the constant offsets that were added to it.
Value *strip_constant_offsets(Value *pointer, int64_t *offset);
