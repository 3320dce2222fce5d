// Promotion alone, of the allocas that are only loaded and stored whole.
#pragma once

#include "transform/pass.h"

extern const Pass mem2reg_pass;

// Promotes different allocas of one function, each of which has a `promotable_type`. Returns how many phis it made.
uint64_t promote_allocas(Function *function, Arena *arena, Inst *const *allocas, uint32_t count);
