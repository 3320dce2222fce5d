// The post-dominator tree of the reachable blocks. Its root stands for leaving the function; under it are the blocks
// without successors, and one block of each cycle that has no way out. It describes the edges as they were.
#pragma once

#include "ir/dominators.h"

typedef struct PostDominators {
  uint32_t id_limit;
  Block **parents; // By block id; NULL directly under the root.
} PostDominators;

// Near-linear. Leaves the dominators current.
PostDominators post_dominators_find(Function *function, Arena *arena);

// NULL if no block lies on every way out.
static inline Block *immediate_post_dominator(const PostDominators *tree, const Block *block) {
  return block->id < tree->id_limit ? tree->parents[block->id] : NULL;
}
