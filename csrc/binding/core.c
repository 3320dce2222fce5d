// The entry point of moonpass.core, and the few functions that belong to no area.
#include <dirent.h>
#include <errno.h>

#include "binding/areas.h"
#include "binding/arguments.h"
#include "binding/bytecode.h"
#include "binding/handle.h"
#include "support/memory.h"

// unknown_name(what, name, known) gives the message for a name that is not a key of `known`.
static int describe_unknown_name(lua_State *L) {
  const char *what = check_c_string(L, 1);
  check_list(L, 3);
  const char *name = luaL_tolstring(L, 2, NULL);
  lua_pushvalue(L, 3);
  push_unknown_name(L, what, name);
  return 1;
}

// add_method(class, name, function) gives a class of handles a method that is written in Lua.
static int add_method(lua_State *L) {
  const Class *classes[VALUE_CLASS_COUNT + 1] = {&module_class};
  const char *names[COUNT_OF(classes)];
  memcpy((void *)(classes + 1), (const void *)value_classes, VALUE_CLASS_COUNT * sizeof(Class *));
  for (size_t i = 0; i < COUNT_OF(classes); i++) names[i] = classes[i]->name;
  const Class *class = classes[check_choice(L, 1, "class", names, COUNT_OF(names))];
  const char *name = check_c_string(L, 2);
  luaL_checktype(L, 3, LUA_TFUNCTION);
  push_added_members(L, class);
  lua_pushvalue(L, 3);
  lua_setfield(L, -2, name);
  return 0;
}

// members(object) lists the names of its fields and methods, in no order.
static int list_members(lua_State *L) {
  const ObjectHeader *header = to_header(L, 1);
  lua_newtable(L);
  if (!header || lua_rawgetp(L, LUA_REGISTRYINDEX, header->class) != LUA_TTABLE) argument_mismatch(L, 1, "handle");
  int list = lua_gettop(L) - 1;
  push_members(L, header->class);
  lua_Integer count = 0;
  for (lua_pushnil(L); lua_next(L, -2); lua_pop(L, 1)) {
    if (!lua_toboolean(L, -1)) continue;
    lua_pushvalue(L, -2);
    lua_rawseti(L, list, ++count);
  }
  lua_settop(L, list);
  return 1;
}

static void close_folder(void *object) {
  if (*(DIR **)object) (void)closedir(*(DIR **)object);
  *(DIR **)object = NULL;
}

// list_folder(path) lists the names in it, in no order.
static int list_folder(lua_State *L) {
  static const Class folder_class = {.name = "folder", .release = close_folder};
  const char *path = check_c_string(L, 1);
  DIR **folder = (DIR **)push_object(L, &folder_class, sizeof(DIR *));
  *folder = opendir(path);
  if (!*folder) return luaL_error(L, "cannot list %s: %s", path, strerror(errno));
  lua_newtable(L);
  lua_Integer count = 0;
  for (const struct dirent *entry; (entry = readdir(*folder));) {
    lua_pushstring(L, entry->d_name);
    lua_rawseti(L, -2, ++count);
  }
  close_folder((void *)folder);
  return 1;
}

// For tests: makes the allocation after so many more fail.
static int fail_allocation_after(lua_State *L) {
  memory_fail_after((long)check_integer_in(L, 1, -1, INT32_MAX));
  return 0;
}

static int add_searcher(lua_State *L) {
  prefer_bytecode(L, bundle_of(L));
  return 0;
}

static void open_areas(lua_State *L) {
  static const luaL_Reg functions[] = {{"unknown_name", describe_unknown_name},
                                       {"add_method", add_method},
                                       {"members", list_members},
                                       {"list_folder", list_folder},
                                       {"prefer_bytecode", add_searcher},
                                       {"fail_allocation_after", fail_allocation_after},
                                       {NULL, NULL}};
  static void (*const areas[])(lua_State *) = {
      open_modules,      open_values,      open_functions,    open_attributes, open_instructions, open_settings,
      open_builder,      open_types,       open_constants,    open_globals,    open_metadata,     open_parts,
      open_global_users, open_block_edits, open_control_flow, open_facts,      open_copying,      open_plans,
      open_sroa,         open_ssa_updater, open_rules,        open_gvn,        open_interpreter,  open_comparison,
      open_system,       open_terminal,
  };
  add_functions(L, functions);
  for (size_t i = 0; i < COUNT_OF(areas); i++) areas[i](L);
}

int luaopen_moonpass_core(lua_State *L) {
  luaL_checkversion(L);
  binding_open(L, open_areas);
  return 1;
}
