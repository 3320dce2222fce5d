// What the parts of the verifier share. Each of these fills in the problem and returns false.
#pragma once

#include "ir/verify.h"

bool refuse(Problem *problem, const Inst *inst, const char *format, ...) PRINTF_LIKE(3, 4) __attribute__((cold));
bool refuse_operand(Problem *problem, const Inst *inst, uint32_t index, const char *format, ...) PRINTF_LIKE(4, 5)
    __attribute__((cold));

#define INTRINSIC_AS_VALUE "an intrinsic can only be called; it has no address"

static inline bool is_wrapped_as_metadata(const Inst *inst, uint32_t index) {
  const Type *signature = inst_is(inst, IS_CALL) ? inst->call->signature : NULL;
  return signature && index < signature->count && signature->members[index]->kind == TYPE_METADATA;
}
