// The builder's methods for pure instructions and for phis.
#include "binding/arguments.h"
#include "binding/draft.h"
#include "binding/handle.h"
#include "binding/incoming.h"
#include "binding/setting.h"
#include "ir/constant.h"

static int finish_operation(Draft *draft, Operation operation, int options) {
  const char *problem = NULL;
  operation.opcode = draft->opcode;
  const Type *type = operation_type(&operation, &problem);
  if (!type) return luaL_error(draft->L, "invalid %s: %s", opcode_table[draft->opcode].spelling, problem);
  Inst *inst = draft_create(draft, type, operation.operands, operation.count);
  inst->predicate = operation.predicate;
  inst->source_type = operation.source_type;
  return draft_finish(draft, options);
}

static int finish_plain(Draft *draft, Value *const *operands, uint32_t count) {
  return finish_operation(draft, (Operation){.operands = operands, .count = count}, (int)count + 2);
}

static const Type *int_type(const Draft *draft, uint32_t width) {
  return type_int(module_of(&draft->function->value), width);
}

// A method for a class of opcodes has its own as an upvalue.
static Draft start_own(lua_State *L) { return draft_start(L, (Opcode)lua_tointeger(L, own_upvalue(1))); }

static int make_unary(lua_State *L) {
  Draft draft = start_own(L);
  return finish_plain(&draft, (Value *[]){draft_operand(&draft, 2, NULL)}, 1);
}

static int make_binary(lua_State *L) {
  Draft draft = start_own(L);
  Value *operands[2];
  draft_operand_pair(&draft, 2, operands);
  return finish_plain(&draft, operands, 2);
}

static int make_cast(lua_State *L) {
  Draft draft = start_own(L);
  Value *value = draft_operand(&draft, 2, NULL);
  return finish_operation(&draft, (Operation){.type = check_type(L, 3), .operands = &value, .count = 1}, 4);
}

static int make_compare(lua_State *L) {
  Draft draft = start_own(L);
  Predicate predicate = check_predicate(L, 2, draft.opcode);
  Value *operands[2];
  draft_operand_pair(&draft, 3, operands);
  return finish_operation(&draft, (Operation){.predicate = predicate, .operands = operands, .count = 2}, 5);
}

static int make_select(lua_State *L) {
  Draft draft = draft_start(L, OP_SELECT);
  Value *operands[3] = {draft_operand(&draft, 2, NULL)};
  draft_operand_pair(&draft, 3, operands + 1);
  return finish_plain(&draft, operands, 3);
}

// Indices are a list, or a single one. Returns room for `leading` operands and for them.
static Value **room_for_indices(lua_State *L, int index, uint32_t leading, uint32_t *count) {
  *count = leading + (lua_istable(L, index) ? check_list(L, index) : 1);
  return UNSET_ARRAY(call_scratch(L), Value *, *count);
}

static Value *index_at(const Draft *draft, int index, uint32_t position, const Type *number_type) {
  if (lua_istable(draft->L, index))
    lua_rawgeti(draft->L, index, (lua_Integer)position + 1);
  else
    lua_pushvalue(draft->L, index);
  Value *value = draft_operand_or_number(draft, -1, number_type);
  lua_pop(draft->L, 1);
  return value;
}

// gep(type, pointer, indices)
static int make_gep(lua_State *L) {
  lua_settop(L, 5);
  Draft draft = draft_start(L, OP_GEP);
  Operation operation = {.source_type = check_type(L, 2)};
  if (type_is_void(operation.source_type)) argument_error(L, 2, "void cannot be indexed");
  Value **operands = room_for_indices(L, 4, 1, &operation.count);
  operands[0] = draft_operand(&draft, 3, NULL);
  if (!type_is_pointer(operands[0]->type->scalar)) argument_error(L, 3, "expected a pointer");
  const Type *offset_type = type_of_index(operands[0]->type->scalar), *indexed = operation.source_type;
  for (uint32_t i = 1; i < operation.count; i++) {
    bool is_member = i > 1 && indexed && indexed->kind == TYPE_STRUCT;
    operands[i] = index_at(&draft, 4, i - 1, is_member ? int_type(&draft, 32) : offset_type);
    if (i > 1 && indexed) indexed = gep_step(indexed, operands[i]);
  }
  operation.operands = operands;
  return finish_operation(&draft, operation, 5);
}

static Value *vector_operand(const Draft *draft, int index) {
  Value *vector = draft_operand(draft, index, NULL);
  if (!type_is_vector(vector->type)) argument_error(draft->L, index, "expected a vector");
  return vector;
}

static int make_extractelement(lua_State *L) {
  Draft draft = draft_start(L, OP_EXTRACTELEMENT);
  Value *vector = vector_operand(&draft, 2);
  return finish_plain(&draft, (Value *[]){vector, draft_operand_or_number(&draft, 3, int_type(&draft, 64))}, 2);
}

static int make_insertelement(lua_State *L) {
  Draft draft = draft_start(L, OP_INSERTELEMENT);
  Value *vector = vector_operand(&draft, 2), *element = draft_operand(&draft, 3, vector->type->element);
  return finish_plain(&draft, (Value *[]){vector, element, draft_operand_or_number(&draft, 4, int_type(&draft, 64))},
                      3);
}

