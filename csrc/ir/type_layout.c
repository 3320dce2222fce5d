#include "ir/type_layout.h"

#include "ir/module.h"
#include "support/bits.h"

// Past this, a size in bits would not fit a signed word.
#define MAX_FIXED_SIZE ((uint64_t)1 << 60)

static void lay_out_bits(Type *type, char letter, uint32_t key) {
  LayoutRule rule = data_layout_rule(&type->module->layout, letter, key);
  if (letter == 'p') {
    type->bits = rule.pointer_bits;
    type->index_bits = rule.index_bits;
    type->is_non_integral = rule.is_non_integral;
  }
  type->is_sized = true;
  type->has_fixed_size = !type->is_scalable;
  type->align_log2 = rule.align_log2;
  type->preferred_align_log2 = rule.preferred_align_log2;
  type->store_size = (type->bits + 7) / 8;
  type->alloc_size = align_up(type->store_size, (uint64_t)1 << rule.align_log2);
}

static void lay_out_vector(Type *type) {
  type->bits = type->count * type->element->bits;
  const Type *lane = type->element->stand_in ? type->element->stand_in : type->element;
  lay_out_bits(type, 'v', (uint32_t)MIN(type->count * lane->bits, UINT32_MAX));
  type->has_fixed_size &= type->bits <= UINT32_MAX && type->element->has_fixed_size;
}

static void lay_out_array(Type *type) {
  const Type *element = type->element;
  uint128 size = (uint128)element->alloc_size * type->count;
  type->is_sized = element->is_sized;
  type->is_scalable = element->is_scalable;
  type->has_fixed_size = element->has_fixed_size && size <= MAX_FIXED_SIZE;
  type->align_log2 = element->align_log2;
  type->preferred_align_log2 = element->preferred_align_log2;
  type->store_size = type->alloc_size = (uint64_t)size;
}

static void lay_out_struct(Type *type) {
  type->is_sized = type->has_fixed_size = !type->is_opaque;
  type->is_scalable = false;
  uint64_t size = 0, *offsets = (uint64_t *)type->offsets;
  uint8_t align_log2 = 0;
  for (uint64_t i = 0; i < type->count; i++) {
    const Type *member = type->members[i];
    uint8_t member_align_log2 = type->is_packed ? 0 : member->align_log2;
    align_log2 = MAX(align_log2, member_align_log2);
    offsets[i] = align_up(size, (uint64_t)1 << member_align_log2);
    size = offsets[i] + member->alloc_size;
    type->is_sized &= member->is_sized;
    type->is_scalable |= member->is_scalable;
    type->has_fixed_size &= member->has_fixed_size && size <= MAX_FIXED_SIZE;
  }
  LayoutRule rule = data_layout_rule(&type->module->layout, 'a', 0);
  type->align_log2 = type->is_packed ? 0 : MAX(align_log2, rule.align_log2);
  type->preferred_align_log2 = MAX(align_log2, rule.preferred_align_log2);
  type->store_size = align_up(size, (uint64_t)1 << align_log2);
  type->alloc_size = align_up(type->store_size, (uint64_t)1 << type->align_log2);
}

static uint64_t part_count(const Type *type) {
  return (type->members ? type->count : 0) + (type->element || type->stand_in);
}

static Type *part_at(const Type *type, uint64_t index) {
  if (type->stand_in) return (Type *)type->stand_in;
  return (Type *)(type->members && index < type->count ? type->members[index] : type->element);
}

void type_lay_out(Type *type) {
  type->depth = 1;
  for (uint64_t i = 0; i < part_count(type); i++) type->depth = (uint16_t)MAX(type->depth, part_at(type, i)->depth + 1);
  switch (type->kind) {
  case TYPE_INT: lay_out_bits(type, 'i', (uint32_t)type->bits); break;
  case TYPE_POINTER: lay_out_bits(type, 'p', type->address_space); break;
  case TYPE_X86_MMX: lay_out_bits(type, 'v', 64); break;
  case TYPE_X86_AMX: lay_out_bits(type, 'v', 512); break;
  case TYPE_VECTOR: lay_out_vector(type); break;
  case TYPE_ARRAY: lay_out_array(type); break;
  case TYPE_STRUCT: lay_out_struct(type); break;
  case TYPE_TARGET:
    // Only the target knows its size.
    type->is_sized = true;
    type->align_log2 = type->stand_in->align_log2;
    type->preferred_align_log2 = type->stand_in->preferred_align_log2;
    break;
  default:
    if (type_is_float(type)) lay_out_bits(type, 'f', (uint32_t)type->bits);
  }
}

// A depth of zero marks a type that is still to do. A struct that contains itself runs out of room like a deep one.
static bool lay_out_with_parts(Type *type, uint32_t room) {
  if (type->depth) return type->depth <= room;
  if (room == 0) return false;
  for (uint64_t i = 0; i < part_count(type); i++)
    if (!lay_out_with_parts(part_at(type, i), room - 1)) return false;
  type_lay_out(type);
  return true;
}

const Type *types_lay_out(Module *module) {
  for (Type *type = module->all_types; type; type = type->next) type->depth = 0;
  for (uint32_t i = 0; i < module->named_types.count; i++)
    if (!lay_out_with_parts(module->named_types.items[i], MAX_TYPE_DEPTH)) return module->named_types.items[i];
  for (Type *type = module->all_types; type; type = type->next)
    if (!lay_out_with_parts(type, MAX_TYPE_DEPTH)) return type;
  return NULL;
}

uint32_t type_member_at(const Type *type, uint64_t offset) {
  uint32_t low = 0, high = (uint32_t)type->count;
  while (high - low > 1) {
    uint32_t middle = low + (high - low) / 2;
    if (type->offsets[middle] <= offset)
      low = middle;
    else
      high = middle;
  }
  return low;
}
