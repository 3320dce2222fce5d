// A plan is a tree of C passes with their options, made ready once for one module and run any number of times.
// lua/moonpass/driver.lua describes it: a step is { native =, options =, modules =, is_bottom_up = }
// or { kind =, limit =, child... }.
#include "binding/areas.h"
#include "binding/arguments.h"
#include "binding/handle.h"
#include "binding/hook.h"
#include "binding/mentions.h"
#include "binding/module.h"
#include "support/bits.h"
#include "text/writer.h"
#include "transform/inline/inline_call.h"
#include "transform/runner.h"

enum { MAX_STEP_DEPTH = 200 };

typedef struct Plan {
  Runner runner;
  Hooks hooks;
  bool has_module_pass, reads_callees;
} Plan;

static const Class plan_class;

static void release_plan(void *object) { arena_free(&((Plan *)object)->runner.arena); }

static const char *copy_string(lua_State *L, Plan *plan, int table, const char *name) {
  if (!push_option(L, table, name)) return NULL;
  const char *copy = arena_copy_text(&plan->runner.arena, check_text(L, -1)).bytes;
  lua_pop(L, 1);
  return copy;
}

static const Pass *check_pass(lua_State *L, int index) {
  const Pass *pass = pass_named(check_text(L, index));
  if (!pass) argument_error(L, index, "the core has no pass '%s'", lua_tostring(L, index));
  return pass;
}

// The value is at the top of the stack. `modules` maps the options that are named modules to those names.
static void read_option(lua_State *L, Plan *plan, Step *step, const Option *option, int modules) {
  void *place = (char *)step->options + option->offset;
  int index = lua_gettop(L);
  if (option->kind == OPTION_BOOL) {
    *(bool *)place = check_boolean(L, index);
  } else if (option->kind == OPTION_INT) {
    *(int64_t *)place = check_integer_in(L, index, 0, LUA_MAXINTEGER);
  } else if (option->kind == OPTION_HOOK) {
    if (!lua_isfunction(L, index)) argument_mismatch(L, index, "function");
    const char *module_name = modules ? copy_string(L, plan, modules, option->name) : NULL;
    step->needs_calling_thread |= !module_name;
    plan->runner.may_leak_nodes |= !module_name;
    *(Hook **)place = hook_create(L, &plan->runner.arena, &plan->hooks, index, option->record, module_name);
  } else {
    bool calls_lua = false;
    *(struct RuleProgram **)place = check_rule_program(L, index, plan->hooks.callers, &calls_lua);
    step->needs_calling_thread |= calls_lua;
    plan->runner.may_leak_nodes |= calls_lua;
    lua_settop(L, index);
    caller_keep(plan->hooks.callers, L);
  }
}

static void read_pass(lua_State *L, Plan *plan, Step *step, int description) {
  const Pass *pass = step->pass = check_pass(L, -1);
  step->options = arena_zeroed(&plan->runner.arena, pass->options_size + 1);
  bool is_bottom_up = push_option(L, description, "is_bottom_up") && lua_toboolean(L, -1);
  step->needs_calling_thread = pass->is_module_pass;
  plan->reads_callees |= is_bottom_up;
  plan->has_module_pass |= pass->is_module_pass && !is_bottom_up;
  int options = push_option(L, description, "options");
  int modules = push_option(L, description, "modules");
  for (const Option *option = options ? pass->options : NULL; option && option->name; option++)
    if (push_option(L, options, option->name)) read_option(L, plan, step, option, modules);
}

// Pops the description at the top of the stack.
static void read_step(lua_State *L, Plan *plan, Step *step, uint32_t depth) {
  static const char *const kinds[] = {
      [STEP_SEQUENCE] = "sequence", [STEP_FIXPOINT] = "fixpoint", [STEP_IF_CHANGED] = "if_changed"};
  int description = lua_gettop(L);
  if (depth > MAX_STEP_DEPTH) luaL_error(L, "pipelines may nest at most %d deep", MAX_STEP_DEPTH);
  uint32_t child_count = check_list(L, description);
  if (push_option(L, description, "native")) {
    read_pass(L, plan, step, description);
  } else {
    step->kind =
        push_option(L, description, "kind") ? check_choice(L, -1, "step", kinds, COUNT_OF(kinds)) : STEP_SEQUENCE;
    if (push_option(L, description, "limit")) step->limit = (uint32_t)check_integer_in(L, -1, 1, INT32_MAX);
    step->child_count = child_count;
    step->children = NEW_ARRAY(&plan->runner.arena, Step, child_count);
  }
  for (uint32_t i = 0; i < step->child_count; i++) {
    lua_rawgeti(L, description, (lua_Integer)i + 1);
    read_step(L, plan, &step->children[i], depth + 1);
    step->needs_calling_thread |= step->children[i].needs_calling_thread;
  }
  runner_add_tally(&plan->runner, step);
  lua_settop(L, description - 1);
}

