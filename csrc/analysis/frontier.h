// Iterated dominance frontiers: the blocks where definitions meet. A query's cost follows the size of its answer, not
// of the function, and the frontiers share their parts, so that deep nests do not make them quadratic.
#pragma once

#include "ir/function.h"

typedef struct Frontiers Frontiers;

// Valid until an edge changes. It makes the dominators current.
Frontiers *frontiers_compute(Function *function, Arena *arena);

// Appends the iterated frontier of some reachable blocks to `joins`, each block once. Only what lies at least
// `min_depth` deep in the dominator tree is searched. `joins` grows in the arena of the frontiers.
void frontiers_iterate(Frontiers *frontiers, Block *const *blocks, uint32_t count, uint32_t min_depth,
                       BlockVector *joins);
// Adds blocks to the latest such query, and appends only what it has not yet found.
void frontiers_extend(Frontiers *frontiers, Block *const *blocks, uint32_t count, uint32_t min_depth,
                      BlockVector *joins);
