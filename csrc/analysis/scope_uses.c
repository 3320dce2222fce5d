// Many instructions share a list, which is read only once.
#include "analysis/scope_uses.h"

#include "text/metadata.h"

static void add_scopes(Arena *arena, Map *set, Metadata *list) {
  if (!list || map_get(set, (uintptr_t)list)) return;
  *map_slot(arena, set, (uintptr_t)list) = list;
  const MetadataOperands *scopes = metadata_operands(list);
  for (uint32_t index = 0; index < scopes->count; index++)
    if (scopes->items[index]) *map_slot(arena, set, (uintptr_t)scopes->items[index]) = list;
}

ScopeUses scope_uses_find(const Function *function, Arena *arena) {
  ScopeUses uses = {0};
  FOR_EACH_BLOCK(block, function) {
    FOR_EACH_INST(inst, block) {
      if (!inst->attachments) continue;
      add_scopes(arena, &uses.inside, inst_metadata(inst, MD_ALIAS_SCOPE));
      add_scopes(arena, &uses.apart, inst_metadata(inst, MD_NO_ALIAS));
    }
  }
  return uses;
}

bool scope_matters(const ScopeUses *uses, const Metadata *scope) {
  return map_get(&uses->inside, (uintptr_t)scope) && map_get(&uses->apart, (uintptr_t)scope);
}

Metadata *marked_scope(const Inst *marker) {
  Metadata *list = (Metadata *)operand(marker, 0);
  return list->kind == VALUE_METADATA && metadata_operands(list)->count == 1 ? metadata_node_at(list, 0) : NULL;
}

bool scope_marker_is_idle(const ScopeUses *uses, const Inst *marker) {
  const Metadata *scope = marked_scope(marker);
  return scope && !scope_matters(uses, scope);
}
