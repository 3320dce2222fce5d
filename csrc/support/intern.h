// Sets of immutable objects that all threads share. Finding one takes no lock; adding one does.
#pragma once

#include <pthread.h>
#include <stdatomic.h>

#include "support/arena.h"

// An arena for all threads.
typedef struct SharedArena {
  pthread_mutex_t lock;
  Arena arena;
} SharedArena;

typedef struct InternSlot {
  uint64_t hash;
  _Atomic(void *) object; // Published after the hash.
} InternSlot;

typedef struct InternSlots {
  size_t mask;
  InternSlot items[];
} InternSlots;

// A zeroed table is empty. Outgrown slots stay in the arena, where a late reader may still search them.
typedef struct InternTable {
  _Atomic(InternSlots *) slots;
  size_t count;
} InternTable;

typedef bool InternMatch(const void *object, const void *key);
// Runs under the lock, so it must not intern.
typedef void *InternCreate(Arena *arena, const void *key);

static inline void *intern_find(InternTable *table, uint64_t hash, InternMatch *match, const void *key) {
  InternSlots *slots = atomic_load_explicit(&table->slots, memory_order_acquire);
  if (!slots) return NULL;
  for (size_t at = hash & slots->mask;; at = (at + 1) & slots->mask) {
    void *object = atomic_load_explicit(&slots->items[at].object, memory_order_acquire);
    if (!object || (slots->items[at].hash == hash && match(object, key))) return object;
  }
}

void *intern_add(SharedArena *shared, InternTable *table, uint64_t hash, InternMatch *match, InternCreate *create,
                 const void *key);

static inline void *intern(SharedArena *shared, InternTable *table, uint64_t hash, InternMatch *match,
                           InternCreate *create, const void *key) {
  void *object = intern_find(table, hash, match, key);
  return object ? object : intern_add(shared, table, hash, match, create, key);
}

// Runs `body` under the lock, and releases the lock even if it fails.
void shared_arena_locked(SharedArena *shared, void (*body)(void *state), void *state);
// Zeroed.
void *shared_arena_alloc(SharedArena *shared, size_t size);
