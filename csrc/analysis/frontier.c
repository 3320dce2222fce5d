// A block's frontier is a persistent leftist heap with the deepest block on top. It is the union of its children's
// frontiers and its own successors, less the blocks that it strictly dominates, which are the deepest.
#include "analysis/frontier.h"

#include "ir/dominators.h"

typedef struct Heap {
  Block *block;
  struct Heap *left, *right;
  uint32_t rank;  // The length of its right spine.
  uint32_t query; // The last that searched it.
} Heap;

typedef struct BlockFrontier {
  Heap *heap;
  uint32_t query; // The last whose answer had the block.
} BlockFrontier;

struct Frontiers {
  Arena *arena;
  BlockFrontier *blocks; // By reverse postorder.
  uint32_t query;
  VECTOR(Heap *) pending;
};

static uint32_t rank_of(const Heap *heap) { return heap ? heap->rank : 0; }

// Recurses along right spines, whose length is logarithmic.
static Heap *merge(Arena *arena, Heap *a, Heap *b) {
  if (!a || !b) return a ? a : b;
  if (a->block == b->block && !b->left) return a;
  if (a->block == b->block && !a->left) return b;
  Heap *top = a->block->depth >= b->block->depth ? a : b;
  Heap *left = top->left, *right = merge(arena, top->right, top == a ? b : a);
  bool swaps = rank_of(left) < rank_of(right);
  Heap *merged = NEW(arena, Heap);
  merged->block = top->block;
  merged->left = swaps ? right : left;
  merged->right = swaps ? left : right;
  merged->rank = rank_of(merged->right) + 1;
  return merged;
}

Frontiers *frontiers_compute(Function *function, Arena *arena) {
  dominators_ensure(function);
  Frontiers *frontiers = NEW(arena, Frontiers);
  frontiers->arena = arena;
  frontiers->blocks = NEW_ARRAY(arena, BlockFrontier, function->order_count);
  for (uint32_t order = function->order_count; order-- > 1;) {
    Block *block = function->order[order];
    Heap *heap = frontiers->blocks[order].heap;
    while (heap && heap->block->depth > block->depth) heap = merge(arena, heap->left, heap->right);
    for (uint32_t index = 0; index < block->succ_count; index++) {
      Block *target = successor(block, index);
      if (target->dominator == block) continue;
      Heap *single = NEW(arena, Heap);
      *single = (Heap){.block = target, .rank = 1};
      heap = merge(arena, heap, single);
    }
    frontiers->blocks[order].heap = heap;
    if (heap && heap->block->depth == block->depth && !heap->left) continue; // The parent would only drop it.
    Heap **parent = &frontiers->blocks[block->dominator->order].heap;
    *parent = merge(arena, *parent, heap);
  }
  frontiers->blocks[0].heap = NULL; // The entry strictly dominates all that its children have left there.
  return frontiers;
}

static void search_later(Frontiers *frontiers, Heap *heap, uint32_t min_depth) {
  if (!heap || heap->query == frontiers->query || heap->block->depth < min_depth) return;
  heap->query = frontiers->query;
  PUSH(frontiers->arena, &frontiers->pending, heap);
}

void frontiers_iterate(Frontiers *frontiers, Block *const *blocks, uint32_t count, uint32_t min_depth,
                       BlockVector *joins) {
  frontiers->query++;
  frontiers_extend(frontiers, blocks, count, min_depth, joins);
}

void frontiers_extend(Frontiers *frontiers, Block *const *blocks, uint32_t count, uint32_t min_depth,
                      BlockVector *joins) {
  for (uint32_t index = 0; index < count; index++)
    search_later(frontiers, frontiers->blocks[blocks[index]->order].heap, min_depth);
  while (frontiers->pending.count) {
    Heap *heap = POP(&frontiers->pending);
    search_later(frontiers, heap->left, min_depth);
    search_later(frontiers, heap->right, min_depth);
    BlockFrontier *join = &frontiers->blocks[heap->block->order];
    if (join->query == frontiers->query) continue;
    join->query = frontiers->query;
    PUSH(frontiers->arena, joins, heap->block);
    search_later(frontiers, join->heap, min_depth);
  }
}
