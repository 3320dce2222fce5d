// Keeps source variables visible in a debugger when the allocas that they live in are split or promoted.
#pragma once

#include "ir/debug_record.h"
#include "ir/function.h"

// A record's statement that a variable, or a fragment of one, lives in an alloca.
typedef struct Residence {
  const DebugRecord *record; // Erased; it has the variable and the location.
  uint64_t offset;           // Of the variable in the alloca, in bytes.
  bool is_indirect;          // The alloca holds the variable's address.
  bool is_fragment;
  bool is_reworded; // A record of its value cannot share the old record's expression.
  uint64_t fragment_start, fragment_bits;
} Residence;

typedef VECTOR(Residence) ResidenceVector;

// Erases the records that place a variable at `pointer`, which is `offset` bytes into `alloca`, and lists what they
// said. Records of assignments become plain values if `keeps_assignments`, and are otherwise erased.
void take_residences(Arena *arena, const Inst *alloca, Inst *pointer, uint64_t offset, bool keeps_assignments,
                     ResidenceVector *residences);

// Declares the fragment that lives in `piece`, which holds bytes [begin, end) of the old alloca's `size`.
void declare_fragment(Arena *arena, const Residence *residence, uint64_t size, Inst *piece, uint64_t begin,
                      uint64_t end);

// Keeps, of the residences from `first` on, what a promoted alloca shows if it only ever holds a `type` at its start.
void narrow_residences(ResidenceVector *residences, uint32_t first, const Inst *alloca, const Type *type);

// A detached record which says that the promoted alloca now holds `value`.
DebugRecord *record_of_value(Function *function, Arena *arena, const Residence *residence, Value *value);
