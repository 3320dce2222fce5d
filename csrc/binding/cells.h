// The interpreter's values in Lua: numbers, booleans for i1, lists for vectors and aggregates, and two markers.
#pragma once

#include "binding/handle.h"
#include "interp/machine.h"

// Adds `poison` and `undef` to moonpass.core.
void add_cell_markers(lua_State *L);

// These return the end of the value's cells. A type without cells is nil.
const Cell *push_cells(lua_State *L, const Type *type, const Cell *cells);
// A string is copied to the machine's heap where a pointer is wanted, and is otherwise a constant's spelling.
Cell *check_cells(lua_State *L, int index, Machine *machine, const Type *type, Cell *cells);
