// A snapshot of a function's value numbers and anticipated sets, as plain tables for moonpass.value_numbers.
#include "binding/areas.h"
#include "binding/arguments.h"
#include "binding/caller.h"
#include "binding/handle.h"
#include "transform/gvn/state.h"

// A Number is its 1-based id, and anything else is the value itself.
static void push_numbered(lua_State *L, const Value *numbered) {
  if (as_number(numbered)) {
    lua_pushinteger(L, (lua_Integer)numbered->id + 1);
  } else {
    push_value(L, numbered);
  }
}

static void push_numbered_list(lua_State *L, Value *const *items, uint32_t count) {
  lua_createtable(L, (int)count, 0);
  for (uint32_t at = 0; at < count; at++) {
    push_numbered(L, items[at]);
    lua_rawseti(L, -2, (lua_Integer)at + 1);
  }
}

static void push_memory_state(lua_State *L, const MemoryState *state) {
  push_value(L, state->writer ? &state->writer->value : &state->block->value);
}

static void push_expression(lua_State *L, const Number *number) {
  lua_newtable(L);
  push_type(L, number->type);
  lua_setfield(L, -2, "type");
  if (!number_is_expression(number)) return;
  lua_pushstring(L, opcode_table[number->opcode].spelling);
  lua_setfield(L, -2, "opcode");
  push_numbered_list(L, number->operands, number->count);
  lua_setfield(L, -2, "operands");
  if (opcode_is(number->opcode, IS_COMPARE)) {
    lua_pushstring(L, predicate_spellings[number->predicate]);
    lua_setfield(L, -2, "predicate");
  } else if (number->is_offset) {
    lua_pushinteger(L, (lua_Integer)number->detail);
    lua_setfield(L, -2, "offset");
  } else if (number->state) {
    push_memory_state(L, number->state);
    lua_setfield(L, -2, "memory");
  }
}

// Describes a number in the table at `expressions`, and queues its operands.
static void describe(lua_State *L, Gvn *gvn, int expressions, Value *numbered) {
  ValueVector pending = {0};
  for (; numbered; numbered = pending.count ? POP(&pending) : NULL) {
    Number *number = as_number(numbered);
    if (!number || number->mark == gvn->mark) continue;
    number->mark = gvn->mark;
    push_expression(L, number);
    lua_rawseti(L, expressions, (lua_Integer)number->id + 1);
    for (uint32_t at = 0; at < number->count; at++) PUSH(gvn->arena, &pending, number->operands[at]);
  }
}

static void set_list(lua_State *L, Gvn *gvn, int expressions, const char *name, NumberSet set) {
  for (uint32_t at = 0; at < set.count; at++) describe(L, gvn, expressions, &set.items[at]->value);
  push_numbered_list(L, (Value *const *)set.items, set.count);
  lua_setfield(L, -2, name);
}

// Appends a local to the list at the top of the stack, and notes its number in the table below `expressions`.
static void add_value(lua_State *L, Gvn *gvn, int expressions, Value *local) {
  Value *numbered = number_of(&gvn->numbers, local);
  describe(L, gvn, expressions, numbered);
  push_value(L, local);
  lua_pushvalue(L, -1);
  lua_rawseti(L, -3, (lua_Integer)lua_rawlen(L, -3) + 1);
  push_numbered(L, numbered);
  lua_rawset(L, expressions - 1);
}

static void push_block(lua_State *L, Gvn *gvn, int expressions, Block *block) {
  const Anticipated *sets = &gvn->anticipated[block->id];
  lua_newtable(L);
  push_value(L, block->dominator ? &block->dominator->value : NULL);
  lua_setfield(L, -2, "dominator");
  set_list(L, gvn, expressions, "generated", (NumberSet){sets->at_start.items, sets->generated});
  set_list(L, gvn, expressions, "anticipated_at_start", sets->at_start);
  set_list(L, gvn, expressions, "anticipated_at_end", sets->at_end);
  lua_newtable(L);
  for (uint32_t index = 0; !block->dominator && index < function_argument_count(gvn->function); index++)
    add_value(L, gvn, expressions, &gvn->function->arguments[index].value);
  FOR_EACH_INST(inst, block)
    if (!type_is_void(inst->type)) add_value(L, gvn, expressions, &inst->value);
  lua_setfield(L, -2, "values");
}

// core.value_numbers(f, rules, budget) gives each value's number, each number's expression and each block's sets.
static int value_numbers(lua_State *L) {
  Function *function = check_definition(L, 1);
  GvnOptions options = {.budget = check_integer_in(L, 3, 0, INT32_MAX)};
  Caller caller = {0};
  bool calls_lua;
  lua_newtable(L);
  caller_attach(&caller, L, call_context(L));
  options.rules = check_rule_program(L, 2, &caller, &calls_lua);
  require_valid(L, function);
  uint64_t counters[GVN_COUNTERS] = {0};
  Gvn gvn;
  gvn_begin(&gvn, function, call_scratch(L), &options, counters);
  gvn.is_read_only = true;
  number_values(&gvn);
  anticipate(&gvn, true);

  lua_newtable(L);
  lua_newtable(L);
  int expressions = lua_gettop(L);
  lua_newtable(L);
  gvn.mark++;
  for (uint32_t at = 0; at < gvn.preorder.count; at++) {
    push_value(L, &gvn.preorder.items[at]->value);
    push_block(L, &gvn, expressions, gvn.preorder.items[at]);
    lua_rawset(L, -3);
  }
  return 3;
}

void open_gvn(lua_State *L) {
  static const luaL_Reg functions[] = {{"value_numbers", value_numbers}, {NULL, NULL}};
  add_functions(L, functions);
}
