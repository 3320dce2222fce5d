// Builds the states in one pass in reverse postorder, and walks up them.
#include "analysis/memory_ssa.h"

#include "analysis/store_index.h"
#include "ir/dominators.h"
#include "ir/effects.h"
#include "support/hash.h"

// A walk that is no longer short leaves a shortcut at every so many states. A long one has the stores indexed.
enum { SHORT_WALK = 4, SHORTCUT_SPACING = 8, LONG_WALK = 24 };

// How far an earlier walk for the location has come.
typedef struct Shortcut {
  Location location;
  MemoryState *end;
} Shortcut;

static MemoryState *new_state(MemorySsa *memory, Block *block, Inst *writer, MemoryState *previous) {
  MemoryState *state = UNSET_ARRAY(memory->aliases->arena, MemoryState, 1);
  *state = (MemoryState){.block = block, .writer = writer, .previous = previous, .id = memory->state_count++};
  state->depth = previous ? previous->depth + 1 : 1;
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

static bool spend(uint32_t *budget, uint32_t cost) {
  if (*budget < cost) return false;
  *budget -= cost;
  return true;
}

static bool may_clobber(MemorySsa *memory, const MemoryState *state, const Location *location, uint32_t *budget) {
  if (!spend(budget, 1)) return true;
  return !inst_is_erased(state->writer) && inst_may_write_location(memory->aliases, state->writer, location);
}

// Whether nothing on any way from the dominator of a phi's block to that phi may write the location.
static bool is_transparent(MemorySsa *memory, MemoryState *phi, const Location *location, uint32_t *budget) {
  uint32_t visit = ++memory->visit;
  phi->previous->visit = phi->visit = visit;
  memory->pending.count = 0;
  PUSH(memory->aliases->arena, &memory->pending, phi);
  while (memory->pending.count) {
    const MemoryState *merge = POP(&memory->pending);
    if (!spend(budget, 1 + merge->block->pred_count / 2)) return false;
    for (uint32_t index = 0; index < merge->block->pred_count; index++) {
      for (MemoryState *state = merge->incoming[index]; state && state->visit != visit; state = state->previous) {
        state->visit = visit;
        if (!state->writer) {
          PUSH(memory->aliases->arena, &memory->pending, state);
          break;
        }
        if (may_clobber(memory, state, location, budget)) return false;
      }
    }
  }
  return true;
}

static bool ends_walk(MemorySsa *memory, MemoryState *state, const Location *location, uint32_t *budget) {
  if (state->writer) return may_clobber(memory, state, location, budget);
  if (!state->previous) return true;
  const Inst *base = as_inst(location->base);
  if (base && (base->block == state->block || !block_dominates(base->block, state->block))) return true;
  Location lasting = location_across_iterations(memory, *location);
  return !is_transparent(memory, state, &lasting, budget);
}

static bool is_same_location(const Location *a, const Location *b) {
  return a->base == b->base && a->offset == b->offset && a->size == b->size && a->tags == b->tags;
}

// Where the last walk for the same location went from `state`, or `state` itself. The next will follow `own`.
static MemoryState *take_shortcut(MemorySsa *memory, MemoryState *state, Shortcut *own) {
  const Location *location = &own->location;
  uint64_t hash = hash_mix(hash_mix(hash_pointer(0, location->base), (uint64_t)location->offset), location->size);
  uint64_t key = pair_key(state->id, (uint32_t)hash_pointer(hash, location->tags));
  void **slot = map_slot(memory->aliases->arena, &memory->shortcuts, key);
  const Shortcut *earlier = *slot;
  *slot = own;
  return earlier && is_same_location(&earlier->location, location) ? earlier->end : state;
}

MemoryState *memory_clobber(MemorySsa *memory, MemoryState *state, const Location *location, uint32_t *budget) {
  Shortcut *own = NULL;
  for (uint32_t passed = 0;; state = state->previous, passed++) {
    if (passed >= SHORT_WALK && state->depth % SHORTCUT_SPACING == 0) {
      if (!own) own = arena_copy(memory->aliases->arena, &(Shortcut){.location = *location}, sizeof *own);
      state = take_shortcut(memory, state, own);
    }
    if (passed >= LONG_WALK) state = skip_unrelated_stores(memory, state, location);
    if (ends_walk(memory, state, location, budget)) break;
  }
  if (own) own->end = state;
  return state;
}
