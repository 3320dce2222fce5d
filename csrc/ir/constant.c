#include "ir/constant.h"

#include "ir/module.h"
#include "support/hash.h"

static Value *intern_constant(const Value *key, uint64_t hash, InternMatch *match, InternCreate *create) {
  Module *module = module_of(key);
  return intern(&module->shared, &module->constants, hash_pointer(hash, key->type), match, create, key);
}

static bool same_header(const void *object, const void *key) {
  const Value *a = object, *b = key;
  return a->kind == b->kind && a->type == b->type;
}

static bool scalar_matches(const void *object, const void *key) {
  return same_header(object, key) && const_bits(object) == const_bits(key);
}

static void *create_scalar(Arena *arena, const void *key) { return arena_copy(arena, key, sizeof(ScalarConstant)); }

// Also serves VALUE_NULL and VALUE_ZERO, whose bits are zero.
static Value *scalar(ValueKind kind, const Type *type, uint128 bits) {
  ScalarConstant key = {.value = {.kind = kind, .type = type}, .bits = bits};
  return intern_constant(&key.value, hash_mix((uint64_t)(bits >> 64), (uint64_t)bits), scalar_matches, create_scalar);
}

static Value *in_each_lane(const Type *type, Value *lane) {
  return type_is_vector(type) ? const_splat(type, lane) : lane;
}

static Value *wide_int(const Type *type, bool is_negative, uint128 magnitude) {
  char digits[48], *end = digits + sizeof digits, *start = end;
  do *--start = (char)('0' + magnitude % 10);
  while (magnitude /= 10);
  if (is_negative) *--start = '-';
  return const_compound(
      &(CompoundConstant){.value = {.kind = VALUE_SPELLED, .type = type}, .spelling = {start, (size_t)(end - start)}});
}

Value *const_int(const Type *type, uint128 bits) {
  uint32_t width = type_width(type);
  if (UNLIKELY(width > MAX_FOLDED_WIDTH)) return in_each_lane(type, wide_int(type->scalar, false, bits));
  return in_each_lane(type, scalar(VALUE_INT, type->scalar, bits & low_bits(width)));
}

Value *const_signed(const Type *type, int128 number) {
  if (number >= 0 || type_width(type) <= MAX_FOLDED_WIDTH) return const_int(type, (uint128)number);
  return in_each_lane(type, wide_int(type->scalar, true, -(uint128)number));
}

Value *const_bool(Module *module, bool truth) { return module->bools[truth]; }

Value *const_i32(Module *module, uint32_t number) { return const_int(module->int_types[32], number); }

Value *const_float_bits(const Type *type, uint128 bits) {
  return in_each_lane(type, scalar(VALUE_FLOAT, type->scalar, bits & low_bits(type_width(type))));
}

Value *const_zero(const Type *type) {
  if (type_is_vector(type)) return const_splat(type, const_zero(type->element));
  if (type_is_int(type)) return const_int(type, 0);
  return scalar(type_is_float(type) ? VALUE_FLOAT : type_is_pointer(type) ? VALUE_NULL : VALUE_ZERO, type, 0);
}

bool is_zero(const Value *value) {
  value = strip_splat(value);
  switch (value->kind) {
  case VALUE_INT:
  case VALUE_FLOAT: return const_bits(value) == 0;
  case VALUE_NULL:
  case VALUE_ZERO: return true;
  case VALUE_SPELLED: return text_equal(((const CompoundConstant *)value)->spelling, TEXT("0"));
  default: return false;
  }
}

static bool compound_matches(const void *object, const void *key) {
  const CompoundConstant *a = object, *b = key;
  return same_header(a, b) && a->flags == b->flags && a->operation == b->operation && a->predicate == b->predicate &&
         a->count == b->count && a->source_type == b->source_type && text_equal(a->spelling, b->spelling) &&
         (a->count == 0 || memcmp(a->parts, b->parts, a->count * sizeof(Value *)) == 0);
}

uint32_t const_size(const Value *value) {
  const CompoundConstant *compound = as_any_compound(value);
  return compound ? compound->size : value->kind == VALUE_DATA ? (uint32_t)MIN(value->type->count, UINT32_MAX) : 1;
}

bool const_names_intrinsic(const Value *value) {
  if (value->kind == VALUE_FUNCTION) return ((const Function *)value)->is_intrinsic;
  const CompoundConstant *compound = as_any_compound(value);
  return compound && compound->names_intrinsic;
}

static void *create_compound(Arena *arena, const void *key) {
  // Folding can put an expression that is as deep as the reader allows into an aggregate that is as deep again.
  enum { MAX_DEPTH = 2 * MAX_TYPE_DEPTH + 1 };
  CompoundConstant *constant = arena_copy(arena, key, sizeof *constant);
  uint32_t depth = 1;
  uint64_t size = 1;
  constant->names_intrinsic = false;
  for (uint32_t i = 0; i < constant->count; i++) {
    depth = MAX(depth, const_depth(constant->parts[i]) + 1);
    size += const_size(constant->parts[i]);
    constant->names_intrinsic |= const_names_intrinsic(constant->parts[i]);
  }
  constant->size = (uint32_t)MIN(size, UINT32_MAX);
  if (depth > MAX_DEPTH) fail(ERROR_INPUT, "constants nest deeper than the limit of %d", MAX_TYPE_DEPTH);
  constant->depth = (uint16_t)depth;
  constant->parts = arena_copy(arena, constant->parts, constant->count * sizeof(Value *));
  if (constant->spelling.length) constant->spelling = arena_copy_text(arena, constant->spelling);
  return constant;
}

