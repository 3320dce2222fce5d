// The command: a Lua interpreter for one script. lua5.4 itself would first load readline, which with the reading of
// the script takes a tenth of a short run.
#include <lauxlib.h>
#include <lualib.h>
#include <malloc.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>

#include "binding/bundle.h"

extern const Chunk bundled_script, bundled_modules[];

enum { HEAP_STEP_BYTES = 4 << 20 };

// A signal handler can reach nothing else.
static lua_State *state;

static void raise_interruption(lua_State *L, lua_Debug *event) {
  (void)event;
  lua_sethook(L, NULL, 0, 0);
  luaL_error(L, "interrupted!");
}

// The first Ctrl-C is an error, so that temporary files are removed. The second kills.
static void on_interrupt(int number) {
  (void)number;
  // NOLINTNEXTLINE(bugprone-signal-handler): Lua allows this one call in a handler.
  lua_sethook(state, raise_interruption, LUA_MASKCALL | LUA_MASKRET | LUA_MASKCOUNT, 1);
}

static int run_script(lua_State *L) {
  char *const *words = (char *const *)lua_touserdata(L, 1);
  lua_gc(L, LUA_GCSTOP);
  luaL_openlibs(L);
  lua_newtable(L);
  for (lua_Integer index = 0; words[index]; index++) {
    lua_pushstring(L, words[index]);
    lua_rawseti(L, -2, index);
  }
  lua_setglobal(L, "arg");
  lua_pushlightuserdata(L, (void *)bundled_modules);
  lua_setfield(L, LUA_REGISTRYINDEX, BUNDLE_KEY);
  if (luaL_loadbufferx(L, (const char *)bundled_script.bytes, bundled_script.length, bundled_script.name, "b") !=
      LUA_OK)
    return lua_error(L);
  lua_gc(L, LUA_GCRESTART);
  sigaction(SIGINT, &(struct sigaction){.sa_handler = on_interrupt, .sa_flags = (int)SA_RESETHAND}, NULL);
  lua_call(L, 0, 0);
  return 0;
}

// The script exits by itself, so only a failure to start comes back here.
int main(int count, char **words) {
  (void)count;
  // A second thread's heap would otherwise grow by a page at a time, each with a system call.
  mallopt(M_TOP_PAD, HEAP_STEP_BYTES);
  state = luaL_newstate();
  if (state) {
    lua_pushcfunction(state, run_script);
    lua_pushlightuserdata(state, (void *)words);
    lua_pcall(state, 1, 0, 0);
  }
  (void)fprintf(stderr, "moonpass: error: %s\n", state ? luaL_tolstring(state, -1, NULL) : "out of memory");
  return EXIT_FAILURE;
}
