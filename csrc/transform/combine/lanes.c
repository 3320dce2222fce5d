// Which scalar is in a lane, and simplifying a vector of which only some lanes are read: the rest may become poison.
#include "transform/combine/lanes.h"

#include "transform/combine/transforms.h"

enum { MAX_LANE_DEPTH = 10 };

bool read_mask(const Value *shuffle, int32_t mask[MAX_LANES]) {
  const Inst *inst = as_op(shuffle, OP_SHUFFLEVECTOR);
  if (!inst || !has_few_lanes(inst->type) || !has_few_lanes(operand(inst, 0)->type)) return false;
  for (uint32_t lane = 0; lane < lane_count(shuffle); lane++) {
    const Value *entry = const_part(operand(inst, 2), lane);
    mask[lane] = entry->kind == VALUE_INT ? (int32_t)const_bits(entry) : NO_LANE;
  }
  return true;
}

Value *mask_constant(Module *module, const int32_t *mask, uint32_t count) {
  const Type *i32 = type_int(module, 32);
  Value *entries[MAX_LANES];
  for (uint32_t lane = 0; lane < count; lane++)
    entries[lane] = mask[lane] < 0 ? i32->poison : const_int(i32, (uint128)mask[lane]);
  return const_aggregate(type_vector(i32, count, false), entries);
}

bool constant_lane(const Inst *inst, uint32_t *lane) {
  uint128 bits;
  const Type *vector = operand(inst, 0)->type;
  if (!has_few_lanes(vector) || !match_int(operand(inst, inst->operand_count - 1), &bits) || bits >= vector->count)
    return false;
  *lane = (uint32_t)bits;
  return true;
}

Value *scalar_in_lane(Value *vector, uint32_t lane) {
  for (uint32_t budget = 2 * MAX_LANES; budget; budget--) {
    const Inst *inst = as_inst(vector);
    uint32_t written;
    int32_t mask[MAX_LANES];
    if (is_constant(vector)) return const_part(vector, lane);
    if (vector->opcode == OP_INSERTELEMENT && constant_lane(inst, &written)) {
      if (written == lane) return operand(inst, 1);
      vector = operand(inst, 0);
    } else if (read_mask(vector, mask)) {
      if (mask[lane] < 0) return vector->type->scalar->poison;
      uint32_t count = lane_count(operand(inst, 0));
      vector = operand(inst, (uint32_t)mask[lane] / count);
      lane = (uint32_t)mask[lane] % count;
    } else {
      break;
    }
  }
  return NULL;
}

Value *splat_scalar(Value *vector) {
  if (is_constant(vector)) return vector->kind == VALUE_SPLAT ? strip_splat(vector) : NULL;
  const Inst *shuffle = as_op(vector, OP_SHUFFLEVECTOR),
             *insert = shuffle ? as_op(operand(shuffle, 0), OP_INSERTELEMENT) : NULL;
  return insert && is_int(operand(insert, 2), 0) && is_int_or_poison(operand(shuffle, 2), 0) ? operand(insert, 1)
                                                                                             : NULL;
}

static bool demand_operand(Combiner *combiner, Inst *user, uint32_t index, LaneSet demanded, uint32_t depth);

static Value *constant_with_lanes(Value *constant, LaneSet demanded) {
  Value *lanes[MAX_LANES];
  // A splat is worth more as it is.
  if (constant->kind != VALUE_AGGREGATE) return NULL;
  for (uint32_t lane = 0; lane < lane_count(constant); lane++)
    lanes[lane] = demanded >> lane & 1 ? const_part(constant, lane) : constant->type->scalar->poison;
  Value *result = const_aggregate(constant->type, lanes);
  return result == constant ? NULL : result;
}

static Value *simplify_insert(Combiner *combiner, Inst *insert, LaneSet demanded, bool is_editable, uint32_t depth) {
  uint32_t lane;
  if (constant_lane(insert, &lane)) {
    if (!(demanded >> lane & 1)) return operand(insert, 0);
    demanded &= ~((LaneSet)1 << lane);
  }
  return is_editable && demand_operand(combiner, insert, 0, demanded, depth) ? &insert->value : NULL;
}

