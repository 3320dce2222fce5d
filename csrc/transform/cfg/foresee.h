// Folding code as it would be if some of its values were constants, without copying it.
#pragma once

#include "transform/cfg/clone.h"

// The constant that a value is, or that the map gives for it; NULL if there is none, or if it is undef or poison.
Value *foreseen_constant(const ValueMap *known, Value *value);
// What a computation or a load gives when its operands are those constants, or NULL. Any copy of it gives the same.
Value *foreseen_result(const ValueMap *known, const Inst *inst);
