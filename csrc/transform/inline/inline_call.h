// Putting one function's body into another. Not for workers: these read a second function, and add metadata.
#pragma once

#include "transform/cfg/clone.h"

// Why the call cannot be inlined, or NULL if it can. This is about meaning alone: "noinline" is not an obstacle.
const char *inline_obstacle(Inst *call);
// The obstacles that show without reading the callee's body.
const char *inline_quick_obstacle(const Inst *call);

// Replaces a call or invoke that has no obstacle by its callee's body. If `exposed` is not NULL, the copies of the
// callee's calls are pushed onto it, in `arena`.
void inline_call(Inst *call, InstVector *exposed, Arena *arena);

// A new internal function with the same type, attributes and body, whose locals are added to the map. NULL if the name
// is taken or if the address of one of its blocks is. The copy has no debug information.
Function *clone_function(Function *source, Text name, ValueMap *map);
