// The phis lie on the iterated frontier of the writers. States are laid out in the preorder of the dominator tree,
// where what a state dominates is an interval, so the versions cut that order into stretches that a binary search
// finds.
#include "analysis/versions.h"

#include <stdlib.h>

#include "analysis/frontier.h"

// The version is the nearest from this position until the next reign.
typedef struct Reign {
  uint64_t start;
  Version version;
} Reign;

typedef VECTOR(Reign) ReignVector;

static uint64_t position_of(const MemoryState *state) { return pair_key(state->block->enter, state->id); }
static uint64_t end_of_subtree(const MemoryState *state) { return pair_key(state->block->leave, 0); }

static int compare_starts(const void *a, const void *b) {
  uint64_t first = ((const Reign *)a)->start, second = ((const Reign *)b)->start;
  return (first > second) - (first < second);
}

// The entry, the writers and their phis, in order.
static ReignVector collect(MemorySsa *memory, const StateVector *writers) {
  Arena *arena = memory->aliases->arena;
  if (!memory->frontiers) memory->frontiers = frontiers_compute(memory->aliases->function, arena);
  ReignVector found = {0};
  BlockVector joins = {0};
  PUSH(arena, &found, (Reign){position_of(memory->entry), {memory->entry, NULL}});
  for (uint32_t at = 0; at < writers->count; at++) {
    MemoryState *writer = writers->items[at];
    PUSH(arena, &found, (Reign){position_of(writer), {writer, writer}});
    (at ? frontiers_extend : frontiers_iterate)(memory->frontiers, &writer->block, 1, 0, &joins);
    while (joins.count) {
      MemoryState *phi = memory->at_start[POP(&joins)->id];
      PUSH(arena, &found, (Reign){position_of(phi), {phi, writer}});
    }
  }
  qsort(found.items, found.count, sizeof(Reign), compare_starts);
  return found;
}

static void find_reigns(MemorySsa *memory, Versions *versions) {
  Arena *arena = memory->aliases->arena;
  ReignVector found = collect(memory, &versions->writers);
  // The front of `found` doubles as the stack of the versions that dominate the place. The entry never leaves it.
  uint32_t open = 0;
  for (uint32_t at = 0; at <= found.count; at++) {
    uint64_t place = at < found.count ? found.items[at].start : UINT64_MAX;
    for (; open > 1 && end_of_subtree(found.items[open - 1].version.state) <= place; open--) {
      uint64_t end = end_of_subtree(found.items[open - 1].version.state);
      if (LAST(&versions->reigns).start == end) versions->reigns.count--;
      PUSH(arena, &versions->reigns, (Reign){end, found.items[open - 2].version});
    }
    if (at == found.count) break;
    PUSH(arena, &versions->reigns, found.items[at]);
    found.items[open++] = found.items[at];
  }
}

Version nearest_version(MemorySsa *memory, Versions *versions, const MemoryState *state) {
  if (!versions || !versions->writers.count) return (Version){memory->entry, NULL};
  if (!versions->reigns.count) find_reigns(memory, versions);
  uint64_t position = position_of(state);
  uint32_t low = 0, high = versions->reigns.count;
  while (high - low > 1) {
    uint32_t middle = low + (high - low) / 2;
    if (versions->reigns.items[middle].start <= position) {
      low = middle;
    } else {
      high = middle;
    }
  }
  return versions->reigns.items[low].version;
}
