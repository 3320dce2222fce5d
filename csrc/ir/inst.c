#include "ir/inst.h"

#include "ir/constant.h"
#include "ir/debug_record.h"
#include "ir/module.h"
#include "ir/name.h"
#include "support/hash.h"

// Positions leave gaps, so that an insertion seldom renumbers its block. A run of insertions at one place takes small
// steps through its gap.
#define POSITION_GAP ((uint64_t)1 << 32)
#define POSITION_STEP ((uint64_t)1 << 14)

Inst *inst_create(Function *function, Opcode opcode, const Type *type, uint32_t operand_count) {
  Recycler *recycler = &function->worker->recycler;
  Inst *inst =
      recycler->is_started && operand_count <= MAX_RECYCLED_OPERANDS ? recycler_take(recycler, operand_count) : NULL;
  if (!inst) inst = body_alloc(function, sizeof(Inst) + (size_t)operand_count * sizeof(Use));
  Use *operands = (Use *)(inst + 1);
  inst->value = (Value){.kind = VALUE_INST, .opcode = opcode, .id = function->value_id_limit++, .type = type};
  inst->uses = inst->watchers = NULL;
  inst->name = NULL;
  inst->previous = inst->next = NULL;
  inst->block = NULL;
  inst->operands = operands;
  inst->operand_count = operand_count;
  inst->operand_capacity = opcode == OP_PHI || opcode == OP_SWITCH ? operand_count : 0;
  inst->predicate = 0;
  inst->align_log2 = inst->traits = 0;
  inst->source_type = NULL;
  inst->location = NULL;
  inst->attachments = NULL;
  inst->records = NULL;
  for (uint32_t i = 0; i < operand_count; i++) {
    operands[i].value = NULL;
    operands[i].user = inst;
  }
  return inst;
}

Inst *inst_clone(Function *function, const Inst *inst) {
  Inst *copy = inst_create(function, inst->opcode, inst->type, inst->operand_count);
  copy->flags = inst->flags;
  if (inst->opcode != OP_PHI && inst->opcode != OP_SWITCH) copy->operand_capacity = inst->operand_capacity;
  copy->predicate = inst->predicate;
  copy->align_log2 = inst->align_log2;
  copy->traits = inst->traits;
  copy->source_type = inst->source_type;
  copy->location = inst->location;
  copy->attachments = inst->attachments;
  for (uint32_t i = 0; i < inst->operand_count; i++) set_operand(copy, i, operand(inst, i));
  return copy;
}

static void assign_position(Inst *inst) {
  uint64_t low = inst->previous ? inst->previous->position : 0;
  uint64_t step = inst->next ? MIN((inst->next->position - low) / 2, POSITION_STEP) : POSITION_GAP;
  inst->position = low + step;
  if (inst->position <= low) inst->block->has_stale_positions = true;
}

bool inst_comes_before(const Inst *a, const Inst *b) {
  if (UNLIKELY(a->block->has_stale_positions)) {
    uint64_t position = 0;
    for (Inst *inst = a->block->first; inst; inst = inst->next) inst->position = position += POSITION_GAP;
    a->block->has_stale_positions = false;
  }
  return a->position < b->position;
}

void inst_insert(Inst *inst, Block *block, Inst *before) {
  inst->block = block;
  inst->next = before;
  inst->previous = before ? before->previous : block->last;
  *(inst->previous ? &inst->previous->next : &block->first) = inst;
  *(before ? &before->previous : &block->last) = inst;
  assign_position(inst);
  if (UNLIKELY(block->trailing_records) && !before && inst->opcode != OP_PHI) {
    inst->records = debug_records_join(block->trailing_records, inst->records);
    block->trailing_records = NULL;
  }
}

static void unlink_inst(Inst *inst) {
  Block *block = inst->block;
  if (inst->records) {
    DebugRecord **heir = inst->next ? &inst->next->records : &block->trailing_records;
    *heir = debug_records_join(inst->records, *heir);
    inst->records = NULL;
  }
  *(inst->previous ? &inst->previous->next : &block->first) = inst->next;
  *(inst->next ? &inst->next->previous : &block->last) = inst->previous;
  inst->block = NULL;
}

void inst_move(Inst *inst, Block *block, Inst *before) {
  if (inst == before) return;
  unlink_inst(inst);
  inst_insert(inst, block, before);
}

void inst_erase(Inst *inst) {
  Block *block = inst->block;
  INVARIANT(block);
  for (uint32_t i = 0; i < inst->operand_count; i++) use_clear(&inst->operands[i]);
  if (inst_is(inst, IS_TERMINATOR))
    while (block->succ_count) edge_remove(block, block->succ_count - 1);
  INVARIANT(!inst->uses);
  if (inst->watchers) drop_watchers(&inst->value);
  inst->name = NULL;
  unlink_inst(inst);
  if (block->function->worker->recycler.is_started) recycle_inst(block->function, inst);
}

void inst_replace(Inst *inst, Value *replacement) {
  replace_uses(&inst->value, replacement);
  if (inst->name) local_take_name(function_of(inst), replacement, &inst->value);
  inst_erase(inst);
}

// Keeps its place in its value's list.
static void move_use(Use *to, const Use *from) {
  *to = *from;
  if (!to->value || !is_local(to->value)) return;
  *to->link = to;
  if (to->next) to->next->link = &to->next;
}

void inst_append_operand(Function *function, Inst *inst, Value *value) {
  if (inst->operand_count == inst->operand_capacity) {
    uint32_t capacity = MAX(2 * inst->operand_capacity, 2U);
    Use *moved = body_alloc(function, array_bytes(capacity, sizeof(Use)));
    for (uint32_t i = 0; i < inst->operand_count; i++) move_use(&moved[i], &inst->operands[i]);
    inst->operands = moved;
    inst->operand_capacity = capacity;
  }
  inst->operands[inst->operand_count] = (Use){.user = inst};
  set_operand(inst, inst->operand_count++, value);
}

void inst_remove_operand(Inst *inst, uint32_t index) {
  use_clear(&inst->operands[index]);
  if (index != --inst->operand_count) move_use(&inst->operands[index], &inst->operands[inst->operand_count]);
}

static bool scope_matches(const void *object, const void *key) {
  return text_equal(name_text(object), *(const Text *)key);
}

static void *create_scope(Arena *arena, const void *key) { return (void *)name_create(arena, *(const Text *)key); }

const Name *sync_scope_named(Module *module, Text name) {
  if (name.length == 0) return NULL;
  return intern(&module->shared, &module->sync_scopes, hash_text(name), scope_matches, create_scope, &name);
}

bool alloca_size(const Inst *alloca, uint64_t *size) {
  const Value *count = operand(alloca, 0);
  return count->kind == VALUE_INT && alloca->source_type->has_fixed_size &&
         !__builtin_mul_overflow(const_bits(count), alloca->source_type->alloc_size, size) && *size <= INT64_MAX / 8;
}

bool alloca_is_static(const Inst *alloca) {
  return alloca->block == function_of(alloca)->entry && operand(alloca, 0)->kind == VALUE_INT &&
         !(alloca->traits & TRAIT_IN_ALLOCA);
}
