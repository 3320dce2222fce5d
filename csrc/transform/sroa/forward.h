// An alloca that others may read must stay, but its own loads can still take their values from its stores.
#pragma once

#include "transform/sroa/promote.h"
#include "transform/sroa/slices.h"

// Takes a survey that `is_only_read`. Returns how many loads can be replaced; given a promoter, it hands them over, and
// then nothing may be irregular.
uint32_t forward_in_read_alloca(const Survey *survey, Promoter *promoter);
