// Integers of 1 to 128 bits, held zero-extended, and sets of small numbers.
#pragma once

#include "support/base.h"

enum { MAX_FOLDED_WIDTH = 128 };

static inline uint128 low_bits(uint32_t count) { return count >= 128 ? ~(uint128)0 : ((uint128)1 << count) - 1; }

static inline uint128 sign_bit(uint32_t width) { return (uint128)1 << (width - 1); }

static inline int128 sign_extend(uint128 bits, uint32_t width) {
  return (int128)(bits << (128 - width)) >> (128 - width);
}

static inline bool is_power_of_two(uint128 bits) { return bits && !(bits & (bits - 1)); }

static inline uint32_t count_ones(uint128 bits) {
  return (uint32_t)(__builtin_popcountll((uint64_t)bits) + __builtin_popcountll((uint64_t)(bits >> 64)));
}

// The position of the highest set bit plus one; 0 for 0.
static inline uint32_t bit_length(uint128 bits) {
  uint64_t high = (uint64_t)(bits >> 64);
  if (high) return 128 - (uint32_t)__builtin_clzll(high);
  return bits ? 64 - (uint32_t)__builtin_clzll((uint64_t)bits) : 0;
}

static inline uint32_t leading_zeros(uint128 bits, uint32_t width) { return width - bit_length(bits); }

static inline uint32_t trailing_zeros(uint128 bits, uint32_t width) {
  if ((uint64_t)bits) return (uint32_t)__builtin_ctzll((uint64_t)bits);
  return bits ? 64 + (uint32_t)__builtin_ctzll((uint64_t)(bits >> 64)) : width;
}

static inline uint64_t align_up(uint64_t size, uint64_t alignment) { return (size + alignment - 1) & ~(alignment - 1); }

// The alignment of an address that lies `offset` bytes from one of the given alignment.
static inline uint8_t align_log2_at_offset(uint8_t align_log2, uint64_t offset) {
  return (uint8_t)MIN(align_log2, trailing_zeros(offset, 64));
}

static inline size_t bitset_words(size_t limit) { return (limit + 63) / 64; }

static inline bool bitset_has(const uint64_t *set, size_t member) { return set[member / 64] >> (member % 64) & 1; }

static inline void bitset_add(uint64_t *set, size_t member) { set[member / 64] |= (uint64_t)1 << (member % 64); }

static inline void bitset_remove(uint64_t *set, size_t member) { set[member / 64] &= ~((uint64_t)1 << (member % 64)); }
