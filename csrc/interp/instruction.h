// The instructions that touch memory.
#pragma once

#include "interp/code.h"

// Each takes a step whose operands are filled in.
void execute_alloca(Machine *machine, Step *step, Cell *result);
void execute_load(Machine *machine, Step *step, Cell *result);
void execute_store(Machine *machine, Step *step);
void execute_cmpxchg(Machine *machine, Step *step, Cell *result);
void execute_atomicrmw(Machine *machine, Step *step, Cell *result);
