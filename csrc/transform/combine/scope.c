// A declaration of a noalias scope matters only while some access is in the scope and another is marked as outside it.
#include "text/metadata.h"
#include "transform/combine/transforms.h"

static void add_scopes(Arena *arena, Map *set, Metadata *list) {
  if (!list || map_get(set, (uintptr_t)list)) return;
  *map_slot(arena, set, (uintptr_t)list) = list;
  const MetadataOperands *scopes = metadata_operands(list);
  for (uint32_t index = 0; index < scopes->count; index++)
    if (scopes->items[index]) *map_slot(arena, set, (uintptr_t)scopes->items[index]) = list;
}

void combine_scope_declarations(Combiner *combiner, const InstVector *declarations) {
  Map inside = {0}, outside = {0};
  uint32_t left = 0;
  for (uint32_t index = 0; index < declarations->count; index++) left += !inst_is_erased(declarations->items[index]);
  if (!left) return;
  FOR_EACH_BLOCK(block, combiner->function) {
    FOR_EACH_INST(inst, block) {
      if (!inst->attachments) continue;
      add_scopes(combiner->scratch, &inside, inst_metadata(inst, MD_ALIAS_SCOPE));
      add_scopes(combiner->scratch, &outside, inst_metadata(inst, MD_NO_ALIAS));
    }
  }
  for (uint32_t index = 0; index < declarations->count; index++) {
    Inst *call = declarations->items[index];
    if (inst_is_erased(call) || operand(call, 0)->kind != VALUE_METADATA) continue;
    const MetadataOperands *scopes = metadata_operands((Metadata *)operand(call, 0));
    uintptr_t scope = scopes->count == 1 ? (uintptr_t)scopes->items[0] : 0;
    if (scope && (!map_get(&inside, scope) || !map_get(&outside, scope))) combine_erase(combiner, call);
  }
}
