// The post-dominator tree of the reachable blocks. Its root stands for leaving the function; under it are the blocks
// without successors, and one block of each cycle that has no way out. It describes the edges as they were.
#pragma once

#include "ir/dominators.h"

typedef struct PostDominatorNode {
  Block *parent;         // NULL directly under the root.
  uint32_t enter, leave; // As a block's own fields of those names; both 0 if the block is not in the tree.
} PostDominatorNode;

typedef struct PostDominators {
  uint32_t id_limit;
  PostDominatorNode *nodes; // By block id.
} PostDominators;

// Near-linear. Leaves the dominators current.
PostDominators post_dominators_find(Function *function, Arena *arena);

// NULL if no block lies on every way out.
static inline Block *immediate_post_dominator(const PostDominators *tree, const Block *block) {
  return block->id < tree->id_limit ? tree->nodes[block->id].parent : NULL;
}

// Whether every path from `b` out of the function passes `a`. A block post-dominates itself.
static inline bool block_post_dominates(const PostDominators *tree, const Block *a, const Block *b) {
  if (a == b) return true;
  if (a->id >= tree->id_limit || b->id >= tree->id_limit) return false;
  uint32_t place = tree->nodes[b->id].enter;
  return tree->nodes[a->id].enter <= place && place < tree->nodes[a->id].leave;
}
