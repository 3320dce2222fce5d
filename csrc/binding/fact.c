// What is known of values and of memory. Each question is answered afresh, so no edit can make an answer stale.
#include "analysis/alias.h"
#include "analysis/float_class.h"
#include "analysis/poison.h"
#include "binding/areas.h"
#include "binding/arguments.h"
#include "binding/handle.h"
#include "binding/setting.h"
#include "ir/dominators.h"

static void prepare(lua_State *L, Function *function) {
  if (!function) return;
  require_complete(L, function);
  dominators_ensure(function);
}

// The place at `index` where an answer about the value at index 1 must hold; NULL is anywhere.
static const Inst *check_place(lua_State *L, int index) {
  const Inst *at = lua_isnoneornil(L, index) ? NULL : check_inst(L, index);
  Function *function = at ? function_of(at) : owner_of(check_value(L, 1));
  check_computed(L, 1, function, NULL);
  prepare(L, function);
  return at;
}

static const Value *check_tracked(lua_State *L) {
  const Value *value = check_value(L, 1);
  if (!type_is_tracked(value->type) || type_width(value->type) > 64)
    argument_error(L, 1, "expected an integer of up to 64 bits or a pointer, got %.*s",
                   TEXT_ARGS(value->type->spelling));
  return value;
}

// A value that can be compared or combined with the one at index 1.
static const Value *check_partner(lua_State *L, int index, const Inst *at) {
  const Value *value = check_value(L, 1), *other = test_value(L, index);
  Function *function = at ? function_of(at) : owner_of(value);
  if (!function && other) prepare(L, function = owner_of(other));
  return check_computed(L, index, function, value->type);
}

static int get_known_bits(lua_State *L) {
  const Value *value = check_tracked(L);
  const Inst *at = check_place(L, 2);
  KnownBits known = known_bits(value, at);
  lua_createtable(L, 0, 4);
  set_integer(L, "zero", (uint64_t)known.zero);
  set_integer(L, "one", (uint64_t)known.one);
  set_integer(L, "width", known.width);
  set_integer(L, "sign_bits", known_sign_bits(value, at));
  return 1;
}

static int get_range(lua_State *L) {
  const Value *value = check_tracked(L);
  const Inst *at = check_place(L, 2);
  Range range = known_range(value, at);
  lua_createtable(L, 0, 4);
  set_integer(L, "min", (uint64_t)range_signed_min(range));
  set_integer(L, "max", (uint64_t)range_signed_max(range));
  set_integer(L, "unsigned_min", (uint64_t)range_unsigned_min(range));
  set_integer(L, "unsigned_max", (uint64_t)range_unsigned_max(range));
  return 1;
}

static int ask_is_non_zero(lua_State *L) {
  const Value *value = check_tracked(L);
  const Inst *at = check_place(L, 2);
  return return_boolean(L, is_known_non_zero(value, at));
}

static int ask_is_power_of_two(lua_State *L) {
  const Value *value = check_tracked(L);
  return return_boolean(L, is_known_power_of_two(value, false, check_place(L, 2)));
}

static int ask_is_never_poison(lua_State *L) {
  const Value *value = check_value(L, 1);
  return return_boolean(L, is_never_poison(value, check_place(L, 2)));
}

static int ask_is_never_undef(lua_State *L) {
  const Value *value = check_value(L, 1);
  return return_boolean(L, is_never_undef(value, check_place(L, 2)));
}

static int get_float_classes(lua_State *L) {
  static const char *const names[] = {"snan",  "qnan",  "ninf", "nnorm", "nsub",
                                      "nzero", "pzero", "psub", "pnorm", "pinf"};
  const Value *value = check_value(L, 1);
  if (!type_is_float(value->type->scalar)) argument_mismatch(L, 1, "floating-point value");
  unsigned classes = known_float_classes(value, check_place(L, 2));
  lua_newtable(L);
  for (size_t bit = 0; bit < COUNT_OF(names); bit++) {
    if (!(classes >> bit & 1)) continue;
    lua_pushboolean(L, true);
    lua_setfield(L, -2, names[bit]);
  }
  return 1;
}

static int return_truth(lua_State *L, Truth truth) {
  return truth == TRUTH_UNKNOWN ? return_string(L, NULL) : return_boolean(L, truth == TRUTH_TRUE);
}

// value:known_comparison(predicate, other [, at])
static int ask_comparison(lua_State *L) {
  const Value *value = check_value(L, 1);
  if (!type_is_single_value(value->type)) argument_mismatch(L, 1, "value that can be compared");
  Predicate predicate = check_predicate(L, 2, type_is_float(value->type->scalar) ? OP_FCMP : OP_ICMP);
  const Inst *at = check_place(L, 4);
  return return_truth(L, known_comparison(predicate, value, check_partner(L, 3, at), at));
}

