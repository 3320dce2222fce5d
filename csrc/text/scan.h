// Searches text sixteen bytes at a time. Each search stops at a NUL, and may read SOURCE_PADDING bytes past it.
#pragma once

#include "support/base.h"

#ifdef __SSE2__
#include <emmintrin.h>
#endif

// For what is small once its constant arguments are known, which a compiler cannot tell beforehand.
#define ALWAYS_INLINE static inline __attribute__((always_inline))

// For a rare path, whose registers and stack its caller should not pay for.
#define NEVER_INLINE static __attribute__((noinline))

enum { SOURCE_PADDING = 64, LANE_COUNT = 16 };

typedef uint8_t Lanes __attribute__((vector_size(LANE_COUNT)));
typedef int8_t LaneTruths __attribute__((vector_size(LANE_COUNT)));

static inline Lanes load_lanes(const char *at) {
  Lanes lanes;
  memcpy(&lanes, at, sizeof lanes);
  return lanes;
}

// Of 1, 2, 4 or 8 bytes.
ALWAYS_INLINE uint64_t load_word(const char *at, size_t size) {
  union {
    uint16_t two;
    uint32_t four;
    uint64_t eight;
  } word;
  if (size == 1) return (uint8_t)*at;
  memcpy(&word, at, size);
  return size == 2 ? word.two : size == 4 ? word.four : word.eight;
}

// Bit i is set if lane i is true.
static inline uint32_t lane_mask(LaneTruths truths) {
#ifdef __SSE2__
  return (uint32_t)_mm_movemask_epi8((__m128i)truths);
#else
  uint32_t mask = 0;
  for (uint32_t lane = 0; lane < LANE_COUNT; lane++) mask |= (uint32_t)(truths[lane] & 1) << lane;
  return mask;
#endif
}

static inline Text text_between(const char *start, const char *end) { return (Text){start, (size_t)(end - start)}; }

static inline bool is_digit(char byte) { return (uint8_t)(byte - '0') < 10; }
static inline bool is_letter(char byte) { return (uint8_t)((byte | 0x20) - 'a') < 26; }

// Past the bytes that a name may have without quotes: letters, digits and "-._$".
ALWAYS_INLINE const char *scan_name(const char *at) {
  for (;; at += LANE_COUNT) {
    Lanes bytes = load_lanes(at);
    LaneTruths letters = (Lanes)((bytes | 0x20) - 'a') < 26;
    LaneTruths digits_and_marks = ((Lanes)(bytes - '-') < 13) & (bytes != '/');
    uint32_t others = lane_mask(letters | digits_and_marks | (bytes == '_') | (bytes == '$')) ^ 0xffff;
    if (others) return at + __builtin_ctz(others);
  }
}

ALWAYS_INLINE const char *scan_blanks(const char *at) {
  for (;; at += LANE_COUNT) {
    Lanes bytes = load_lanes(at);
    uint32_t others = lane_mask((bytes == ' ') | (bytes == '\n') | (bytes == '\t') | (bytes == '\r')) ^ 0xffff;
    if (others) return at + __builtin_ctz(others);
  }
}

ALWAYS_INLINE const char *scan_to_either(const char *at, uint8_t one, uint8_t other) {
  for (;; at += LANE_COUNT) {
    Lanes bytes = load_lanes(at);
    uint32_t found = lane_mask((bytes == one) | (bytes == other) | (bytes == 0));
    if (found) return at + __builtin_ctz(found);
  }
}

// To either bracket, to what may start a string or a comment, or to the "ka" that "blockaddress" has.
ALWAYS_INLINE const char *scan_to_bracket(const char *at, uint8_t open, uint8_t close) {
  for (;; at += LANE_COUNT) {
    Lanes bytes = load_lanes(at);
    LaneTruths hiding = (bytes == '"') | (bytes == ';') | (bytes == '/');
    LaneTruths in_word = (bytes == 'k') & (load_lanes(at + 1) == 'a');
    uint32_t found = lane_mask((bytes == open) | (bytes == close) | hiding | in_word | (bytes == 0));
    if (found) return at + __builtin_ctz(found);
  }
}
