// Integer arithmetic: regrouping so that constants meet, and the flags and cheaper opcodes that ranges justify.
#include "analysis/interval.h"
#include "analysis/poison.h"
#include "ir/eval.h"
#include "transform/combine/transforms.h"

// An "or disjoint" is a sum that wraps in neither sense.
static bool acts_as(const Inst *inst, Opcode opcode) {
  return inst && (inst->opcode == opcode || (opcode == OP_ADD && (inst->flags & FLAG_DISJOINT)));
}

static Flags flags_as(const Inst *inst, Opcode opcode) { return inst->opcode == opcode ? inst->flags : FLAGS_WRAP; }

// (x op C1) op C2 is x op (C1 op C2).
static Value *merge_constants(Combiner *combiner, Inst *inst, const Inst *inner) {
  Value *first = operand(inner, 1), *second = operand(inst, 1);
  Value *merged = combine_simplified_binary(combiner, inst->opcode, first, second, NULL);
  if (!merged) return NULL;
  Flags flags = inst->flags & flags_as(inner, inst->opcode);
  uint128 a, b;
  if ((flags & FLAG_NSW) && (!match_int(first, &a) || !match_int(second, &b) ||
                             eval_overflows(inst->opcode, true, type_width(inst->type), a, b)))
    flags &= ~FLAG_NSW;
  inst->flags = flags;
  set_operand(inst, 1, merged);
  return combine_set_operand(combiner, inst, 0, operand(inner, 0));
}

static bool has_constant_term(const Inst *inst, Opcode opcode) {
  return acts_as(inst, opcode) && is_plain_constant(operand(inst, 1));
}

// (x + C) + y is (x + y) + C, which carries the constant outwards to meet another.
static Value *lift_constant(Combiner *combiner, Inst *sum, const Inst *inner, Value *other) {
  Flags flags = sum->flags & inner->flags & FLAG_NUW;
  Value *rest = build_binary(&combiner->builder, OP_ADD, operand(inner, 0), other, flags);
  return build_binary(&combiner->builder, OP_ADD, rest, operand(inner, 1), flags);
}

// (a op b) op c is a op (b op c), if that pair simplifies.
static Value *regroup(Combiner *combiner, Inst *inst, const Inst *inner, Value *other) {
  for (uint32_t index = 0; index < 2; index++) {
    Value *paired = combine_simplified_binary(combiner, inst->opcode, operand(inner, index), other, inst);
    if (paired == operand(inner, index)) return (Value *)&inner->value;
    if (paired && !is_undef_or_poison(paired))
      return build_binary(&combiner->builder, inst->opcode, operand(inner, 1 - index), paired, 0);
  }
  return NULL;
}

static bool distributes_over(Opcode outer, Opcode inner) {
  if (outer == OP_AND) return inner == OP_OR || inner == OP_XOR;
  return outer == OP_OR ? inner == OP_AND : outer == OP_MUL && (inner == OP_ADD || inner == OP_SUB);
}

// (a + b) * c is a*c + b*c, if both products simplify or one vanishes.
static Value *expand(Combiner *combiner, Inst *inst, const Inst *inner, Value *other) {
  Value *terms[2];
  for (uint32_t index = 0; index < 2; index++)
    terms[index] = combine_simplified_binary(combiner, inst->opcode, operand(inner, index), other, inst);
  if ((!terms[0] && !terms[1]) || (is_constant(other) && !is_plain_constant(other))) return NULL;
  if (terms[0] && terms[1] && is_never_undef(other, inst))
    return terms[0] == operand(inner, 0) && terms[1] == operand(inner, 1)
               ? (Value *)&inner->value
               : build_binary(&combiner->builder, inner->opcode, terms[0], terms[1], 0);
  for (uint32_t index = inner->opcode == OP_SUB; index < 2; index++)
    if (terms[index] && is_int(terms[index], inner->opcode == OP_AND ? -1 : 0))
      return build_binary(&combiner->builder, inst->opcode, operand(inner, 1 - index), other, 0);
  return NULL;
}

