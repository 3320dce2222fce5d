// Keeps a place in memory in a register while a loop runs: loaded before it, and stored on each way out.
#pragma once

#include "transform/loop/loop_effects.h"

// Returns how many places it promoted. New blocks are added to the loops.
uint32_t promote_in_loop(LoopEffects *effects, Loop *loop);
// As `loop_make_preheader`, and adds a new block to the loops.
Block *ensure_preheader(LoopEffects *effects, Loop *loop);
