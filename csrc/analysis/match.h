// The few shapes of instruction that both the value analyses and instcombine look for. Each takes any value.
#pragma once

#include "ir/call.h"
#include "ir/constant.h"

// Whether every lane of a constant is `number` or poison.
static inline bool is_int_or_poison(const Value *value, int128 number) {
  const CompoundConstant *lanes = as_compound(value, VALUE_AGGREGATE);
  if (!lanes) return is_int(value, number);
  for (uint32_t lane = 0; lane < lanes->count; lane++)
    if (!is_poison(lanes->parts[lane]) && !is_int(lanes->parts[lane], number)) return false;
  return type_is_vector(value->type);
}

// The x of "xor x, -1", or NULL.
static inline Value *match_not(const Value *value) {
  const Inst *inst = as_op(value, OP_XOR);
  return inst && is_int(operand(inst, 1), -1) ? operand(inst, 0) : NULL;
}

// The x of "sub 0, x", or NULL.
static inline Value *match_negation(const Value *value) {
  const Inst *inst = as_op(value, OP_SUB);
  return inst && is_int(operand(inst, 0), 0) ? operand(inst, 1) : NULL;
}

// The x of "opcode x, C", or NULL.
static inline Value *match_with_constant(const Value *value, Opcode opcode, uint128 *constant) {
  const Inst *inst = as_op(value, opcode);
  return inst && match_int(operand(inst, 1), constant) ? operand(inst, 0) : NULL;
}

// The x of "add x, C" or "or disjoint x, C"; otherwise the value itself, with an offset of zero.
static inline Value *strip_added_constant(const Value *value, uint128 *offset) {
  Value *base = match_with_constant(value, value->flags & FLAG_DISJOINT ? OP_OR : OP_ADD, offset);
  if (base) return base;
  *offset = 0;
  return (Value *)value;
}

// The operand of a binary instruction that is not `one`, or NULL if neither is.
static inline Value *other_operand(const Inst *inst, const Value *one) {
  return operand(inst, 0) == one ? operand(inst, 1) : operand(inst, 1) == one ? operand(inst, 0) : NULL;
}

static inline Inst *as_intrinsic(const Value *value, Intrinsic intrinsic) {
  return intrinsic_of(value) == intrinsic ? (Inst *)value : NULL;
}

static inline bool intrinsic_is_min_max(Intrinsic intrinsic) {
  return intrinsic >= INTRINSIC_SMAX && intrinsic <= INTRINSIC_UMIN;
}

static inline bool intrinsic_reports_overflow(Intrinsic intrinsic) {
  return intrinsic >= INTRINSIC_SADD_OVERFLOW && intrinsic <= INTRINSIC_UMUL_OVERFLOW;
}

// An "and" or an "or" of booleans, or a select that is one.
typedef struct Junction {
  Value *first, *second;
  bool is_and;
  bool is_shielded; // It is a select, so poison in `second` does not matter where `first` decides.
} Junction;

static inline bool match_junction(const Value *value, Junction *junction) {
  const Inst *inst = as_inst(value);
  if (!inst || !type_is_bool(value->type->scalar)) return false;
  if (inst->opcode == OP_AND || inst->opcode == OP_OR) {
    *junction = (Junction){operand(inst, 0), operand(inst, 1), inst->opcode == OP_AND, false};
    return true;
  }
  if (inst->opcode != OP_SELECT || operand(inst, 0)->type != inst->type) return false;
  bool is_and = is_int(operand(inst, 2), 0);
  *junction = (Junction){operand(inst, 0), operand(inst, is_and ? 1 : 2), is_and, true};
  return is_and || is_int(operand(inst, 1), 1);
}

// "left predicate right".
typedef struct Comparison {
  Value *left, *right;
  Predicate predicate;
  bool has_same_signs;
} Comparison;

// What an icmp or fcmp says when its result is `holds`.
static inline Comparison comparison_of(const Inst *compare, bool holds) {
  return (Comparison){operand(compare, 0), operand(compare, 1),
                      holds ? compare->predicate : predicate_inverted(compare->predicate),
                      compare->flags & FLAG_SAMESIGN};
}

static inline Comparison comparison_swapped(Comparison comparison) {
  return (Comparison){comparison.right, comparison.left, predicate_swapped(comparison.predicate),
                      comparison.has_same_signs};
}
