#include "transform/reinterpret.h"

#include "analysis/poison.h"
#include "ir/constant.h"
#include "ir/fold.h"
#include "ir/module.h"

static bool is_big_endian(const Type *type) { return type->module->layout.is_big_endian; }

// Whether it converts to one integer of whole bytes, and back.
static bool has_plain_bytes(const Type *type) {
  return type_is_single_value(type) && !type->is_scalable && !type->scalar->is_non_integral &&
         type->bits <= MAX_INT_WIDTH && type_is_whole_bytes(type);
}

static bool has_byte_lanes(const Type *type) {
  return type_is_fixed_vector(type) && type_is_whole_bytes(type->element);
}

static bool is_lone_lane(const Type *vector, const Type *lane) {
  return type_is_fixed_vector(vector) && vector->count == 1 && vector->element == lane;
}

bool can_reinterpret(const Type *from, const Type *to) {
  if (from == to || is_lone_lane(from, to) || is_lone_lane(to, from)) return true;
  if (!type_is_single_value(from) || !type_is_single_value(to)) return false;
  if (from->bits != to->bits || from->is_scalable != to->is_scalable) return false;
  return !from->scalar->is_non_integral && !to->scalar->is_non_integral;
}

// The type itself, unless it holds pointers.
static const Type *without_pointers(const Type *type) {
  return type_is_pointer(type->scalar) ? type_with_scalar(type, type_int(type->module, type_width(type))) : type;
}

static Value *build_reinterpret(Builder *builder, Value *value, const Type *type) {
  if (value->type == type) return value;
  if (is_undef_or_poison(value)) return is_poison(value) ? type->poison : type->undef;
  if (type_is_pointer(type) && is_lone_lane(value->type, type)) return build_extract_element(builder, value, 0);
  if (type_is_pointer(value->type) && is_lone_lane(type, value->type))
    return build_insert_element(builder, type->poison, value, 0);
  value = build_cast(builder, OP_PTRTOINT, value, without_pointers(value->type));
  value = build_cast(builder, OP_BITCAST, value, without_pointers(type));
  return build_cast(builder, OP_INTTOPTR, value, type);
}

static Value *as_integer(Builder *builder, Value *value) {
  return build_reinterpret(builder, value, type_int(module_of(value), value->type->bits));
}

// How far from the low end of an integer its bytes [offset, offset + size) lie, in bits.
static uint64_t shift_of(const Type *whole, uint64_t offset, uint64_t size) {
  return 8 * (is_big_endian(whole) ? whole->store_size - offset - size : offset);
}

static bool lies_within(const Type *whole, uint64_t offset, const Type *part) {
  return whole->has_fixed_size && part->has_fixed_size && offset <= whole->store_size &&
         part->store_size <= whole->store_size - offset;
}

// The lanes of a vector that some of its bytes touch, and their type: a scalar if there is one lane.
typedef struct Lanes {
  uint32_t first, count;
  const Type *type;
  uint64_t offset; // Of the bytes in those lanes.
} Lanes;

static Lanes lanes_under(const Type *vector, uint64_t offset, uint64_t size) {
  uint64_t lane_size = vector->element->store_size;
  uint32_t first = (uint32_t)(offset / lane_size), count = (uint32_t)((offset + size - 1) / lane_size) - first + 1;
  return (Lanes){first, count, count == 1 ? vector->element : type_vector(vector->element, count, false),
                 offset % lane_size};
}

bool can_read_part(const Type *stored, uint64_t offset, const Type *type) {
  if (offset == 0 && can_reinterpret(stored, type)) return true;
  if (!lies_within(stored, offset, type) || type->store_size == 0) return false;
  if (type_is_aggregate(stored)) {
    uint64_t index = type_part_at(stored, offset);
    return index <= UINT32_MAX &&
           can_read_part(type_part(stored, index), offset - type_part_offset(stored, index), type);
  }
  if (has_byte_lanes(stored)) {
    Lanes lanes = lanes_under(stored, offset, type->store_size);
    if (lanes.offset == 0 && can_reinterpret(lanes.type, type)) return true;
  } else if (type_is_vector(stored)) {
    return false;
  }
  return has_plain_bytes(stored) && has_plain_bytes(type);
}