static Value *simplify_shuffle(Combiner *combiner, Inst *shuffle, LaneSet demanded, bool is_editable, uint32_t depth) {
  int32_t mask[MAX_LANES];
  if (!read_mask(&shuffle->value, mask)) return NULL;
  uint32_t count = lane_count(&shuffle->value), input_count = lane_count(operand(shuffle, 0));
  LaneSet read[2] = {0, 0};
  bool keeps_places = count == input_count, has_idle_entry = false;
  for (uint32_t lane = 0; lane < count; lane++) {
    if (mask[lane] >= 0 && !(demanded >> lane & 1)) {
      has_idle_entry = true;
      mask[lane] = NO_LANE;
    }
    if (mask[lane] < 0) continue;
    read[(uint32_t)mask[lane] / input_count] |= (LaneSet)1 << ((uint32_t)mask[lane] % input_count);
    keeps_places &= (uint32_t)mask[lane] % input_count == lane;
  }
  if (!read[0] && !read[1]) return shuffle->type->poison;
  if (keeps_places && (!read[0] || !read[1])) return operand(shuffle, !read[0]);
  if (!is_editable) return NULL;
  if (has_idle_entry && !is_zero(operand(shuffle, 2)))
    return combine_set_operand(combiner, shuffle, 2, mask_constant(combiner->module, mask, count));
  bool has_changed = demand_operand(combiner, shuffle, 0, read[0], depth);
  return demand_operand(combiner, shuffle, 1, read[1], depth) || has_changed ? &shuffle->value : NULL;
}

// The lanes of a bitcast's source that make up the demanded lanes of its result.
static LaneSet lanes_before_bitcast(const Inst *cast, LaneSet demanded) {
  uint32_t count = lane_count(&cast->value), source_count = lane_count(operand(cast, 0));
  LaneSet lanes = 0;
  for (uint32_t lane = 0; lane < count; lane++) {
    if (!(demanded >> lane & 1)) continue;
    for (uint32_t source = lane * source_count / count; source * count < (lane + 1) * source_count; source++)
      lanes |= (LaneSet)1 << source;
  }
  return lanes;
}

static Value *simplify_vector(Combiner *combiner, Inst *inst, LaneSet demanded, bool is_editable, uint32_t depth) {
  if (inst->opcode == OP_INSERTELEMENT) return simplify_insert(combiner, inst, demanded, is_editable, depth);
  if (inst->opcode == OP_SHUFFLEVECTOR) return simplify_shuffle(combiner, inst, demanded, is_editable, depth);
  // A poison divisor traps in any lane, and a call's attributes speak of all lanes.
  if (!is_editable || demanded == all_lanes_of(&inst->value) || inst_is(inst, IS_DIVISION) || inst->opcode == OP_GEP)
    return NULL;
  if (inst->opcode == OP_CALL && call_has_promises(inst)) return NULL;
  if (inst->opcode == OP_BITCAST && has_few_lanes(operand(inst, 0)->type))
    demanded = lanes_before_bitcast(inst, demanded);
  else if (!inst_is_lanewise(inst))
    return NULL;
  bool has_changed = false;
  for (uint32_t index = 0; index < inst->operand_count; index++)
    has_changed |= demand_operand(combiner, inst, index, demanded, depth);
  return has_changed ? &inst->value : NULL;
}

static bool demand_operand(Combiner *combiner, Inst *user, uint32_t index, LaneSet demanded, uint32_t depth) {
  Value *value = operand(user, index), *result = NULL;
  if (!has_few_lanes(value->type) || is_poison(value)) return false;
  if (!demanded)
    result = value->type->poison;
  else if (is_constant(value))
    result = constant_with_lanes(value, demanded);
  else if (as_inst(value) && depth < MAX_LANE_DEPTH)
    result = simplify_vector(combiner, as_inst(value), demanded, has_one_use(value), depth + 1);
  return combine_adopt(combiner, user, index, result);
}

bool combine_demanded_lanes(Combiner *combiner, Inst *user, uint32_t index, uint64_t demanded) {
  return demand_operand(combiner, user, index, demanded, 0);
}

Value *combine_read_lanes(Combiner *combiner, Inst *inst) {
  return has_few_lanes(inst->type) ? simplify_vector(combiner, inst, all_lanes_of(&inst->value), true, 0) : NULL;
}
