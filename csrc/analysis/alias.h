// Which accesses may touch the same bytes.
//
// An SSA name must have the same value on both sides of a question. That holds unless the way from one access to the
// other passes the definition of something that both pointers are computed from, as when it goes round their loop.
// There, give the size SIZE_ANYWHERE. Likewise, scoped metadata holds only until the scope is declared again.
#pragma once

#include "analysis/pointer.h"

// Sizes that are not a count of bytes.
#define SIZE_ONWARD (UINT64_MAX - 1) // Any bytes at or after the pointer.
#define SIZE_ANYWHERE UINT64_MAX     // Any bytes of its object.

typedef struct Location {
  Value *base; // The address is `offset` bytes from here.
  int64_t offset;
  uint64_t size;
  Value *object;           // The underlying object.
  const Attachments *tags; // Type-based and scoped metadata; may be NULL.
} Location;

static inline bool location_has_size(const Location *location) { return location->size < SIZE_ONWARD; }

// Whether both have a size and `inner` lies wholly within `outer`.
static inline bool location_contains(const Location *outer, const Location *inner) {
  uint64_t distance = (uint64_t)inner->offset - (uint64_t)outer->offset;
  return outer->base == inner->base && location_has_size(outer) && inner->size <= outer->size &&
         distance <= outer->size - inner->size;
}

Location location_at(const Value *pointer, uint64_t size, const Attachments *tags);
// Of a load, store, cmpxchg or atomicrmw.
Location location_of_access(const Inst *access);
// What a call may reach through a pointer argument: exact for memcpy, memmove and memset of a constant length.
Location location_of_argument(const Inst *call, uint32_t index);

// The caches of one function, which cost nothing until used: `Aliases aliases = {.function = f, .arena = scratch}`.
// They stay valid while instructions are erased or moved, and while no edit lets an object escape that did not.
typedef struct Aliases {
  Function *function;
  Arena *arena;
  // Set by a user that has ensured the dominators and will not recompute them: instructions with lower ids will not
  // move. For those, an object has escaped only once the place where it does so may have been passed.
  uint32_t fixed_id_limit;
  bool has_hidden_cycles; // Such a user must also say whether a call returns twice. Building a MemorySsa does.
  Map escapes, tag_pairs, origins;
  uint32_t *cycle_starts;
} Aliases;

typedef enum AliasResult {
  ALIAS_NO,
  ALIAS_MAY,
  ALIAS_PARTIAL, // They are sure to overlap, and start at different addresses.
  ALIAS_MUST,    // They start at the same address; the sizes may differ.
} AliasResult;

AliasResult alias(Aliases *aliases, const Location *a, const Location *b);
// How many bytes `to` starts after `from`, if that is a constant. It also sees through equal variable indices.
bool location_distance(const Location *from, const Location *to, int64_t *distance);

// What an instruction may do to a location. An atomic or a fence that orders other accesses reads all memory that
// another thread can see, and writes it too if it acquires. A volatile access only touches its own bytes. A lifetime
// marker writes its object, and so does the call that allocates it.
bool inst_may_read_location(Aliases *aliases, const Inst *inst, const Location *location);
bool inst_may_write_location(Aliases *aliases, const Inst *inst, const Location *location);

// Whether nothing writes it while the function runs: a constant global, a readonly noalias argument, an immutable type.
bool location_is_constant(const Location *location);

// Whether the address of a local object (see `object_is_local`) may be stored, returned or kept by a callee, anywhere
// in the function. True for any other object.
bool object_escapes(Aliases *aliases, const Value *object);
// Whether it may have done so by the time that `inst` ends.
bool object_escapes_by(Aliases *aliases, const Value *object, const Inst *inst);
