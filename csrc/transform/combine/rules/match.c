// Matches patterns. The steps run in order; where one fails, the latest commutative step that has an order of its
// operands left takes it. Structure comes first, then types, then guards, and no IR is made before all have passed.
#include "transform/combine/rules/match.h"

#include "ir/call.h"
#include "ir/fold.h"
#include "ir/module.h"

bool match_fail(Match *match, MatchStage stage, uint32_t place) {
  Attempt *attempt = match->attempt;
  if (LIKELY(!attempt) || stage < attempt->stage || (stage == attempt->stage && place < attempt->place)) return false;
  attempt->stage = stage;
  attempt->place = place;
  uint32_t count = stage == STAGE_STRUCTURE ? place + 1 : match->header->steps;
  for (uint32_t i = 0; i < count; i++) {
    attempt->values[i] = match->values[i];
    attempt->predicates[i] = matched_predicate(match, i);
  }
  return false;
}

static bool is_number(const Value *value) { return value->kind == VALUE_INT || value->kind == VALUE_FLOAT; }

// A vector of numbers with its undefined lanes filled in, which refines it, or NULL.
static Value *usable_lanes(const Value *vector, bool may_fill, bool may_differ) {
  const CompoundConstant *compound = as_compound(vector, VALUE_AGGREGATE);
  if (!compound || !type_is_vector(vector->type) || compound->count > MAX_RULE_LANES) return NULL;
  Value *first = NULL, *lanes[MAX_RULE_LANES];
  for (uint32_t i = 0; i < compound->count; i++) {
    Value *lane = compound->parts[i];
    if (is_undef_or_poison(lane) ? !may_fill : !is_number(lane) || (first && lane != first && !may_differ)) return NULL;
    if (!first && is_number(lane)) first = lane;
  }
  if (!first) return NULL;
  for (uint32_t i = 0; i < compound->count; i++) lanes[i] = is_number(compound->parts[i]) ? compound->parts[i] : first;
  return const_aggregate(vector->type, lanes);
}

static inline bool match_constant(Match *match, const Step *step, Value **value) {
  if (LIKELY(is_number(strip_splat(*value)))) return true;
  bool may_differ = step->kind != STEP_LITERAL && (match->header->traits & CASE_PER_LANE);
  Value *usable = usable_lanes(*value, step->traits & STEP_FILLS_LANES, may_differ);
  if (usable) *value = usable;
  return usable;
}

static bool is_literal(const Match *match, const Step *step, const Value *number) {
  Case code = case_at(match->header);
  const Term *term = &code.terms[step->detail];
  if (term->op == TERM_SMALL && number->kind == VALUE_SPELLED && type_is_int(number->type))
    return number == const_signed(number->type, (int128)literal_bits(&code, term));
  if (term->op != TERM_REAL)
    return number->kind == VALUE_INT &&
           const_bits(number) == (literal_bits(&code, term) & low_bits(type_width(number->type)));
  uint128 bits;
  return number->kind == VALUE_FLOAT && real_literal(&code, term, number->type, &bits) && bits == const_bits(number);
}

// Rules take an address for a number of its own width.
static bool is_plain_pointer(const Type *type) {
  return !type->scalar->is_non_integral && type->scalar->index_bits == type->scalar->bits;
}

static bool has_modelled_form(const Match *match, const Step *step, uint32_t index, const Inst *inst) {
  switch (inst->opcode) {
  case OP_CALL:
    if (inst == match->root) return match->intrinsic == step->detail;
    return intrinsic_of(&inst->value) == step->detail && !inst->call->bundle_count;
  case OP_GEP:
    return inst->operand_count == 2 && type_is_int(inst->source_type) && inst->source_type->bits == 8 &&
           inst->source_type->alloc_size == 1 && is_plain_pointer(inst->type) &&
           type_width(operand(inst, 1)->type) == type_width(inst->type);
  case OP_EXTRACTVALUE: return inst->operand_count == 2 && is_int(operand(inst, 1), step->detail);
  case OP_PTRTOINT: return is_plain_pointer(operand(inst, 0)->type);
  case OP_INTTOPTR: return is_plain_pointer(inst->type);
  case OP_ICMP:
  case OP_FCMP: return step_allows(step, matched_predicate(match, index));
  default: return true;
  }
}

