// The numbering of one instruction.
#pragma once

#include "transform/gvn/state.h"

// Numbers an instruction that is neither a phi nor a terminator, or replaces it. Anything that it adds stands directly
// before where the instruction was, and is yet to be numbered.
void number_inst(Gvn *gvn, Inst *inst);
