// Builders, and the steps that all their methods share. A builder makes exactly what it is told to, and folds nothing.
#include "binding/draft.h"

#include "binding/areas.h"
#include "binding/arguments.h"
#include "binding/caller.h"
#include "binding/handle.h"
#include "binding/incoming.h"
#include "binding/setting.h"
#include "ir/dominators.h"
#include "ir/name.h"

typedef struct ScriptBuilder {
  Builder builder;
  bool is_lent;
  uint64_t epoch; // A lent builder lasts while the context has this one.
} ScriptBuilder;

const Class builder_class = {.name = "builder"};

static ScriptBuilder *check_builder(lua_State *L) {
  ScriptBuilder *script = check_object(L, 1, &builder_class);
  Builder *builder = &script->builder;
  if (script->is_lent && script->epoch != call_context(L)->epoch)
    luaL_error(L, "this builder has expired: it was lent for one call only");
  if (builder->before && inst_is_erased(builder->before))
    luaL_error(L, "the instruction that this builder stands before has been erased");
  if (builder->before) builder->block = builder->before->block;
  if (value_is_erased(&builder->block->value)) luaL_error(L, "this builder's block has been erased");
  return script;
}

static void require_place_for(lua_State *L, const ScriptBuilder *script, Opcode opcode) {
  const Builder *builder = &script->builder;
  const char *name = opcode_table[opcode].spelling;
  if (script->is_lent && (opcode == OP_PHI || opcode_is(opcode, IS_TERMINATOR | IS_PAD)))
    luaL_error(L, "a pass's builder cannot make a %s", name);
  if (opcode == OP_PHI) return;
  if (opcode_is(opcode, IS_TERMINATOR) && builder->before)
    luaL_error(L, "a %s must come last in its block: erase the old terminator, and build at the block's end", name);
  require_open_place(L, builder->block, builder->before);
  if (opcode_is(opcode, IS_PAD) && builder->before != block_first_non_phi(builder->block))
    luaL_error(L, "only phis may come before a %s in its block", name);
}

Draft draft_start(lua_State *L, Opcode opcode) {
  ScriptBuilder *script = check_builder(L);
  Function *function = script->builder.function;
  require_place_for(L, script, opcode);
  if (script->is_lent)
    function_state(call_context(L), function)->edits++;
  else if (opcode == OP_PHI || opcode_is(opcode, IS_TERMINATOR | IS_PAD))
    begin_reshaping(L, function);
  else
    begin_edit(L, function);
  return (Draft){
      .L = L, .builder = &script->builder, .function = function, .is_lent = script->is_lent, .opcode = opcode};
}

Inst *draft_create(Draft *draft, const Type *type, Value *const *operands, uint32_t count) {
  Inst *inst = draft->inst = inst_create(draft->function, draft->opcode, type, count);
  for (uint32_t i = 0; i < count; i++) inst->operands[i].value = operands[i];
  return inst;
}

void draft_add_target(Draft *draft, int index) {
  Block *target = check_target(draft->L, index, draft->function);
  PUSH(call_scratch(draft->L), &draft->targets, target);
}

void draft_add_targets(Draft *draft, int list) {
  for (uint32_t i = 0, count = check_list(draft->L, list); i < count; i++) {
    lua_rawgeti(draft->L, list, (lua_Integer)i + 1);
    draft_add_target(draft, -1);
    lua_pop(draft->L, 1);
  }
}

Value *draft_operand(const Draft *draft, int index, const Type *type) {
  return check_operand(draft->L, index, draft->function, type);
}

void draft_operand_pair(const Draft *draft, int index, Value **pair) {
  int typed = !lua_isuserdata(draft->L, index) &&
              (lua_isuserdata(draft->L, index + 1) || lua_type(draft->L, index) == LUA_TNUMBER);
  pair[typed] = draft_operand(draft, index + typed, NULL);
  pair[!typed] = draft_operand(draft, index + !typed, pair[typed]->type);
}

Value *draft_operand_or_number(const Draft *draft, int index, const Type *number_type) {
  return draft_operand(draft, index, lua_type(draft->L, index) == LUA_TNUMBER ? number_type : NULL);
}

void push_pair(lua_State *L, int list, uint32_t position) {
  if (lua_rawgeti(L, list, (lua_Integer)position + 1) != LUA_TTABLE) argument_mismatch(L, -1, "{ value, block }");
  int pair = lua_gettop(L);
  if (!push_option(L, pair, "value")) lua_rawgeti(L, pair, 1);
  if (!push_option(L, pair, "block")) lua_rawgeti(L, pair, 2);
  lua_remove(L, pair);
}

