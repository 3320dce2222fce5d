// The !prof weights of a branch, switch or select: one for each successor or arm, in order.
#pragma once

#include "ir/function.h"

// False unless the instruction has exactly `count` well-formed weights.
bool branch_weights_read(const Inst *inst, uint64_t *weights, uint32_t count);
// Replaces them, scaled to fit 32 bits. Any thread may call it.
void branch_weights_write(Function *function, Inst *inst, const uint64_t *weights, uint32_t count);
// For a conditional branch or a select whose two arms were exchanged.
void branch_weights_swap(Function *function, Inst *inst);
