// Lets a walk pass any number of writers in one step. A location belongs to four classes, each narrower than the last,
// and a class knows the versions of memory that its members can tell apart. To find those takes a look at every writer,
// so it is done only once walks for the class have spent as much: small functions never pay for it.
#pragma once

#include "analysis/versions.h"

typedef enum ClassLevel {
  CLASS_OF_KIND,  // All locations in objects of one ObjectKind.
  CLASS_OF_TAGS,  // Those with the same metadata too.
  CLASS_OF_BASE,  // Those at constant offsets from one pointer, with the same metadata.
  CLASS_OF_PLACE, // The location alone.
  CLASS_LEVELS
} ClassLevel;

typedef struct Membership {
  const Location *location;
  struct LocationClass *classes[CLASS_LEVELS]; // NULL where it has none.
} Membership;

// The location's tags must hold across iterations.
Membership classes_of(MemorySsa *memory, const Location *location);
// The nearest version, from `state` upwards, that none of the classes can rule out. Its witness may be NULL.
Version skip_unrelated_writers(MemorySsa *memory, const Membership *membership, MemoryState *state);
// Records the steps that a walk took in spite of them.
void charge_classes(const Membership *membership, uint32_t steps);
