// Simplifies a float of which some classes do not matter, because its user turns them into poison.
#include "analysis/float_class.h"
#include "transform/combine/transforms.h"

enum { MAX_CLASS_DEPTH = 4 };

static bool demand_classes(Combiner *combiner, Inst *user, uint32_t index, unsigned demanded, uint32_t depth);

// The constant for a set of classes that has at most one number in it, or NULL.
static Value *only_member(const Type *type, unsigned classes) {
  uint128 bits;
  if (!classes) return type->poison;
  if (!is_power_of_two(classes) || !(classes & (CLASS_ZERO | CLASS_INFINITY))) return NULL;
  double magnitude = classes & CLASS_ZERO ? 0.0 : __builtin_inf();
  return float_from_double(type->scalar, classes & CLASS_NEGATIVE ? -magnitude : magnitude, &bits)
             ? const_float_bits(type, bits)
             : NULL;
}

static Value *simplify_select(Combiner *combiner, Inst *select, unsigned demanded, uint32_t depth) {
  for (uint32_t arm = 1; arm <= 2; arm++)
    if (float_is_never(operand(select, arm), demanded, select)) return operand(select, 3 - arm);
  bool has_changed = has_one_use(&select->value) && (demand_classes(combiner, select, 1, demanded, depth) ||
                                                     demand_classes(combiner, select, 2, demanded, depth));
  return has_changed ? &select->value : NULL;
}

static Value *simplify_classes(Combiner *combiner, Inst *inst, unsigned demanded, uint32_t depth) {
  Intrinsic intrinsic = intrinsic_of(&inst->value);
  if (inst->flags & FLAG_NSZ) return NULL;
  if (inst->opcode == OP_SELECT) return simplify_select(combiner, inst, demanded, depth);
  if (inst->opcode == OP_FNEG)
    demanded = classes_negated(demanded);
  else if (intrinsic == INTRINSIC_FABS)
    demanded = (demanded & ~CLASS_NEGATIVE) | classes_negated(demanded & CLASS_POSITIVE);
  else if (intrinsic == INTRINSIC_COPYSIGN)
    demanded |= classes_negated(demanded);
  else
    return NULL;
  if (!has_one_use(&inst->value) || (intrinsic && call_has_promises(inst))) return NULL;
  return demand_classes(combiner, inst, 0, demanded, depth) ? &inst->value : NULL;
}

static bool demand_classes(Combiner *combiner, Inst *user, uint32_t index, unsigned demanded, uint32_t depth) {
  Value *value = operand(user, index);
  if (is_undef_or_poison(value)) return false;
  Value *result = only_member(value->type, known_float_classes(value, user) & demanded);
  if (result == value) return false;
  if (!result && as_inst(value) && depth < MAX_CLASS_DEPTH)
    result = simplify_classes(combiner, as_inst(value), demanded, depth + 1);
  return combine_adopt(combiner, user, index, result);
}

bool combine_demanded_classes(Combiner *combiner, Inst *user, uint32_t index, const AttributeSet *attributes) {
  const Type *type = operand(user, index)->type->scalar;
  unsigned excluded = float_classes_excluded_by(attributes);
  return excluded && type_is_float(type) && type->kind != TYPE_PPC_FP128 &&
         demand_classes(combiner, user, index, CLASS_ANY & ~excluded, 0);
}
