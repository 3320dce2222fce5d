// The recursion follows the nesting of a constant, which has a fixed limit.
#include "transform/module/references.h"

#include "ir/constant.h"

void visit_constant_references(Value *value, ReferenceVisitor *visit, void *state) {
  switch (value->kind) {
  case VALUE_FUNCTION:
  case VALUE_VARIABLE:
  case VALUE_ALIAS:
  case VALUE_IFUNC: visit(state, as_global(value)); break;
  case VALUE_BLOCK_ADDRESS: visit(state, as_global(&((BlockAddress *)value)->function->value)); break;
  case VALUE_SPLAT:
  case VALUE_AGGREGATE:
  case VALUE_EXPRESSION:
  case VALUE_SPELLED:
    for (uint32_t index = 0; index < ((const CompoundConstant *)value)->count; index++)
      visit_constant_references(((const CompoundConstant *)value)->parts[index], visit, state);
    break;
  default: break;
  }
}

void visit_held_references(const Global *owner, ReferenceVisitor *visit, void *state) {
  Value **places[MOST_HELD_CONSTANTS];
  for (uint32_t at = 0, count = held_constants((Global *)owner, places); at < count; at++)
    if (*places[at]) visit_constant_references(*places[at], visit, state);
}

void visit_references(const Global *owner, ReferenceVisitor *visit, void *state) {
  visit_held_references(owner, visit, state);
  if (owner->kind != VALUE_FUNCTION) return;
  const ConstantUses *uses = constant_uses_ensure(as_function(&owner->value));
  for (uint32_t at = 0; at < uses->list.count; at++)
    visit_constant_references(uses->list.items[at].value, visit, state);
}

static void count_one(void *counts, Global *named) { ((uint32_t *)counts)[named->id]++; }

uint32_t *count_references(const Module *module, Arena *arena) {
  uint32_t *counts = NEW_ARRAY(arena, uint32_t, module->global_id_limit);
  FOR_EACH_GLOBAL(global, module->variables) visit_references(global, count_one, counts);
  FOR_EACH_GLOBAL(global, module->functions) visit_references(global, count_one, counts);
  return counts;
}
