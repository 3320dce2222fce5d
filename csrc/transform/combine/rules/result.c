// Makes the result of a matched case. Planning types every new instruction first, with poison standing in for those
// before it, so that building cannot fail half way.
#include "ir/call.h"
#include "ir/effects.h"
#include "ir/module.h"
#include "transform/combine/rules/match.h"

static Value *referred(const Match *match, uint32_t reference) {
  return reference < MAX_STEPS ? match->values[reference] : match->made[reference - MAX_STEPS];
}

static bool is_resize(const Make *make) { return make->kind == MAKE_ZEXT_OR_TRUNC || make->kind == MAKE_SEXT_OR_TRUNC; }

// An operation on constants folds, and a resize may have nothing to do.
static int instructions_made(const Match *match) {
  const Case *code = &match->code;
  bool is_folded[MAX_MAKES];
  int count = 0;
  for (uint32_t i = 0; i < code->header->makes; i++) {
    const Make *make = &code->makes[i];
    is_folded[i] = true;
    for (uint32_t at = 0; at < MAX_RULE_OPERANDS && make->operands[at] != ABSENT; at++) {
      uint32_t source = make->operands[at];
      is_folded[i] &= source < MAX_STEPS ? is_constant(match->values[source]) : is_folded[source - MAX_STEPS];
    }
    if (is_folded[i]) continue;
    uint32_t first = make->operands[0];
    uint8_t from = first < MAX_STEPS ? code->steps[first].element : code->makes[first - MAX_STEPS].element;
    if (!is_resize(make) || match->elements[from] != match->elements[make->element])
      count += make->kind == MAKE_SPLAT ? 2 : 1;
  }
  return count;
}

static bool is_among(const Match *match, uint32_t steps, const Value *value) {
  for (; steps; steps &= steps - 1)
    if (match->values[trailing_zeros(steps, MAX_STEPS)] == value) return true;
  return false;
}

static bool is_used_only_by(const Match *match, uint32_t steps, const Inst *inst) {
  FOR_EACH_USE(use, inst)
    if (!is_among(match, steps, &use->user->value)) return false;
  return true;
}

int instructions_saved(const Match *match) {
  const Case *code = &match->code;
  uint32_t kept = 0, dead = 1, before;
  for (uint32_t i = 1; i < code->header->steps; i++)
    kept |= (uint32_t)((code->steps[i].traits & STEP_IS_KEPT) != 0) << i;
  int count = 1;
  do {
    before = dead;
    for (uint32_t i = 1; i < code->header->steps; i++) {
      const Value *value = match->values[i];
      if (code->steps[i].kind < STEP_INST || is_among(match, kept | dead, value)) continue;
      if (!is_used_only_by(match, dead, as_inst(value))) continue;
      dead |= 1U << i;
      count += code->steps[i].kind == STEP_SPLAT ? 2 : 1;
    }
  } while (dead != before);
  return count - instructions_made(match);
}

static Value *plan_constant(Match *match, uint32_t term_index, const Type *type) {
  const Term *term = &match->code.terms[term_index];
  // This way a literal serves integers of any width.
  if (term->op == TERM_SMALL && type_is_int(type->scalar))
    return const_signed(type, (int128)literal_bits(&match->code, term));
  if (match->lane_count <= 1) return number_of_type(type, evaluate(match, term_index));
  Value *lanes[MAX_RULE_LANES];
  bool is_splat = true;
  for (uint32_t lane = 0; lane < match->lane_count; lane++) {
    select_lane(match, lane);
    lanes[lane] = number_of_type(type->scalar, evaluate(match, term_index));
    if (!lanes[lane]) return NULL;
    is_splat &= lanes[lane] == lanes[0];
  }
  if (is_splat) return type_is_vector(type) ? const_splat(type, lanes[0]) : lanes[0];
  return type_is_fixed_vector(type) && type->count == match->lane_count ? const_aggregate(type, lanes) : NULL;
}

