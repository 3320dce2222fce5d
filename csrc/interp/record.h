// One run of a function among made-up surroundings, and all that they could observe of it.
#pragma once

#include "interp/compare.h"
#include "interp/memory.h"

// An address in terms that hold in both versions of a function.
typedef struct Place {
  bool has_object;
  ObjectKind kind;
  Text name;       // Of a global.
  uint64_t offset; // In the object; the whole address if there is none, or if it is invented.
} Place;

typedef struct Observed {
  const Type *type;
  Cell *cells;
  bool hides_address; // The callee only reads through it, so a constant may stand in for a local copy of itself.
  Object pointee;     // A copy of what a callee may read through this argument. Its size may be 0.
} Observed;

typedef struct Event {
  Place callee;
  Observed *arguments;
  uint32_t argument_count;
  Object *globals; // Copies of the shared ones, if the callee may read them; else NULL.
} Event;

typedef struct Record {
  uint64_t seed;
  bool has_visits; // Whether callees see and change shared memory in this run.
  VECTOR(Event) events;
  VECTOR(char) output;
  Cell *arguments, *result;
} Record;

Place place_of(Machine *machine, uint64_t address);

// Gives the side a fresh machine, whose settings may then be changed.
void record_open(Side *side, const CompareOptions *options, uint64_t seed);
// Runs its function. The arguments depend on the seed and on the sharing's model, whose constants suggest values worth
// trying.
void record_run(Side *side);
