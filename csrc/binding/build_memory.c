// The builder's methods for memory. Alignment defaults to the type's own, and atomics to seq_cst.
#include "binding/arguments.h"
#include "binding/draft.h"
#include "binding/handle.h"
#include "binding/setting.h"
#include "ir/constant.h"

// alloca(type [, options]), with the option `count`
static int make_alloca(lua_State *L) {
  lua_settop(L, 3);
  Draft draft = draft_start(L, OP_ALLOCA);
  const Type *type = check_type(L, 2);
  Module *module = type->module;
  Value *count =
      push_option(L, 3, "count") ? draft_operand_or_number(&draft, -1, type_int(module, 32)) : const_i32(module, 1);
  Inst *alloca = draft_create(&draft, type_pointer(module, module->layout.alloca_address_space), &count, 1);
  alloca->source_type = type;
  alloca->align_log2 = type->preferred_align_log2;
  return draft_finish_with(&draft, 3, (const char *const[]){"count", NULL});
}

static int make_load(lua_State *L) {
  Draft draft = draft_start(L, OP_LOAD);
  const Type *type = check_type(L, 2);
  draft_create(&draft, type, (Value *[]){draft_operand(&draft, 3, NULL)}, 1)->align_log2 = type->align_log2;
  return draft_finish(&draft, 4);
}

// What an alloca or a variable holds, so that a plain number can be stored there. NULL for any other pointer.
static const Type *pointee_type(const Value *pointer) {
  if (pointer->opcode == OP_ALLOCA) return as_inst(pointer)->source_type;
  return pointer->kind == VALUE_VARIABLE ? as_global(pointer)->value_type : NULL;
}

static Value *stored_operand(const Draft *draft, int index, const Value *pointer) {
  return draft_operand_or_number(draft, index, pointee_type(pointer));
}

static int make_store(lua_State *L) {
  Draft draft = draft_start(L, OP_STORE);
  Value *pointer = draft_operand(&draft, 3, NULL), *value = stored_operand(&draft, 2, pointer);
  draft_create(&draft, module_of(value)->void_type, (Value *[]){value, pointer}, 2)->align_log2 =
      value->type->align_log2;
  return draft_finish(&draft, 4);
}

static int make_fence(lua_State *L) {
  Draft draft = draft_start(L, OP_FENCE);
  Ordering ordering = lua_isnoneornil(L, 2) ? ORDER_SEQ_CST : check_ordering(L, 2);
  draft_create(&draft, call_module(L)->void_type, NULL, 0)->ordering = ordering;
  return draft_finish(&draft, 3);
}

// An atomic access is aligned to its size.
static void make_atomic(Inst *inst) {
  inst->ordering = ORDER_SEQ_CST;
  inst->align_log2 = (uint8_t)MIN(trailing_zeros(access_type(inst)->store_size, 0), MAX_ALIGN_LOG2);
}

// cmpxchg(pointer, expected, new)
static int make_cmpxchg(lua_State *L) {
  Draft draft = draft_start(L, OP_CMPXCHG);
  Value *operands[3] = {draft_operand(&draft, 2, NULL)};
  if (lua_type(L, 3) == LUA_TNUMBER && lua_type(L, 4) == LUA_TNUMBER) {
    operands[1] = stored_operand(&draft, 3, operands[0]);
    operands[2] = stored_operand(&draft, 4, operands[0]);
  } else {
    draft_operand_pair(&draft, 3, operands + 1);
  }
  Module *module = call_module(L);
  const Type *result = type_struct(module, (const Type *[]){operands[1]->type, module->bool_type}, 2, false);
  make_atomic(draft_create(&draft, result, operands, 3));
  draft.inst->failure_ordering = ORDER_SEQ_CST;
  return draft_finish(&draft, 5);
}

// atomicrmw(operation, pointer, value)
static int make_atomicrmw(lua_State *L) {
  Draft draft = draft_start(L, OP_ATOMICRMW);
  RmwOperation operation = check_rmw_operation(L, 2);
  Value *pointer = draft_operand(&draft, 3, NULL), *value = stored_operand(&draft, 4, pointer);
  make_atomic(draft_create(&draft, value->type, (Value *[]){pointer, value}, 2));
  draft.inst->rmw = operation;
  return draft_finish(&draft, 5);
}

// va_arg(list, type)
static int make_va_arg(lua_State *L) {
  Draft draft = draft_start(L, OP_VA_ARG);
  Value *list = draft_operand(&draft, 2, NULL);
  const Type *type = check_type(L, 3);
  if (!type->is_sized) argument_error(L, 3, "%.*s has no size", TEXT_ARGS(type->spelling));
  draft_create(&draft, type, &list, 1);
  return draft_finish(&draft, 4);
}

void add_memory_methods(lua_State *L) {
  static const luaL_Reg methods[] = {
      {"alloca", make_alloca},   {"load", make_load},           {"store", make_store},   {"fence", make_fence},
      {"cmpxchg", make_cmpxchg}, {"atomicrmw", make_atomicrmw}, {"va_arg", make_va_arg}, {NULL, NULL}};
  add_members(L, &builder_class, methods, NULL);
}
