// Scalar replacement of aggregates.
#pragma once

#include "transform/pass.h"

extern const Pass sroa_pass;

// Splits one alloca as the pass would with no policy, but promotes nothing. Returns false if it cannot be split.
// Otherwise `pieces` gets the allocas that now hold its bytes, which may be just itself.
bool sroa_split(Arena *arena, Inst *alloca, InstVector *pieces);
