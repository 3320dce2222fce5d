// What a loop's metadata asks for or promises. It is on the terminators of the loop's latches. With debug information
// even a loop without properties has a node, for its location, and such a node must not sway any decision.
#pragma once

#include "ir/function.h"

// The terminator's !llvm.loop node if that has any property; else NULL.
Metadata *loop_properties(const Inst *latch);
// Whether it lists a property such as "llvm.loop.mustprogress".
bool loop_has_property(const Inst *latch, Text name);
// Gives `heir` the node of `latch`, if there is one and no properties are lost by that.
void loop_metadata_pass_on(const Inst *latch, Inst *heir);
