// Growable arrays in an arena. A zeroed vector is empty; growing moves the items.
#pragma once

#include "support/arena.h"

#define VECTOR(Item) \
  struct { \
    Item *items; \
    uint32_t count, capacity; \
  }

void *vector_grow(Arena *arena, const void *items, uint32_t *capacity, size_t item_size);

// `vector` is a pointer, and is evaluated more than once. The item may be a compound literal.
#define PUSH(arena, vector, ...) \
  do { \
    if (UNLIKELY((vector)->count == (vector)->capacity)) \
      (vector)->items = vector_grow(arena, (vector)->items, &(vector)->capacity, sizeof *(vector)->items); \
    (vector)->items[(vector)->count] = (__VA_ARGS__); \
    (vector)->count++; \
  } while (0)

// For an empty vector. Room that stays unused is never touched, which is cheaper than growing step by step.
#define RESERVE(arena, vector, room) \
  ((vector)->capacity = (uint32_t)(room), (vector)->items = arena_alloc(arena, (room) * sizeof *(vector)->items))

#define POP(vector) ((vector)->items[--(vector)->count])
#define LAST(vector) ((vector)->items[(vector)->count - 1])
