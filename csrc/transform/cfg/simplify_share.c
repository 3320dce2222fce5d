// Work that both ways of a branch begin with moves above it, and work that all ways into a join end with moves below.
// The survivor keeps only the promises that every one of them made.
#include "ir/builder.h"
#include "ir/effects.h"
#include "transform/cfg/simplifier.h"

enum { MAX_SUNK_PREDECESSORS = 8 };

static bool can_share(const Inst *inst) {
  if (inst_is(inst, IS_TERMINATOR | IS_PAD) || inst->opcode == OP_PHI || inst->opcode == OP_ALLOCA) return false;
  if (inst->type->kind == TYPE_TOKEN) return false;
  if (inst->opcode != OP_CALL) return true;
  return inst->call->tail != TAIL_MUST && !inst->call->bundle_count && call_callee(inst)->kind != VALUE_INLINE_ASM &&
         !call_resists_merging(inst) && !call_has(inst, ATTR_CONVERGENT) && !call_has(inst, ATTR_RETURNS_TWICE);
}

static void absorb(Simplifier *simplifier, Inst *survivor, Inst *other) {
  inst_merge_promises(simplifier->function, survivor, other);
  // A call that can be inlined must have some location.
  if (survivor->location != other->location && survivor->opcode != OP_CALL) survivor->location = NULL;
  if (!survivor->location && survivor->opcode == OP_CALL) survivor->location = other->location;
  inst_replace(other, &survivor->value);
  simplifier->counters[INSTRUCTIONS_SHARED]++;
}

static bool are_identical(const Inst *a, const Inst *b) {
  if (a->opcode != b->opcode || a->operand_count != b->operand_count) return false;
  for (uint32_t index = 0; index < a->operand_count; index++)
    if (operand(a, index) != operand(b, index)) return false;
  return can_share(a) && can_share(b) && insts_are_alike(a, b);
}

bool hoist_common_code(Simplifier *simplifier, Block *block) {
  Block *left = successor(block, 0), *right = successor(block, 1);
  if (left->pred_count != 1 || right->pred_count != 1 || left == block || right == block) return false;
  bool changed = false;
  while (are_identical(left->first, right->first)) {
    Inst *survivor = left->first;
    inst_move(survivor, block, block->last);
    absorb(simplifier, survivor, right->first);
    changed = true;
  }
  if (changed) revisit_successors(simplifier, block);
  return changed;
}

// The last instruction of each predecessor, if they are alike and either all unused or all feed one phi and no more.
typedef struct Row {
  Inst *insts[MAX_SUNK_PREDECESSORS];
  Inst *phi;
  int64_t differing; // The one operand in which they differ, or -1.
} Row;

static bool find_row(const Block *join, Row *row) {
  for (uint32_t index = 0; index < join->pred_count; index++) {
    const Block *from = predecessor(join, index);
    Inst *inst = row->insts[index] = from->last->previous;
    if (!inst || !ends_in_jump(from) || inst->opcode != row->insts[0]->opcode) return false;
    if (!index) row->phi = inst->uses ? inst->uses->user : NULL;
    if (row->phi && (row->phi->opcode != OP_PHI || row->phi->block != join)) return false;
    if (row->phi ? !has_one_use(&inst->value) || operand(row->phi, index) != &inst->value : inst->uses != NULL)
      return false;
    if (!can_share(inst) || inst->operand_count != row->insts[0]->operand_count) return false;
    if (index && !insts_are_alike(row->insts[0], inst)) return false;
  }
  return true;
}

// A phi of addresses or of callees would hide more than sharing saves, and one of constants needs a register.
static bool may_differ(const Inst *inst, uint32_t index) {
  if (type_is_pointer(operand(inst, index)->type) || operand_is_fixed(inst, index)) return false;
  return inst->opcode == OP_STORE || (inst->opcode != OP_CALL && !is_constant(operand(inst, index)));
}

static bool find_difference(const Block *join, Row *row) {
  const Inst *first = row->insts[0];
  row->differing = -1;
  for (uint32_t index = 0; index < first->operand_count; index++) {
    for (uint32_t other = 1; other < join->pred_count; other++) {
      if (operand(row->insts[other], index) == operand(first, index)) continue;
      if (row->differing >= 0 && row->differing != index) return false;
      if (!may_differ(first, index) || !may_differ(row->insts[other], index)) return false;
      row->differing = index;
    }
  }
  return true;
}

bool sink_common_code(Simplifier *simplifier, Block *block) {
  if (block->pred_count < 2 || block->pred_count > MAX_SUNK_PREDECESSORS || is_cycle_header(simplifier, block))
    return false;
  bool changed = false;
  for (Row row = {0}; find_row(block, &row) && find_difference(block, &row); changed = true) {
    Inst *survivor = row.insts[0];
    if (row.differing >= 0) {
      uint32_t differing = (uint32_t)row.differing;
      Inst *joined = phi_create(block, operand(survivor, differing)->type);
      for (uint32_t index = 0; index < block->pred_count; index++)
        set_operand(joined, index, operand(row.insts[index], differing));
      set_operand(survivor, differing, &joined->value);
    }
    for (uint32_t index = 0; index < block->pred_count; index++) drop_watchers(&row.insts[index]->value);
    inst_move(survivor, block, block_first_non_phi(block));
    if (row.phi) inst_replace(row.phi, &survivor->value);
    for (uint32_t index = 1; index < block->pred_count; index++) absorb(simplifier, survivor, row.insts[index]);
  }
  for (uint32_t index = 0; changed && index < block->pred_count; index++) {
    Block *from = predecessor(block, index);
    revisit(simplifier, from);
    if (from->pred_count == 1) revisit(simplifier, predecessor(from, 0));
  }
  return changed;
}
