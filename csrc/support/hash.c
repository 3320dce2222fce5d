#include "support/hash.h"

static uint64_t load(const char *bytes, size_t size) {
  uint64_t word = 0;
  memcpy(&word, bytes, size);
  return word;
}

// The last load overlaps the one before it, so that no byte is read singly.
uint64_t hash_text(Text text) {
  const char *bytes = text.bytes;
  size_t length = text.length;
  uint64_t hash = length * 0xd6e8feb86659fd93ULL;
  if (length == 0) return 0;
  if (length < 4)
    return hash_mix(hash, load(bytes, 1) | load(bytes + length / 2, 1) << 8 | load(bytes + length - 1, 1) << 16);
  if (length <= 8) return hash_mix(hash, load(bytes, 4) | load(bytes + length - 4, 4) << 32);
  uint64_t other = ~hash;
  size_t at = 0;
  for (; at + 16 < length; at += 16) {
    hash = hash_mix(hash, load(bytes + at, 8));
    other = hash_mix(other, load(bytes + at + 8, 8));
  }
  if (at + 8 < length) hash = hash_mix(hash, load(bytes + at, 8));
  return hash_mix(hash, hash_mix(other, load(bytes + length - 8, 8)));
}
