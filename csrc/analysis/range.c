// The range of a value, by a bounded walk over its operands, and what follows for overflow.
#include "analysis/interval.h"
#include "analysis/query.h"
#include "text/metadata.h"

static Range half_open(uint128 low, uint128 end, uint32_t width) {
  return (Range){low & low_bits(width), (end - 1) & low_bits(width), width};
}

static bool attribute_range(const AttributeSet *set, uint32_t width, Range *range) {
  uint128 low, end;
  if (!attributes_have(set, ATTR_RANGE) || !attributes_range(set, &low, &end)) return false;
  *range = half_open(low, end, width);
  return true;
}

static bool metadata_range(Metadata *node, uint32_t width, Range *range) {
  uint32_t count = metadata_operands(node)->count;
  if (count % 2) return false;
  for (uint32_t index = 0; index < count; index += 2) {
    uint128 low, end;
    if (!metadata_int_at(node, index, &low) || !metadata_int_at(node, index + 1, &end)) return false;
    *range = index ? range_union(*range, half_open(low, end, width)) : half_open(low, end, width);
  }
  return count;
}

bool stated_range(const Value *value, Range *range) {
  uint32_t width = type_width(value->type);
  const Argument *argument = as_argument(value);
  if (argument)
    return attribute_range(parameter_attributes(&argument->function->attributes, argument->index), width, range);
  if (value->opcode != OP_LOAD && !as_call(value)) return false;
  const Inst *inst = as_inst(value);
  Metadata *node = inst_metadata(inst, MD_RANGE);
  if (node) return metadata_range(node, width, range);
  if (inst->opcode == OP_LOAD) return false;
  return attribute_range(inst->call->attributes.result, width, range) ||
         (call_target(inst) && attribute_range(call_target(inst)->attributes.result, width, range));
}

static Range range_of_bits(const Value *value, Query query) {
  return range_from_known(walk_bits(value, query), query.prefers_signed);
}

static Range range_of_choice(const Inst *choice, uint32_t index, Query query) {
  Range range = walk_range(operand(choice, index), query);
  Facts facts;
  return facts_of_choice(choice, index, &facts) ? facts_range(&facts, operand(choice, index), range) : range;
}

// A counter that cannot wrap stays on one side of its start.
static Range range_of_recurrence(const Recurrence *recurrence, uint32_t width) {
  const Inst *update = recurrence->update;
  if (update->opcode != OP_ADD || !(update->flags & FLAGS_WRAP)) return range_full(width);
  Range start = walk_range(recurrence->start, recurrence->start_query);
  Range step = walk_range(recurrence->step, recurrence->step_query);
  uint128 sign = sign_bit(width), all = low_bits(width);
  if ((update->flags & FLAG_NSW) && range_signed_min(step) >= 0)
    return (Range){(uint128)range_signed_min(start) & all, sign - 1, width};
  if ((update->flags & FLAG_NSW) && range_signed_max(step) <= 0)
    return (Range){sign, (uint128)range_signed_max(start) & all, width};
  return update->flags & FLAG_NUW ? (Range){range_unsigned_min(start), all, width} : range_full(width);
}

static Range range_of_phi(const Inst *phi, Query query) {
  Range range = range_full(type_width(phi->type));
  Recurrence recurrence;
  if (phi->operand_count > MAX_PHI_OPERANDS || query.depth >= MAX_QUERY_DEPTH - 1) return range;
  if (match_recurrence(phi, query, &recurrence))
    return recurrence.update->opcode == OP_ADD ? range_of_recurrence(&recurrence, range.width)
                                               : range_of_bits(&phi->value, query);
  for (uint32_t index = 0; index < phi->operand_count && (index == 0 || !range_is_full(range)); index++) {
    Range incoming = range_of_choice(phi, index, query_through_phi(query, phi, index));
    range = index ? range_union(range, incoming) : incoming;
  }
  return range;
}

static Range range_of_call(const Inst *call, Query query) {
  Intrinsic intrinsic = intrinsic_of(&call->value);
  uint32_t width = type_width(call->type);
  Query below = deeper(query);
  if (intrinsic_is_min_max(intrinsic) || (intrinsic >= INTRINSIC_SADD_SAT && intrinsic <= INTRINSIC_USUB_SAT))
    return range_binary_intrinsic(intrinsic, walk_range(operand(call, 0), below), walk_range(operand(call, 1), below));
  if (intrinsic == INTRINSIC_ABS || (intrinsic >= INTRINSIC_CTPOP && intrinsic <= INTRINSIC_CTTZ)) {
    bool is_strict = call_argument_count(call) == 2 && is_int(operand(call, 1), 1);
    return range_intersection(range_unary_intrinsic(intrinsic, walk_range(operand(call, 0), below), is_strict),
                              range_of_bits(&call->value, query));
  }
  if (intrinsic == INTRINSIC_SCMP || intrinsic == INTRINSIC_UCMP) return (Range){low_bits(width), 1, width};
  return intrinsic ? range_of_bits(&call->value, query) : range_full(width);
}

