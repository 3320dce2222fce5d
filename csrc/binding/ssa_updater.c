// mp.ssa_updater and mp.rewrite_ssa. An updater's memory is its module's, so collecting one touches no IR.
#include "binding/areas.h"
#include "binding/arguments.h"
#include "binding/handle.h"
#include "binding/incoming.h"
#include "ir/effects.h"
#include "transform/ssa/batch.h"
#include "transform/ssa/updater.h"

static const Class updater_class;

static const Type *check_variable_type(lua_State *L, int index) {
  const Type *type = check_type(L, index);
  if (!type->is_sized) argument_error(L, index, "a variable cannot have the type %.*s", TEXT_ARGS(type->spelling));
  return type;
}

// An instruction at `index`, and the position of an operand after it.
static Use *check_use(lua_State *L, int index, const Function *function, const Type *type) {
  Inst *inst = check_inst_in(L, index, function);
  uint32_t position = check_position(L, index + 1, positional_count(inst));
  const Type *found = operand(inst, position)->type;
  if (found != type)
    argument_error(L, index + 1, "the operand is %.*s, but the variable is %.*s", TEXT_ARGS(found->spelling),
                   TEXT_ARGS(type->spelling));
  if (operand_is_fixed(inst, position)) argument_error(L, index + 1, "this operand cannot be a variable");
  return &inst->operands[position];
}

static int new_updater(lua_State *L) {
  Function *function = check_definition(L, 1);
  const Type *type = check_variable_type(L, 2);
  Text name = optional_text(L, 3);
  begin_edit(L, function);
  SsaUpdater *updater = push_object(L, &updater_class, sizeof *updater);
  *updater = ssa_updater(function, function_arena(function), type, arena_copy_text(function_arena(function), name));
  updater->refuses_erased = true;
  return 1;
}

static SsaUpdater *check_updater(lua_State *L) { return check_object(L, 1, &updater_class); }

// The function may have been on another thread since the last call.
static void begin_update(lua_State *L, SsaUpdater *updater) {
  begin_edit(L, updater->function);
  updater->arena = function_arena(updater->function);
}

// An edge that a script has added since left a stand-in in each phi of its target. The updater fills in its own, and
// marks them all first, so that a walk round a new loop finds those phis instead of making their twins.
static void begin_query(lua_State *L, SsaUpdater *updater) {
  begin_update(L, updater);
  if (updater->cfg_version == updater->function->cfg_version) return;
  VECTOR(Use *) blanks = {0};
  for (uint32_t index = 0; index < updater->inserted_phis.count; index++) {
    Inst *phi = updater->inserted_phis.items[index];
    for (uint32_t at = 0; !inst_is_erased(phi) && at < phi->operand_count; at++)
      if (incoming_is_stand_in(operand(phi, at))) PUSH(call_scratch(L), &blanks, &phi->operands[at]);
  }
  if (!blanks.count) return;
  updater->blank = incoming_stand_in(blanks.items[0]->user);
  for (uint32_t index = 0; index < blanks.count; index++) use_set(blanks.items[index], updater->blank);
  for (uint32_t index = 0; index < blanks.count; index++) ssa_rewrite_use(updater, blanks.items[index]);
}

static int define(lua_State *L) {
  SsaUpdater *updater = check_updater(L);
  Block *block = check_block_in(L, 2, updater->function);
  Value *value = check_operand(L, 3, updater->function, updater->type);
  begin_update(L, updater);
  ssa_define(updater, block, value);
  return 0;
}

static int has_value(lua_State *L) {
  const SsaUpdater *updater = check_updater(L);
  lua_pushboolean(L, ssa_has_value(updater, check_block_in(L, 2, updater->function)));
  return 1;
}

static int push_answer(lua_State *L, Value *(*query)(SsaUpdater *updater, Block *block)) {
  SsaUpdater *updater = check_updater(L);
  Block *block = check_block_in(L, 2, updater->function);
  begin_query(L, updater);
  push_value(L, query(updater, block));
  return 1;
}

static int value_at_start(lua_State *L) { return push_answer(L, ssa_value_at_start); }

static int value_at_end(lua_State *L) { return push_answer(L, ssa_value_at_end); }

static int rewrite_use(lua_State *L) {
  SsaUpdater *updater = check_updater(L);
  Use *use = check_use(L, 2, updater->function, updater->type);
  begin_query(L, updater);
  ssa_rewrite_use(updater, use);
  push_value(L, use->value);
  return 1;
}

static int get_inserted_phis(lua_State *L) {
  SsaUpdater *updater = check_updater(L);
  require_readable(L, updater->function);
  InstVector *phis = &updater->inserted_phis;
  uint32_t kept = 0;
  for (uint32_t index = 0; index < phis->count; index++)
    if (!inst_is_erased(phis->items[index])) phis->items[kept++] = phis->items[index];
  phis->count = kept;
  push_values(L, phis->items, phis->count);
  return 1;
}

