// "icmp (f x), C" tests x itself, if the x that pass form a range. That is found by bisection where f is monotonic,
// and by trying each x where only a few can occur, as with a shift amount or an index into a small constant table.

#include "ir/eval.h"
#include "ir/fold.h"
#include "transform/combine/transforms.h"

enum { MAX_TRIED = 128 };

// An operation with one operand that is not a constant.
typedef struct Curve {
  const Inst *inst;
  Value *input;
  uint32_t index;
  uint128 operands[3];
} Curve;

static bool match_curve(const Value *value, Curve *curve) {
  const Inst *inst = as_inst(value);
  if (!inst || !is_tracked_int(value->type)) return false;
  bool is_intrinsic = intrinsic_is(intrinsic_of(value), INTRINSIC_LANEWISE);
  if (!is_intrinsic && !inst_is(inst, IS_BINARY) && inst->opcode != OP_ZEXT && inst->opcode != OP_SEXT) return false;
  *curve = (Curve){.inst = inst};
  for (uint32_t index = 0; index < (is_intrinsic ? call_argument_count(inst) : inst->operand_count); index++) {
    if (match_int(operand(inst, index), &curve->operands[index])) continue;
    if (curve->input) return false;
    curve->input = operand(inst, index);
    curve->index = index;
  }
  return curve->input && is_tracked_int(curve->input->type);
}

static Evaluated curve_at(const Curve *curve, uint128 x, Flags flags) {
  const Inst *inst = curve->inst;
  const Type *type = operand(inst, 0)->type->scalar;
  uint128 operands[] = {curve->operands[0], curve->operands[1], curve->operands[2]};
  operands[curve->index] = x & low_bits(type_width(curve->input->type));
  if (inst->opcode == OP_CALL) return eval_intrinsic(intrinsic_of(&inst->value), 0, inst->type->scalar, type, operands);
  if (inst_is(inst, IS_CAST)) return eval_cast(inst->opcode, flags, type, inst->type->scalar, operands[0]);
  return eval_int_binary(inst->opcode, flags, type_width(type), operands[0], operands[1]);
}

// The order of its input and of its result in which a curve only rises or only falls, wherever it is not poison.
static bool is_monotonic(const Curve *curve, bool prefers_signed, bool *is_signed) {
  const Inst *inst = curve->inst;
  Intrinsic intrinsic = intrinsic_of(&inst->value);
  *is_signed = false;
  switch (inst->opcode) {
  case OP_ADD:
  case OP_SUB:
  case OP_MUL:
  case OP_SHL:
    *is_signed = (inst->flags & FLAG_NSW) && (prefers_signed || !(inst->flags & FLAG_NUW));
    return (inst->flags & FLAGS_WRAP) && (inst->opcode != OP_SHL || curve->index == 0);
  case OP_UDIV:
  case OP_ZEXT: return true;
  case OP_LSHR: return curve->index == 0;
  case OP_SEXT:
  case OP_ASHR:
  case OP_SDIV: *is_signed = true; return curve->index == 0;
  default: break;
  }
  *is_signed = intrinsic == INTRINSIC_SMAX || intrinsic == INTRINSIC_SMIN || intrinsic == INTRINSIC_SADD_SAT ||
               intrinsic == INTRINSIC_SSUB_SAT;
  return intrinsic_is_min_max(intrinsic) || intrinsic == INTRINSIC_CTLZ ||
         (intrinsic >= INTRINSIC_SADD_SAT && intrinsic <= INTRINSIC_USUB_SAT);
}

// Inputs and results are counted from the least of their order, so that both orders look unsigned.
typedef struct Search {
  const Curve *curve;
  Flags flags;
  uint128 input_bias, result_bias;
  uint128 first, last; // The inputs at which it is defined.
  uint128 limit;
  bool falls;
} Search;

