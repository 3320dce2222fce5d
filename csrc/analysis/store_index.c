// Lists each store under the aligned words that it touches. Words whose keys collide share a list, which is safe.
#include "analysis/store_index.h"

#include "ir/effects.h"
#include "support/hash.h"

enum { WORD_LOG2 = 3, MAX_INDEXED_SIZE = 64 };

typedef struct StoreRun {
  MemoryState *before;
  const Value *base; // NULL if there are several.
  bool has_only_objects;
  Map words; // To a StoreList.
} StoreRun;

typedef VECTOR(MemoryState *) StoreList; // The latest first.

typedef struct StoreIndex {
  bool *is_indexed; // By block id.
  StoreRun **runs;  // By state id.
} StoreIndex;

static bool can_be_indexed(const Location *location) {
  return location->size && location->size <= MAX_INDEXED_SIZE &&
         offset_wrapped(location->base->type, (uint64_t)location->offset + location->size) > location->offset;
}

static int64_t first_word(const Location *location) { return location->offset >> WORD_LOG2; }

static int64_t last_word(const Location *location) {
  return (location->offset + (int64_t)location->size - 1) >> WORD_LOG2;
}

static uint64_t word_key(const Location *location, int64_t word) {
  return hash_mix(hash_pointer(0, location->base), (uint64_t)word);
}

// Whether the location can overlap a store of the run only by having its base and sharing a word with it.
static bool fits_run(const StoreRun *run, const Location *location) {
  return run->base == location->base || (run->has_only_objects && object_is_identified(location->base));
}

static void add_store(Arena *arena, StoreRun *run, MemoryState *state, const Location *location) {
  run->before = state->previous;
  if (run->base != location->base) run->base = NULL;
  for (int64_t word = first_word(location); word <= last_word(location); word++) {
    void **slot = map_slot(arena, &run->words, word_key(location, word));
    if (!*slot) *slot = NEW(arena, StoreList);
    PUSH(arena, (StoreList *)*slot, state);
  }
}

static void index_block(MemorySsa *memory, const Block *block) {
  Arena *arena = memory->aliases->arena;
  StoreRun *run = NULL;
  for (MemoryState *state = memory->at_end[block->id]; state != memory->at_start[block->id]; state = state->previous) {
    const Inst *store = state->writer;
    bool is_plain = store->opcode == OP_STORE && !inst_is_erased(store) && access_is_simple(store);
    Location location = is_plain ? location_of_access(store) : (Location){0};
    if (!can_be_indexed(&location)) {
      run = NULL;
      continue;
    }
    if (!run || !fits_run(run, &location)) {
      run = NEW(arena, StoreRun);
      *run = (StoreRun){.base = location.base, .has_only_objects = object_is_identified(location.base)};
    }
    add_store(arena, run, state, &location);
    memory->stores->runs[state->id] = run;
  }
}

static const StoreRun *run_of(MemorySsa *memory, const MemoryState *state) {
  if (!memory->stores) {
    Arena *arena = memory->aliases->arena;
    memory->stores = NEW(arena, StoreIndex);
    memory->stores->is_indexed = NEW_ARRAY(arena, bool, memory->aliases->function->block_id_limit);
    memory->stores->runs = NEW_ARRAY(arena, StoreRun *, memory->state_count);
  }
  bool *is_indexed = &memory->stores->is_indexed[state->block->id];
  if (!*is_indexed) index_block(memory, state->block);
  *is_indexed = true;
  return memory->stores->runs[state->id];
}

// The latest of the stores that is not after `state`, or NULL.
static MemoryState *latest_store(const StoreList *stores, const MemoryState *state) {
  uint32_t low = 0, high = stores->count;
  while (low < high) {
    uint32_t middle = low + (high - low) / 2;
    if (stores->items[middle]->id > state->id) {
      low = middle + 1;
    } else {
      high = middle;
    }
  }
  return low < stores->count ? stores->items[low] : NULL;
}

MemoryState *skip_unrelated_stores(MemorySsa *memory, MemoryState *state, const Location *location) {
  const StoreRun *run = state->writer && can_be_indexed(location) ? run_of(memory, state) : NULL;
  if (!run || !fits_run(run, location)) return state;
  MemoryState *nearest = run->before;
  for (int64_t word = first_word(location); word <= last_word(location); word++) {
    const StoreList *stores = map_get(&run->words, word_key(location, word));
    MemoryState *store = stores ? latest_store(stores, state) : NULL;
    if (store && store->id > nearest->id) nearest = store;
  }
  return nearest;
}
