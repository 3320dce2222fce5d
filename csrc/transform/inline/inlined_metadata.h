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
} InlinedMetadata;

// Rewrites the metadata of a copied instruction, and of the debug records before it.
void inlined_metadata_apply(InlinedMetadata *metadata, Inst *copy);
// For the records before `inst`, up to `stop`, which may be NULL.
void inlined_metadata_apply_to_records(InlinedMetadata *metadata, Inst *inst, const DebugRecord *stop);

// A distinct tuple whose first operand is itself. `rest` is empty or starts with ", ".
Metadata *metadata_self_named(Module *module, Arena *arena, Text rest);

// Says in the copies what the callee's noalias parameters promise, and opens their scopes before `call`.
void add_parameter_scopes(Inst *call, const ValueMap *map);
