// What is known of the bits of an integer or a pointer. A fact holds in every lane that is not poison, and for every
// choice of an undef. Each query looks a bounded distance, keeps no state and allocates nothing.
//
// `at` may be NULL. Otherwise the answer holds wherever control reaches that instruction, by the assumes and branches
// that dominate it; other blocks count only while the dominators are current.
#pragma once

#include "ir/constant.h"
#include "ir/function.h"

// No bit is in both sets, or at or above `width`. Of a type that is not tracked nothing is known, and `width` is 128.
typedef struct KnownBits {
  uint128 zero, one;
  uint32_t width;
} KnownBits;

// Integers of up to 128 bits, pointers, and vectors of them.
static inline bool type_is_tracked(const Type *type) {
  return (type_is_int(type->scalar) || type_is_pointer(type->scalar)) && type->scalar->bits <= MAX_FOLDED_WIDTH;
}

KnownBits known_bits(const Value *value, const Inst *at);
// For a caller that has itself walked `spent` operands down to this value, which is tracked.
KnownBits known_bits_nearby(const Value *value, const Inst *at, uint32_t spent);
// How many of the top bits are equal: at least 1.
uint32_t known_sign_bits(const Value *value, const Inst *at);

// Of a pointer, whether it is not null.
bool is_known_non_zero(const Value *value, const Inst *at);
bool is_known_non_negative(const Value *value, const Inst *at);
// Whether exactly one bit is set, or with `or_zero` at most one.
bool is_known_power_of_two(const Value *value, bool or_zero, const Inst *at);
// These take two values of one type.
bool are_known_unequal(const Value *a, const Value *b, const Inst *at);
bool have_no_common_bits(const Value *a, const Value *b, const Inst *at);

static inline KnownBits known_nothing(uint32_t width) { return (KnownBits){0, 0, width}; }
static inline KnownBits known_constant(uint128 bits, uint32_t width) {
  return (KnownBits){~bits & low_bits(width), bits & low_bits(width), width};
}
// What is true of both.
static inline KnownBits known_common(KnownBits a, KnownBits b) {
  return (KnownBits){a.zero & b.zero, a.one & b.one, a.width};
}
// Two sets of facts about one value. They disagree only about poison or in dead code, where either may stand.
static inline KnownBits known_both(KnownBits a, KnownBits b) {
  return (KnownBits){a.zero | (b.zero & ~a.one), a.one | (b.one & ~a.zero), a.width};
}

static inline bool known_is_constant(KnownBits known) { return (known.zero | known.one) == low_bits(known.width); }
static inline bool known_non_negative(KnownBits known) { return known.zero & sign_bit(known.width); }
static inline bool known_negative(KnownBits known) { return known.one & sign_bit(known.width); }
// The bits that may be set, which is also the unsigned maximum. The minimum is `one`.
static inline uint128 known_possible(KnownBits known) { return ~known.zero & low_bits(known.width); }
static inline uint32_t known_leading_zeros(KnownBits known) {
  return leading_zeros(known_possible(known), known.width);
}
static inline uint32_t known_leading_ones(KnownBits known) {
  return leading_zeros(~known.one & low_bits(known.width), known.width);
}
static inline uint32_t known_trailing_zeros(KnownBits known) {
  return trailing_zeros(known_possible(known), known.width);
}