// plan(module, steps, { verify_each =, path =, cpath = })
static int create_plan(lua_State *L) {
  Module *module = check_module(L, 1);
  lua_settop(L, 3);
  Plan *plan = push_object(L, &plan_class, sizeof *plan);
  int object = lua_gettop(L);
  Runner *runner = &plan->runner;
  runner->module = module;
  runner->after_pass = hooks_check;
  runner->state = &plan->hooks;
  runner->verifies_each = push_option(L, 3, "verify_each") && lua_toboolean(L, -1);
  plan->hooks.path = copy_string(L, plan, 3, "path");
  plan->hooks.cpath = copy_string(L, plan, 3, "cpath");
  plan->hooks.bundle = bundle_of(L);
  lua_newtable(L);
  lua_pushvalue(L, -1);
  lua_setiuservalue(L, object, USER_VALUE_FREE);
  caller_attach(plan->hooks.callers, L, call_context(L));
  lua_pushvalue(L, 2);
  read_step(L, plan, &runner->root, 0);
  if (runner->root.kind != STEP_SEQUENCE) argument_error(L, 2, "expected a sequence");
  if (plan->has_module_pass && (runner->root.child_count != 1 || !runner->root.children->pass))
    argument_error(L, 2, "a module pass needs a plan of its own");
  lua_settop(L, object);
  report_size(L, object, runner->arena.reserved);
  return 1;
}

typedef struct Run {
  Plan *plan;
  Function **functions;
  bool *changed;
  uint32_t count, jobs;
  bool has_changed_module;
} Run;

static void run_guarded(void *state) {
  Run *run = state;
  if (run->plan->has_module_pass)
    run->has_changed_module = runner_run_module(&run->plan->runner);
  else
    runner_run(&run->plan->runner, run->functions, run->changed, run->count, run->jobs);
}

static void apply_requests(void *module) { module_apply_requests(module); }

static void lock_for_run(lua_State *L, Plan *plan, int index) {
  lua_getiuservalue(L, index, USER_VALUE_FREE);
  caller_attach(plan->hooks.callers, L, call_context(L));
  call_context(L)->locks++;
  mentions_forget(call_context(L));
}

static void unlock_after_run(Plan *plan) {
  Context *context = plan->hooks.callers->context;
  context->locks--;
  context->epoch++;
  hooks_stop_workers(&plan->hooks);
}

// A hook's own error, if there was one, rather than its echo.
static int raise_failure(lua_State *L, const Plan *plan, const Error *error) {
  const Caller *caller = plan ? plan->hooks.callers : NULL;
  if (caller && caller->has_failed)
    lua_rawgeti(L, caller->kept, KEPT_ERROR);
  else
    lua_pushstring(L, error->message);
  return lua_error(L);
}

// The plan is at index 1.
static bool try_to_execute(lua_State *L, Run *run, Error *error) {
  Context *context = call_context(L);
  Plan *plan = run->plan;
  lock_for_run(L, plan, 1);
  bool succeeded = guarded(run_guarded, run, error);
  unlock_after_run(plan);
  if (succeeded) return true;
  context->edits++;
  // The functions that were finished may call what they have asked the module to declare.
  Error later_error;
  context->is_broken |=
      error->kind != ERROR_INPUT || plan->runner.is_damaged || !guarded(apply_requests, context->module, &later_error);
  return false;
}

