// Whether it is worth translating a number through phis. Most expressions depend on a phi, and few are ever found
// again beyond it; to learn that from their translations is what would make the pass slow.
#pragma once

#include "transform/gvn/state.h"

void judge_outlook(Gvn *gvn, Number *number, uint32_t depth);

// False if no translation of it is computed by an instruction, or folds within a few phis. Ask after the numbering.
static inline bool may_gain_from_translation(Gvn *gvn, Number *number) {
  enum { FEW_EXPRESSIONS = 512 }; // Their numbers fit in the cache, and are cheaper to try than to judge.
  if (number->is_pinned || gvn->expressions.count <= FEW_EXPRESSIONS) return !number->is_pinned;
  if (number->outlook == OUTLOOK_UNKNOWN) judge_outlook(gvn, number, 0);
  return number->outlook != OUTLOOK_NONE;
}
