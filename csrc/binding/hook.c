// A hook may be asked about every fourth instruction, so asking allocates nothing: one record shows each candidate in
// turn. Only a function that may keep its records is given copies.
#include "binding/hook.h"

#include <lualib.h>

#include "binding/areas.h"
#include "binding/escape.h"
#include "binding/record.h"

// A hook in one Lua state. Its record is kept under the key after the function's.
typedef struct LoadedHook {
  int key; // 0 until it is loaded.
  Record *record;
} LoadedHook;

typedef struct LuaHook {
  Hook hook;
  Hooks *hooks;
  const RecordType *type;
  const char *module_name;
  Premises premises; // On which it keeps no record.
  LoadedHook loaded[MAX_JOBS];
  struct LuaHook *next;
} LuaHook;

// Takes the function from the top of the stack. The table of kept values is at `kept`.
static void load_hook(lua_State *L, LuaHook *hook, uint32_t job, int kept) {
  Caller *caller = &hook->hooks->callers[job];
  lua_rawseti(L, kept, ++caller->kept_count);
  int key = caller->kept_count;
  Record *record = push_record(L, hook->type);
  lua_rawseti(L, kept, ++caller->kept_count);
  hook->loaded[job] = (LoadedHook){key, record};
}

typedef struct WorkerStart {
  LuaHook *hook;
  Module *module;
  uint32_t job;
} WorkerStart;

// Returns the table of kept values.
static int open_worker(lua_State *L) {
  const WorkerStart *start = lua_touserdata(L, 1);
  Hooks *hooks = start->hook->hooks;
  luaL_openlibs(L);
  lua_getglobal(L, "package");
  lua_pushstring(L, hooks->path);
  lua_setfield(L, -2, "path");
  lua_pushstring(L, hooks->cpath);
  lua_setfield(L, -2, "cpath");
  luaL_requiref(L, "moonpass.core", luaopen_moonpass_core, false);
  binding_enter(registered_binding(L), L, NULL);
  prefer_bytecode(L, hooks->bundle);
  lua_createtable(L, KEPT_ERROR, 1);
  hooks->callers[start->job].context = push_borrowed_module(L, start->module);
  lua_setfield(L, -2, "module");
  return 1;
}

static void start_worker(WorkerStart *start) {
  Caller *caller = &start->hook->hooks->callers[start->job];
  lua_State *L = caller->L = luaL_newstate();
  if (!L) fail_out_of_memory();
  lua_pushcfunction(L, open_worker);
  lua_pushlightuserdata(L, start);
  Trap trap = trap_swap((Trap){0});
  int status = lua_checkstack(L, 2 * LUA_MINSTACK) ? lua_pcall(L, 1, 1, 0) : LUA_ERRMEM;
  trap_swap(trap);
  if (status != LUA_OK) fail_out_of_memory();
  caller_attach(caller, L, caller->context);
}

static void require_module(lua_State *L, const char *name) {
  lua_getglobal(L, "require");
  lua_pushstring(L, name);
  call_script(L, 1, 1);
}

static void require_policy(lua_State *L, void *state) {
  const WorkerStart *start = state;
  require_module(L, "moonpass.methods");
  require_module(L, start->hook->module_name);
  if (!lua_isfunction(L, -1)) luaL_error(L, "the module '%s' does not return a function", start->hook->module_name);
  load_hook(L, start->hook, start->job, 1);
}

static bool load_on_worker(LuaHook *hook, Module *module, uint32_t job) {
  WorkerStart start = {hook, module, job};
  Caller *caller = &hook->hooks->callers[job];
  if (!caller->L) start_worker(&start);
  return caller_run(caller, require_policy, &start);
}

