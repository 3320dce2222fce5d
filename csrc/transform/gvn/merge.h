// The search for a value on every path to a block.
#pragma once

#include "transform/gvn/state.h"

// A number that must be at hand at the start of a block.
typedef struct Need {
  Number *number;
  Block *block;
  Inst *phi;
} Need;

// Set `gvn`, and zero the rest. One serves for many searches.
typedef struct Search {
  Gvn *gvn;
  VECTOR(Need) needs;       // A block that has one is marked, and its `slot` is the index.
  uint32_t steps, borrowed; // Those that are left, and those that it has taken from the spare ones.
  Value *source;            // The latest value that was found.
  bool has_several_sources;
  uint32_t constants;
} Search;

// Fills the steps that a phase's searches share, beyond the few that each has. One whose phis are built repays them.
void grant_search_steps(Gvn *gvn);
// Whether phis alone can give a number a leader at the end of a block, where it has none.
bool can_merge(Search *search, Number *number, const Block *block);
// Makes those phis, directly after a search that has succeeded.
void build_phis(Search *search);
