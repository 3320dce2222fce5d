// Simplifies a value under the assumption that two others are equal, by putting one for the other.
#include "analysis/float_class.h"
#include "ir/effects.h"
#include "ir/fold.h"
#include "transform/combine/transforms.h"

enum { MAX_SUBSTITUTION_DEPTH = 3, MAX_WEAKENED = 8 };

typedef struct Substitution {
  Combiner *combiner;
  Inst *place;
  const Value *from;
  Value *to;
  // If set, the value must equal its result, not merely be refined by it, except where one of these is poison.
  const Value *condition, *alternative;
  Inst *weakened[MAX_WEAKENED]; // Then, the instructions whose flags might spoil that.
  uint32_t weakened_count;
} Substitution;

static bool poison_is_excused(const Substitution *substitution, const Value *value) {
  return poison_implies(value, substitution->condition) || poison_implies(value, substitution->alternative) ||
         is_never_poison(value, substitution->place);
}

static bool weaken(Substitution *substitution, Inst *inst) {
  if (substitution->weakened_count == MAX_WEAKENED) return false;
  substitution->weakened[substitution->weakened_count++] = inst;
  return true;
}

static bool may_create_poison(const Inst *inst, const Operation *operation) {
  uint128 amount;
  if (inst_is(inst, IS_SHIFT)) return !match_int(operation->operands[1], &amount) || amount >= type_width(inst->type);
  return inst_can_create_poison(inst, false);
}

// Whether simplifying `inst` with these operands gave up nothing but what its flags promise.
static bool is_exact(Substitution *substitution, Inst *inst, const Operation *operation) {
  if (type_is_float(inst->type->scalar) || may_create_poison(inst, operation)) return false;
  uint32_t maybe_undef = 0;
  for (uint32_t index = 0; index < operation->count; index++) {
    const Value *part = operation->operands[index];
    if (is_constant(part) ? !is_well_defined(part, NULL) : !poison_is_excused(substitution, part)) return false;
    maybe_undef += part != substitution->to && !is_never_undef(part, substitution->place);
  }
  if (maybe_undef > 1) return false; // `x ^ x` is 0 only if both read alike. Were `to` undef, the condition could fail.
  return !inst_can_create_poison(inst, true) || weaken(substitution, inst);
}

// NULL unless the value depends on `from` and then simplifies.
static Value *substitute(Substitution *substitution, Value *value, uint32_t depth) {
  if (value == substitution->from) return substitution->to;
  Inst *inst = depth < MAX_SUBSTITUTION_DEPTH ? as_inst(value) : NULL;
  Variant variant;
  if (!inst || !variant_of(inst, &variant) || (type_is_vector(substitution->from->type) && !inst_is_lanewise(inst)))
    return NULL;
  bool has_changed = false;
  for (uint32_t index = 0; index < variant.operation.count; index++) {
    Value *part = substitute(substitution, variant.operands[index], depth + 1);
    if (part) variant.operands[index] = part;
    has_changed |= part != NULL;
  }
  if (!has_changed) return NULL;
  if (!substitution->condition)
    return combine_simplified(substitution->combiner, &variant.operation, substitution->place);
  Value *result = type_is_float(variant.operands[0]->type->scalar) ? NULL : fold_operation(&variant.operation);
  if (result && is_plain_constant(result) && is_well_defined(result, NULL)) {
    if (inst->opcode != OP_CALL || (!call_has_promises(inst) && !inst->attachments)) return result;
    return !parameter_attributes(&inst->call->attributes, 0) && !parameter_attributes(&inst->call->attributes, 1) &&
                   weaken(substitution, inst)
               ? result
               : NULL;
  }
  variant.operation.flags = 0;
  result = combine_simplified(substitution->combiner, &variant.operation, substitution->place);
  return result && is_exact(substitution, inst, &variant.operation) ? result : NULL;
}

// Floats that compare equal may be zeros of unlike sign, or subnormals that were taken for zeros.
static bool says_equal(const Inst *compare, bool holds) {
  if (compare->opcode == OP_ICMP) return compare->predicate == (holds ? ICMP_EQ : ICMP_NE);
  const Value *constant = operand(compare, 1);
  return compare->predicate == (holds ? FCMP_OEQ : FCMP_UNE) && is_constant(constant) &&
         float_is_never(constant, CLASS_ZERO | CLASS_SUBNORMAL, NULL);
}

// The ways to put one value for another where `condition` is `holds`. Equal pointers are not interchangeable.
static uint32_t substitutions_for(Combiner *combiner, const Value *condition, bool holds, Inst *place,
                                  Substitution ways[2]) {
  const Inst *compare = as_inst(condition);
  if (!compare || !inst_is(compare, IS_COMPARE) || !says_equal(compare, holds)) return 0;
  Value *left = operand(compare, 0), *right = operand(compare, 1);
  if (type_is_pointer(left->type->scalar) && right->kind != VALUE_NULL) return 0;
  if (is_constant(right) && !is_plain_constant(right)) return 0;
  ways[0] = (Substitution){.combiner = combiner, .place = place, .from = left, .to = right};
  ways[1] = (Substitution){.combiner = combiner, .place = place, .from = right, .to = left};
  return is_constant(right) ? 1 : 2;
}

Value *combine_assuming(Combiner *combiner, Value *value, const Value *condition, bool holds, Inst *place) {
  Substitution ways[2];
  uint32_t count = substitutions_for(combiner, condition, holds, place, ways);
  for (uint32_t index = 0; index < count && !type_is_pointer(value->type->scalar); index++) {
    Value *result = substitute(&ways[index], value, 0);
    if (result && result != value &&
        (is_constant(result) || (value != ways[index].from && is_never_undef(ways[index].to, place))))
      return result;
  }
  return NULL;
}

// Whether the arm for "unequal" also gives the other arm's value where the two are equal.
static bool covers_equal_case(Substitution *way, Inst *select, uint32_t equal_arm) {
  Value *if_equal = operand(select, equal_arm), *otherwise = operand(select, 3 - equal_arm);
  Value *wanted = substitute(way, if_equal, 0);
  way->condition = operand(select, 0);
  way->alternative = if_equal;
  Value *found = substitute(way, otherwise, 0);
  if (!found) return otherwise == wanted;
  if (found != if_equal && found != wanted) return false;
  for (uint32_t index = 0; index < way->weakened_count; index++) {
    inst_drop_poison_facts(way->combiner->function, way->weakened[index]);
    combine_queue(way->combiner, &way->weakened[index]->value);
  }
  return true;
}

Value *combine_select_equality(Combiner *combiner, Inst *select) {
  Value *condition = operand(select, 0);
  if (!opcode_is(condition->opcode, IS_COMPARE)) return NULL;
  uint32_t arm = says_equal(as_inst(condition), true) ? 1 : 2;
  Substitution ways[2];
  uint32_t count = substitutions_for(combiner, condition, arm == 1, select, ways);
  // A pointer that equals null may still carry more rights than null, so it may stand for null but not the reverse.
  if (count && type_is_pointer(select->type->scalar) && type_is_pointer(ways[0].from->type->scalar))
    return operand(select, arm) == ways[0].to && operand(select, 3 - arm) == ways[0].from ? operand(select, 3 - arm)
                                                                                          : NULL;
  for (uint32_t index = 0; index < count; index++)
    if (covers_equal_case(&ways[index], select, arm)) return operand(select, 3 - arm);
  Value *simpler = combine_assuming(combiner, operand(select, arm), condition, arm == 1, select);
  return simpler ? combine_set_operand(combiner, select, arm, simpler) : NULL;
}
