// Nothing here allocates outside a protected call once the pass has started, since a Lua error would unwind through it.
#include "binding/caller.h"

static int add_traceback(lua_State *L) {
  if (lua_type(L, 1) == LUA_TSTRING && !strstr(lua_tostring(L, 1), "\nstack traceback:"))
    luaL_traceback(L, L, lua_tostring(L, 1), 1);
  return 1;
}

void caller_attach(Caller *caller, lua_State *L, Context *context) {
  luaL_checkstack(L, LUA_MINSTACK, NULL);
  caller->L = L;
  caller->context = context;
  caller->kept = lua_gettop(L);
  caller->kept_count = MAX(caller->kept_count, KEPT_ERROR);
  caller->has_failed = false;
  lua_pushboolean(L, false); // Makes room for an error.
  lua_rawseti(L, caller->kept, KEPT_ERROR);
  lua_pushcfunction(L, add_traceback);
  caller->handler = lua_gettop(L);
}

int caller_keep(Caller *caller, lua_State *L) {
  lua_rawseti(L, caller->kept, ++caller->kept_count);
  return caller->kept_count;
}

// A protected body has a frame of its own, with the table of kept values first.
void push_kept(lua_State *L, int key) { lua_rawgeti(L, 1, key); }

bool caller_call(Caller *caller, int argument_count, int result_count) {
  Context *context = caller->context;
  context->epoch++;
  int status = binding_call(context->binding, caller->L, argument_count, result_count, caller->handler);
  context->epoch++;
  if (LIKELY(status == LUA_OK)) return true;
  lua_rawseti(caller->L, caller->kept, KEPT_ERROR);
  caller->has_failed = true;
  return false;
}

typedef struct Body {
  void (*run)(lua_State *L, void *state);
  void *state;
  Context *context;
} Body;

static int run_body(lua_State *L) {
  const Body *body = lua_touserdata(L, 2);
  binding_enter(body->context->binding, L, body->context); // A debugger's hook may have used another module just now.
  body->run(L, body->state);
  return 0;
}

bool caller_run(Caller *caller, void (*body)(lua_State *L, void *state), void *state) {
  if (caller->has_failed) return false;
  Body call = {body, state, caller->context};
  lua_pushcfunction(caller->L, run_body);
  lua_pushvalue(caller->L, caller->kept);
  lua_pushlightuserdata(caller->L, &call);
  return caller_call(caller, 2, 0);
}

void call_script(lua_State *L, int argument_count, int result_count) {
  const Body *body = lua_touserdata(L, 2);
  lua_call(L, argument_count, result_count);
  binding_enter(body->context->binding, L, body->context);
}