static bool plan_predicate(Match *match, const Make *make, Predicate *predicate) {
  for (uint32_t lane = 0; lane < match->lane_count; lane++) {
    select_lane(match, lane);
    uint128 number = evaluate(match, make->detail);
    if (number >= PREDICATE_COUNT || (lane > 0 && number != *predicate)) return false;
    *predicate = (Predicate)number;
  }
  return predicate_is_int(*predicate) == (make->opcode == OP_ICMP);
}

// `operands` has room for one more than a rule gives.
static Operation operation_for(const Match *match, uint32_t index, const Type *type, Value **operands) {
  const Make *make = &match->code.makes[index];
  Operation operation = {.opcode = make->opcode, .flags = match->flags[index], .type = type, .operands = operands};
  for (; operation.count < MAX_RULE_OPERANDS && make->operands[operation.count] != ABSENT; operation.count++)
    operands[operation.count] = referred(match, make->operands[operation.count]);
  if (make->kind != MAKE_INST) return operation;
  if (make->opcode == OP_CALL) operation.intrinsic = make->detail;
  if (make->opcode == OP_GEP) operation.source_type = type_int(type->module, 8);
  if (make->opcode == OP_EXTRACTVALUE) operands[operation.count++] = const_i32(type->module, make->detail);
  if (opcode_is(make->opcode, IS_COMPARE)) operation.predicate = match->predicates[index];
  return operation;
}

static bool call_is_possible(const Operation *operation) {
  const Type *types[MAX_RULE_OPERANDS];
  const char *parameters = intrinsic_table[operation->intrinsic].signature + 2;
  for (uint32_t i = 0; i < operation->count; i++) {
    types[i] = operation->operands[i]->type;
    bool is_immediate = parameters[i] >= 'A' && parameters[i] <= 'Z';
    if (is_immediate && operation->operands[i]->kind != VALUE_INT) return false;
  }
  return intrinsic_declaration_for(operation->type->module, operation->intrinsic, operation->type, types,
                                   operation->count);
}

static bool is_possible(const Match *match, const Make *make, const Operation *operation) {
  const Type *type = operation->type, *first = operation->operands[0]->type;
  if (is_resize(make))
    return type_is_int(first->scalar) && type_is_int(type->scalar) && types_have_same_lanes(first, type);
  if (make->kind == MAKE_SPLAT) return type_is_vector(type) && first == type->scalar;
  if (make->kind == MAKE_PAIR)
    return make->is_pair && first == type->members[0] && operation->operands[1]->type == type->members[1];
  if (make->opcode == OP_CALL) return call_is_possible(operation);
  if (make->opcode == OP_GEP && type_width(operation->operands[1]->type) != type->scalar->index_bits) return false;
  // A mask must be there already, and not just stand in for an instruction.
  if (make->opcode == OP_SHUFFLEVECTOR && make->operands[2] >= MAX_STEPS &&
      match->code.makes[make->operands[2] - MAX_STEPS].kind >= MAKE_LUA)
    return false;
  const char *problem;
  return operation_type(operation, &problem) == type;
}

static const Type *type_of_make(const Match *match, const Make *make) {
  const Type *type = matched_type(match, make->element, make->shape);
  if (!make->is_pair) return type;
  if (!type_is_int(type->scalar)) return NULL;
  return type_struct(type->module, (const Type *[]){type, type_of_comparison(type)}, 2, false);
}

static Value *plan_make(Match *match, uint32_t index) {
  const Make *make = &match->code.makes[index];
  const Type *type = make->kind == MAKE_LUA ? match->root->type : type_of_make(match, make);
  if (!type) return NULL;
  switch (make->kind) {
  case MAKE_CONSTANT: return plan_constant(match, make->detail, type);
  case MAKE_UNDEF: return type->undef;
  case MAKE_NULL: return type_is_pointer(type->scalar) ? const_zero(type) : NULL;
  case MAKE_POISON:
  case MAKE_LUA: return type->poison;
  default: break;
  }
  bool compares = make->kind == MAKE_INST && opcode_is(make->opcode, IS_COMPARE);
  if (compares && !plan_predicate(match, make, &match->predicates[index])) return NULL;
  Value *operands[MAX_RULE_OPERANDS + 1];
  Operation operation = operation_for(match, index, type, operands);
  return is_possible(match, make, &operation) ? type->poison : NULL;
}

