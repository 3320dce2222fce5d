// Shuffles: one form, merged with the shuffles and inserts below them,
// and moved past lanewise operations so that they meet.
#include "ir/effects.h"
#include "transform/combine/lanes.h"
#include "transform/combine/transforms.h"

enum { MAX_REORDERED_DEPTH = 6 };

bool gather_constant(Gather *gather, uint32_t lane, Value *constant) {
  gather->mask[lane] = NO_LANE;
  if (!constant || is_poison(constant)) return constant;
  gather->constants[lane] = constant;
  gather->constant_count++;
  return !gather->inputs[1];
}

bool gather_lane(Gather *gather, uint32_t lane, Value *vector, uint32_t taken, bool looks_through) {
  int32_t mask[MAX_LANES];
  if (is_constant(vector)) return gather_constant(gather, lane, const_part(vector, taken));
  if (looks_through && read_mask(vector, mask)) {
    uint32_t count = lane_count(operand(as_inst(vector), 0));
    if (mask[taken] < 0) return gather_constant(gather, lane, vector->type->scalar->poison);
    return gather_lane(gather, lane, operand(as_inst(vector), (uint32_t)mask[taken] / count),
                       (uint32_t)mask[taken] % count, false);
  }
  uint32_t side = gather->inputs[0] && gather->inputs[0] != vector;
  if (side && (gather->constant_count || vector->type != gather->inputs[0]->type ||
               (gather->inputs[1] && gather->inputs[1] != vector)))
    return false;
  gather->inputs[side] = vector;
  gather->mask[lane] = (int32_t)(side * lane_count(vector) + taken);
  return true;
}

// Each constant keeps its own lane where it can, so that a blend stays a blend.
static Value *pack_constants(Gather *gather, const Type *type) {
  Value *lanes[MAX_LANES];
  uint32_t count = (uint32_t)type->count;
  for (uint32_t lane = 0; lane < count; lane++) lanes[lane] = type->scalar->poison;
  for (uint32_t lane = 0; lane < gather->type->count; lane++) {
    Value *constant = gather->constants[lane];
    uint32_t place = type == gather->type ? lane : 0;
    if (!constant) continue;
    while (place < count && !is_poison(lanes[place]) && lanes[place] != constant) place++;
    if (place == count) return NULL;
    lanes[place] = constant;
    gather->mask[lane] = (int32_t)(count + place);
  }
  return const_aggregate(type, lanes);
}

Value *gather_build(Combiner *combiner, Gather *gather) {
  if (!gather->inputs[0]) return pack_constants(gather, gather->type);
  Value *second = gather->inputs[1] ? gather->inputs[1] : pack_constants(gather, gather->inputs[0]->type);
  return second
             ? build_shuffle(&combiner->builder, gather->inputs[0], second, gather->mask, (uint32_t)gather->type->count)
             : NULL;
}

// A constant or unused input comes second, and one input is not given twice.
static Value *order_inputs(Combiner *combiner, Inst *shuffle, int32_t *mask) {
  Value *first = operand(shuffle, 0), *second = operand(shuffle, 1);
  int32_t inputs = (int32_t)lane_count(first);
  bool swaps = is_constant(first) && !is_constant(second), has_changed = swaps || first == second;
  for (uint32_t lane = 0; lane < lane_count(&shuffle->value); lane++) {
    if (mask[lane] < 0) continue;
    if (is_poison(mask[lane] < inputs ? first : second)) {
      mask[lane] = NO_LANE;
      has_changed = true;
    } else if (first == second || swaps) {
      mask[lane] = first == second || mask[lane] >= inputs ? mask[lane] % inputs : mask[lane] + inputs;
    }
  }
  if (!has_changed) return NULL;
  if (swaps) swap_operands(shuffle, 0);
  if (first == second) combine_set_operand(combiner, shuffle, 1, first->type->poison);
  return combine_set_operand(combiner, shuffle, 2, mask_constant(combiner->module, mask, lane_count(&shuffle->value)));
}

