// What the loops of a function do to memory, and which of their instructions run whenever they are entered.
#pragma once

#include "analysis/alias.h"
#include "analysis/loops.h"

typedef struct LoopSummary {
  uint32_t first_access, access_end; // Its slice of `LoopEffects.accesses`, and likewise of the writers.
  uint32_t first_writer, writer_end;
  bool may_stop;    // Control may leave it, or stall, other than by an edge.
  bool opens_scope; // It has the marker of a noalias scope, so scopes say nothing across its iterations.
  Inst *first_stop; // The first such instruction of the header, or NULL.
  Block *last_sure; // The blocks that dominate this one run at least once, unless the loop may stop.
} LoopSummary;

// Erased instructions stay in the lists.
typedef struct LoopEffects {
  Loops loops;
  Aliases aliases;
  InstVector accesses, writers; // In the order of `Loops.blocks`.
  LoopSummary *summaries;       // By loop index.
} LoopEffects;

// Linear however deep the nest. `effects` has its loops and aliases.
void loop_effects_summarize(LoopEffects *effects);

static inline const LoopSummary *summary_of(const LoopEffects *effects, const Loop *loop) {
  return &effects->summaries[loop->index];
}

// Whether an instruction of the loop is sure to run once the loop is entered.
bool is_sure_to_run(const LoopEffects *effects, const Loop *loop, const Inst *inst);
// `location`, with only the metadata that holds across the loop's iterations.
Location location_across(const LoopEffects *effects, const Loop *loop, Location location);
