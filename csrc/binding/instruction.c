// What an instruction is and may do, and erasing or moving it.
#include "binding/areas.h"
#include "binding/arguments.h"
#include "binding/handle.h"
#include "binding/incoming.h"
#include "ir/dominators.h"
#include "ir/effects.h"

static int get_opcode(lua_State *L) { return return_string(L, opcode_table[check_inst(L, 1)->opcode].spelling); }

static int get_block(lua_State *L) { return return_value(L, check_inst(L, 1)->block); }

static int get_next(lua_State *L) { return return_value(L, check_inst(L, 1)->next); }

static int get_previous(lua_State *L) { return return_value(L, check_inst(L, 1)->previous); }

static int get_source_type(lua_State *L) {
  const Inst *inst = check_inst(L, 1);
  return inst->opcode == OP_GEP ? return_type(L, inst->source_type) : 0;
}

static int get_allocated_type(lua_State *L) {
  const Inst *inst = check_inst(L, 1);
  return inst->opcode == OP_ALLOCA ? return_type(L, inst->source_type) : 0;
}

static int get_signature(lua_State *L) {
  const Inst *call = as_call(check_value(L, 1));
  return call ? return_type(L, call->call->signature) : 0;
}

static int get_intrinsic(lua_State *L) {
  Intrinsic intrinsic = intrinsic_of(check_value(L, 1));
  return intrinsic ? return_string(L, intrinsic_table[intrinsic].name) : 0;
}

typedef struct Question {
  Property property;
  bool (*holds)(const Inst *inst); // If NULL, it asks whether the opcode has one of `properties`.
  unsigned properties;
} Question;

static int answer(lua_State *L) {
  const Question *question = property_in_use(L);
  const Inst *inst = check_inst(L, 1);
  return return_boolean(L, question->holds ? question->holds(inst) : inst_is(inst, question->properties));
}

static bool has_side_effects(const Inst *inst) { return !inst_is_removable(inst); }

static int erase(lua_State *L) {
  Inst *inst = check_inst(L, 1);
  Context *context = call_context(L);
  require_editable(L);
  FOR_EACH_USE(use, inst) {
    if (use->user == inst) continue;
    push_reference(L, &inst->value);
    push_definition(L, &use->user->value);
    luaL_error(L, "cannot erase %s, which still has users, such as: %s", lua_tostring(L, -2), lua_tostring(L, -1));
  }
  if (incoming_is_awaited(context, as_local(&inst->value)))
    luaL_error(L, "cannot erase an instruction that still has users: it has been given to a phi");
  if (inst_is(inst, IS_TERMINATOR | IS_PAD))
    begin_reshaping(L, function_of(inst));
  else
    begin_edit(L, function_of(inst));
  for (uint32_t i = 0; inst_is(inst, IS_TERMINATOR) && i < inst->block->succ_count; i++)
    incoming_edge_leaving(context, inst->block, i);
  inst_erase(inst);
  return 0;
}

// Whether something placed just before `place` would dominate the use.
static bool place_dominates(const Inst *place, const Use *use) {
  if (use->user->opcode == OP_PHI || use->user->block != place->block)
    return block_dominates(place->block, use_block(use));
  return use->user == place || inst_comes_before(place, use->user);
}

static void require_dominance(lua_State *L, const Inst *inst, const Inst *place) {
  dominators_ensure(function_of(inst));
  for (uint32_t i = 0; i < inst->operand_count; i++) {
    if (value_dominates(operand(inst, i), place)) continue;
    push_reference(L, operand(inst, i));
    luaL_error(L, "cannot move it there: its operand %s would not dominate it", lua_tostring(L, -1));
  }
  FOR_EACH_USE(use, inst) {
    if (place_dominates(place, use)) continue;
    push_definition(L, &use->user->value);
    luaL_error(L, "cannot move it there: it would not dominate its user: %s", lua_tostring(L, -1));
  }
}

static int move(lua_State *L, Block *block, Inst *place) {
  Inst *inst = check_inst(L, 1);
  Function *function = function_of(inst);
  if (block->function != function) argument_error(L, 2, "an instruction cannot move to another function");
  if (inst->opcode == OP_PHI || inst_is(inst, IS_TERMINATOR | IS_PAD))
    argument_error(L, 1, "a %s cannot be moved", opcode_table[inst->opcode].spelling);
  require_editable(L);
  if (place == inst) return 0;
  require_open_place(L, block, place);
  if (place && !function_state(call_context(L), function)->has_loose_ends) require_dominance(L, inst, place);
  begin_edit(L, function);
  inst_move(inst, block, place);
  return 0;
}

static int move_before(lua_State *L) {
  Inst *place = check_inst(L, 2);
  return move(L, place->block, place);
}

static int move_after(lua_State *L) {
  const Inst *place = check_inst(L, 2);
  return move(L, place->block, place->opcode == OP_PHI ? block_insertion_point(place->block) : place->next);
}

static int comes_before(lua_State *L) {
  const Inst *a = check_inst(L, 1), *b = check_inst(L, 2);
  if (a->block != b->block) argument_error(L, 2, "the instructions are in different blocks");
  return return_boolean(L, a != b && inst_comes_before(a, b));
}

void open_instructions(lua_State *L) {
  static const Question questions[] = {
      {{"is_terminator", answer, NULL}, NULL, IS_TERMINATOR},
      {{"is_binary", answer, NULL}, NULL, IS_BINARY},
      {{"is_cast", answer, NULL}, NULL, IS_CAST},
      {{"is_call", answer, NULL}, NULL, IS_CALL},
      {{"is_pad", answer, NULL}, NULL, IS_PAD},
      {{"is_pure", answer, NULL}, NULL, IS_PURE},
      {{"is_commutative", answer, NULL}, NULL, IS_COMMUTATIVE},
      {{"is_speculatable", answer, NULL}, inst_is_speculatable, 0},
      {{"has_side_effects", answer, NULL}, has_side_effects, 0},
      {{"may_read", answer, NULL}, inst_may_read, 0},
      {{"may_write", answer, NULL}, inst_may_write, 0},
      {{"may_unwind", answer, NULL}, inst_may_unwind, 0},
      {{"always_continues", answer, NULL}, inst_always_continues, 0},
  };
  static const luaL_Reg methods[] = {{"erase", erase},
                                     {"move_before", move_before},
                                     {"move_after", move_after},
                                     {"comes_before", comes_before},
                                     {NULL, NULL}};
  static const Property properties[] = {{"opcode", get_opcode, NULL},
                                        {"block", get_block, NULL},
                                        {"next", get_next, NULL},
                                        {"previous", get_previous, NULL},
                                        {"source_type", get_source_type, NULL},
                                        {"allocated_type", get_allocated_type, NULL},
                                        {"signature", get_signature, NULL},
                                        {"intrinsic", get_intrinsic, NULL},
                                        {NULL, NULL, NULL}};
  add_members(L, &instruction_class, methods, properties);
  for (size_t i = 0; i < COUNT_OF(questions); i++) add_property(L, &instruction_class, &questions[i].property);
}
