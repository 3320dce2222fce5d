// Folding one lane. Undef may be replaced by any value, so each rule here picks the one that gives the plainest result.
#include "ir/eval.h"
#include "ir/fold_private.h"
#include "ir/module.h"

enum { MAX_SCALAR_OPERANDS = 3 };

static Value *constant_from(const Type *type, Evaluated result) {
  if (result.outcome == OUTCOME_UNKNOWN) return NULL;
  if (result.outcome != OUTCOME_VALUE) return type->poison;
  return type_is_float(type) ? const_float_bits(type, result.bits) : const_int(type, result.bits);
}

// Results that stay undef, or that some choice of the undef makes poison.
static Value *absorb_undef(const Operation *operation) {
  Value *last = operation->operands[operation->count - 1];
  bool are_all_undef = operation->operands[0]->kind == VALUE_UNDEF && last->kind == VALUE_UNDEF;
  if (opcode_is(operation->opcode, IS_DIVISION | IS_SHIFT))
    return last->kind == VALUE_UNDEF ? operation->type->poison : NULL;
  switch (operation->opcode) {
  case OP_XOR: return are_all_undef ? const_zero(operation->type) : operation->type->undef;
  case OP_ADD:
  case OP_SUB:
  case OP_TRUNC:
  case OP_FNEG: return operation->type->undef;
  case OP_AND:
  case OP_OR:
  case OP_MUL: return are_all_undef ? operation->type->undef : NULL;
  case OP_ICMP: return predicate_is_equality(operation->predicate) ? operation->type->undef : NULL;
  default: return NULL;
  }
}

static uint128 choice_for_undef(const Operation *operation, const Type *type) {
  uint128 bits = 0;
  if (type_is_float(type) && opcode_is(operation->opcode, IS_BINARY | IS_COMPARE))
    float_from_double(type, __builtin_nan(""), &bits);
  return operation->opcode == OP_OR ? low_bits(type_width(type)) : bits;
}

static bool has_exponent(const Operation *operation) {
  return operation->intrinsic == INTRINSIC_POWI || operation->intrinsic == INTRINSIC_LDEXP;
}

static Evaluated evaluate(const Operation *operation, uint128 *bits) {
  const Type *type = operation->operands[0]->type;
  if (has_exponent(operation)) {
    int128 exponent = sign_extend(bits[1], type_width(operation->operands[1]->type));
    if (exponent != (int32_t)exponent) return (Evaluated){0, OUTCOME_UNKNOWN};
    bits[1] = (uint32_t)exponent;
  }
  if (operation->opcode == OP_CALL)
    return eval_intrinsic(operation->intrinsic, operation->flags, operation->type, type, bits);
  if (opcode_is(operation->opcode, IS_CAST))
    return eval_cast(operation->opcode, operation->flags, type, operation->type, bits[0]);
  return eval_arithmetic(operation->opcode, operation->predicate, operation->flags, type, bits[0], bits[1]);
}

static Value *fold_select(Value *const *operands) {
  if (is_poison(operands[0])) return operands[1]->type->poison;
  if (operands[0]->kind == VALUE_UNDEF) return is_undef_or_poison(operands[1]) ? operands[1] : operands[2];
  if (operands[0]->kind == VALUE_INT) return operands[const_bits(operands[0]) ? 1 : 2];
  return operands[1] == operands[2] ? operands[1] : NULL;
}

Value *fold_scalar(const Operation *operation) {
  if (operation->opcode == OP_SELECT) return fold_select(operation->operands);
  bool has_undef = false;
  for (uint32_t i = 0; i < operation->count; i++) {
    if (is_poison(operation->operands[i])) return operation->type->poison;
    has_undef |= operation->operands[i]->kind == VALUE_UNDEF;
  }
  Value *absorbed = has_undef ? absorb_undef(operation) : NULL;
  if (absorbed) return absorbed;
  if (type_is_pointer(operation->type) || type_is_pointer(operation->operands[0]->type))
    return fold_address_operation(operation);

  uint128 bits[MAX_SCALAR_OPERANDS] = {0};
  for (uint32_t i = 0; i < operation->count; i++) {
    const Value *value = operation->operands[i];
    if (value->kind == VALUE_INT || value->kind == VALUE_FLOAT)
      bits[i] = const_bits(value);
    else if (value->kind == VALUE_UNDEF && value->type->bits <= MAX_FOLDED_WIDTH)
      bits[i] = choice_for_undef(operation, value->type);
    else
      return value->kind == VALUE_EXPRESSION ? fold_address_operation(operation) : NULL;
  }
  return constant_from(operation->type, evaluate(operation, bits));
}