static bool ask(Hook *base, Function *function, void *data) {
  LuaHook *hook = (LuaHook *)base;
  uint32_t job = function->worker->job;
  Caller *caller = &hook->hooks->callers[job];
  const LoadedHook *loaded = &hook->loaded[job];
  if (UNLIKELY(caller->has_failed || (!loaded->key && !load_on_worker(hook, module_of(&function->value), job))))
    return false;

  Record *record = loaded->record;
  lua_State *L = caller->L;
  lua_rawgeti(L, caller->kept, loaded->key);
  lua_rawgeti(L, caller->kept, (lua_Integer)loaded->key + 1);
  record->data = data;
  caller->context->confined_to = hook->module_name ? function : NULL;
  bool has_answered = caller_call(caller, 1, 1);
  caller->context->confined_to = NULL;
  record->data = NULL;
  if (!has_answered) return false;
  bool answer = lua_toboolean(L, -1);
  lua_pop(L, 1);
  return answer;
}

typedef struct Question {
  const LuaHook *hook;
  void *data;
  bool answer;
} Question;

static void put_question(lua_State *L, void *state) {
  Question *question = state;
  push_kept(L, question->hook->loaded[0].key);
  push_kept(L, question->hook->loaded[0].key + 1);
  replace_by_record_copy(L, question->data);
  call_script(L, 1, 1);
  question->answer = lua_toboolean(L, -1);
}

// Such a hook is not a named module, so it runs on the calling thread.
static bool ask_with_copy(Hook *base, Function *function, void *data) {
  LuaHook *hook = (LuaHook *)base;
  Question question = {hook, data, false};
  return caller_run(&hook->hooks->callers[function->worker->job], put_question, &question) && question.answer;
}

static void give_lent_record(lua_State *L, void *state) {
  const Question *question = state;
  push_kept(L, question->hook->loaded[0].key + 1);
  record_become_copy(L, question->data);
}

// A script may assign to a callee's variable at any time, and the new function may have kept the record.
static bool ask_and_watch_callees(Hook *base, Function *function, void *data) {
  LuaHook *hook = (LuaHook *)base;
  Caller *caller = &hook->hooks->callers[function->worker->job];
  bool answer = ask(base, function, data);
  if (LIKELY(premises_hold(&hook->premises, caller))) return answer;
  base->ask = ask_with_copy;
  return caller_run(caller, give_lent_record, &(Question){hook, data, false}) && answer;
}

Hook *hook_create(lua_State *L, Arena *arena, Hooks *hooks, int index, const RecordType *type,
                  const char *module_name) {
  LuaHook *hook = NEW(arena, LuaHook);
  *hook = (LuaHook){.hook = {ask}, .hooks = hooks, .type = type, .module_name = module_name, .next = hooks->first};
  if (!module_name && may_keep_argument(L, index, hooks->callers, &hook->premises))
    hook->hook.ask = ask_with_copy;
  else if (hook->premises.count)
    hook->hook.ask = ask_and_watch_callees;
  hooks->first = hook;
  lua_pushvalue(L, index);
  load_hook(L, hook, 0, hooks->callers[0].kept);
  return &hook->hook;
}

void hooks_start_worker(Hooks *hooks, Module *module, uint32_t job) {
  for (LuaHook *hook = hooks->first; hook; hook = hook->next) load_on_worker(hook, module, job);
}

void hooks_check(void *hooks, uint32_t job) {
  const Caller *caller = &((Hooks *)hooks)->callers[job];
  // Memory ran out, or an invariant broke, inside something that the script called.
  if (UNLIKELY(caller->context && caller->context->is_broken)) fail(ERROR_INTERNAL, "a hook left the IR unusable");
  if (LIKELY(!caller->has_failed)) return;
  bool is_string = lua_rawgeti(caller->L, caller->kept, KEPT_ERROR) == LUA_TSTRING;
  const char *message = is_string ? lua_tostring(caller->L, -1) : "a policy raised an error that is not a string";
  lua_pop(caller->L, 1);
  fail(ERROR_INPUT, "%s", message);
}

void hooks_stop_workers(Hooks *hooks) {
  for (uint32_t job = 1; job < MAX_JOBS; job++) {
    if (!hooks->callers[job].L) continue;
    lua_close(hooks->callers[job].L);
    hooks->callers[job] = (Caller){0};
    for (LuaHook *hook = hooks->first; hook; hook = hook->next) hook->loaded[job] = (LoadedHook){0};
  }
}
