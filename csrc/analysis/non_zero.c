// Facts that single bits cannot state: that a value is not zero, is a power of two, or differs from another.
#include "analysis/pointer.h"
#include "analysis/poison.h"
#include "analysis/query.h"

static bool all_lanes(const Value *constant, bool (*holds)(uint128 bits)) {
  const CompoundConstant *vector = as_compound(constant, VALUE_AGGREGATE);
  uint128 bits;
  if (!vector) return match_int(constant, &bits) && holds(bits);
  for (uint32_t lane = 0; lane < vector->count; lane++)
    if (!is_poison(vector->parts[lane]) && !(match_int(vector->parts[lane], &bits) && holds(bits))) return false;
  return true;
}

static bool has_any_bit(uint128 bits) { return bits; }
static bool has_at_most_one_bit(uint128 bits) { return !(bits & (bits - 1)); }

static bool either_non_zero(const Inst *inst, Query query) {
  return walk_non_zero(operand(inst, 1), query) || walk_non_zero(operand(inst, 0), query);
}

static bool both_non_zero(const Inst *inst, Query query) {
  return walk_non_zero(operand(inst, 1), query) && walk_non_zero(operand(inst, 0), query);
}

static bool choice_is_non_zero(const Inst *choice, uint32_t index, Query query) {
  const Value *value = operand(choice, index);
  Facts facts;
  return walk_non_zero(value, query) || (facts_of_choice(choice, index, &facts) && facts_exclude_zero(&facts, value));
}

// Whether the operation cannot take its first operand from non-zero to zero.
static bool keeps_non_zero(const Inst *inst) {
  switch (inst->opcode) {
  case OP_SHL:
  case OP_TRUNC: return inst->flags & FLAGS_WRAP;
  case OP_LSHR:
  case OP_ASHR:
  case OP_UDIV:
  case OP_SDIV: return inst->flags & FLAG_EXACT;
  case OP_ADD: return inst->flags & FLAG_NUW;
  case OP_OR:
  case OP_ZEXT:
  case OP_SEXT:
  case OP_EXTRACTELEMENT: return true;
  case OP_PTRTOINT:
  case OP_INTTOPTR: return type_width(inst->type) >= type_width(operand(inst, 0)->type);
  default: return false;
  }
}

static bool phi_is_non_zero(const Inst *phi, Query query) {
  Recurrence recurrence;
  if (phi->operand_count > MAX_PHI_OPERANDS || query.depth >= MAX_QUERY_DEPTH - 1) return false;
  if (match_recurrence(phi, query, &recurrence) && keeps_non_zero(recurrence.update))
    return walk_non_zero(recurrence.start, recurrence.start_query);
  for (uint32_t index = 0; index < phi->operand_count; index++)
    if (operand(phi, index) != &phi->value && !choice_is_non_zero(phi, index, query_through_phi(query, phi, index)))
      return false;
  return true;
}

static bool intrinsic_is_non_zero(const Inst *call, Query query) {
  switch (intrinsic_of(&call->value)) {
  case INTRINSIC_ABS:
  case INTRINSIC_BSWAP:
  case INTRINSIC_BITREVERSE:
  case INTRINSIC_CTPOP:
  case INTRINSIC_SSHL_SAT:
  case INTRINSIC_USHL_SAT: return walk_non_zero(operand(call, 0), query);
  case INTRINSIC_FSHL:
  case INTRINSIC_FSHR: return operand(call, 0) == operand(call, 1) && walk_non_zero(operand(call, 0), query);
  case INTRINSIC_UMAX:
  case INTRINSIC_UADD_SAT: return either_non_zero(call, query);
  case INTRINSIC_UMIN:
  case INTRINSIC_SMIN:
  case INTRINSIC_SMAX: return both_non_zero(call, query);
  case INTRINSIC_VSCALE: return true;
  default: return false;
  }
}

static bool walk_unequal(const Value *a, const Value *b, Query query);

static bool inst_is_non_zero(const Inst *inst, Query query) {
  Query below = deeper(query);
  if (keeps_non_zero(inst))
    return inst_is(inst, IS_COMMUTATIVE) ? either_non_zero(inst, below) : walk_non_zero(operand(inst, 0), below);
  switch (inst->opcode) {
  case OP_SUB:
  case OP_XOR: return walk_unequal(operand(inst, 0), operand(inst, 1), below);
  case OP_MUL:
    return ((inst->flags & FLAGS_WRAP) || (walk_bits(operand(inst, 1), below).one & 1)) && both_non_zero(inst, below);
  case OP_SHL: return walk_bits(operand(inst, 0), below).one & 1;
  case OP_LSHR: return known_negative(walk_bits(operand(inst, 0), below));
  case OP_SELECT: return choice_is_non_zero(inst, 2, below) && choice_is_non_zero(inst, 1, below);
  case OP_PHI: return phi_is_non_zero(inst, query);
  case OP_FREEZE: return walk_non_zero(operand(inst, 0), below) && is_never_poison(operand(inst, 0), inst);
  case OP_CALL: return intrinsic_is_non_zero(inst, below);
  case OP_GEP:
    return (inst->flags & (FLAG_INBOUNDS | FLAG_NUW)) && inst->block &&
           !null_is_valid(function_of(inst), inst->type->scalar->address_space) &&
           walk_non_zero(operand(inst, 0), below);
  default: return false;
  }
}

