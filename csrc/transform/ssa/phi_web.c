#include "transform/ssa/phi_web.h"

#include "analysis/poison.h"
#include "ir/builder.h"
#include "ir/dominators.h"
#include "ir/name.h"

enum { BASE_MATCH_STEPS = 2048, MATCH_STEPS_PER_OPERAND = 32 };

PlannedPhi *phi_web_plan(PhiWeb *web, Block *block, const Type *type, Text name) {
  PlannedPhi *plan = arena_alloc(web->arena, sizeof(PlannedPhi) + array_bytes(block->pred_count, sizeof(Value *)));
  plan->value = (Value){.kind = VALUE_METADATA, .opcode = OP_PHI, .id = web->plans.count, .type = type};
  plan->block = block;
  plan->name = name;
  plan->result = NULL;
  PUSH(web->arena, &web->plans, plan);
  return plan;
}

// The one value besides undef and poison that meets there, if it may stand in for them.
static Value *absorbing_value(const PlannedPhi *plan) {
  Value *only = NULL;
  bool meets_undef = false, meets_poison = false;
  for (uint32_t index = 0; index < plan->block->pred_count; index++) {
    Value *value = plan->operands[index];
    if (!value || value == &plan->value || value == only) continue;
    if (value->kind == VALUE_UNDEF)
      meets_undef = true;
    else if (is_poison(value))
      meets_poison = true;
    else if (only || as_planned_phi(value))
      return NULL;
    else
      only = value;
  }
  if (!only) return meets_undef && meets_poison ? plan->type->undef : NULL;
  if (!meets_undef && !meets_poison) return NULL;
  const Inst *definition = as_inst(only);
  if (definition && (definition->block == plan->block || inst_is(definition, IS_TERMINATOR) ||
                     !block_dominates(definition->block, plan->block)))
    return NULL;
  return !meets_undef || is_never_poison(only, NULL) ? only : NULL;
}

void phi_web_absorb_undef(PhiWeb *web) {
  for (uint32_t id = 0; id < web->plans.count; id++) {
    PlannedPhi *plan = web->plans.items[id];
    Value *only = absorbing_value(plan);
    for (uint32_t index = 0; only && index < plan->block->pred_count; index++) plan->operands[index] = only;
  }
}

// The pairs of a trial match, whose `result` is set and may have to be taken back.
typedef struct Matcher {
  const PhiWeb *web;
  VECTOR(PlannedPhi *) assumed;
  bool *is_new; // By plan: no existing phi matches it.
  int64_t steps_left;
} Matcher;

// A flag could make the existing phi poison where the plan is not.
static bool assume_equal(Matcher *matcher, PlannedPhi *plan, Value *value) {
  const Inst *phi = as_op(value, OP_PHI);
  if (!phi || phi->block != plan->block || phi->type != plan->type || phi->flags || matcher->is_new[plan->id])
    return false;
  plan->result = value;
  PUSH(matcher->web->arena, &matcher->assumed, plan);
  return true;
}

static bool operands_match(Matcher *matcher, const PlannedPhi *plan) {
  const Inst *phi = as_inst(plan->result);
  for (uint32_t index = 0; index < phi->operand_count; index++) {
    matcher->steps_left--;
    if (!plan->operands[index] || operand(phi, index) == matcher->web->blank) continue;
    Value *wanted = phi_web_resolve(plan->operands[index]), *found = operand(phi, index);
    PlannedPhi *other = as_planned_phi(wanted);
    if (other ? !assume_equal(matcher, other, found) : wanted != found) return false;
  }
  return true;
}

static bool try_match(Matcher *matcher, PlannedPhi *plan, Inst *phi) {
  matcher->assumed.count = 0;
  bool matches = assume_equal(matcher, plan, &phi->value);
  for (uint32_t next = 0; matches && next < matcher->assumed.count; next++)
    matches = operands_match(matcher, matcher->assumed.items[next]);
  while (!matches && matcher->assumed.count) POP(&matcher->assumed)->result = NULL;
  return matches;
}

void phi_web_reuse_existing(PhiWeb *web) {
  Matcher matcher = {web, .is_new = NEW_ARRAY(web->arena, bool, web->plans.count), BASE_MATCH_STEPS};
  // Operands are planned after their users, and a failure there spares the search for the user.
  for (uint32_t id = web->plans.count; id-- > 0;) {
    PlannedPhi *plan = web->plans.items[id];
    matcher.steps_left += (int64_t)plan->block->pred_count * MATCH_STEPS_PER_OPERAND;
    if (plan->result) continue;
    FOR_EACH_PHI(phi, plan->block) {
      if (matcher.steps_left-- <= 0 || try_match(&matcher, plan, phi)) break;
    }
    matcher.is_new[id] = !plan->result;
  }
}

static Value *make_unfilled(PhiWeb *web, Value *value) {
  value = phi_web_resolve(value);
  PlannedPhi *plan = as_planned_phi(value);
  if (!plan) return value;
  Inst *phi = phi_create(plan->block, plan->type);
  plan->result = &phi->value;
  if (plan->name.length) local_rename(web->function, plan->result, plan->name);
  PUSH(web->arena, &web->unfilled, plan);
  PUSH(web->arena, &web->inserted, phi);
  return plan->result;
}

Value *phi_web_realize(PhiWeb *web, Value *value) {
  value = make_unfilled(web, value);
  while (web->unfilled.count) {
    const PlannedPhi *plan = POP(&web->unfilled);
    for (uint32_t index = 0; index < plan->block->pred_count; index++)
      if (plan->operands[index]) set_operand(as_inst(plan->result), index, make_unfilled(web, plan->operands[index]));
  }
  return value;
}
