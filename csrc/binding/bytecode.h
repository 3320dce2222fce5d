// Finds moonpass's own modules already compiled.
#pragma once

#include <lua.h>

#include "binding/bundle.h"

// NULL outside the command.
const Chunk *bundle_of(lua_State *L);
// Adds a searcher after that of `package.preload`. `bundle` may be NULL.
void prefer_bytecode(lua_State *L, const Chunk *bundle);
