// Phis that are planned before any is made. Whoever finds where definitions meet plans a phi there; the web then drops
// the redundant ones, cycles included, finds those that exist already, and makes only the ones that are asked for.
#pragma once

#include "ir/function.h"

// It can stand wherever the web takes a Value, but never enters the IR.
typedef struct PlannedPhi {
  IS_A_VALUE;
  Block *block;
  Text name;
  Value *result;     // The value or other plan that it equals, or the phi that was made; NULL until one is known.
  Value *operands[]; // One for each predecessor, set by the planner. NULL where that is unreachable.
} PlannedPhi;

typedef struct PhiWeb {
  Function *function;
  Arena *arena;
  VECTOR(PlannedPhi *) plans; // A plan's id is its index.
  VECTOR(PlannedPhi *) unfilled;
  InstVector inserted;
  const Value *blank; // An existing phi's operand that is this, if there is one, matches any plan's.
} PhiWeb;

static inline PlannedPhi *as_planned_phi(const Value *value) {
  return value->opcode == OP_PHI && value->kind != VALUE_INST ? (PlannedPhi *)value : NULL;
}

PlannedPhi *phi_web_plan(PhiWeb *web, Block *block, const Type *type, Text name);

// These three run in this order, once every plan has its operands. The first and last are optional.
// Lets a value stand in for the undef or poison that it meets, where that is sound. It needs current dominators.
void phi_web_absorb_undef(PhiWeb *web);
void phi_web_drop_redundant(PhiWeb *web);
// The search is bounded by the size of the web.
void phi_web_reuse_existing(PhiWeb *web);

// What a value or plan is known to equal: a real value, or a plan that is not yet made.
static inline Value *phi_web_resolve(Value *value) {
  for (PlannedPhi *plan; (plan = as_planned_phi(value)) && plan->result;) value = plan->result;
  return value;
}

// The real value for a plan, for which it makes all the phis that it needs. Any other value is given back.
Value *phi_web_realize(PhiWeb *web, Value *value);
