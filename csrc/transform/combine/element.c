// extractelement and insertelement: lanes read from where they were computed, and chains of moves made shuffles.
#include "analysis/poison.h"
#include "ir/effects.h"
#include "transform/combine/lanes.h"
#include "transform/combine/transforms.h"

enum { MAX_SCALARIZED_DEPTH = 4 };

static bool is_out_of_range(const Inst *inst) {
  const Value *index = operand(inst, inst->operand_count - 1);
  const Type *vector = operand(inst, 0)->type;
  // A narrow undef may be unable to reach past the last lane.
  if (is_undef_or_poison(index)) return is_poison(index) || index->type->bits >= 32;
  return index->kind == VALUE_INT && !vector->is_scalable && const_bits(index) >= vector->count;
}

static Value *known_element(Value *vector, Value *index) {
  const Inst *insert = as_op(vector, OP_INSERTELEMENT);
  if (insert && operand(insert, 2) == index) return operand(insert, 1);
  Value *scalar = splat_scalar(vector);
  if (scalar || index->kind != VALUE_INT || !has_few_lanes(vector->type)) return scalar;
  return scalar_in_lane(vector, (uint32_t)const_bits(index));
}

// How many extracts it takes to compute one lane as a scalar, if the vector operations that this replaces then go.
static uint32_t extracts_needed(Value *vector, Value *index, uint32_t depth) {
  const Inst *inst = as_inst(vector);
  Variant variant;
  if (!type_is_vector(vector->type) || known_element(vector, index)) return 0;
  if (!inst || depth == MAX_SCALARIZED_DEPTH || !has_one_use(vector) || !inst_is_lanewise(inst) ||
      !variant_of(inst, &variant))
    return 1;
  uint32_t count = 0;
  for (uint32_t at = 0; at < variant.operation.count; at++)
    count += extracts_needed(operand(inst, at), index, depth + 1);
  return MIN(count, 1);
}

static Value *build_element(Builder *builder, Value *vector, Value *index) {
  Value *known = type_is_vector(vector->type) ? known_element(vector, index) : vector;
  return known ? known
               : build_operation(
                     builder,
                     &(Operation){.opcode = OP_EXTRACTELEMENT, .count = 2, .operands = (Value *[]){vector, index}});
}

static Value *scalarize(Combiner *combiner, Inst *extract, Inst *source) {
  Value *index = operand(extract, 1);
  Variant variant;
  uint32_t needed = 0, lane;
  if (!has_one_use(&source->value) || !inst_is_lanewise(source) || !variant_of(source, &variant)) return NULL;
  // An index that is out of range would make a divisor poison.
  if (inst_is(source, IS_DIVISION) && !constant_lane(extract, &lane)) return NULL;
  for (uint32_t at = 0; at < variant.operation.count; at++) needed += extracts_needed(operand(source, at), index, 0);
  if (needed > 1) return NULL;
  for (uint32_t at = 0; at < variant.operation.count; at++)
    variant.operands[at] = build_element(&combiner->builder, operand(source, at), index);
  variant.operation.type = extract->type;
  return build_operation(&combiner->builder, &variant.operation);
}

// Piece `place` of `pieces` equal ones, counted in memory order, of a scalar.
static Value *build_piece(Combiner *combiner, Value *whole, uint32_t place, uint32_t pieces, const Type *type) {
  Builder *builder = &combiner->builder;
  uint32_t width = type_width(type), position = combiner->module->layout.is_big_endian ? pieces - 1 - place : place;
  if (!type_is_int(whole->type) || !type_is_int(type) || whole->type->bits > 64) return NULL;
  if (position) whole = build_binary(builder, OP_LSHR, whole, const_int(whole->type, (uint128)position * width), 0);
  return build_resize(builder, whole, type, false);
}

static Value *extract_from_bitcast(Combiner *combiner, Inst *extract, const Inst *cast, uint32_t lane) {
  Value *source = operand(cast, 0);
  uint32_t count = lane_count(&cast->value), source_count = type_is_vector(source->type) ? lane_count(source) : 1;
  if (count % source_count || type_is_pointer(extract->type)) return NULL;
  uint32_t pieces = count / source_count;
  Value *whole = type_is_vector(source->type) ? scalar_in_lane(source, lane / pieces) : source;
  if (!whole || pieces == 1) return whole ? build_cast(&combiner->builder, OP_BITCAST, whole, extract->type) : NULL;
  return has_one_use(&cast->value) ? build_piece(combiner, whole, lane % pieces, pieces, extract->type) : NULL;
}

