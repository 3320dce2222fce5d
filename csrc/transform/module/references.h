// Which globals the code and data of a module name. Globals have no use lists, so this takes a walk. Metadata and
// debug records do not count.
#pragma once

#include "ir/module.h"

typedef void ReferenceVisitor(void *state, Global *named);

// Calls `visit` for each mention of a global in a constant. Any other value has none.
void visit_constant_references(Value *value, ReferenceVisitor *visit, void *state);
// Likewise for what a global holds outside any body: an initializer, a target, a personality.
void visit_held_references(const Global *owner, ReferenceVisitor *visit, void *state);
// Likewise for that and a function's body.
void visit_references(const Global *owner, ReferenceVisitor *visit, void *state);
// The mentions of each global in the whole module, by id.
uint32_t *count_references(const Module *module, Arena *arena);

// Whether its definition may go once nothing in this module names it.
static inline bool global_is_discardable(const Global *global) {
  return global_is_local(global) || global->linkage == LINKAGE_LINKONCE || global->linkage == LINKAGE_LINKONCE_ODR ||
         global->linkage == LINKAGE_AVAILABLE_EXTERNALLY;
}
