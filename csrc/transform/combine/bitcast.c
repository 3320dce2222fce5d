// Bitcasts that cancel, also across bitwise logic or a select.
#include "transform/combine/lanes.h"
#include "transform/combine/transforms.h"

static bool comes_from(const Value *value, const Type *type) {
  return as_single_use(value, OP_BITCAST) && operand(as_inst(value), 0)->type == type;
}

static Value *recast(Combiner *combiner, Value *value, const Type *type) {
  return comes_from(value, type) ? operand(as_inst(value), 0) : build_cast(&combiner->builder, OP_BITCAST, value, type);
}

// Does the operation in the type that one of its operands came from and that its result goes to.
static Value *move_before_operation(Combiner *combiner, const Inst *cast, const Inst *inst) {
  uint32_t first = inst->opcode == OP_SELECT;
  bool is_logic = inst->opcode >= OP_AND && inst->opcode <= OP_XOR && type_is_int(cast->type->scalar);
  if (!has_one_use(&inst->value) ||
      (first ? type_is_vector(operand(inst, 0)->type) && !types_have_same_lanes(inst->type, cast->type) : !is_logic))
    return NULL;
  if (type_is_vector(inst->type) != type_is_vector(cast->type) ||
      (!comes_from(operand(inst, first), cast->type) && !comes_from(operand(inst, first + 1), cast->type)))
    return NULL;
  Value *left = recast(combiner, operand(inst, first), cast->type),
        *right = recast(combiner, operand(inst, first + 1), cast->type);
  return first ? build_select(&combiner->builder, operand(inst, 0), left, right)
               : build_binary(&combiner->builder, inst->opcode, left, right, 0);
}

Value *combine_bitcast(Combiner *combiner, Inst *cast) {
  Value *source = operand(cast, 0);
  const Inst *inst = as_inst(source);
  if (source->type == cast->type) return source;
  if (!inst || !type_is_single_value(source->type) || !type_is_single_value(cast->type)) return NULL;
  if (inst->opcode == OP_BITCAST && type_is_single_value(operand(inst, 0)->type))
    return build_cast(&combiner->builder, OP_BITCAST, operand(inst, 0), cast->type);
  Value *scalar = type_is_fixed_vector(source->type) && source->type->count == 1 ? scalar_in_lane(source, 0) : NULL;
  if (scalar) return build_cast(&combiner->builder, OP_BITCAST, scalar, cast->type);
  return move_before_operation(combiner, cast, inst);
}
