// What would be left of a callee at one call, once its constant arguments are folded. These are facts; a policy weighs
// them.
#pragma once

#include "ir/function.h"

typedef struct InlineCost {
  int64_t instructions;   // Those that can run and would take a machine instruction; each case of a switch counts.
  int64_t calls;          // Those of them that call a function.
  int64_t stack_accesses; // Those of them that load from or store to an alloca of the caller.
  int64_t blocks;         // That can run.
  int64_t stack_bytes;
  bool has_dynamic_allocas;
  bool is_recursive; // The callee calls itself.
} InlineCost;

// Stops counting soon after `limit` instructions, so that a huge callee costs no more than a large one.
InlineCost inline_cost(const Inst *call, int64_t limit, Arena *arena);