Value *combine_extract_element(Combiner *combiner, Inst *extract) {
  Value *vector = operand(extract, 0), *result;
  if (is_out_of_range(extract)) return extract->type->poison;
  if ((result = known_element(vector, operand(extract, 1)))) return result;
  Inst *source = as_inst(vector);
  uint32_t lane;
  int32_t mask[MAX_LANES];
  if (!source) return NULL;
  if (!constant_lane(extract, &lane)) return scalarize(combiner, extract, source);
  if (read_mask(vector, mask)) {
    uint32_t count = lane_count(operand(source, 0));
    return build_extract_element(&combiner->builder, operand(source, (uint32_t)mask[lane] / count),
                                 (uint32_t)mask[lane] % count);
  }
  if (combine_demanded_lanes(combiner, extract, 0, (LaneSet)1 << lane)) return &extract->value;
  if (source->opcode == OP_BITCAST && (result = extract_from_bitcast(combiner, extract, source, lane))) return result;
  return scalarize(combiner, extract, source);
}

// A chain of inserts into constant lanes, seen from its last.
typedef struct Inserts {
  Value *base;
  Value *scalars[MAX_LANES]; // NULL where the base shows through.
  uint32_t length;
} Inserts;

static void collect_inserts(Inst *last, Inserts *chain) {
  uint32_t lane;
  memset(chain->scalars, 0, lane_count(&last->value) * sizeof(Value *));
  chain->length = 0;
  chain->base = &last->value;
  for (Inst *insert = last; insert && chain->length < 2 * MAX_LANES && constant_lane(insert, &lane); chain->length++) {
    if (!chain->scalars[lane]) chain->scalars[lane] = operand(insert, 1);
    chain->base = operand(insert, 0);
    insert = as_single_use(chain->base, OP_INSERTELEMENT);
  }
}

static Value *inserts_as_shuffle(Combiner *combiner, const Inst *last, const Inserts *chain) {
  Gather gather = {.type = last->type};
  for (uint32_t lane = 0; lane < lane_count(&last->value); lane++) {
    Value *scalar = chain->scalars[lane];
    const Inst *extract = scalar ? as_op(scalar, OP_EXTRACTELEMENT) : NULL;
    uint32_t taken = lane;
    if (extract ? !constant_lane(extract, &taken) : scalar && !is_constant(scalar)) return NULL;
    bool is_placed = scalar && !extract
                         ? gather_constant(&gather, lane, scalar)
                         : gather_lane(&gather, lane, extract ? operand(extract, 0) : chain->base, taken, !extract);
    if (!is_placed) return NULL;
  }
  // One constant in a vector is best left as an insert.
  return chain->length > 1 || !is_constant(operand(last, 1)) || chain->base->opcode == OP_SHUFFLEVECTOR
             ? gather_build(combiner, &gather)
             : NULL;
}

static Value *inserts_as_splat(Combiner *combiner, const Inst *last, const Inserts *chain) {
  Value *scalar = operand(last, 1);
  int32_t mask[MAX_LANES], old[MAX_LANES];
  bool extends_splat = splat_scalar(chain->base) == scalar && read_mask(chain->base, old) &&
                       operand(as_inst(chain->base), 0)->type == last->type;
  if (chain->length < 2 && !extends_splat) return NULL;
  for (uint32_t lane = 0; lane < lane_count(&last->value); lane++) {
    if (chain->scalars[lane] ? chain->scalars[lane] != scalar : !is_poison(chain->base) && !extends_splat) return NULL;
    mask[lane] = chain->scalars[lane] ? 0 : extends_splat ? old[lane] : NO_LANE;
  }
  Value *seed = extends_splat ? operand(as_inst(chain->base), 0)
                              : build_insert_element(&combiner->builder, last->type->poison, scalar, 0);
  return build_shuffle(&combiner->builder, seed, last->type->poison, mask, lane_count(&last->value));
}

Value *combine_insert_element(Combiner *combiner, Inst *insert) {
  Value *base = operand(insert, 0), *scalar = operand(insert, 1), *index = operand(insert, 2), *result;
  const Inst *extract = as_op(scalar, OP_EXTRACTELEMENT), *earlier = as_op(base, OP_INSERTELEMENT);
  if (is_out_of_range(insert)) return insert->type->poison;
  if (is_poison(scalar) || (scalar->kind == VALUE_UNDEF && is_never_poison(base, insert))) return base;
  if ((extract && operand(extract, 0) == base && operand(extract, 1) == index) ||
      (is_constant(base) && strip_splat(base) == scalar))
    return base;
  if (earlier && operand(earlier, 2) == index) return combine_set_operand(combiner, insert, 0, operand(earlier, 0));
  uint32_t lane;
  if (!constant_lane(insert, &lane)) return NULL;
  if (only_user(insert) && only_user(insert)->opcode == OP_INSERTELEMENT && constant_lane(only_user(insert), &lane))
    return NULL;
  Inserts chain;
  collect_inserts(insert, &chain);
  if ((result = combine_read_lanes(combiner, insert)) || (result = inserts_as_shuffle(combiner, insert, &chain)))
    return result;
  return inserts_as_splat(combiner, insert, &chain);
}
