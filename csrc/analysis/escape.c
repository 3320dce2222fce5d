// Whether, and from where on, code that was not given a local object's address may come by it.
#include "analysis/alias.h"
#include "analysis/library.h"
#include "ir/dominators.h"
#include "ir/effects.h"

// Past this many pointers that may also point elsewhere, the object counts as escaped from the start.
enum { MAX_DERIVED = 256 };

typedef struct Escape {
  bool happens;
  uint32_t order;    // No block before this one in reverse postorder can run after an escape.
  const Inst *first; // If set, nor can what precedes this instruction in that block.
} Escape;

// For each block, by its order, the first block that a path from it may lead back to, or UNREACHABLE_ORDER if there is
// none. Overlapping cycles count as one.
static uint32_t *find_cycle_starts(const Function *function, Arena *arena) {
  uint32_t count = function->order_count, lowest = UNREACHABLE_ORDER;
  uint32_t *starts = UNSET_ARRAY(arena, uint32_t, count);
  for (uint32_t order = count; order-- > 0;) {
    const Block *block = function->order[order];
    for (uint32_t index = 0; index < block->succ_count; index++) lowest = MIN(lowest, successor(block, index)->order);
    starts[order] = lowest <= order ? lowest : UNREACHABLE_ORDER;
  }
  for (uint32_t order = 0; order < count; order++)
    if (starts[order] < order) starts[order] = starts[starts[order]];
  return starts;
}

static void note_escape(const Aliases *aliases, Escape *escape, const Inst *inst) {
  escape->happens = true;
  if (!aliases->fixed_id_limit || !block_is_reachable(inst->block)) return;
  uint32_t order = inst->block->order, start = aliases->cycle_starts[order];
  if (start <= order) {
    if (start <= escape->order) *escape = (Escape){true, start, NULL};
  } else if (order < escape->order ||
             (order == escape->order && escape->first && inst_comes_before(inst, escape->first))) {
    *escape = (Escape){true, order, inst};
  }
}

// Whether "captures(...)" lets the callee learn at most the address, which gives no right to the memory.
static bool captures_address_only(const AttributeSet *set) {
  const Attribute *captures = set ? attributes_find_named(set, TEXT("captures")) : NULL;
  return captures && !memmem(captures->spelling.bytes, captures->spelling.length, "provenance", strlen("provenance"));
}

static bool call_keeps(const Inst *call, uint32_t index) {
  if (index == call->operand_count - 1) return false;
  Intrinsic intrinsic = intrinsic_of(&call->value);
  if (intrinsic_copies_memory(intrinsic) || intrinsic_sets_memory(intrinsic)) return false;
  if (intrinsic && intrinsic_is(intrinsic, INTRINSIC_NO_CAPTURE)) return false;
  if (index >= call_argument_count(call)) return true;
  if (call_argument_has(call, index, ATTR_NO_CAPTURE) || call_argument_has(call, index, ATTR_BY_VALUE)) return false;
  if (library_traits(library_call(&call->value)) & LIBRARY_NO_CAPTURE) return false;
  if (type_is_void(call->type) && !inst_may_write(call) && !inst_may_unwind(call)) return false;
  const Function *target = call_target(call);
  return !captures_address_only(parameter_attributes(&call->call->attributes, index)) &&
         !(target && captures_address_only(parameter_attributes(&target->attributes, index)));
}

typedef enum UseEffect { USE_IS_HARMLESS, USE_DERIVES, USE_ESCAPES } UseEffect;

static UseEffect effect_of(const Use *use) {
  const Inst *user = use->user;
  switch (user->opcode) {
  case OP_LOAD:
  case OP_STORE:
  case OP_CMPXCHG:
  case OP_ATOMICRMW:
    return use_index(use) == access_pointer_index(user) && !inst_is_volatile(user) ? USE_IS_HARMLESS : USE_ESCAPES;
  case OP_ICMP:
  case OP_PTRTOADDR: return USE_IS_HARMLESS;
  case OP_GEP:
  case OP_BITCAST:
  case OP_ADDRSPACECAST:
  case OP_PHI:
  case OP_SELECT: return type_is_pointer(user->type) ? USE_DERIVES : USE_ESCAPES;
  case OP_CALL:
  case OP_INVOKE:
    if (type_is_pointer(user->type) && intrinsic_of(&user->value) && pointer_source(&user->value) == use->value)
      return USE_DERIVES;
    return call_keeps(user, use_index(use)) ? USE_ESCAPES : USE_IS_HARMLESS;
  default: return USE_ESCAPES;
  }
}

static Escape find_escape(Aliases *aliases, const Value *object) {
  Escape escape = {.order = UNREACHABLE_ORDER};
  InstVector derived = {0};
  Map merges = {0};
  uint32_t followed = 0;
  for (const Local *pointer = as_local(object); pointer; pointer = derived.count ? (Local *)POP(&derived) : NULL) {
    FOR_EACH_USE(use, pointer) {
      Inst *user = use->user;
      UseEffect effect = effect_of(use);
      if (effect == USE_ESCAPES) note_escape(aliases, &escape, user);
      if (escape.happens && !aliases->fixed_id_limit) return escape;
      if (effect != USE_DERIVES) continue;
      if (user->opcode == OP_PHI || user->opcode == OP_SELECT) {
        void **seen = map_slot(aliases->arena, &merges, user->id);
        if (*seen) continue;
        *seen = user;
      }
      // What is derived from the object alone is followed once in the function; what is merged, for each object.
      if (merges.count && ++followed > MAX_DERIVED) return (Escape){.happens = true};
      PUSH(aliases->arena, &derived, user);
    }
  }
  return escape;
}

static const Escape *escape_of(Aliases *aliases, const Value *object) {
  Escape *escape = map_get(&aliases->escapes, object->id);
  if (escape) return escape;
  escape = NEW(aliases->arena, Escape);
  if (aliases->fixed_id_limit && !aliases->cycle_starts)
    aliases->cycle_starts = find_cycle_starts(aliases->function, aliases->arena);
  ArenaMark mark = arena_mark(aliases->arena);
  *escape = find_escape(aliases, object);
  arena_release(aliases->arena, mark);
  *map_slot(aliases->arena, &aliases->escapes, object->id) = escape;
  return escape;
}

bool object_escapes(Aliases *aliases, const Value *object) {
  return !object_is_local(object) || escape_of(aliases, object)->happens;
}

bool object_escapes_by(Aliases *aliases, const Value *object, const Inst *inst) {
  if (!object_is_local(object)) return true;
  const Escape *escape = escape_of(aliases, object);
  if (!escape->happens) return false;
  if (inst->id >= aliases->fixed_id_limit || aliases->has_hidden_cycles || inst_is_erased(inst)) return true;
  if (inst->block->order != escape->order) return inst->block->order > escape->order;
  return !escape->first || inst_is_erased(escape->first) || !inst_comes_before(inst, escape->first);
}
