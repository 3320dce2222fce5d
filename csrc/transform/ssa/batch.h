// SSA form for many variables at once, in a function whose edges do not change meanwhile. A variable costs about as
// much as its accesses and its phis, however many blocks it lives across.
//
// Call `ssa_batch_solve` for each variable, then `ssa_batch_settle`, then `phi_web_realize` for each answer.
#pragma once

#include "analysis/frontier.h"
#include "transform/ssa/phi_web.h"

// A write or a read. At one instruction the reads come first; at a block's end they come last.
typedef struct SsaAccess {
  Block *block;
  const Inst *place; // NULL is the block's end.
  Value *written;    // NULL for a read.
  Value **answer;    // Where a read is told what it finds: a value or a planned phi.
} SsaAccess;

typedef struct SsaBatch {
  PhiWeb web;

  // Private, and reused from one variable to the next.
  Frontiers *frontiers;
  BlockVector writers, joins;
  VECTOR(struct SsaSite) sites;
  VECTOR(struct SsaSpan) spans;
  VECTOR(uint32_t) open;
  VECTOR(const SsaAccess *) reads;
} SsaBatch;

// Makes the dominators current.
SsaBatch ssa_batch(Function *function, Arena *arena);

// Answers the reads of one variable, and reorders `accesses`. A read finds undef where nothing was written, and poison
// in unreachable code. No two writes may have the same place.
void ssa_batch_solve(SsaBatch *batch, const Type *type, Text name, SsaAccess *accesses, uint32_t count);

// Drops redundant phis, and if asked looks for existing ones.
void ssa_batch_settle(SsaBatch *batch, bool reuses_phis);