static bool match_splat(Match *match, uint32_t index) {
  const Inst *shuffle = as_op(match->values[index], OP_SHUFFLEVECTOR);
  const Inst *insert = shuffle ? as_op(operand(shuffle, 0), OP_INSERTELEMENT) : NULL;
  if (!insert || !is_zero(operand(shuffle, 2)) || !is_zero(operand(insert, 2))) return false;
  match->operands[index] = &insert->operands[1];
  return true;
}

static inline bool match_step(Match *match, const Step *step, uint32_t index) {
  Value **value = &match->values[index];
  if (step->kind == STEP_INST) {
    const Inst *inst = as_op(*value, step->opcode);
    if (!inst || (read_two(step->flags) & ~(uint32_t)inst->flags)) return false;
    match->operands[index] = inst->operands;
    return inst->opcode < OP_PTRTOINT || has_modelled_form(match, step, index, inst);
  }
  switch (step->kind) {
  case STEP_SAME:
    if (UNLIKELY((*value)->kind == VALUE_AGGREGATE) && *value != match->values[step->detail])
      match_constant(match, step, value);
    return *value == match->values[step->detail];
  case STEP_CONSTANT: return match_constant(match, step, value);
  case STEP_LITERAL:
    return ((*value)->kind != VALUE_AGGREGATE || match_constant(match, step, value)) &&
           is_literal(match, step, strip_splat(*value));
  case STEP_UNDEF: return (*value)->kind == VALUE_UNDEF;
  case STEP_POISON: return is_poison(*value);
  case STEP_NULL: return strip_splat(*value)->kind == VALUE_NULL;
  case STEP_SPLAT: return match_splat(match, index);
  default: return true;
  }
}

static bool element_suits(const Element *element, const Type *type) {
  uint32_t width = read_two(element->width);
  if (type_is_int(type))
    return (element->classes & MAY_BE_INT) && type->bits >= element->min_width && (!width || type->bits == width) &&
           (!(element->classes & IN_HALFWORDS) || type->bits % 16 == 0);
  if (element->classes == MAY_BE_ANYTHING) return true;
  if (element->float_kind) return type->kind == element->float_kind;
  // A ppc_fp128 is a sum of two doubles, and does not follow the laws that rules are proved by.
  if (type_is_float(type)) return (element->classes & MAY_BE_FLOAT) && type->kind != TYPE_PPC_FP128;
  return type_is_pointer(type) && (element->classes & MAY_BE_POINTER);
}

static bool shape_suits(const Shape *shape, const Type *type) {
  uint32_t lanes = read_two(shape->lanes);
  if (!type_is_vector(type)) return shape->forms & MAY_BE_SCALAR;
  return (shape->forms & MAY_BE_VECTOR) && (!lanes || (type->count == lanes && !type->is_scalable));
}

// The first member of a struct such as a with.overflow gives, or NULL.
static const Type *pair_member(const Type *type) {
  if (type->kind != TYPE_STRUCT || type->count != 2 || !type_is_int(type->members[0]->scalar)) return NULL;
  return type->members[1] == type_of_comparison(type->members[0]) ? type->members[0] : NULL;
}

static bool bind_step_type(Match *match, const Step *step, const Type *type) {
  if (UNLIKELY(step->traits & STEP_IS_PAIR)) type = pair_member(type);
  if (!type) return false;
  const Type **element = &match->elements[step->element], **shape = &match->shapes[step->shape];
  if (*element ? *element != type->scalar : !element_suits(&match->code.elements[step->element], type->scalar))
    return false;
  if (*shape ? *shape != type && !types_have_same_lanes(*shape, type)
             : !shape_suits(&match->code.shapes[step->shape], type))
    return false;
  *element = type->scalar;
  *shape = type;
  return true;
}

