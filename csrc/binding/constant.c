// Constants, and the other operands that belong to no function: inline assembly and block addresses.
#include "ir/constant.h"

#include "binding/areas.h"
#include "binding/arguments.h"
#include "binding/handle.h"
#include "binding/quoting.h"
#include "text/metadata.h"

enum { MAX_LISTED_PARTS = 1 << 24 };

static int return_float(lua_State *L, const Value *value) {
  uint64_t bits = (uint64_t)const_bits(value);
  uint32_t narrow_bits = (uint32_t)bits;
  double number;
  float narrow;
  memcpy(&number, &bits, sizeof number);
  memcpy(&narrow, &narrow_bits, sizeof narrow);
  if (value->type->kind != TYPE_DOUBLE && value->type->kind != TYPE_FLOAT) return 0;
  lua_pushnumber(L, value->type->kind == TYPE_DOUBLE ? number : narrow);
  return 1;
}

// Of a scalar or a splat, if Lua can hold it.
static int get_value(lua_State *L) {
  const Value *value = strip_splat(check_value(L, 1));
  if (value->kind == VALUE_FLOAT) return return_float(L, value);
  if (value->kind != VALUE_INT) return 0;
  if (type_is_bool(value->type)) return return_boolean(L, const_bits(value));
  int128 number = const_signed_value(value);
  return number == (int64_t)number ? return_integer(L, (uint64_t)number) : 0;
}

static int get_unsigned_value(lua_State *L) {
  uint128 bits;
  return match_int(check_value(L, 1), &bits) && bits <= UINT64_MAX ? return_integer(L, (uint64_t)bits) : 0;
}

static int get_is_zero(lua_State *L) { return return_boolean(L, is_zero(check_value(L, 1))); }

static int get_is_undef(lua_State *L) { return return_boolean(L, check_value(L, 1)->kind == VALUE_UNDEF); }

static int get_is_poison(lua_State *L) { return return_boolean(L, is_poison(check_value(L, 1))); }

static int get_operation(lua_State *L) {
  const CompoundConstant *expression = as_compound(check_value(L, 1), VALUE_EXPRESSION);
  return expression ? return_string(L, opcode_table[expression->operation].spelling) : 0;
}

// Of an aggregate, an expression or a metadata tuple, in which "null" is false.
static int get_parts(lua_State *L) {
  Value *value = check_value(L, 1);
  const CompoundConstant *expression = as_compound(value, VALUE_EXPRESSION);
  const MetadataOperands *tuple = value->kind == VALUE_METADATA ? metadata_operands((Metadata *)value) : NULL;
  if (!expression && !tuple && !type_is_aggregate(value->type) && !type_is_fixed_vector(value->type)) return 0;
  uint64_t count = expression ? expression->count : tuple ? tuple->count : value->type->count;
  if (count > MAX_LISTED_PARTS) return luaL_error(L, "this constant has too many parts to list");
  lua_createtable(L, (int)count, 0);
  for (uint32_t i = 0; i < count; i++) {
    const Value *part = expression ? expression->parts[i] : tuple ? tuple->items[i] : const_part(value, i);
    if (part)
      push_value(L, part);
    else
      lua_pushboolean(L, false);
    lua_rawseti(L, -2, (lua_Integer)i + 1);
  }
  return 1;
}

// The bytes of an array of i8, or of a metadata string.
static int get_string(lua_State *L) {
  const Value *value = check_value(L, 1);
  if (value->kind == VALUE_METADATA) return return_unescaped(L, metadata_string((const Metadata *)value));
  if (value->type->kind != TYPE_ARRAY || value->type->element != type_int(module_of(value), 8)) return 0;
  if (value->kind == VALUE_DATA) return return_text(L, ((const DataConstant *)value)->bytes);
  if (value->kind != VALUE_ZERO || value->type->count > MAX_LISTED_PARTS) return 0;
  push_text(L, (Text){NEW_ARRAY(call_scratch(L), char, value->type->count), value->type->count});
  return 1;
}

// m:constant(type, value) or m:constant(spelling)
static int make_constant(lua_State *L) {
  check_module(L, 1);
  if (lua_isnone(L, 3)) return return_value(L, check_operand(L, 2, NULL, NULL));
  return return_value(L, check_operand(L, 3, NULL, check_type(L, 2)));
}

// The bytes and a NUL.
static int make_string(lua_State *L) {
  Module *module = check_module(L, 1);
  Text bytes = check_text(L, 2);
  bytes.length++;
  return return_value(L, const_data(type_array(type_int(module, 8), bytes.length), bytes));
}

// m:asm(code, constraints [, { side_effects = }])
static int make_asm(lua_State *L) {
  Module *module = check_module(L, 1);
  Arena *scratch = call_scratch(L);
  Text code = quoted(scratch, check_text(L, 2)), constraints = quoted(scratch, check_text(L, 3));
  check_options(L, 4, (const char *const[]){"side_effects", NULL});
  bool has_side_effects = !push_option(L, 4, "side_effects") || check_boolean(L, -1);
  Text spelling =
      arena_format(scratch, "asm %s%s, %s", has_side_effects ? "sideeffect " : "", code.bytes, constraints.bytes);
  return return_value(L, const_inline_asm(module, spelling));
}

// Its label only has to differ from those of the function's other addresses.
static int make_block_address(lua_State *L) {
  Block *block = check_block(L, 1);
  if (block == block->function->entry) argument_error(L, 1, "the entry block has no address");
  begin_edit(L, block->function);
  BlockAddress *address =
      const_block_address(block->function, arena_format(module_arena(call_module(L)), "#%u", block->id));
  address->block = block;
  block->is_address_taken = true;
  return return_value(L, address);
}

void open_constants(lua_State *L) {
  static const Property properties[] = {{"value", get_value, NULL},
                                        {"unsigned_value", get_unsigned_value, NULL},
                                        {"is_zero", get_is_zero, NULL},
                                        {"is_undef", get_is_undef, NULL},
                                        {"is_poison", get_is_poison, NULL},
                                        {"operation", get_operation, NULL},
                                        {"parts", get_parts, NULL},
                                        {"string", get_string, NULL},
                                        {NULL, NULL, NULL}};
  static const luaL_Reg makers[] = {
      {"constant", make_constant}, {"string", make_string}, {"asm", make_asm}, {NULL, NULL}};
  add_members(L, &constant_class, NULL, properties);
  add_members(L, &module_class, makers, NULL);
  add_members(L, &block_class, (const luaL_Reg[]){{"address", make_block_address}, {NULL, NULL}}, NULL);
}