Value *const_compound(const CompoundConstant *model) {
  uint64_t hash = hash_pointer(hash_text(model->spelling) + model->operation, model->source_type);
  for (uint32_t i = 0; i < model->count; i++) hash = hash_pointer(hash, model->parts[i]);
  return intern_constant(&model->value, hash, compound_matches, create_compound);
}

static Value *from_parts(ValueKind kind, const Type *type, Value *const *parts, uint64_t count) {
  return const_compound(
      &(CompoundConstant){.value = {.kind = kind, .type = type}, .count = (uint32_t)count, .parts = parts});
}

Value *const_splat(const Type *vector, Value *lane) {
  if (is_undef_or_poison(lane)) return is_poison(lane) ? vector->poison : vector->undef;
  return from_parts(VALUE_SPLAT, vector, &lane, 1);
}

bool type_is_data_element(const Type *element) {
  if (type_is_int(element)) return element->bits >= 8 && element->bits <= 64 && is_power_of_two(element->bits);
  return element->kind == TYPE_FLOAT || element->kind == TYPE_DOUBLE;
}

// DataConstant and InlineAsm are both a value and one text.
static bool text_constant_matches(const void *object, const void *key) {
  return same_header(object, key) &&
         text_equal(((const DataConstant *)object)->bytes, ((const DataConstant *)key)->bytes);
}

static void *create_text_constant(Arena *arena, const void *key) {
  DataConstant *constant = arena_copy(arena, key, sizeof *constant);
  constant->bytes = arena_copy_text(arena, constant->bytes);
  return constant;
}

static Value *text_constant(ValueKind kind, const Type *type, Text text) {
  _Static_assert(offsetof(DataConstant, bytes) == offsetof(InlineAsm, spelling), "they share one constructor");
  DataConstant key = {.value = {.kind = kind, .type = type}, .bytes = text};
  return intern_constant(&key.value, hash_text(text), text_constant_matches, create_text_constant);
}

Value *const_inline_asm(Module *module, Text spelling) {
  return text_constant(VALUE_INLINE_ASM, module->pointer_type, spelling);
}

Value *const_data(const Type *array, Text bytes) {
  for (size_t i = 0; i < bytes.length; i++)
    if (bytes.bytes[i]) return text_constant(VALUE_DATA, array, bytes);
  return const_zero(array);
}

static Value *pack_data(const Type *array, Value *const *parts) {
  uint64_t size = array->element->store_size;
  char small[256];
  // The reader packs large arrays itself, so the shared arena seldom pays for this copy.
  char *bytes =
      array->count * size <= sizeof small ? small : shared_arena_alloc(&array->module->shared, array->count * size);
  for (uint64_t i = 0; i < array->count * size; i++) bytes[i] = (char)(const_bits(parts[i / size]) >> (i % size * 8));
  return const_data(array, (Text){bytes, array->count * size});
}

Value *const_aggregate(const Type *type, Value *const *parts) {
  bool all_same = true, all_zero = true, all_undef = true, all_poison = true, all_scalars = true;
  for (uint64_t i = 0; i < type->count; i++) {
    all_same &= parts[i] == parts[0];
    all_zero &= is_zero(parts[i]);
    all_undef &= parts[i]->kind == VALUE_UNDEF;
    all_poison &= is_poison(parts[i]);
    all_scalars &= parts[i]->kind == VALUE_INT || parts[i]->kind == VALUE_FLOAT;
  }
  if (all_zero) return const_zero(type);
  if (all_undef || all_poison) return all_undef ? type->undef : type->poison;
  if (type_is_vector(type) && all_same) return const_splat(type, parts[0]);
  if (type->kind == TYPE_ARRAY && all_scalars && type_is_data_element(type->element)) return pack_data(type, parts);
  return from_parts(VALUE_AGGREGATE, type, parts, type->count);
}

static bool block_address_matches(const void *object, const void *key) {
  const BlockAddress *a = object, *b = key;
  return same_header(a, b) && a->function == b->function && text_equal(a->label, b->label);
}

static void *create_block_address(Arena *arena, const void *key) {
  BlockAddress *address = arena_copy(arena, key, sizeof *address);
  address->label = arena_copy_text(arena, address->label);
  return address;
}

BlockAddress *const_block_address(Function *function, Text label) {
  BlockAddress key = {
      .value = {.kind = VALUE_BLOCK_ADDRESS, .type = function->type}, .function = function, .label = label};
  return (BlockAddress *)intern_constant(&key.value, hash_pointer(hash_text(label), function), block_address_matches,
                                         create_block_address);
}

static Value *data_element(const DataConstant *data, uint64_t index) {
  const Type *element = data->type->element;
  const unsigned char *bytes = (const unsigned char *)data->bytes.bytes + index * element->store_size;
  uint64_t bits = 0;
  for (uint64_t i = element->store_size; i-- > 0;) bits = bits << 8 | bytes[i];
  return scalar(type_is_int(element) ? VALUE_INT : VALUE_FLOAT, element, bits);
}

Value *const_part(const Value *constant, uint64_t index) {
  const Type *type = constant->type;
  if (!(type_is_vector(type) || type_is_aggregate(type)) || index >= type->count) return NULL;
  switch (constant->kind) {
  case VALUE_UNDEF: return type_part(type, index)->undef;
  case VALUE_POISON: return type_part(type, index)->poison;
  case VALUE_ZERO: return const_zero(type_part(type, index));
  case VALUE_SPLAT: return strip_splat(constant);
  case VALUE_AGGREGATE: return ((const CompoundConstant *)constant)->parts[index];
  case VALUE_DATA: return data_element((const DataConstant *)constant, index);
  default: return NULL;
  }
}
