// An instruction's operands and successors, by position and by the name of their role. A part that the opcode lacks is
// nil. A call's callee has no position, so that no script depends on where it is kept.
#include "binding/areas.h"
#include "binding/arguments.h"
#include "binding/handle.h"
#include "binding/incoming.h"
#include "binding/quoting.h"
#include "ir/builder.h"
#include "ir/call.h"
#include "ir/constant.h"

enum { ABSENT = -1 };

typedef enum Role {
  LEFT,
  RIGHT,
  VALUE,
  POINTER,
  CONDITION,
  IF_TRUE,
  IF_FALSE,
  COUNT,
  EXPECTED,
  VECTOR_OPERAND,
  LANE,
  MASK,
  AGGREGATE,
  PARENT_PAD,
  CALLEE,
  TARGET,
  DEFAULT,
  NORMAL,
  UNWIND,
} Role;

typedef struct Part {
  Property property;
  Role role;
} Part;

enum { MOST_NAMED_OPERANDS = 3 };

// The roles of the first operands, for the opcodes that do not fall into a class.
static const struct {
  uint32_t count;
  Role roles[MOST_NAMED_OPERANDS];
} operand_roles[OPCODE_COUNT] = {
    [OP_RET] = {1, {VALUE}},
    [OP_BR] = {1, {CONDITION}},
    [OP_SWITCH] = {1, {CONDITION}},
    [OP_INDIRECTBR] = {1, {POINTER}},
    [OP_RESUME] = {1, {VALUE}},
    [OP_CATCHSWITCH] = {1, {PARENT_PAD}},
    [OP_CATCHRET] = {1, {PARENT_PAD}},
    [OP_CLEANUPRET] = {1, {PARENT_PAD}},
    [OP_FNEG] = {1, {VALUE}},
    [OP_SELECT] = {3, {CONDITION, IF_TRUE, IF_FALSE}},
    [OP_FREEZE] = {1, {VALUE}},
    [OP_GEP] = {1, {POINTER}},
    [OP_EXTRACTELEMENT] = {2, {VECTOR_OPERAND, LANE}},
    [OP_INSERTELEMENT] = {3, {VECTOR_OPERAND, VALUE, LANE}},
    [OP_SHUFFLEVECTOR] = {3, {LEFT, RIGHT, MASK}},
    [OP_EXTRACTVALUE] = {1, {AGGREGATE}},
    [OP_INSERTVALUE] = {2, {AGGREGATE, VALUE}},
    [OP_ALLOCA] = {1, {COUNT}},
    [OP_LOAD] = {1, {POINTER}},
    [OP_STORE] = {2, {VALUE, POINTER}},
    [OP_CMPXCHG] = {3, {POINTER, EXPECTED, VALUE}},
    [OP_ATOMICRMW] = {2, {POINTER, VALUE}},
    [OP_VA_ARG] = {1, {POINTER}},
    [OP_CATCHPAD] = {1, {PARENT_PAD}},
    [OP_CLEANUPPAD] = {1, {PARENT_PAD}},
};

static int64_t operand_in_role(const Inst *inst, Role role) {
  if (inst_is(inst, IS_BINARY | IS_COMPARE)) return role == LEFT || role == RIGHT ? role == RIGHT : ABSENT;
  if (inst_is(inst, IS_CAST)) return role == VALUE ? 0 : ABSENT;
  if (inst_is(inst, IS_CALL)) return role == CALLEE ? (int64_t)inst->operand_count - 1 : ABSENT;
  for (uint32_t i = 0; i < MIN(operand_roles[inst->opcode].count, inst->operand_count); i++)
    if (operand_roles[inst->opcode].roles[i] == role) return i;
  return ABSENT;
}

static int64_t successor_in_role(const Inst *inst, Role role) {
  int64_t last = (int64_t)inst->block->succ_count - 1;
  switch (inst->opcode) {
  case OP_BR:
    if (inst->operand_count == 0) return role == TARGET ? 0 : ABSENT;
    return role == IF_TRUE || role == IF_FALSE ? role == IF_FALSE : ABSENT;
  case OP_INVOKE: return role == NORMAL || role == UNWIND ? role == UNWIND : ABSENT;
  case OP_SWITCH:
  case OP_CALLBR: return role == DEFAULT ? 0 : ABSENT;
  case OP_CATCHRET: return role == TARGET ? 0 : ABSENT;
  case OP_CLEANUPRET: return role == UNWIND ? last : ABSENT;
  case OP_CATCHSWITCH: return role == UNWIND && inst->traits & TRAIT_UNWINDS ? last : ABSENT;
  default: return ABSENT;
  }
}

