// The root's children are cut into stages where the need for the calling thread changes. The cuts, and the one point
// where the module takes the passes' requests, are the same for any number of threads.
#include "transform/runner.h"

#include "ir/verify.h"

enum {
  LEAST_SHARED_VALUES = 1500, // Less work than this does not pay for a second thread and its Lua state.
  LARGE_SHARE = 16,           // A function is large if it is more than this fraction of one thread's work.
  CACHE_LINE_WORDS = 8,
  MOST_BYTES_PER_VALUE = 400, // A body that spans more is not in one piece.
  MOST_PREFETCHED_BYTES = 1 << 21,
};

void runner_add_tally(Runner *runner, Step *step) {
  step->tally = runner->tally_count;
  runner->tally_count += TALLY_COUNTERS;
  for (const char *const *name = step->pass ? step->pass->counters : NULL; name && *name; name++) runner->tally_count++;
}

uint64_t runner_total(const Runner *runner, const Step *step, uint32_t number) {
  uint64_t total = 0;
  for (uint32_t job = 0; job < MAX_JOBS && runner->tallies[job]; job++)
    total += runner->tallies[job][step->tally + number];
  return total;
}

void runner_prepare(Runner *runner, uint32_t jobs) {
  for (uint32_t job = 0; job < jobs; job++)
    if (!runner->tallies[job])
      runner->tallies[job] = NEW_ARRAY(&runner->arena, uint64_t, runner->tally_count + CACHE_LINE_WORDS);
}

static void verify_after(const Pass *pass, Function *function) {
  Problem problem;
  if (!function_is_defined(function) || verify_function(function, &problem)) return;
  fail(ERROR_INTERNAL, "%s left invalid IR in %.*s: %s", pass->name, TEXT_ARGS(function->spelling), problem.message);
}

static bool run_pass(Runner *runner, const Step *step, Function *function, uint32_t job) {
  uint64_t *tally = runner->tallies[job] + step->tally;
  Arena *scratch = &runner->module->workers[job].scratch;
  ArenaMark mark = arena_mark(scratch);
  PassRun run = {runner->module, function, step->options, tally + TALLY_COUNTERS, scratch};
  uint64_t start = nanoseconds_now();
  bool changed = step->pass->run(&run);
  tally[TALLY_NANOSECONDS] += nanoseconds_now() - start;
  tally[TALLY_RUNS]++;
  tally[TALLY_CHANGES] += changed;
  arena_release(scratch, mark);
  recycler_end_pass(&runner->module->workers[job].recycler);
  if (runner->verifies_each && function) verify_after(step->pass, function);
  runner->after_pass(runner->state, job);
  return changed;
}

static bool run_step(Runner *runner, const Step *step, Function *function, uint32_t job);

static bool run_steps(Runner *runner, const Step *steps, uint32_t count, Function *function, uint32_t job) {
  bool changed = false;
  for (uint32_t i = 0; i < count; i++) changed |= run_step(runner, &steps[i], function, job);
  return changed;
}

static bool run_fixpoint(Runner *runner, const Step *step, Function *function, uint32_t job) {
  bool changed = false;
  uint32_t quiet = 0;
  for (uint64_t turn = 0; quiet < step->child_count; turn++) {
    if (turn == (uint64_t)step->limit * step->child_count) {
      runner->tallies[job][step->tally + TALLY_UNSETTLED]++;
      break;
    }
    quiet = run_step(runner, &step->children[turn % step->child_count], function, job) ? 0 : quiet + 1;
    changed |= quiet == 0;
  }
  return changed;
}

static bool run_step(Runner *runner, const Step *step, Function *function, uint32_t job) {
  switch (step->kind) {
  case STEP_PASS: return run_pass(runner, step, function, job);
  case STEP_FIXPOINT: return run_fixpoint(runner, step, function, job);
  case STEP_IF_CHANGED:
    if (step->child_count == 0 || !run_step(runner, step->children, function, job)) return false;
    run_steps(runner, step->children + 1, step->child_count - 1, function, job);
    return true;
  default: return run_steps(runner, step->children, step->child_count, function, job);
  }
}

typedef struct Task {
  Runner *runner;
  const Step *steps;
  uint32_t step_count, job;
  Function *function;
  bool recycles, changed;
} Task;

static void run_task_unguarded(void *state) {
  Task *task = state;
  Function *function = task->function;
  constant_uses_forget(function);
  task->changed = run_steps(task->runner, task->steps, task->step_count, function, task->job);
  if (task->changed) body_compact(function);
  if (function->constant_uses.is_wanted) constant_uses_ensure(function); // While the body is in the cache.
}

