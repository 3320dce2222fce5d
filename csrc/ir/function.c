#include "ir/function.h"

#include "ir/debug_record.h"
#include "ir/module.h"

void function_create_arguments(Function *function) {
  uint32_t count = function_argument_count(function);
  function->arguments = NEW_ARRAY(function_arena(function), Argument, count);
  function->names = NULL;
  for (uint32_t i = 0; i < count; i++) {
    Argument *argument = &function->arguments[i];
    argument->value =
        (Value){.kind = VALUE_ARGUMENT, .id = function->value_id_limit++, .type = function->value_type->members[i]};
    argument->function = function;
    argument->index = i;
  }
}

void function_erase_body(Function *function) {
  constant_uses_forget(function);
  FOR_EACH_BLOCK(block, function) block_clear(block);
  FOR_EACH_BLOCK(block, function) block_erase(block);
}

void function_forget_body(Function *function) {
  function->arguments = NULL;
  function->entry = function->last_block = NULL;
  function->order = NULL;
  function->constant_uses = (ConstantUses){0};
  function->pages = (BodyPages){0};
  function->names = NULL;
  function->block_count = function->order_count = function->order_capacity = 0;
  function->value_id_limit = function->block_id_limit = 0;
}

bool null_is_valid(const Function *function, uint32_t address_space) {
  return address_space != 0 || (function && function_has(function, ATTR_NULL_IS_VALID));
}

Block *block_create(Function *function) {
  Recycler *recycler = &function->worker->recycler;
  Block *block = recycler->is_started ? recycler_take(recycler, BLOCK_POOL) : NULL;
  if (block)
    *block = (Block){.preds = block->preds,
                     .succs = block->succs,
                     .pred_capacity = block->pred_capacity,
                     .succ_capacity = block->succ_capacity};
  else
    block = memset(body_alloc(function, sizeof *block), 0, sizeof *block);
  const Type *label = module_of(&function->value)->simple_types[TYPE_LABEL];
  block->value = (Value){.kind = VALUE_BLOCK, .id = function->block_id_limit++, .type = label};
  block->function = function;
  block->order = UNREACHABLE_ORDER;
  return block;
}

void block_insert(Block *block, Block *before) {
  Function *function = block->function;
  block->next = before;
  block->previous = before ? before->previous : function->last_block;
  *(block->previous ? &block->previous->next : &function->entry) = block;
  *(before ? &before->previous : &function->last_block) = block;
  function->block_count++;
  function->cfg_version++;
}

static void unlink_block(Block *block) {
  Function *function = block->function;
  *(block->previous ? &block->previous->next : &function->entry) = block->next;
  *(block->next ? &block->next->previous : &function->last_block) = block->previous;
  function->block_count--;
  function->cfg_version++;
}

void block_move(Block *block, Block *before) {
  if (block == before) return;
  unlink_block(block);
  block_insert(block, before);
}

void block_clear(Block *block) {
  while (block->last) {
    Inst *inst = block->last;
    if (inst->uses) replace_uses(&inst->value, inst->type->poison);
    inst_erase(inst);
  }
  DebugRecord *last = block->trailing_records;
  for (DebugRecord *record = NULL; last && (record = debug_record_after(last, record));) debug_record_erase(record);
  block->trailing_records = NULL;
}

void block_erase(Block *block) {
  block_clear(block);
  INVARIANT(block->pred_count == 0);
  unlink_block(block);
  if (block->function->worker->recycler.is_started) recycle_block(block->function, block);
  block->function = NULL;
  block->name = NULL;
}

Inst *block_first_non_phi(const Block *block) {
  Inst *inst = block->first;
  while (inst && inst->opcode == OP_PHI) inst = inst->next;
  return inst;
}

Inst *block_insertion_point(const Block *block) {
  Inst *inst = block_first_non_phi(block);
  return inst && inst_is(inst, IS_PAD) ? inst->next : inst;
}

bool block_is_pad(const Block *block) {
  const Inst *inst = block_first_non_phi(block);
  return inst && inst_is(inst, IS_PAD);
}

static void make_room(Function *function, Edge **edges, uint32_t count, uint32_t *capacity) {
  if (count < *capacity) return;
  uint32_t larger = MAX(2 * count, 2U);
  Edge *moved = body_alloc(function, array_bytes(larger, sizeof(Edge)));
  if (count) memcpy(moved, *edges, count * sizeof(Edge));
  *edges = moved;
  *capacity = larger;
}

static uint32_t attach(Block *from, uint32_t index, Block *to) {
  make_room(from->function, &to->preds, to->pred_count, &to->pred_capacity);
  FOR_EACH_PHI(phi, to) inst_append_operand(from->function, phi, phi->type->poison);
  to->preds[to->pred_count] = (Edge){from, index};
  from->succs[index] = (Edge){to, to->pred_count};
  from->function->cfg_version++;
  return to->pred_count++;
}

static void detach(Block *from, uint32_t index) {
  Edge edge = from->succs[index];
  Block *to = edge.block;
  FOR_EACH_PHI(phi, to) inst_remove_operand(phi, edge.index);
  Edge moved = to->preds[--to->pred_count];
  to->preds[edge.index] = moved;
  moved.block->succs[moved.index].index = edge.index;
  from->function->cfg_version++;
}

static void place_successor(Block *from, uint32_t index, Edge edge) {
  from->succs[index] = edge;
  edge.block->preds[edge.index] = (Edge){from, index};
}

uint32_t edge_add(Block *from, Block *to) {
  make_room(from->function, &from->succs, from->succ_count, &from->succ_capacity);
  uint32_t index = attach(from, from->succ_count, to);
  from->succ_count++;
  return index;
}

void edge_remove(Block *from, uint32_t index) {
  detach(from, index);
  if (index != --from->succ_count) place_successor(from, index, from->succs[from->succ_count]);
}

uint32_t edge_redirect(Block *from, uint32_t index, Block *to) {
  detach(from, index);
  return attach(from, index, to);
}

void edge_swap(Block *from, uint32_t a, uint32_t b) {
  Edge first = from->succs[a], second = from->succs[b];
  place_successor(from, a, second);
  place_successor(from, b, first);
  // The dominator tree is the same, and the order is still a reverse postorder, so both stay current.
}

void edges_transfer(Block *from, Block *to) {
  INVARIANT(to->succ_count == 0);
  to->succs = from->succs;
  to->succ_count = from->succ_count;
  to->succ_capacity = from->succ_capacity;
  from->succs = NULL;
  from->succ_count = from->succ_capacity = 0;
  for (uint32_t i = 0; i < to->succ_count; i++) place_successor(to, i, to->succs[i]);
  to->function->cfg_version++;
}
