// Pushes a "not" or a negation into the tree that computes its operand, where that adds no instruction.
// Each walk runs twice: without a combiner it only answers whether it can, with any non-NULL value.
#include "analysis/branch_weights.h"
#include "transform/combine/transforms.h"

enum { MAX_INVERSE_DEPTH = 4, MAX_INVERTED_EDGES = 8 };

typedef struct Walk {
  Combiner *combiner; // NULL for the trial.
  uint32_t depth;
  uint32_t *absorbed; // Counts the "not" or "neg" instructions that cancel.
} Walk;

typedef Value *Inverter(Walk walk, Value *value);

static Walk below(Walk walk) { return (Walk){walk.combiner, walk.depth + 1, walk.absorbed}; }

static bool can(Inverter *inverter, Walk walk, Value *value) {
  uint32_t ignored = 0;
  return inverter((Walk){NULL, walk.depth + 1, &ignored}, value);
}

// A binary operation or a two-argument intrinsic in the place of `inst`.
static Value *emit(Walk walk, Inst *inst, Opcode opcode, Intrinsic intrinsic, Value *left, Value *right) {
  if (!walk.combiner || !left || !right) return left && right ? left : NULL;
  Builder builder = combine_builder(walk.combiner, inst);
  if (intrinsic) return build_intrinsic(&builder, intrinsic, NULL, (Value *[]){left, right}, 2);
  return build_binary(&builder, opcode, left, right, 0);
}

static Value *emit_cast(Walk walk, Inst *inst, Opcode opcode, Value *source) {
  if (!walk.combiner || !source) return source;
  Builder builder = combine_builder(walk.combiner, inst);
  return build_cast(&builder, opcode, source, inst->type);
}

static Value *emit_select(Walk walk, Inst *inst, Value *condition, Value *if_true, Value *if_false) {
  if (!condition || !if_true || !if_false) return NULL;
  if (!walk.combiner) return condition;
  Builder builder = combine_builder(walk.combiner, inst);
  return build_select(&builder, condition, if_true, if_false);
}

static Value *invert_choices(Inverter *inverter, Walk walk, Inst *inst) {
  if (inst->opcode == OP_SELECT) {
    Value *if_true = inverter(below(walk), operand(inst, 1));
    return emit_select(walk, inst, operand(inst, 0), if_true, inverter(below(walk), operand(inst, 2)));
  }
  if (inst->operand_count > MAX_INVERTED_EDGES) return NULL;
  Inst *phi = walk.combiner ? combine_phi(walk.combiner, inst->block, inst->type) : inst;
  for (uint32_t index = 0; index < inst->operand_count; index++) {
    // Leaves only, so that the walk cannot come round a loop.
    Value *incoming = inverter((Walk){walk.combiner, MAX_INVERSE_DEPTH, walk.absorbed}, operand(inst, index));
    if (!incoming || incoming == &inst->value) return NULL;
    if (walk.combiner) set_operand(phi, index, incoming);
  }
  return &phi->value;
}

static Value *invert(Walk walk, Value *value);

static Value *invert_compare(Walk walk, Inst *compare) {
  if (!walk.combiner) return &compare->value;
  Builder builder = combine_builder(walk.combiner, compare);
  Inst *inverse = inst_clone(walk.combiner->function, compare);
  inverse->predicate = predicate_inverted(compare->predicate);
  return &builder_insert(&builder, inverse)->value;
}

static Value *invert_both(Walk walk, Inst *inst, Opcode opcode, Intrinsic intrinsic) {
  Value *left = invert(below(walk), operand(inst, 0));
  return emit(walk, inst, opcode, intrinsic, left, invert(below(walk), operand(inst, 1)));
}

static Value *invert_junction(Walk walk, Inst *inst, Junction junction) {
  Value *first = invert(below(walk), junction.first), *second = invert(below(walk), junction.second);
  Value *decided = const_int(inst->type, junction.is_and);
  return emit_select(walk, inst, first, junction.is_and ? decided : second, junction.is_and ? second : decided);
}

