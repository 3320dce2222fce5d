#include "support/map.h"

#include "support/hash.h"

// A key is stored plus one, so that zero means empty. The key that wraps to zero has the extra entry at the end.
typedef struct MapEntry {
  uint64_t stored_key;
  void *value;
} MapEntry;

static uint32_t next_capacity(uint32_t capacity) {
  if (capacity > UINT32_MAX / 4) fail_out_of_memory();
  return capacity ? capacity * 2 : 16;
}

static MapEntry *find_entry(const Map *map, uint64_t stored_key) {
  if (UNLIKELY(!stored_key)) return &map->entries[map->capacity];
  uint32_t mask = map->capacity - 1;
  for (uint32_t at = (uint32_t)hash_mix(0, stored_key) & mask;; at = (at + 1) & mask) {
    MapEntry *entry = &map->entries[at];
    if (entry->stored_key == stored_key || !entry->stored_key) return entry;
  }
}

void *map_get(const Map *map, uint64_t key) { return map->capacity ? find_entry(map, key + 1)->value : NULL; }

static void grow_map(Arena *arena, Map *map) {
  Map larger = {.count = map->count, .capacity = next_capacity(map->capacity)};
  larger.entries = NEW_ARRAY(arena, MapEntry, larger.capacity + 1);
  for (uint32_t at = 0; at < map->capacity; at++)
    if (map->entries[at].stored_key) *find_entry(&larger, map->entries[at].stored_key) = map->entries[at];
  if (map->capacity) larger.entries[larger.capacity] = map->entries[map->capacity];
  *map = larger;
}

void **map_slot(Arena *arena, Map *map, uint64_t key) {
  if (map->count >= map->capacity / 2) grow_map(arena, map);
  MapEntry *entry = find_entry(map, key + 1);
  map->count += entry->stored_key != key + 1;
  entry->stored_key = key + 1;
  return &entry->value;
}

typedef struct TextMapEntry {
  const char *bytes;
  uint32_t length;
  uint32_t hash; // Never zero in a full entry.
  void *value;
} TextMapEntry;

static TextMapEntry *find_text_entry(const TextMap *map, Text key, uint32_t hash) {
  uint32_t mask = map->capacity - 1;
  for (uint32_t at = hash & mask;; at = (at + 1) & mask) {
    TextMapEntry *entry = &map->entries[at];
    if (!entry->hash || (entry->hash == hash && text_equal((Text){entry->bytes, entry->length}, key))) return entry;
  }
}

void *text_map_get(const TextMap *map, Text key) {
  return map->capacity ? find_text_entry(map, key, hash_name(key))->value : NULL;
}

void text_map_reserve(Arena *arena, TextMap *map, size_t count) {
  TextMap larger = {.count = map->count, .capacity = map->capacity};
  while (larger.capacity / 8 * 5 < count) larger.capacity = next_capacity(larger.capacity);
  if (larger.capacity == map->capacity) return;
  larger.entries = NEW_ARRAY(arena, TextMapEntry, larger.capacity);
  for (uint32_t at = 0; at < map->capacity; at++) {
    const TextMapEntry *entry = &map->entries[at];
    if (entry->hash) *find_text_entry(&larger, (Text){entry->bytes, entry->length}, entry->hash) = *entry;
  }
  *map = larger;
}

void **text_map_slot(Arena *arena, TextMap *map, Text key) {
  if (key.length > UINT32_MAX) fail_out_of_memory();
  if (map->count >= map->capacity / 8 * 5) text_map_reserve(arena, map, map->count + 1);
  uint32_t hash = hash_name(key);
  TextMapEntry *entry = find_text_entry(map, key, hash);
  if (!entry->hash) {
    *entry = (TextMapEntry){key.bytes, (uint32_t)key.length, hash, NULL};
    map->count++;
  }
  return &entry->value;
}
