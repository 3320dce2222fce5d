// Folding that sees a constant as bits: loads and bitcasts. Undef, poison and padding are read as zero bits.
#include "ir/fold_private.h"
#include "ir/module.h"

enum { MAX_FOLDED_BYTES = 256 };

// Where bit `index` of lane `lane` lies in the integer that a bitcast of the whole value would give.
static uint64_t bit_position(const Type *type, uint64_t lane, uint32_t index) {
  if (type_is_vector(type) && type->module->layout.is_big_endian) lane = type->count - 1 - lane;
  return lane * type_width(type) + index;
}

static uint64_t lane_count(const Type *type) { return type_is_vector(type) ? type->count : 1; }

static bool has_plain_bits(const Type *type) {
  return type_is_single_value(type) && type->has_fixed_size && type->store_size <= MAX_FOLDED_BYTES &&
         lane_count(type) <= MAX_FOLDED_PARTS && type_width(type) <= MAX_FOLDED_WIDTH &&
         type->scalar->kind != TYPE_PPC_FP128;
}

// `number` is zeroed and little-endian.
static bool write_bits(const Value *constant, uint8_t *number) {
  const Type *type = constant->type;
  if (!has_plain_bits(type)) return false;
  for (uint64_t lane = 0; lane < lane_count(type); lane++) {
    const Value *part = type_is_vector(type) ? const_part(constant, lane) : constant;
    if (part && (is_undef_or_poison(part) || part->kind == VALUE_NULL)) continue;
    if (!part || (part->kind != VALUE_INT && part->kind != VALUE_FLOAT)) return false;
    for (uint128 left = const_bits(part); left; left &= left - 1) {
      uint64_t at = bit_position(type, lane, trailing_zeros(left, 128));
      number[at / 8] |= (uint8_t)(1U << at % 8);
    }
  }
  return true;
}

// Bits carry no provenance, so the only pointer that they can make is null.
static Value *read_bits(const uint8_t *number, const Type *type) {
  Value *lanes[MAX_FOLDED_PARTS] = {0};
  for (uint64_t lane = 0; lane < lane_count(type); lane++) {
    uint128 bits = 0;
    for (uint32_t index = 0; index < type_width(type); index++) {
      uint64_t at = bit_position(type, lane, index);
      bits |= (uint128)(number[at / 8] >> at % 8 & 1) << index;
    }
    if (bits && type_is_pointer(type->scalar)) return NULL;
    lanes[lane] = !bits                       ? const_zero(type->scalar)
                  : type_is_int(type->scalar) ? const_int(type->scalar, bits)
                                              : const_float_bits(type->scalar, bits);
  }
  return type_is_vector(type) ? const_aggregate(type, lanes) : lanes[0];
}

static Value *uniform_as(const Value *constant, const Type *type) {
  if (is_undef_or_poison(constant)) return is_poison(constant) ? type->poison : type->undef;
  return is_zero(constant) && (type_is_single_value(type) || type_is_aggregate(type)) ? const_zero(type) : NULL;
}

Value *fold_bitcast(Value *constant, const Type *type) {
  if (constant->type == type) return constant;
  if (!type_is_single_value(type)) return NULL;
  Value *uniform = uniform_as(constant, type);
  if (uniform) return uniform;
  uint8_t number[MAX_FOLDED_BYTES] = {0};
  return has_plain_bits(type) && write_bits(constant, number) ? read_bits(number, type) : NULL;
}

// The bytes [start, start + size) of some memory.
typedef struct Window {
  int64_t start, size;
  bool is_big_endian;
  uint8_t bytes[MAX_FOLDED_BYTES];
} Window;

// Copies what the window shows of a constant that lies at `place`.
static bool paint(Window *window, const Value *constant, int64_t place) {
  const Type *type = constant->type;
  int64_t end = window->start + window->size, size = (int64_t)type->store_size;
  if (place + size <= window->start || size == 0 || is_undef_or_poison(constant) || is_zero(constant)) return true;
  if (type_is_aggregate(type)) {
    for (uint64_t i = type_part_at(type, (uint64_t)MAX(window->start - place, 0)); i < type->count; i++) {
      int64_t part_place = place + (int64_t)type_part_offset(type, i);
      if (part_place >= end) break;
      const Value *part = const_part(constant, i);
      if (!part || !paint(window, part, part_place)) return false;
    }
    return true;
  }
  uint8_t number[MAX_FOLDED_BYTES] = {0};
  if (!type_is_whole_bytes(type) || !write_bits(constant, number)) return false;
  for (int64_t at = MAX(place, window->start); at < MIN(place + size, end); at++)
    window->bytes[at - window->start] = number[window->is_big_endian ? size - 1 - (at - place) : at - place];
  return true;
}

