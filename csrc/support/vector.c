#include "support/vector.h"

void *vector_grow(Arena *arena, const void *items, uint32_t *capacity, size_t item_size) {
  if (*capacity > UINT32_MAX / 2) fail_out_of_memory();
  uint32_t larger = MAX(*capacity * 2, 8U);
  void *moved = arena_alloc(arena, array_bytes(larger, item_size));
  if (*capacity) memcpy(moved, items, *capacity * item_size);
  *capacity = larger;
  return moved;
}
