// Folding whole operations: vectors lane by lane, aggregates, and the intrinsics that are neither.
#include "ir/call.h"
#include "ir/eval.h"
#include "ir/fold_private.h"
#include "ir/module.h"

enum { MAX_FOLDED_OPERANDS = 16 };

static bool is_uniform(const Value *value) {
  return !type_is_vector(value->type) || value->kind == VALUE_SPLAT || is_undef_or_poison(value);
}

static Value *lane_of(Value *value, uint64_t lane) {
  return type_is_vector(value->type) ? const_part(value, lane) : value;
}

static Value *fold_lane(const Operation *operation, uint64_t lane) {
  Value *operands[MAX_FOLDED_OPERANDS];
  for (uint32_t i = 0; i < operation->count; i++) {
    operands[i] = lane_of(operation->operands[i], lane);
    if (!operands[i]) return NULL;
  }
  Operation scalar = *operation;
  scalar.type = operation->type->scalar;
  scalar.operands = operands;
  return fold_scalar(&scalar);
}

static Value *fold_lanewise(const Operation *operation) {
  const Type *type = operation->type;
  if (!type_is_vector(type)) return fold_scalar(operation);
  bool all_uniform = true;
  for (uint32_t i = 0; i < operation->count; i++) all_uniform &= is_uniform(operation->operands[i]);
  if (all_uniform) {
    Value *lane = fold_lane(operation, 0);
    return lane ? const_splat(type, lane) : NULL;
  }
  if (type->is_scalable || type->count > MAX_FOLDED_PARTS) return NULL;
  Value *lanes[MAX_FOLDED_PARTS];
  for (uint64_t lane = 0; lane < type->count; lane++) {
    lanes[lane] = fold_lane(operation, lane);
    if (!lanes[lane]) return NULL;
  }
  return const_aggregate(type, lanes);
}

static bool split(const Value *constant, Value **parts) {
  const Type *type = constant->type;
  if (type->is_scalable || type->count > MAX_FOLDED_PARTS) return false;
  for (uint64_t i = 0; i < type->count; i++) {
    parts[i] = const_part(constant, i);
    if (!parts[i]) return false;
  }
  return true;
}

static Value *with_part(Value *whole, Value *const *path, uint32_t depth, Value *part) {
  if (depth == 0) return part;
  Value *parts[MAX_FOLDED_PARTS];
  if (!split(whole, parts)) return NULL;
  uint64_t index = (uint64_t)const_bits(path[0]);
  parts[index] = with_part(parts[index], path + 1, depth - 1, part);
  return parts[index] ? const_aggregate(whole->type, parts) : NULL;
}

static Value *fold_insert_value(const Operation *operation) {
  Value *const *operands = operation->operands;
  if (const_size(operands[1]) > MAX_FOLDED_SIZE) return NULL;
  return with_part(operands[0], operands + 2, operation->count - 2, operands[1]);
}

static Value *fold_element(const Operation *operation) {
  Value *vector = operation->operands[0], *index = operation->operands[operation->count - 1];
  if (is_undef_or_poison(index)) return is_poison(index) || index->type->bits >= 32 ? operation->type->poison : NULL;
  if (index->kind != VALUE_INT) return NULL;
  if (const_bits(index) >= vector->type->count) return vector->type->is_scalable ? NULL : operation->type->poison;
  if (operation->opcode == OP_EXTRACTELEMENT) return const_part(vector, (uint64_t)const_bits(index));
  return with_part(vector, &index, 1, operation->operands[1]);
}

static Value *shuffled_lane(const Operation *operation, uint64_t lane) {
  const Value *entry = const_part(operation->operands[2], lane);
  if (is_undef_or_poison(entry)) return operation->type->element->poison;
  uint64_t index = (uint64_t)const_bits(entry), count = operation->operands[0]->type->count;
  return const_part(operation->operands[index >= count], index % count);
}