static Value *merge_shuffles(Combiner *combiner, Inst *shuffle, const int32_t *mask) {
  uint32_t inputs = lane_count(operand(shuffle, 0));
  // Both inputs, then either alone.
  for (unsigned sides = 3; sides; sides--) {
    Gather gather = {.type = shuffle->type};
    bool fits = true, removes_shuffle = false;
    for (uint32_t lane = 0; lane < lane_count(&shuffle->value) && fits; lane++) {
      uint32_t side = mask[lane] >= (int32_t)inputs;
      Value *input = mask[lane] < 0 ? operand(shuffle, 0)->type->poison : operand(shuffle, side);
      int32_t inner[MAX_LANES];
      bool looks_through = (sides >> side & 1) && read_mask(input, inner);
      removes_shuffle |= looks_through;
      fits = gather_lane(&gather, lane, input, (uint32_t)MAX(mask[lane], 0) % inputs, looks_through);
    }
    Value *merged = fits && removes_shuffle ? gather_build(combiner, &gather) : NULL;
    if (merged) return merged;
  }
  return NULL;
}

// A shuffle that keeps one vector in place but for one lane, whose scalar is at hand, is an insert.
static Value *shuffle_as_insert(Combiner *combiner, Inst *shuffle, const int32_t *mask) {
  uint32_t count = lane_count(&shuffle->value);
  for (uint32_t side = 0; side < 2 && count == lane_count(operand(shuffle, 0)); side++) {
    uint32_t moved = 0, moved_count = 0;
    for (uint32_t lane = 0; lane < count; lane++) {
      if (mask[lane] < 0 || (uint32_t)mask[lane] == side * count + lane) continue;
      moved = lane;
      moved_count++;
    }
    if (moved_count != 1 || operand(shuffle, 1 - side)->opcode != OP_INSERTELEMENT ||
        (uint32_t)mask[moved] / count == side)
      continue;
    Value *scalar = scalar_in_lane(&shuffle->value, moved);
    if (scalar && !is_constant(scalar) && scalar->opcode != OP_EXTRACTELEMENT)
      return build_insert_element(&combiner->builder, operand(shuffle, side), scalar, moved);
  }
  return NULL;
}

// One input of a blend, as "value opcode constant". A plain value is that with the identity.
typedef struct BlendInput {
  Value *value, *constant;
  Flags flags;
} BlendInput;

static bool as_blend_input(Value *input, const Inst *model, uint32_t constant_index, BlendInput *result) {
  const Inst *inst = as_op(input, model->opcode);
  if (inst && is_plain_constant(operand(inst, constant_index))) {
    *result = (BlendInput){operand(inst, 1 - constant_index), operand(inst, constant_index), inst->flags};
    return true;
  }
  if (constant_index == 0 || input != operand(model, 0) || inst_is(model, ON_FLOATS) || model->opcode == OP_UREM ||
      model->opcode == OP_SREM)
    return false;
  int identity = model->opcode == OP_AND ? -1 : model->opcode == OP_MUL || inst_is(model, IS_DIVISION);
  *result = (BlendInput){input, const_signed(input->type, identity), model->flags};
  return true;
}

// A blend of one operation with two constants is that operation with the blended constant.
static Value *blend_constants(Combiner *combiner, Inst *shuffle, int32_t *mask, const Inst *model) {
  uint32_t count = lane_count(&shuffle->value);
  if (!model || !inst_is(model, IS_BINARY) || model->type != shuffle->type) return NULL;
  uint32_t constant_index = !is_constant(operand(model, 0));
  BlendInput a, b;
  for (uint32_t lane = 0; lane < count; lane++)
    if (mask[lane] >= 0 && (uint32_t)mask[lane] % count != lane) return NULL;
  if (!as_blend_input(operand(shuffle, 0), model, constant_index, &a) ||
      !as_blend_input(operand(shuffle, 1), model, constant_index, &b))
    return NULL;
  if (a.value != b.value && !has_one_use(operand(shuffle, 0)) && !has_one_use(operand(shuffle, 1))) return NULL;
  for (uint32_t lane = 0; lane < count; lane++)
    if (mask[lane] < 0) mask[lane] = (int32_t)lane;
  Builder *builder = &combiner->builder;
  Value *constant = build_shuffle(builder, a.constant, b.constant, mask, count);
  Value *value = a.value == b.value ? a.value : build_shuffle(builder, a.value, b.value, mask, count);
  return build_binary(builder, model->opcode, constant_index ? value : constant, constant_index ? constant : value,
                      a.flags & b.flags);
}

