// A freeze, and arithmetic on floats, may give different results from one copy to the next, so neither is foreseen.
#include "transform/cfg/foresee.h"

#include "ir/call.h"
#include "ir/fold.h"

enum { MAX_FOLDED_OPERANDS = 4 };

Value *foreseen_constant(const ValueMap *known, Value *value) {
  value = value_map_get(known, value);
  return is_constant(value) && !is_undef_or_poison(value) ? value : NULL;
}

Value *foreseen_result(const ValueMap *known, const Inst *inst) {
  if (inst->opcode == OP_LOAD) {
    Value *pointer = access_is_simple(inst) ? foreseen_constant(known, access_pointer(inst)) : NULL;
    return pointer ? fold_load(pointer, inst->type) : NULL;
  }
  if (!inst->operand_count || !foreseen_constant(known, operand(inst, 0))) return NULL;
  bool is_exact = inst_is(inst, IS_PURE) ? !inst_is(inst, ON_FLOATS) && inst->opcode != OP_FREEZE
                                         : intrinsic_is(intrinsic_of(&inst->value), INTRINSIC_ON_INTS) &&
                                               intrinsic_is(intrinsic_of(&inst->value), INTRINSIC_LANEWISE);
  if (!is_exact || inst->operand_count > MAX_FOLDED_OPERANDS) return NULL;
  Value *operands[MAX_FOLDED_OPERANDS];
  Operation operation = operation_of(inst, operands);
  for (uint32_t index = 0; index < operation.count; index++) {
    operands[index] = foreseen_constant(known, operands[index]);
    if (!operands[index]) return NULL;
  }
  return fold_operation(&operation);
}
