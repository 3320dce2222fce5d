#include "support/arena.h"

#include <stdarg.h>
#include <stdio.h>

#include "support/bits.h"
#include "support/memory.h"
#include "support/sanitizer.h"

// A sanitized build leaves a gap after each block, and hides released memory.
enum { GAP = IS_SANITIZED ? 16 : 0 };

enum { FIRST_CHUNK = 32 << 10, SMALL_CHUNK = 256 << 10, SMALL_ARENA = 3 << 20, LARGEST_CHUNK = 16 << 20 };

struct ArenaChunk {
  ArenaChunk *older;
  size_t size; // With this header.
  char bytes[];
};

static char *chunk_end(ArenaChunk *chunk) { return (char *)chunk + chunk->size; }

static void resume_at(Arena *arena, ArenaChunk *chunk, char *next) {
  arena->current = chunk;
  arena->next = next;
  arena->end = chunk_end(chunk);
  ASAN_POISON_MEMORY_REGION(next, (size_t)(arena->end - next));
}

static ArenaChunk *take_chunk(Arena *arena, size_t needed) {
  for (ArenaChunk **link = &arena->spare; *link; link = &(*link)->older) {
    ArenaChunk *chunk = *link;
    if (chunk->size < needed) continue;
    *link = chunk->older;
    return chunk;
  }
  size_t usual = arena->reserved < SMALL_ARENA ? MIN(arena->reserved + FIRST_CHUNK, SMALL_CHUNK)
                                               : MIN(MAX(arena->reserved / 4, HUGE_PAGE), LARGEST_CHUNK);
  size_t size = memory_round_up(MAX(needed, usual));
  ArenaChunk *chunk = memory_take(size);
  chunk->size = size;
  arena->reserved += size;
  return chunk;
}

void *arena_alloc_slowly(Arena *arena, size_t size) {
  memory_admit(size); // A sanitized build comes here for every block, so a test can fail each.
  size_t rounded = align_up(size, 8) + GAP;
  if (rounded >= (uintptr_t)arena->end - (uintptr_t)arena->next) {
    ArenaChunk *chunk = take_chunk(arena, sizeof(ArenaChunk) + rounded + 8);
    chunk->older = arena->current;
    resume_at(arena, chunk, chunk->bytes);
  }
  void *block = arena->next;
  arena->next += rounded;
  ASAN_UNPOISON_MEMORY_REGION(block, size);
  return block;
}

void *arena_copy(Arena *arena, const void *bytes, size_t size) {
  void *copy = arena_alloc(arena, size);
  return size ? memcpy(copy, bytes, size) : copy;
}

Text arena_copy_text(Arena *arena, Text text) {
  char *copy = arena_alloc(arena, text.length + 1);
  *text_put(copy, text) = '\0';
  return (Text){copy, text.length};
}

Text arena_format(Arena *arena, const char *format, ...) {
  char short_text[128];
  va_list arguments;
  va_start(arguments, format);
  size_t length = (size_t)vsnprintf(short_text, sizeof short_text, format, arguments);
  va_end(arguments);
  if (length < sizeof short_text) return arena_copy_text(arena, (Text){short_text, length});
  char *bytes = arena_alloc(arena, length + 1);
  va_start(arguments, format);
  vsnprintf(bytes, length + 1, format, arguments);
  va_end(arguments);
  return (Text){bytes, length};
}

void arena_release(Arena *arena, ArenaMark mark) {
  if (!arena->current) return;
  // The oldest chunk stays even if the mark is older still, so that the next allocation takes the fast path.
  ArenaChunk *chunk = arena->current;
  while (chunk != mark.chunk && chunk->older) {
    ArenaChunk *older = chunk->older;
    ASAN_POISON_MEMORY_REGION(chunk->bytes, chunk->size - sizeof *chunk);
    chunk->older = arena->spare;
    arena->spare = chunk;
    chunk = older;
  }
  resume_at(arena, chunk, mark.chunk ? mark.next : chunk->bytes);
}

void arena_pass_spares(Arena *from, Arena *to) {
  while (from->spare) {
    ArenaChunk *chunk = from->spare;
    from->spare = chunk->older;
    from->reserved -= chunk->size;
    chunk->older = to->spare;
    to->spare = chunk;
    to->reserved += chunk->size;
  }
}

static void free_chunks(ArenaChunk *chunk) {
  while (chunk) {
    ArenaChunk *older = chunk->older;
    memory_give_back(chunk, chunk->size);
    chunk = older;
  }
}

void arena_free(Arena *arena) {
  free_chunks(arena->current);
  free_chunks(arena->spare);
  *arena = (Arena){0};
}
