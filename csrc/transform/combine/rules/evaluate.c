// Evaluates the terms of a matched case on demand, each at most once for a lane.
#include "ir/module.h"
#include "transform/combine/rules/match.h"

enum { WHEN_EQUAL = 1, WHEN_GREATER = 2, WHEN_LESS = 4 };

static bool is_foldable(const Type *type) {
  return type && (type_is_int(type) || type_is_float(type)) && type->bits <= MAX_FOLDED_WIDTH;
}

Value *number_of_type(const Type *type, uint128 bits) {
  if (!is_foldable(type->scalar)) return NULL;
  return type_is_int(type->scalar) ? const_int(type, bits) : const_float_bits(type, bits);
}

bool real_literal(const Case *code, const Term *term, const Type *type, uint128 *bits) {
  uint64_t word = (uint64_t)literal_bits(code, term);
  double number;
  memcpy(&number, &word, sizeof number);
  return type_is_float(type) && float_from_double(type, number, bits);
}

static const Type *term_type(const Match *match, const Term *term) {
  return term->element == ABSENT ? NULL : match->elements[term->element];
}

static uint128 lane_bits(Match *match, const Value *constant) {
  if (UNLIKELY(constant->kind == VALUE_AGGREGATE)) constant = const_part(constant, match->lane);
  constant = constant ? strip_splat(constant) : NULL;
  bool is_number = constant && (constant->kind == VALUE_INT || constant->kind == VALUE_FLOAT);
  return is_number ? const_bits(constant) : match_decline(match);
}

static uint128 unless_unknown(Match *match, Evaluated result) {
  return result.outcome == OUTCOME_VALUE ? result.bits : match_decline(match);
}

static Predicate evaluate_predicate(Match *match, uint32_t term) {
  uint128 predicate = evaluate(match, term);
  return (Predicate)(predicate < PREDICATE_COUNT ? predicate : match_decline(match));
}

static uint32_t outcomes_of(Predicate predicate) {
  if (!predicate_is_int(predicate)) return predicate;
  return eval_icmp(predicate, 8, 0, 0) * WHEN_EQUAL | eval_icmp(predicate, 8, 1, 0) * WHEN_GREATER |
         eval_icmp(predicate, 8, 0, 1) * WHEN_LESS;
}

static Predicate icmp_with(uint32_t outcomes, bool is_signed) {
  static const Predicate predicates[2][8] = {
      {ICMP_NE, ICMP_EQ, ICMP_UGT, ICMP_UGE, ICMP_ULT, ICMP_ULE, ICMP_NE, ICMP_EQ},
      {ICMP_NE, ICMP_EQ, ICMP_SGT, ICMP_SGE, ICMP_SLT, ICMP_SLE, ICMP_NE, ICMP_EQ}};
  return predicates[is_signed][outcomes % 8];
}

static uint32_t precision_of(const Type *type) {
  static const uint8_t precisions[] = {
      [TYPE_HALF] = 11,     [TYPE_BFLOAT] = 8,  [TYPE_FLOAT] = 24,    [TYPE_DOUBLE] = 53,
      [TYPE_X86_FP80] = 64, [TYPE_FP128] = 113, [TYPE_PPC_FP128] = 53};
  return type_is_float(type) ? precisions[type->kind] : 0;
}

static bool pass_argument(Match *match, const Term *term, ScriptArgument *passed) {
  uint8_t source = term->arguments[1];
  *passed = (ScriptArgument){0};
  switch (term->op) {
  case TERM_PASS_VALUE: passed->value = match->values[source]; break;
  case TERM_PASS_BOOL: passed->truth = evaluate(match, source) != 0; break;
  case TERM_PASS_PREDICATE: passed->predicate = predicate_spellings[evaluate_predicate(match, source)]; break;
  case TERM_PASS_TYPE: passed->type = matched_type(match, source, term->arguments[2]); break;
  default: {
    const Type *type = term_type(match, &match->code.terms[source]);
    passed->number = type ? number_of_type(type, evaluate(match, source)) : NULL;
    if (!passed->number) return false;
  }
  }
  return !match->has_declined;
}

Value *call_rule_script(Match *match, const Term *term, const Type *type, const Builder *builder) {
  uint32_t rule = match->part->first_rule + match->entry->rule;
  ScriptCall call = {rule, term->arguments[1], 0, .root = match->root, .type = type, .builder = builder};
  const Term *terms = match->code.terms;
  for (uint32_t at = term->arguments[0]; at != ABSENT; at = terms[at].arguments[0]) call.count++;
  RuleHost *host = match->program->host;
  if (!host || call.count > MAX_SCRIPT_ARGUMENTS) return NULL;
  for (uint32_t at = term->arguments[0], left = call.count; at != ABSENT; at = terms[at].arguments[0])
    if (!pass_argument(match, &terms[at], &call.arguments[--left])) return NULL;
  return host->call(host, &call);
}

