// Joins libFuzzer to a Lua state that has the sanitized core. The script that MOONPASS_FUZZ_TARGET names returns a
// table whose `try` takes each input; an error from it is a finding. Its `mutate`, if any, replaces libFuzzer's.
#include <lauxlib.h>
#include <lua.h>
#include <lualib.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

int luaopen_moonpass_core(lua_State *L);
int LLVMFuzzerInitialize(int *argument_count, char ***arguments);
int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size);
size_t LLVMFuzzerCustomMutator(uint8_t *bytes, size_t size, size_t capacity, unsigned seed);
size_t LLVMFuzzerMutate(uint8_t *bytes, size_t size, size_t capacity);

enum { TRACEBACK = 1, TARGET };

// libFuzzer's callbacks take no state.
static lua_State *state;

// libFuzzer takes these as coverage, which lets it steer through code that is written in Lua.
__attribute__((section("__libfuzzer_extra_counters"))) static uint8_t line_counters[1 << 15];

// A function is told from others by its first and last lines, which unlike its address are the same in every run.
static void count_line(lua_State *L, lua_Debug *place) {
  lua_getinfo(L, "S", place);
  uint32_t function = (uint32_t)place->linedefined * 40503U + (uint32_t)place->lastlinedefined * 9973U;
  line_counters[(function + (uint32_t)place->currentline) % sizeof line_counters] = 1;
}

static int add_traceback(lua_State *L) {
  luaL_traceback(L, L, luaL_tolstring(L, 1, NULL), 1);
  return 1;
}

static void require_success(int status) {
  if (status == LUA_OK) return;
  (void)fprintf(stderr, "FINDING: %s\n", lua_tostring(state, -1));
  abort();
}

int LLVMFuzzerInitialize(int *argument_count, char ***arguments) {
  (void)argument_count, (void)arguments;
  state = luaL_newstate();
  luaL_openlibs(state);
  luaL_requiref(state, "moonpass.core", luaopen_moonpass_core, 0);
  lua_settop(state, 0);
  lua_pushcfunction(state, add_traceback);
  require_success(luaL_loadfile(state, getenv("MOONPASS_FUZZ_TARGET")));
  require_success(lua_pcall(state, 0, 1, TRACEBACK));
  return 0;
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size) {
  lua_getfield(state, TARGET, "covers_lua");
  lua_sethook(state, count_line, lua_toboolean(state, -1) ? LUA_MASKLINE : 0, 0);
  lua_getfield(state, TARGET, "try");
  lua_pushlstring(state, (const char *)bytes, size);
  require_success(lua_pcall(state, 1, 0, TRACEBACK));
  lua_sethook(state, NULL, 0, 0);
  lua_settop(state, TARGET);
  return 0;
}

size_t LLVMFuzzerCustomMutator(uint8_t *bytes, size_t size, size_t capacity, unsigned seed) {
  size_t length = 0;
  const char *mutant = NULL;
  if (lua_getfield(state, TARGET, "mutate") == LUA_TFUNCTION) {
    lua_pushlstring(state, (const char *)bytes, size);
    lua_pushinteger(state, seed);
    require_success(lua_pcall(state, 2, 1, TRACEBACK));
    mutant = lua_tolstring(state, -1, &length);
  }
  if (mutant && length <= capacity)
    memcpy(bytes, mutant, length);
  else
    length = LLVMFuzzerMutate(bytes, size, capacity);
  lua_settop(state, TARGET);
  return length;
}