static const Function *function_around(const Value *value, Query query) {
  const Inst *inst = query.at && query.at->block ? query.at : as_inst(value);
  if (inst) return inst->block ? function_of(inst) : NULL;
  return as_argument(value) ? as_argument(value)->function : NULL;
}

bool is_non_zero_by_construction(const Value *value, Query query) {
  const Inst *inst = query_enters(query, value);
  Facts facts;
  return (inst && inst_is_non_zero(inst, query)) ||
         (facts_at(value, query, &facts) && facts_exclude_zero(&facts, value));
}

bool walk_non_zero(const Value *value, Query query) {
  if (!type_is_tracked(value->type)) return false;
  bool is_pointer = type_is_pointer(value->type->scalar);
  if (is_constant(value) && !is_pointer) return all_lanes(value, has_any_bit);
  const Function *function = type_is_pointer(value->type) ? function_around(value, query) : NULL;
  if (function && pointer_is_non_null(function, value)) return true;
  const Inst *inst = query_enters(query, value);
  if (is_non_zero_by_construction(value, query)) return true;
  Range stated;
  if (is_pointer || !inst || inst->opcode == OP_LOAD)
    return !is_pointer && stated_range(value, &stated) && !range_has(stated, 0);
  bool is_covered = inst->opcode == OP_SELECT || inst->opcode == OP_ZEXT || inst->opcode == OP_SEXT;
  return !is_covered && !range_has(walk_range(value, (Query){query.at, MAX(query.depth, 3), false}), 0);
}

bool is_known_non_zero(const Value *value, const Inst *at) { return walk_non_zero(value, query_at(at)); }

static bool walk_power_of_two(const Value *value, bool or_zero, Query query);

static bool both_powers_of_two(const Inst *inst, uint32_t first, bool or_zero, Query query) {
  return walk_power_of_two(operand(inst, first + 1), or_zero, query) &&
         walk_power_of_two(operand(inst, first), or_zero, query);
}

static bool phi_is_power_of_two(const Inst *phi, bool or_zero, Query query) {
  Recurrence recurrence;
  if (phi->operand_count > MAX_PHI_OPERANDS || query.depth >= MAX_QUERY_DEPTH - 1) return false;
  if (match_recurrence(phi, query, &recurrence) &&
      (recurrence.update->opcode == OP_SHL || recurrence.update->opcode == OP_LSHR))
    return (or_zero || keeps_non_zero(recurrence.update)) &&
           walk_power_of_two(recurrence.start, or_zero, recurrence.start_query);
  for (uint32_t index = 0; index < phi->operand_count; index++)
    if (!walk_power_of_two(operand(phi, index), or_zero, query_through_phi(query, phi, index))) return false;
  return true;
}

static bool isolates_lowest_bit(const Inst *mask, Query query) {
  const Value *a = operand(mask, 0), *b = operand(mask, 1);
  return (match_negation(a) == b && is_never_undef(b, query.at)) ||
         (match_negation(b) == a && is_never_undef(a, query.at));
}

static bool inst_is_power_of_two(const Inst *inst, bool or_zero, Query query) {
  Query below = deeper(query);
  Intrinsic intrinsic = intrinsic_of(&inst->value);
  uint128 bits;
  switch (inst->opcode) {
  case OP_SHL:
  case OP_LSHR:
    if (match_int(operand(inst, 0), &bits) && bits == (inst->opcode == OP_SHL ? 1 : sign_bit(type_width(inst->type))))
      return true;
    return (or_zero || keeps_non_zero(inst)) && walk_power_of_two(operand(inst, 0), or_zero, below);
  case OP_ZEXT:
  case OP_TRUNC: return (or_zero || keeps_non_zero(inst)) && walk_power_of_two(operand(inst, 0), or_zero, below);
  case OP_UDIV: return keeps_non_zero(inst) && walk_power_of_two(operand(inst, 0), or_zero, below);
  case OP_MUL: return (or_zero || (inst->flags & FLAGS_WRAP)) && both_powers_of_two(inst, 0, or_zero, below);
  case OP_AND:
    if (isolates_lowest_bit(inst, query)) return or_zero || walk_non_zero(operand(inst, 0), below);
    return or_zero &&
           (walk_power_of_two(operand(inst, 1), true, below) || walk_power_of_two(operand(inst, 0), true, below));
  case OP_SELECT: return both_powers_of_two(inst, 1, or_zero, below);
  case OP_PHI: return phi_is_power_of_two(inst, or_zero, query);
  default: break;
  }
  if (intrinsic_is_min_max(intrinsic)) return both_powers_of_two(inst, 0, or_zero, below);
  bool moves_bits = intrinsic == INTRINSIC_BSWAP || intrinsic == INTRINSIC_BITREVERSE;
  return moves_bits && walk_power_of_two(operand(inst, 0), or_zero, below);
}

