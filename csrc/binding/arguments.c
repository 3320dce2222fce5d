// Checks of plain Lua arguments, and the wording of their errors.
#include "binding/arguments.h"

#include <stdarg.h>
#include <stdio.h>

#include "ir/type.h"
#include "support/bits.h"

enum { MAX_COMPARED_LENGTH = 64 };

// Methods and functions have arguments; a metamethod's are no use to the reader, and nor is a table's item.
static bool is_argument(lua_State *L, int index) {
  lua_Debug frame;
  if (index <= 0 || (index > binding_of(L)->argument_limit && !lua_isnone(L, index)) || !lua_getstack(L, 0, &frame))
    return false;
  lua_getinfo(L, "n", &frame);
  return frame.name && strcmp(frame.namewhat, "metamethod") != 0;
}

void argument_error(lua_State *L, int index, const char *format, ...) {
  char message[1024];
  va_list arguments;
  va_start(arguments, format);
  (void)vsnprintf(message, sizeof message, format, arguments);
  va_end(arguments);
  if (is_argument(L, index)) luaL_argerror(L, index, message);
  luaL_error(L, "%s", message);
  __builtin_unreachable();
}

void argument_mismatch(lua_State *L, int index, const char *expected) {
  const char *found = luaL_typename(L, index);
  if (luaL_getmetafield(L, index, "__name") == LUA_TSTRING) found = lua_tostring(L, -1);
  argument_error(L, index, "expected %s, got %s", expected, found);
}

int raise_diagnosis(lua_State *L, const Error *error) {
  lua_pushstring(L, error->message);
  return lua_error(L);
}

// Insertions, deletions, substitutions and swaps of neighbours.
static size_t edit_distance(Text a, Text b) {
  uint8_t cost[MAX_COMPARED_LENGTH + 1][MAX_COMPARED_LENGTH + 1];
  size_t rows = MIN(a.length, MAX_COMPARED_LENGTH), columns = MIN(b.length, MAX_COMPARED_LENGTH);
  for (size_t i = 0; i <= rows; i++) {
    for (size_t j = 0; j <= columns; j++) {
      if (i == 0 || j == 0) {
        cost[i][j] = (uint8_t)(i + j);
        continue;
      }
      int best = MIN(cost[i - 1][j], cost[i][j - 1]) + 1;
      best = MIN(best, cost[i - 1][j - 1] + (a.bytes[i - 1] != b.bytes[j - 1]));
      if (i > 1 && j > 1 && a.bytes[i - 1] == b.bytes[j - 2] && a.bytes[i - 2] == b.bytes[j - 1])
        best = MIN(best, cost[i - 2][j - 2] + 1);
      cost[i][j] = (uint8_t)best;
    }
  }
  return cost[rows][columns];
}

static bool abbreviates(const char *name, const char *known) {
  for (; *name && *known; known++) name += *name == *known;
  return !*name;
}

// People shorten names, so an abbreviation is nearer than its length suggests.
static size_t name_distance(const char *name, const char *known) {
  size_t distance = edit_distance(text_of(name), text_of(known));
  size_t rank = strlen(name) > 2 && abbreviates(name, known) ? MIN(distance, 2) : distance;
  return rank * (MAX_COMPARED_LENGTH + 1) + distance;
}

void push_unknown_name(lua_State *L, const char *what, const char *name) {
  const char *nearest = NULL;
  size_t least = SIZE_MAX;
  luaL_checkstack(L, 4, NULL);
  for (lua_pushnil(L); lua_next(L, -2); lua_pop(L, 1)) {
    if (lua_type(L, -2) != LUA_TSTRING || !lua_toboolean(L, -1)) continue;
    const char *known = lua_tostring(L, -2);
    size_t distance = name_distance(name, known);
    if (nearest && (distance > least || (distance == least && strcmp(known, nearest) > 0))) continue;
    nearest = known;
    least = distance;
  }
  if (nearest)
    lua_pushfstring(L, "unknown %s '%s'; did you mean '%s'?", what, name, nearest);
  else
    lua_pushfstring(L, "unknown %s '%s'; there are none", what, name);
}

