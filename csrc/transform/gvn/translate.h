// Phi translation: what a value at the start of a block is called at the end of a predecessor. It makes no IR.
#pragma once

#include "transform/gvn/state.h"

// What making a new number costs, in steps that only look one up.
enum { NEW_NUMBER_STEPS = 16 };

Value *translate_at_home(Gvn *gvn, Number *number, uint32_t pred, uint32_t depth);

// Takes and gives a numbered value; NULL if it has no meaning there.
static inline Value *translate(Gvn *gvn, Value *numbered, const Block *block, uint32_t pred) {
  Number *number = as_number(numbered);
  return number && number_changes_at(number, block) ? translate_at_home(gvn, number, pred, 0) : numbered;
}