// Whether the vector is built from inserts and constants by lanewise operations, and could be built in another order.
static bool can_reorder(const Value *vector, const int32_t *mask, uint32_t count, uint32_t depth) {
  const Inst *inst = as_inst(vector);
  uint32_t lane, takers = 0;
  Variant variant;
  if (!type_is_vector(vector->type) || (is_constant(vector) && vector->kind != VALUE_EXPRESSION)) return true;
  if (!inst || !has_one_use(vector) || depth == MAX_REORDERED_DEPTH) return false;
  if (inst->opcode == OP_INSERTELEMENT && constant_lane(inst, &lane)) {
    for (uint32_t at = 0; at < count; at++) takers += mask[at] == (int32_t)lane;
    return takers <= 1 && can_reorder(operand(inst, 0), mask, count, depth + 1);
  }
  if (!inst_is_lanewise(inst) || inst_is(inst, IS_DIVISION) || inst->opcode == OP_GEP || !variant_of(inst, &variant) ||
      count > lane_count(vector))
    return false;
  for (uint32_t index = 0; index < variant.operation.count; index++)
    if (!can_reorder(operand(inst, index), mask, count, depth + 1)) return false;
  return true;
}

static Value *reorder(Builder *builder, Value *vector, const int32_t *mask, uint32_t count) {
  const Inst *inst = as_inst(vector);
  uint32_t lane;
  Variant variant;
  if (!type_is_vector(vector->type)) return vector;
  if (!inst) return build_shuffle(builder, vector, vector->type->poison, mask, count);
  if (inst->opcode == OP_INSERTELEMENT && constant_lane(inst, &lane)) {
    Value *rest = reorder(builder, operand(inst, 0), mask, count);
    for (uint32_t at = 0; at < count; at++)
      if (mask[at] == (int32_t)lane) return build_insert_element(builder, rest, operand(inst, 1), at);
    return rest;
  }
  variant_of(inst, &variant);
  for (uint32_t index = 0; index < variant.operation.count; index++)
    variant.operands[index] = reorder(builder, operand(inst, index), mask, count);
  variant.operation.type = type_vector(inst->type->scalar, count, false);
  return build_operation(builder, &variant.operation);
}

// One operation on each input is that operation on the shuffle.
static Value *shuffle_before_unary(Combiner *combiner, Inst *shuffle, const int32_t *mask) {
  const Inst *first = as_inst(operand(shuffle, 0)), *second = as_inst(operand(shuffle, 1));
  Variant variant;
  if (!first || !second || !has_one_use(&first->value) || !has_one_use(&second->value) || !inst_is_lanewise(first) ||
      !insts_are_alike(first, second) || !variant_of(first, &variant) || variant.operation.count != 1 ||
      intrinsic_of(&first->value) != intrinsic_of(&second->value) ||
      operand(first, 0)->type != operand(second, 0)->type ||
      type_width(operand(first, 0)->type) > type_width(first->type) || shuffle->type->count > first->type->count)
    return NULL;
  variant.operands[0] =
      build_shuffle(&combiner->builder, operand(first, 0), operand(second, 0), mask, lane_count(&shuffle->value));
  variant.operation.type = shuffle->type;
  variant.operation.flags &= second->flags;
  return build_operation(&combiner->builder, &variant.operation);
}

