// Turns values into the bytes of the target's layout and back. A poison byte poisons the scalar that it is read into.
#include "interp/memory.h"
#include "ir/eval.h"

void span_fill(Span span, uint64_t size, Cell byte) {
  memset(span_plane(span, PLANE_VALUE), (uint8_t)byte.bits, size);
  memset(span_plane(span, PLANE_UNDEF), (uint8_t)byte.undef, size);
  memset(span_plane(span, PLANE_POISON), byte.is_poison, size);
}

void span_copy(Span to, Span from, uint64_t size) {
  for (unsigned plane = 0; plane < PLANE_COUNT; plane++) memmove(span_plane(to, plane), span_plane(from, plane), size);
}

static inline uint128 read_bits(const uint8_t *bytes, uint32_t size, bool is_big_endian) {
  uint128 bits = 0;
#if __BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__
  if (!is_big_endian && (size == 4 || size == 8)) {
    uint32_t low, high = 0;
    memcpy(&low, bytes, 4);
    if (size == 8) memcpy(&high, bytes + 4, 4);
    return (uint64_t)high << 32 | low;
  }
#endif
  for (uint32_t at = 0; at < size; at++) bits = bits << 8 | bytes[is_big_endian ? at : size - 1 - at];
  return bits;
}

static inline void write_bits(uint8_t *bytes, uint32_t size, bool is_big_endian, uint128 bits) {
  for (uint32_t at = 0; at < size; at++, bits >>= 8) bytes[is_big_endian ? size - 1 - at : at] = (uint8_t)bits;
}

static Cell load_scalar(const Machine *machine, Span span, uint32_t width) {
  uint32_t size = (width + 7) / 8;
  bool is_big_endian = machine->module->layout.is_big_endian;
  if (read_bits(span_plane(span, PLANE_POISON), size, false)) return POISON_CELL;
  return (Cell){.bits = read_bits(span.bytes, size, is_big_endian) & low_bits(width),
                .undef = read_bits(span_plane(span, PLANE_UNDEF), size, is_big_endian) & low_bits(width)};
}

static void store_scalar(const Machine *machine, Span span, uint32_t width, const Cell *cell) {
  uint32_t size = (width + 7) / 8;
  bool is_big_endian = machine->module->layout.is_big_endian;
  // The bits that fill up the last byte are unspecified.
  write_bits(span.bytes, size, is_big_endian, cell->bits);
  write_bits(span_plane(span, PLANE_UNDEF), size, is_big_endian, cell->undef | ~low_bits(width));
  memset(span_plane(span, PLANE_POISON), cell->is_poison, size);
}

// Lanes that are not whole bytes lie in memory as one integer.
static bool is_packed_vector(Machine *machine, const Type *type) {
  if (!type_is_vector(type) || type_width(type) % 8 == 0) return false;
  if (type->bits > MAX_FOLDED_WIDTH)
    machine_stop(machine, STOP_UNSUPPORTED, "%.*s is not supported in memory", TEXT_ARGS(type->spelling));
  return true;
}

static Span part_of(Span span, const Type *type, uint64_t index) {
  return span_after(span, type_is_vector(type) ? index * (type_width(type) / 8) : type_part_offset(type, index));
}

static bool has_parts(const Type *type) { return type_is_vector(type) || type_is_aggregate(type); }

Cell *span_load(Machine *machine, Span span, const Type *type, Cell *cells) {
  if (!has_parts(type)) {
    *cells++ = load_scalar(machine, span, (uint32_t)type->bits);
  } else if (is_packed_vector(machine, type)) {
    Cell whole = load_scalar(machine, span, (uint32_t)type->bits);
    recast_cells(&whole, 1, (uint32_t)type->bits, cells, type_width(type), machine->module->layout.is_big_endian);
    cells += type->count;
  } else if (type->store_size) {
    for (uint64_t index = 0; index < type->count; index++)
      cells = span_load(machine, part_of(span, type, index), type_part(type, index), cells);
  }
  return cells;
}

const Cell *span_store(Machine *machine, Span span, const Type *type, const Cell *cells) {
  if (!has_parts(type)) {
    // Which NaN an operation gives is open, and memory shows its bits.
    if (type_is_float(type) && (float_class(type, cells->bits) & CLASS_NAN)) machine->made_choices = true;
    store_scalar(machine, span, (uint32_t)type->bits, cells++);
  } else if (is_packed_vector(machine, type)) {
    Cell whole;
    recast_cells(cells, lane_count(type), type_width(type), &whole, (uint32_t)type->bits,
                 machine->module->layout.is_big_endian);
    store_scalar(machine, span, (uint32_t)type->bits, &whole);
    cells += type->count;
  } else if (type->store_size) {
    if (type_is_aggregate(type)) span_fill(span, type->store_size, undef_cell(machine, 8));
    for (uint64_t index = 0; index < type->count; index++)
      cells = span_store(machine, part_of(span, type, index), type_part(type, index), cells);
  }
  return cells;
}

void memory_copy(Machine *machine, uint64_t to, uint64_t from, uint64_t size, bool may_overlap) {
  if (size == 0) return;
  Span source = memory_span(machine, from, size, false, NULL), target = memory_span(machine, to, size, true, NULL);
  if (!may_overlap && to != from && MAX(to, from) - MIN(to, from) < size)
    machine_stop(machine, STOP_UNDEFINED, "a copy between ranges that overlap");
  machine_charge(machine, size);
  span_copy(target, source, size);
}

void memory_fill(Machine *machine, uint64_t address, uint64_t size, Cell byte) {
  if (size == 0) return;
  span_fill(memory_span(machine, address, size, true, NULL), size, byte);
  machine_charge(machine, size);
}

void memory_write(Machine *machine, uint64_t address, Text bytes) {
  if (bytes.length == 0) return;
  Span span = memory_span(machine, address, bytes.length, true, NULL);
  machine_charge(machine, bytes.length);
  memmove(span.bytes, bytes.bytes, bytes.length);
  memset(span_plane(span, PLANE_UNDEF), 0, bytes.length);
  memset(span_plane(span, PLANE_POISON), 0, bytes.length);
}

Text memory_read(Machine *machine, uint64_t address, uint64_t size) {
  if (size == 0) return TEXT("");
  Span span = memory_span(machine, address, size, false, NULL);
  machine_charge(machine, size * 8);
  for (uint64_t at = 0; at < size; at++) {
    Cell byte = {.undef = span_plane(span, PLANE_UNDEF)[at], .is_poison = span_plane(span, PLANE_POISON)[at]};
    defined_bits(machine, &byte, "a use of bytes that are");
  }
  return (Text){(const char *)span.bytes, size};
}

Text memory_string(Machine *machine, uint64_t address, uint64_t limit) {
  if (limit == 0) return TEXT("");
  const uint8_t *bytes = memory_span(machine, address, 1, false, NULL).bytes;
  const Object *object = object_at(machine, address, NULL);
  uint64_t length = strnlen((const char *)bytes, MIN(limit, object->address + object->size - address));
  // Reading the NUL too reports a string that runs off its object.
  return (Text){memory_read(machine, address, MIN(length + 1, limit)).bytes, length};
}

uint64_t memory_new_string(Machine *machine, Text text) {
  uint64_t address = heap_allocate(machine, text.length + 1, 4)->address;
  memory_write(machine, address, text);
  memory_fill(machine, address + text.length, 1, cell_of(0));
  return address;
}