void unknown_name(lua_State *L, const char *what, const char *name) {
  push_unknown_name(L, what, name);
  argument_error(L, 0, "%s", lua_tostring(L, -1));
}

Text check_text(lua_State *L, int index) {
  if (lua_type(L, index) != LUA_TSTRING) argument_mismatch(L, index, "string");
  Text text;
  text.bytes = lua_tolstring(L, index, &text.length);
  return text;
}

Text optional_text(lua_State *L, int index) { return lua_isnoneornil(L, index) ? TEXT("") : check_text(L, index); }

const char *check_c_string(lua_State *L, int index) {
  Text text = check_text(L, index);
  if (strlen(text.bytes) != text.length) argument_error(L, index, "the string contains a NUL");
  return text.bytes;
}

bool check_boolean(lua_State *L, int index) {
  if (!lua_isboolean(L, index)) argument_mismatch(L, index, "boolean");
  return lua_toboolean(L, index);
}

lua_Integer check_integer_in(lua_State *L, int index, lua_Integer least, lua_Integer most) {
  int is_integer = 0;
  lua_Integer number = lua_type(L, index) == LUA_TNUMBER ? lua_tointegerx(L, index, &is_integer) : 0;
  if (!is_integer) argument_mismatch(L, index, "integer");
  if (number < least || number > most) argument_error(L, index, "%lld is not in %lld..%lld", number, least, most);
  return number;
}

uint32_t check_position(lua_State *L, int index, uint64_t count) {
  if (count == 0) argument_error(L, index, "no position is valid: the list is empty");
  return (uint32_t)(check_integer_in(L, index, 1, (lua_Integer)MIN(count, UINT32_MAX)) - 1);
}

uint32_t check_choice(lua_State *L, int index, const char *what, const char *const *names, uint32_t count) {
  const char *name = check_c_string(L, index);
  for (uint32_t i = 0; i < count; i++)
    if (names[i] && *names[i] && strcmp(names[i], name) == 0) return i;
  lua_newtable(L);
  for (uint32_t i = 0; i < count; i++) {
    if (!names[i] || !*names[i]) continue;
    lua_pushboolean(L, true);
    lua_setfield(L, -2, names[i]);
  }
  unknown_name(L, what, name);
}

uint8_t check_alignment(lua_State *L, int index) {
  lua_Integer bytes = check_integer_in(L, index, 1, (lua_Integer)1 << MAX_ALIGN_LOG2);
  if (!is_power_of_two((uint128)bytes)) argument_error(L, index, "an alignment must be a power of two");
  return (uint8_t)trailing_zeros((uint128)bytes, 64);
}

uint32_t check_list(lua_State *L, int index) {
  if (!lua_istable(L, index)) argument_mismatch(L, index, "list");
  if (lua_rawlen(L, index) > INT32_MAX) argument_error(L, index, "the list is too long");
  return (uint32_t)lua_rawlen(L, index);
}

void check_options(lua_State *L, int index, const char *const *names) {
  if (lua_isnoneornil(L, index)) return;
  if (!lua_istable(L, index)) argument_mismatch(L, index, "table of options");
  uint32_t count = 0;
  while (names[count]) count++;
  index = lua_absindex(L, index);
  for (lua_pushnil(L); lua_next(L, index); lua_pop(L, 1)) {
    if (lua_type(L, -2) != LUA_TSTRING) argument_error(L, index, "options have names, not positions");
    check_choice(L, -2, "option", names, count);
  }
}

int push_option(lua_State *L, int options, const char *name) {
  if (!lua_istable(L, options)) return 0;
  options = lua_absindex(L, options);
  luaL_checkstack(L, LUA_MINSTACK, NULL);
  lua_pushstring(L, name);
  if (lua_rawget(L, options) != LUA_TNIL) return lua_gettop(L);
  lua_pop(L, 1);
  return 0;
}

uint64_t count_option(lua_State *L, int options, const char *name, uint64_t fallback) {
  int at = push_option(L, options, name);
  if (!at) return fallback;
  uint64_t count = (uint64_t)check_integer_in(L, at, 0, (lua_Integer)1 << 56);
  lua_pop(L, 1);
  return count;
}
