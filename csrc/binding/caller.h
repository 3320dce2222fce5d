// Calls from a running pass into Lua. An error never unwinds through the pass: the caller keeps it, refuses further
// calls, and the run raises it once the pass has ended.
#pragma once

#include "binding/context.h"
#include "ir/builder.h"
#include "transform/pass.h"

// One Lua state's side of a run.
typedef struct Caller {
  lua_State *L; // NULL for a worker that has not been needed yet.
  Context *context;
  int kept, handler; // Places in the stack of `L`: the table of kept values, and the message handler.
  int kept_count;
  bool has_failed; // The error is then the kept value KEPT_ERROR.
} Caller;

enum { KEPT_ERROR = 1 };

// Starts or resumes a caller in the running C function, with the table of kept values at the top of the stack.
void caller_attach(Caller *caller, lua_State *L, Context *context);
// Calls the function below the arguments at the top of the stack. If it fails, there are no results.
bool caller_call(Caller *caller, int argument_count, int result_count);

// Pops a value and keeps it for as long as the passes may run. Returns its key.
int caller_keep(Caller *caller, lua_State *L);
// For the body of `caller_run`.
void push_kept(lua_State *L, int key);

// Runs `body` protected, with the trap set, the run's module as the call's, and the IR read-only. It may push handles,
// use `call_script` and raise. Returns false if this or an earlier call failed.
bool caller_run(Caller *caller, void (*body)(lua_State *L, void *state), void *state);
// `lua_call` for such a body.
void call_script(lua_State *L, int argument_count, int result_count);
// For such a body: pushes a copy of a builder that adds plain instructions, although the IR is read-only, until the
// body returns.
void push_lent_builder(lua_State *L, const Builder *builder);

// The value of an OPTION_RULES, once for each run of a pipeline; the call's module is the one to be optimized. The
// value at `index` is kept. Set `*calls_lua` if the program uses `caller`, so that it stays on the calling thread.
struct RuleProgram *check_rule_program(lua_State *L, int index, Caller *caller, bool *calls_lua);