static bool is_defined_at(const Search *search, uint128 x) {
  return curve_at(search->curve, x ^ search->input_bias, search->flags).outcome == OUTCOME_VALUE;
}

static bool is_undefined_at(const Search *search, uint128 x) { return !is_defined_at(search, x); }

static uint128 height_at(const Search *search, uint128 x) {
  return curve_at(search->curve, x ^ search->input_bias, 0).bits ^ search->result_bias;
}

static bool is_past_limit(const Search *search, uint128 x) {
  return (height_at(search, x) > search->limit) != search->falls;
}

// The first x in [low, high] that passes, where all after it pass too. `high` must pass.
static uint128 bisect(const Search *search, bool (*passes)(const Search *search, uint128 x), uint128 low,
                      uint128 high) {
  while (low < high) {
    uint128 middle = low + (high - low) / 2;
    if (passes(search, middle))
      high = middle;
    else
      low = middle + 1;
  }
  return low;
}

static bool find_domain(Search *search, uint32_t width) {
  uint128 all = low_bits(width), seeds[] = {search->input_bias, all, 0};
  for (size_t index = 0; index < COUNT_OF(seeds); index++) {
    if (!is_defined_at(search, seeds[index])) continue;
    search->first = is_defined_at(search, 0) ? 0 : bisect(search, is_defined_at, 0, seeds[index]);
    search->last = is_defined_at(search, all) ? all : bisect(search, is_undefined_at, seeds[index], all) - 1;
    search->falls = height_at(search, search->first) > height_at(search, search->last);
    return true;
  }
  return false;
}

// The defined inputs whose height is in [low, high]. False if there are none.
static bool inputs_between(Search *search, uint128 low, uint128 high, Range *inputs) {
  uint128 bottom = height_at(search, search->falls ? search->last : search->first),
          top = height_at(search, search->falls ? search->first : search->last);
  if (low > top || high < bottom) return false;
  bool starts_inside = search->falls ? high >= top : low <= bottom,
       ends_inside = search->falls ? low <= bottom : high >= top;
  search->limit = search->falls ? high : low - 1;
  uint128 first = starts_inside ? search->first : bisect(search, is_past_limit, search->first, search->last);
  search->limit = search->falls ? low - 1 : high;
  uint128 end = ends_inside ? search->last + 1 : bisect(search, is_past_limit, search->first, search->last);
  if (!ends_inside && first >= end) return false;
  // Where the result is poison either answer will do, and one open end makes the test a single comparison.
  inputs->low = (starts_inside && (ends_inside || first + 1 != end) ? 0 : first) ^ search->input_bias;
  inputs->high =
      (ends_inside && (starts_inside || first + 1 != end) ? low_bits(inputs->width) : end - 1) ^ search->input_bias;
  return true;
}

// The inputs that pass: none, or a range, or with `is_inverted` those outside it.
typedef struct Preimage {
  Range range;
  bool is_empty, is_inverted;
} Preimage;

static bool preimage_by_bisection(const Curve *curve, Range accepted, bool prefers_signed, Preimage *preimage) {
  bool is_signed;
  if (!is_monotonic(curve, prefers_signed, &is_signed)) return false;
  uint32_t width = type_width(curve->input->type);
  Search search = {curve,
                   curve->inst->flags & (is_signed ? FLAG_NSW : FLAG_NUW),
                   is_signed ? sign_bit(width) : 0,
                   is_signed ? sign_bit(accepted.width) : 0,
                   0,
                   0,
                   0,
                   false};
  if (!find_domain(&search, width)) return false;
  Range heights = range_shifted(accepted, search.result_bias);
  *preimage = (Preimage){range_full(width), false, heights.low > heights.high};
  if (preimage->is_inverted) heights = range_complement(heights);
  preimage->is_empty = !inputs_between(&search, heights.low, heights.high, &preimage->range);
  return true;
}

