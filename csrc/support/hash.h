// Hashes for tables. No result may depend on one: tables are searched, never walked.
#pragma once

#include "support/base.h"

static inline uint64_t hash_mix(uint64_t hash, uint64_t word) {
  uint128 product = (uint128)(hash ^ word ^ 0x2545f4914f6cdd1dULL) * 0x9e3779b97f4a7c15ULL;
  return (uint64_t)product ^ (uint64_t)(product >> 64);
}

static inline uint64_t hash_pointer(uint64_t hash, const void *pointer) { return hash_mix(hash, (uintptr_t)pointer); }

uint64_t hash_text(Text text);

// Never zero. Names that count upwards get neighbouring places, which spares a huge table most of its cache misses.
static inline uint32_t hash_name(Text name) {
  if (name.length == 0) return 1;
  return ((uint32_t)hash_text((Text){name.bytes, name.length - 1}) + (uint8_t)name.bytes[name.length - 1]) | 1U << 31;
}
