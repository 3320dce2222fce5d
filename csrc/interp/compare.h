// Tests whether one function refines another, by running both on the same made-up arguments and memory. Results,
// stores, output and external calls are compared. It reports only a difference that the IR's rules do not allow.
#pragma once

#include "interp/sharing.h"

typedef struct CompareOptions {
  uint64_t seed, runs, max_steps;
  bool enters_callees; // Otherwise a call of any other function counts as external.
} CompareOptions;

typedef struct Side {
  Machine machine;
  Function *function;
  const Sharing *sharing;
  struct Record *record;
} Side;

// Zeroed at first. Its owner closes it, after a failure too.
typedef struct Comparison {
  CompareOptions options;
  Sharing sharing;
  Side before, after, control;
  uint64_t compared; // Runs that agreed. The rest had no single defined outcome, or could not be run.
  Buffer obstacle;   // Why the latest of the rest could not be compared.
  bool differs;
  Buffer arguments, expected, found; // If it differs.
} Comparison;

// The two are verified definitions of one type, in one module or in two.
void compare_functions(Comparison *comparison, Function *before, Function *after);
void comparison_close(Comparison *comparison);
