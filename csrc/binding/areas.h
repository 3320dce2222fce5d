// Each file of the binding adds its functions and members, and leaves the stack as it was. These run when the module is
// opened, and again for each class when that is first needed; see `is_adding_to`.
#pragma once

#include <lua.h>

__attribute__((visibility("default"))) int luaopen_moonpass_core(lua_State *L);

void open_modules(lua_State *L);
void open_values(lua_State *L);
void open_functions(lua_State *L);
void open_attributes(lua_State *L);
void open_instructions(lua_State *L);
void open_settings(lua_State *L);
void open_builder(lua_State *L);
void open_types(lua_State *L);
void open_constants(lua_State *L);
void open_globals(lua_State *L);
void open_metadata(lua_State *L);
void open_parts(lua_State *L);
void open_global_users(lua_State *L);
void open_block_edits(lua_State *L);
void open_control_flow(lua_State *L);
void open_facts(lua_State *L);
void open_copying(lua_State *L);
void open_plans(lua_State *L);
void open_sroa(lua_State *L);
void open_ssa_updater(lua_State *L);
void open_rules(lua_State *L);
void open_gvn(lua_State *L);
void open_interpreter(lua_State *L);
void open_comparison(lua_State *L);
void open_terminal(lua_State *L);
void open_system(lua_State *L);
