// Selects whose condition is known: where they stand, inside their own arms, or lane by lane.
#include "analysis/poison.h"
#include "transform/combine/transforms.h"

// The arm that an inner select must take when the outer condition is `holds`, or NULL.
static Value *decided_arm(const Value *inner, const Value *condition, bool holds) {
  const Inst *select = as_op(inner, OP_SELECT);
  Truth truth = select ? condition_implies(condition, holds, operand(select, 0)) : TRUTH_UNKNOWN;
  return truth ? operand(select, truth == TRUTH_TRUE ? 1 : 2) : NULL;
}

static Value *simplify_arm(Combiner *combiner, Inst *select, uint32_t arm) {
  Value *condition = operand(select, 0), *value = operand(select, arm),
        *decided = decided_arm(value, condition, arm == 1);
  if (decided) return combine_set_operand(combiner, select, arm, decided);
  Inst *inst = as_inst(value);
  if (!inst) return NULL;
  const Value *tested = inst->opcode == OP_ZEXT || inst->opcode == OP_SEXT ? operand(inst, 0) : value;
  Truth truth = condition_implies(condition, arm == 1, tested);
  if (truth)
    return combine_set_operand(combiner, select, arm,
                               const_signed(value->type, truth == TRUTH_FALSE      ? 0
                                                         : inst->opcode == OP_SEXT ? -1
                                                                                   : 1));
  // A division is executed whichever arm is taken, so its operands must stay.
  if (!has_one_use(value) || !inst_is(inst, IS_BINARY | IS_COMPARE) || inst_is(inst, IS_DIVISION)) return NULL;
  for (uint32_t index = 0; index < 2; index++) {
    if (!(decided = decided_arm(operand(inst, index), condition, arm == 1))) continue;
    drop_watchers(value);
    combine_queue(combiner, combine_set_operand(combiner, inst, index, decided));
    return &select->value;
  }
  return NULL;
}

static Value *select_as_shuffle(Combiner *combiner, Inst *select) {
  const CompoundConstant *lanes = as_compound(operand(select, 0), VALUE_AGGREGATE);
  if (!lanes) return NULL;
  int32_t *mask = UNSET_ARRAY(combiner->scratch, int32_t, lanes->count);
  for (uint32_t lane = 0; lane < lanes->count; lane++) {
    if (lanes->parts[lane]->kind != VALUE_INT && !is_undef_or_poison(lanes->parts[lane])) return NULL;
    mask[lane] =
        is_poison(lanes->parts[lane]) ? -1 : (int32_t)(is_int(lanes->parts[lane], 0) ? lane + lanes->count : lane);
  }
  return build_shuffle(&combiner->builder, operand(select, 1), operand(select, 2), mask, lanes->count);
}

// "select c, (op x, y), x" is "op x, (select c, y, identity)", which pays if that select is an extension of c.
static Value *select_operand(Combiner *combiner, Inst *select, uint32_t arm) {
  const Inst *inst = as_inst(operand(select, arm));
  Value *plain = operand(select, 3 - arm);
  if (!inst || !inst_is(inst, IS_BINARY) || inst_is(inst, IS_DIVISION | ON_FLOATS) || !has_one_use(&inst->value))
    return NULL;
  Value *varied = other_operand(inst, plain);
  if (!varied || is_constant(plain) || (operand(inst, 0) != plain && !inst_is(inst, IS_COMMUTATIVE))) return NULL;
  int identity = inst->opcode == OP_AND ? -1 : inst->opcode == OP_MUL;
  if (type_width(inst->type) == 1 || (is_constant(varied) && (identity || (!is_int(varied, 1) && !is_int(varied, -1)))))
    return NULL;
  Inst *chosen = combine_variant(combiner, select, arm, varied);
  set_operand(chosen, 3 - arm, const_signed(inst->type, identity));
  return build_binary(&combiner->builder, inst->opcode, plain, &builder_insert(&combiner->builder, chosen)->value,
                      inst->flags);
}

// Two constant vectors that differ only where one is poison are one vector.
static Value *merge_constant_arms(Combiner *combiner, const Inst *select) {
  Value *if_true = operand(select, 1), *if_false = operand(select, 2);
  if (!type_is_fixed_vector(select->type) || !is_constant(if_true) || !is_constant(if_false)) return NULL;
  if (if_true->kind != VALUE_AGGREGATE && if_false->kind != VALUE_AGGREGATE) return NULL;
  Value **lanes = UNSET_ARRAY(combiner->scratch, Value *, select->type->count);
  for (uint64_t lane = 0; lane < select->type->count; lane++) {
    Value *a = const_part(if_true, lane), *b = const_part(if_false, lane);
    if (!a || !b) return NULL;
    bool takes_second = is_poison(a) || (a->kind == VALUE_UNDEF && is_never_poison(b, NULL));
    if (!takes_second && a != b && !is_poison(b) && !(b->kind == VALUE_UNDEF && is_never_poison(a, NULL))) return NULL;
    lanes[lane] = takes_second ? b : a;
  }
  return const_aggregate(select->type, lanes);
}

Value *combine_select(Combiner *combiner, Inst *select) {
  Value *condition = operand(select, 0), *result;
  if (is_constant(condition)) return select_as_shuffle(combiner, select);
  if ((result = merge_constant_arms(combiner, select))) return result;
  Truth truth = condition_at(condition, select);
  if (truth) return operand(select, truth == TRUTH_TRUE ? 1 : 2);
  for (uint32_t arm = 1; arm <= 2; arm++)
    if ((result = simplify_arm(combiner, select, arm))) return result;
  for (uint32_t arm = 1; arm <= 2; arm++)
    if ((result = select_operand(combiner, select, arm))) return result;
  return NULL;
}