static Value *invert(Walk walk, Value *value) {
  if (is_plain_constant(value)) return walk.combiner ? build_not(&walk.combiner->builder, value) : value;
  if (match_not(value)) {
    ++*walk.absorbed;
    return match_not(value);
  }
  Inst *inst = has_one_use(value) && walk.depth < MAX_INVERSE_DEPTH ? as_inst(value) : NULL;
  if (!inst) return NULL;
  Intrinsic intrinsic = intrinsic_of(value);
  Junction junction;
  uint32_t side;
  switch (inst->opcode) {
  case OP_ICMP:
  case OP_FCMP: return invert_compare(walk, inst);
  case OP_AND: return invert_both(walk, inst, OP_OR, INTRINSIC_NONE);
  case OP_OR: return invert_both(walk, inst, OP_AND, INTRINSIC_NONE);
  case OP_XOR:
  case OP_ADD:
    side = can(invert, walk, operand(inst, 1));
    return emit(walk, inst, inst->opcode == OP_ADD ? OP_SUB : OP_XOR, INTRINSIC_NONE,
                invert(below(walk), operand(inst, side)), operand(inst, 1 - side));
  case OP_SUB:
  case OP_ASHR:
    return emit(walk, inst, inst->opcode == OP_SUB ? OP_ADD : OP_ASHR, INTRINSIC_NONE,
                invert(below(walk), operand(inst, 0)), operand(inst, 1));
  case OP_SEXT:
  case OP_TRUNC: return emit_cast(walk, inst, inst->opcode, invert(below(walk), operand(inst, 0)));
  case OP_SELECT:
    if (match_junction(value, &junction)) return invert_junction(walk, inst, junction);
    return invert_choices(invert, walk, inst);
  case OP_PHI: return invert_choices(invert, walk, inst);
  default:
    // The table lists each maximum directly before its minimum.
    return intrinsic_is_min_max(intrinsic)
               ? invert_both(walk, inst, OP_CALL, (Intrinsic)(INTRINSIC_SMAX + ((intrinsic - INTRINSIC_SMAX) ^ 1)))
               : NULL;
  }
}

// Whether it can, and how many instructions then cancel.
static bool try_walk(Inverter *inverter, Value *value, uint32_t *absorbed) {
  return inverter((Walk){NULL, 0, absorbed}, value);
}

static Value *run_walk(Inverter *inverter, Combiner *combiner, Value *value) {
  uint32_t absorbed = 0;
  return inverter((Walk){combiner, 0, &absorbed}, value);
}

// ~a < ~b is a > b, and ~a - ~b is b - a.
static Value *invert_operands(Combiner *combiner, Inst *inst) {
  uint32_t absorbed = 0;
  if (!type_is_int(operand(inst, 0)->type->scalar) || !operand(inst, 0)->opcode ||
      !try_walk(invert, operand(inst, 0), &absorbed) || !try_walk(invert, operand(inst, 1), &absorbed) || !absorbed)
    return NULL;
  Value *left = run_walk(invert, combiner, operand(inst, 0)), *right = run_walk(invert, combiner, operand(inst, 1));
  if (inst->opcode == OP_SUB) return build_binary(&combiner->builder, OP_SUB, right, left, 0);
  return build_compare(&combiner->builder, inst->predicate, right, left);
}

// A select or a branch can take the opposite condition by exchanging its two sides.
static bool can_take_inverse(const Use *use) {
  Junction junction;
  return use->user->opcode == OP_BR ||
         (use->user->opcode == OP_SELECT && use_index(use) == 0 && !match_junction(&use->user->value, &junction));
}

void combine_exchange_sides(Combiner *combiner, Inst *user) {
  if (user->opcode == OP_BR)
    edge_swap(user->block, 0, 1);
  else
    swap_operands(user, 1);
  branch_weights_swap(combiner->function, user);
  combine_queue(combiner, &user->value);
}

Value *combine_inverted_condition(Combiner *combiner, Inst *user) {
  uint32_t absorbed = 0;
  if (!can_take_inverse(&user->operands[0]) || !try_walk(invert, operand(user, 0), &absorbed) || !absorbed) return NULL;
  Value *inverse = run_walk(invert, combiner, operand(user, 0));
  combine_exchange_sides(combiner, user);
  return combine_set_operand(combiner, user, 0, inverse);
}

// Inverts a comparison in place, where all its users but this "not" can make up for that.
static Value *invert_for_all_users(Combiner *combiner, Inst *compare, const Inst *negation) {
  uint32_t budget = MAX_INVERTED_EDGES;
  FOR_EACH_USE(use, compare)
    if (!budget-- || (use->user != negation &&
                      (!can_take_inverse(use) || (use->user->opcode == OP_SELECT && type_width(use->user->type) == 1))))
      return NULL;
  FOR_EACH_USE(use, compare)
    if (use->user != negation) combine_exchange_sides(combiner, use->user);
  compare->predicate = predicate_inverted(compare->predicate);
  drop_watchers(&compare->value);
  combine_queue(combiner, &compare->value);
  return &compare->value;
}