static Value *fold_shuffle(const Operation *operation) {
  const Type *type = operation->type;
  bool is_splat = is_uniform(operation->operands[2]);
  if (!is_splat && type->count > MAX_FOLDED_PARTS) return NULL;
  Value *lanes[MAX_FOLDED_PARTS] = {0};
  for (uint64_t lane = 0; lane < (is_splat ? 1 : type->count); lane++) {
    lanes[lane] = shuffled_lane(operation, lane);
    if (!lanes[lane]) return NULL;
  }
  return is_splat ? const_splat(type, lanes[0]) : const_aggregate(type, lanes);
}

static Value *fold_extract_value(const Operation *operation) {
  Value *part = operation->operands[0];
  for (uint32_t i = 1; part && i < operation->count; i++)
    part = const_part(part, (uint64_t)const_bits(operation->operands[i]));
  return part;
}

static Value *fold_freeze(Value *constant, uint32_t depth) {
  enum { DEEPEST = 4 };
  Value *parts[MAX_FOLDED_PARTS];
  switch (constant->kind) {
  case VALUE_UNDEF:
  case VALUE_POISON:
    return type_is_single_value(constant->type) || constant->type->has_fixed_size ? const_zero(constant->type) : NULL;
  case VALUE_SPLAT: return fold_freeze(strip_splat(constant), depth) ? constant : NULL;
  case VALUE_AGGREGATE:
    if (depth == DEEPEST || !split(constant, parts)) return NULL;
    for (uint64_t i = 0; i < constant->type->count; i++) {
      parts[i] = fold_freeze(parts[i], depth + 1);
      if (!parts[i]) return NULL;
    }
    return const_aggregate(constant->type, parts);
  case VALUE_EXPRESSION:
  case VALUE_SPELLED: return NULL;
  default: return constant;
  }
}

static Value *fold_reduction(const Operation *operation) {
  Value *lanes[MAX_FOLDED_PARTS];
  if (!split(operation->operands[0], lanes)) return NULL;
  Evaluated total = {0};
  for (uint64_t i = 0; i < operation->operands[0]->type->count; i++) {
    if (is_poison(lanes[i])) return operation->type->poison;
    if (lanes[i]->kind != VALUE_INT) return NULL;
    uint128 bits = const_bits(lanes[i]);
    total = i ? eval_reduction_step(operation->intrinsic, operation->type, total.bits, bits)
              : (Evaluated){bits, OUTCOME_VALUE};
  }
  return const_int(operation->type, total.bits);
}

static Value *fold_with_overflow(const Operation *operation) {
  const Type *type = operation->operands[0]->type;
  if (is_poison(operation->operands[0]) || is_poison(operation->operands[1])) return operation->type->poison;
  uint128 a, b;
  if (!match_int(operation->operands[0], &a) || !match_int(operation->operands[1], &b)) return NULL;
  bool is_signed;
  Opcode opcode = intrinsic_overflow_opcode(operation->intrinsic, &is_signed);
  Value *members[] = {
      const_int(type, eval_int_binary(opcode, 0, type_width(type), a, b).bits),
      const_int(operation->type->members[1], eval_overflows(opcode, is_signed, type_width(type), a, b))};
  return const_aggregate(operation->type, members);
}

static Value *fold_reverse(Value *vector) {
  Value *lanes[MAX_FOLDED_PARTS], *reversed[MAX_FOLDED_PARTS];
  if (is_uniform(vector)) return vector;
  if (!split(vector, lanes)) return NULL;
  for (uint64_t i = 0; i < vector->type->count; i++) reversed[i] = lanes[vector->type->count - 1 - i];
  return const_aggregate(vector->type, reversed);
}

static Value *fold_intrinsic(const Operation *operation) {
  Intrinsic intrinsic = operation->intrinsic;
  if (operation->type->kind == TYPE_STRUCT)
    return intrinsic_is(intrinsic, INTRINSIC_LANEWISE) ? fold_with_overflow(operation) : NULL;
  if (intrinsic_is(intrinsic, INTRINSIC_LANEWISE)) return fold_lanewise(operation);
  if (intrinsic >= INTRINSIC_REDUCE_ADD && intrinsic <= INTRINSIC_REDUCE_UMIN) return fold_reduction(operation);
  Value *first = operation->operands[0];
  switch (intrinsic) {
  case INTRINSIC_VECTOR_REVERSE: return fold_reverse(first);
  case INTRINSIC_EXPECT: return first;
  case INTRINSIC_IS_CONSTANT:
    first = strip_splat(first);
    return first->kind >= VALUE_INT && first->kind <= VALUE_ZERO ? const_bool(module_of(first), true) : NULL;
  default: return NULL;
  }
}

