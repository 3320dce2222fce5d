// The pass that gives a loop's counters the width at which they are used, and ends a counted loop on equality.
#pragma once

#include "transform/pass.h"

extern const Pass loop_counters_pass;