// Whatever the pattern does not determine is pinned.
static void bind_pinned_types(Match *match) {
  Module *module = module_of(&match->root->value);
  for (uint32_t i = 0; i < match->code.header->elements; i++) {
    if (match->elements[i]) continue;
    const Element *element = &match->code.elements[i];
    match->elements[i] = element->float_kind ? type_simple(module, element->float_kind)
                                             : type_int(module, MAX(read_two(element->width), 1));
  }
  for (uint32_t i = 0; i < match->code.header->shapes; i++) {
    if (match->shapes[i]) continue;
    uint32_t lanes = read_two(match->code.shapes[i].lanes);
    match->shapes[i] = lanes ? type_vector(module->bool_type, lanes, false) : module->bool_type;
  }
}

static bool bind_types(Match *match) {
  const CaseHeader *header = match->code.header;
  for (uint32_t i = 0; i < header->elements; i++) match->elements[i] = NULL;
  for (uint32_t i = 0; i < header->shapes; i++) match->shapes[i] = NULL;
  match->lane_count = 1;
  for (uint32_t i = 0; i < header->steps; i++) {
    const Step *step = &match->code.steps[i];
    const Value *value = match->values[i];
    // Only unreachable code can use itself.
    if (i > 0 && value == &match->root->value) return match_fail(match, STAGE_STRUCTURE, i);
    if (!bind_step_type(match, step, value->type)) return match_fail(match, STAGE_TYPES, i);
    if (step->kind == STEP_CONSTANT && value->kind == VALUE_AGGREGATE) match->lane_count = (uint32_t)value->type->count;
  }
  bind_pinned_types(match);
  return true;
}

// All that follows the structure.
static bool finish_match(Match *match) {
  const CaseHeader *header = match->header;
  match->code = case_at(header);
  if (!bind_types(match)) return false;
  if ((header->traits & CASE_COMPUTES_FLOATS) &&
      (function_has(match->function, ATTR_STRICT_FP) || !function_keeps_subnormals(match->function)))
    return match_fail(match, STAGE_FLOATS, 0);
  if ((header->traits & CASE_NO_GROWTH) && instructions_saved(match) < 0) return match_fail(match, STAGE_GROWTH, 0);
  match->lane = 0;
  match->has_declined = false;
  memset(match->evaluated, 0, sizeof match->evaluated);
  for (uint32_t i = 0; i < header->conditions; i++)
    if (!holds_in_each_lane(match, match->code.conditions[i])) return match_fail(match, STAGE_GUARD, i);
  return header->result == ABSENT || plan_result(match);
}

static bool match_entry(Match *match, const Entry *entry) {
  const CaseHeader *header = match->header = entry_case(match->part->code.bytes, entry);
  const Step *steps = case_steps(header);
  uint32_t count = header->steps, choices = 0;
  match->entry = entry;
  match->swapped = entry->is_swapped;
  if (!match_step(match, steps, 0)) return match_fail(match, STAGE_STRUCTURE, 0);
  for (uint32_t index = 1;;) {
    for (; index < count; index++) {
      const Step *step = &steps[index];
      uint32_t place = step->operand < 2 ? step->operand ^ (match->swapped >> step->parent & 1) : step->operand;
      Value *value = match->values[index] = match->operands[step->parent][place].value;
      if (step->kind == STEP_VALUE) continue;
      if ((step->traits & STEP_COMMUTES) && value->opcode == step->opcode) choices |= ~match->swapped & 1U << index;
      if (!match_step(match, step, index)) break;
    }
    if (index == count && finish_match(match)) return true;
    if (UNLIKELY(match->attempt) && index < count) match_fail(match, STAGE_STRUCTURE, index);
    if (!choices) return false;
    index = bit_length(choices) - 1;
    choices ^= 1U << index;
    match->swapped = (match->swapped & ((1U << index) - 1)) | 1U << index;
  }
}

