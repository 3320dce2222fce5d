// The allocas that SROA has yet to look at, and what it remembers of those that it has seen.
#pragma once

#include "ir/function.h"
#include "transform/sroa/reasons.h"

typedef enum __attribute__((packed)) Verdict { VERDICT_UNASKED, VERDICT_APPROVED, VERDICT_DECLINED } Verdict;

typedef struct Candidate {
  Inst *alloca;
  Obstacle obstacle; // What stopped the last survey.
  Verdict verdict;
  bool is_queued;
  bool is_exhausted; // Preparing it did not end, as in unreachable code that refers to itself.
  bool is_only_read; // See Survey.
} Candidate;

typedef VECTOR(Candidate *) CandidateVector;

// A zeroed queue with an arena is empty.
typedef struct AllocaQueue {
  Arena *arena;
  CandidateVector all, waiting;
  Map by_id;
} AllocaQueue;

// Makes it a candidate if it is not one yet.
Candidate *candidate_for(AllocaQueue *queue, Inst *alloca);
// Does nothing if it is waiting already, was declined or is exhausted.
void enqueue(AllocaQueue *queue, Candidate *candidate);
// Takes any value, and queues the candidates that it may point into.
void revisit_allocas_under(AllocaQueue *queue, const Value *value);
// Likewise for each operand of a phi or select.
void revisit_allocas_merged_by(AllocaQueue *queue, const Inst *merge);
