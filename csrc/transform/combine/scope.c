// Erases the declarations of noalias scopes that no longer tell any accesses apart.
#include "analysis/scope_uses.h"
#include "transform/combine/transforms.h"

void combine_scope_declarations(Combiner *combiner, const InstVector *declarations) {
  uint32_t left = 0;
  for (uint32_t index = 0; index < declarations->count; index++) left += !inst_is_erased(declarations->items[index]);
  if (!left) return;
  ScopeUses uses = scope_uses_find(combiner->function, combiner->scratch);
  for (uint32_t index = 0; index < declarations->count; index++) {
    Inst *call = declarations->items[index];
    if (!inst_is_erased(call) && scope_marker_is_idle(&uses, call)) combine_erase(combiner, call);
  }
}
