// Known bits and sign bits, by a bounded walk over a value's operands.
#include "analysis/bit_transfer.h"
#include "analysis/pointer.h"
#include "analysis/poison.h"
#include "analysis/query.h"
#include "ir/eval.h"

static bool knows_nothing(KnownBits known) { return !(known.zero | known.one); }

// Stands for poison: the identity of `known_common`, which must not reach a caller.
static KnownBits known_everything(uint32_t width) { return (KnownBits){low_bits(width), low_bits(width), width}; }

static KnownBits consistent(KnownBits known) { return known.zero & known.one ? known_nothing(known.width) : known; }

static KnownBits bits_of_lanes(const CompoundConstant *vector, Query query) {
  KnownBits known = known_everything(type_width(vector->type));
  for (uint32_t lane = 0; lane < vector->count && !knows_nothing(known); lane++)
    if (!is_poison(vector->parts[lane])) known = known_common(known, walk_bits(vector->parts[lane], query));
  return consistent(known);
}

static KnownBits bits_of_binary(const Inst *inst, Query query) {
  const Value *left = operand(inst, 0), *right = operand(inst, 1);
  KnownBits b = walk_bits(right, query);
  bool needs_both = inst->opcode == OP_XOR || (inst->opcode == OP_ADD && !(inst->flags & FLAG_NUW));
  if (needs_both && knows_nothing(b)) return b;
  KnownBits known = known_binary(inst->opcode, inst->flags, left == right ? b : walk_bits(left, query), b);
  if (inst->opcode == OP_MUL && left == right && (inst->flags & FLAG_NSW) && is_never_undef(left, query.at))
    return known_both(known, (KnownBits){sign_bit(b.width), 0, b.width});
  return known;
}

static KnownBits bits_of_cast(const Inst *cast, Query query) {
  const Value *source = operand(cast, 0);
  uint32_t width = type_width(cast->type);
  if (!type_is_tracked(source->type) || source->type->scalar->is_non_integral) return known_nothing(width);
  KnownBits known = walk_bits(source, query);
  if (cast->flags & FLAG_NNEG) known = known_both(known, (KnownBits){sign_bit(known.width), 0, known.width});
  return known_resized(known, width, cast->opcode == OP_SEXT);
}

static KnownBits bits_of_choice(const Inst *choice, uint32_t index, Query query) {
  const Value *value = operand(choice, index);
  KnownBits known = walk_bits(value, query);
  Facts facts;
  return facts_of_choice(choice, index, &facts) ? facts_bits(&facts, value, known) : known;
}

bool match_recurrence(const Inst *phi, Query query, Recurrence *recurrence) {
  for (uint32_t index = 0; index < 2 && phi->operand_count == 2; index++) {
    const Inst *update = as_inst(operand(phi, index));
    if (!update || !inst_is(update, IS_BINARY)) continue;
    const Value *step = other_operand(update, &phi->value);
    if (!step || (operand(update, 0) != &phi->value && !inst_is(update, IS_COMMUTATIVE))) continue;
    *recurrence = (Recurrence){update, operand(phi, 1 - index), step, query_through_phi(query, phi, 1 - index),
                               query_through_phi(query, phi, index)};
    return true;
  }
  return false;
}

// Guesses that the start's run of equal bits at each end lasts, and keeps the part that one more update preserves.
static KnownBits bits_of_recurrence(const Recurrence *recurrence) {
  const Inst *update = recurrence->update;
  KnownBits known = walk_bits(recurrence->start, recurrence->start_query);
  if (knows_nothing(known)) return known;
  KnownBits step = walk_bits(recurrence->step, recurrence->step_query);
  uint32_t width = known.width;
  bool may_grow =
      update->opcode == OP_ADD || update->opcode == OP_SUB || update->opcode == OP_MUL || update->opcode == OP_SHL;
  uint128 kept = may_grow ? sign_bit(width) | low_bits(MIN(known_trailing_zeros(known), 16))
                          : high_bits(known_equal_top_bits(known), width);
  known = known_common(known, (KnownBits){kept, kept, width});
  for (uint32_t round = 0; round < 3; round++) {
    KnownBits next = known_common(known, known_binary(update->opcode, update->flags, known, step));
    if (next.zero == known.zero && next.one == known.one) return known;
    uint128 settled = may_grow ? sign_bit(width) | low_bits(known_trailing_zeros(next)) : kept;
    if (round == 1) settled &= ~low_bits(width - 1);
    known = known_common(next, (KnownBits){settled, settled, width});
  }
  return known_nothing(width);
}