static int describe_updater(lua_State *L) {
  const SsaUpdater *updater = check_updater(L);
  push_text(L, arena_format(call_scratch(L), "SSA updater for %.*s in %.*s", TEXT_ARGS(updater->type->spelling),
                            TEXT_ARGS(updater->function->spelling)));
  return 1;
}

static const luaL_Reg updater_methods[] = {
    {"define", define},
    {"has_value", has_value},
    {"value_at_start", value_at_start},
    {"value_at_end", value_at_end},
    {"rewrite_use", rewrite_use},
    {"__tostring", describe_updater},
    {NULL, NULL},
};
static const Property updater_properties[] = {{"inserted_phis", get_inserted_phis, NULL}, {NULL, NULL, NULL}};
static const Class updater_class = {
    .name = "SSA updater", .methods = updater_methods, .properties = updater_properties};

typedef struct Rewrite {
  Use *use;
  Value *value;
} Rewrite;

typedef struct Variable {
  const Type *type;
  Text name;
  VECTOR(SsaAccess) accesses;
  Rewrite *rewrites;
  uint32_t rewrite_count;
} Variable;

// A definition takes effect after its instruction if that is in the block, and otherwise at the block's end.
static void read_definitions(lua_State *L, int table, const Function *function, Variable *variable) {
  if (!lua_istable(L, table)) argument_mismatch(L, table, "table from blocks to values");
  for (lua_pushnil(L); lua_next(L, table); lua_pop(L, 1)) {
    Block *block = check_block_in(L, lua_gettop(L) - 1, function);
    Value *value = check_operand(L, lua_gettop(L), function, variable->type);
    const Inst *place = as_inst(value) && as_inst(value)->block == block ? as_inst(value) : NULL;
    PUSH(call_scratch(L), &variable->accesses, (SsaAccess){block, place, value, NULL});
  }
}

static void read_uses(lua_State *L, int list, const Function *function, Variable *variable) {
  variable->rewrite_count = check_list(L, list);
  variable->rewrites = UNSET_ARRAY(call_scratch(L), Rewrite, variable->rewrite_count);
  for (uint32_t index = 0; index < variable->rewrite_count; index++) {
    int pair = lua_gettop(L) + 1;
    if (lua_rawgeti(L, list, index + 1) != LUA_TTABLE) argument_mismatch(L, pair, "{ instruction, position }");
    lua_rawgeti(L, pair, 1);
    lua_rawgeti(L, pair, 2);
    Use *use = variable->rewrites[index].use = check_use(L, pair + 1, function, variable->type);
    const Inst *place = use->user->opcode == OP_PHI ? NULL : use->user;
    PUSH(call_scratch(L), &variable->accesses,
         (SsaAccess){use_block(use), place, NULL, &variable->rewrites[index].value});
    lua_settop(L, pair - 1);
  }
}

static int required_field(lua_State *L, int table, const char *name) {
  int index = push_option(L, table, name);
  if (!index) argument_error(L, 2, "a variable needs the field '%s'", name);
  return index;
}

static void read_variable(lua_State *L, int table, const Function *function, Variable *variable) {
  if (!lua_istable(L, table)) argument_mismatch(L, table, "table for each variable");
  check_options(L, table, (const char *const[]){"type", "name", "definitions", "uses", NULL});
  variable->type = check_variable_type(L, required_field(L, table, "type"));
  int name = push_option(L, table, "name");
  variable->name = name ? check_text(L, name) : TEXT("");
  read_definitions(L, required_field(L, table, "definitions"), function, variable);
  read_uses(L, required_field(L, table, "uses"), function, variable);
}

static int rewrite_ssa(lua_State *L) {
  Function *function = check_definition(L, 1);
  uint32_t count = check_list(L, 2);
  Variable *variables = NEW_ARRAY(call_scratch(L), Variable, count), *end = variables + count;
  for (uint32_t index = 0; index < count; index++) {
    lua_settop(L, 2);
    lua_rawgeti(L, 2, index + 1);
    read_variable(L, 3, function, &variables[index]);
  }
  begin_edit(L, function);
  SsaBatch batch = ssa_batch(function, call_scratch(L));
  for (Variable *variable = variables; variable < end; variable++)
    ssa_batch_solve(&batch, variable->type, variable->name, variable->accesses.items, variable->accesses.count);
  ssa_batch_settle(&batch, true);
  for (const Variable *variable = variables; variable < end; variable++)
    for (uint32_t index = 0; index < variable->rewrite_count; index++)
      ssa_set_use(variable->rewrites[index].use, phi_web_realize(&batch.web, variable->rewrites[index].value));
  push_values(L, batch.web.inserted.items, batch.web.inserted.count);
  return 1;
}

void open_ssa_updater(lua_State *L) {
  add_functions(L, (const luaL_Reg[]){{"ssa_updater", new_updater}, {"rewrite_ssa", rewrite_ssa}, {NULL, NULL}});
}
