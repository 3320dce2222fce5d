// The guards that ask an analysis about a matched value.
#include "analysis/float_class.h"
#include "analysis/poison.h"
#include "transform/combine/rules/match.h"

static Remembered *remembered_for(Match *match, const Value *value) {
  for (uint32_t i = 0; i < MIN(match->remembered_count, REMEMBERED_FACTS); i++)
    if (match->remembered[i].value == value) return &match->remembered[i];
  Remembered *facts = &match->remembered[match->remembered_count++ % REMEMBERED_FACTS];
  facts->value = value;
  facts->has_bits = facts->has_range = false;
  return facts;
}

static const KnownBits *bits_of(Match *match, const Value *value) {
  Remembered *facts = remembered_for(match, value);
  if (!facts->has_bits) facts->bits = known_bits(value, match->place);
  facts->has_bits = true;
  return &facts->bits;
}

static Range range_of(Match *match, const Value *value) {
  Remembered *facts = remembered_for(match, value);
  if (!facts->has_range) facts->range = known_range(value, match->place);
  facts->has_range = true;
  return facts->range;
}

// The second of two values, which may be a computed constant. NULL unless it has the first one's lanes.
static const Value *second_value(Match *match, uint32_t reference, const Value *first) {
  const Value *value = reference < MAX_STEPS ? match->values[reference]
                                             : number_of_type(first->type, evaluate(match, reference - MAX_STEPS));
  bool is_usable = value && types_have_same_lanes(value->type, first->type) &&
                   (value != &match->root->value || !inst_is_erased(match->root));
  return is_usable ? value : NULL;
}

static bool implies(Match *match, const Term *term, const Value *premise) {
  const Value *conclusion = second_value(match, term->arguments[2], premise);
  if (!conclusion || conclusion->type != premise->type || !type_is_bool(premise->type->scalar)) return false;
  Truth implied = condition_implies(premise, evaluate(match, term->arguments[1]) != 0, conclusion);
  return implied == truth_of(evaluate(match, term->arguments[3]) != 0);
}

static bool relate_integers(Match *match, const Term *term, const Value *a) {
  static const Opcode overflowing[] = {OP_ADD, OP_SUB, OP_MUL};
  const Value *b = second_value(match, term->arguments[term->op == TERM_KNOWN ? 2 : 1], a);
  if (!b || b->type != a->type) return false;
  if (term->op == TERM_KNOWN) {
    uint128 predicate = evaluate(match, term->arguments[0]);
    return predicate >= ICMP_EQ && predicate < PREDICATE_COUNT &&
           known_comparison((Predicate)predicate, a, b, match->place) == TRUTH_TRUE;
  }
  if (!type_is_int(a->type->scalar)) return false;
  if (term->op == TERM_NO_COMMON_BITS) return have_no_common_bits(a, b, match->place);
  uint32_t number = term->op - TERM_NEVER_SADD_OVERFLOWS;
  return known_overflow(overflowing[number / 2], number % 2 == 0, a, b, match->place) == TRUTH_FALSE;
}

static uint128 ask_of_integer(Match *match, const Term *term, const Value *value) {
  switch (term->op) {
  case TERM_ZERO_BITS: return bits_of(match, value)->zero;
  case TERM_ONE_BITS: return bits_of(match, value)->one;
  case TERM_SIGN_BITS: return known_sign_bits(value, match->place);
  case TERM_UNSIGNED_LOW: return range_unsigned_min(range_of(match, value));
  case TERM_UNSIGNED_HIGH: return range_unsigned_max(range_of(match, value));
  case TERM_SIGNED_LOW: return (uint128)range_signed_min(range_of(match, value));
  case TERM_SIGNED_HIGH: return (uint128)range_signed_max(range_of(match, value));
  case TERM_NON_ZERO: return is_known_non_zero(value, match->place);
  case TERM_KNOWN_POW2: return is_known_power_of_two(value, false, match->place);
  case TERM_KNOWN_POW2_OR_ZERO: return is_known_power_of_two(value, true, match->place);
  case TERM_IMPLIES: return implies(match, term, value);
  default: return relate_integers(match, term, value);
  }
}

uint128 ask_analysis(Match *match, const Term *term) {
  const Value *value = match->values[term->arguments[term->op == TERM_KNOWN]];
  // An Operation has no instruction to look into.
  if (value == &match->root->value && inst_is_erased(match->root)) return match_decline(match);
  switch (term->op) {
  case TERM_ONE_USE: return has_one_use(value);
  case TERM_IS_CONSTANT: return is_constant(value);
  case TERM_POSSIBLE_CLASSES: return known_float_classes(value, match->place);
  case TERM_NOT_POISON: return is_never_poison(value, match->place);
  case TERM_NOT_UNDEF: return is_never_undef(value, match->place);
  case TERM_IMPLIES_POISON: {
    const Value *consequence = second_value(match, term->arguments[1], value);
    return consequence && poison_implies(value, consequence);
  }
  default: return type_is_tracked(value->type) ? ask_of_integer(match, term, value) : match_decline(match);
  }
}
