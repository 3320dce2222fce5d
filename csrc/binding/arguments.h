// Checks of plain Lua arguments. An index may also be that of a value that was pushed from a table.
#pragma once

#include "binding/object.h"

// Raises "bad argument #N to 'f' (...)", or the message alone if the value is not itself an argument.
_Noreturn void argument_error(lua_State *L, int index, const char *format, ...) PRINTF_LIKE(3, 4);
// "expected WHAT, got KIND".
_Noreturn void argument_mismatch(lua_State *L, int index, const char *expected);
// For a message that names a file and a place in it, so that the script's own place is not put before it.
int raise_diagnosis(lua_State *L, const Error *error);
// Raises "unknown WHAT 'name'; did you mean ...?". The known names are the keys of the table at the top of the stack.
_Noreturn void unknown_name(lua_State *L, const char *what, const char *name);
// Pushes that message instead.
void push_unknown_name(lua_State *L, const char *what, const char *name);

// A string, not a number. It lasts while the Lua value does.
Text check_text(lua_State *L, int index);
// Empty for none or nil.
Text optional_text(lua_State *L, int index);
// A string without NUL, for a path.
const char *check_c_string(lua_State *L, int index);
bool check_boolean(lua_State *L, int index);
lua_Integer check_integer_in(lua_State *L, int index, lua_Integer least, lua_Integer most);
// A 1-based index into `count` items, as a 0-based one.
uint32_t check_position(lua_State *L, int index, uint64_t count);
// The position of a string among `count` names, of which NULL and empty ones are skipped.
uint32_t check_choice(lua_State *L, int index, const char *what, const char *const *names, uint32_t count);
// A power of two, as its logarithm.
uint8_t check_alignment(lua_State *L, int index);
// The length of a table.
uint32_t check_list(lua_State *L, int index);

// Nil, or a table whose every key is among `names`, which ends with NULL.
void check_options(lua_State *L, int index, const char *const *names);
// Pushes an option and returns its index in the stack, or returns 0 and pushes nothing if it is absent.
int push_option(lua_State *L, int options, const char *name);
// An option that is a count, or `fallback` if it is absent.
uint64_t count_option(lua_State *L, int options, const char *name, uint64_t fallback);
