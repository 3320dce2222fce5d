// Divides a surveyed alloca into partitions, and finds for each a type in which it can be a register.
#pragma once

#include "transform/sroa/slices.h"

// Finds their bounds. An integer access that begins or ends inside another slice is not split, unless `splits_all`.
void find_partitions(Survey *survey, bool splits_all);
// Gives each its type, its obstacle and `is_dead`. This costs as much as the rewrite.
void choose_partition_types(Survey *survey);

// The index of the partition in which a slice begins, or of the first after that byte.
uint32_t partition_at(const Survey *survey, uint64_t offset);
// The number of accesses after the split: each slice counts once for each partition that it overlaps.
uint64_t count_pieces(const Survey *survey);

// The part of a slice that is in one partition.
typedef struct Piece {
  const Slice *slice;
  uint64_t offset, size; // In the partition.
  uint64_t skipped;      // The slice's bytes before it.
} Piece;

Piece piece_of(const Slice *slice, const Partition *partition);
// Whether it is a whole load or store, which keeps its type.
bool piece_is_intact(Piece piece);
// The type in which a piece is moved into or out of a partition that is a register of type `whole`.
const Type *piece_type(Piece piece, const Type *whole);
