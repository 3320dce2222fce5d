// Memory in SSA form once more, counting only some of the writers. Its size follows theirs, not the function's.
#pragma once

#include "analysis/memory_ssa.h"

// One of those writers, a phi at which they merge, or the entry.
typedef struct Version {
  MemoryState *state;
  MemoryState *witness; // One of the writers that is `state` or reaches it; NULL for the entry.
} Version;

typedef VECTOR(MemoryState *) StateVector;

// Fill in `writers`, and zero the rest.
typedef struct Versions {
  StateVector writers;
  VECTOR(struct Reign) reigns; // Made by the first question.
} Versions;

// The nearest one from `state` upwards, in logarithmic time. NULL stands for no writers.
Version nearest_version(MemorySsa *memory, Versions *versions, const MemoryState *state);
