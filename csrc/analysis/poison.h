// Where poison and undef can come from and where they must go. Each query looks a bounded distance.
// See known_bits.h for `at`.
#pragma once

#include "ir/function.h"

// Of every lane and member. A value that is never poison may still be undef, and the other way round.
bool is_never_poison(const Value *value, const Inst *at);
bool is_never_undef(const Value *value, const Inst *at);
// Neither poison nor undef, so that a freeze would change nothing.
bool is_well_defined(const Value *value, const Inst *at);

// Whether its result can be poison or undef though its operands are well defined. Without `counts_promises` the
// answer is the one after `inst_drop_poison_facts`.
bool inst_can_create_poison(const Inst *inst, bool counts_promises);
// Whether `consequence` is poison whenever `cause` is.
bool poison_implies(const Value *cause, const Value *consequence);
