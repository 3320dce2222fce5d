// Reuses the nodes that passes make and then erase, which is most of what inlining copies. A node is reused only if no
// script can hold it, only after the pass that erased it has ended, and only as a node of the same kind.
#pragma once

#include "ir/forward.h"
#include "support/vector.h"

struct Worker;

enum { MAX_RECYCLED_OPERANDS = 6, BLOCK_POOL, POOL_COUNT }; // An instruction's pool is its number of operands.

typedef struct Pool {
  VECTOR(void *) nodes;
  uint32_t ready; // Those before this were erased by earlier passes.
} Pool;

// A zeroed one is stopped and empty.
typedef struct Recycler {
  bool is_started;
  uint32_t first_value, first_block; // The lowest ids that were given out since it started.
  Pool pools[POOL_COUNT];
} Recycler;

// Until it stops, only passes may run on the function's worker, and only on this function.
void recycler_start(const Function *function);
void recycler_end_pass(Recycler *recycler);
// Nodes that are on a function's own pages are not kept for the next.
void recycler_stop(struct Worker *worker);

// These take a node that is being erased, while the recycler is started.
void recycle_inst(const Function *function, Inst *inst);
void recycle_block(const Function *function, Block *block);

// NULL if none is ready.
static inline void *recycler_take(Recycler *recycler, uint32_t pool_index) {
  Pool *pool = &recycler->pools[pool_index];
  if (!pool->ready) return NULL;
  void *node = pool->nodes.items[--pool->ready];
  pool->nodes.items[pool->ready] = POP(&pool->nodes);
  return node;
}
