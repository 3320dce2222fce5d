#include "ir/type.h"

#include <inttypes.h>

#include "ir/module.h"
#include "ir/type_layout.h"
#include "support/hash.h"

// Each level of nesting repeats the spelling within it, and a script can double it.
enum { MAX_TYPE_TEXT_MIB = 128 };

static const struct {
  const char *spelling;
  uint32_t bits;
} simple_types[] = {
#define X(identifier, spelling, bits) {spelling, bits},
    SIMPLE_TYPES(X)
#undef X
};

// A key is a Type with only its identity filled in. Named and target types are identified by their spelling.
static bool is_spelled(const Type *type) { return type->is_named || type->kind == TYPE_TARGET; }

static uint64_t hash_type(const Type *key) {
  if (is_spelled(key)) return hash_text(key->spelling);
  uint64_t hash = hash_pointer(hash_mix(key->kind, key->bits + key->count + key->address_space), key->element);
  for (uint64_t i = 0; key->members && i < key->count; i++) hash = hash_pointer(hash, key->members[i]);
  return hash;
}

static bool type_matches(const void *object, const void *wanted) {
  const Type *type = object, *key = wanted;
  if (type->kind != key->kind || type->is_named != key->is_named) return false;
  if (is_spelled(key)) return text_equal(type->spelling, key->spelling);
  if (key->kind == TYPE_INT) return type->bits == key->bits;
  if (key->kind == TYPE_VECTOR && type->is_scalable != key->is_scalable) return false;
  return type->address_space == key->address_space && type->count == key->count && type->element == key->element &&
         type->is_packed == key->is_packed && type->is_vararg == key->is_vararg &&
         (!key->members || !key->count || memcmp(type->members, key->members, key->count * sizeof(Type *)) == 0);
}

static void count_spelling(const Type *type) {
  size_t size = type->module->type_text_size + (type->element ? type->element->spelling.length : 0);
  for (uint64_t i = 0; type->members && i < type->count; i++) size += type->members[i]->spelling.length + 2;
  if (size > (size_t)MAX_TYPE_TEXT_MIB << 20)
    fail(ERROR_INPUT, "the module's types are longer than the limit of %d MiB of text", MAX_TYPE_TEXT_MIB);
  type->module->type_text_size = size;
}

static Text spell_list(Arena *arena, Text head, Text open, const Type *type, Text close) {
  size_t length = head.length + open.length + close.length;
  for (uint64_t i = 0; i < type->count; i++) length += type->members[i]->spelling.length + 2;
  char *start = arena_alloc(arena, length + 1);
  char *out = text_put(text_put(start, head), open);
  for (uint64_t i = 0; i < type->count; i++)
    out = text_put(text_put(out, i ? TEXT(", ") : TEXT("")), type->members[i]->spelling);
  out = text_put(out, close);
  *out = '\0';
  return (Text){start, (size_t)(out - start)};
}

static Text spell(Arena *arena, const Type *type) {
  if (is_spelled(type)) return arena_copy_text(arena, type->spelling);
  Text element = type->element ? type->element->spelling : TEXT("");
  switch (type->kind) {
  case TYPE_INT: return arena_format(arena, "i%" PRIu64, type->bits);
  case TYPE_POINTER:
    return type->address_space ? arena_format(arena, "ptr addrspace(%u)", type->address_space) : TEXT("ptr");
  case TYPE_VECTOR:
    return arena_format(arena, "<%s%" PRIu64 " x %s>", type->is_scalable ? "vscale x " : "", type->count,
                        element.bytes);
  case TYPE_ARRAY: return arena_format(arena, "[%" PRIu64 " x %s]", type->count, element.bytes);
  case TYPE_STRUCT:
    if (type->count == 0) return type->is_packed ? TEXT("<{}>") : TEXT("{}");
    return type->is_packed ? spell_list(arena, TEXT("<"), TEXT("{ "), type, TEXT(" }>"))
                           : spell_list(arena, TEXT(""), TEXT("{ "), type, TEXT(" }"));
  case TYPE_FUNCTION:
    return spell_list(arena, element, TEXT(" ("), type,
                      text_of(!type->is_vararg ? ")"
                              : type->count    ? ", ...)"
                                               : "...)"));
  default: return text_of(simple_types[type->kind].spelling);
  }
}

static void copy_members(Arena *arena, Type *type, const Type *const *members, uint64_t count) {
  const Type *const *copy = arena_copy(arena, members, count * sizeof(Type *));
  if (type->kind == TYPE_STRUCT) type->offsets = NEW_ARRAY(arena, uint64_t, count);
  type->members = copy;
  type->count = count;
}

static Value *create_placeholder(Arena *arena, ValueKind kind, const Type *type) {
  Value *value = NEW(arena, Value);
  value->kind = kind;
  value->type = type;
  return value;
}

static void *create_type(Arena *arena, const void *key) {
  Type *type = arena_copy(arena, key, sizeof *type);
  Module *module = type->module;
  if (type->kind == TYPE_STRUCT || type->kind == TYPE_FUNCTION) copy_members(arena, type, type->members, type->count);
  type->scalar = type_is_vector(type) ? type->element : type;
  type_lay_out(type);
  if (type->depth > MAX_TYPE_DEPTH) fail(ERROR_INPUT, "types nest deeper than the limit of %d", MAX_TYPE_DEPTH);
  count_spelling(type);
  type->spelling = spell(arena, type);
  type->undef = create_placeholder(arena, VALUE_UNDEF, type);
  type->poison = create_placeholder(arena, VALUE_POISON, type);
  if (type->is_named) PUSH(arena, &module->named_types, type);
  type->next = module->all_types;
  module->all_types = type;
  return type;
}

