// Removes blocks and phis that decide nothing.
#include "transform/cfg/edit.h"
#include "transform/cfg/redirect.h"
#include "transform/cfg/simplifier.h"
#include "transform/loop/properties.h"

// Bypassing a chain of joins would move the same edges again at each link, so a wide join stays.
enum { MAX_EDGES_TO_NARROWER_BLOCK = 32, MAX_COMPARED_PHIS = 16 };

bool erase_orphan(Simplifier *simplifier, Block *block) {
  if (block->pred_count || block == simplifier->function->entry || block->is_address_taken) return false;
  revisit_successors(simplifier, block);
  block_erase(block);
  simplifier->counters[BLOCKS_ERASED]++;
  return true;
}

// The one value other than itself that a phi takes, or NULL.
static Value *only_operand(const Inst *phi) {
  Value *only = NULL;
  for (uint32_t index = 0; index < phi->operand_count; index++) {
    Value *value = operand(phi, index);
    if (value == &phi->value || value == only) continue;
    if (only) return NULL;
    only = value;
  }
  return only ? only : phi->type->poison;
}

// One of the phis shortly before that is its equal, or NULL.
static Value *earlier_twin(const Inst *phi) {
  Inst *other = phi->previous;
  for (uint32_t seen = 0; other && seen < MAX_COMPARED_PHIS; other = other->previous, seen++) {
    uint32_t index = 0;
    while (index < phi->operand_count && operand(phi, index) == operand(other, index)) index++;
    if (index == phi->operand_count && other->flags == phi->flags) return &other->value;
  }
  return NULL;
}

bool simplify_phis(Simplifier *simplifier, Block *block) {
  bool changed = false;
  FOR_EACH_PHI(phi, block) {
    Value *same = phi->uses ? only_operand(phi) : phi->type->poison;
    if (!same) same = earlier_twin(phi);
    if (!same) continue;
    replace_and_fold(simplifier, phi, same);
    changed = true;
  }
  return changed;
}

bool merge_successors(Simplifier *simplifier, Block *block) {
  bool changed = false;
  while (ends_in_jump(block) && block_can_merge_into_predecessor(successor(block, 0))) {
    Block *next = successor(block, 0);
    simplify_phis(simplifier, next);
    block_merge_into_predecessor(next);
    simplifier->counters[BLOCKS_MERGED]++;
    changed = true;
  }
  if (changed && ends_in_jump(block)) revisit_successors(simplifier, block);
  return changed;
}

// Whether only the successor's phis use the block's own, and only along this edge.
static bool phis_only_feed_successor(const Block *block) {
  FOR_EACH_PHI(phi, block) {
    FOR_EACH_USE(use, phi)
      if (use->user->opcode != OP_PHI || use_block(use) != block) return false;
  }
  return true;
}

// What a phi of the successor takes when control passes through `block` from its predecessor `index`.
static Value *operand_through(const Inst *phi, const Block *block, uint32_t index) {
  Value *value = phi_operand_along(phi, block, 0);
  const Inst *own = as_op(value, OP_PHI);
  return own && own->block == block ? operand(own, index) : value;
}

static bool has_other_cycle(Simplifier *simplifier, const Block *from) {
  if (from->succ_count > 2) return true;
  for (uint32_t index = 0; index < from->succ_count; index++)
    if (is_cycle_header(simplifier, successor(from, index))) return true;
  return false;
}

static bool can_bypass(Simplifier *simplifier, const Block *block, uint32_t index) {
  Edge edge = block->preds[index];
  if (!edge_can_split(edge.block, edge.index)) return false;
  // The loop's metadata moves to the new latch, where it must not describe a second loop.
  if (loop_properties(block->last) && has_other_cycle(simplifier, edge.block)) return false;
  const Block *target = successor(block, 0);
  int64_t twin = target->first->opcode == OP_PHI ? find_edge(simplifier, edge.block, target) : -1;
  if (twin < 0) return true;
  FOR_EACH_PHI(phi, target)
    if (operand(phi, (uint32_t)twin) != operand_through(phi, block, index)) return false;
  return true;
}

static void bypass(Simplifier *simplifier, Block *block, uint32_t index, ValueVector *operands) {
  Edge edge = block->preds[index];
  Block *target = successor(block, 0);
  operands->count = 0;
  FOR_EACH_PHI(phi, target) PUSH(simplifier->scratch, operands, operand_through(phi, block, index));
  uint32_t added = edge_redirect(edge.block, edge.index, target), next = 0;
  FOR_EACH_PHI(phi, target) set_operand(phi, added, operands->items[next++]);
  loop_metadata_pass_on(block->last, edge.block->last);
  revisit(simplifier, edge.block);
}

bool bypass_empty_block(Simplifier *simplifier, Block *block) {
  Block *target = successor(block, 0);
  if (block_first_non_phi(block) != block->last || is_cycle_header(simplifier, block) || target == block) return false;
  // A loop keeps its one latch and its preheader.
  if (block->pred_count > 1 && is_cycle_header(simplifier, target)) return false;
  if (block->pred_count > MAX(MAX_EDGES_TO_NARROWER_BLOCK, target->pred_count)) return false;
  if (!phis_only_feed_successor(block)) return false;
  // Splitting up a phi's operands would only add copies.
  for (uint32_t index = 0; index < block->pred_count && block->first != block->last; index++)
    if (!can_bypass(simplifier, block, index)) return false;

  uint32_t before = block->pred_count;
  ValueVector operands = {0};
  for (uint32_t index = before; index-- > 0;)
    if (can_bypass(simplifier, block, index)) bypass(simplifier, block, index, &operands);
  if (block->pred_count == before) return false;
  erase_orphan(simplifier, block);
  return true;
}
