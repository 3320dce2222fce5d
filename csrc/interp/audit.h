// Looks for what lets a pass change a run's outcome although the interpreter sees nothing wrong with it: a broken
// promise about aliasing, a pointer that strays into another object, or a subnormal number that may be flushed. It errs
// towards finding one, and it is slow, so it watches only the repetition of a run that has given a mismatch.
#pragma once

#include "interp/code.h"

// Watches the runs of this machine until it is opened again. A finding sets `made_choices`.
void audit_start(Machine *machine);
// Takes each step once its operands are filled in.
void audit_step(Machine *machine, const Step *step);
// Takes each object that is written.
void audit_write(Machine *machine, const Object *object);
// Takes each address that a getelementptr computes, with its base.
void audit_offset(Machine *machine, uint64_t base, uint64_t address);