static KnownBits bits_of_phi(const Inst *phi, Query query) {
  uint32_t width = type_width(phi->type);
  Recurrence recurrence;
  if (phi->operand_count > MAX_PHI_OPERANDS || query.depth >= MAX_QUERY_DEPTH - 1) return known_nothing(width);
  if (match_recurrence(phi, query, &recurrence)) {
    KnownBits known = bits_of_recurrence(&recurrence);
    if (!knows_nothing(known)) return known;
  }
  KnownBits known = known_everything(width);
  for (uint32_t index = 0; index < phi->operand_count && !knows_nothing(known); index++)
    if (operand(phi, index) != &phi->value && !is_poison(operand(phi, index)))
      known = known_common(known, bits_of_choice(phi, index, query_through_phi(query, phi, index)));
  return consistent(known);
}

static KnownBits bits_of_either(const Inst *inst, Query query) {
  KnownBits known = known_everything(type_width(inst->type));
  for (uint32_t index = 0; index < 2 && !knows_nothing(known); index++)
    if (!is_poison(operand(inst, index))) known = known_common(known, walk_bits(operand(inst, index), query));
  return consistent(known);
}

static KnownBits bits_of_intrinsic(const Inst *call, Query query) {
  Intrinsic intrinsic = intrinsic_of(&call->value);
  uint32_t width = type_width(call->type);
  uint128 amount;
  if (intrinsic_is_min_max(intrinsic) || (intrinsic >= INTRINSIC_SADD_SAT && intrinsic <= INTRINSIC_USUB_SAT))
    return known_binary_intrinsic(intrinsic, walk_bits(operand(call, 0), query), walk_bits(operand(call, 1), query));
  if (intrinsic == INTRINSIC_ABS || (intrinsic >= INTRINSIC_BSWAP && intrinsic <= INTRINSIC_CTTZ)) {
    bool is_strict = call_argument_count(call) == 2 && is_int(operand(call, 1), 1);
    return known_unary_intrinsic(intrinsic, walk_bits(operand(call, 0), query), is_strict);
  }
  if ((intrinsic == INTRINSIC_FSHL || intrinsic == INTRINSIC_FSHR) && match_int(operand(call, 2), &amount)) {
    uint32_t by = (uint32_t)(amount % width);
    if (intrinsic == INTRINSIC_FSHR && by == 0) return walk_bits(operand(call, 1), query);
    return known_funnel_shift(walk_bits(operand(call, 0), query), walk_bits(operand(call, 1), query),
                              intrinsic == INTRINSIC_FSHL ? by : width - by);
  }
  if (intrinsic == INTRINSIC_PTRMASK && type_width(operand(call, 1)->type) == width)
    return known_binary(OP_AND, 0, walk_bits(operand(call, 0), query), walk_bits(operand(call, 1), query));
  bool picks_lanes = intrinsic == INTRINSIC_REDUCE_AND || intrinsic == INTRINSIC_REDUCE_OR ||
                     (intrinsic >= INTRINSIC_REDUCE_SMAX && intrinsic <= INTRINSIC_VECTOR_REVERSE);
  return picks_lanes ? walk_bits(operand(call, 0), query) : known_nothing(width);
}

static KnownBits bits_of_checked_result(const Inst *extract, Query query) {
  const Inst *call = as_inst(operand(extract, 0));
  bool is_signed;
  if (!call || !intrinsic_reports_overflow(intrinsic_of(&call->value)) || !is_int(operand(extract, 1), 0))
    return known_nothing(type_width(extract->type));
  return known_binary(intrinsic_overflow_opcode(intrinsic_of(&call->value), &is_signed), 0,
                      walk_bits(operand(call, 0), query), walk_bits(operand(call, 1), query));
}

