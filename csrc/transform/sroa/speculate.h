// Turns an access through a choice of pointers into a choice of accesses, so that each pointer is used directly. A load
// runs on both sides of a select where that is safe; otherwise each access gets a path of its own.
#pragma once

#include "transform/sroa/queue.h"

typedef struct Speculation {
  Inst *merge;
  InstVector loads, stores;
  InstVector inner; // The phis and selects that take its result, which are speculated first.
  int64_t branches; // How many branches or blocks it adds.
} Speculation;

// Whether every use of a phi or select of pointers can be rewritten.
bool plan_speculation(Arena *arena, Inst *merge, Speculation *plan);
// Rewrites them and erases it. Allocas whose uses change are queued.
void speculate(Arena *arena, Inst *merge, AllocaQueue *queue);
