// How often each block runs for one call of its function. This is an estimate: from branch weights where the IR has
// them, and otherwise from the shape of the code. It lives in the caller's arena, and describes the edges as they were.
#pragma once

#include "analysis/loops.h"

typedef struct Frequencies {
  uint32_t id_limit;
  double *of_block;     // By block id.
  double **probability; // By block id, then by successor.
} Frequencies;

// Near-linear. `loops` must be current.
Frequencies frequencies_estimate(Function *function, const Loops *loops, Arena *arena);

// 1 for the entry, and always finite. 0 for an unreachable block and for one made since the estimate.
static inline double block_frequency(const Frequencies *frequencies, const Block *block) {
  return block->id < frequencies->id_limit ? frequencies->of_block[block->id] : 0;
}

// How often successor `index` of `from` is taken.
static inline double edge_frequency(const Frequencies *frequencies, const Block *from, uint32_t index) {
  double frequency = block_frequency(frequencies, from);
  return frequency > 0 ? frequency * frequencies->probability[from->id][index] : 0;
}
