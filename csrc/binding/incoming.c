// A waiting value is held by a watcher, so it follows replacements. No C pass runs while any waits.
#include "binding/incoming.h"

#include <stdio.h>

#include "ir/name.h"

typedef struct Waiting {
  Use watcher;
  Inst *phi;
  Block *from;
  bool is_required; // Given by the script, rather than kept from an edge that went.
  bool was_local;
  struct Waiting *next;
} Waiting;

typedef struct Awaited {
  Map by_edge;    // From a phi and a predecessor.
  Map by_watcher; // From a watcher's address.
  Waiting *first;
} Awaited;

bool incoming_is_stand_in(const Value *value) { return is_poison(value) && value != value->type->poison; }

Value *incoming_stand_in(const Inst *phi) {
  return arena_copy(function_arena(function_of(phi)), phi->type->poison, sizeof(Value));
}

void incoming_start_phi(Inst *phi) {
  Value *missing = phi->operand_count ? incoming_stand_in(phi) : NULL;
  for (uint32_t i = 0; i < phi->operand_count; i++) set_operand(phi, i, missing);
}

static void wait_for_edge(Context *context, Inst *phi, Block *from, Value *value, bool is_required) {
  Arena *arena = &context->arena;
  FunctionState *state = function_state(context, from->function);
  if (!state->awaited) state->awaited = NEW(arena, Awaited);
  void **slot = map_slot(arena, &state->awaited->by_edge, pair_key(phi->id, from->id));
  Waiting *waiting = *slot;
  if (!waiting) {
    *slot = waiting = NEW(arena, Waiting);
    *waiting = (Waiting){.phi = phi, .from = from, .next = state->awaited->first};
    state->awaited->first = waiting;
    *map_slot(arena, &state->awaited->by_watcher, (uintptr_t)&waiting->watcher) = waiting;
  }
  waiting->is_required = is_required;
  waiting->was_local = is_local(value);
  watcher_set(&waiting->watcher, value);
}

static Waiting *find_waiting(Context *context, const Inst *phi, const Block *from) {
  const Awaited *awaited = function_state(context, from->function)->awaited;
  Waiting *waiting = awaited ? map_get(&awaited->by_edge, pair_key(phi->id, from->id)) : NULL;
  if (!waiting || !waiting->watcher.value) return NULL;
  return waiting->was_local && is_poison(waiting->watcher.value) ? NULL : waiting; // Its value was erased.
}

// Walks the positions in `to->preds` of the edges from `from`, through the shorter of the two lists.
static bool next_edge(const Block *from, const Block *to, uint32_t *cursor, uint32_t *position) {
  bool uses_successors = from->succ_count <= to->pred_count;
  while (*cursor < (uses_successors ? from->succ_count : to->pred_count)) {
    uint32_t at = (*cursor)++;
    if (uses_successors ? successor(from, at) != to : predecessor(to, at) != from) continue;
    *position = uses_successors ? from->succs[at].index : at;
    return true;
  }
  return false;
}

void incoming_set(Context *context, Inst *phi, Block *from, Value *value) {
  bool has_edge = false;
  for (uint32_t cursor = 0, position; next_edge(from, phi->block, &cursor, &position); has_edge = true)
    set_operand(phi, position, value);
  if (!has_edge) wait_for_edge(context, phi, from, value, true);
}

// The value on another edge between the same blocks than the one at `except`.
static Value *parallel_value(const Inst *phi, const Block *from, uint32_t except) {
  for (uint32_t cursor = 0, position; next_edge(from, phi->block, &cursor, &position);)
    if (position != except && !incoming_is_stand_in(operand(phi, position))) return operand(phi, position);
  return NULL;
}

Value *incoming_get(Context *context, const Inst *phi, const Block *from) {
  const Waiting *waiting = find_waiting(context, phi, from);
  return waiting && waiting->is_required ? waiting->watcher.value : parallel_value(phi, from, UINT32_MAX);
}

void incoming_edge_added(Context *context, Block *from, uint32_t index) {
  Edge edge = from->succs[index];
  FOR_EACH_PHI(phi, edge.block) {
    Waiting *waiting = find_waiting(context, phi, from);
    Value *value = parallel_value(phi, from, edge.index);
    if (!value) value = waiting ? waiting->watcher.value : incoming_stand_in(phi);
    set_operand(phi, edge.index, value);
    if (waiting) use_clear(&waiting->watcher);
  }
}

void incoming_edge_leaving(Context *context, Block *from, uint32_t index) {
  Edge edge = from->succs[index];
  FOR_EACH_PHI(phi, edge.block) wait_for_edge(context, phi, from, operand(phi, edge.index), false);
}

static bool is_still_required(const Waiting *waiting) {
  return waiting->watcher.value && waiting->is_required && !inst_is_erased(waiting->phi) && waiting->from->function;
}

bool incoming_is_awaited(Context *context, const Local *local) {
  if (!local->watchers) return false;
  const Awaited *awaited = function_state(context, function_of((const Inst *)local))->awaited;
  for (const Use *watcher = local->watchers; awaited && watcher; watcher = watcher->next) {
    const Waiting *waiting = map_get(&awaited->by_watcher, (uintptr_t)watcher);
    if (waiting && is_still_required(waiting) && &waiting->phi->value != &local->value) return true;
  }
  return false;
}

static bool complain(Problem *problem, const Inst *phi, const Block *from, const char *before, const char *after) {
  *problem = (Problem){.inst = phi, .block = phi->block, .operand = -1};
  (void)snprintf(problem->message, sizeof problem->message, "%s %s%.*s%s", before,
                 from->name ? "%" : "an unnamed block", TEXT_ARGS(name_text(from->name)), after);
  return false;
}

bool incoming_is_complete(const FunctionState *state, Problem *problem) {
  for (const Waiting *waiting = state->awaited ? state->awaited->first : NULL; waiting; waiting = waiting->next)
    if (is_still_required(waiting))
      return complain(problem, waiting->phi, waiting->from, "the phi has a value for", ", which does not branch to it");
  FOR_EACH_BLOCK(block, state->function) {
    FOR_EACH_PHI(phi, block) {
      for (uint32_t i = 0; i < phi->operand_count; i++)
        if (incoming_is_stand_in(operand(phi, i)))
          return complain(problem, phi, predecessor(block, i), "the phi has no value for", "");
    }
  }
  return true;
}

void incoming_forget(FunctionState *state) {
  if (!state->awaited) return;
  for (Waiting *waiting = state->awaited->first; waiting; waiting = waiting->next) use_clear(&waiting->watcher);
  state->awaited = NULL;
}
