// Marks each line of moonpass's Lua that runs, in any process that requires this module. The marks for a source file
// are a byte for each line, in a file under $MOONPASS_COVERAGE that all processes map, so none has to end in order.
#include <fcntl.h>
#include <lauxlib.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

enum { MAX_LINES = 4096 };

// NULL for a source that is not moonpass's.
static char *map_marks(lua_State *L, const char *source) {
  static const char home[] = "/lua/5.4/moonpass/";
  const char *name = source[0] == '@' ? strstr(source, home) : NULL;
  if (!name) return NULL;
  name = luaL_gsub(L, name + strlen(home), "/", ".");
  int file = open(lua_pushfstring(L, "%s/%s", getenv("MOONPASS_COVERAGE"), name), O_RDWR | O_CREAT, 0666);
  lua_pop(L, 2);
  if (file < 0) return NULL;
  void *marks = ftruncate(file, MAX_LINES) ? MAP_FAILED : mmap(NULL, MAX_LINES, PROT_WRITE, MAP_SHARED, file, 0);
  close(file);
  return marks == MAP_FAILED ? NULL : marks;
}

static void mark_line(lua_State *L, lua_Debug *event) {
  lua_getinfo(L, "S", event);
  if (event->source[0] != '@') return;
  if (lua_getfield(L, LUA_REGISTRYINDEX, event->source) == LUA_TNIL) {
    lua_pushlightuserdata(L, map_marks(L, event->source));
    lua_copy(L, -1, -2);
    lua_setfield(L, LUA_REGISTRYINDEX, event->source);
  }
  char *marks = lua_touserdata(L, -1);
  if (marks && event->currentline > 0 && event->currentline < MAX_LINES) marks[event->currentline] = 1;
  lua_pop(L, 1);
}

int luaopen_lines(lua_State *L) {
  lua_sethook(L, mark_line, LUA_MASKLINE, 0);
  return 0;
}