static Type *intern_type(const Type *key) {
  return intern(&key->module->shared, &key->module->types, hash_type(key), type_matches, create_type, key);
}

const Type *type_simple(Module *module, TypeKind kind) {
  if (module->simple_types[kind]) return module->simple_types[kind];
  return intern_type(&(Type){.kind = kind, .module = module, .bits = simple_types[kind].bits});
}

const Type *type_int(Module *module, uint64_t bits) {
  if (bits <= CACHED_INT_WIDTHS && module->int_types[bits]) return module->int_types[bits];
  if (bits == 0 || bits > MAX_INT_WIDTH) fail(ERROR_INPUT, "an integer type has from 1 to %d bits", MAX_INT_WIDTH);
  return intern_type(&(Type){.kind = TYPE_INT, .module = module, .bits = bits});
}

const Type *type_pointer(Module *module, uint64_t address_space) {
  if (address_space == 0 && module->pointer_type) return module->pointer_type;
  if (address_space > MAX_ADDRESS_SPACE) fail(ERROR_INPUT, "an address space is at most %d", MAX_ADDRESS_SPACE);
  return intern_type(&(Type){.kind = TYPE_POINTER, .module = module, .address_space = (uint32_t)address_space});
}

const Type *type_vector(const Type *element, uint64_t lanes, bool is_scalable) {
  if (lanes == 0 || lanes > UINT32_MAX) fail(ERROR_INPUT, "a vector has from 1 to %u lanes", UINT32_MAX);
  if (type_is_vector(element) || !(type_is_single_value(element) || element->kind == TYPE_TARGET))
    fail(ERROR_INPUT, "a vector cannot hold %.*s", TEXT_ARGS(element->spelling));
  return intern_type(&(Type){
      .kind = TYPE_VECTOR, .module = element->module, .element = element, .count = lanes, .is_scalable = is_scalable});
}

static void check_can_be_part(const Type *part, const char *whole) {
  if (part->kind <= TYPE_TOKEN || part->kind == TYPE_FUNCTION)
    fail(ERROR_INPUT, "%s cannot hold %.*s", whole, TEXT_ARGS(part->spelling));
}

const Type *type_array(const Type *element, uint64_t count) {
  check_can_be_part(element, "an array");
  if (element->kind == TYPE_X86_AMX) fail(ERROR_INPUT, "an array cannot hold x86_amx");
  return intern_type(&(Type){.kind = TYPE_ARRAY, .module = element->module, .element = element, .count = count});
}

const Type *type_struct(Module *module, const Type *const *members, uint32_t count, bool is_packed) {
  for (uint32_t i = 0; i < count; i++) check_can_be_part(members[i], "a struct");
  return intern_type(
      &(Type){.kind = TYPE_STRUCT, .module = module, .members = members, .count = count, .is_packed = is_packed});
}

const Type *type_function(const Type *result, const Type *const *parameters, uint32_t count, bool is_vararg) {
  if (result->kind == TYPE_FUNCTION || result->kind == TYPE_LABEL || result->kind == TYPE_METADATA)
    fail(ERROR_INPUT, "a function cannot return %.*s", TEXT_ARGS(result->spelling));
  for (uint32_t i = 0; i < count; i++)
    if (type_is_void(parameters[i]) || parameters[i]->kind == TYPE_FUNCTION || parameters[i]->kind == TYPE_LABEL)
      fail(ERROR_INPUT, "a function cannot take %.*s", TEXT_ARGS(parameters[i]->spelling));
  return intern_type(&(Type){.kind = TYPE_FUNCTION,
                             .module = result->module,
                             .element = result,
                             .members = parameters,
                             .count = count,
                             .is_vararg = is_vararg});
}

const Type *type_target(Text spelling, const Type *stand_in) {
  return intern_type(
      &(Type){.kind = TYPE_TARGET, .module = stand_in->module, .spelling = spelling, .stand_in = stand_in});
}

Type *type_named(Module *module, Text spelling) {
  return intern_type(
      &(Type){.kind = TYPE_STRUCT, .module = module, .is_named = true, .is_opaque = true, .spelling = spelling});
}

const Type *type_find_named(Module *module, Text spelling) {
  Type key = {.kind = TYPE_STRUCT, .is_named = true, .spelling = spelling};
  return intern_find(&module->types, hash_type(&key), type_matches, &key);
}

void type_set_body(Type *named, const Type *const *members, uint32_t count, bool is_packed) {
  for (uint32_t i = 0; i < count; i++) check_can_be_part(members[i], "a struct");
  copy_members(module_arena(named->module), named, members, count);
  named->is_packed = is_packed;
  named->is_opaque = false;
}

const Type *type_with_scalar(const Type *shape, const Type *scalar) {
  return type_is_vector(shape) ? type_vector(scalar, shape->count, shape->is_scalable) : scalar;
}

const Type *type_of_comparison(const Type *type) { return type_with_scalar(type, type->module->bool_type); }

const Type *type_of_index(const Type *pointer) {
  return type_with_scalar(pointer, type_int(pointer->module, pointer->scalar->index_bits));
}

bool types_have_same_lanes(const Type *a, const Type *b) {
  if (!type_is_vector(a) || !type_is_vector(b)) return type_is_vector(a) == type_is_vector(b);
  return a->count == b->count && a->is_scalable == b->is_scalable;
}