static KnownBits bits_of_inst(const Inst *inst, Query query) {
  uint32_t width = type_width(inst->type);
  Query below = deeper(query);
  if (inst_is(inst, IS_BINARY)) return bits_of_binary(inst, below_operands(query, inst, 0));
  switch (inst->opcode) {
  case OP_TRUNC:
  case OP_ZEXT:
  case OP_SEXT:
  case OP_PTRTOINT:
  case OP_INTTOPTR: return bits_of_cast(inst, below);
  case OP_SELECT: {
    below = below_operands(query, inst, 1);
    KnownBits known = bits_of_choice(inst, 2, below);
    return knows_nothing(known) ? known : known_common(known, bits_of_choice(inst, 1, below));
  }
  case OP_PHI: return bits_of_phi(inst, query);
  case OP_CALL: return bits_of_intrinsic(inst, below);
  case OP_EXTRACTVALUE: return bits_of_checked_result(inst, below);
  case OP_EXTRACTELEMENT: return walk_bits(operand(inst, 0), below);
  case OP_INSERTELEMENT:
  case OP_SHUFFLEVECTOR: return bits_of_either(inst, below);
  case OP_FREEZE:
    return is_never_poison(operand(inst, 0), inst) ? walk_bits(operand(inst, 0), below) : known_nothing(width);
  default: return known_nothing(width);
  }
}

static KnownBits bits_of_constant(const Value *value, Query query) {
  uint32_t width = type_width(value->type);
  const CompoundConstant *compound = (const CompoundConstant *)value;
  switch (value->kind) {
  case VALUE_NULL: return known_constant(0, width);
  case VALUE_SPLAT: return walk_bits(strip_splat(value), query);
  case VALUE_AGGREGATE: return bits_of_lanes(compound, query);
  case VALUE_EXPRESSION:
    if (compound->operation != OP_PTRTOINT || query.depth >= MAX_QUERY_DEPTH) return known_nothing(width);
    return type_is_tracked(compound->parts[0]->type)
               ? known_resized(walk_bits(compound->parts[0], deeper(query)), width, false)
               : known_nothing(width);
  default: return known_nothing(width);
  }
}

KnownBits walk_bits(const Value *value, Query query) {
  uint32_t width = type_width(value->type);
  if (value->kind == VALUE_INT) return known_constant(const_bits(value), width);
  if (is_opaque_leaf(value, query)) return known_nothing(width);
  const Inst *inst = query_enters(query, value);
  KnownBits known = inst ? bits_of_inst(inst, query) : bits_of_constant(value, query);
  Range range;
  Facts facts;
  if (type_is_pointer(value->type) && !is_undef_or_poison(value)) {
    uint32_t zeros = pointer_known_align_log2(value);
    known = known_both(known, (KnownBits){low_bits(MIN(zeros, width)), 0, width});
  } else if (stated_range(value, &range)) {
    known = known_both(known, range_to_known(range));
  }
  return facts_at(value, query, &facts) ? facts_bits(&facts, value, known) : known;
}

KnownBits known_bits(const Value *value, const Inst *at) {
  return type_is_tracked(value->type) ? walk_bits(value, query_at(at)) : known_nothing(MAX_FOLDED_WIDTH);
}

KnownBits known_bits_nearby(const Value *value, const Inst *at, uint32_t spent) {
  return walk_bits(value, (Query){at, MIN(spent, MAX_QUERY_DEPTH), false});
}

bool is_known_non_negative(const Value *value, const Inst *at) { return known_non_negative(known_bits(value, at)); }

static uint32_t fewer_sign_bits(const Inst *inst, uint32_t first, Query query) {
  uint32_t a = walk_sign_bits(operand(inst, first + 1), query);
  uint32_t b = a > 1 ? walk_sign_bits(operand(inst, first), query) : 1;
  return MIN(a, b);
}

