// The state of trying rules on one instruction, shared by the matcher, the evaluator and the maker of results.
#pragma once

#include "analysis/range.h"
#include "ir/eval.h"
#include "transform/combine/rules/program.h"

enum { MAX_RULE_LANES = 64, REMEMBERED_FACTS = 4 };

// What is known of a value. It is kept from one case to the next, since the IR does not change in between.
typedef struct Remembered {
  const Value *value;
  bool has_bits, has_range;
  KnownBits bits;
  Range range;
} Remembered;

typedef struct Match {
  RuleProgram *program;
  Function *function;
  Inst *root;          // Without a block if it only stands for an Operation.
  Intrinsic intrinsic; // The root's.
  const Inst *place;   // Where facts are asked for; may be NULL.
  Attempt *attempt;    // Records failures, if set.
  uint32_t remembered_count;
  Remembered remembered[REMEMBERED_FACTS];

  const RuleProgram *part; // Of the program, with the entry.
  const Entry *entry;
  const CaseHeader *header; // The entry's.
  Case code;                // Set once the structure has matched.
  Value *values[MAX_STEPS];
  const Use *operands[MAX_STEPS]; // Of each step that has any.
  uint32_t swapped;               // A bit for each step.
  const Type *elements[MAX_TYPE_VARIABLES];
  const Type *shapes[MAX_TYPE_VARIABLES]; // Any type with those lanes.

  uint32_t lane, lane_count; // The count is 1 unless a constant differs from lane to lane.
  bool has_declined;         // A term could not be computed, so the case does not apply.
  uint64_t evaluated[(MAX_TERMS + 63) / 64];
  uint128 results[MAX_TERMS];

  Value *made[MAX_MAKES]; // Until they are built, instructions are poison of their type.
  Flags flags[MAX_MAKES];
  Predicate predicates[MAX_MAKES];
} Match;

// Always false.
bool match_fail(Match *match, MatchStage stage, uint32_t place);

// The predicate of a matched comparison, for its operands in the pattern's order.
static inline Predicate matched_predicate(const Match *match, uint32_t step) {
  const Inst *inst = as_inst(match->values[step]);
  if (!inst) return FCMP_FALSE;
  return match->swapped >> step & 1 ? predicate_swapped(inst->predicate) : inst->predicate;
}

static inline const Type *matched_type(const Match *match, uint32_t element, uint32_t shape) {
  const Type *scalar = match->elements[element];
  return type_is_single_value(scalar) ? type_with_scalar(match->shapes[shape], scalar) : scalar;
}

static inline void select_lane(Match *match, uint32_t lane) {
  if (match->lane != lane) memset(match->evaluated, 0, sizeof match->evaluated);
  match->lane = lane;
}

static inline uint128 match_decline(Match *match) {
  match->has_declined = true;
  return 0;
}

// A term's value in the selected lane.
uint128 evaluate(Match *match, uint32_t index);
// Whether a term is true in every lane.
bool holds_in_each_lane(Match *match, uint32_t term);
// A scalar or splat of an integer or float type; NULL for any other.
Value *number_of_type(const Type *type, uint128 bits);
// The bits of a REAL in a type that holds it exactly.
bool real_literal(const Case *code, const Term *term, const Type *type, uint128 *bits);

// Terms from TERM_ADD up to TERM_ONE_USE, on their evaluated arguments. `type` is the first argument's.
Evaluated compute_term(TermOp op, const Type *result, const Type *type, uint128 a, uint128 b);
Evaluated compute_comparison(Predicate predicate, const Type *type, uint128 a, uint128 b);
// The remaining terms.
uint128 ask_analysis(Match *match, const Term *term);
Value *call_rule_script(Match *match, const Term *term, const Type *type, const Builder *builder);

// The instructions that the result would leave dead, less those that it would make.
int instructions_saved(const Match *match);
// Computes the result's constants, flags and types, and says whether it can be made.
bool plan_result(Match *match);
// NULL if a script declines. `builder` may be NULL for a result without instructions.
Value *build_result(Match *match, Builder *builder);
