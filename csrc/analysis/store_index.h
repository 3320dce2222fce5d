// Passes a long run of stores in one step. A run lies in one block, and its addresses are constant offsets, all from
// one pointer or each from an identified object. A block is indexed when it is first asked about.
#pragma once

#include "analysis/memory_ssa.h"

// The nearest state, from `state` upwards, that the index cannot tell apart from the location.
MemoryState *skip_unrelated_stores(MemorySsa *memory, MemoryState *state, const Location *location);
