// Types, with their sizes under the module's data layout. A fact that a type does not have is nil.
#include "binding/areas.h"
#include "binding/arguments.h"
#include "binding/handle.h"
#include "ir/constant.h"
#include "ir/name.h"

static const Type *check_self(lua_State *L) { return check_type(L, 1); }

static int type_to_string(lua_State *L) { return return_text(L, check_self(L)->spelling); }

static int get_kind(lua_State *L) {
  static const char *const kinds[] = {
      [TYPE_INT] = "integer",   [TYPE_POINTER] = "pointer",   [TYPE_VECTOR] = "vector", [TYPE_ARRAY] = "array",
      [TYPE_STRUCT] = "struct", [TYPE_FUNCTION] = "function", [TYPE_TARGET] = "target"};
  const Type *type = check_self(L);
  if (type_is_float(type)) return return_string(L, "float");
  return type->kind < TYPE_INT ? return_text(L, type->spelling) : return_string(L, kinds[type->kind]);
}

static int get_width(lua_State *L) {
  const Type *type = check_self(L);
  return type_is_single_value(type) ? return_integer(L, type_width(type)) : 0;
}

static int get_size(lua_State *L) {
  const Type *type = check_self(L);
  return type->has_fixed_size ? return_integer(L, type->alloc_size) : 0;
}

static int get_store_size(lua_State *L) {
  const Type *type = check_self(L);
  return type->has_fixed_size ? return_integer(L, type->store_size) : 0;
}

static int get_align(lua_State *L) {
  const Type *type = check_self(L);
  return type->is_sized ? return_integer(L, (uint64_t)1 << type->align_log2) : 0;
}

static bool is_sequence(const Type *type) { return type_is_vector(type) || type->kind == TYPE_ARRAY; }

static int get_count(lua_State *L) {
  const Type *type = check_self(L);
  return is_sequence(type) || type->kind == TYPE_STRUCT ? return_integer(L, type->count) : 0;
}

static int get_element(lua_State *L) {
  const Type *type = check_self(L);
  return is_sequence(type) ? return_type(L, type->element) : 0;
}

static int get_scalar(lua_State *L) { return return_type(L, check_self(L)->scalar); }

static int return_members_of(lua_State *L, TypeKind kind) {
  const Type *type = check_self(L);
  if (type->kind != kind || type->is_opaque) return 0;
  lua_createtable(L, (int)type->count, 0);
  for (uint32_t i = 0; i < type->count; i++) {
    push_type(L, type->members[i]);
    lua_rawseti(L, -2, (lua_Integer)i + 1);
  }
  return 1;
}

static int get_members(lua_State *L) { return return_members_of(L, TYPE_STRUCT); }

static int get_parameters(lua_State *L) { return return_members_of(L, TYPE_FUNCTION); }

static int get_offsets(lua_State *L) {
  const Type *type = check_self(L);
  if (type->kind != TYPE_STRUCT || !type->has_fixed_size) return 0;
  lua_createtable(L, (int)type->count, 0);
  for (uint32_t i = 0; i < type->count; i++) {
    return_integer(L, type->offsets[i]);
    lua_rawseti(L, -2, (lua_Integer)i + 1);
  }
  return 1;
}

static int get_result(lua_State *L) {
  const Type *type = check_self(L);
  return type->kind == TYPE_FUNCTION ? return_type(L, type->element) : 0;
}

static int get_address_space(lua_State *L) {
  const Type *type = check_self(L)->scalar;
  return type_is_pointer(type) ? return_integer(L, type->address_space) : 0;
}

static int get_is_packed(lua_State *L) { return return_boolean(L, check_self(L)->is_packed); }

static int get_is_vararg(lua_State *L) { return return_boolean(L, check_self(L)->is_vararg); }

static int get_is_scalable(lua_State *L) { return return_boolean(L, check_self(L)->is_scalable); }

static int make_array(lua_State *L) {
  const Type *element = check_self(L);
  return return_type(L, type_array(element, (uint64_t)check_integer_in(L, 2, 0, LUA_MAXINTEGER)));
}

static int make_vector(lua_State *L) {
  const Type *element = check_self(L);
  return return_type(L, type_vector(element, (uint64_t)check_integer_in(L, 2, 1, UINT32_MAX), false));
}

static int find_type(lua_State *L) {
  check_module(L, 1);
  return return_type(L, check_type(L, 2));
}

// m:struct(members [, { name =, packed = }])
static int make_struct(lua_State *L) {
  lua_settop(L, 3);
  Module *module = check_module(L, 1);
  uint32_t count = check_list(L, 2);
  const Type **members = check_types(L, 2, count);
  check_options(L, 3, (const char *const[]){"name", "packed", NULL});
  bool is_packed = push_option(L, 3, "packed") && check_boolean(L, -1);
  const Type *literal = type_struct(module, members, count, is_packed);
  if (!push_option(L, 3, "name")) return return_type(L, literal);
  Text name = text_of(check_c_string(L, -1));
  begin_edit(L, NULL);
  Text spelling = name_spelling(module_arena(module), '%', name);
  if (!name.length || type_find_named(module, spelling)) luaL_error(L, "the name '%s' is not free", name.bytes);
  Type *named = type_named(module, spelling);
  type_set_body(named, literal->members, count, is_packed);
  types_lay_out(module);
  return return_type(L, named);
}

void open_types(lua_State *L) {
  static const luaL_Reg methods[] = {{"array", make_array},
                                     {"vector", make_vector},
                                     {"__tostring", type_to_string},
                                     {"__concat", concatenate_as_text},
                                     {NULL, NULL}};
  static const Property properties[] = {{"kind", get_kind, NULL},
                                        {"width", get_width, NULL},
                                        {"size", get_size, NULL},
                                        {"store_size", get_store_size, NULL},
                                        {"align", get_align, NULL},
                                        {"count", get_count, NULL},
                                        {"element", get_element, NULL},
                                        {"scalar", get_scalar, NULL},
                                        {"members", get_members, NULL},
                                        {"offsets", get_offsets, NULL},
                                        {"params", get_parameters, NULL},
                                        {"result", get_result, NULL},
                                        {"address_space", get_address_space, NULL},
                                        {"is_packed", get_is_packed, NULL},
                                        {"is_vararg", get_is_vararg, NULL},
                                        {"is_scalable", get_is_scalable, NULL},
                                        {NULL, NULL, NULL}};
  add_members(L, &type_class, methods, properties);
  add_members(L, &module_class, (const luaL_Reg[]){{"type", find_type}, {"struct", make_struct}, {NULL, NULL}}, NULL);
}
