// Moving edges from one block to another together with their phi operands.
#pragma once

#include "ir/function.h"

// Adds an edge from `from` to `to`, whose phis get the operands that they have for predecessor `model`.
uint32_t edge_add_like(Block *from, Block *to, uint32_t model);

// Sends the edges that are the given predecessors of `block`, in rising order, through one new block, which gets phis
// where they disagree. Each edge must be one that can be split.
Block *block_split_predecessors(Block *block, const uint32_t *indices, uint32_t count);
