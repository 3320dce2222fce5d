// Where every choice of a phi or a select is the same operation, and they differ in one operand, that operand is
// chosen instead and the operation is done once.
#include "analysis/poison.h"
#include "ir/dominators.h"
#include "ir/effects.h"
#include "transform/combine/transforms.h"

enum { MAX_MERGED = 32, MAX_PASSED_INSTRUCTIONS = 16 };

typedef struct Choices {
  Inst *items[MAX_MERGED];
  Value *varied[MAX_MERGED]; // Each one's own operand.
  uint32_t count;
  uint32_t index; // Of that operand in the first.
} Choices;

static bool is_used_only_by(const Inst *inst, const Inst *user) {
  uint32_t budget = MAX_MERGED;
  FOR_EACH_USE(use, inst)
    if (use->user != user || !budget--) return false;
  return true;
}

// A load may move down its edge if nothing on the way writes. One from a stack slot is better left for promotion.
static bool load_can_follow_edge(const Inst *load, const Block *from) {
  uint32_t budget = MAX_PASSED_INSTRUCTIONS;
  if (load->block != from || !access_is_simple(load) || underlying_object(access_pointer(load))->opcode == OP_ALLOCA)
    return false;
  for (const Inst *inst = load->next; inst; inst = inst->next)
    if (inst_may_write(inst) || !budget--) return false;
  return true;
}

static bool collect(const Inst *choice, Choices *choices) {
  bool is_phi = choice->opcode == OP_PHI;
  choices->count = 0;
  for (uint32_t index = !is_phi; index < choice->operand_count; index++) {
    Inst *inst = as_inst(operand(choice, index));
    if (!inst || choices->count == MAX_MERGED || !is_used_only_by(inst, choice)) return false;
    bool computes = (inst_is(inst, IS_PURE) && inst->opcode != OP_FREEZE) || (!is_phi && inst_is_lanewise(inst));
    if (!computes &&
        !(is_phi && inst->opcode == OP_LOAD && load_can_follow_edge(inst, predecessor(choice->block, index))))
      return false;
    if (choices->count && !insts_are_alike(choices->items[0], inst)) return false;
    choices->items[choices->count++] = inst;
  }
  return true;
}

// Whether all agree with the first in every operand but `index`, perhaps after commuting.
static bool vary_only_in(Choices *choices, uint32_t index) {
  const Inst *first = choices->items[0];
  bool commutes = operands_commute(first) && first->operand_count <= 3;
  choices->index = index;
  for (uint32_t item = 0; item < choices->count; item++) {
    const Inst *inst = choices->items[item];
    Value *varied = operand(inst, index);
    if (inst->opcode == OP_CALL && call_callee(inst) != call_callee(first)) return false;
    if (commutes && index < 2) {
      varied = other_operand(inst, operand(first, 1 - index));
    } else {
      for (uint32_t other = 0; other < first->operand_count; other++)
        if (other != index && operand(inst, other) != operand(first, other)) return false;
    }
    if (!varied || varied->type != operand(first, index)->type || operand_is_fixed(inst, index)) return false;
    choices->varied[item] = varied;
  }
  return true;
}

// Offsets from stack slots and constant indices are free where they are, and a constant divisor is cheap.
static bool pays(const Inst *choice, const Choices *choices) {
  const Inst *first = choices->items[0];
  bool is_phi = choice->opcode == OP_PHI, has_constant = false, all_allocas = true;
  for (uint32_t item = 0; item < choices->count; item++) {
    has_constant |= is_constant(choices->varied[item]);
    all_allocas &= choices->varied[item]->opcode == OP_ALLOCA;
  }
  if (first->opcode == OP_GEP && is_phi) return !all_allocas && !(has_constant && choices->index > 0);
  if (has_constant && (inst_is(first, IS_DIVISION) || first->opcode == OP_SELECT)) return false;
  if (inst_is(first, IS_CAST) && type_is_int(first->type) && type_is_int(choices->varied[0]->type) && is_phi)
    return is_good_type_change(first->type, choices->varied[0]->type);
  if (is_phi) return true;
  // A poison condition must not reach a divisor, nor a signed dividend.
  const Value *condition = operand(choice, 0);
  if (inst_is(first, IS_DIVISION) && !is_never_poison(condition, choice)) return false;
  if (first->opcode == OP_SELECT && choices->index == 0) return false;
  return !type_is_vector(condition->type) ||
         (inst_is_lanewise(first) && types_have_same_lanes(condition->type, choices->varied[0]->type));
}

static bool shared_operands_reach(const Inst *phi, const Choices *choices) {
  const Inst *first = choices->items[0];
  for (uint32_t index = 0; index < first->operand_count; index++) {
    const Inst *source = as_inst(operand(first, index));
    if (index != choices->index && source && (source->block == phi->block || !value_dominates(&source->value, phi)))
      return false;
  }
  return true;
}

static Value *build_choice(Combiner *combiner, Inst *choice, const Choices *choices) {
  if (choice->opcode == OP_SELECT)
    return build_select(&combiner->builder, operand(choice, 0), choices->varied[0], choices->varied[1]);
  Inst *phi = combine_phi(combiner, choice->block, choices->varied[0]->type);
  for (uint32_t item = 0; item < choices->count; item++) set_operand(phi, item, choices->varied[item]);
  return &phi->value;
}

Value *combine_alike_choices(Combiner *combiner, Inst *choice) {
  Choices choices;
  choices.index = 0;
  if (operand(choice, choice->operand_count - 1)->opcode != operand(choice, choice->opcode == OP_SELECT)->opcode ||
      !collect(choice, &choices))
    return NULL;
  const Inst *first = choices.items[0];
  uint32_t index = 0;
  if (first->operand_count > 2 * MAX_COPIED_OPERANDS) return NULL;
  while (index < first->operand_count && !vary_only_in(&choices, index)) index++;
  Inst *place = choice->opcode == OP_PHI ? combine_place_in(combiner, choice->block) : choice;
  if (index == first->operand_count || !place || !pays(choice, &choices)) return NULL;
  if (choice->opcode == OP_PHI && !shared_operands_reach(choice, &choices)) return NULL;
  Inst *merged = combine_variant(combiner, first, index, build_choice(combiner, choice, &choices));
  Builder builder = combine_builder(combiner, place);
  builder_insert(&builder, merged);
  // A poison condition now reaches an operand.
  if (choice->opcode == OP_SELECT) inst_drop_guarded_facts(combiner->function, merged);
  for (uint32_t item = 1; item < choices.count; item++) {
    inst_merge_promises(combiner->function, merged, choices.items[item]);
    merged->align_log2 = MIN(merged->align_log2, choices.items[item]->align_log2);
  }
  return &merged->value;
}
