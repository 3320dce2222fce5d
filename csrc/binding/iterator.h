// Iterators over values. Each visits those that were there when it was made and have not been erased since, so that no
// edit can derail it.
#pragma once

#include "binding/context.h"

// Gathers values in the call's scratch memory.
typedef struct Gathered {
  Arena *arena;
  ValueVector values;
} Gathered;

static inline Gathered gather_start(lua_State *L) { return (Gathered){.arena = call_scratch(L)}; }

static inline void gather(Gathered *gathered, void *value) { PUSH(gathered->arena, &gathered->values, value); }

// `function` is the one whose locals they are, or NULL.
int return_iterator(lua_State *L, const Gathered *gathered, const Function *function);
int return_list(lua_State *L, const Gathered *gathered);
