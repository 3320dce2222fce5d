// What attributes and metadata promise about a value. A broken promise gives poison, or stops the machine.
#pragma once

#include "interp/machine.h"

// For an argument or a result. `set` may be NULL.
void apply_attributes(Machine *machine, const AttributeSet *set, const Type *type, Cell *cells);
// For the result of a load or a call.
void apply_metadata(Machine *machine, const Inst *inst, Cell *cells);
