// Whether a Lua function can keep its argument after it returns.
#pragma once

#include "binding/caller.h"

enum { MAX_PREMISES = 16 };

// That an upvalue of a function, or a field of a table, still has a value. Its holder, the field's name and the value
// are kept by a caller, under three keys in a row.
typedef struct Premise {
  const void *holder, *name, *value;
  int upvalue; // 0 for a field.
  int key;
} Premise;

typedef struct Premises {
  Premise items[MAX_PREMISES];
  uint32_t count;
} Premises;

// False if the function at `index` only reads fields of its first argument, and passes it only to functions that do
// likewise. That lasts for as long as the premises hold, which say where it finds those functions.
bool may_keep_argument(lua_State *L, int index, Caller *caller, Premises *premises);
// It allocates nothing.
bool premises_hold(const Premises *premises, const Caller *caller);
