// Moves an operation into the choices of a select or a phi that it takes, where enough of them then simplify.
#include "ir/dominators.h"
#include "ir/effects.h"
#include "transform/combine/transforms.h"

enum { MAX_DISTRIBUTED_EDGES = 16 };

// What `value` is where a select on that condition takes that arm.
static Value *on_arm(Value *value, Value *condition, uint32_t arm) {
  const Inst *inst = as_inst(value), *compare = as_op(condition, OP_ICMP);
  if (value == condition) return const_int(value->type, arm == 1);
  if (value->opcode == OP_SELECT && operand(inst, 0) == condition) return operand(inst, arm);
  if ((value->opcode == OP_ZEXT || value->opcode == OP_SEXT) && operand(inst, 0) == condition)
    return const_signed(value->type, arm == 2 ? 0 : value->opcode == OP_SEXT ? -1 : 1);
  uint128 bits;
  bool is_equated = compare && operand(compare, 0) == value && compare->predicate == (arm == 1 ? ICMP_EQ : ICMP_NE) &&
                    match_int(operand(compare, 1), &bits);
  return is_equated ? operand(compare, 1) : value;
}

static Value *implied_on_arm(const Operation *operation, const Value *condition, uint32_t arm) {
  if (condition->opcode != operation->opcode || !opcode_is(operation->opcode, IS_COMPARE) ||
      condition->type != operation->type)
    return NULL;
  Comparison comparison = {operation->operands[0], operation->operands[1], operation->predicate, false};
  if (is_constant(comparison.left)) comparison = comparison_swapped(comparison);
  Truth truth = comparison_implies(comparison_of(as_inst(condition), arm == 1), comparison);
  return truth ? const_int(operation->type, truth == TRUTH_TRUE) : NULL;
}

static Value *simplified_variant(Combiner *combiner, Variant *variant, Inst *place) {
  const Operation *operation = &variant->operation;
  Value *result = combine_simplified(combiner, operation, place);
  if (result || operation->opcode != OP_ICMP ||
      (!is_constant(operation->operands[0]) && !is_constant(operation->operands[1])))
    return result;
  Truth truth = known_comparison(operation->predicate, operation->operands[0], operation->operands[1], place);
  return truth ? const_int(operation->type, truth == TRUTH_TRUE) : NULL;
}

static Value *build_variant(Builder *builder, const Inst *model, const Variant *variant) {
  Inst *copy = inst_clone(builder->function, model);
  for (uint32_t index = 0; index < variant->operation.count; index++)
    set_operand(copy, index, variant->operands[index]);
  inst_drop_guarded_facts(builder->function, copy);
  return &builder_insert(builder, copy)->value;
}

static bool may_trap(const Inst *inst, const Variant *variant) {
  uint128 divisor;
  if (!inst_is(inst, IS_DIVISION)) return false;
  return !match_int(variant->operands[1], &divisor) || divisor == 0 || divisor == low_bits(type_width(inst->type));
}

// Whether moving into one arm alone makes the code no longer: the select goes, and no operand is left over.
static bool pays_for_one_arm(const Inst *inst, const Inst *select, const Variant *variant) {
  if (!has_one_use(&select->value) || (type_width(select->type) == 1 && inst->opcode != OP_ICMP)) return false;
  if (inst->opcode == OP_ICMP) return true;
  if (select->opcode != OP_SELECT) return false;
  for (uint32_t index = 0; index < variant->operation.count; index++) {
    const Value *part = operand(inst, index);
    bool is_resolved = part == &select->value || (part != variant->operands[index] && has_one_use(part));
    if (!is_resolved && !is_constant(part)) return false;
  }
  return true;
}

static bool are_commuted(const Inst *inst, const Variant *a, const Variant *b) {
  return operands_commute(inst) && a->operands[0] == b->operands[1] && a->operands[1] == b->operands[0] &&
         (a->operation.count == 2 || a->operands[2] == b->operands[2]);
}

