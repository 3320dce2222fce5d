// Natural loops: a header and the blocks that reach an edge back to it, all of which it dominates. The result lives in
// the caller's arena and describes the edges as they were; a block made since then is in no loop.
#pragma once

#include "ir/dominators.h"

typedef struct Loop {
  Block *header;
  struct Loop *parent; // NULL for an outermost loop.
  uint32_t depth;      // 1 for an outermost loop.
  uint32_t index;      // In `Loops.all`.
  uint32_t end;        // The loops inside it have the indices between `index` and this.
  uint32_t block_count;
  Block **blocks; // A slice of `Loops.blocks`: the header first, inner loops included.
} Loop;

typedef struct Loops {
  Loop **all; // Each loop comes before those inside it, so walk backwards for innermost first.
  uint32_t count;
  bool has_irreducible_cycles; // Some cycle can be entered at two blocks, and so is not among the loops.
  Block **blocks;              // All reachable blocks: each after its dominators, and each loop's side by side.
  uint32_t block_count;
  uint32_t id_limit;
  Loop **innermost; // By block id.
} Loops;

// Near-linear however deep the nest, and cheap if there is no loop. Leaves the dominators current.
Loops loops_find(Function *function, Arena *arena);

// The innermost loop around a block, or NULL.
static inline Loop *loop_of(const Loops *loops, const Block *block) {
  return block->id < loops->id_limit ? loops->innermost[block->id] : NULL;
}

// 0 outside every loop.
static inline uint32_t loop_depth(const Loops *loops, const Block *block) {
  const Loop *loop = loop_of(loops, block);
  return loop ? loop->depth : 0;
}

// A loop contains itself. `inner` may be NULL.
static inline bool loop_contains_loop(const Loop *outer, const Loop *inner) {
  return inner && outer->index <= inner->index && inner->index < outer->end;
}

static inline bool loop_contains(const Loops *loops, const Loop *loop, const Block *block) {
  return loop_contains_loop(loop, loop_of(loops, block));
}

static inline bool loop_is_innermost(const Loop *loop) { return loop->end == loop->index + 1; }

static inline bool is_loop_header(const Loops *loops, const Block *block) {
  const Loop *loop = loop_of(loops, block);
  return loop && loop->header == block;
}

// Whether the value is defined outside the loop.
static inline bool loop_is_invariant(const Loops *loops, const Loop *loop, const Value *value) {
  const Inst *inst = as_inst(value);
  return !inst || !loop_contains(loops, loop, inst->block);
}

// Makes a new block count as part of `loop`, which may be NULL. The lists of blocks do not change.
void loops_add_block(Loops *loops, const Block *block, Loop *loop, Arena *arena);

// The source of the only edge back to the header, or NULL.
Block *loop_latch(const Loops *loops, const Loop *loop);
// The source of the only edge into the loop, if it ends in an unconditional branch; else NULL.
Block *loop_preheader(const Loops *loops, const Loop *loop);