static bool run_task(Task task) {
  if (function_has(task.function, ATTR_OPT_NONE)) {
    task.runner->has_skipped_optnone = true;
    return false;
  }
  Error error;
  if (task.recycles) recycler_start(task.function);
  bool succeeded = guarded(run_task_unguarded, &task, &error);
  recycler_stop(task.function->worker);
  if (succeeded) return task.changed;
  // Noted here, since only the first of several failures is passed on.
  if (error.kind != ERROR_INPUT) task.runner->is_damaged = true;
  fail_again(&error);
}

// One step on all of them and then the next, so that its code stays in the cache.
void runner_run_batch(Runner *runner, Function *const *functions, uint32_t count, uint32_t job) {
  for (uint32_t step = 0; step < runner->root.child_count; step++)
    for (uint32_t i = 0; i < count; i++)
      run_task((Task){runner, &runner->root.children[step], 1, job, functions[i], .recycles = false});
}

// The reader lays a body out in order. Fetching it so is much faster than missing the cache at each step along a use
// list.
PREFETCHER void prefetch_body(const Function *function) {
  const char *first = (const char *)function->entry->first;
  size_t length = (uintptr_t)function->last_block->last - (uintptr_t)first;
  if (length > MIN((size_t)function->value_id_limit * MOST_BYTES_PER_VALUE, (size_t)MOST_PREFETCHED_BYTES)) return;
  for (size_t at = 0; at < length; at += CACHE_LINE_WORDS * sizeof(uint64_t)) __builtin_prefetch(first + at);
}

typedef struct Stage {
  Runner *runner;
  const Step *steps;
  uint32_t step_count;
  Function *const *functions;
  bool *changed;
  const uint32_t *schedule; // The order in which to take the functions; NULL is their own.
} Stage;

static void run_stage_on(void *state, uint32_t job, size_t turn) {
  const Stage *stage = state;
  Worker *workers = stage->runner->module->workers;
  size_t index = stage->schedule ? stage->schedule[turn] : turn;
  Function *function = stage->functions[index];
  prefetch_body(function);
  function->worker = &workers[job];
  stage->changed[index] |= run_task((Task){stage->runner, stage->steps, stage->step_count, job, function,
                                           .recycles = !stage->runner->may_leak_nodes});
  function->worker = &workers[0];
}

// Large functions come first, so that none is left to run alone at the end. The rest keep their order in memory.
static uint32_t *schedule_large_first(Arena *arena, Function *const *functions, uint32_t count, uint64_t large) {
  uint32_t *schedule = UNSET_ARRAY(arena, uint32_t, count);
  uint32_t placed = 0;
  for (uint32_t i = 0; i < count; i++) {
    if (functions[i]->value_id_limit <= large) continue;
    uint32_t at = placed++;
    for (; at > 0 && functions[schedule[at - 1]]->value_id_limit < functions[i]->value_id_limit; at--)
      schedule[at] = schedule[at - 1];
    schedule[at] = i;
  }
  for (uint32_t i = 0; i < count; i++)
    if (functions[i]->value_id_limit <= large) schedule[placed++] = i;
  return schedule;
}

void runner_run(Runner *runner, Function *const *functions, bool *changed, uint32_t count, uint32_t jobs) {
  uint64_t values = 0;
  for (uint32_t i = 0; i < count; i++) values += functions[i]->value_id_limit;
  if (jobs == 0 && count > 1) jobs = jobs_for(values, LEAST_SHARED_VALUES);
  jobs = MAX(MIN(jobs, count), 1);
  runner_prepare(runner, jobs);
  if (runner->may_leak_nodes) body_pages_allow(runner->module, false);

  ArenaMark mark = arena_mark(&runner->arena);
  const uint32_t *schedule =
      jobs > 1 ? schedule_large_first(&runner->arena, functions, count, values / jobs / LARGE_SHARE) : NULL;
  const Step *steps = runner->root.children;
  for (uint32_t first = 0, end = 0; first < runner->root.child_count; first = end) {
    bool is_serial = steps[first].needs_calling_thread;
    while (end < runner->root.child_count && steps[end].needs_calling_thread == is_serial) end++;
    Stage stage = {runner, steps + first, end - first, functions, changed, is_serial ? NULL : schedule};
    parallel_for(is_serial ? 1 : jobs, count, run_stage_on, &stage);
  }
  arena_release(&runner->arena, mark);
  body_pages_gather(runner->module, jobs);
  module_apply_requests(runner->module);
}

bool runner_run_module(Runner *runner) {
  const Step *step = runner->root.children;
  runner_prepare(runner, 1);
  FOR_EACH_FUNCTION(function, runner->module) function->worker = &runner->module->workers[0];
  if (runner->may_leak_nodes) body_pages_allow(runner->module, false);
  bool changed = run_pass(runner, step, NULL, 0);
  module_apply_requests(runner->module);
  if (!runner->verifies_each) return changed;
  FOR_EACH_FUNCTION(function, runner->module) verify_after(step->pass, function);
  return changed;
}
