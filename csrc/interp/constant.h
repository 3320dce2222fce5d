// The run-time values of constants.
#pragma once

#include "interp/memory.h"

// The cells of a constant, which last until the next run starts.
const Cell *constant_cells(Machine *machine, const Value *constant);
// Writes an initializer of any size over zeroed bytes.
void store_constant(Machine *machine, Span span, const Value *constant);

// What `blockaddress` gives: a small number that no object has.
static inline uint64_t block_address(const Block *block) { return (uint64_t)block->id + 1; }
// Zeroed cells that last as long as the decoded code, and count against the memory limit.
Cell *code_cells(Machine *machine, uint32_t count);