// value:known_overflow(operation, other [, at])
static int ask_overflow(lua_State *L) {
  static const char *const names[] = {"uadd", "sadd", "usub", "ssub", "umul", "smul"};
  static const Opcode opcodes[] = {OP_ADD, OP_SUB, OP_MUL};
  const Value *value = check_tracked(L);
  if (!type_is_int(value->type->scalar)) argument_mismatch(L, 1, "integer");
  uint32_t choice = check_choice(L, 2, "operation", names, COUNT_OF(names));
  const Inst *at = check_place(L, 4);
  return return_truth(L, known_overflow(opcodes[choice / 2], choice % 2, value, check_partner(L, 3, at), at));
}

// condition:implies(other [, holds])
static int ask_implies(lua_State *L) {
  const Value *premise = check_value(L, 1);
  if (!type_is_bool(premise->type->scalar)) argument_mismatch(L, 1, "condition");
  prepare(L, owner_of(premise));
  bool holds = lua_isnoneornil(L, 3) || check_boolean(L, 3);
  return return_truth(L, condition_implies(premise, holds, check_partner(L, 2, NULL)));
}

static const Class aliases_class;

static Aliases check_aliases(lua_State *L) {
  Function *function = *(Function **)check_object(L, 1, &aliases_class);
  require_readable(L, function);
  if (function->is_erased || !function_is_defined(function)) luaL_error(L, "this function has been erased");
  prepare(L, function);
  return (Aliases){.function = function, .arena = call_scratch(L)};
}

static Value *check_pointer(lua_State *L, int index, const Function *function) {
  Value *pointer = check_computed(L, index, function, NULL);
  if (!type_is_pointer(pointer->type)) argument_error(L, index, "expected a pointer or a memory access");
  return pointer;
}

// An access stands for the bytes that it touches, { pointer, size } for those, and any other pointer for its object.
static Location check_location(lua_State *L, int index, const Function *function) {
  if (lua_istable(L, index)) {
    lua_rawgeti(L, index, 1);
    const Value *pointer = check_pointer(L, -1, function);
    bool has_size = lua_rawgeti(L, index, 2) != LUA_TNIL;
    return location_at(pointer, has_size ? (uint64_t)check_integer_in(L, -1, 0, LUA_MAXINTEGER) : SIZE_ANYWHERE, NULL);
  }
  Opcode opcode = check_value(L, index)->opcode;
  if (opcode == OP_LOAD || opcode == OP_STORE || opcode == OP_CMPXCHG || opcode == OP_ATOMICRMW)
    return location_of_access(check_inst_in(L, index, function));
  return location_at(check_pointer(L, index, function), SIZE_ANYWHERE, NULL);
}

static int ask_alias(lua_State *L) {
  static const char *const answers[] = {
      [ALIAS_NO] = "no", [ALIAS_MAY] = "may", [ALIAS_PARTIAL] = "partial", [ALIAS_MUST] = "must"};
  lua_settop(L, 3);
  Aliases aliases = check_aliases(L);
  Location a = check_location(L, 2, aliases.function), b = check_location(L, 3, aliases.function);
  return return_string(L, answers[alias(&aliases, &a, &b)]);
}

static int ask_effect(lua_State *L, bool (*may)(Aliases *aliases, const Inst *inst, const Location *location)) {
  Aliases aliases = check_aliases(L);
  const Inst *inst = check_inst_in(L, 2, aliases.function);
  Location location = check_location(L, 3, aliases.function);
  return return_boolean(L, may(&aliases, inst, &location));
}

static int ask_may_read(lua_State *L) { return ask_effect(L, inst_may_read_location); }

static int ask_may_write(lua_State *L) { return ask_effect(L, inst_may_write_location); }

static int get_object(lua_State *L) { return return_value(L, check_location(L, 2, check_aliases(L).function).object); }

static int ask_escapes(lua_State *L) {
  Aliases aliases = check_aliases(L);
  return return_boolean(L, object_escapes(&aliases, check_location(L, 2, aliases.function).object));
}

static const luaL_Reg aliases_methods[] = {{"alias", ask_alias},         {"may_read", ask_may_read},
                                           {"may_write", ask_may_write}, {"object", get_object},
                                           {"escapes", ask_escapes},     {NULL, NULL}};
static const Class aliases_class = {.name = "aliases", .methods = aliases_methods};

static int get_aliases(lua_State *L) {
  Function *function = check_definition(L, 1);
  *(Function **)push_object(L, &aliases_class, sizeof(Function *)) = function;
  return 1;
}

void open_facts(lua_State *L) {
  static const luaL_Reg methods[] = {{"known_bits", get_known_bits},
                                     {"range", get_range},
                                     {"is_known_non_zero", ask_is_non_zero},
                                     {"is_known_power_of_two", ask_is_power_of_two},
                                     {"is_never_poison", ask_is_never_poison},
                                     {"is_never_undef", ask_is_never_undef},
                                     {"float_classes", get_float_classes},
                                     {"known_comparison", ask_comparison},
                                     {"known_overflow", ask_overflow},
                                     {"implies", ask_implies},
                                     {NULL, NULL}};
  for (size_t i = 0; i < VALUE_CLASS_COUNT; i++)
    if (value_classes[i] != &block_class) add_members(L, value_classes[i], methods, NULL);
  add_members(L, &function_class, (const luaL_Reg[]){{"aliases", get_aliases}, {NULL, NULL}}, NULL);
}
