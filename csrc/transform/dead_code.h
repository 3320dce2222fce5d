// Erasing instructions that nothing needs.
#pragma once

#include "ir/function.h"

// Erases `value` if it is a dead instruction, then whichever operands that leaves dead. Returns how many went.
uint32_t erase_if_dead(Value *value);
