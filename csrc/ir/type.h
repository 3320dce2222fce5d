// Types are immutable and interned in their module: equal types are one pointer. Any thread may make one.
#pragma once

#include "ir/forward.h"

enum {
  MAX_INT_WIDTH = 1 << 23,
  MAX_TYPE_DEPTH = 1000, // Bounds every recursion over a type or an aggregate constant.
  MAX_ADDRESS_SPACE = (1 << 24) - 1,
  MAX_ALIGN_LOG2 = 32,
};

// The types without parameters: identifier, spelling, bits.
#define SIMPLE_TYPES(X) \
  X(VOID, "void", 0) \
  X(LABEL, "label", 0) \
  X(METADATA, "metadata", 0) \
  X(TOKEN, "token", 0) \
  X(X86_MMX, "x86_mmx", 64) \
  X(X86_AMX, "x86_amx", 8192) \
  X(HALF, "half", 16) \
  X(BFLOAT, "bfloat", 16) \
  X(FLOAT, "float", 32) \
  X(DOUBLE, "double", 64) \
  X(X86_FP80, "x86_fp80", 80) \
  X(FP128, "fp128", 128) \
  X(PPC_FP128, "ppc_fp128", 128)

typedef enum __attribute__((packed)) TypeKind {
#define X(identifier, spelling, bits) TYPE_##identifier,
  SIMPLE_TYPES(X)
#undef X
      TYPE_INT,
  TYPE_POINTER,
  TYPE_VECTOR,
  TYPE_ARRAY,
  TYPE_STRUCT,
  TYPE_FUNCTION,
  TYPE_TARGET,
} TypeKind;

struct Type {
  TypeKind kind;
  bool is_packed, is_vararg;
  bool is_named;        // An identified struct, such as %T or %3.
  bool is_opaque;       // A named struct without a body.
  bool is_scalable;     // A scalable vector, or an aggregate that holds one.
  bool is_sized;        // It can be in memory.
  bool has_fixed_size;  // Sized, and the sizes and offsets below are exact. Test this before using them.
  bool is_non_integral; // Of a pointer.
  uint8_t align_log2, preferred_align_log2;
  uint16_t depth;
  uint32_t address_space, index_bits; // Of a pointer.
  uint64_t bits;                      // Of an integer, float or pointer; of all lanes of a vector; 0 for aggregates.
  uint64_t count;                     // Lanes, elements, members or parameters.
  const Type *scalar;                 // A vector's element; otherwise the type itself.
  const Type *element;                // A vector's or array's element; a function's result.
  const Type *stand_in;               // What a target type is aligned like.
  const Type *const *members;         // A struct's members; a function's parameters.
  const uint64_t *offsets;            // Of a struct's members, in bytes.
  uint64_t store_size;                // Bytes that a store may write.
  uint64_t alloc_size;                // Bytes between elements of an array.
  Text spelling;
  Module *module;
  Value *undef, *poison;
  Type *next; // In the module's list of all types.
};

// These fail with ERROR_INPUT on a type that LLVM forbids or that is past a limit.
const Type *type_simple(Module *module, TypeKind kind);
const Type *type_int(Module *module, uint64_t bits);
const Type *type_pointer(Module *module, uint64_t address_space);
const Type *type_vector(const Type *element, uint64_t lanes, bool is_scalable);
const Type *type_array(const Type *element, uint64_t count);
const Type *type_struct(Module *module, const Type *const *members, uint32_t count, bool is_packed);
const Type *type_function(const Type *result, const Type *const *parameters, uint32_t count, bool is_vararg);
// `spelling` is the whole of `target("name", ...)`, spaced as LLVM prints it.
const Type *type_target(Text spelling, const Type *stand_in);

// The identified struct of that spelling ("%T", "%3"), made opaque on first mention. Not for workers.
Type *type_named(Module *module, Text spelling);
const Type *type_find_named(Module *module, Text spelling);
// After giving bodies, call `types_lay_out` before using any size.
void type_set_body(Type *named, const Type *const *members, uint32_t count, bool is_packed);
// Recomputes every size. Returns NULL, or a struct that contains itself or nests too deeply.
const Type *types_lay_out(Module *module);

static inline bool type_is_void(const Type *type) { return type->kind == TYPE_VOID; }
static inline bool type_is_int(const Type *type) { return type->kind == TYPE_INT; }
static inline bool type_is_bool(const Type *type) { return type->kind == TYPE_INT && type->bits == 1; }
static inline bool type_is_float(const Type *type) { return type->kind >= TYPE_HALF && type->kind <= TYPE_PPC_FP128; }
static inline bool type_is_pointer(const Type *type) { return type->kind == TYPE_POINTER; }
static inline bool type_is_vector(const Type *type) { return type->kind == TYPE_VECTOR; }
static inline bool type_is_fixed_vector(const Type *type) { return type_is_vector(type) && !type->is_scalable; }
static inline bool type_is_aggregate(const Type *type) { return type->kind == TYPE_ARRAY || type->kind == TYPE_STRUCT; }

// An integer, float or pointer, or a vector of them.
static inline bool type_is_single_value(const Type *type) {
  return type->kind >= TYPE_HALF && type->kind <= TYPE_VECTOR;
}

// The width of a scalar, or of one lane.
static inline uint32_t type_width(const Type *type) { return (uint32_t)type->scalar->bits; }

// Part `index` of a struct, array or vector.
static inline const Type *type_part(const Type *type, uint64_t index) {
  return type->kind == TYPE_STRUCT ? type->members[index] : type->element;
}

// Of a struct or array of fixed size.
static inline uint64_t type_part_offset(const Type *type, uint64_t index) {
  return type->kind == TYPE_STRUCT ? type->offsets[index] : index * type->element->alloc_size;
}

// The last member of a non-empty struct of fixed size that starts at or before `offset`.
uint32_t type_member_at(const Type *type, uint64_t offset);
// Likewise for the elements of an array or vector, where the answer may be past the end.
static inline uint64_t type_part_at(const Type *type, uint64_t offset) {
  return type->kind == TYPE_STRUCT ? type_member_at(type, offset) : offset / MAX(type->element->alloc_size, 1U);
}
static inline bool type_is_whole_bytes(const Type *type) { return type->bits == 8 * type->store_size; }

// `scalar`, or a vector of it if `shape` is a vector.
const Type *type_with_scalar(const Type *shape, const Type *scalar);
// The result of comparing two values of this type.
const Type *type_of_comparison(const Type *type);
// The integer (or vector) in which offsets from this pointer (or vector) are computed.
const Type *type_of_index(const Type *pointer);
// Both scalars, or vectors of equal length.
bool types_have_same_lanes(const Type *a, const Type *b);
