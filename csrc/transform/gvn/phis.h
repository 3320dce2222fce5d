// Phis that are not needed: those with one value, and those that another phi of their block equals.
#pragma once

#include "transform/gvn/state.h"

// False if the numbering has shown that control never comes from that predecessor.
bool edge_may_be_taken(const Gvn *gvn, const Block *block, uint32_t index);

// The one value that a phi takes over the edges that can be taken, if that may stand for it; else NULL.
Value *phi_only_value(const Gvn *gvn, const Inst *phi);
// Another phi of its block that has the same operands, or NULL. It looks at only so many.
Inst *phi_twin(const Inst *phi);

// Returns whether there were any.
bool replace_needless_phis(Gvn *gvn, Block *block);
// Does the same once the whole loop has been numbered, and also unites variables that start equal and change alike.
void revisit_loop_phis(Gvn *gvn, Block *header);
