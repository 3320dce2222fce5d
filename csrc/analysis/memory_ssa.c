// Builds the states in one pass in reverse postorder.
#include "analysis/memory_ssa.h"

#include "ir/dominators.h"
#include "ir/effects.h"

enum { SPARE_STEPS = 1 << 21 };

static MemoryState *new_state(MemorySsa *memory, Block *block, Inst *writer, MemoryState *previous) {
  MemoryState *state = UNSET_ARRAY(memory->aliases->arena, MemoryState, 1);
  *state = (MemoryState){.block = block, .writer = writer, .previous = previous, .id = memory->state_count++};
  state->merge = writer ? previous->merge : state;
  return state;
}

// A predecessor that has no state yet closes a cycle.
static MemoryState *state_at_start(MemorySsa *memory, Block *block) {
  MemoryState *above = memory->at_end[block->dominator->id];
  for (uint32_t index = 0; index < block->pred_count; index++) {
    const Block *pred = predecessor(block, index);
    if (memory->at_end[pred->id] == above || !block_is_reachable(pred)) continue;
    MemoryState *phi = new_state(memory, block, NULL, above);
    phi->incoming = UNSET_ARRAY(memory->aliases->arena, MemoryState *, block->pred_count);
    return phi;
  }
  return above;
}

static bool may_write(const Inst *inst) { return inst->opcode == OP_STORE || inst_may_write(inst); }

// Returns whether the block declares an alias scope.
static bool add_states(MemorySsa *memory, Block *block, MemoryState *state) {
  bool declares_scope = false;
  memory->at_start[block->id] = state;
  for (Inst *inst = block->first; inst; inst = inst->next) {
    if (inst_is(inst, IS_PURE) || inst->opcode == OP_BR || inst->opcode == OP_PHI) continue;
    memory->before[inst->id] = state;
    if (!may_write(inst)) continue;
    state = new_state(memory, block, inst, state);
    if (!inst_is(inst, IS_CALL)) continue;
    Intrinsic intrinsic = intrinsic_of(&inst->value);
    declares_scope |= intrinsic == INTRINSIC_SCOPE_DECLARATION;
    memory->aliases->has_hidden_cycles |= !intrinsic && call_has(inst, ATTR_RETURNS_TWICE);
  }
  memory->at_end[block->id] = state;
  return declares_scope;
}

MemorySsa *memory_ssa_build(Aliases *aliases) {
  Function *function = aliases->function;
  Arena *arena = aliases->arena;
  dominators_ensure(function);
  MemorySsa *memory = NEW(arena, MemorySsa);
  memory->aliases = aliases;
  memory->spare_steps = SPARE_STEPS;
  memory->before = UNSET_ARRAY(arena, MemoryState *, function->value_id_limit);
  memory->at_start = NEW_ARRAY(arena, MemoryState *, function->block_id_limit);
  memory->at_end = NEW_ARRAY(arena, MemoryState *, function->block_id_limit);
  memory->entry = new_state(memory, function->entry, NULL, NULL);

  uint32_t last_declaring = 0;
  for (uint32_t order = 0; order < function->order_count; order++) {
    Block *block = function->order[order];
    if (add_states(memory, block, order ? state_at_start(memory, block) : memory->entry)) last_declaring = order;
    for (uint32_t index = 0; last_declaring && index < block->succ_count; index++)
      memory->renews_scopes |= successor(block, index)->order <= last_declaring;
  }
  for (uint32_t order = 1; order < function->order_count; order++) {
    const Block *block = function->order[order];
    MemoryState *phi = memory->at_start[block->id];
    if (phi->block != block) continue;
    for (uint32_t index = 0; index < block->pred_count; index++)
      phi->incoming[index] = memory->at_end[predecessor(block, index)->id];
  }
  return memory;
}

Location location_across_iterations(const MemorySsa *memory, Location location) {
  if (memory->renews_scopes && location.tags)
    location.tags = attachments_keep(memory->aliases->arena, location.tags, MD_BIT(MD_TBAA));
  return location;
}
