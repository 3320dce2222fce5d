// What all values have, and the names and uses of those that are local to a function.
#include "binding/areas.h"
#include "binding/arguments.h"
#include "binding/handle.h"
#include "binding/iterator.h"
#include "ir/name.h"

static int get_kind(lua_State *L) {
  static const char *const kinds[VALUE_INT] = {
      [VALUE_INST] = "instruction",  [VALUE_ARGUMENT] = "argument", [VALUE_BLOCK] = "block",
      [VALUE_METADATA] = "metadata", [VALUE_INLINE_ASM] = "asm",    [VALUE_FUNCTION] = "function",
      [VALUE_VARIABLE] = "variable", [VALUE_ALIAS] = "alias",       [VALUE_IFUNC] = "ifunc"};
  const Value *value = check_value(L, 1);
  return return_string(L, value->kind < VALUE_INT ? kinds[value->kind] : "constant");
}

static int get_type(lua_State *L) { return return_type(L, check_value(L, 1)->type); }

static int get_module(lua_State *L) {
  check_value(L, 1);
  push_module(L);
  return 1;
}

static int get_reference(lua_State *L) {
  push_reference(L, check_value(L, 1));
  return 1;
}

static int get_is_constant(lua_State *L) { return return_boolean(L, is_constant(check_value(L, 1))); }

static int get_is_erased(lua_State *L) { return return_boolean(L, value_is_erased(peek_value(L, 1))); }

// An erased value prints too, so that a message about it can be made.
static int value_to_string(lua_State *L) {
  const Value *value = peek_value(L, 1);
  if (value && value_is_erased(value))
    lua_pushfstring(L, "<erased %s>", to_header(L, 1)->class->name);
  else
    push_definition(L, check_value(L, 1));
  return 1;
}

static Local *check_local(lua_State *L, int index) {
  Local *local = as_local(check_value(L, index));
  if (!local) argument_mismatch(L, index, "instruction or argument");
  return local;
}

static int get_name(lua_State *L) { return return_text(L, name_text(check_local(L, 1)->name)); }

static int set_name(lua_State *L) {
  Value *local = &check_local(L, 1)->value;
  Text name = check_local_name(L, 3, local->type);
  begin_edit(L, owner_of(local));
  local_rename(owner_of(local), local, name);
  return 0;
}

static int get_function(lua_State *L) { return return_value(L, owner_of(check_value(L, 1))); }

static int get_use_count(lua_State *L) {
  uint64_t count = 0;
  FOR_EACH_USE(use, check_local(L, 1)) count++;
  return return_integer(L, count);
}

static int get_has_one_use(lua_State *L) { return return_boolean(L, has_one_use(check_value(L, 1))); }

// Each user once, the oldest first.
static int iterate_users(lua_State *L) {
  const Local *local = check_local(L, 1);
  Gathered users = gather_start(L);
  Map seen = {0};
  FOR_EACH_USE(use, local) {
    void **slot = map_slot(users.arena, &seen, use->user->id);
    if (!*slot) gather(&users, use->user);
    *slot = use->user;
  }
  Value **items = users.values.items;
  for (uint32_t low = 0, high = users.values.count; low + 1 < high; low++, high--) {
    Value *swapped = items[low];
    items[low] = items[high - 1];
    items[high - 1] = swapped;
  }
  return return_iterator(L, &users, owner_of(&local->value));
}

// The replacement's own uses stay, so that a value can be replaced by something computed from it.
static int replace_with(lua_State *L) {
  Value *old = &check_local(L, 1)->value;
  Function *function = owner_of(old);
  Value *replacement = check_computed(L, 2, function, old->type);
  begin_edit(L, function);
  if (replacement == old) return 0;
  Inst *user = replacement->opcode == OP_PHI ? NULL : as_inst(replacement);
  VECTOR(Use *) kept = {0};
  for (uint32_t i = 0; user && i < user->operand_count; i++)
    if (operand(user, i) == old) PUSH(call_scratch(L), &kept, &user->operands[i]);
  replace_uses(old, replacement);
  while (kept.count) use_set(POP(&kept), old);
  return 0;
}

static int get_argument_index(lua_State *L) { return return_integer(L, as_argument(check_value(L, 1))->index + 1ULL); }

void open_values(lua_State *L) {
  static const luaL_Reg methods[] = {{"__tostring", value_to_string}, {"__concat", concatenate_as_text}, {NULL, NULL}};
  static const Property properties[] = {{"kind", get_kind, NULL},
                                        {"type", get_type, NULL},
                                        {"module", get_module, NULL},
                                        {"ref", get_reference, NULL},
                                        {"is_constant", get_is_constant, NULL},
                                        {"is_erased", get_is_erased, NULL},
                                        {NULL, NULL, NULL}};
  static const Property of_locals[] = {{"name", get_name, set_name}, {"func", get_function, NULL}, {NULL, NULL, NULL}};
  static const luaL_Reg use_methods[] = {{"users", iterate_users}, {"replace_with", replace_with}, {NULL, NULL}};
  static const Property use_properties[] = {
      {"use_count", get_use_count, NULL}, {"has_one_use", get_has_one_use, NULL}, {NULL, NULL, NULL}};
  static const Property of_arguments[] = {{"index", get_argument_index, NULL}, {NULL, NULL, NULL}};
  for (size_t i = 0; i < VALUE_CLASS_COUNT; i++) add_members(L, value_classes[i], methods, properties);
  add_members(L, &block_class, NULL, of_locals);
  add_members(L, &instruction_class, NULL, of_locals);
  add_members(L, &instruction_class, use_methods, use_properties);
  add_members(L, &argument_class, NULL, of_locals);
  add_members(L, &argument_class, use_methods, use_properties);
  add_members(L, &argument_class, NULL, of_arguments);
}
