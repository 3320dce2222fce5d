// Constants are immutable and interned in their module, and any thread may make one. Each value has one form, so
// integers, floats and aggregates of them are equal exactly when their pointers are. VALUE_SPELLED is the exception.
//
//   VALUE_INT, VALUE_FLOAT   a scalar of up to 128 bits
//   VALUE_NULL               the null pointer
//   VALUE_UNDEF, _POISON     any type, also an aggregate or vector made of nothing else
//   VALUE_SPLAT              a vector whose lanes are all alike, zeros included
//   VALUE_ZERO               a struct or array of zeros, a target type's zeroinitializer, the token "none"
//   VALUE_DATA               any other array of i8, i16, i32, i64, float or double without undef or expressions
//   VALUE_AGGREGATE          any other struct, array or vector
//   VALUE_SPELLED            what is carried as text: integers over 128 bits, ptrauth, no_cfi, dso_local_equivalent
#pragma once

#include "ir/value.h"
#include "support/bits.h"

// VALUE_INT and VALUE_FLOAT.
typedef struct ScalarConstant {
  IS_A_VALUE;
  uint128 bits; // Zero-extended.
} ScalarConstant;

// VALUE_SPLAT (one part), VALUE_AGGREGATE, VALUE_EXPRESSION and VALUE_SPELLED.
typedef struct CompoundConstant {
  IS_A_VALUE;           // An expression's flags are in `flags`.
  Opcode operation;     // Of an expression.
  Predicate predicate;  // Of a comparison, which LLVM allowed until 18.
  uint16_t depth;       // 1 more than its deepest part's.
  bool names_intrinsic; // In any part, however deep.
  uint32_t count;
  uint32_t size;           // See `const_size`.
  const Type *source_type; // Of a getelementptr.
  Text spelling; // A getelementptr's inrange, if any. A spelled constant's digits, or the word before its parts.
  Value *const *parts;
} CompoundConstant;

// VALUE_DATA. Elements are little-endian whatever the target.
typedef struct DataConstant {
  IS_A_VALUE;
  Text bytes;
} DataConstant;

typedef struct BlockAddress {
  IS_A_VALUE;
  Function *function;
  Text label;   // As spelled in the input, such as "%5"; it identifies the constant.
  Block *block; // Set once the function has been read. That block has `is_address_taken`.
} BlockAddress;

// Of type ptr; only ever a callee.
typedef struct InlineAsm {
  IS_A_VALUE;
  Text spelling; // From "asm" to the end of the constraints.
} InlineAsm;

// `type` is an integer or a vector of them, which gives a splat. `bits` is truncated or zero-extended.
Value *const_int(const Type *type, uint128 bits);
// Likewise, sign-extended.
Value *const_signed(const Type *type, int128 number);
Value *const_bool(Module *module, bool truth);
Value *const_i32(Module *module, uint32_t number);
// `type` is a float or a vector of them.
Value *const_float_bits(const Type *type, uint128 bits);
// The zero of any first-class type.
Value *const_zero(const Type *type);
Value *const_splat(const Type *vector, Value *lane);
// A struct, array or fixed vector, from `type->count` constants.
Value *const_aggregate(const Type *type, Value *const *parts);
// Whether an array of this element can be VALUE_DATA, and such an array from its bytes.
bool type_is_data_element(const Type *element);
Value *const_data(const Type *array, Text bytes);
// An expression or spelled constant equal to `model`, unfolded and unchecked.
Value *const_compound(const CompoundConstant *model);
BlockAddress *const_block_address(Function *function, Text label);
Value *const_inline_asm(Module *module, Text spelling);

// Part `index` of a constant struct, array or vector. NULL if out of range or unknown, as in an expression.
Value *const_part(const Value *constant, uint64_t index);

static inline CompoundConstant *as_compound(const Value *value, ValueKind kind) {
  return value->kind == kind ? (CompoundConstant *)value : NULL;
}

static inline const CompoundConstant *as_any_compound(const Value *value) {
  bool has_parts = value->kind == VALUE_SPLAT || value->kind == VALUE_AGGREGATE || value->kind == VALUE_EXPRESSION ||
                   value->kind == VALUE_SPELLED;
  return has_parts ? (const CompoundConstant *)value : NULL;
}

static inline uint32_t const_depth(const Value *value) {
  const CompoundConstant *compound = as_any_compound(value);
  return compound ? compound->depth : 0;
}

// How many scalars and groups its text has, up to UINT32_MAX. A part is written out wherever it occurs, so this can
// double with each level of a constant that takes little memory.
uint32_t const_size(const Value *value);
// Takes any value. LLVM allows an intrinsic only as a callee.
bool const_names_intrinsic(const Value *value);

// The lane of a splat; any other value as it is.
static inline Value *strip_splat(const Value *value) {
  return value->kind == VALUE_SPLAT ? ((const CompoundConstant *)value)->parts[0] : (Value *)value;
}

// Of VALUE_INT or VALUE_FLOAT.
static inline uint128 const_bits(const Value *scalar) { return ((const ScalarConstant *)scalar)->bits; }
static inline int128 const_signed_value(const Value *integer) {
  return sign_extend(const_bits(integer), (uint32_t)integer->type->bits);
}

// These take any value, and match a scalar or a splat.
static inline bool match_int(const Value *value, uint128 *bits) {
  value = strip_splat(value);
  if (value->kind != VALUE_INT) return false;
  *bits = const_bits(value);
  return true;
}

static inline bool is_int(const Value *value, int128 number) {
  uint128 bits;
  return match_int(value, &bits) && bits == ((uint128)number & low_bits(type_width(value->type)));
}

// Whether a value is a constant whose bits are all zero.
bool is_zero(const Value *value);
