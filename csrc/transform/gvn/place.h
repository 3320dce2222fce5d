// Putting numbers into the IR: copies at the ends of blocks, phis where they meet, and elimination by leader.
#pragma once

#include "transform/gvn/state.h"

// The end of `from`, on the way to `target`; with a NULL target, on all its ways.
typedef struct Place {
  Block *from, *target;
} Place;

static inline Place place_on_edge(Block *block, uint32_t pred) { return (Place){predecessor(block, pred), block}; }
bool place_needs_split(Place place);
// Whether instructions can be put on that edge into a block.
bool edge_takes_code(const Block *block, uint32_t pred);

// Whether a numbered value is at hand there, or has a recipe whose inputs are.
bool is_at_hand(const Gvn *gvn, Value *numbered, Place place);
// How many instructions `provide` would add, or UNBUILDABLE. `may_trap` says whether they may be ones that can.
enum { UNBUILDABLE = 1 << 16 };
uint32_t cost_to_provide(const Gvn *gvn, Value *numbered, Place place, bool may_trap);
// The value there, which is computed if it is not at hand.
Value *provide(Gvn *gvn, Value *numbered, Place place);

// An empty phi for a number. Once it has its operands, `lead_with_phi` replaces the instructions that it dominates.
Inst *insert_phi(Gvn *gvn, Number *number, Block *block);
void lead_with_phi(Gvn *gvn, Number *number, Inst *phi);
// Replaces an inserted phi if it has only one value, or equals another. Returns whether it did.
bool drop_phi_if_needless(Gvn *gvn, Number *number, Inst *phi);

// Settles the promises and removes the insertions that nothing uses.
void finish_insertions(Gvn *gvn);
// Moves what is meant for critical edges onto them. Nothing of `gvn` is valid afterwards.
void split_edges(Gvn *gvn);