Value *combine_reassociated(Combiner *combiner, Inst *inst) {
  if (!inst_is(inst, IS_ASSOCIATIVE)) return NULL;
  Inst *left = as_inst(operand(inst, 0)), *right = as_inst(operand(inst, 1));
  Opcode opcode = inst->opcode;
  if (is_constant(operand(inst, 1)))
    return left && has_constant_term(left, opcode) && is_plain_constant(operand(inst, 1))
               ? merge_constants(combiner, inst, left)
               : NULL;
  for (uint32_t side = 0; side < 2; side++) {
    Inst *inner = side ? right : left;
    Value *other = operand(inst, 1 - side), *result = NULL;
    if (!inner) continue;
    if (inner->opcode == opcode)
      result = regroup(combiner, inst, inner, other);
    else if (distributes_over(opcode, inner->opcode))
      result = expand(combiner, inst, inner, other);
    if (result) return result;
  }
  bool both_have_constants = has_constant_term(left, opcode) && has_constant_term(right, opcode);
  if (!left || !right || !both_have_constants || !has_one_use(&left->value) || !has_one_use(&right->value)) return NULL;
  Value *constant = combine_simplified_binary(combiner, opcode, operand(left, 1), operand(right, 1), NULL);
  if (!constant) return NULL;
  Flags flags = opcode == OP_ADD ? inst->flags & flags_as(left, opcode) & flags_as(right, opcode) & FLAG_NUW : 0;
  Value *rest = build_binary(&combiner->builder, opcode, operand(left, 0), operand(right, 0), flags);
  return build_binary(&combiner->builder, opcode, rest, constant, flags);
}

static Value *infer_wrapping(Inst *inst) {
  if ((inst->flags & FLAGS_WRAP) == FLAGS_WRAP) return NULL;
  Range a = known_range(operand(inst, 0), inst);
  if (range_is_full(a)) return NULL;
  Range b = known_range(operand(inst, 1), inst);
  Flags flags = 0;
  if (!(inst->flags & FLAG_NUW) && range_overflow(inst->opcode, false, a, b) == TRUTH_FALSE) flags |= FLAG_NUW;
  if (!(inst->flags & FLAG_NSW) && range_overflow(inst->opcode, true, a, b) == TRUTH_FALSE) flags |= FLAG_NSW;
  bool is_signed_safe = (flags | inst->flags) & FLAG_NSW;
  if (is_signed_safe && inst->opcode != OP_SUB && range_signed_min(a) >= 0 && range_signed_min(b) >= 0)
    flags |= FLAG_NUW;
  return combine_add_flags(inst, flags);
}

static bool has_zero_lane(const Value *divisor) {
  const CompoundConstant *vector = as_compound(divisor, VALUE_AGGREGATE);
  if (!vector) return is_undef_or_poison(divisor) || is_zero(divisor);
  for (uint32_t lane = 0; lane < vector->count; lane++)
    if (has_zero_lane(vector->parts[lane])) return true;
  return false;
}

static Value *combine_division(Combiner *combiner, Inst *inst) {
  Value *dividend = operand(inst, 0), *divisor = operand(inst, 1);
  bool is_quotient = inst->opcode == OP_UDIV || inst->opcode == OP_SDIV,
       is_signed = inst->opcode == OP_SDIV || inst->opcode == OP_SREM;
  if (has_zero_lane(divisor)) return inst->type->poison;
  const Inst *select = as_op(divisor, OP_SELECT);
  for (uint32_t arm = 1; select && arm <= 2; arm++)
    if (is_zero(operand(select, arm))) return combine_set_operand(combiner, inst, 1, operand(select, 3 - arm));
  Range a = known_range(dividend, inst), b = known_range(divisor, inst);
  if (range_unsigned_max(b) <= 1) return is_quotient ? dividend : const_zero(inst->type);
  Range result = range_binary(is_signed ? OP_SDIV : OP_UDIV, 0, a, b);
  bool is_smaller = result.low == 0 && result.high == 0;
  if (is_smaller ||
      (!is_signed && !is_constant(divisor) && known_comparison(ICMP_ULT, dividend, divisor, inst) == TRUTH_TRUE))
    return is_quotient ? const_zero(inst->type) : dividend;
  if (is_quotient && result.low == result.high) return const_int(inst->type, result.low);
  if (is_signed && range_signed_min(a) >= 0 && range_signed_min(b) >= 0)
    return build_binary(&combiner->builder, is_quotient ? OP_UDIV : OP_UREM, dividend, divisor, inst->flags);
  return NULL;
}

Value *combine_integer_facts(Combiner *combiner, Inst *inst) {
  if (!is_tracked_int(inst->type)) return NULL;
  if (inst_is(inst, IS_DIVISION)) return combine_division(combiner, inst);
  if (inst_is(inst, IS_SHIFT)) return NULL;
  bool meets_constant =
      inst->opcode == OP_ADD && !is_constant(operand(inst, 1)) && has_constant_term(only_user(inst), OP_ADD);
  for (uint32_t side = 0; meets_constant && side < 2; side++) {
    const Inst *inner = as_single_use(operand(inst, side), OP_ADD);
    if (inner && has_constant_term(inner, OP_ADD)) return lift_constant(combiner, inst, inner, operand(inst, 1 - side));
  }
  return infer_wrapping(inst);
}
