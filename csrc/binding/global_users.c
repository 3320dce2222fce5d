// Finding, replacing and erasing a global.
#include "binding/areas.h"
#include "binding/arguments.h"
#include "binding/handle.h"
#include "binding/iterator.h"
#include "binding/mentions.h"
#include "ir/constant.h"
#include "ir/debug_record.h"
#include "transform/module/references.h"

typedef struct Search {
  Value *global;
  Arena *arena;
  bool is_found;
  Gathered candidates; // What may name it. None has been erased.
  Map substitutes;     // By constant, since one may be a part of another many times over.
} Search;

static void note_mention(void *state, Global *named) {
  Search *search = state;
  search->is_found |= &named->value == search->global;
}

static bool mentions(Search *search, Value *value) {
  search->is_found = false;
  if (value) visit_constant_references(value, note_mention, search);
  return search->is_found;
}

static bool is_user(Search *search, Value *candidate) {
  const Inst *inst = as_inst(candidate);
  for (uint32_t i = 0; inst && i < inst->operand_count; i++)
    if (mentions(search, operand(inst, i))) return true;
  Value **places[MOST_HELD_CONSTANTS];
  for (uint32_t i = inst ? 0 : held_constants(as_global(candidate), places); i-- > 0;)
    if (mentions(search, *places[i])) return true;
  return false;
}

// The global is at index 1.
static Gathered find_users(lua_State *L, Search *search) {
  Global *global = check_global(L, 1);
  require_readable(L, NULL);
  *search = (Search){.global = &global->value, .arena = call_scratch(L), .candidates = gather_start(L)};
  const Mentioners *mentioners = mentioners_of(call_context(L), global);
  Gathered users = gather_start(L);
  for (uint32_t i = 0; i < mentioners->count; i++) {
    Value *candidate = mentioners->items[i];
    if (value_is_erased(candidate)) continue;
    gather(&search->candidates, candidate);
    if (is_user(search, candidate)) gather(&users, candidate);
  }
  return users;
}

static int iterate_users(lua_State *L) {
  Search search;
  Gathered users = find_users(L, &search);
  return return_iterator(L, &users, NULL);
}

static Value *with_parts(const CompoundConstant *compound, Value **parts) {
  if (compound->kind == VALUE_SPLAT) return const_splat(compound->type, parts[0]);
  if (compound->kind == VALUE_AGGREGATE) return const_aggregate(compound->type, parts);
  CompoundConstant model = *compound;
  model.parts = parts;
  return const_compound(&model);
}

// A block's address stays that of its own function.
static Value *substituted(Search *search, Value *value, Value *replacement) {
  if (value == search->global) return replacement;
  const CompoundConstant *compound = value ? as_any_compound(value) : NULL;
  Value *known = compound ? map_get(&search->substitutes, (uintptr_t)value) : value;
  if (known || !compound || !mentions(search, value)) return known ? known : value;
  Value **parts = UNSET_ARRAY(search->arena, Value *, compound->count);
  for (uint32_t i = 0; i < compound->count; i++) parts[i] = substituted(search, compound->parts[i], replacement);
  Value *result = with_parts(compound, parts);
  *map_slot(search->arena, &search->substitutes, (uintptr_t)value) =
      const_size(result) > const_size(value) ? limit_constant(result) : result;
  return result;
}

static void substitute_in_record(Search *search, DebugRecord *record, Value *replacement) {
  for (uint32_t i = 0; i <= record->value_count; i++) {
    Use *watcher = i < record->value_count ? &record->values[i] : &record->address;
    if (mentions(search, watcher->value)) watcher_set(watcher, substituted(search, watcher->value, replacement));
  }
}

static void substitute_in_records(Search *search, Value *replacement) {
  for (uint32_t i = 0; i < search->candidates.values.count; i++) {
    const Inst *inst = as_inst(search->candidates.values.items[i]);
    if (!inst) continue;
    FOR_EACH_RECORD(record, inst) substitute_in_record(search, record, replacement);
  }
}

bool leads_to(const Value *constant, const Global *global) {
  while (constant != &global->value && (constant->kind == VALUE_ALIAS || constant->kind == VALUE_EXPRESSION))
    constant = constant->kind == VALUE_ALIAS ? as_global(constant)->initializer : as_any_compound(constant)->parts[0];
  return constant == &global->value;
}

// An alias that the replacement itself goes through keeps its target, since it would otherwise stand for itself.
static int replace_with(lua_State *L) {
  Value *replacement = check_operand(L, 2, NULL, check_global(L, 1)->type);
  begin_edit(L, NULL);
  Search search;
  Gathered users = find_users(L, &search);
  for (uint32_t at = 0; at < users.values.count; at++) {
    Inst *inst = as_inst(users.values.items[at]);
    if (inst)
      note_body_edit(call_context(L), function_of(inst));
    else if (users.values.items[at]->kind == VALUE_ALIAS && leads_to(replacement, as_global(users.values.items[at])))
      continue;
    for (uint32_t i = 0; inst && i < inst->operand_count; i++)
      if (!is_local(operand(inst, i))) set_operand(inst, i, substituted(&search, operand(inst, i), replacement));
    Value **places[MOST_HELD_CONSTANTS];
    for (uint32_t i = inst ? 0 : held_constants(as_global(users.values.items[at]), places); i-- > 0;)
      *places[i] = substituted(&search, *places[i], replacement);
  }
  substitute_in_records(&search, replacement);
  for (uint32_t i = 0; i < search.candidates.values.count; i++)
    mentions_add(call_context(L), search.candidates.values.items[i], replacement);
  return 0;
}

static int erase(lua_State *L) {
  Search search;
  Gathered users = find_users(L, &search);
  Global *global = as_global(search.global);
  for (uint32_t i = 0; i < users.values.count; i++) {
    const Value *user = users.values.items[i];
    const Global *holder = is_local(user) ? (Global *)owner_of(user) : as_global(user);
    if (holder != global)
      argument_error(L, 0, "cannot erase %.*s, which still has users, such as in %.*s", TEXT_ARGS(global->spelling),
                     TEXT_ARGS(holder->spelling));
  }
  if (global->is_pinned) argument_error(L, 0, "cannot erase %.*s, which metadata names", TEXT_ARGS(global->spelling));
  begin_edit(L, NULL);
  substitute_in_records(&search, global->type->poison);
  module_remove(call_module(L), global);
  return 0;
}

void open_global_users(lua_State *L) {
  static const luaL_Reg methods[] = {
      {"users", iterate_users}, {"replace_with", replace_with}, {"erase", erase}, {NULL, NULL}};
  add_members(L, &global_class, methods, NULL);
  add_members(L, &function_class, methods, NULL);
}
