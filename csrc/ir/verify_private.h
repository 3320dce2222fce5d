// What the parts of the verifier share. Each of these fills in the problem and returns false.
#pragma once

#include "ir/verify.h"

bool refuse(Problem *problem, const Inst *inst, const char *format, ...) PRINTF_LIKE(3, 4) __attribute__((cold));
bool refuse_operand(Problem *problem, const Inst *inst, uint32_t index, const char *format, ...) PRINTF_LIKE(4, 5)
    __attribute__((cold));
