// Hash tables in an arena, for one thread. A zeroed table is empty. There is no iteration, so that no order depends on
// an address, and no removal: store NULL.
#pragma once

#include "support/arena.h"

// From any 64-bit key, such as an address or a pair of ids, to a pointer.
typedef struct Map {
  struct MapEntry *entries;
  uint32_t count, capacity;
} Map;

static inline uint64_t pair_key(uint32_t high, uint32_t low) { return (uint64_t)high << 32 | low; }

// NULL if absent.
void *map_get(const Map *map, uint64_t key);
// The place of the key's value, which starts as NULL. It is valid until the next insertion.
void **map_slot(Arena *arena, Map *map, uint64_t key);

// From text to a pointer. The table borrows its keys.
typedef struct TextMap {
  struct TextMapEntry *entries;
  uint32_t count, capacity;
} TextMap;

void *text_map_get(const TextMap *map, Text key);
void **text_map_slot(Arena *arena, TextMap *map, Text key);
// Makes room for so many entries in all, which is cheaper than growing step by step.
void text_map_reserve(Arena *arena, TextMap *map, size_t count);
