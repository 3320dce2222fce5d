// A pure computation that need not be an instruction, so that it can be typed, folded or numbered without making IR.
#pragma once

#include "ir/inst.h"
#include "ir/intrinsic.h"

typedef struct Operation {
  Opcode opcode;       // IS_PURE, or OP_CALL with an intrinsic.
  Predicate predicate; // Of a comparison.
  Intrinsic intrinsic; // Of a call, whose operands are then its arguments alone.
  Flags flags;
  uint32_t count;
  const Type *type;
  const Type *source_type; // Of a getelementptr.
  Value *const *operands;
} Operation;

// Describes a pure instruction or a call of a known intrinsic. `storage` has room for its operands.
Operation operation_of(const Inst *inst, Value **storage);

// The type of the result, or NULL with `*problem` set if the operands do not suit the opcode. A cast's comes from
// `type`, which is otherwise not read. Not for calls.
const Type *operation_type(const Operation *operation, const char **problem);

bool cast_is_valid(Opcode opcode, const Type *from, const Type *to);

// The type that a getelementptr's index steps into from `type`, or NULL if it cannot.
const Type *gep_step(const Type *type, const Value *index);
// The bytes that a getelementptr (an instruction or a constant expression) adds, wrapped to the index width, if all
// its indices are scalar constants. False for any other value.
bool gep_constant_offset(const Value *gep, int64_t *offset);
