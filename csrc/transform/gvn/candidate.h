// What the policy is told about a redundancy before it is removed.
#pragma once

#include "transform/gvn/place.h"

typedef struct Candidate {
  const char *kind, *opcode;
  Block *block;
  const Type *type;
  FieldList available, missing;
  int64_t available_count, missing_count;
  int64_t constants; // Predecessors in which the value is a constant.
  int64_t cost;      // The most instructions that any one edge gets.
  int64_t splits;    // Critical edges to split.
  int64_t phis;

  // Filled in when they are read.
  Inst *inst;
  int64_t loop_depth, pressure;
  double frequency, missing_frequency;

  Gvn *gvn;
  Number *number;
  const uint32_t *missing_edges; // Indices of predecessors.
} Candidate;

extern const RecordType candidate_record;

// It has no predecessors yet.
Candidate new_candidate(Gvn *gvn, const char *kind, Number *number, Block *block);
// Asks the hook, of which NULL accepts everything, and counts a refusal.
bool policy_accepts(Hook *hook, Candidate *candidate);
