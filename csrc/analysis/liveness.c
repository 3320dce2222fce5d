// Follows each value back from its uses to its definition.
#include "analysis/liveness.h"

#include "ir/dominators.h"

typedef struct Walk {
  Arena *arena;
  Pressure *pressure;
  const Local **last_seen; // By block id: the latest value that was found live there.
  BlockVector pending;
  RegisterClass class; // Of the value that is being followed.
} Walk;

static inline void reach(Walk *walk, const Local *value, Block *block) {
  uint32_t *live = &walk->pressure[block->id].live[walk->class];
  if (walk->last_seen[block->id] == value || !block_is_reachable(block) || *live == MAX_PRESSURE) return;
  walk->last_seen[block->id] = value;
  ++*live;
  PUSH(walk->arena, &walk->pending, block);
}

// Only a phi or an argument is live at the start of its own block.
static void follow(Walk *walk, const Local *value, const Block *home) {
  if (value->kind == VALUE_INST && value->opcode != OP_PHI) walk->last_seen[home->id] = value;
  walk->class = register_class(value->type);
  FOR_EACH_USE(use, value) reach(walk, value, use_block(use));
  while (walk->pending.count) {
    const Block *block = POP(&walk->pending);
    for (uint32_t index = 0; block != home && index < block->pred_count; index++)
      reach(walk, value, predecessor(block, index));
  }
}

static bool may_be_live_at_a_start(const Inst *inst) {
  if (!inst->uses || (inst->opcode == OP_ALLOCA && alloca_is_static(inst))) return false;
  return inst->uses->next || inst->opcode == OP_PHI || use_block(inst->uses) != inst->block;
}

Pressure *pressure_estimate(Function *function, Arena *arena) {
  dominators_ensure(function);
  Walk walk = {.arena = arena,
               .pressure = NEW_ARRAY(arena, Pressure, function->block_id_limit),
               .last_seen = NEW_ARRAY(arena, const Local *, function->block_id_limit)};
  for (uint32_t index = 0; index < function_argument_count(function); index++)
    follow(&walk, as_local(&function->arguments[index].value), function->entry);
  for (uint32_t order = 0; order < function->order_count; order++) {
    const Block *block = function->order[order];
    for (const Inst *inst = block->first; inst; inst = inst->next)
      if (may_be_live_at_a_start(inst)) follow(&walk, as_local(&inst->value), block);
  }
  return walk.pressure;
}