// Takes each definition of a list once. An earlier pass may have erased some.
static void collect_functions(lua_State *L, int list, Run *run) {
  uint32_t length = check_list(L, list);
  run->functions = (Function **)lua_newuserdatauv(L, length * (sizeof(Function *) + sizeof(bool)), 0);
  run->changed = memset((void *)(run->functions + length), 0, length);
  uint64_t *seen =
      length > 1 ? NEW_ARRAY(call_scratch(L), uint64_t, bitset_words(call_module(L)->global_id_limit)) : NULL;
  for (uint32_t i = 0; i < length; i++) {
    lua_rawgeti(L, list, (lua_Integer)i + 1);
    const Value *value = peek_value(L, -1);
    Function *function = value ? as_function(value) : NULL;
    if (!function) argument_mismatch(L, -1, "function of a module");
    lua_pop(L, 1);
    if (function->is_erased || !function_is_defined(function) || (seen && bitset_has(seen, function->id))) continue;
    if (seen) bitset_add(seen, function->id);
    require_valid(L, function);
    run->functions[run->count++] = function;
  }
}

// plan:run(functions, jobs) gives those that changed. For a module pass, plan:run() gives whether anything did.
static int run_plan(lua_State *L) {
  Run run = {.plan = check_object(L, 1, &plan_class)};
  run.jobs = lua_isnoneornil(L, 3) ? 0 : (uint32_t)check_integer_in(L, 3, 0, MAX_JOBS);
  require_editable(L);
  if (run.plan->has_module_pass || run.plan->reads_callees) require_valid(L, NULL);
  if (!run.plan->has_module_pass) collect_functions(L, 2, &run);
  Error error;
  if (!try_to_execute(L, &run, &error)) return raise_failure(L, run.plan, &error);
  report_module_size(L);
  call_context(L)->edits += run.has_changed_module;
  if (run.plan->has_module_pass) return return_boolean(L, run.has_changed_module);
  uint32_t changed_count = 0;
  for (uint32_t i = 0; i < run.count; i++)
    if (run.changed[i]) run.functions[changed_count++] = run.functions[i];
  call_context(L)->edits += changed_count;
  push_values(L, (const void *)run.functions, changed_count);
  return 1;
}

// plan:size_after(f) gives the number of instructions that the plan would leave in a function, or nil if that cannot be
// copied. It runs on a copy, which is then removed with whatever was declared for it.
static int get_size_after(lua_State *L) {
  Plan *plan = check_object(L, 1, &plan_class);
  Function *source = check_definition(L, 2);
  if (plan->has_module_pass) argument_error(L, 1, "expected a plan of function passes");
  require_editable(L);
  require_valid(L, plan->reads_callees ? NULL : source);
  Module *module = call_module(L);
  const Global *last = module->functions.last;
  Function *copy = clone_function(source, TEXT("moonpass.trial"), &(ValueMap){.arena = call_scratch(L)});
  if (!copy) return 0;
  copy->name = source->name; // For the hooks. Only the spelling has to differ.
  Run run = {.plan = plan, .functions = &copy, .changed = &(bool){false}, .count = 1, .jobs = 1};
  Error error;
  bool succeeded = try_to_execute(L, &run, &error);
  while (module->functions.last != last) module_remove(module, module->functions.last);
  if (!succeeded) return raise_failure(L, plan, &error);
  report_module_size(L);
  return return_integer(L, function_size(copy));
}

typedef struct Streaming {
  lua_State *L;
  Plan *plan;            // NULL unless the bodies are being streamed.
  bool has_script_error; // It is at the top of the stack.
} Streaming;

// No Lua error may unwind through the reader, so the script is called protected, and the rest allocates nothing in Lua.
static bool start_streaming(void *state, uint32_t jobs) {
  Streaming *streaming = state;
  lua_State *L = streaming->L;
  lua_pushvalue(L, 3);
  push_module(L);
  streaming->has_script_error = call_lua(L, 1, 1, 0) != LUA_OK;
  if (streaming->has_script_error) fail(ERROR_INPUT, "the pipeline cannot run");
  ObjectHeader *header = to_header(L, -1);
  if (!header || header->class != &plan_class || header->context != call_context(L)) return false;
  Plan *plan = contents_of(header);
  if (plan->runner.root.needs_calling_thread) return false;
  runner_prepare(&plan->runner, jobs);
  lock_for_run(L, plan, -1);
  streaming->plan = plan;
  return true;
}

static void prepare_job(void *state, uint32_t job) {
  Plan *plan = ((Streaming *)state)->plan;
  hooks_start_worker(&plan->hooks, plan->runner.module, job);
}

