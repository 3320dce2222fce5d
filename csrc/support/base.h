// The vocabulary of every other file: wide integers, borrowed text and a few macros.
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

// Arenas align to eight bytes, so these must not ask for sixteen.
__extension__ typedef unsigned __int128 uint128 __attribute__((aligned(8)));
__extension__ typedef __int128 int128 __attribute__((aligned(8)));

// For a function that only prefetches. gcc takes a call to one for dead code, unless it is inlined first.
#define PREFETCHER static inline __attribute__((always_inline))

#define LIKELY(condition) __builtin_expect(!!(condition), 1)
#define UNLIKELY(condition) __builtin_expect(!!(condition), 0)
#define PRINTF_LIKE(format_at, first_at) __attribute__((format(printf, format_at, first_at)))
#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))
#define MIN(a, b) ((a) < (b) ? (a) : (b))
#define MAX(a, b) ((a) > (b) ? (a) : (b))

// Bytes that something else owns. They may hold NUL and need not end in one.
typedef struct Text {
  const char *bytes;
  size_t length;
} Text;

#define TEXT(literal) ((Text){"" literal, sizeof(literal) - 1})
// The two arguments of a "%.*s", cut short so that a message stays readable.
#define TEXT_ARGS(text) (int)MIN((text).length, (size_t)200), (text).bytes

static inline Text text_of(const char *string) { return (Text){string, strlen(string)}; }

static inline Text text_after(Text text, size_t skipped) { return (Text){text.bytes + skipped, text.length - skipped}; }

static inline bool text_starts_with(Text text, Text prefix) {
  return text.length >= prefix.length && (prefix.length == 0 || memcmp(text.bytes, prefix.bytes, prefix.length) == 0);
}

static inline bool text_equal(Text a, Text b) { return a.length == b.length && text_starts_with(a, b); }

static inline int text_compare(Text a, Text b) {
  size_t shared = MIN(a.length, b.length);
  int order = shared ? memcmp(a.bytes, b.bytes, shared) : 0;
  return order ? order : (a.length > b.length) - (a.length < b.length);
}

// Copies the text to `out`, and returns the end of the copy.
static inline char *text_put(char *out, Text text) {
  if (text.length) memcpy(out, text.bytes, text.length);
  return out + text.length;
}