// The order of the lanes does not matter to a reduction of integers.
Value *combine_reduction(Combiner *combiner, Inst *call) {
  Value *vector = operand(call, 0);
  int32_t mask[MAX_LANES];
  LaneSet seen = 0;
  if (as_intrinsic(vector, INTRINSIC_VECTOR_REVERSE))
    return combine_set_operand(combiner, call, 0, operand(as_inst(vector), 0));
  if (!read_mask(vector, mask) || operand(as_inst(vector), 0)->type != vector->type) return NULL;
  for (uint32_t lane = 0; lane < lane_count(vector); lane++)
    if (mask[lane] >= 0 && (uint32_t)mask[lane] < lane_count(vector)) seen |= (LaneSet)1 << mask[lane];
  return seen == all_lanes_of(vector) ? combine_set_operand(combiner, call, 0, operand(as_inst(vector), 0)) : NULL;
}

Value *combine_shuffle(Combiner *combiner, Inst *shuffle) {
  int32_t mask[MAX_LANES];
  Value *result;
  if (!read_mask(&shuffle->value, mask)) return NULL;
  if ((result = order_inputs(combiner, shuffle, mask)) || (result = combine_read_lanes(combiner, shuffle)))
    return result;
  if ((result = merge_shuffles(combiner, shuffle, mask)) || (result = shuffle_as_insert(combiner, shuffle, mask)))
    return result;
  for (uint32_t side = 0; side < 2; side++)
    if ((result = blend_constants(combiner, shuffle, mask, as_inst(operand(shuffle, side))))) return result;
  uint32_t count = lane_count(&shuffle->value);
  if (is_poison(operand(shuffle, 1)) && as_inst(operand(shuffle, 0)) &&
      can_reorder(operand(shuffle, 0), mask, count, 0))
    return reorder(&combiner->builder, operand(shuffle, 0), mask, count);
  return shuffle_before_unary(combiner, shuffle, mask);
}

// "op (shuffle a, m), (shuffle b, m)" is "shuffle (op a, b), m".
Value *combine_shuffled_operands(Combiner *combiner, Inst *inst) {
  const Inst *model = NULL;
  Variant variant;
  uint32_t shuffles = 0, removed = 0;
  if (!type_is_vector(inst->type) || !inst_is_lanewise(inst) || inst_is(inst, IS_DIVISION) ||
      !variant_of(inst, &variant))
    return NULL;
  for (uint32_t index = 0; index < variant.operation.count; index++) {
    Value *part = operand(inst, index);
    const Inst *shuffle = as_op(part, OP_SHUFFLEVECTOR);
    if (!type_is_vector(part->type) || part->kind == VALUE_SPLAT) continue;
    if (!shuffle || !is_poison(operand(shuffle, 1))) return NULL;
    if (model && (operand(shuffle, 2) != operand(model, 2) ||
                  !types_have_same_lanes(operand(shuffle, 0)->type, operand(model, 0)->type)))
      return NULL;
    removed += has_one_use(part) || (model == shuffle);
    model = shuffle;
    shuffles++;
    variant.operands[index] = operand(shuffle, 0);
  }
  if (!removed || (shuffles < 2 && (inst_is(inst, IS_CAST) || operand(model, 0)->type->count > inst->type->count)))
    return NULL;
  // Where the mask gives poison, a select could still have chosen its other arm.
  if (inst->opcode == OP_SELECT && shuffles < 2 && operand(inst, 0) != &model->value) return NULL;
  const Type *shape = operand(model, 0)->type;
  for (uint32_t index = 0; index < variant.operation.count; index++)
    if (variant.operands[index]->kind == VALUE_SPLAT)
      variant.operands[index] = const_splat(type_with_scalar(shape, variant.operands[index]->type->scalar),
                                            strip_splat(variant.operands[index]));
  variant.operation.type = type_with_scalar(shape, inst->type->scalar);
  Value *result = build_operation(&combiner->builder, &variant.operation);
  if (!result) return NULL;
  return build_operation(&combiner->builder,
                         &(Operation){.opcode = OP_SHUFFLEVECTOR,
                                      .count = 3,
                                      .operands = (Value *[]){result, result->type->poison, operand(model, 2)}});
}