static int make_shufflevector(lua_State *L) {
  Draft draft = draft_start(L, OP_SHUFFLEVECTOR);
  Value *first = vector_operand(&draft, 2), *second = draft_operand(&draft, 3, first->type);
  const Type *mask_type = lua_istable(L, 4) ? type_vector(int_type(&draft, 32), check_list(L, 4), false) : NULL;
  return finish_plain(&draft, (Value *[]){first, second, check_operand(L, 4, NULL, mask_type)}, 3);
}

// extractvalue(aggregate, indices) and insertvalue(aggregate, element, indices)
static int make_on_member(lua_State *L) {
  lua_settop(L, 5);
  Draft draft = start_own(L);
  uint32_t leading = draft.opcode == OP_INSERTVALUE ? 2 : 1, count;
  int indices = (int)leading + 2;
  Value **operands = room_for_indices(L, indices, leading, &count);
  operands[0] = draft_operand(&draft, 2, NULL);
  const Type *member = operands[0]->type;
  for (uint32_t i = leading; i < count; i++) {
    Value *index = operands[i] = index_at(&draft, indices, i - leading, int_type(&draft, 32));
    if (!type_is_aggregate(member) || index->kind != VALUE_INT || const_bits(index) >= member->count)
      argument_error(L, indices, "%.*s has no such member; indices start at 0", TEXT_ARGS(member->spelling));
    member = type_part(member, (uint64_t)const_bits(index));
  }
  if (leading == 2) operands[1] = draft_operand(&draft, 3, member);
  return finish_operation(&draft, (Operation){.operands = operands, .count = count}, indices + 1);
}

// phi(type [, incoming] [, options])
static int make_phi(lua_State *L) {
  lua_settop(L, 4);
  Draft draft = draft_start(L, OP_PHI);
  const Type *type = check_type(L, 2);
  uint32_t count = lua_istable(L, 3) ? check_list(L, 3) : 0;
  Value **values = UNSET_ARRAY(call_scratch(L), Value *, count);
  Block **blocks = UNSET_ARRAY(call_scratch(L), Block *, count);
  for (uint32_t i = 0; i < count; i++) {
    push_pair(L, 3, i);
    values[i] = check_computed(L, -2, draft.function, type);
    blocks[i] = check_block_in(L, -1, draft.function);
    lua_pop(L, 2);
  }
  Inst *phi = draft_create(&draft, type, NULL, 0);
  draft_finish(&draft, count == 0 && lua_isnil(L, 4) ? 3 : 4);
  for (uint32_t i = 0; i < count; i++) incoming_set(call_context(L), phi, blocks[i], values[i]);
  return 1;
}

// copy(inst) makes another like it, with the same operands.
static int make_copy(lua_State *L) {
  const Inst *model = check_inst(L, 2);
  if (model->opcode == OP_PHI || inst_is(model, IS_TERMINATOR))
    argument_error(L, 2, "a %s cannot be copied by itself; see clone_blocks", opcode_table[model->opcode].spelling);
  Draft draft = draft_start(L, model->opcode);
  check_inst_in(L, 2, draft.function);
  draft.inst = inst_clone(draft.function, model);
  for (uint32_t i = 0; i < model->operand_count; i++) {
    use_clear(&draft.inst->operands[i]);
    draft.inst->operands[i].value = operand(model, i);
  }
  return draft_finish(&draft, 3);
}

static lua_CFunction method_for(Opcode opcode) {
  if (opcode == OP_FNEG || opcode == OP_FREEZE) return make_unary;
  if (opcode == OP_EXTRACTVALUE || opcode == OP_INSERTVALUE) return make_on_member;
  if (opcode_is(opcode, IS_BINARY)) return make_binary;
  if (opcode_is(opcode, IS_CAST)) return make_cast;
  return opcode_is(opcode, IS_COMPARE) ? make_compare : NULL;
}

void add_computing_methods(lua_State *L) {
  static const luaL_Reg methods[] = {{"select", make_select},
                                     {"gep", make_gep},
                                     {"getelementptr", make_gep},
                                     {"extractelement", make_extractelement},
                                     {"insertelement", make_insertelement},
                                     {"shufflevector", make_shufflevector},
                                     {"phi", make_phi},
                                     {"copy", make_copy},
                                     {NULL, NULL}};
  add_members(L, &builder_class, methods, NULL);
  if (!is_adding_to(L, &builder_class)) return;
  push_added_members(L, &builder_class);
  for (int opcode = OP_NONE + 1; opcode < OPCODE_COUNT; opcode++) {
    if (!method_for((Opcode)opcode)) continue;
    lua_pushinteger(L, opcode);
    push_function(L, method_for((Opcode)opcode), 1);
    if (opcode == OP_AND || opcode == OP_OR) { // Keywords of Lua.
      lua_pushvalue(L, -1);
      lua_setfield(L, -3, opcode == OP_AND ? "and_" : "or_");
    }
    lua_setfield(L, -2, opcode_table[opcode].spelling);
  }
  lua_pop(L, 1);
}