static void plan_flags(Match *match) {
  const Case *code = &match->code;
  for (uint32_t i = 0; i < code->header->makes; i++) match->flags[i] = 0;
  for (uint32_t i = 0; i < code->header->flag_rules; i++) {
    const FlagRule *rule = &code->flag_rules[i];
    Flags flags = (Flags)read_two(rule->flags);
    for (uint32_t steps = read_four(rule->steps); steps; steps &= steps - 1)
      flags &= match->values[trailing_zeros(steps, MAX_STEPS)]->flags;
    if (flags & FLAG_INBOUNDS) flags |= FLAG_NUSW;
    if (flags && (rule->condition == ABSENT || holds_in_each_lane(match, rule->condition)))
      match->flags[rule->make] |= flags;
  }
}

// As when all that a rule would add is a flag that the module's LLVM lacks.
static bool remakes_root(const Match *match) {
  const Inst *root = match->root;
  uint32_t last = match->code.header->makes - 1U;
  const Make *make = &match->code.makes[last];
  if (make->kind != MAKE_INST || make->opcode != root->opcode) return false;
  if (make->opcode == OP_CALL && make->detail != match->intrinsic) return false;
  Value *operands[MAX_RULE_OPERANDS + 1];
  Operation operation = operation_for(match, last, root->type, operands);
  for (uint32_t i = 0; i < operation.count; i++)
    if (i >= root->operand_count || operands[i] != operand(root, i) || is_poison(operands[i])) return false;
  return operation.predicate == root->predicate && (operation.flags & inst_allowed_flags(root)) == root->flags;
}

bool plan_result(Match *match) {
  const CaseHeader *header = match->code.header;
  plan_flags(match);
  for (uint32_t i = 0; i < header->makes; i++) {
    match->made[i] = plan_make(match, i);
    if (!match->made[i] || match->has_declined) return match_fail(match, STAGE_RESULT, i);
  }
  if (referred(match, header->result)->type != match->root->type) return match_fail(match, STAGE_RESULT, 0);
  return !(header->makes && remakes_root(match)) || match_fail(match, STAGE_UNCHANGED, 0);
}

static Value *build_splat(Builder *builder, const Type *type, Value *scalar) {
  Value *first = build_insert_element(builder, type->poison, scalar, 0);
  Value *operands[] = {first, type->poison, const_zero(type_with_scalar(type, type_int(type->module, 32)))};
  return build_operation(builder, &(Operation){.opcode = OP_SHUFFLEVECTOR, .count = 3, .operands = operands});
}

static Value *build_make(Match *match, uint32_t index, Builder *builder) {
  const Make *make = &match->code.makes[index];
  const Type *type = match->made[index]->type;
  if (make->kind == MAKE_LUA) return call_rule_script(match, &match->code.terms[make->detail], type, builder);
  Value *operands[MAX_RULE_OPERANDS + 1] = {type->poison, type->poison};
  Operation operation = operation_for(match, index, type, operands);
  if (is_resize(make)) return build_resize(builder, operands[0], type, make->kind == MAKE_SEXT_OR_TRUNC);
  if (make->kind == MAKE_SPLAT) return build_splat(builder, type, operands[0]);
  if (make->kind == MAKE_INST) return build_operation(builder, &operation);
  Value *with_flag = build_insert_value(builder, type->poison, operands[1], (uint32_t[]){1}, 1);
  return build_insert_value(builder, with_flag, operands[0], (uint32_t[]){0}, 1);
}

Value *build_result(Match *match, Builder *builder) {
  const CaseHeader *header = match->code.header;
  for (uint32_t i = 0; i < header->makes; i++)
    if (match->code.makes[i].kind >= MAKE_LUA) match->made[i] = build_make(match, i, builder);
  return referred(match, header->result);
}
