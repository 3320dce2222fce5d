#include "transform/cfg/edit.h"

#include "ir/builder.h"
#include "ir/debug_record.h"
#include "ir/dominators.h"
#include "ir/name.h"

bool edge_can_split(const Block *from, uint32_t index) {
  return from->last->opcode != OP_INDIRECTBR && !block_is_pad(successor(from, index));
}

static Block *new_block_after(Block *block) {
  Block *added = block_create(block->function);
  block_insert(added, block->next);
  return added;
}

static Inst *branch_at_end(Block *block, Metadata *location) {
  Inst *branch = inst_create(block->function, OP_BR, type_simple(module_of(&block->value), TYPE_VOID), 0);
  branch->location = location;
  inst_insert(branch, block, NULL);
  return branch;
}

static Edge *single_edge(Function *function, Edge edge) {
  return arena_copy(function_arena(function), &edge, sizeof edge);
}

Block *edge_split(Block *from, uint32_t index) {
  Edge edge = from->succs[index];
  Block *middle = new_block_after(from);
  branch_at_end(middle, from->last->location);
  middle->preds = single_edge(from->function, (Edge){from, index});
  middle->succs = single_edge(from->function, edge);
  middle->pred_count = middle->pred_capacity = middle->succ_count = middle->succ_capacity = 1;
  from->succs[index] = edge.block->preds[edge.index] = (Edge){middle, 0};
  return middle;
}

// Moves `first` and all after it, with their debug records and the block's edges, to the end of `to`.
static void move_tail(Inst *first, Block *to) {
  Block *from = first->block;
  from->last = first->previous;
  *(first->previous ? &first->previous->next : &from->first) = NULL;
  for (Inst *inst = first, *next; inst; inst = next) {
    next = inst->next;
    inst_insert(inst, to, NULL);
  }
  edges_transfer(from, to);
}

Block *block_split(Inst *inst) {
  Block *head = inst->block, *tail = new_block_after(head);
  move_tail(inst, tail);
  branch_at_end(head, inst->location);
  edge_add(head, tail);
  return tail;
}

bool block_can_merge_into_predecessor(const Block *block) {
  if (block->pred_count != 1 || block->is_address_taken) return false;
  const Block *before = predecessor(block, 0);
  return before != block && before->last->opcode == OP_BR && before->succ_count == 1;
}

void block_merge_into_predecessor(Block *block) {
  Block *before = predecessor(block, 0);
  // In unreachable code a phi may be its own operand.
  FOR_EACH_PHI(phi, block) inst_replace(phi, operand(phi, 0) == &phi->value ? phi->type->poison : operand(phi, 0));
  inst_erase(before->last);
  move_tail(block->first, before);
  block_erase(block);
}

// Erases the terminator, but not its first edge or the phi operands for it, and branches along that edge.
static Inst *replace_by_branch(Block *block) {
  while (block->succ_count > 1) edge_remove(block, block->succ_count - 1);
  Metadata *location = block->last->location;
  block->succ_count = 0;
  inst_erase(block->last);
  block->succ_count = 1;
  return branch_at_end(block, location);
}

void terminator_keep_edge(Block *block, uint32_t index) {
  const Attachments *loop =
      attachments_keep(function_arena(block->function), block->last->attachments, MD_BIT(MD_LOOP));
  // The loop that the metadata describes may be one that goes, and another must not inherit its promises.
  for (uint32_t other = 0; loop && other < block->succ_count; other++)
    if (successor(block, other) != successor(block, index)) loop = NULL;
  edge_swap(block, 0, index);
  replace_by_branch(block)->attachments = loop;
}

Inst *invoke_to_call(Inst *invoke) {
  Block *block = invoke->block;
  Inst *call = inst_clone(block->function, invoke);
  call->opcode = OP_CALL;
  call->attachments = attachments_keep(function_arena(block->function), call->attachments, ~MD_BIT(MD_PROF));
  call->records = invoke->records;
  invoke->records = NULL;
  inst_insert(call, block, invoke);
  replace_uses(&invoke->value, &call->value);
  local_take_name(block->function, &call->value, &invoke->value);
  replace_by_branch(block);
  return call;
}

void truncate_at(Inst *inst) {
  Builder builder = builder_at_end(inst->block);
  builder.location = inst->location;
  while (!inst_is_erased(inst)) {
    Inst *last = builder.block->last;
    if (last != inst)
      FOR_EACH_RECORD(record, last) debug_record_erase(record);
    if (last->uses) replace_uses(&last->value, last->type->poison);
    inst_erase(last);
  }
  build_unreachable(&builder);
}

static bool needs_removing(const Block *block) {
  return !block_is_reachable(block) && !(block->is_address_taken && block->first->opcode == OP_UNREACHABLE);
}

uint32_t remove_unreachable_blocks(Function *function) {
  dominators_ensure(function);
  if (function->order_count == function->block_count) return 0;
  uint32_t changed = 0;
  FOR_EACH_BLOCK(block, function) {
    if (!needs_removing(block)) continue;
    block_clear(block);
    changed++;
  }
  FOR_EACH_BLOCK(block, function) {
    if (block->first) continue;
    Builder builder = builder_at_end(block);
    if (block->is_address_taken)
      build_unreachable(&builder);
    else
      block_erase(block);
  }
  // No reachable block or edge has changed.
  function->dominators_version = function->cfg_version;
  return changed;
}