bool reads_whole_scalars(const Type *stored, uint64_t offset, const Type *type) {
  while (stored != type && type_is_aggregate(stored)) {
    uint64_t index = type_part_at(stored, offset);
    offset -= type_part_offset(stored, index);
    stored = type_part(stored, index);
  }
  return stored == type || (type_width(type) % type_width(stored) == 0 && 8 * offset % type_width(stored) == 0);
}

// Lanes from `first` on, padded with poison where the vector has none.
static Value *build_window(Builder *builder, Value *vector, int64_t first, uint32_t count) {
  int32_t *mask = UNSET_ARRAY(function_scratch(builder->function), int32_t, count);
  for (uint32_t lane = 0; lane < count; lane++)
    mask[lane] = first + lane >= 0 && first + lane < (int64_t)vector->type->count ? (int32_t)(first + lane) : -1;
  return build_shuffle(builder, vector, vector->type->poison, mask, count);
}

Value *build_read_part(Builder *builder, Value *stored, uint64_t offset, const Type *type) {
  const Type *whole = stored->type;
  if (offset == 0 && can_reinterpret(whole, type)) return build_reinterpret(builder, stored, type);
  if (is_undef_or_poison(stored)) return is_poison(stored) ? type->poison : type->undef;
  if (type_is_aggregate(whole)) {
    uint32_t index = (uint32_t)type_part_at(whole, offset);
    Value *part = build_extract_value(builder, stored, &index, 1);
    return build_read_part(builder, part, offset - type_part_offset(whole, index), type);
  }
  if (type_is_vector(whole)) {
    Lanes lanes = lanes_under(whole, offset, type->store_size);
    if (lanes.count < whole->count) {
      Value *part = lanes.count == 1 ? build_extract_element(builder, stored, lanes.first)
                                     : build_window(builder, stored, lanes.first, lanes.count);
      return build_read_part(builder, part, lanes.offset, type);
    }
  }
  Value *bits = as_integer(builder, stored);
  uint64_t shift = shift_of(whole, offset, type->store_size);
  if (shift) bits = build_binary(builder, OP_LSHR, bits, const_int(bits->type, shift), 0);
  return build_reinterpret(builder, build_resize(builder, bits, type_int(type->module, type->bits), false), type);
}

bool can_write_part(const Type *whole, uint64_t offset, const Type *part) {
  if (offset == 0 && can_reinterpret(part, whole)) return true;
  if (!lies_within(whole, offset, part) || part->store_size == 0) return false;
  if (!type_is_vector(whole)) return has_plain_bytes(whole) && has_plain_bytes(part);
  if (!has_byte_lanes(whole)) return false;
  Lanes lanes = lanes_under(whole, offset, part->store_size);
  return lanes.offset == 0 && can_reinterpret(part, lanes.type);
}

static Value *without_poison_lanes(Builder *builder, Value *vector) {
  if (vector->kind == VALUE_AGGREGATE) {
    Value **lanes = UNSET_ARRAY(function_scratch(builder->function), Value *, vector->type->count);
    for (uint64_t index = 0; index < vector->type->count; index++) {
      Value *lane = const_part(vector, index);
      lanes[index] = is_undef_or_poison(lane) ? const_zero(lane->type) : lane;
    }
    vector = const_aggregate(vector->type, lanes);
  }
  return is_never_poison(vector, NULL) ? vector : build_unary(builder, OP_FREEZE, vector, 0);
}

// Converts a part that will be read back in pieces, so that one lane's poison must not spread to the others.
static Value *convert_for_storage(Builder *builder, Value *part, const Type *type) {
  bool joins_lanes = type_is_vector(part->type) && type_width(part->type) % type_width(type) != 0;
  if (joins_lanes && !is_undef_or_poison(part)) part = without_poison_lanes(builder, part);
  return build_reinterpret(builder, part, type);
}