static void change_operand(lua_State *L, Inst *inst, uint32_t position, int index) {
  Function *function = function_of(inst);
  Use *use = &inst->operands[position];
  Value *old = use->value, *value = check_operand(L, index, function, old->type);
  const Function *callee = inst_is(inst, IS_CALL) && use == call_callee_use(inst) ? as_function(value) : NULL;
  if (callee && callee->value_type != inst->call->signature)
    argument_error(L, index, "the call has type %.*s, but %.*s has type %.*s",
                   TEXT_ARGS(inst->call->signature->spelling), TEXT_ARGS(callee->spelling),
                   TEXT_ARGS(callee->value_type->spelling));
  begin_edit(L, function);
  Problem problem;
  bool is_phi = inst->opcode == OP_PHI; // Its type is all that matters, and it may be huge.
  use->value = value;
  bool is_valid = (is_phi && (is_local(value) || is_constant(value))) || verify_inst(function, inst, &problem);
  use->value = old;
  if (!is_valid) argument_error(L, index, "%s", problem.message);
  if (is_phi)
    incoming_set(call_context(L), inst, predecessor(inst->block, position), value);
  else
    use_set(use, value);
  if (callee) call_edit_site(function, inst)->convention = callee->convention;
}

static void change_successor(lua_State *L, Block *from, uint32_t position, int index) {
  Block *target = check_target(L, index, from->function);
  begin_reshaping(L, from->function);
  incoming_edge_leaving(call_context(L), from, position);
  edge_redirect(from, position, target);
  incoming_edge_added(call_context(L), from, position);
}

static int get_part(lua_State *L) {
  Role role = ((const Part *)property_in_use(L))->role;
  const Inst *inst = check_inst(L, 1);
  int64_t position = operand_in_role(inst, role);
  if (position != ABSENT) return return_value(L, operand(inst, (uint32_t)position));
  position = successor_in_role(inst, role);
  return position == ABSENT ? 0 : return_value(L, successor(inst->block, (uint32_t)position));
}

static int set_part(lua_State *L) {
  const Part *part = property_in_use(L);
  Inst *inst = check_inst(L, 1);
  int64_t operand_position = operand_in_role(inst, part->role), edge = successor_in_role(inst, part->role);
  if (operand_position != ABSENT)
    change_operand(L, inst, (uint32_t)operand_position, 3);
  else if (edge != ABSENT)
    change_successor(L, inst->block, (uint32_t)edge, 3);
  else
    luaL_error(L, "this %s has no '%s'", opcode_table[inst->opcode].spelling, part->property.name);
  return 0;
}

static int set_operand_at(lua_State *L) {
  Inst *inst = check_inst(L, 1);
  change_operand(L, inst, check_position(L, 2, positional_count(inst)), 3);
  return 0;
}

static int get_operand_at(lua_State *L) {
  const Inst *inst = check_inst(L, 1);
  return return_value(L, operand(inst, check_position(L, 2, positional_count(inst))));
}

static int set_successor_at(lua_State *L) {
  const Inst *inst = check_inst(L, 1);
  if (!inst_is(inst, IS_TERMINATOR)) argument_mismatch(L, 1, "terminator");
  change_successor(L, inst->block, check_position(L, 2, inst->block->succ_count), 3);
  return 0;
}

static int return_operands(lua_State *L, const Inst *inst, uint32_t first, uint32_t end) {
  lua_createtable(L, (int)(end - first), 0);
  for (uint32_t i = first; i < end; i++) {
    push_value(L, operand(inst, i));
    lua_rawseti(L, -2, (lua_Integer)i - first + 1);
  }
  return 1;
}

static int get_operands(lua_State *L) {
  const Inst *inst = check_inst(L, 1);
  return return_operands(L, inst, 0, positional_count(inst));
}

static int get_arguments(lua_State *L) {
  const Inst *inst = check_inst(L, 1);
  if (inst_is(inst, IS_CALL)) return return_operands(L, inst, 0, call_argument_count(inst));
  bool is_pad = inst->opcode == OP_CATCHPAD || inst->opcode == OP_CLEANUPPAD;
  return is_pad ? return_operands(L, inst, 1, inst->operand_count) : 0;
}

static int get_indices(lua_State *L) {
  const Inst *inst = check_inst(L, 1);
  bool has_indices = inst->opcode == OP_GEP || inst->opcode == OP_EXTRACTVALUE || inst->opcode == OP_INSERTVALUE;
  return has_indices ? return_operands(L, inst, operand_roles[inst->opcode].count, inst->operand_count) : 0;
}

static int get_clauses(lua_State *L) {
  const Inst *inst = check_inst(L, 1);
  return inst->opcode == OP_LANDINGPAD ? return_operands(L, inst, 0, inst->operand_count) : 0;
}

static int get_bundles(lua_State *L) {
  const Inst *call = as_call(check_value(L, 1));
  if (!call) return 0;
  lua_newtable(L);
  for (uint32_t i = 0; i < call->call->bundle_count; i++) {
    const Bundle *bundle = &call->call->bundles[i];
    return_operands(L, call, bundle->first, bundle->first + bundle->count);
    return_unescaped(L, bundle->tag);
    lua_setfield(L, -2, "tag");
    lua_rawseti(L, -2, (lua_Integer)i + 1);
  }
  return 1;
}

