// Values at run time. A value is a row of cells, one for each scalar in it, in the order of its type.
#pragma once

#include "ir/type.h"
#include "support/bits.h"

enum { MAX_CELLS = 1 << 16 }; // In one value.

// An integer, a float or an address. Under `undef`, `bits` holds one of the values that undef allows.
typedef struct Cell {
  uint128 bits;  // Zero-extended.
  uint128 undef; // The bits that may differ from one use to the next.
  bool is_poison;
} Cell;

#define POISON_CELL ((Cell){.is_poison = true})

static inline Cell cell_of(uint128 bits) { return (Cell){.bits = bits}; }
static inline bool cell_is_defined(const Cell *cell) { return !cell->is_poison && !cell->undef; }

static inline void copy_cells(Cell *to, const Cell *from, uint32_t count) {
  for (uint32_t index = 0; index < count; index++) to[index] = from[index];
}

static inline uint32_t lane_count(const Type *type) { return type_is_vector(type) ? (uint32_t)type->count : 1; }

// More than MAX_CELLS if the interpreter cannot hold a value of this type.
uint32_t cell_count(const Type *type);
// The index of the first cell of part `index` of a struct, array or vector.
uint32_t cell_offset(const Type *type, uint64_t index);
// The scalar type of cell `index`.
const Type *cell_type(const Type *type, uint32_t index);

// Reads the bits of `from` as lanes of another width, as a bitcast does.
void recast_cells(const Cell *from, uint32_t from_count, uint32_t from_width, Cell *to, uint32_t to_width,
                  bool is_big_endian);