static Value *write_lanes(Builder *builder, Value *whole, uint64_t offset, Value *part) {
  Lanes lanes = lanes_under(whole->type, offset, part->type->store_size);
  part = convert_for_storage(builder, part, lanes.type);
  if (lanes.count == 1) return build_insert_element(builder, whole, part, lanes.first);
  uint32_t count = (uint32_t)whole->type->count;
  Value *widened = build_window(builder, part, -(int64_t)lanes.first, count);
  int32_t *mask = UNSET_ARRAY(function_scratch(builder->function), int32_t, count);
  for (uint32_t lane = 0; lane < count; lane++)
    mask[lane] = (int32_t)(lane - lanes.first < lanes.count ? count + lane : lane);
  return build_shuffle(builder, whole, widened, mask, count);
}

static Value *place_bits(Builder *builder, Value *bits, const Type *type, uint64_t shift) {
  bits = build_resize(builder, bits, type, false);
  return shift ? build_binary(builder, OP_SHL, bits, const_int(type, shift), 0) : bits;
}

// Past the widths that fold, the mask is computed by instructions.
static Value *clear_bits(Builder *builder, Value *bits, const Type *field, uint64_t shift) {
  const Type *type = bits->type;
  if (type->bits <= MAX_FOLDED_WIDTH)
    return build_binary(builder, OP_AND, bits, const_int(type, ~(low_bits(type_width(field)) << shift)), 0);
  Value *mask = place_bits(builder, const_signed(field, -1), type, shift);
  return build_binary(builder, OP_AND, bits, build_binary(builder, OP_XOR, mask, const_signed(type, -1), 0), 0);
}

static Value *write_bits(Builder *builder, Value *whole, uint64_t offset, Value *part) {
  // Whatever those bytes hold already is as good as undef.
  if (is_undef_or_poison(part)) return is_poison(whole) ? whole->type->undef : whole;
  const Type *wide = type_int(module_of(whole), whole->type->bits), *narrow = type_int(wide->module, part->type->bits);
  uint64_t shift = shift_of(whole->type, offset, part->type->store_size);
  Value *bits = place_bits(builder, convert_for_storage(builder, part, narrow), wide, shift);
  if (!is_undef_or_poison(whole) && !is_zero(whole))
    bits = build_binary(builder, OP_OR, clear_bits(builder, as_integer(builder, whole), narrow, shift), bits, 0);
  return build_reinterpret(builder, bits, whole->type);
}

Value *build_write_part(Builder *builder, Value *whole, uint64_t offset, Value *part) {
  if (offset == 0 && can_reinterpret(part->type, whole->type)) return convert_for_storage(builder, part, whole->type);
  return type_is_vector(whole->type) ? write_lanes(builder, whole, offset, part)
                                     : write_bits(builder, whole, offset, part);
}

bool can_repeat_byte(const Value *byte, const Type *type) {
  if (!type->has_fixed_size || type->kind == TYPE_TARGET) return false;
  if (is_zero(byte)) return type_is_single_value(type) || fold_repeated_byte(0, type);
  return has_plain_bytes(type);
}

Value *build_repeated_byte(Builder *builder, Value *byte, const Type *type) {
  if (is_zero(byte)) return const_zero(type);
  if (is_undef_or_poison(byte)) return is_poison(byte) ? type->poison : type->undef;
  Value *folded = byte->kind == VALUE_INT ? fold_repeated_byte((uint8_t)const_bits(byte), type) : NULL;
  if (folded) return folded;
  const Type *integer = type_int(type->module, type->bits);
  Value *bits;
  if (type->bits == 8) {
    bits = byte;
  } else if (type->bits <= MAX_FOLDED_WIDTH && !type_is_vector(type)) {
    Value *ones = const_int(integer, ~(uint128)0 / UINT8_MAX);
    bits = build_binary(builder, OP_MUL, build_resize(builder, byte, integer, false), ones, 0);
  } else {
    const Type *bytes = type_vector(byte->type, type->store_size, false);
    Value *first = build_insert_element(builder, bytes->poison, byte, 0);
    const int32_t *mask = NEW_ARRAY(function_scratch(builder->function), int32_t, bytes->count);
    bits = build_shuffle(builder, first, bytes->poison, mask, (uint32_t)bytes->count);
  }
  return build_reinterpret(builder, bits, type);
}
