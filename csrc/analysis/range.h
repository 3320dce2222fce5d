// The interval in which an integer lies, and the questions that intervals and known bits decide together.
// See known_bits.h for what a fact means, and for `at`.
#pragma once

#include "analysis/known_bits.h"
#include "analysis/match.h"

// The numbers from `low` up to and including `high`, passing through zero if `high` is the smaller. Never empty.
typedef struct Range {
  uint128 low, high;
  uint32_t width;
} Range;

typedef enum Truth { TRUTH_UNKNOWN, TRUTH_FALSE, TRUTH_TRUE } Truth;

static inline Truth truth_of(bool holds) { return holds ? TRUTH_TRUE : TRUTH_FALSE; }
static inline Truth truth_not(Truth truth) { return truth ? truth_of(truth == TRUTH_FALSE) : TRUTH_UNKNOWN; }

// How two integers can stand: equal, or apart in the unsigned order (above, below) and in the signed (greater, less).
enum {
  ORDER_EQUAL = 1 << 0,
  ORDER_ABOVE_GREATER = 1 << 1,
  ORDER_ABOVE_LESS = 1 << 2,
  ORDER_BELOW_GREATER = 1 << 3,
  ORDER_BELOW_LESS = 1 << 4,
  ORDER_ANY = (1 << 5) - 1,
};

// The outcomes that make a predicate true: those above, or a float predicate's own bits.
unsigned predicate_outcomes(Predicate predicate);

// Of a type that is not tracked, the full range of 128 bits.
Range known_range(const Value *value, const Inst *at);
// Whether an add, sub, mul or shl of these loses the true result: always, never or perhaps.
Truth known_overflow(Opcode opcode, bool is_signed, const Value *a, const Value *b, const Inst *at);
// The result of an icmp or fcmp, in every lane that is not poison.
Truth known_comparison(Predicate predicate, const Value *a, const Value *b, const Inst *at);
// What `conclusion` is wherever `premise` equals `holds`. Both are i1, or vectors of it that are taken lane by lane.
Truth condition_implies(const Value *premise, bool holds, const Value *conclusion);
Truth comparison_implies(Comparison premise, Comparison conclusion);
// What the branches and assumes that dominate `at` say of an i1.
Truth condition_at(const Value *condition, const Inst *at);

static inline Range range_full(uint32_t width) { return (Range){0, low_bits(width), width}; }
// One less than the count of its members.
static inline uint128 range_span(Range range) { return (range.high - range.low) & low_bits(range.width); }
static inline bool range_is_full(Range range) { return range_span(range) == low_bits(range.width); }
static inline bool range_has(Range range, uint128 bits) {
  return ((bits - range.low) & low_bits(range.width)) <= range_span(range);
}
// Each member plus `amount`, wrapping.
static inline Range range_shifted(Range range, uint128 amount) {
  return (Range){(range.low + amount) & low_bits(range.width), (range.high + amount) & low_bits(range.width),
                 range.width};
}
static inline Range range_negated(Range range) {
  return (Range){-range.high & low_bits(range.width), -range.low & low_bits(range.width), range.width};
}
static inline uint128 range_unsigned_min(Range range) { return range.low <= range.high ? range.low : 0; }
static inline uint128 range_unsigned_max(Range range) {
  return range.low <= range.high ? range.high : low_bits(range.width);
}
int128 range_signed_min(Range range);
int128 range_signed_max(Range range);

bool range_includes(Range outer, Range inner);
bool ranges_are_disjoint(Range a, Range b);
// The smallest range that holds both.
Range range_union(Range a, Range b);
// A range that holds all that they share; `a` if that is nothing.
Range range_intersection(Range a, Range b);
// The union, if it is itself a range.
bool range_exact_union(Range a, Range b, Range *result);
// Of a range that is not full.
Range range_complement(Range range);
// The numbers x for which "x predicate y" holds for some y in `other`. False if there are none.
bool range_allowed_by(Predicate predicate, Range other, Range *allowed);
Truth range_compare(Predicate predicate, Range a, Range b);
Range range_from_known(KnownBits known, bool is_signed);
KnownBits range_to_known(Range range);
