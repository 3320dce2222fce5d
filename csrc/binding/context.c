// A module's handle is an object that holds the Context, whose release frees the module.
#include "binding/context.h"

#include "binding/arguments.h"
#include "binding/handle.h"
#include "binding/incoming.h"
#include "binding/mentions.h"
#include "ir/verify.h"

enum { EDITS_BETWEEN_REPORTS = 4096 };

static void release_context(void *object) {
  Context *context = object;
  arena_free(&context->arena);
  arena_free(&context->mentions_arena);
  arena_free(&context->numbering_arena);
  if (context->module && !context->is_borrowed) module_destroy(context->module);
}

const Class module_class = {
    .name = "module", .release = release_context, .lists = "loop over m:functions() or m:globals()"};

static Context *push_context(lua_State *L) {
  Binding *binding = binding_of(L);
  binding->context = NULL;
  Context *context = push_object(L, &module_class, sizeof *context);
  context->binding = binding;
  return context;
}

// Once the context at the top of the stack has its module.
static void adopt_module(lua_State *L, Context *context) {
  to_header(L, -1)->context = context;
  cache_object(L, context->binding, context->module);
  context->binding->context = context;
}

Module *push_new_module(lua_State *L, Text name) {
  Context *context = push_context(L);
  context->module = module_create(name);
  adopt_module(L, context);
  return context->module;
}

Context *push_borrowed_module(lua_State *L, Module *module) {
  Context *context = push_context(L);
  context->is_borrowed = true;
  context->locks = 1;
  context->module = module;
  adopt_module(L, context);
  return context;
}

void push_module(lua_State *L) {
  const Binding *binding = binding_of(L);
  push_cached(L, binding, binding->context->module);
}

Module *check_module(lua_State *L, int index) { return ((Context *)check_object(L, index, &module_class))->module; }

void context_enter(lua_State *L, Context *context) {
  Binding *binding = context->binding;
  if (binding->context == context) return;
  if (binding->context) luaL_error(L, "a value or type of one module cannot be used in another");
  if (!context->locks) require_alive(L, binding, context); // Whatever has locked it holds it.
  if (context->is_broken) luaL_error(L, "this module cannot be used: an earlier failure left it half changed");
  binding->context = context;
}

FunctionState *function_state(Context *context, Function *function) {
  void **slot = map_slot(&context->arena, &context->states, function->id);
  if (!*slot) {
    FunctionState *state = NEW(&context->arena, FunctionState);
    state->function = function;
    *slot = state;
  }
  return *slot;
}

uint64_t function_version(Context *context, Function *function) {
  return context->epoch + function_state(context, function)->edits;
}

void require_editable(lua_State *L) {
  if (call_context(L)->locks) luaL_error(L, "the IR is read-only while a pass is calling Lua");
}

void note_body_edit(Context *context, Function *function) {
  FunctionState *state = function_state(context, function);
  if (!state->is_listed) PUSH(&context->arena, &context->unverified, state);
  state->is_listed = state->is_unverified = true;
  state->edits++;
  constant_uses_forget(function);
  function->worker = &context->module->workers[0];
}

void begin_edit(lua_State *L, Function *function) {
  Context *context = call_context(L);
  if (context->locks) require_editable(L);
  if (++context->edits % EDITS_BETWEEN_REPORTS == 0) report_module_size(L);
  context->has_unverified_globals = true;
  if (function) {
    note_body_edit(context, function);
    mentions_note_edit(context, (Global *)function);
    return;
  }
  if (context->mentions_epoch == context->epoch) context->mentions_epoch++;
  context->epoch++;
}

void begin_global_edit(lua_State *L, Global *holder) {
  begin_edit(L, NULL);
  mentions_note_edit(call_context(L), holder);
}

void begin_reshaping(lua_State *L, Function *function) {
  begin_edit(L, function);
  function_state(call_context(L), function)->has_loose_ends = true;
}

void require_readable(lua_State *L, const Function *function) {
  const Function *own = call_context(L)->confined_to;
  if (own && own != function)
    luaL_error(L, "a policy that is a named module may run on any thread, so it can read only its own function's body");
}

static void push_problem(lua_State *L, const Function *function, const Problem *problem) {
  push_text(L, function->spelling);
  lua_pushfstring(L, ": %s", problem->message);
  lua_concat(L, 2);
  if (!problem->inst && !problem->block) return;
  lua_pushstring(L, problem->inst ? "\n  " : "\n  in block ");
  if (problem->inst)
    push_definition(L, &problem->inst->value);
  else
    push_reference(L, &problem->block->value);
  lua_concat(L, 3);
}

bool verify_or_explain(lua_State *L, Function *function) {
  Context *context = call_context(L);
  FunctionState *state = function_state(context, function);
  Problem problem = {0};
  bool is_valid =
      (!state->is_unverified || incoming_is_complete(state, &problem)) && verify_function(function, &problem);
  if (!is_valid) {
    push_problem(L, function, &problem);
    return false;
  }
  incoming_forget(state);
  state->is_unverified = state->has_loose_ends = false;
  return true;
}

static bool state_is_valid(lua_State *L, const FunctionState *state) {
  Function *function = state->function;
  return !state->is_unverified || function->is_erased || !function_is_defined(function) ||
         verify_or_explain(L, function);
}

bool verify_edits(lua_State *L, Function *function) {
  Context *context = call_context(L);
  require_readable(L, function);
  if (function) return !context->unverified.count || state_is_valid(L, function_state(context, function));
  for (uint32_t i = 0; i < context->unverified.count; i++)
    if (!state_is_valid(L, context->unverified.items[i])) return false;
  while (context->unverified.count) POP(&context->unverified)->is_listed = false;
  return true;
}

static bool list_is_valid(lua_State *L, GlobalList list) {
  FOR_EACH_GLOBAL(global, list) {
    const char *problem = global_problem(global);
    if (!problem) continue;
    push_text(L, global->spelling);
    lua_pushfstring(L, ": %s", problem);
    lua_concat(L, 2);
    return false;
  }
  return true;
}

bool verify_globals(lua_State *L) {
  Context *context = call_context(L);
  if (!context->has_unverified_globals) return true;
  if (!list_is_valid(L, context->module->functions) || !list_is_valid(L, context->module->variables)) return false;
  context->has_unverified_globals = false;
  return true;
}

void require_valid(lua_State *L, Function *function) {
  if (!verify_edits(L, function)) luaL_error(L, "invalid IR in %s", lua_tostring(L, -1));
}

void require_complete(lua_State *L, Function *function) {
  FunctionState *state = function_state(call_context(L), function);
  if (!state->has_loose_ends) return;
  Problem problem;
  bool is_complete = incoming_is_complete(state, &problem);
  FOR_EACH_BLOCK(block, function) is_complete &= block_terminator(block) != NULL;
  if (!is_complete) require_valid(L, function);
  state->has_loose_ends = false;
}

void report_module_size(lua_State *L) {
  const Context *context = call_context(L);
  push_module(L);
  report_size(L, -1, module_size(context->module) + context->arena.reserved + sizeof(Module));
  lua_pop(L, 1);
}