// A type that is not whole bytes can be read only where the bits that it leaves out are zero.
static Value *read_window(const Window *window, const Type *type) {
  uint8_t number[MAX_FOLDED_BYTES] = {0};
  for (int64_t at = 0; at < window->size; at++)
    number[window->is_big_endian ? window->size - 1 - at : at] = window->bytes[at];
  if (!type_is_whole_bytes(type) && (type_is_vector(type) || number[window->size - 1] >> type->bits % 8)) return NULL;
  return read_bits(number, type);
}

// What memory holds: a constant, or else one byte throughout.
typedef struct Memory {
  Value *contents;
  uint8_t byte;
} Memory;

static Value *read_memory(Memory memory, int64_t offset, const Type *type, uint32_t *budget);

static Value *read_parts(Memory memory, int64_t offset, const Type *type, uint32_t *budget) {
  if (type->count > *budget) return NULL;
  *budget -= (uint32_t)type->count;
  Value *parts[MAX_FOLDED_PARTS];
  for (uint64_t i = 0; i < type->count; i++) {
    parts[i] = read_memory(memory, offset + (int64_t)type_part_offset(type, i), type_part(type, i), budget);
    if (!parts[i]) return NULL;
  }
  return const_aggregate(type, parts);
}

// Steps into the innermost part that holds the whole of the load.
static Value *narrow_to_part(Value *contents, int64_t *offset, const Type *type) {
  while (contents->type != type && type_is_aggregate(contents->type) && contents->type->count) {
    uint64_t index = type_part_at(contents->type, (uint64_t)*offset);
    Value *part = const_part(contents, index);
    int64_t inside = part ? *offset - (int64_t)type_part_offset(contents->type, index) : 0;
    if (!part || (uint64_t)inside + type->store_size > part->type->store_size) break;
    contents = part;
    *offset = inside;
  }
  return contents;
}

static Value *read_memory(Memory memory, int64_t offset, const Type *type, uint32_t *budget) {
  if (memory.contents) {
    memory.contents = narrow_to_part(memory.contents, &offset, type);
    if (memory.contents->type == type) return memory.contents;
    Value *uniform = uniform_as(memory.contents, type);
    // The padding of a poison aggregate is not poison.
    if (uniform) return is_poison(uniform) && type_is_aggregate(memory.contents->type) ? type->undef : uniform;
  }
  if (type_is_aggregate(type)) return read_parts(memory, offset, type, budget);
  if (!has_plain_bits(type)) return NULL;
  Window window = {offset, (int64_t)type->store_size, type->module->layout.is_big_endian, {0}};
  if (!memory.contents) memset(window.bytes, memory.byte, type->store_size);
  return !memory.contents || paint(&window, memory.contents, 0) ? read_window(&window, type) : NULL;
}

Value *fold_read(Value *contents, int64_t offset, const Type *type) {
  if (offset == 0 && contents->type == type) return contents;
  if (!type->has_fixed_size || !contents->type->has_fixed_size || offset < 0 ||
      (uint64_t)offset + type->store_size > contents->type->store_size)
    return NULL;
  uint32_t budget = MAX_FOLDED_PARTS;
  return read_memory((Memory){contents, 0}, offset, type, &budget);
}

Value *fold_repeated_byte(uint8_t byte, const Type *type) {
  if (!type_is_single_value(type) && !type_is_aggregate(type)) return NULL;
  if (byte == 0) return const_zero(type);
  uint32_t budget = MAX_FOLDED_PARTS;
  return type->has_fixed_size ? read_memory((Memory){NULL, byte}, 0, type, &budget) : NULL;
}

Value *fold_load(Value *pointer, const Type *type) {
  int64_t offset;
  const Global *global = as_global(strip_constant_offsets(pointer, &offset));
  Value *contents = global ? global_constant_contents(global) : NULL;
  return contents ? fold_read(contents, offset, type) : NULL;
}
