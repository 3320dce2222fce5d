// A query plans a phi at each join that it walks through, and the web drops those that are not needed. What it found is
// remembered for each block until the epoch ends, which is when an edge changes or a block that was read is redefined.
#include "transform/ssa/updater.h"

#include "transform/ssa/phi_web.h"

typedef struct SsaBlock {
  const Block *block;
  Use definition, start; // Watchers; empty if there is none.
  const Inst *defining;  // The instruction that the definition was at first, if any.
  uint64_t start_epoch;  // When `start` was remembered.
  uint64_t read_epoch;   // When its end was last read.
  uint64_t query;        // The last that walked through its start, and found `found`.
  Value *found;
  struct SsaBlock *older;
} SsaBlock;

typedef struct Query {
  SsaUpdater *updater;
  PhiWeb web;
  VECTOR(SsaBlock *) walked;
} Query;

SsaUpdater ssa_updater(Function *function, Arena *arena, const Type *type, Text name) {
  return (SsaUpdater){.function = function, .type = type, .name = name, .arena = arena, .epoch = 1};
}

void ssa_updater_release(SsaUpdater *updater) {
  for (SsaBlock *state = updater->newest; state; state = state->older) {
    use_clear(&state->definition);
    use_clear(&state->start);
  }
}

static SsaBlock *state_of(SsaUpdater *updater, const Block *block) {
  SsaBlock **slot = (SsaBlock **)map_slot(updater->arena, &updater->blocks, block->id);
  if (!*slot) {
    *slot = NEW(updater->arena, SsaBlock);
    (*slot)->block = block;
    (*slot)->older = updater->newest;
    updater->newest = *slot;
  }
  return *slot;
}

void ssa_define(SsaUpdater *updater, Block *block, Value *value) {
  SsaBlock *state = state_of(updater, block);
  if (state->read_epoch == updater->epoch) updater->epoch++;
  state->defining = as_inst(value);
  watcher_set(&state->definition, value);
}

bool ssa_has_value(const SsaUpdater *updater, const Block *block) {
  const SsaBlock *state = map_get(&updater->blocks, block->id);
  return state && state->definition.value;
}

// NULL if the block has none.
static Value *definition_in(const SsaUpdater *updater, const SsaBlock *state) {
  Value *value = state->definition.value;
  if (updater->refuses_erased && state->defining && value && is_poison(value) && inst_is_erased(state->defining))
    fail(ERROR_INPUT, "a definition of the variable has been erased");
  return value;
}

static Value *read_definition(SsaUpdater *updater, const Block *block) {
  SsaBlock *state = state_of(updater, block);
  state->read_epoch = updater->epoch;
  return definition_in(updater, state);
}

// Poison may be what is left of an erased phi, so it is never trusted.
static Value *remembered_start(const SsaUpdater *updater, const SsaBlock *state) {
  return state->start_epoch == updater->epoch && !is_poison(state->start.value) ? state->start.value : NULL;
}

// Walks up to a definition or a join. NULL means that no path leads here from the entry.
static Value *find_start(Query *query, Block *block) {
  SsaUpdater *updater = query->updater;
  uint32_t first_walked = query->walked.count;
  Value *found;
  for (;; block = predecessor(block, 0)) {
    SsaBlock *state = state_of(updater, block);
    found = state->query == updater->query ? state->found : remembered_start(updater, state);
    if (found || state->query == updater->query) break;
    state->query = updater->query;
    state->found = NULL;
    PUSH(query->web.arena, &query->walked, state);
    if (block == updater->function->entry)
      found = updater->type->undef;
    else if (block->pred_count > 1)
      found = &phi_web_plan(&query->web, block, updater->type, updater->name)->value;
    else if (block->pred_count == 1)
      found = read_definition(updater, predecessor(block, 0));
    if (found || block->pred_count == 0) break;
  }
  for (uint32_t index = first_walked; index < query->walked.count; index++) query->walked.items[index]->found = found;
  return found;
}

