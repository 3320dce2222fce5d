// Flags, metadata and attributes where one instruction comes to stand for another.
#pragma once

#include "transform/gvn/state.h"

// `survivor` has the value of `other`, however it computes it, and keeps only what both promise.
void keep_shared_promises(Function *function, Value *survivor, const Inst *other);

// Notes that the number's instructions have new users, for which `former`, if it is not NULL, used to compute it.
void share_number(Gvn *gvn, Number *number, const Inst *former);
// Lets a load's number stand for one more load. The model's alignment and tags are relied on wherever any of those is
// anticipated, so they must be true of all. False if it is too late to weaken them.
bool admit_load(Gvn *gvn, Number *number, const Inst *load);
// If it is ever shared, it and what it translates to will keep at most these flags.
void limit_flags(Gvn *gvn, Number *number, Flags flags);
// Weakens every instruction that a shared number is made from to what all that it stands for promised.
void settle_promises(Gvn *gvn);
