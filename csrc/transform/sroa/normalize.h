// Replaces what slices cannot describe by what they can: an access to an aggregate by accesses to its leaves, a
// getelementptr of a choice by a choice of getelementptrs, and a scalable vector of known length by a fixed one.
#pragma once

#include "transform/sroa/queue.h"

// A part of an aggregate that is not itself one, and is not empty.
typedef struct Leaf {
  const Type *type;
  uint64_t offset;
  const uint32_t *path;
  uint32_t depth;
} Leaf;

void for_each_leaf(Arena *arena, const Type *type, void (*visit)(void *state, const Leaf *leaf), void *state);

// Whether a load or store is of an aggregate, and will be replaced.
bool access_has_leaves(const Inst *access);
// Its type, or the fixed vector that a scalable one equals in this function.
const Type *normal_access_type(const Inst *access);
// Whether a bitcast or getelementptr has one operand that is a phi or select, and can be moved above that.
bool can_unfold_step(const Inst *step);

// Replaces an instruction for which one of those holds, and returns whether it could. Other allocas whose uses
// change are queued.
bool normalize(Arena *arena, Inst *inst, AllocaQueue *queue);
