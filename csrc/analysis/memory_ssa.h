// All of memory as one SSA variable: each instruction that may write makes a new state, and states merge in phis.
// It covers the reachable blocks as they were when it was built. It stays valid while instructions are erased, which
// then write nothing, and while instructions that do not write are added or moved; a new one has no state of its own.
#pragma once

#include "analysis/alias.h"

// The state on entry has neither `writer` nor `incoming`. A phi may be redundant: every loop header has one.
typedef struct MemoryState {
  Block *block;
  Inst *writer;                  // The instruction that made this state.
  struct MemoryState *previous;  // The state before a writer. For a phi, the state that leaves the block's dominator.
  struct MemoryState **incoming; // Of a phi, as its block's `preds`; NULL for an unreachable predecessor.
  struct MemoryState *merge;     // The nearest phi or entry, from this state upwards.
  Location *stored;              // What a plain store writes, once the walk has asked.
  uint32_t id;                   // Dense, and higher than that of any state that dominates it.
  uint32_t visit;                // Private to the walk.
} MemoryState;

typedef struct MemorySsa {
  Aliases *aliases;
  MemoryState *entry;
  MemoryState **before;             // By instruction id, set only for those that may read or write.
  MemoryState **at_start, **at_end; // By block id; NULL for an unreachable block.
  uint32_t state_count;
  bool renews_scopes; // A cycle declares an alias scope, which then says nothing about two of its iterations.

  uint32_t spare_steps; // For walks that outgrow their own allowance.

  // Private to the walk; see clobber.h.
  VECTOR(MemoryState *) pending;
  uint32_t visit;
  Map classes;
  struct Frontiers *frontiers;
} MemorySsa;

// Linear in the function's size. Ensures the dominators, and allocates in the arena of `aliases`.
MemorySsa *memory_ssa_build(Aliases *aliases);

// The state that an instruction which may read or write finds.
static inline MemoryState *memory_before(const MemorySsa *memory, const Inst *inst) { return memory->before[inst->id]; }

// The location without the tags that do not hold from one iteration of a cycle to another.
Location location_across_iterations(const MemorySsa *memory, Location location);
