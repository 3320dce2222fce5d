#include "ir/constant_uses.h"

#include "ir/call.h"
#include "ir/constant.h"

static bool may_name_global(const Value *value) {
  return is_constant(value) && (is_global(value) || value->kind == VALUE_BLOCK_ADDRESS || as_any_compound(value));
}

static void add_uses(ConstantUses *uses, Inst *inst, Arena *arena) {
  bool is_call = inst_is(inst, IS_CALL);
  for (uint32_t index = 0; index < inst->operand_count; index++) {
    Value *value = operand(inst, index);
    if (!value || !may_name_global(value)) continue;
    bool is_callee = is_call && index == inst->operand_count - 1;
    PUSH(arena, &uses->list, (ConstantUse){inst, value, is_callee, is_callee && call_target(inst)});
  }
  if (is_call)
    uses->has_indirect_calls |= !as_function(call_callee(inst)) && call_callee(inst)->kind != VALUE_INLINE_ASM;
}

static ConstantUses gather_uses(const Function *function, Arena *arena) {
  ConstantUses uses = {0};
  FOR_EACH_BLOCK(block, function)
    FOR_EACH_INST(inst, block) add_uses(&uses, inst, arena);
  return uses;
}

ConstantUses constant_uses_find(const Function *function, Arena *arena) {
  return function->constant_uses.is_current ? function->constant_uses : gather_uses(function, arena);
}

const ConstantUses *constant_uses_ensure(Function *function) {
  ConstantUses *own = &function->constant_uses;
  if (own->is_current) return own;
  Arena *scratch = function_scratch(function);
  ArenaMark mark = arena_mark(scratch);
  ConstantUses found = gather_uses(function, scratch);
  uint32_t count = found.list.count;
  if (count > own->list.capacity) {
    uint32_t capacity = MAX(count, own->list.capacity + own->list.capacity / 2);
    own->list.items = UNSET_ARRAY(function_arena(function), ConstantUse, capacity);
    own->list.capacity = capacity;
  }
  if (count) memcpy(own->list.items, found.list.items, count * sizeof(ConstantUse));
  own->list.count = count;
  own->has_indirect_calls = found.has_indirect_calls;
  own->is_current = own->is_wanted = true;
  arena_release(scratch, mark);
  return own;
}

void constant_uses_forget(Function *function) { function->constant_uses.is_current = false; }

bool constant_uses_verify(const Function *function) {
  const ConstantUses *own = &function->constant_uses;
  if (!own->is_current) return true;
  Arena *scratch = function_scratch(function);
  ArenaMark mark = arena_mark(scratch);
  ConstantUses found = gather_uses(function, scratch);
  bool is_right = found.list.count == own->list.count && found.has_indirect_calls == own->has_indirect_calls;
  for (uint32_t at = 0; is_right && at < own->list.count; at++) {
    const ConstantUse *a = &own->list.items[at], *b = &found.list.items[at];
    is_right =
        a->user == b->user && a->value == b->value && a->is_callee == b->is_callee && a->is_target == b->is_target;
  }
  arena_release(scratch, mark);
  return is_right;
}