static Range range_of_binary(const Inst *inst, Query query) {
  Query below = below_operands(query, inst, 0);
  bool is_bitwise = inst->opcode >= OP_AND || inst->opcode == OP_SHL;
  if (inst->opcode >= OP_AND && !is_constant(operand(inst, 1))) return range_of_bits(&inst->value, query);
  Range b = walk_range(operand(inst, 1), below);
  if (range_is_full(b) && !inst->flags && inst->opcode <= OP_SUB) return b;
  Range a = operand(inst, 0) == operand(inst, 1) ? b : walk_range(operand(inst, 0), below);
  if (range_is_full(a) && range_is_full(b) && !is_bitwise) return a;
  Range range = range_binary(inst->opcode, inst->flags, a, b);
  return is_bitwise && query.depth <= 1 ? range_intersection(range_of_bits(&inst->value, query), range) : range;
}

static Range range_of_cast(const Inst *cast, Query query) {
  uint32_t width = type_width(cast->type);
  if (!type_is_tracked(operand(cast, 0)->type)) return range_full(width);
  query.prefers_signed = cast->opcode == OP_SEXT || (cast->opcode == OP_TRUNC && query.prefers_signed);
  Range source = walk_range(operand(cast, 0), query);
  if (cast->flags & FLAG_NNEG)
    source = range_intersection(source, (Range){0, sign_bit(source.width) - 1, source.width});
  return range_resized(source, width, cast->opcode == OP_SEXT);
}

static Range range_of_inst(const Inst *inst, Query query) {
  if (inst_is(inst, IS_BINARY)) return range_of_binary(inst, query);
  switch (inst->opcode) {
  case OP_TRUNC:
  case OP_ZEXT:
  case OP_SEXT: return range_of_cast(inst, deeper(query));
  case OP_SELECT: {
    Range range = range_of_choice(inst, 2, deeper(query));
    return range_is_full(range) ? range : range_union(range, range_of_choice(inst, 1, deeper(query)));
  }
  case OP_PHI: return range_of_phi(inst, query);
  case OP_CALL: return range_of_call(inst, query);
  case OP_FREEZE:
  case OP_EXTRACTELEMENT:
  case OP_INSERTELEMENT:
  case OP_SHUFFLEVECTOR: return range_of_bits(&inst->value, query);
  default: return range_full(type_width(inst->type));
  }
}

static Range range_of_constant(const Value *value) {
  Range range = range_full(type_width(value->type));
  const CompoundConstant *vector = as_compound(value, VALUE_AGGREGATE);
  uint128 bits = 0;
  if (!vector) return match_int(value, &bits) || is_zero(value) ? (Range){bits, bits, range.width} : range;
  bool is_first = true;
  for (uint32_t lane = 0; lane < vector->count; lane++) {
    if (is_poison(vector->parts[lane])) continue;
    Range part = range_of_constant(vector->parts[lane]);
    range = is_first ? part : range_union(range, part);
    is_first = false;
  }
  return range;
}

Range walk_range(const Value *value, Query query) {
  if (value->kind == VALUE_INT) return (Range){const_bits(value), const_bits(value), (uint32_t)value->type->bits};
  if (is_constant(value)) return range_of_constant(value);
  if (is_opaque_leaf(value, query)) return range_full(type_width(value->type));
  const Inst *inst = query_enters(query, value);
  Range range = inst ? range_of_inst(inst, query) : range_full(type_width(value->type)), stated;
  Facts facts;
  if (stated_range(value, &stated)) range = range_intersection(range, stated);
  return facts_at(value, query, &facts) ? facts_range(&facts, value, range) : range;
}

Range known_range(const Value *value, const Inst *at) {
  return type_is_tracked(value->type) ? walk_range(value, query_at(at)) : range_full(MAX_FOLDED_WIDTH);
}

Truth known_overflow(Opcode opcode, bool is_signed, const Value *a, const Value *b, const Inst *at) {
  if (!type_is_tracked(a->type)) return TRUTH_UNKNOWN;
  Query query = {at, 0, is_signed};
  Truth truth = range_overflow(opcode, is_signed, walk_range(a, query), walk_range(b, query));
  if (truth || opcode != OP_SUB || is_signed || is_constant(a) || is_constant(b)) return truth;
  return comparison_at((Comparison){(Value *)a, (Value *)b, ICMP_ULT, false}, at);
}