Value *combine_inversion(Combiner *combiner, Inst *inst) {
  if (inst->opcode == OP_ICMP || inst->opcode == OP_SUB) return invert_operands(combiner, inst);
  uint32_t absorbed = 0;
  bool is_not = inst->opcode == OP_XOR && is_int_or_poison(operand(inst, 1), -1);
  if (!is_not) return NULL;
  Value *source = operand(inst, 0);
  if (try_walk(invert, source, &absorbed)) return run_walk(invert, combiner, source);
  return opcode_is(source->opcode, IS_COMPARE) ? invert_for_all_users(combiner, as_inst(source), inst) : NULL;
}

static Value *negate(Walk walk, Value *value);

static Value *negate_division(Walk walk, Inst *inst) {
  uint128 divisor;
  // A divisor of -1 could trap where 1 did not, and the least integer is its own negation.
  if (!match_int(operand(inst, 1), &divisor) || divisor == 1 || divisor == sign_bit(type_width(inst->type)))
    return NULL;
  return emit(walk, inst, OP_SDIV, INTRINSIC_NONE, operand(inst, 0), const_int(inst->type, -divisor));
}

static Value *negate(Walk walk, Value *value) {
  if (is_plain_constant(value))
    return walk.combiner ? build_binary(&walk.combiner->builder, OP_SUB, const_zero(value->type), value, 0) : value;
  if (match_negation(value)) {
    ++*walk.absorbed;
    return match_negation(value);
  }
  Inst *inst = has_one_use(value) && walk.depth < MAX_INVERSE_DEPTH ? as_inst(value) : NULL;
  if (!inst || !inst->operand_count) return NULL;
  Value *first = operand(inst, 0), *second = operand(inst, inst->operand_count - 1);
  if (match_not(value)) return emit(walk, inst, OP_ADD, INTRINSIC_NONE, first, const_int(inst->type, 1));
  uint32_t side;
  switch (inst->flags & FLAG_DISJOINT ? OP_ADD : inst->opcode) {
  case OP_SUB: return emit(walk, inst, OP_SUB, INTRINSIC_NONE, second, first);
  case OP_ADD:
  case OP_MUL:
    side = can(negate, walk, second);
    // "C - x" is no better than "x + C", unless a negation then goes altogether.
    if (inst->opcode != OP_MUL && is_constant(second) && walk.depth > 0) side = 0;
    return emit(walk, inst, inst->opcode == OP_MUL ? OP_MUL : OP_SUB, INTRINSIC_NONE,
                negate(below(walk), operand(inst, side)), operand(inst, 1 - side));
  case OP_SHL: return emit(walk, inst, OP_SHL, INTRINSIC_NONE, negate(below(walk), first), second);
  case OP_LSHR:
  case OP_ASHR:
    if (!is_int(second, type_width(inst->type) - 1)) return NULL;
    return emit(walk, inst, inst->opcode == OP_LSHR ? OP_ASHR : OP_LSHR, INTRINSIC_NONE, first, second);
  case OP_SDIV: return negate_division(walk, inst);
  case OP_ZEXT:
  case OP_SEXT:
    return type_width(first->type) == 1 ? emit_cast(walk, inst, inst->opcode == OP_ZEXT ? OP_SEXT : OP_ZEXT, first)
                                        : NULL;
  case OP_TRUNC: return emit_cast(walk, inst, OP_TRUNC, negate(below(walk), first));
  case OP_SELECT:
  case OP_PHI: return invert_choices(negate, walk, inst);
  default: return NULL;
  }
}

Value *combine_negation(Combiner *combiner, Inst *inst) {
  uint32_t absorbed = 0;
  Value *minuend = operand(inst, 0), *subtrahend = operand(inst, 1);
  bool is_negation = is_int_or_poison(minuend, 0);
  if (!is_negation && subtrahend->opcode == OP_ADD && is_constant(operand(as_inst(subtrahend), 1))) return NULL;
  if (!try_walk(negate, subtrahend, &absorbed)) return NULL;
  Value *negated = run_walk(negate, combiner, subtrahend);
  return is_negation ? negated : build_binary(&combiner->builder, OP_ADD, negated, minuend, 0);
}
