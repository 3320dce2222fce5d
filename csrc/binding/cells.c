// Converts between the interpreter's cells and Lua values.
#include "binding/cells.h"

#include "binding/arguments.h"
#include "interp/constant.h"
#include "interp/describe.h"
#include "ir/eval.h"

// Their addresses are the markers' keys in the registry.
static const char poison_name[] = "poison", undef_name[] = "undef";

static int marker_tostring(lua_State *L) {
  lua_pushvalue(L, lua_upvalueindex(1));
  return 1;
}

static int get_markers(lua_State *L) {
  lua_rawgetp(L, LUA_REGISTRYINDEX, poison_name);
  lua_rawgetp(L, LUA_REGISTRYINDEX, undef_name);
  return 2;
}

static void create_marker(lua_State *L, const char *name) {
  lua_newtable(L);
  lua_newtable(L);
  lua_pushstring(L, name);
  lua_pushcclosure(L, marker_tostring, 1);
  lua_setfield(L, -2, "__tostring");
  lua_setmetatable(L, -2);
  lua_rawsetp(L, LUA_REGISTRYINDEX, name);
}

void add_cell_markers(lua_State *L) {
  static const luaL_Reg functions[] = {{"markers", get_markers}, {NULL, NULL}};
  if (!is_adding_to(L, NULL)) return;
  create_marker(L, poison_name);
  create_marker(L, undef_name);
  add_functions(L, functions);
}

static bool is_marker(lua_State *L, int index, const char *name) {
  lua_rawgetp(L, LUA_REGISTRYINDEX, name);
  bool is_same = lua_rawequal(L, index, -1);
  lua_pop(L, 1);
  return is_same;
}

static void push_scalar(lua_State *L, const Type *type, const Cell *cell) {
  int128 integer = type_is_pointer(type) ? (int64_t)cell->bits : sign_extend(cell->bits, type_width(type));
  double number;
  if (!cell_is_defined(cell)) {
    lua_rawgetp(L, LUA_REGISTRYINDEX, cell->is_poison ? poison_name : undef_name);
  } else if (type_is_bool(type)) {
    lua_pushboolean(L, cell->bits != 0);
  } else if (type_is_float(type)) {
    if (!float_to_double(type, cell->bits, &number))
      fail(ERROR_INPUT, "a Lua number cannot hold this %.*s", TEXT_ARGS(type->spelling));
    lua_pushnumber(L, number);
  } else if (integer == (int64_t)integer) {
    lua_pushinteger(L, (int64_t)integer);
  } else {
    Buffer *digits = call_buffer(L);
    describe_integer(digits, cell->bits, type_width(type));
    push_text(L, buffer_text(digits));
  }
}

const Cell *push_cells(lua_State *L, const Type *type, const Cell *cells) {
  luaL_checkstack(L, 4, NULL);
  if (type_is_vector(type) || type_is_aggregate(type)) {
    lua_newtable(L);
    for (uint64_t index = 0; type->store_size && index < type->count; index++) {
      cells = push_cells(L, type_part(type, index), cells);
      lua_rawseti(L, -2, (lua_Integer)index + 1);
    }
  } else if (cell_count(type) == 0) {
    lua_pushnil(L);
  } else {
    push_scalar(L, type, cells++);
  }
  return cells;
}

static Cell *check_parts(lua_State *L, int index, Machine *machine, const Type *type, Cell *cells) {
  if (check_list(L, index) != type->count)
    argument_error(L, index, "%.*s needs a list of %llu values", TEXT_ARGS(type->spelling),
                   (unsigned long long)type->count);
  for (uint64_t part = 0; part < type->count; part++) {
    lua_rawgeti(L, index, (lua_Integer)part + 1);
    cells = check_cells(L, lua_gettop(L), machine, type_part(type, part), cells);
    lua_pop(L, 1);
  }
  return cells;
}

// Numbers are converted here, so that a long run does not fill the module with constants.
static bool convert_number(lua_State *L, int index, const Type *type, Cell *cell) {
  uint32_t width = type_width(type);
  int is_integer;
  lua_Integer integer = lua_tointegerx(L, index, &is_integer);
  if (float_is_evaluable(type)) {
    double number = lua_tonumber(L, index);
    *cell = cell_of(0);
    return float_from_double(type, type->kind == TYPE_FLOAT ? (float)number : number, &cell->bits);
  }
  if (!is_integer || !(type_is_int(type) || type_is_pointer(type))) return false;
  *cell = cell_of((uint128)(int128)integer & low_bits(width));
  return cell->bits == (uint128)(int128)integer || sign_extend(cell->bits, width) == integer;
}

Cell *check_cells(lua_State *L, int index, Machine *machine, const Type *type, Cell *cells) {
  uint32_t count = machine_cell_count(machine, type);
  int kind = lua_type(L, index);
  luaL_checkstack(L, 4, NULL);
  if (count == 0 || (kind == LUA_TNUMBER && convert_number(L, index, type, cells))) return cells + count;
  if (is_marker(L, index, poison_name) || is_marker(L, index, undef_name)) {
    copy_cells(cells, constant_cells(machine, is_marker(L, index, poison_name) ? type->poison : type->undef), count);
  } else if (kind == LUA_TTABLE && (type_is_vector(type) || type_is_aggregate(type))) {
    check_parts(L, index, machine, type, cells);
  } else if (kind == LUA_TSTRING && type_is_pointer(type)) {
    *cells = cell_of(memory_new_string(machine, check_text(L, index)));
  } else {
    copy_cells(cells, constant_cells(machine, check_operand(L, index, NULL, type)), count);
  }
  return cells + count;
}