static void transform_bodies(void *state, Function *const *functions, uint32_t count, uint32_t job) {
  runner_run_batch(&((Streaming *)state)->plan->runner, functions, count, job);
}

// stream(path, options, make_plan, output) reads a file, and gives the module and whether it was streamed: that is, if
// the plan that `make_plan(module)` gave can run on any thread, whether each body was read, optimized, printed and
// freed in turn. Such a module can only be written to `output`, and no script may keep a handle into it.
static int stream_file(lua_State *L) {
  lua_settop(L, 4);
  luaL_checkstack(L, 3 * LUA_MINSTACK, NULL);
  Streaming streaming = {.L = L};
  BodyStream stream = {start_streaming, prepare_job, transform_bodies, &streaming, check_c_string(L, 4)};
  Error error;
  bool succeeded = push_module_from_file(L, &stream, &error);
  if (streaming.plan) unlock_after_run(streaming.plan);
  if (streaming.has_script_error) return lua_error(L);
  report_module_size(L);
  if (!succeeded) return raise_failure(L, streaming.plan, &error);
  push_module(L);
  lua_pushboolean(L, streaming.plan != NULL);
  return 2;
}

static int end_stream(lua_State *L) {
  drop_early_output(check_module(L, 1));
  return 0;
}

static void set_total(lua_State *L, const Runner *runner, const Step *step, uint32_t number, const char *name) {
  lua_pushinteger(L, (lua_Integer)runner_total(runner, step, number));
  lua_setfield(L, -2, name);
}

static void push_tally(lua_State *L, const Runner *runner, const Step *step) {
  static const char *const names[TALLY_COUNTERS] = {"nanoseconds", "runs", "changes", "unsettled"};
  luaL_checkstack(L, 4, NULL);
  lua_createtable(L, (int)step->child_count, TALLY_COUNTERS + 1);
  for (uint32_t i = 0; i < TALLY_COUNTERS; i++) set_total(L, runner, step, i, names[i]);
  lua_newtable(L);
  const char *const *counters = step->pass ? step->pass->counters : NULL;
  for (uint32_t i = 0; counters && counters[i]; i++) set_total(L, runner, step, TALLY_COUNTERS + i, counters[i]);
  lua_setfield(L, -2, "counters");
  for (uint32_t i = 0; i < step->child_count; i++) {
    push_tally(L, runner, &step->children[i]);
    lua_rawseti(L, -2, (lua_Integer)i + 1);
  }
}

// A tree of the plan's shape, and whether an optnone function was left alone.
static int get_tallies(lua_State *L) {
  Plan *plan = check_object(L, 1, &plan_class);
  require_editable(L);
  push_tally(L, &plan->runner, &plan->runner.root);
  lua_pushboolean(L, plan->runner.has_skipped_optnone);
  return 2;
}

static int get_pass_scope(lua_State *L) {
  return return_string(L, check_pass(L, 1)->is_module_pass ? "module" : "function");
}

// What is wrong with Lua's edits to a module or a function, or nil. Given true, it looks only at a module's bodies.
static int get_problem_in_edits(lua_State *L) {
  bool is_for_bodies = lua_toboolean(L, 2);
  if (!test_object(L, 1, &module_class)) return !verify_edits(L, check_function(L, 1));
  return !verify_edits(L, NULL) || (!is_for_bodies && !verify_globals(L));
}

static int get_edit_count(lua_State *L) {
  check_module(L, 1);
  return return_integer(L, call_context(L)->edits);
}

static int read_clock(lua_State *L) { return return_integer(L, nanoseconds_now()); }

static const luaL_Reg plan_methods[] = {
    {"run", run_plan}, {"size_after", get_size_after}, {"tallies", get_tallies}, {NULL, NULL}};
static const Class plan_class = {.name = "plan", .methods = plan_methods, .release = release_plan};

void open_plans(lua_State *L) {
  static const luaL_Reg functions[] = {{"plan", create_plan},
                                       {"stream", stream_file},
                                       {"end_stream", end_stream},
                                       {"pass_scope", get_pass_scope},
                                       {"problem_in_edits", get_problem_in_edits},
                                       {"edit_count", get_edit_count},
                                       {"nanoseconds", read_clock},
                                       {NULL, NULL}};
  add_functions(L, functions);
}