static void plan_operands(Query *query) {
  for (uint32_t id = 0; id < query->web.plans.count; id++) {
    PlannedPhi *plan = query->web.plans.items[id];
    for (uint32_t index = 0; index < plan->block->pred_count; index++) {
      Block *from = predecessor(plan->block, index);
      Value *defined = read_definition(query->updater, from);
      plan->operands[index] = defined ? defined : find_start(query, from);
    }
  }
}

static void remember(Query *query) {
  SsaUpdater *updater = query->updater;
  for (uint32_t index = 0; index < query->walked.count; index++) {
    SsaBlock *state = query->walked.items[index];
    Value *value = state->found ? phi_web_resolve(state->found) : NULL;
    if (!value || as_planned_phi(value)) continue;
    watcher_set(&state->start, value);
    state->start_epoch = updater->epoch;
  }
  for (uint32_t index = 0; index < query->web.inserted.count; index++)
    PUSH(updater->arena, &updater->inserted_phis, query->web.inserted.items[index]);
}

Value *ssa_value_at_start(SsaUpdater *updater, Block *block) {
  if (updater->cfg_version != updater->function->cfg_version) updater->epoch++;
  updater->cfg_version = updater->function->cfg_version;
  updater->query++;

  Arena *scratch = function_scratch(updater->function);
  ArenaMark mark = arena_mark(scratch);
  Query query = {updater, .web = {.function = updater->function, .arena = scratch, .blank = updater->blank}};
  Value *value = find_start(&query, block);
  plan_operands(&query);
  phi_web_drop_redundant(&query.web);
  phi_web_reuse_existing(&query.web);
  value = value ? phi_web_realize(&query.web, value) : updater->type->poison;
  remember(&query);
  if (updater->arena != scratch) arena_release(scratch, mark);
  return value;
}

Value *ssa_value_at_end(SsaUpdater *updater, Block *block) {
  Value *defined = definition_in(updater, state_of(updater, block));
  return defined ? defined : ssa_value_at_start(updater, block);
}

Value *ssa_known_at_start(const SsaUpdater *updater, const Block *block) {
  const SsaBlock *state = map_get(&updater->blocks, block->id);
  return state ? remembered_start(updater, state) : NULL;
}

BlockVector ssa_known_blocks(const SsaUpdater *updater) {
  BlockVector known = {0};
  for (const SsaBlock *state = updater->newest; state; state = state->older)
    if (remembered_start(updater, state)) PUSH(updater->arena, &known, (Block *)state->block);
  return known;
}

void ssa_set_use(Use *use, Value *value) {
  Inst *user = use->user;
  use_set(use, value);
  if (user->opcode != OP_PHI) return;
  const Block *from = use_block(use);
  if (from->succ_count <= user->operand_count) {
    for (uint32_t index = 0; index < from->succ_count; index++)
      if (successor(from, index) == user->block) set_operand(user, from->succs[index].index, value);
  } else {
    for (uint32_t index = 0; index < user->operand_count; index++)
      if (predecessor(user->block, index) == from) set_operand(user, index, value);
  }
}

static bool is_defined_above(SsaUpdater *updater, const Inst *user) {
  const SsaBlock *state = state_of(updater, user->block);
  const Value *value = definition_in(updater, state);
  if (!value) return false;
  const Inst *definition = as_inst(value);
  if (definition && definition->block == user->block) return inst_comes_before(definition, user);
  // A replacement takes effect where the instruction that it replaced stands, while that is still there.
  definition = state->defining;
  return definition && definition->block == user->block && inst_comes_before(definition, user);
}

void ssa_rewrite_use(SsaUpdater *updater, Use *use) {
  bool sees_end = use->user->opcode == OP_PHI || is_defined_above(updater, use->user);
  Block *block = use_block(use);
  ssa_set_use(use, sees_end ? ssa_value_at_end(updater, block) : ssa_value_at_start(updater, block));
}
