// Compiling would be a quarter of a short script's time. So `require` takes a module from the command's bundle, or from
// the bytecode that is installed beside the file that it would find. The latter never hides an edit to that file.
#include "binding/bytecode.h"

#include <lauxlib.h>
#include <sys/stat.h>

#include "support/base.h"

static bool is_up_to_date(const char *bytecode, const char *source) {
  struct stat made, written;
  if (stat(bytecode, &made) != 0 || stat(source, &written) != 0) return false;
  if (made.st_mtim.tv_sec != written.st_mtim.tv_sec) return made.st_mtim.tv_sec > written.st_mtim.tv_sec;
  return made.st_mtim.tv_nsec >= written.st_mtim.tv_nsec;
}

// A module finds the files beside it by the name of its chunk, which is wrong once the folder has been moved.
static bool is_named(lua_State *L, const char *source) {
  lua_Debug chunk;
  lua_pushvalue(L, -1);
  return lua_getinfo(L, ">S", &chunk) && chunk.source[0] == '@' && strcmp(chunk.source + 1, source) == 0;
}

// Its upvalues are `package` and the bundle. Without a result, the next searcher goes on.
static int search_bytecode(lua_State *L) {
  const char *name = luaL_checkstring(L, 1);
  for (const Chunk *chunk = lua_touserdata(L, lua_upvalueindex(2)); chunk && chunk->name; chunk++)
    if (strcmp(chunk->name, name) == 0)
      return luaL_loadbufferx(L, (const char *)chunk->bytes, chunk->length, name, "b") == LUA_OK ? 1 : lua_error(L);
  if (!text_starts_with(text_of(name), TEXT("moonpass."))) return 0;
  lua_getfield(L, lua_upvalueindex(1), "searchpath");
  lua_pushvalue(L, 1);
  lua_getfield(L, lua_upvalueindex(1), "path");
  lua_call(L, 2, 1);
  const char *source = lua_tostring(L, -1), *bytecode = source ? lua_pushfstring(L, "%sc", source) : NULL;
  if (!bytecode || !is_up_to_date(bytecode, source)) return 0;
  if (luaL_loadfilex(L, bytecode, "b") != LUA_OK || !is_named(L, source)) return 0;
  lua_pushstring(L, source);
  return 2;
}

const Chunk *bundle_of(lua_State *L) {
  const Chunk *bundle =
      lua_getfield(L, LUA_REGISTRYINDEX, BUNDLE_KEY) == LUA_TLIGHTUSERDATA ? lua_touserdata(L, -1) : NULL;
  lua_pop(L, 1);
  return bundle;
}

void prefer_bytecode(lua_State *L, const Chunk *bundle) {
  lua_getfield(L, LUA_REGISTRYINDEX, LUA_LOADED_TABLE);
  if (lua_getfield(L, -1, "package") != LUA_TTABLE || lua_getfield(L, -1, "searchers") != LUA_TTABLE) return;
  for (lua_Integer place = (lua_Integer)lua_rawlen(L, -1); place >= 2; place--) {
    lua_rawgeti(L, -1, place);
    lua_rawseti(L, -2, place + 1);
  }
  lua_pushvalue(L, -2);
  lua_pushlightuserdata(L, (void *)bundle);
  lua_pushcclosure(L, search_bytecode, 2);
  lua_rawseti(L, -2, 2);
}
