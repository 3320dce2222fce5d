// The dominator tree and the reverse postorder, kept in the blocks themselves and reused until an edge changes.
#pragma once

#include "ir/function.h"

void dominators_compute(Function *function);

static inline bool dominators_are_current(const Function *function) {
  return function->dominators_version == function->cfg_version;
}

// Fills in `function->order` and each block's dominator fields, in near-linear time. The queries below need it.
// After edges change, the old answers stay readable; a block made since then counts as unreachable.
static inline void dominators_ensure(Function *function) {
  if (!dominators_are_current(function)) dominators_compute(function);
}

static inline bool block_is_reachable(const Block *block) { return block->order != UNREACHABLE_ORDER; }

// A block dominates itself, and every block dominates an unreachable one.
static inline bool block_dominates(const Block *a, const Block *b) {
  return !block_is_reachable(b) || (a->enter <= b->enter && b->enter < a->leave);
}

// Whether every path to `block` takes successor `index` of `from`.
bool edge_dominates(const Block *from, uint32_t index, const Block *block);
// Whether `value` can be an operand of a new instruction that is placed before `inst`.
bool value_dominates(const Value *value, const Inst *inst);
// Whether `value` can be a phi's operand for predecessor `index` of `block`.
bool value_dominates_edge(const Value *value, const Block *block, uint32_t index);
// Whether `value` can take this use's place.
bool value_dominates_use(const Value *value, const Use *use);
// Of two reachable blocks.
Block *common_dominator(Block *a, Block *b);

// Immediate dominators of any graph, for post-dominators too. Node 0 is the root, and nodes are numbered in the
// preorder of a depth-first search whose tree is `parent`. Node n's predecessors are preds[start[n]..start[n + 1]).
uint32_t *immediate_dominators(Arena *arena, uint32_t count, const uint32_t *parent, const uint32_t *start,
                               const uint32_t *preds);
