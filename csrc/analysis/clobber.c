// Walks up the states, one by one at first, and with the help of the location's classes if that is not soon over.
#include "analysis/clobber.h"

#include "analysis/location_classes.h"
#include "ir/call.h"
#include "ir/dominators.h"

enum { SHORT_WALK = 48 };

typedef struct Walk {
  MemorySsa *memory;
  const Location *location;
  Location lasting; // What holds of it from one iteration to another.
  uint32_t steps;   // When none is left, everything may write.
  const Inst *call; // If not NULL, what this reads takes the place of the location.
} Walk;

static bool spend(Walk *walk, uint32_t cost) {
  walk->steps -= MIN(cost, walk->steps);
  return walk->steps;
}

static bool is_gone(const Value *value) { return as_inst(value) && inst_is_erased((const Inst *)value); }

// Many walks pass one store. Its address is taken apart again only when a part of it has been replaced.
static const Location *stored_location(Arena *arena, MemoryState *state) {
  if (state->stored && !is_gone(state->stored->base) && !is_gone(state->stored->object)) return state->stored;
  if (!state->stored) state->stored = UNSET_ARRAY(arena, Location, 1);
  *state->stored = location_of_access(state->writer);
  return state->stored;
}

static bool may_change_result(const Walk *walk, MemoryState *state) {
  Aliases *aliases = walk->memory->aliases;
  const Inst *writer = state->writer;
  Intrinsic intrinsic = intrinsic_of(&writer->value);
  if (intrinsic == INTRINSIC_ASSUME || intrinsic == INTRINSIC_SCOPE_DECLARATION) return false;
  if (writer->opcode != OP_STORE || !access_is_simple(writer)) return true;
  Location written = *stored_location(aliases->arena, state);
  written.size = SIZE_ANYWHERE; // The store may be in another iteration.
  if (walk->memory->renews_scopes) written.tags = NULL;
  return inst_may_read_location(aliases, walk->call, &written);
}

static bool may_clobber(Walk *walk, MemoryState *state, const Location *location) {
  Aliases *aliases = walk->memory->aliases;
  const Inst *writer = state->writer;
  if (!spend(walk, 1)) return true;
  if (inst_is_erased(writer)) return false;
  if (walk->call) return may_change_result(walk, state);
  if (writer->opcode != OP_STORE || !access_is_simple(writer))
    return inst_may_write_location(aliases, writer, location);
  return alias(aliases, stored_location(aliases->arena, state), location) != ALIAS_NO &&
         !location_is_constant(location);
}

// Whether nothing on any way from the dominator of a phi's block to that phi may write the location. What the walk has
// cleared for an inner loop stays so for the outer ones, unless it was with tags that hold for one iteration.
static bool is_transparent(Walk *walk, MemoryState *phi) {
  MemorySsa *memory = walk->memory;
  uint32_t visit = memory->visit += walk->lasting.tags != walk->location->tags;
  phi->previous->visit = phi->visit = visit;
  memory->pending.count = 0;
  PUSH(memory->aliases->arena, &memory->pending, phi);
  while (memory->pending.count) {
    const MemoryState *merge = POP(&memory->pending);
    if (!spend(walk, 1 + merge->block->pred_count / 2)) return false;
    for (uint32_t index = 0; index < merge->block->pred_count; index++) {
      for (MemoryState *state = merge->incoming[index]; state && state->visit != visit; state = state->previous) {
        state->visit = visit;
        if (!state->writer) {
          PUSH(memory->aliases->arena, &memory->pending, state);
          break;
        }
        if (may_clobber(walk, state, &walk->lasting)) return false;
      }
    }
  }
  return true;
}

// The phi or entry that the walk must not pass: the nearest that the location's base does not dominate.
static MemoryState *ceiling_of(const Walk *walk) {
  const Inst *base = as_inst(walk->location->base);
  return base ? walk->memory->at_start[base->block->id]->merge : walk->memory->entry;
}

static bool ends_walk(Walk *walk, Version version, const MemoryState *ceiling) {
  MemoryState *state = version.state;
  if (state->writer) return may_clobber(walk, state, walk->location);
  if (state->id <= ceiling->id) return true;
  return (version.witness && may_clobber(walk, version.witness, &walk->lasting)) || !is_transparent(walk, state);
}

// `membership` may be NULL.
static MemoryState *walk_up(Walk *walk, MemoryState *state, const Membership *membership) {
  MemoryState *ceiling = ceiling_of(walk);
  walk->memory->visit++;
  for (;; state = state->previous) {
    Version version = membership ? skip_unrelated_writers(walk->memory, membership, state) : (Version){state, NULL};
    if (version.state->id < ceiling->id) version.state = ceiling;
    state = version.state;
    if (ends_walk(walk, version, ceiling)) return state;
  }
}

MemoryState *memory_clobber(MemorySsa *memory, MemoryState *state, const Location *location) {
  if (!state->previous) return state;
  Walk walk = {memory, location, location_across_iterations(memory, *location), SHORT_WALK, NULL};
  state = walk_up(&walk, state, NULL);
  if (walk.steps) return state;

  Membership membership = classes_of(memory, &walk.lasting);
  uint32_t lent = walk.steps = SHORT_WALK + memory->spare_steps;
  state = walk_up(&walk, state, &membership);
  charge_classes(&membership, lent - walk.steps);
  memory->spare_steps = MIN(memory->spare_steps, walk.steps);
  return state;
}

MemoryState *memory_clobber_of_call(MemorySsa *memory, MemoryState *state, const Inst *call) {
  Walk walk = {memory, &walk.lasting, .steps = SHORT_WALK + memory->spare_steps, .call = call};
  memory->visit++;
  while (state->previous && (state->writer ? !may_clobber(&walk, state, NULL) : is_transparent(&walk, state)))
    state = state->previous;
  memory->spare_steps = MIN(memory->spare_steps, walk.steps);
  return state;
}