static bool is_among(const char *name, const char *const *names) {
  for (; names && *names; names++)
    if (strcmp(*names, name) == 0) return true;
  return false;
}

// Returns the name.
static Text apply_options(const Draft *draft, int options, const char *const *read) {
  lua_State *L = draft->L;
  if (!lua_istable(L, options)) return check_local_name(L, options, draft->inst->type);
  Text name = TEXT("");
  for (lua_pushnil(L); lua_next(L, options); lua_pop(L, 1)) {
    if (lua_type(L, -2) != LUA_TSTRING) argument_error(L, options, "options have names, not positions");
    const char *option = lua_tostring(L, -2);
    if (strcmp(option, "name") == 0)
      name = check_local_name(L, -1, draft->inst->type);
    else if (!is_among(option, read))
      setting_apply(L, draft->function, draft->inst, option, lua_gettop(L));
  }
  return name;
}

static void verify_draft(const Draft *draft) {
  const Inst *inst = draft->inst, *before = draft->builder->before;
  Problem problem;
  if (!verify_inst(draft->function, inst, &problem)) luaL_error(draft->L, "%s", problem.message);
  // Nothing verifies the function again before the pass goes on with it.
  for (uint32_t i = 0; draft->is_lent && before && i < inst->operand_count; i++)
    if (!value_dominates(operand(inst, i), before))
      luaL_error(draft->L, "operand %d does not dominate the builder's place", (int)i + 1);
}

static void place_phi(const Draft *draft) {
  Inst *phi = draft->inst, *before = draft->builder->before;
  Block *block = draft->builder->block;
  bool follows_phis = !before && block->last && block->last->opcode == OP_PHI;
  if (!follows_phis && (!before || before->opcode != OP_PHI)) before = block_first_non_phi(block);
  inst_insert(phi, block, before);
  for (uint32_t i = 0; i < block->pred_count; i++) inst_append_operand(draft->function, phi, phi->type->poison);
  incoming_start_phi(phi);
}

static void place(const Draft *draft) {
  Inst *inst = draft->inst;
  Block *block = draft->builder->block;
  for (uint32_t i = 0; i < inst->operand_count; i++) {
    Value *value = inst->operands[i].value;
    inst->operands[i].value = NULL;
    set_operand(inst, i, value);
  }
  builder_insert(draft->builder, inst);
  for (uint32_t i = 0; i < draft->targets.count; i++) {
    edge_add(block, draft->targets.items[i]);
    incoming_edge_added(call_context(draft->L), block, i);
  }
}

int draft_finish_with(Draft *draft, int options, const char *const *read) {
  Text name = apply_options(draft, options, read);
  verify_draft(draft);
  if (draft->opcode == OP_PHI)
    place_phi(draft);
  else
    place(draft);
  if (name.length) local_rename(draft->function, &draft->inst->value, name);
  return return_value(draft->L, draft->inst);
}

static ScriptBuilder *push_builder(lua_State *L, Builder builder) {
  ScriptBuilder *script = push_object(L, &builder_class, sizeof *script);
  script->builder = builder;
  return script;
}

void push_lent_builder(lua_State *L, const Builder *builder) {
  ScriptBuilder *script = push_builder(L, *builder);
  script->is_lent = true;
  script->epoch = call_context(L)->epoch;
}

static int create_builder(lua_State *L) {
  const Value *place = test_value(L, 1);
  if (!place || (!as_inst(place) && !as_block(place))) argument_mismatch(L, 1, "block or instruction");
  push_builder(L, as_inst(place) ? builder_before(as_inst(place)) : builder_at_end(as_block(place)));
  return 1;
}

static int get_block(lua_State *L) { return return_value(L, check_builder(L)->builder.block); }

static int get_before(lua_State *L) { return return_value(L, check_builder(L)->builder.before); }

static int get_debug_location(lua_State *L) { return return_value(L, check_builder(L)->builder.location); }

static int set_debug_location(lua_State *L) {
  Builder *builder = &check_builder(L)->builder;
  builder->location = check_debug_location(L, 3);
  return 0;
}

void open_builder(lua_State *L) {
  static const Property properties[] = {{"block", get_block, NULL},
                                        {"before", get_before, NULL},
                                        {"debug_location", get_debug_location, set_debug_location},
                                        {NULL, NULL, NULL}};
  add_functions(L, (const luaL_Reg[]){{"builder", create_builder}, {NULL, NULL}});
  add_members(L, &builder_class, NULL, properties);
  add_computing_methods(L);
  add_memory_methods(L);
  add_control_methods(L);
}
