// Which memory a load or a call reads, and what is known to be there.
#pragma once

#include "transform/gvn/state.h"

typedef struct Reading {
  const Inst *load; // Gives the type, the ordering and the metadata.
  Location location;
  MemoryState *state; // After `find_clobber`, the last state that may have written the location.
} Reading;

// A value that holds what a load would find, `offset` bytes into it.
typedef struct Supply {
  Value *whole; // NULL if there is none.
  uint64_t offset;
  bool is_load; // It was read from that memory, so its promises would now cover both loads.
} Supply;

static inline bool supply_is_exact(Supply supply, const Type *type) {
  return supply.whole && supply.whole->type == type;
}

// Whether it is a load that is poison in cases where the one that it supplies need not be.
static inline bool supply_has_promises(Supply supply) {
  const Attachments *facts = supply.is_load ? ((const Inst *)supply.whole)->attachments : NULL;
  return facts && facts->present & MD_POISONING;
}

// Builds it on first need.
MemorySsa *gvn_memory(Gvn *gvn);

// The location of a pointer that has the value of a load's address at the end of `block`, unless it is poison there.
Location location_of_leader(const Value *pointer, uint64_t size, const Attachments *tags, const Block *block);
// Moves the reading's state up to its clobber, and returns what that put there.
Supply find_clobber(Gvn *gvn, Reading *reading);
// An earlier load of the same state that covers the reading, and dominates the end of `block`.
Supply find_earlier_load(Gvn *gvn, const Reading *reading, const Block *block);
// For a load through a select, the condition and what each of its two addresses holds at the end of `block`.
bool find_choice(Gvn *gvn, const Inst *load, const Value *address, MemoryState *state, const Block *block,
                 Value *choice[3]);
void remember_load(Gvn *gvn, const Reading *reading, Inst *load);

// The last state that may have changed what a call reads.
MemoryState *call_clobber(Gvn *gvn, const Inst *call);
