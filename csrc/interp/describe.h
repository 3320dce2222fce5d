// Run-time values as text.
#pragma once

#include "interp/machine.h"

// As IR would spell the constant, with its type. Returns the end of the value's cells.
const Cell *describe_value(Buffer *out, const Type *type, const Cell *cells);
// An integer of that width as a signed decimal.
void describe_integer(Buffer *out, uint128 bits, uint32_t width);
// Why the latest run stopped, at which instruction, and through which calls.
void describe_stop(Buffer *out, Machine *machine);
