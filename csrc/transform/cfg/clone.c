// A copy starts with the operands of its original, and is pointed at the other copies once they all exist.
#include "transform/cfg/clone.h"

#include "ir/builder.h"
#include "ir/call.h"
#include "ir/debug_record.h"
#include "ir/name.h"
#include "transform/ssa/updater.h"

static bool is_used_elsewhere(const Inst *inst) {
  FOR_EACH_USE(use, inst)
    if (use->user->block != inst->block) return true;
  return false;
}

// A coroutine has one beginning, one final suspension and one end. LLVM marks them only once it starts to lower them.
static bool call_can_be_copied(const Inst *call) {
  const Function *target = call_target(call);
  if (target && function_has(function_of(call), ATTR_PRESPLIT_COROUTINE) &&
      text_starts_with(target->name, TEXT("llvm.coro.")))
    return false;
  return !call_has(call, ATTR_NO_DUPLICATE) && !call_has(call, ATTR_CONVERGENT);
}

bool block_can_be_copied(const Block *block) {
  FOR_EACH_INST(inst, block) {
    if (inst->opcode == OP_ALLOCA || inst->opcode == OP_CALLBR || inst->opcode == OP_INDIRECTBR) return false;
    if (inst_is(inst, IS_PAD) || (inst->type->kind == TYPE_TOKEN && is_used_elsewhere(inst))) return false;
    if (inst_is(inst, IS_CALL) && !call_can_be_copied(inst)) return false;
  }
  return true;
}

bool block_opens_scope(const Block *block) {
  FOR_EACH_INST(inst, block)
    if (intrinsic_of(&inst->value) == INTRINSIC_SCOPE_DECLARATION) return true;
  return false;
}

static DebugRecord *clone_records(Function *target, const Inst *inst) {
  DebugRecord *ring = NULL;
  FOR_EACH_RECORD(record, inst) ring = debug_records_join(ring, debug_record_clone(target, record));
  return ring;
}

static void remap_watcher(Use *watcher, const ValueMap *map) {
  Value *copy = watcher->value ? value_map_find(map, watcher->value) : NULL;
  if (copy) watcher_set(watcher, copy);
}

static void remap_records(const DebugRecord *ring, const ValueMap *map) {
  for (DebugRecord *record = NULL; ring && (record = debug_record_after(ring, record));) {
    remap_watcher(&record->address, map);
    for (uint32_t index = 0; index < record->value_count; index++) remap_watcher(&record->values[index], map);
  }
}

static void remap(Inst *copy, const ValueMap *map) {
  for (uint32_t index = 0; index < copy->operand_count; index++) {
    Value *value = value_map_find(map, operand(copy, index));
    if (value) set_operand(copy, index, value);
  }
  remap_records(copy->records, map);
}

// Without the number that made it unique, so that copies of copies do not pile them up.
static Text stem_of(Text name) {
  size_t end = name.length;
  while (end && name.bytes[end - 1] >= '0' && name.bytes[end - 1] <= '9') end--;
  return end > 1 && end < name.length && name.bytes[end - 1] == '.' ? (Text){name.bytes, end - 1} : name;
}

static void enter_copy(Function *target, const Local *original, Value *copy, ValueMap *map) {
  value_map_set(map, &original->value, copy);
  Text name = name_text(original->name), stem = stem_of(name);
  if (name.length) local_rename(target, copy, stem.length < name.length && local_named(target, name) ? stem : name);
}

// A phi starts without operands.
static void clone_one(const Inst *inst, Block *block, Inst *before, ValueMap *map) {
  Function *target = block->function;
  Inst *copy = inst->opcode == OP_PHI ? inst_create(target, OP_PHI, inst->type, 0) : inst_clone(target, inst);
  copy->flags = inst->flags;
  copy->location = inst->location;
  copy->records = clone_records(target, inst);
  inst_insert(copy, block, before);
  enter_copy(target, as_local(&inst->value), &copy->value, map);
}

void clone_instructions(const Block *block, Inst *before, ValueMap *map) {
  const Inst *previous = before->previous;
  for (const Inst *inst = block_first_non_phi(block); inst != block->last; inst = inst->next)
    clone_one(inst, before->block, before, map);
  for (Inst *copy = before->previous; copy != previous; copy = copy->previous) remap(copy, map);
  DebugRecord *trailing = clone_records(function_of(before), block->last);
  remap_records(trailing, map);
  before->records = debug_records_join(trailing, before->records);
}

static Block *copy_of(const ValueMap *map, Block *block) { return as_block(value_map_get(map, &block->value)); }

static void clone_edges(Block *block, const ValueMap *map) {
  for (uint32_t index = 0; index < block->succ_count; index++) {
    Edge edge = block->succs[index];
    Block *to = copy_of(map, edge.block);
    uint32_t added = edge_add(copy_of(map, block), to);
    FOR_EACH_PHI(phi, edge.block) {
      Inst *copy = to == edge.block ? phi : as_op(value_map_get(map, &phi->value), OP_PHI);
      if (copy && copy->block == to) set_operand(copy, added, value_map_get(map, operand(phi, edge.index)));
    }
  }
}

