// Sends the exceptions that leave an inlined body to where its invoke sent them.
#pragma once

#include "ir/function.h"

// The copied blocks run from `first` up to `end`, which may be NULL. The invoke still has its edges.
void forward_unwinding(const Inst *invoke, Block *first, const Block *end);
