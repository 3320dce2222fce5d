// SSA form for one variable, a query at a time. A query walks back from its block to the definitions, so it needs no
// dominators and works in a function that is still being built. For many variables with long lives, see batch.h.
//
// Edits between queries are followed: changed edges, new definitions, and definitions that were replaced or erased.
// It reuses equivalent phis and leaves no redundant one. Where nothing is defined the value is undef.
#pragma once

#include "ir/function.h"

typedef struct SsaUpdater {
  Function *function;
  const Type *type;
  Text name;                // Of new phis; borrowed, and may be empty.
  InstVector inserted_phis; // In order of insertion. The caller may have erased some since.
  bool refuses_erased;      // A query that meets an erased definition fails with ERROR_INPUT, and does not take poison.
  Value *blank; // If not NULL, marks the operands of phis that the caller is about to give to `ssa_rewrite_use`.

  uint64_t cfg_version; // The function's, at the last walk.

  // Private.
  Arena *arena;
  Map blocks;
  struct SsaBlock *newest;
  uint64_t epoch, query;
} SsaUpdater;

// The updater watches values from `arena`, so call `ssa_updater_release` before releasing that.
SsaUpdater ssa_updater(Function *function, Arena *arena, const Type *type, Text name);
void ssa_updater_release(SsaUpdater *updater);

// The variable holds `value` at the end of `block`.
void ssa_define(SsaUpdater *updater, Block *block, Value *value);
bool ssa_has_value(const SsaUpdater *updater, const Block *block);

Value *ssa_value_at_end(SsaUpdater *updater, Block *block);
// Above the block's own definition.
Value *ssa_value_at_start(SsaUpdater *updater, Block *block);
// The same if an earlier query has found it, and else NULL. It adds no phi, so it suits debug records.
Value *ssa_known_at_start(const SsaUpdater *updater, const Block *block);
// The blocks for which that is not NULL.
BlockVector ssa_known_blocks(const SsaUpdater *updater);

// Sets an operand, and a phi's other entries for the same predecessor.
void ssa_set_use(Use *use, Value *value);
// Gives an operand the value that the variable has there. It sees its own block's definition if it is a phi's, or if
// that is an instruction above it.
void ssa_rewrite_use(SsaUpdater *updater, Use *use);
