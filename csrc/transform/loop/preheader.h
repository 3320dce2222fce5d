// Giving a loop one block through which it is entered.
#pragma once

#include "analysis/loops.h"

// The loop's preheader, which is made if need be; NULL if an edge into the loop cannot be split. A new block is not
// added to `loops`, and leaves the dominators stale.
Block *loop_make_preheader(const Loops *loops, const Loop *loop);
