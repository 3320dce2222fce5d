// The distance between two addresses as a linear function of their variable indices, modulo the index width.
#pragma once

#include "analysis/alias.h"

// What can be said of `to - from`.
typedef struct Distance {
  int64_t constant;
  uint64_t stride; // The variable part is a multiple of this power of two; 0 if there is no variable part.
  bool only_rises; // The variable part is not negative, and is below 2^60.
  bool only_falls;
} Distance;

// False unless both are computed from one pointer by a few getelementptrs.
bool address_distance(const Location *from, const Location *to, Distance *distance);
// Whether such a distance may rest on a flag of one of the location's indices, and so be wrong where that is poison.
bool address_relies_on_flags(const Location *location);