// A list of { value =, block = }, for the operands from `first` on.
static int return_pairs(lua_State *L, const Inst *inst, uint32_t first, const Edge *edges) {
  lua_createtable(L, (int)(inst->operand_count - first), 0);
  for (uint32_t i = first; i < inst->operand_count; i++) {
    lua_createtable(L, 0, 2);
    push_value(L, operand(inst, i));
    lua_setfield(L, -2, "value");
    push_value(L, &edges[i].block->value);
    lua_setfield(L, -2, "block");
    lua_rawseti(L, -2, (lua_Integer)i - first + 1);
  }
  return 1;
}

static int get_incoming(lua_State *L) {
  const Inst *inst = check_inst(L, 1);
  return inst->opcode == OP_PHI ? return_pairs(L, inst, 0, inst->block->preds) : 0;
}

static int get_cases(lua_State *L) {
  const Inst *inst = check_inst(L, 1);
  return inst->opcode == OP_SWITCH ? return_pairs(L, inst, 1, inst->block->succs) : 0;
}

static Inst *check_inst_of(lua_State *L, Opcode opcode) {
  Inst *inst = check_inst(L, 1);
  if (inst->opcode != opcode)
    argument_error(L, 1, "expected %s, got %s", opcode_table[opcode].spelling, opcode_table[inst->opcode].spelling);
  return inst;
}

static int add_incoming(lua_State *L) {
  Inst *phi = check_inst_of(L, OP_PHI);
  Value *value = check_computed(L, 2, function_of(phi), phi->type);
  Block *from = check_block_in(L, 3, function_of(phi));
  begin_reshaping(L, function_of(phi));
  incoming_set(call_context(L), phi, from, value);
  return 0;
}

static int get_value_for(lua_State *L) {
  const Inst *phi = check_inst_of(L, OP_PHI);
  return return_value(L, incoming_get(call_context(L), phi, check_block_in(L, 2, function_of(phi))));
}

// Its position among the operands and the successors, or 0.
static uint32_t find_case(const Inst *inst, const Value *value) {
  uint32_t position = inst->operand_count - 1;
  while (position > 0 && operand(inst, position) != value) position--;
  return position;
}

static int add_case(lua_State *L) {
  Inst *inst = check_inst_of(L, OP_SWITCH);
  Value *value = check_operand(L, 2, NULL, operand(inst, 0)->type);
  Block *target = check_target(L, 3, function_of(inst));
  if (value->kind != VALUE_INT && value->kind != VALUE_SPELLED) argument_mismatch(L, 2, "integer");
  if (find_case(inst, value)) argument_error(L, 2, "the switch already has this case");
  begin_reshaping(L, function_of(inst));
  switch_add_case(inst, value, target);
  incoming_edge_added(call_context(L), inst->block, inst->block->succ_count - 1);
  return 0;
}

static int remove_case(lua_State *L) {
  Inst *inst = check_inst_of(L, OP_SWITCH);
  uint32_t position = find_case(inst, check_operand(L, 2, NULL, operand(inst, 0)->type));
  if (!position) argument_error(L, 2, "the switch has no such case");
  begin_reshaping(L, function_of(inst));
  incoming_edge_leaving(call_context(L), inst->block, position);
  switch_remove_case(inst, position);
  return 0;
}

void open_parts(lua_State *L) {
  static const Part parts[] = {
      {{"left", get_part, set_part}, LEFT},           {{"right", get_part, set_part}, RIGHT},
      {{"value", get_part, set_part}, VALUE},         {{"pointer", get_part, set_part}, POINTER},
      {{"condition", get_part, set_part}, CONDITION}, {{"if_true", get_part, set_part}, IF_TRUE},
      {{"if_false", get_part, set_part}, IF_FALSE},   {{"count", get_part, set_part}, COUNT},
      {{"expected", get_part, set_part}, EXPECTED},   {{"vector", get_part, set_part}, VECTOR_OPERAND},
      {{"lane", get_part, set_part}, LANE},           {{"mask", get_part, set_part}, MASK},
      {{"aggregate", get_part, set_part}, AGGREGATE}, {{"parent_pad", get_part, set_part}, PARENT_PAD},
      {{"callee", get_part, set_part}, CALLEE},       {{"target", get_part, set_part}, TARGET},
      {{"default", get_part, set_part}, DEFAULT},     {{"normal", get_part, set_part}, NORMAL},
      {{"unwind", get_part, set_part}, UNWIND},
  };
  static const luaL_Reg methods[] = {{"operand", get_operand_at},         {"set_operand", set_operand_at},
                                     {"set_successor", set_successor_at}, {"add_incoming", add_incoming},
                                     {"value_for", get_value_for},        {"add_case", add_case},
                                     {"remove_case", remove_case},        {NULL, NULL}};
  static const Property lists[] = {{"operands", get_operands, NULL}, {"args", get_arguments, NULL},
                                   {"indices", get_indices, NULL},   {"clauses", get_clauses, NULL},
                                   {"bundles", get_bundles, NULL},   {"incoming", get_incoming, NULL},
                                   {"cases", get_cases, NULL},       {NULL, NULL, NULL}};
  add_members(L, &instruction_class, methods, lists);
  for (size_t i = 0; i < COUNT_OF(parts); i++) add_property(L, &instruction_class, &parts[i].property);
}