static Value *fold_any(const Operation *operation) {
  Value *const *operands = operation->operands;
  switch (operation->opcode) {
  case OP_CALL: return fold_intrinsic(operation);
  case OP_GEP: return fold_gep(operation);
  case OP_FREEZE: return fold_freeze(operands[0], 0);
  case OP_BITCAST: return fold_bitcast(operands[0], operation->type);
  case OP_EXTRACTELEMENT:
  case OP_INSERTELEMENT: return fold_element(operation);
  case OP_SHUFFLEVECTOR: return fold_shuffle(operation);
  case OP_EXTRACTVALUE: return fold_extract_value(operation);
  case OP_INSERTVALUE: return fold_insert_value(operation);
  case OP_SELECT: return type_is_vector(operands[0]->type) ? fold_lanewise(operation) : fold_scalar(operation);
  default: return fold_lanewise(operation);
  }
}

static bool holds_subnormal(const Value *constant) {
  const CompoundConstant *lanes = as_compound(constant, VALUE_AGGREGATE);
  for (uint32_t i = 0; type_is_float(constant->type->scalar) && i < (lanes ? lanes->count : 1); i++) {
    const Value *lane = lanes ? lanes->parts[i] : strip_splat(constant);
    if (lane->kind == VALUE_FLOAT && float_class(lane->type, const_bits(lane)) & CLASS_SUBNORMAL) return true;
  }
  return false;
}

static bool meets_subnormal(const Operation *operation, const Value *result) {
  if (operation->opcode == OP_FNEG || !(opcode_is(operation->opcode, ON_FLOATS) || operation->opcode == OP_CALL))
    return false;
  for (uint32_t i = 0; i < operation->count; i++)
    if (holds_subnormal(operation->operands[i])) return true;
  return holds_subnormal(result);
}

bool function_keeps_subnormals(const Function *function) {
  const AttributeSet *set = function->attributes.function;
  for (uint32_t i = 0; set && i < set->count; i++) {
    const Attribute *item = &set->items[i];
    if (!text_starts_with(item->spelling, TEXT("\"denormal-fp-math"))) continue;
    Text mode = attribute_argument(item);
    if (!text_equal(mode, TEXT("ieee")) && !text_equal(mode, TEXT("ieee,ieee"))) return false;
  }
  return true;
}

// Without a function, nothing says that subnormal numbers are not flushed to zero.
static Value *fold_in(const Function *function, const Operation *operation) {
  if (operation->count == 0 || operation->count > MAX_FOLDED_OPERANDS) return NULL;
  for (uint32_t i = 0; i < operation->count; i++)
    if (!is_constant(operation->operands[i])) return NULL;
  Value *result = fold_any(operation);
  if (!result || !meets_subnormal(operation, result)) return result;
  return function && function_keeps_subnormals(function) ? result : NULL;
}

Value *fold_operation(const Operation *operation) { return fold_in(NULL, operation); }

Value *fold_inst(const Inst *inst) {
  if (inst->operand_count == 0 || !is_constant(operand(inst, 0)) || inst->operand_count > MAX_FOLDED_OPERANDS)
    return NULL;
  if (inst->opcode == OP_LOAD) return inst_is_volatile(inst) ? NULL : fold_load(operand(inst, 0), inst->type);
  bool is_plain_intrinsic = intrinsic_of(&inst->value) && !inst->call->bundle_count && inst->call->tail != TAIL_MUST &&
                            !call_has(inst, ATTR_STRICT_FP);
  if (!inst_is(inst, IS_PURE) && !is_plain_intrinsic) return NULL;
  Value *operands[MAX_FOLDED_OPERANDS];
  Operation operation = operation_of(inst, operands);
  return fold_in(inst->block ? function_of(inst) : NULL, &operation);
}