static uint32_t sign_bits_of_phi(const Inst *phi, Query query) {
  if (phi->operand_count > MAX_PHI_OPERANDS || query.depth >= MAX_QUERY_DEPTH - 1) return 1;
  uint32_t fewest = type_width(phi->type);
  for (uint32_t index = 0; index < phi->operand_count && fewest > 1; index++) {
    uint32_t count = walk_sign_bits(operand(phi, index), query_through_phi(query, phi, index));
    fewest = MIN(fewest, count);
  }
  return fewest;
}

// May be zero or negative, which says nothing.
static int64_t sign_bits_of_inst(const Inst *inst, Query query) {
  int64_t width = type_width(inst->type);
  Query below = inst_is(inst, IS_BINARY) ? below_operands(query, inst, 0) : deeper(query);
  uint128 constant = 0;
  if (inst_is(inst, IS_BINARY) && !match_int(operand(inst, 1), &constant) && inst->opcode == OP_SHL) return 0;
  if (inst_is(inst, IS_SHIFT) && constant >= (uint128)width) return 0;
  switch (inst->opcode) {
  case OP_SEXT:
  case OP_TRUNC:
    if (!type_is_tracked(operand(inst, 0)->type)) return 0;
    return walk_sign_bits(operand(inst, 0), below) + width - type_width(operand(inst, 0)->type);
  case OP_ASHR: return walk_sign_bits(operand(inst, 0), below) + (int64_t)constant;
  case OP_SHL: return walk_sign_bits(operand(inst, 0), below) - (int64_t)constant;
  case OP_SDIV:
    return constant && constant < sign_bit(width) ? walk_sign_bits(operand(inst, 0), below) + bit_length(constant) - 1
                                                  : 0;
  case OP_SREM: {
    int64_t by_divisor = constant && constant < sign_bit(width) ? width - bit_length(constant - 1) : 0;
    int64_t by_dividend = walk_sign_bits(operand(inst, 0), below);
    return MAX(by_divisor, by_dividend);
  }
  case OP_AND:
  case OP_OR:
  case OP_XOR: return fewer_sign_bits(inst, 0, below);
  case OP_ADD:
  case OP_SUB: return (int64_t)fewer_sign_bits(inst, 0, below) - 1;
  case OP_MUL:
    return (int64_t)walk_sign_bits(operand(inst, 0), below) + walk_sign_bits(operand(inst, 1), below) - width - 1;
  case OP_SELECT: return fewer_sign_bits(inst, 1, below);
  case OP_PHI: return sign_bits_of_phi(inst, query);
  case OP_EXTRACTELEMENT: return walk_sign_bits(operand(inst, 0), below);
  case OP_CALL: return intrinsic_is_min_max(intrinsic_of(&inst->value)) ? fewer_sign_bits(inst, 0, below) : 0;
  default: return 0;
  }
}

static uint32_t sign_bits_of_range(Range range) {
  uint32_t of_least = known_equal_top_bits(known_constant((uint128)range_signed_min(range), range.width));
  uint32_t of_greatest = known_equal_top_bits(known_constant((uint128)range_signed_max(range), range.width));
  return MIN(of_least, of_greatest);
}

uint32_t walk_sign_bits(const Value *value, Query query) {
  const Inst *inst = query_enters(query, value);
  int64_t width = type_width(value->type), count = inst ? sign_bits_of_inst(inst, query) : 0;
  if (count >= width) return (uint32_t)width;
  // Ranges are a walk of their own, so they are asked only at the root and where this one ends.
  if (count > 1 && query.depth > 0) return (uint32_t)count;
  int64_t by_range = sign_bits_of_range(walk_range(value, (Query){query.at, query.depth, true}));
  return (uint32_t)MAX(count, by_range);
}

uint32_t known_sign_bits(const Value *value, const Inst *at) {
  return type_is_tracked(value->type) ? walk_sign_bits(value, query_at(at)) : 1;
}
