#include "support/intern.h"

#include "support/threads.h"

void shared_arena_locked(SharedArena *shared, void (*body)(void *state), void *state) {
  Error error;
  take_lock(&shared->lock);
  bool succeeded = guarded(body, state, &error);
  pthread_mutex_unlock(&shared->lock);
  if (!succeeded) fail_again(&error);
}

typedef struct Allocation {
  Arena *arena;
  size_t size;
  void *block;
} Allocation;

static void allocate(void *state) {
  Allocation *allocation = state;
  allocation->block = arena_zeroed(allocation->arena, allocation->size);
}

void *shared_arena_alloc(SharedArena *shared, size_t size) {
  Allocation allocation = {&shared->arena, size, NULL};
  shared_arena_locked(shared, allocate, &allocation);
  return allocation.block;
}

static void publish(InternSlots *slots, uint64_t hash, void *object) {
  size_t at = hash & slots->mask;
  while (atomic_load_explicit(&slots->items[at].object, memory_order_relaxed)) at = (at + 1) & slots->mask;
  slots->items[at].hash = hash;
  atomic_store_explicit(&slots->items[at].object, object, memory_order_release);
}

static InternSlots *slots_with_room(Arena *arena, InternTable *table) {
  InternSlots *old = atomic_load_explicit(&table->slots, memory_order_relaxed);
  size_t old_size = old ? old->mask + 1 : 0;
  if (table->count < old_size / 2) return old;
  size_t size = MAX(old_size * 4, (size_t)64);
  InternSlots *slots = arena_zeroed(arena, sizeof *slots + array_bytes(size, sizeof(InternSlot)));
  slots->mask = size - 1;
  for (size_t at = 0; at < old_size; at++) {
    void *object = atomic_load_explicit(&old->items[at].object, memory_order_relaxed);
    if (object) publish(slots, old->items[at].hash, object);
  }
  atomic_store_explicit(&table->slots, slots, memory_order_release);
  return slots;
}

typedef struct Addition {
  Arena *arena;
  InternTable *table;
  uint64_t hash;
  InternMatch *match;
  InternCreate *create;
  const void *key;
  void *object;
} Addition;

static void add(void *state) {
  Addition *addition = state;
  // Another thread may have added it since the search without the lock.
  addition->object = intern_find(addition->table, addition->hash, addition->match, addition->key);
  if (addition->object) return;
  InternSlots *slots = slots_with_room(addition->arena, addition->table);
  addition->object = addition->create(addition->arena, addition->key);
  publish(slots, addition->hash, addition->object);
  addition->table->count++;
}

void *intern_add(SharedArena *shared, InternTable *table, uint64_t hash, InternMatch *match, InternCreate *create,
                 const void *key) {
  Addition addition = {&shared->arena, table, hash, match, create, key, NULL};
  shared_arena_locked(shared, add, &addition);
  return addition.object;
}