static Value *into_select(Combiner *combiner, Inst *inst, Inst *select) {
  Value *condition = operand(select, 0), *results[2];
  if (type_is_vector(condition->type) &&
      (!inst_is_lanewise(inst) || !types_have_same_lanes(condition->type, inst->type)))
    return NULL;
  Variant variants[2];
  for (uint32_t side = 0; side < 2; side++) {
    if (!variant_of(inst, &variants[side])) return NULL;
    for (uint32_t index = 0; index < variants[side].operation.count; index++)
      variants[side].operands[index] = on_arm(operand(inst, index), condition, side + 1);
    results[side] = simplified_variant(combiner, &variants[side], inst);
    if (!results[side]) results[side] = implied_on_arm(&variants[side].operation, condition, side + 1);
  }
  if (!results[0] && !results[1])
    return are_commuted(inst, &variants[0], &variants[1]) ? build_variant(&combiner->builder, inst, &variants[0])
                                                          : NULL;
  // One comparison and a select are no fewer than two comparisons, unless the select is an "and" or an "or".
  if (inst->opcode == OP_ICMP && (!results[0] || !results[1]) && !is_constant(results[!results[0]])) return NULL;
  for (uint32_t side = 0; side < 2; side++) {
    if (results[side]) continue;
    if (!pays_for_one_arm(inst, select, &variants[side]) || may_trap(inst, &variants[side])) return NULL;
    results[side] = build_variant(&combiner->builder, inst, &variants[side]);
  }
  if (select->opcode != OP_SELECT) return build_select(&combiner->builder, condition, results[0], results[1]);
  Inst *chosen = combine_variant(combiner, select, 1, results[0]);
  set_operand(chosen, 2, results[1]);
  chosen->type = inst->type;
  chosen->flags = 0;
  chosen->attachments = attachments_keep(function_arena(combiner->function), select->attachments,
                                         MD_BIT(MD_PROF) | MD_BIT(MD_UNPREDICTABLE));
  return &builder_insert(&combiner->builder, chosen)->value;
}

static bool is_phi_of(const Value *value, const Block *block) {
  return value->opcode == OP_PHI && as_inst(value)->block == block;
}

static void translate(const Inst *inst, const Block *block, uint32_t edge, Variant *variant) {
  for (uint32_t index = 0; index < variant->operation.count; index++) {
    Value *part = operand(inst, index);
    variant->operands[index] = is_phi_of(part, block) ? operand(as_inst(part), edge) : part;
  }
}

// Whether each operand has a value on every edge into the block, and the phis among them then go.
static bool can_translate(const Inst *inst, const Block *block, const Variant *variant) {
  for (uint32_t index = 0; index < variant->operation.count; index++) {
    const Value *part = operand(inst, index);
    const Inst *source = as_inst(part);
    if (is_phi_of(part, block) ? !has_one_use(part)
                               : source && (source->block == block || !value_dominates(part, block->first)))
      return false;
  }
  return true;
}

// Moving into a loop's latch could repeat for ever, and moving onto a critical edge would add work to other paths.
static bool can_compute_on_edge(const Block *block, uint32_t edge) {
  const Block *from = predecessor(block, edge);
  return from->last->opcode == OP_BR && from->succ_count == 1 && from->order < block->order;
}

// A comparison takes the place of an extension that only the phi needs, so it costs nothing on that edge.
static bool replaces_extension(const Inst *inst, const Variant *variant, const Block *from) {
  const Inst *cast = as_single_use(variant->operands[0], OP_ZEXT);
  return inst->opcode == OP_ICMP && is_constant(operand(inst, 1)) && cast && cast->block == from;
}

static Value *into_phi(Combiner *combiner, Inst *inst, Block *block) {
  Variant variant;
  Value *results[MAX_DISTRIBUTED_EDGES];
  uint32_t count = block->pred_count;
  bool may_copy = inst->block == block || inst->opcode == OP_ICMP || inst_is(inst, IS_CAST), has_simplified = false;
  if (count > MAX_DISTRIBUTED_EDGES || count < 2 || !variant_of(inst, &variant) ||
      !can_translate(inst, block, &variant))
    return NULL;
  for (uint32_t edge = 0; edge < count; edge++) {
    const Block *from = predecessor(block, edge);
    translate(inst, block, edge, &variant);
    results[edge] = simplified_variant(combiner, &variant, from->last);
    if (results[edge] == &inst->value || (results[edge] && !value_dominates_edge(results[edge], block, edge)))
      results[edge] = NULL;
    has_simplified |= results[edge] != NULL;
    if (results[edge] || (replaces_extension(inst, &variant, from) && from->last->opcode == OP_BR)) continue;
    if (!may_copy || !can_compute_on_edge(block, edge) || may_trap(inst, &variant)) return NULL;
    may_copy = false;
  }
  if (!has_simplified) return NULL;
  Inst *phi = combine_phi(combiner, block, inst->type);
  for (uint32_t edge = 0; edge < count; edge++) {
    Builder builder = combine_builder(combiner, predecessor(block, edge)->last);
    translate(inst, block, edge, &variant);
    set_operand(phi, edge, results[edge] ? results[edge] : build_variant(&builder, inst, &variant));
  }
  return &phi->value;
}

