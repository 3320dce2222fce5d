// An instruction's settings: its flags, alignment, ordering and the like. Each is both a field of its handle and an
// option of the builder.
#pragma once

#include "binding/context.h"

// Gives a setting the value at `index`. It raises if the instruction has no such setting, and does not verify.
void setting_apply(lua_State *L, Function *function, Inst *inst, const char *name, int index);

Predicate check_predicate(lua_State *L, int index, Opcode opcode);
Ordering check_ordering(lua_State *L, int index);
RmwOperation check_rmw_operation(lua_State *L, int index);

// "ccc" for the default.
int return_convention(lua_State *L, uint16_t convention);