// Adding, subtracting and flipping the sign bit only turn the circle of numbers.
static bool preimage_by_rotation(const Curve *curve, Range accepted, Preimage *preimage) {
  const Inst *inst = curve->inst;
  uint128 constant = curve->operands[!curve->index], all = low_bits(accepted.width);
  if (inst->opcode == OP_XOR && constant != sign_bit(accepted.width) && constant != all && constant != all >> 1)
    return false;
  if (inst->opcode != OP_XOR && inst->opcode != OP_ADD && !(inst->opcode == OP_SUB && curve->index == 1) &&
      !(inst->flags & FLAG_DISJOINT))
    return false;
  bool mirrors = inst->opcode == OP_SUB || (inst->opcode == OP_XOR && constant != sign_bit(accepted.width));
  Range range = mirrors ? range_shifted(range_negated(accepted), constant) : range_shifted(accepted, -constant);
  *preimage = (Preimage){range, false, false};
  return true;
}

// `passes` and `fails` have one bit for each input from `first` on; for the rest either answer will do.
static bool preimage_of_sets(uint128 passes, uint128 fails, uint128 first, uint32_t width, Preimage *preimage) {
  for (unsigned is_inverted = 0; is_inverted < 2; is_inverted++) {
    uint128 inside = is_inverted ? fails : passes, outside = is_inverted ? passes : fails;
    uint32_t low = trailing_zeros(inside, MAX_TRIED), end = bit_length(inside);
    *preimage = (Preimage){range_full(width), !inside, is_inverted};
    if (!inside || !outside) return true;
    if (outside & low_bits(end) & ~low_bits(low)) continue;
    bool is_open_below = !(outside & low_bits(low)) && end > low + 1,
         is_open_above = bit_length(outside) < end && end > low + 1;
    preimage->range = range_shifted((Range){is_open_below ? 0 : low, end - 1, width}, first);
    if (is_open_above) preimage->range.high = (first - 1) & low_bits(width);
    return true;
  }
  return false;
}

static bool preimage_by_trial(const Curve *curve, Range accepted, const Inst *at, Preimage *preimage) {
  bool is_amount = inst_is(curve->inst, IS_SHIFT) && curve->index == 1;
  if (!is_amount && (!curve->input->opcode || curve->input->opcode == OP_LOAD || curve->inst->opcode == OP_AND))
    return false;
  Range inputs = is_amount ? (Range){0, accepted.width - 1, accepted.width} : known_range(curve->input, at);
  uint128 passes = 0, fails = 0;
  if (range_span(inputs) >= MAX_TRIED) return false;
  for (uint32_t step = 0; step <= range_span(inputs); step++) {
    Evaluated result = curve_at(curve, inputs.low + step, curve->inst->flags);
    if (result.outcome == OUTCOME_UNKNOWN) return false;
    if (result.outcome == OUTCOME_VALUE) *(range_has(accepted, result.bits) ? &passes : &fails) |= (uint128)1 << step;
  }
  return preimage_of_sets(passes, fails, inputs.low, inputs.width, preimage);
}

static Value *build_preimage_test(Combiner *combiner, const Inst *compare, Value *input, Preimage preimage,
                                  bool may_add) {
  if (preimage.is_empty || range_is_full(preimage.range))
    return const_int(compare->type, preimage.is_empty == preimage.is_inverted);
  if (!may_add && range_test_needs_offset(preimage.range)) return NULL;
  return build_range_test(&combiner->builder, input,
                          preimage.is_inverted ? range_complement(preimage.range) : preimage.range);
}