static bool has_constant_choice(const Inst *phi) {
  for (uint32_t index = 0; index < MIN(phi->operand_count, 2); index++)
    if (is_constant(operand(phi, index))) return true;
  return false;
}

Value *combine_into_choices(Combiner *combiner, Inst *inst) {
  bool resizes = inst->opcode >= OP_TRUNC && inst->opcode <= OP_SEXT;
  for (uint32_t index = 0; index < MIN(inst->operand_count, MAX_COPIED_OPERANDS); index++) {
    Inst *choice = as_inst(operand(inst, index));
    Value *result = NULL;
    if (!choice) continue;
    if (choice->opcode == OP_SELECT ||
        (is_extended_boolean(&choice->value) &&
         (inst->opcode == OP_ICMP || inst->opcode == OP_CALL || inst_is(inst, IS_DIVISION)))) {
      result = into_select(combiner, inst, choice);
    } else if (choice->opcode == OP_PHI && has_one_use(&choice->value) &&
               (has_constant_choice(choice) || inst->opcode == OP_ICMP)) {
      if (!resizes || is_good_type_change(choice->type, inst->type)) result = into_phi(combiner, inst, choice->block);
    }
    if (result) return result;
  }
  return NULL;
}

static Value *select_as_phi(Combiner *combiner, Inst *select, Block *block) {
  Value *condition = operand(select, 0), *chosen[MAX_DISTRIBUTED_EDGES];
  if (block->pred_count < 2 || block->pred_count > MAX_DISTRIBUTED_EDGES || type_is_vector(condition->type))
    return NULL;
  if (!is_phi_of(condition, block) &&
      (has_one_use(condition) || (as_inst(condition) && as_inst(condition)->block == block)))
    return NULL;
  for (uint32_t edge = 0; edge < block->pred_count; edge++) {
    const Inst *last = predecessor(block, edge)->last;
    Value *incoming = is_phi_of(condition, block) ? operand(as_inst(condition), edge) : condition;
    Truth truth = incoming->kind == VALUE_INT ? truth_of(const_bits(incoming)) : condition_at(incoming, last);
    if (last->opcode == OP_BR && last->operand_count && operand(last, 0) == incoming &&
        successor(last->block, 0) != successor(last->block, 1))
      truth = truth_of(block->preds[edge].index == 0);
    Value *arm = truth ? operand(select, truth == TRUTH_TRUE ? 1 : 2) : NULL;
    if (!arm || (!is_phi_of(arm, block) && as_inst(arm) &&
                 (as_inst(arm)->block == block || !value_dominates(arm, block->first))))
      return NULL;
    chosen[edge] = is_phi_of(arm, block) ? operand(as_inst(arm), edge) : arm;
  }
  Inst *phi = combine_phi(combiner, block, select->type);
  for (uint32_t edge = 0; edge < block->pred_count; edge++) set_operand(phi, edge, chosen[edge]);
  return &phi->value;
}

// A select whose condition is settled on each edge into its block, or into that of a phi that it chooses, is a phi.
Value *combine_select_on_phi(Combiner *combiner, Inst *select) {
  Value *result = select_as_phi(combiner, select, select->block);
  for (uint32_t arm = 1; arm <= 2 && !result; arm++) {
    const Inst *phi = as_single_use(operand(select, arm), OP_PHI);
    // What the edges say is about the condition's value at that time, so it must not be computed again since.
    if (phi && phi->block != select->block && value_dominates(operand(select, 0), phi->block->first))
      result = select_as_phi(combiner, select, phi->block);
  }
  return result;
}
