// Bump allocation, aligned to eight bytes. A zeroed Arena is empty and ready. One thread uses an arena at a time.
#pragma once

#include "support/base.h"
#include "support/error.h"

typedef struct ArenaChunk ArenaChunk;

typedef struct Arena {
  char *next, *end;
  ArenaChunk *current; // Newest first.
  ArenaChunk *spare;   // Released, and kept for reuse.
  size_t reserved;     // Bytes in all chunks.
} Arena;

typedef struct ArenaMark {
  ArenaChunk *chunk;
  char *next;
} ArenaMark;

void *arena_alloc_slowly(Arena *arena, size_t size);

// Uninitialised, and never NULL.
static inline void *arena_alloc(Arena *arena, size_t size) {
#ifndef MOONPASS_SANITIZE
  size_t rounded = (size + 7) & ~(size_t)7;
  if (LIKELY(rounded < (uintptr_t)arena->end - (uintptr_t)arena->next)) {
    void *block = arena->next;
    arena->next += rounded;
    return block;
  }
#endif
  return arena_alloc_slowly(arena, size);
}

static inline void *arena_zeroed(Arena *arena, size_t size) { return memset(arena_alloc(arena, size), 0, size); }

static inline size_t array_bytes(size_t count, size_t item_size) {
  if (UNLIKELY(count > (SIZE_MAX / 4) / item_size)) fail_out_of_memory();
  return count * item_size;
}

#define NEW(arena, Item) ((Item *)arena_zeroed(arena, sizeof(Item)))
#define NEW_ARRAY(arena, Item, count) ((Item *)arena_zeroed(arena, array_bytes(count, sizeof(Item))))
#define UNSET_ARRAY(arena, Item, count) ((Item *)arena_alloc(arena, array_bytes(count, sizeof(Item))))

void *arena_copy(Arena *arena, const void *bytes, size_t size);
// These two results end in a NUL that the length does not count.
Text arena_copy_text(Arena *arena, Text text);
Text arena_format(Arena *arena, const char *format, ...) PRINTF_LIKE(2, 3);

static inline ArenaMark arena_mark(const Arena *arena) { return (ArenaMark){arena->current, arena->next}; }

// Frees all that came after the mark, including the storage of an older vector or map that grew since.
void arena_release(Arena *arena, ArenaMark mark);
// Lets another arena use the chunks that this one has released.
void arena_pass_spares(Arena *from, Arena *to);
void arena_free(Arena *arena);
