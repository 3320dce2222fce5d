// Copying blocks, within a function or into another, with a map from the originals to their copies.
#pragma once

#include "ir/function.h"

// Start it as {.arena = ...}. It holds instructions, arguments and blocks.
typedef struct ValueMap {
  Arena *arena;
  Map copies;
} ValueMap;

static inline void value_map_set(ValueMap *map, const Value *original, Value *copy) {
  *map_slot(map->arena, &map->copies, (uintptr_t)original) = copy;
}

// NULL if it has no entry.
static inline Value *value_map_find(const ValueMap *map, const Value *original) {
  return is_local(original) ? map_get(&map->copies, (uintptr_t)original) : NULL;
}

// The value itself if it has no entry.
static inline Value *value_map_get(const ValueMap *map, Value *original) {
  Value *copy = value_map_find(map, original);
  return copy ? copy : original;
}

// Whether a second copy may run in its place on some paths: it has no noduplicate or convergent call, no step of a
// coroutine, no alloca, no pad, no token that another block uses, and no callbr or indirectbr.
bool block_can_be_copied(const Block *block);

// Copies what lies between a block's phis and its terminator to just before `before`, and adds it to the map.
void clone_instructions(const Block *block, Inst *before, ValueMap *map);

// Whether it has the marker of a noalias scope, whose promises hold only until the marker runs again.
bool block_opens_scope(const Block *block);

// Copies distinct blocks into `target`, before `before` or last, and adds them and their instructions to the map.
// - An instruction that the map already has is not copied; its entry stands in for it. It must not be a terminator.
// - An edge between two of the blocks joins their copies. An edge that leaves them keeps its target, whose phis get
//   operands for it. An edge that enters them is not copied, so the copies start out unreachable.
// - Uses outside the blocks are left alone; `clone_repair_uses` sees to those.
// - If the blocks open a noalias scope, copies in the same function make no promise about scopes.
// For another function, the map must cover every local that the blocks use and do not define.
void clone_blocks(Block *const *blocks, uint32_t count, Function *target, Block *before, ValueMap *map);

// After the copies have been given their edges: makes each use outside the blocks read the original or its copy,
// whichever ran last, with new phis where both may have. Debug records follow where that needs no further phi, and
// otherwise become poison. Returns how many blocks it had to search.
uint64_t clone_repair_uses(Block *const *blocks, uint32_t count, const ValueMap *map);
