// The shape of a value's row of cells.
#include "interp/cell.h"

enum { TOO_MANY_CELLS = MAX_CELLS + 1 };

uint32_t cell_count(const Type *type) {
  if (type->is_scalable) return TOO_MANY_CELLS;
  // Parts without cells would not count towards the limit that ends the walk.
  if (type_is_aggregate(type) && type->has_fixed_size && type->store_size == 0) return 0;
  uint64_t total = 0;
  switch (type->kind) {
  case TYPE_VOID:
  case TYPE_LABEL:
  case TYPE_METADATA:
  case TYPE_TOKEN: return 0;
  case TYPE_VECTOR:
  case TYPE_ARRAY: total = MIN(type->count, TOO_MANY_CELLS) * cell_count(type->element); break;
  case TYPE_STRUCT:
    for (uint64_t index = 0; index < type->count && total <= MAX_CELLS; index++)
      total += cell_count(type->members[index]);
    break;
  default: return type_is_single_value(type) && type->bits <= MAX_FOLDED_WIDTH ? 1 : TOO_MANY_CELLS;
  }
  return (uint32_t)MIN(total, TOO_MANY_CELLS);
}

uint32_t cell_offset(const Type *type, uint64_t index) {
  if (type->kind != TYPE_STRUCT) return (uint32_t)index * cell_count(type->element);
  uint32_t offset = 0;
  for (uint64_t member = 0; member < index; member++) offset += cell_count(type->members[member]);
  return offset;
}

const Type *cell_type(const Type *type, uint32_t index) {
  while (type_is_aggregate(type)) {
    uint64_t part = 0;
    if (type->kind == TYPE_ARRAY) index %= MAX(cell_count(type->element), 1U);
    while (index >= cell_count(type_part(type, part))) index -= cell_count(type_part(type, part++));
    type = type_part(type, part);
  }
  return type->scalar;
}

void recast_cells(const Cell *from, uint32_t from_count, uint32_t from_width, Cell *to, uint32_t to_width,
                  bool is_big_endian) {
  uint32_t total = from_count * from_width, to_count = total / to_width;
  memset(to, 0, to_count * sizeof *to);
  for (uint32_t at = 0, taken; at < total; at += taken) {
    uint32_t from_lane = at / from_width, from_bit = at % from_width, to_lane = at / to_width, to_bit = at % to_width;
    const Cell *source = &from[is_big_endian ? from_count - 1 - from_lane : from_lane];
    Cell *target = &to[is_big_endian ? to_count - 1 - to_lane : to_lane];
    taken = MIN(from_width - from_bit, to_width - to_bit);
    target->bits |= (source->bits >> from_bit & low_bits(taken)) << to_bit;
    target->undef |= (source->undef >> from_bit & low_bits(taken)) << to_bit;
    target->is_poison |= source->is_poison;
  }
}