static bool walk_power_of_two(const Value *value, bool or_zero, Query query) {
  if (!type_is_tracked(value->type)) return false;
  if (is_constant(value)) return all_lanes(value, or_zero ? has_at_most_one_bit : is_power_of_two);
  const Inst *inst = query_enters(query, value);
  return (or_zero && type_width(value->type) == 1) || (inst && inst_is_power_of_two(inst, or_zero, query));
}

bool is_known_power_of_two(const Value *value, bool or_zero, const Inst *at) {
  if (walk_power_of_two(value, or_zero, query_at(at))) return true;
  return !or_zero && walk_power_of_two(value, true, query_at(at)) && is_known_non_zero(value, at);
}

// Whether `changed` is `original` moved by something that is not zero.
static bool is_displaced(const Value *changed, const Value *original, Query query) {
  const Inst *inst = as_inst(changed);
  if (!inst || !inst_is(inst, IS_BINARY)) return false;
  const Value *by = other_operand(inst, original);
  uint128 factor;
  if (!by || (!inst_is(inst, IS_COMMUTATIVE) && operand(inst, 0) != original)) return false;
  if (inst->opcode == OP_ADD || inst->opcode == OP_SUB || inst->opcode == OP_XOR || (inst->flags & FLAG_DISJOINT))
    return walk_non_zero(by, query);
  return (inst->flags & FLAGS_WRAP) && match_int(by, &factor) && factor != (inst->opcode == OP_MUL) &&
         walk_non_zero(original, query);
}

// Whether both are the same one-to-one function of unequal values.
static bool have_unequal_sources(const Inst *a, const Inst *b, Query query) {
  if (a->opcode != b->opcode) return false;
  if (a->opcode == OP_ZEXT || a->opcode == OP_SEXT)
    return operand(a, 0)->type == operand(b, 0)->type && walk_unequal(operand(a, 0), operand(b, 0), query);
  if (a->opcode == OP_ADD || a->opcode == OP_XOR) {
    for (uint32_t shared = 0; shared < 2; shared++)
      if (other_operand(b, operand(a, shared)))
        return walk_unequal(operand(a, 1 - shared), other_operand(b, operand(a, shared)), query);
    return false;
  }
  if (a->opcode == OP_SUB && operand(a, 0) == operand(b, 0)) return walk_unequal(operand(a, 1), operand(b, 1), query);
  bool is_lossless = a->opcode == OP_SUB || (inst_is(a, IS_SHIFT) && (a->flags & b->flags));
  return is_lossless && operand(a, 1) == operand(b, 1) && walk_unequal(operand(a, 0), operand(b, 0), query);
}

static bool walk_unequal(const Value *a, const Value *b, Query query) {
  if (a == b || !type_is_tracked(a->type) || query.depth >= MAX_QUERY_DEPTH) return false;
  if (is_zero(a) || is_zero(b)) return walk_non_zero(is_zero(a) ? b : a, query);
  Query below = deeper(query);
  if (is_displaced(a, b, below) || is_displaced(b, a, below)) return true;
  if (as_inst(a) && as_inst(b) && have_unequal_sources(as_inst(a), as_inst(b), below)) return true;
  if (type_is_pointer(a->type->scalar)) return false;
  KnownBits of_b = walk_bits(b, query);
  if (!(of_b.zero | of_b.one)) return false;
  KnownBits of_a = walk_bits(a, query);
  return (of_a.zero & of_b.one) | (of_a.one & of_b.zero);
}

bool are_known_unequal(const Value *a, const Value *b, const Inst *at) { return walk_unequal(a, b, query_at(at)); }

// The value itself and, if it is an "and", its operands: each has all the bits that the value has.
static uint32_t covers_of(const Value *value, const Value *covers[3]) {
  const Inst *mask = as_op(value, OP_AND);
  covers[0] = value;
  if (!mask) return 1;
  covers[1] = operand(mask, 0);
  covers[2] = operand(mask, 1);
  return 3;
}

static bool is_masked_by_complement(const Value *a, const Value *b, const Inst *at) {
  const Value *of_a[3], *of_b[3];
  uint32_t a_count = covers_of(a, of_a), b_count = covers_of(b, of_b);
  for (uint32_t i = 0; i < a_count; i++)
    for (uint32_t j = 0; j < b_count; j++)
      if (match_not(of_a[i]) == of_b[j] && is_never_undef(of_b[j], at)) return true;
  return false;
}

bool have_no_common_bits(const Value *a, const Value *b, const Inst *at) {
  if (!type_is_tracked(a->type)) return false;
  if (is_masked_by_complement(a, b, at) || is_masked_by_complement(b, a, at)) return true;
  KnownBits of_b = known_bits(b, at);
  return of_b.zero && !(known_possible(of_b) & known_possible(known_bits(a, at)));
}