static void begin_match(Match *match, RuleProgram *program, Function *function, Inst *root, Intrinsic intrinsic) {
  match->part = match->program = program;
  match->function = function;
  match->place = match->root = root;
  match->values[0] = &root->value;
  match->intrinsic = intrinsic;
  match->attempt = NULL;
  match->remembered_count = 0;
}

static Intrinsic plain_intrinsic(const Inst *inst) {
  return inst->opcode == OP_CALL && !inst->call->bundle_count && inst->call->tail != TAIL_MUST
             ? intrinsic_of(&inst->value)
             : INTRINSIC_NONE;
}

static inline Value *rewrite_by_part(RuleRun *run, const RuleProgram *part, Inst *root, Intrinsic intrinsic,
                                     const Inst *place, Builder *builder) {
  Candidates found;
  if (!index_find(part->index, root, intrinsic, !builder, &found)) return NULL;
  Match match;
  begin_match(&match, run->program, run->function, root, intrinsic);
  match.part = part;
  match.place = place;
  for (uint32_t word = 0; word < found.bucket->sizes.words; word++) {
    for (uint64_t bits = candidates_word(&found, word); bits; bits &= bits - 1) {
      const Entry *entry = candidate_entry(&found, word * 64 + trailing_zeros(bits, 64));
      if (!entry || !match_entry(&match, entry) || match.header->result == ABSENT) continue;
      Value *replacement = build_result(&match, builder);
      if (!replacement) continue;
      run->last_rule = part->first_rule + entry->rule;
      return replacement;
    }
  }
  return NULL;
}

// Without a builder, only results that need none.
static Value *rewrite(RuleRun *run, Inst *root, Intrinsic intrinsic, const Inst *place, Builder *builder) {
  Value *replacement = NULL;
  for (const RuleProgram *part = run->program; part && !replacement; part = part->next_part)
    replacement = rewrite_by_part(run, part, root, intrinsic, place, builder);
  return replacement;
}

Value *rules_apply(RuleRun *run, Inst *inst, Builder *builder) {
  Value *replacement = rewrite(run, inst, plain_intrinsic(inst), inst, builder);
  if (!replacement) return NULL;
  run->firings[run->last_rule]++;
  RuleHost *host = run->program->host;
  if (host && host->trace) host->trace(host, run->last_rule, inst, replacement);
  return replacement;
}

Value *rules_simplify(RuleRun *run, Inst *inst) { return rewrite(run, inst, plain_intrinsic(inst), inst, NULL); }

Value *rules_simplify_operation(RuleRun *run, const Operation *operation, Inst *place) {
  if (operation->count > MAX_RULE_OPERANDS) return NULL;
  Use operands[MAX_RULE_OPERANDS];
  for (uint32_t i = 0; i < operation->count; i++) operands[i].value = operation->operands[i];
  Inst root = {.operands = operands, .operand_count = operation->count, .source_type = operation->source_type};
  root.value =
      (Value){.kind = VALUE_INST, .opcode = operation->opcode, .flags = operation->flags, .type = operation->type};
  if (inst_is(&root, IS_COMPARE)) root.predicate = operation->predicate;
  return rewrite(run, &root, operation->opcode == OP_CALL ? operation->intrinsic : INTRINSIC_NONE, place, NULL);
}

Attempt rule_attempt(RuleProgram *program, const Entry *entry, Inst *inst) {
  Attempt attempt = {0};
  Match match;
  begin_match(&match, program, function_of(inst), inst, plain_intrinsic(inst));
  match.attempt = &attempt;
  Entry swapped = {entry->offset, entry->rule, true};
  if (match_entry(&match, entry) ||
      ((case_steps(match.header)->traits & STEP_COMMUTES) && match_entry(&match, &swapped)))
    match_fail(&match, STAGE_MATCHED, 0);
  return attempt;
}