// Of an exact quotient, only the one dividend counts.
static bool preimage_of_exact(const Curve *curve, const Inst *compare, uint128 constant, Preimage *preimage) {
  const Inst *inst = curve->inst;
  if (!(inst->flags & FLAG_EXACT) || curve->index != 0 || !predicate_is_equality(compare->predicate)) return false;
  uint32_t width = type_width(inst->type);
  uint128 dividend =
      eval_int_binary(inst_is(inst, IS_SHIFT) ? OP_SHL : OP_MUL, 0, width, constant, curve->operands[1]).bits;
  Evaluated back = curve_at(curve, dividend, FLAG_EXACT);
  *preimage = (Preimage){{dividend, dividend, width},
                         back.outcome != OUTCOME_VALUE || back.bits != constant,
                         compare->predicate == ICMP_NE};
  return true;
}

static Value *test_table_index(Combiner *combiner, Inst *compare, const Inst *load) {
  const Inst *gep = as_op(access_pointer(load), OP_GEP);
  if (!gep || gep->operand_count != 2 || !(gep->flags & FLAG_INBOUNDS) || !access_is_simple(load) ||
      !as_global(operand(gep, 0)) || type_is_vector(load->type))
    return NULL;
  Value *contents = global_constant_contents(as_global(operand(gep, 0))), *index = operand(gep, 1);
  uint64_t stride = gep->source_type->has_fixed_size ? gep->source_type->alloc_size : 0;
  if (!contents || !stride || !contents->type->has_fixed_size || contents->type->alloc_size / stride >= MAX_TRIED ||
      type_width(index->type) < 16)
    return NULL;
  uint128 passes = 0, fails = 0;
  for (uint32_t step = 0; step * stride + load->type->store_size <= contents->type->alloc_size; step++) {
    Value *operands[] = {fold_read(contents, (int64_t)(step * stride), load->type), operand(compare, 1)};
    Operation test = {.opcode = compare->opcode,
                      .predicate = compare->predicate,
                      .count = 2,
                      .type = compare->type,
                      .operands = operands};
    Value *result = operands[0] ? fold_operation(&test) : NULL;
    if (!result || result->kind != VALUE_INT) return NULL;
    *(const_bits(result) ? &passes : &fails) |= (uint128)1 << step;
  }
  Preimage preimage;
  return preimage_of_sets(passes, fails, 0, type_width(index->type), &preimage)
             ? build_preimage_test(combiner, compare, index, preimage, has_one_use(&load->value))
             : NULL;
}

static bool is_next_value_of(const Value *value, const Value *variable) {
  const Inst *phi = as_op(variable, OP_PHI);
  return phi && phi->operand_count == 2 && (operand(phi, 0) == value || operand(phi, 1) == value);
}

Value *combine_preimage(Combiner *combiner, Inst *compare) {
  Value *subject = operand(compare, 0), *result;
  uint128 constant;
  Curve curve;
  Range accepted;
  Preimage preimage;
  if (subject->opcode == OP_LOAD && is_constant(operand(compare, 1)))
    return test_table_index(combiner, compare, as_inst(subject));
  if (!match_int(operand(compare, 1), &constant) || !match_curve(subject, &curve) ||
      !range_allowed_by(compare->predicate, (Range){constant, constant, type_width(subject->type)}, &accepted) ||
      range_is_full(accepted))
    return NULL;
  // A sum is already the form of a range test, and a counter that lives on is better tested itself.
  bool is_single = has_one_use(subject), may_add = is_single && subject->opcode != OP_ADD;
  if (!is_single && subject->opcode == OP_ADD &&
      (curve.input->opcode == OP_PHI || predicate_is_equality(compare->predicate)))
    return NULL;
  if (!is_single && is_next_value_of(subject, curve.input)) return NULL;
  if (preimage_by_rotation(&curve, accepted, &preimage) &&
      (result = build_preimage_test(combiner, compare, curve.input, preimage, false)))
    return result;
  if (preimage_of_exact(&curve, compare, constant, &preimage) ||
      preimage_by_bisection(&curve, accepted, predicate_is_signed(compare->predicate), &preimage) ||
      preimage_by_trial(&curve, accepted, compare, &preimage))
    return build_preimage_test(combiner, compare, curve.input, preimage, may_add);
  return NULL;
}