static uint128 evaluate_script(Match *match, const Term *term) {
  const Value *answer = call_rule_script(match, term, term_type(match, term), NULL);
  if (term->element == ABSENT) return answer != NULL;
  return answer ? lane_bits(match, answer) : match_decline(match);
}

static uint128 evaluate_arithmetic(Match *match, const Term *term) {
  const uint8_t *arguments = term->arguments + (term->op == TERM_COMPARE);
  const Type *type = term_type(match, &match->code.terms[arguments[0]]);
  if (!is_foldable(type)) return match_decline(match);
  bool is_unary = (term->op >= TERM_CTPOP && term->op <= TERM_SEXT) || term->op == TERM_SITOFP ||
                  term->op == TERM_UITOFP || term->op >= TERM_FNEG;
  uint128 a = evaluate(match, arguments[0]);
  uint128 b = is_unary ? 0 : evaluate(match, arguments[1]) & low_bits(type_width(type));
  if (term->op == TERM_COMPARE)
    return unless_unknown(match, compute_comparison(evaluate_predicate(match, term->arguments[0]), type, a, b));
  const Type *result = term_type(match, term);
  return unless_unknown(match, compute_term(term->op, result ? result : type, type, a, b));
}

static uint128 evaluate_real(Match *match, const Term *term) {
  const Type *type = term_type(match, term);
  uint128 bits;
  return type && real_literal(&match->code, term, type, &bits) ? bits : match_decline(match);
}

static uint128 evaluate_anew(Match *match, const Term *term) {
  const uint8_t a = term->arguments[0], b = term->arguments[1];
  switch (term->op) {
  case TERM_SMALL:
  case TERM_WIDE: return literal_bits(&match->code, term);
  case TERM_REAL: return evaluate_real(match, term);
  case TERM_CONSTANT: return lane_bits(match, match->values[a]);
  case TERM_HAS: return match->values[a]->flags >> (b % FLAG_COUNT) & 1;
  case TERM_LUA: return evaluate_script(match, term);
  case TERM_PREDICATE_OF: return matched_predicate(match, a);
  case TERM_NOT: return !evaluate(match, a);
  case TERM_AND: return evaluate(match, a) && evaluate(match, b);
  case TERM_OR: return evaluate(match, a) || evaluate(match, b);
  case TERM_CHOOSE: return evaluate(match, evaluate(match, a) ? b : term->arguments[2]);
  case TERM_IS_VECTOR: return type_is_vector(match->shapes[a]);
  case TERM_WIDTH: return match->elements[a]->bits;
  case TERM_PRECISION: return precision_of(match->elements[a]);
  case TERM_LEGAL_WIDTH:
    return data_layout_is_native_width(&match->elements[a]->module->layout, type_width(match->elements[a]));
  case TERM_SHRINKS: return instructions_saved(match) > 0;
  case TERM_COMPARE: return evaluate_arithmetic(match, term);
  case TERM_SWAPPED: return predicate_swapped(evaluate_predicate(match, a));
  case TERM_INVERTED: return predicate_inverted(evaluate_predicate(match, a));
  case TERM_OUTCOMES: return outcomes_of(evaluate_predicate(match, a));
  case TERM_IS_SIGNED: return predicate_is_signed(evaluate_predicate(match, a));
  case TERM_FCMP_WITH: return evaluate(match, a) & FCMP_TRUE;
  case TERM_ICMP_WITH: return icmp_with((uint32_t)evaluate(match, a), evaluate(match, b) != 0);
  case TERM_SAME_PREDICATE: return evaluate_predicate(match, a) == evaluate_predicate(match, b);
  default:
    if (term->op < TERM_ADD) return match_decline(match);
    return term->op < TERM_ONE_USE ? evaluate_arithmetic(match, term) : ask_analysis(match, term);
  }
}

uint128 evaluate(Match *match, uint32_t index) {
  if (bitset_has(match->evaluated, index)) return match->results[index];
  const Term *term = &match->code.terms[index];
  const Type *type = term_type(match, term);
  uint128 result;
  if (!type)
    result = evaluate_anew(match, term);
  else
    result = is_foldable(type) ? evaluate_anew(match, term) & low_bits((uint32_t)type->bits) : match_decline(match);
  bitset_add(match->evaluated, index);
  return match->results[index] = result;
}

bool holds_in_each_lane(Match *match, uint32_t term) {
  for (uint32_t lane = 0; lane < match->lane_count; lane++) {
    select_lane(match, lane);
    if (!evaluate(match, term) || match->has_declined) return false;
  }
  return true;
}
