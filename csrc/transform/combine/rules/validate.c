// Checks bytecode, so that no string can lead the matcher out of bounds or into a long search.
#include "ir/type.h"
#include "transform/combine/rules/bytecode.h"

static const char term_arguments[TERM_OP_COUNT][5] = {
#define X(identifier, arguments) arguments,
    TERM_OPS(X)
#undef X
};

// The operands that a rule gives an operation; 0 if rules cannot have it.
static uint32_t operand_count_of(uint8_t opcode, uint8_t detail) {
  if (opcode == OP_CALL) {
    if (detail >= INTRINSIC_COUNT || !intrinsic_suits_rules(detail)) return 0;
    return (uint32_t)strlen(intrinsic_table[detail].signature + 2);
  }
  if (opcode >= OPCODE_COUNT || !opcode_is(opcode, IS_PURE) || opcode == OP_INSERTVALUE) return 0;
  if (opcode == OP_SELECT || opcode == OP_INSERTELEMENT || opcode == OP_SHUFFLEVECTOR) return 3;
  return opcode_is(opcode, IS_BINARY | IS_COMPARE) || opcode == OP_GEP || opcode == OP_EXTRACTELEMENT ? 2 : 1;
}

static bool step_detail_is_valid(const Case *code, const Step *step, uint32_t index) {
  switch (step->kind) {
  case STEP_SAME: return step->detail < index;
  case STEP_LITERAL: return step->detail < code->header->terms && code->terms[step->detail].op <= TERM_REAL;
  default: return step->kind < STEP_KIND_COUNT;
  }
}

static bool steps_are_valid(const Case *code) {
  const CaseHeader *header = code->header;
  uint32_t operand_counts[MAX_STEPS], commuted = 0;
  for (uint32_t i = 0; i < header->steps; i++) {
    const Step *step = &code->steps[i];
    uint32_t count = step->kind == STEP_INST ? operand_count_of(step->opcode, step->detail) : step->kind == STEP_SPLAT;
    operand_counts[i] = count;
    if (count == 0 && (i == 0 || step->kind == STEP_INST)) return false;
    if (i > 0 && (step->parent >= i || step->operand >= operand_counts[step->parent])) return false;
    if (step->element >= header->elements || step->shape >= header->shapes) return false;
    if ((step->traits & STEP_COMMUTES) && (count < 2 || ++commuted > MAX_COMMUTED_STEPS)) return false;
    if (!step_detail_is_valid(code, step, i)) return false;
  }
  return true;
}

static bool elements_are_valid(const Case *code) {
  for (uint32_t i = 0; i < code->header->elements; i++) {
    uint8_t kind = code->elements[i].float_kind;
    if (kind && (kind < TYPE_HALF || kind > TYPE_PPC_FP128)) return false;
  }
  return true;
}

static bool is_passing(const Term *term) { return term->op >= TERM_PASS_VALUE && term->op <= TERM_PASS_TYPE; }

static bool argument_is_valid(const Case *code, char kind, uint32_t argument, uint32_t index) {
  const CaseHeader *header = code->header;
  switch (kind) {
  case 'e': return argument < index;
  case 'v': return argument < MAX_STEPS ? argument < header->steps : argument - MAX_STEPS < index;
  case 'n': return argument < header->steps;
  case 't': return argument < header->elements;
  case 's': return argument < header->shapes;
  case 'l': return argument < header->literals;
  case 'a': return argument == ABSENT || (argument < index && is_passing(&code->terms[argument]));
  default: return true;
  }
}

static bool terms_are_valid(const Case *code) {
  const CaseHeader *header = code->header;
  for (uint32_t i = 0; i < header->terms; i++) {
    const Term *term = &code->terms[i];
    if (term->op >= TERM_OP_COUNT || (term->element != ABSENT && term->element >= header->elements)) return false;
    const char *kinds = term_arguments[term->op];
    for (uint32_t at = 0; kinds[at]; at++)
      if (!argument_is_valid(code, kinds[at], term->arguments[at], i)) return false;
  }
  for (uint32_t i = 0; i < header->conditions; i++)
    if (code->conditions[i] >= header->terms) return false;
  return true;
}

// The root is about to be replaced, so nothing may refer to it.
static bool reference_is_valid(const Case *code, uint32_t reference, uint32_t make_limit) {
  return reference < MAX_STEPS ? reference > 0 && reference < code->header->steps : reference - MAX_STEPS < make_limit;
}

static bool make_is_valid(const Case *code, const Make *make, uint32_t index) {
  const CaseHeader *header = code->header;
  if (make->kind >= MAKE_KIND_COUNT || make->element >= header->elements || make->shape >= header->shapes) return false;
  uint32_t count = make->kind == MAKE_PAIR ? 2 : make->kind > MAKE_INST;
  if (make->kind == MAKE_INST) {
    count = operand_count_of(make->opcode, make->detail);
    if (count == 0) return false;
  }
  for (uint32_t i = 0; i < MAX_RULE_OPERANDS; i++)
    if (i < count ? !reference_is_valid(code, make->operands[i], index) : make->operands[i] != ABSENT) return false;
  bool has_term = make->kind == MAKE_CONSTANT || make->kind == MAKE_LUA ||
                  (make->kind == MAKE_INST && opcode_is(make->opcode, IS_COMPARE));
  if (has_term && make->detail >= header->terms) return false;
  return make->kind != MAKE_LUA || (header->makes == 1 && code->terms[make->detail].op == TERM_LUA);
}

static bool result_is_valid(const Case *code) {
  const CaseHeader *header = code->header;
  for (uint32_t i = 0; i < header->makes; i++)
    if (!make_is_valid(code, &code->makes[i], i)) return false;
  for (uint32_t i = 0; i < header->flag_rules; i++) {
    const FlagRule *rule = &code->flag_rules[i];
    if (rule->make >= header->makes || (uint64_t)read_four(rule->steps) >> header->steps) return false;
    if (rule->condition != ABSENT && rule->condition >= header->terms) return false;
  }
  if (header->makes) return header->result == MAX_STEPS + header->makes - 1;
  return header->result == ABSENT || reference_is_valid(code, header->result, 0);
}

bool case_is_valid(const CaseHeader *header) {
  if (header->steps == 0 || header->steps > MAX_STEPS || header->terms > MAX_TERMS || header->makes > MAX_MAKES ||
      header->elements > MAX_TYPE_VARIABLES || header->shapes > MAX_TYPE_VARIABLES)
    return false;
  Case code = case_at(header);
  return terms_are_valid(&code) && steps_are_valid(&code) && elements_are_valid(&code) && result_is_valid(&code);
}
