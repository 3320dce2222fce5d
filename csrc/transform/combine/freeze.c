// Freezes: dropped where nothing can be poison or undef, and otherwise moved towards the one value that can.
#include "analysis/poison.h"
#include "ir/dominators.h"
#include "ir/effects.h"
#include "transform/combine/transforms.h"

// Any value will do for an undefined lane; this one lets the only user fold.
static Value *freeze_constant(Combiner *combiner, const Inst *freeze) {
  Value *constant = operand(freeze, 0);
  const Inst *user = only_user(freeze);
  const CompoundConstant *vector = as_compound(constant, VALUE_AGGREGATE);
  if (!type_is_single_value(freeze->type)) return NULL;
  Value *filler = user && user->opcode == OP_OR ? const_signed(freeze->type, -1) : const_zero(freeze->type);
  if (!vector) return is_undef_or_poison(constant) ? filler : NULL;
  Value **lanes = UNSET_ARRAY(combiner->scratch, Value *, vector->count);
  for (uint32_t lane = 0; lane < vector->count; lane++) {
    lanes[lane] = is_undef_or_poison(vector->parts[lane]) ? strip_splat(filler) : vector->parts[lane];
    if (!is_plain_constant(lanes[lane])) return NULL;
  }
  return const_aggregate(freeze->type, lanes);
}

// The operation then stays visible to its users' patterns.
static Value *freeze_operand(Combiner *combiner, Inst *inst) {
  if (inst->opcode == OP_PHI || !has_one_use(&inst->value) || inst_can_create_poison(inst, false)) return NULL;
  Value *suspect = NULL;
  for (uint32_t index = 0; index < inst->operand_count; index++) {
    Value *part = operand(inst, index);
    if (part == suspect || is_well_defined(part, inst)) continue;
    if (suspect || operand_is_fixed(inst, index)) return NULL;
    suspect = part;
  }
  inst_drop_poison_facts(combiner->function, inst);
  Builder builder = combine_builder(combiner, inst);
  if (!suspect) return &inst->value;
  Value *frozen = build_unary(&builder, OP_FREEZE, suspect, 0);
  for (uint32_t index = 0; index < inst->operand_count; index++)
    if (operand(inst, index) == suspect) set_operand(inst, index, frozen);
  combine_queue(combiner, &inst->value);
  return &inst->value;
}

// An earlier freeze of the same value may be taken to have made the same choice.
static Value *earlier_freeze(const Inst *freeze) {
  uint32_t budget = 16;
  for (const Use *use = as_local(operand(freeze, 0))->uses; use && budget; use = use->next, budget--)
    if (use->user->opcode == OP_FREEZE && use->user != freeze && value_dominates(&use->user->value, freeze))
      return &use->user->value;
  return NULL;
}

Value *combine_freeze(Combiner *combiner, Inst *freeze) {
  Value *source = operand(freeze, 0), *result;
  if (is_well_defined(source, freeze)) return source;
  if (!is_local(source)) return freeze_constant(combiner, freeze);
  if ((result = earlier_freeze(freeze))) return result;
  return as_inst(source) ? freeze_operand(combiner, as_inst(source)) : NULL;
}
