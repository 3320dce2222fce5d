// The metadata of one inlined copy. Its locations are nested in the call's, and whatever identifies one run of the
// callee (noalias scopes, loops, assignments) is made anew, so that two copies are never taken for one.
#pragma once

#include "transform/cfg/clone.h"

typedef struct InlinedMetadata {
  Function *caller;
  Arena *arena;
  Metadata *call_location; // NULL if the copy is to have no debug information.
  bool callee_has_locations;

  // Private.
  Metadata *inlined_at;
  Map locations, frames, renewed;
  VECTOR(Metadata *) scopes; // The callee's, in the order in which they were met.
  Map marked;                // Those of them that it has a marker for.
} InlinedMetadata;

// Rewrites the metadata of a copied instruction, and of the debug records before it.
void inlined_metadata_apply(InlinedMetadata *metadata, Inst *copy);
// For the records before `inst`, up to `stop`, which may be NULL.
void inlined_metadata_apply_to_records(InlinedMetadata *metadata, Inst *inst, const DebugRecord *stop);
// Once all is rewritten, opens before `call` the scopes that the callee has no marker for. They held for one run of it,
// and in a loop would otherwise hold from one iteration to another.
void inlined_metadata_open_scopes(InlinedMetadata *metadata, Inst *call);

// Puts the marker of a scope before an instruction. False if the module cannot declare it.
bool open_scope(Inst *before, const Metadata *scope, Arena *arena);
// A distinct tuple whose first operand is itself. `rest` is empty or starts with ", ".
Metadata *metadata_self_named(Module *module, Arena *arena, Text rest);

// Says in the copies what the callee's noalias parameters promise, and opens their scopes before `call`.
void add_parameter_scopes(Inst *call, const ValueMap *map);
