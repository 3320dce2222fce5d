// From each write, a bounded search follows every path until the bytes are overwritten, their object ends, or something
// may read them. It goes round a loop only for a fixed place in an alloca, whose address is the same in every
// iteration.
#include "transform/memory/dse.h"

#include "analysis/alias.h"
#include "analysis/library.h"
#include "ir/constant.h"
#include "ir/dominators.h"
#include "ir/effects.h"
#include "transform/dead_code.h"

enum { NEVER_READ, UNCHANGING };

typedef struct DseOptions {
  int64_t search_limit;
} DseOptions;

typedef struct Dse {
  Aliases aliases;
  int64_t search_limit;
  uint32_t *visited; // By block id: the last search that entered it.
  uint32_t search;
  BlockVector pending;
  Map ends; // The objects that are written more than once, or freed; one that is written once maps to its writer.
} Dse;

typedef struct Write {
  Location location;
  bool ends_with_call; // Nothing can read it once the function has returned or unwound.
  int64_t budget;
} Write;

typedef enum Fate { FATE_OPEN, FATE_DEAD, FATE_LIVE } Fate;

// The bytes that a plain store, memset, memcpy or memmove writes.
static bool written_by(const Inst *inst, Location *location) {
  if (inst->opcode == OP_STORE) {
    if (!access_is_simple(inst)) return false;
    *location = location_of_access(inst);
    return true;
  }
  Intrinsic intrinsic = intrinsic_of(&inst->value);
  if (!(intrinsic_copies_memory(intrinsic) || intrinsic_sets_memory(intrinsic)) || call_effects(inst) == ANY_EFFECT)
    return false;
  *location = location_of_argument(inst, MEM_DESTINATION);
  return true;
}

// Before LLVM 22 a marker has a size, which may cover only part of the alloca.
static bool ends_lifetime_of(const Inst *inst, const Value *object) {
  if (intrinsic_of(&inst->value) != INTRINSIC_LIFETIME_END || lifetime_pointer(inst) != object) return false;
  uint64_t size;
  return object->opcode == OP_ALLOCA &&
         (call_argument_count(inst) == 1 || (object_size(object, &size) && const_bits(operand(inst, 0)) >= size));
}

static Fate fate_at(Dse *dse, const Write *write, const Inst *inst) {
  const Location *location = &write->location;
  if (inst_is(inst, IS_CALL) &&
      (ends_lifetime_of(inst, location->object) || freed_pointer(&inst->value) == location->object))
    return FATE_DEAD;
  if (is_lifetime_marker(inst)) return FATE_OPEN;
  if (inst_may_read(inst) && inst_may_read_location(&dse->aliases, inst, location)) return FATE_LIVE;
  Location later;
  if (written_by(inst, &later)) return location_contains(&later, location) ? FATE_DEAD : FATE_OPEN;
  if (inst->opcode == OP_UNREACHABLE) return FATE_DEAD;
  if (inst->opcode == OP_RET || inst->opcode == OP_RESUME) return write->ends_with_call ? FATE_DEAD : FATE_LIVE;
  // A call that does not come back may have jumped to where a setjmp returns again, or to a caller's handler.
  bool may_leave = inst->opcode != OP_BR && inst->opcode != OP_SWITCH && !inst_always_continues(inst);
  return may_leave && !write->ends_with_call ? FATE_LIVE : FATE_OPEN;
}

static bool continue_after(Dse *dse, Write *write, const Block *block) {
  for (uint32_t index = 0; index < block->succ_count; index++) {
    Block *next = successor(block, index);
    if (--write->budget < 0) return false;
    if (next->order <= block->order &&
        (write->location.base->opcode != OP_ALLOCA || !alloca_is_static(as_inst(write->location.base))))
      return false;
    if (dse->visited[next->id] == dse->search) continue;
    dse->visited[next->id] = dse->search;
    PUSH(dse->aliases.arena, &dse->pending, next);
  }
  return true;
}

static bool is_dead_from(Dse *dse, Write *write, const Inst *inst) {
  const Block *block = inst->block;
  for (; inst; inst = inst->next) {
    if (--write->budget < 0) return false;
    Fate fate = inst_is(inst, IS_PURE) || inst->opcode == OP_PHI ? FATE_OPEN : fate_at(dse, write, inst);
    if (fate != FATE_OPEN) return fate == FATE_DEAD;
  }
  return continue_after(dse, write, block);
}

