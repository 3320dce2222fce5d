// Private to the value analyses: their walks, which call each other and share one bound on depth.
#pragma once

#include "analysis/match.h"
#include "analysis/range.h"

enum {
  MAX_QUERY_DEPTH = 6,
  MAX_PHI_OPERANDS = 8, // A wider phi is opaque.
  MAX_FACTS = 8,
};

typedef struct Query {
  const Inst *at;
  uint32_t depth;
  bool prefers_signed; // Which of two equally small ranges is of more use.
} Query;

static inline Query query_at(const Inst *at) { return (Query){at, 0, false}; }
static inline Query deeper(Query query) { return (Query){query.at, query.depth + 1, query.prefers_signed}; }

// Where the walk forks it goes less far, so that its whole size stays small.
static inline Query below_operands(Query query, const Inst *inst, uint32_t first) {
  bool forks = query.depth > 0 && operand(inst, first)->opcode && operand(inst, first + 1)->opcode;
  return forks ? deeper(deeper(query)) : deeper(query);
}

// The instruction behind a value, if the walk may still look at its operands.
static inline const Inst *query_enters(Query query, const Value *value) {
  return query.depth < MAX_QUERY_DEPTH ? as_inst(value) : NULL;
}

// A phi's operand may come from an earlier iteration, so only the facts of its own edge apply. Phis multiply the work,
// so the walk goes just one step beyond them.
static inline Query query_through_phi(Query query, const Inst *phi, uint32_t index) {
  return (Query){predecessor(phi->block, index)->last, MAX(query.depth + 1, MAX_QUERY_DEPTH - 1), query.prefers_signed};
}

KnownBits walk_bits(const Value *value, Query query);
uint32_t walk_sign_bits(const Value *value, Query query);
Range walk_range(const Value *value, Query query);
bool walk_non_zero(const Value *value, Query query);
// The part of that which a range cannot show.
bool is_non_zero_by_construction(const Value *value, Query query);

// A value of which nothing can be learned: a load without promises, used only by the instruction that the walk came
// from.
static inline bool is_opaque_leaf(const Value *value, Query query) {
  const Inst *load = as_op(value, OP_LOAD);
  return load && has_one_use(value) && (query.depth > 0 || load->uses->user == query.at) &&
         !(load->attachments && (load->attachments->present & MD_POISONING));
}

// The range that metadata or an attribute promises.
bool stated_range(const Value *value, Range *range);

// A phi of a start and of a binary operation on the phi itself.
typedef struct Recurrence {
  const Inst *update;
  const Value *start, *step;
  Query start_query, step_query;
} Recurrence;

bool match_recurrence(const Inst *phi, Query query, Recurrence *recurrence);

// Comparisons that hold, each with the value, or an operation on it and a constant, on the left.
typedef struct Facts {
  uint32_t count;
  Comparison items[MAX_FACTS];
} Facts;

// These fill in `facts`, and return whether there are any. The first takes them from the branches and assumes that
// dominate the query, the second from what selects operand `index` of a select or a phi.
bool facts_at(const Value *value, Query query, Facts *facts);
bool facts_of_choice(const Inst *choice, uint32_t index, Facts *facts);
KnownBits facts_bits(const Facts *facts, const Value *value, KnownBits known);
Range facts_range(const Facts *facts, const Value *value, Range range);
bool facts_exclude_zero(const Facts *facts, const Value *value);

// What a branch or an assume on this very condition, or on a junction of it, says at `at`.
Truth guard_truth(const Value *condition, const Inst *at);

// What the branches and assumes that dominate `at` say of a comparison.
Truth comparison_at(Comparison comparison, const Inst *at);
