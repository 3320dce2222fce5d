// The operands of a body that may name a global, in the order of the text. Passes over a module read these instead of
// the instructions, which by then have left the cache. Whatever edits a body forgets its list first.
#pragma once

#include "ir/value.h"

typedef struct ConstantUse {
  Inst *user;
  Value *value;
  bool is_callee;
  bool is_target; // As `call_target` has it.
} ConstantUse;

typedef struct ConstantUses {
  VECTOR(ConstantUse) list;
  bool has_indirect_calls;
  bool is_current;
  bool is_wanted; // It has been current before.
} ConstantUses;

// Makes a function's own list current. Not for a pass that is editing it, or for that pass's hooks.
const ConstantUses *constant_uses_ensure(Function *function);
// The function's own list if that is current, and otherwise one in `arena`.
ConstantUses constant_uses_find(const Function *function, Arena *arena);
void constant_uses_forget(Function *function);
// False if the function's list is current and wrong.
bool constant_uses_verify(const Function *function);
