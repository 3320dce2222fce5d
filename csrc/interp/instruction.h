// The instructions that touch memory.
#pragma once

#include "interp/code.h"
#include "interp/memory.h"

// Each takes a step whose operands are filled in.
Span accessed_span(Machine *machine, Step *step, bool is_write);
void execute_alloca(Machine *machine, Step *step, Cell *result);
void execute_load(Machine *machine, Step *step, Cell *result);
void execute_store(Machine *machine, Step *step);
void execute_cmpxchg(Machine *machine, Step *step, Cell *result);
void execute_atomicrmw(Machine *machine, Step *step, Cell *result);