static void forget_scopes(Block *block) {
  FOR_EACH_INST(inst, block) {
    inst->attachments = attachments_keep(function_arena(block->function), inst->attachments,
                                         ~(MD_BIT(MD_ALIAS_SCOPE) | MD_BIT(MD_NO_ALIAS)));
    if (intrinsic_of(&inst->value) == INTRINSIC_SCOPE_DECLARATION) inst_erase(inst);
  }
}

void clone_blocks(Block *const *blocks, uint32_t count, Function *target, Block *before, ValueMap *map) {
  bool repeats_scope = false;
  for (uint32_t at = 0; at < count; at++) {
    Block *copy = block_create(target);
    block_insert(copy, before);
    enter_copy(target, as_local(&blocks[at]->value), &copy->value, map);
    FOR_EACH_INST(inst, blocks[at])
      if (!value_map_find(map, &inst->value)) clone_one(inst, copy, NULL, map);
    repeats_scope |= blocks[at]->function == target && block_opens_scope(blocks[at]);
  }
  for (uint32_t at = 0; at < count; at++)
    FOR_EACH_INST(copy, copy_of(map, blocks[at])) remap(copy, map);
  for (uint32_t at = 0; at < count; at++) clone_edges(blocks[at], map);
  for (uint32_t at = 0; at < count && repeats_scope; at++) forget_scopes(copy_of(map, blocks[at]));
}

typedef struct Repair {
  Block *const *blocks;
  uint32_t count;
  const ValueMap *map;
  VECTOR(Use *) outside;
  Map homes; // The block of each debug record that has been listed. Such a block maps to itself.
} Repair;

static void list_records(Repair *repair, Block *const *blocks, uint32_t count) {
  Arena *arena = repair->map->arena;
  for (uint32_t at = 0; at < count; at++) {
    if (map_get(&repair->homes, (uintptr_t)blocks[at])) continue;
    *map_slot(arena, &repair->homes, (uintptr_t)blocks[at]) = blocks[at];
    FOR_EACH_INST(inst, blocks[at])
      FOR_EACH_RECORD(record, inst) *map_slot(arena, &repair->homes, (uintptr_t)record) = blocks[at];
  }
}

// A record must not cause a phi. So outside the blocks it shows what a use has found there, or else nothing.
static void repair_records_of(Repair *repair, const Inst *inst, const SsaUpdater *updater) {
  if (!repair->homes.count) list_records(repair, repair->blocks, repair->count);
  BlockVector known = ssa_known_blocks(updater);
  list_records(repair, known.items, known.count);
  for (Use *watcher = inst->watchers, *next; watcher; watcher = next) {
    next = watcher->next;
    const Block *home = map_get(&repair->homes, (uintptr_t)watcher->record);
    if (!watcher->record || (home && value_map_find(repair->map, &home->value))) continue;
    Value *value = home ? ssa_known_at_start(updater, home) : NULL;
    if (value != &inst->value) watcher_set(watcher, value ? value : inst->type->poison);
  }
}

static uint32_t repair_uses_of(Repair *repair, Inst *inst) {
  const ValueMap *map = repair->map;
  Block *copy = copy_of(map, inst->block);
  repair->outside.count = 0;
  FOR_EACH_USE(use, inst)
    if (use_block(use) != inst->block && use_block(use) != copy) PUSH(map->arena, &repair->outside, use);
  bool is_watched = inst->watchers;
  if (!repair->outside.count && !is_watched) return 0;

  ArenaMark mark = arena_mark(map->arena);
  SsaUpdater updater = ssa_updater(copy->function, map->arena, inst->type, name_text(inst->name));
  ssa_define(&updater, inst->block, &inst->value);
  ssa_define(&updater, copy, value_map_get(map, &inst->value));
  for (uint32_t at = 0; at < repair->outside.count; at++) ssa_rewrite_use(&updater, repair->outside.items[at]);
  uint32_t searched = repair->outside.count ? updater.blocks.count : 0;
  if (is_watched) repair_records_of(repair, inst, &updater);
  ssa_updater_release(&updater);
  if (!is_watched) arena_release(map->arena, mark); // Otherwise `homes` has grown there.
  return searched;
}

uint64_t clone_repair_uses(Block *const *blocks, uint32_t count, const ValueMap *map) {
  // Phis that the repair adds have no copy, and need none.
  Repair repair = {blocks, count, map, .homes = {0}};
  uint64_t searched = 0;
  for (uint32_t at = 0; at < count; at++)
    FOR_EACH_INST(inst, blocks[at])
      if ((inst->uses || inst->watchers) && value_map_find(map, &inst->value))
        searched += repair_uses_of(&repair, inst);
  return searched;
}
