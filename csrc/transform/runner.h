// Runs a tree of passes over functions. Each function goes through all that it can while it is in the cache, on
// whichever thread is free, and the result does not depend on the number of threads.
#pragma once

#include "transform/pass.h"

typedef enum StepKind {
  STEP_PASS,
  STEP_SEQUENCE,
  STEP_FIXPOINT,   // Its children in rotation, until none changes the function or `limit` rounds have run.
  STEP_IF_CHANGED, // Its first child, and the others if that changed the function.
} StepKind;

// A step's numbers. A pass's own counters follow them.
enum { TALLY_NANOSECONDS, TALLY_RUNS, TALLY_CHANGES, TALLY_UNSETTLED, TALLY_COUNTERS };

typedef struct Step {
  StepKind kind;
  bool needs_calling_thread; // True of a parent if it is of any child.
  uint32_t limit;
  uint32_t child_count;
  struct Step *children;
  const Pass *pass;
  const void *options;
  uint32_t tally; // Where its numbers start among each job's.
} Step;

typedef struct Runner {
  Module *module;
  Step root; // A sequence of function passes, or of one module pass.
  bool verifies_each;
  bool may_leak_nodes;                           // It calls a script that could keep a handle to what the passes make.
  void (*after_pass)(void *state, uint32_t job); // May fail, with ERROR_INPUT.
  void *state;

  uint32_t tally_count;
  uint64_t *tallies[MAX_JOBS]; // Filled in for the jobs that have run.
  Arena arena;

  atomic_bool has_skipped_optnone;
  atomic_bool is_damaged; // A failure left some function half changed.
} Runner;

// Gives a step its place among the tallies.
void runner_add_tally(Runner *runner, Step *step);
// One of a step's numbers, summed over the jobs.
uint64_t runner_total(const Runner *runner, const Step *step, uint32_t number);

// Runs on distinct, verified definitions, and sets `changed[i]` for each that a pass changed. `jobs` of 0 chooses by
// their size.
void runner_run(Runner *runner, Function *const *functions, bool *changed, uint32_t count, uint32_t jobs);
// Runs a module pass, and returns whether it changed anything.
bool runner_run_module(Runner *runner);

// For a caller that has threads of its own, if no step needs the calling one. After the first, each job may run the
// steps on functions whose worker it has set.
void runner_prepare(Runner *runner, uint32_t jobs);
void runner_run_batch(Runner *runner, Function *const *functions, uint32_t count, uint32_t job);