static bool ends_with_call(Dse *dse, const Value *object) {
  const Argument *argument = as_argument(object);
  if (argument)
    return attributes_have(parameter_attributes(&argument->function->attributes, argument->index), ATTR_BY_VALUE);
  if (object->opcode == OP_ALLOCA) return true;
  // A longjmp leaves a changed variable indeterminate, but not the heap.
  return is_allocation(object) && !dse->aliases.has_hidden_cycles && !object_escapes(&dse->aliases, object);
}

static bool is_never_read(Dse *dse, const Inst *inst, Location location) {
  Write write = {location, ends_with_call(dse, location.object), dse->search_limit};
  if (!write.ends_with_call && map_get(&dse->ends, (uintptr_t)location.object) == inst) return false;
  // A scope's promise would not hold across iterations.
  if (location.base->opcode == OP_ALLOCA) write.location.tags = NULL;
  dse->search++;
  dse->pending.count = 0;
  if (!is_dead_from(dse, &write, inst->next)) return false;
  while (dse->pending.count)
    if (!is_dead_from(dse, &write, POP(&dse->pending)->first)) return false;
  return true;
}

// Whether it stores what was loaded from the same place earlier in its block, with no write to it between.
static bool stores_what_is_there(Dse *dse, const Inst *store, const Location *location) {
  const Inst *load = store->opcode == OP_STORE ? as_op(operand(store, 0), OP_LOAD) : NULL;
  if (!load || load->block != store->block || !access_is_simple(load)) return false;
  Location source = location_of_access(load);
  if (!location_contains(&source, location)) return false;
  source.tags = NULL; // The memory may have been reused for another type in between.
  int64_t budget = dse->search_limit;
  for (const Inst *inst = load->next; inst != store; inst = inst->next)
    if (--budget < 0 || (inst_may_write(inst) && inst_may_write_location(&dse->aliases, inst, &source))) return false;
  return true;
}

static void erase_write(Inst *inst) {
  Value *operands[] = {operand(inst, 0), operand(inst, 1)};
  inst_erase(inst);
  for (size_t at = 0; at < COUNT_OF(operands); at++)
    if (as_inst(operands[at]) && !inst_is_erased(as_inst(operands[at]))) erase_if_dead(operands[at]);
}

static void note_call(Dse *dse, const Inst *call) {
  const Value *freed = freed_pointer(&call->value);
  if (freed) *map_slot(dse->aliases.arena, &dse->ends, (uintptr_t)freed) = dse;
  dse->aliases.has_hidden_cycles |= call_has(call, ATTR_RETURNS_TWICE);
}

typedef struct Found {
  Inst *inst;
  Location location;
} Found;

static bool run_dse(PassRun *run) {
  Function *function = run->function;
  Dse dse = {.aliases = {.function = function, .arena = run->scratch},
             .search_limit = ((const DseOptions *)run->options)->search_limit};
  VECTOR(Found) writes = {0};
  dominators_ensure(function);
  for (uint32_t order = 0; order < function->order_count; order++) {
    FOR_EACH_INST(inst, function->order[order]) {
      Location location;
      if (inst_is(inst, IS_CALL)) note_call(&dse, inst);
      if (!written_by(inst, &location)) continue;
      PUSH(run->scratch, &writes, (Found){inst, location});
      void **slot = map_slot(run->scratch, &dse.ends, (uintptr_t)location.object);
      *slot = *slot ? (void *)&dse : inst;
    }
  }
  if (!writes.count) return false;

  // From the end, since a dead copy may be all that reads an earlier write.
  dse.visited = NEW_ARRAY(run->scratch, uint32_t, function->block_id_limit);
  bool changed = false;
  while (writes.count) {
    Found write = POP(&writes);
    bool is_unchanging = stores_what_is_there(&dse, write.inst, &write.location);
    if (!is_unchanging && !is_never_read(&dse, write.inst, write.location)) continue;
    run->counters[is_unchanging ? UNCHANGING : NEVER_READ]++;
    erase_write(write.inst);
    changed = true;
  }
  return changed;
}

const Pass dse_pass = {
    .name = "dse",
    .run = run_dse,
    .counters = (const char *const[]){"never_read", "unchanging", NULL},
    .options = (const Option[]){{"search_limit", OPTION_INT, offsetof(DseOptions, search_limit), NULL}, {0}},
    .options_size = sizeof(DseOptions),
};
