// The last write that may have reached a location.
#pragma once

#include "analysis/memory_ssa.h"

// The nearest state, from `state` upwards, in which `location` may have been written: a writer that may write it, a phi
// with such a writer on some way from its dominator, or the entry. The walk does not go above the definition of the
// location's base by way of a phi.
//
// Long walks pass most writers without a look; see location_classes.h. For the rest, all walks share `spare_steps`.
// Without those a walk may return an earlier state on its way, which is always safe.
MemoryState *memory_clobber(MemorySsa *memory, MemoryState *state, const Location *location);
// The same for all that a call may read. It passes plain stores, one by one.
MemoryState *memory_clobber_of_call(MemorySsa *memory, MemoryState *state, const Inst *call);
