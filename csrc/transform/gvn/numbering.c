// Walks the dominator tree with children in reverse postorder. That visits a block after every predecessor that does
// not close a cycle, and lets the facts of a branch be undone when its subtree is left.
#include "ir/constant.h"
#include "ir/effects.h"
#include "transform/gvn/equalities.h"
#include "transform/gvn/number_inst.h"
#include "transform/gvn/phis.h"

// Puts a constant or an older value in place of an operand that is known to equal it.
static void replace_known_operand(Gvn *gvn, Inst *user, uint32_t index) {
  Value *value = operand(user, index);
  const Value *numbered = gvn->numbers.slots[value->id].number;
  const Number *number = numbered ? as_number(numbered) : NULL;
  if (!number || !number->fact) return;
  bool only_address_counts = user->opcode == OP_ICMP || user->opcode == OP_PTRTOADDR;
  Value *equal = value_now(&gvn->numbers, known_equal(number, only_address_counts));
  if (!equal || equal == value || gvn->is_read_only || operand_is_fixed(user, index)) return;
  set_operand(user, index, equal);
  gvn_suspect(gvn, value);
  gvn->counters[COUNT_OPERANDS_REPLACED]++;
  gvn->changed = true;
}

static inline void apply_facts(Gvn *gvn, Inst *user, uint32_t index) {
  const Value *value = operand(user, index);
  if (is_local(value) && (gvn->wide_equalities || type_is_bool(value->type))) replace_known_operand(gvn, user, index);
}

static void number_insts(Gvn *gvn, Block *block) {
  for (Inst *inst = block_first_non_phi(block); inst;) {
    for (uint32_t index = 0; gvn->facts.count && index < inst->operand_count; index++) apply_facts(gvn, inst, index);
    Inst *previous = inst->previous;
    gvn->inst_count++;
    if (inst->opcode == OP_BR || inst->opcode == OP_RET) break;
    number_inst(gvn, inst);
    if (inst_is_erased(inst)) {
      inst = previous ? previous->next : block->first;
    } else {
      inst = inst->next;
    }
  }
}

// One more than the successor that a constant condition selects, or 0.
static uint32_t constant_successor(const Block *block) {
  const Inst *branch = block->last;
  if ((branch->opcode != OP_BR && branch->opcode != OP_SWITCH) || !branch->operand_count) return 0;
  const Value *condition = operand(branch, 0);
  if (condition->kind != VALUE_INT) return 0;
  if (branch->opcode == OP_BR) return const_bits(condition) ? 1 : 2;
  for (uint32_t index = 1; index < branch->operand_count; index++)
    if (operand(branch, index) == condition) return index + 1;
  return 1;
}

static bool leads_to_phis(const Block *block) {
  for (uint32_t index = 0; index < block->succ_count; index++)
    if (successor(block, index)->first->opcode == OP_PHI) return true;
  return false;
}

// A phi's operand is used on its edge. Two edges to one block must keep equal operands, so neither adds its own facts.
static void apply_facts_to_phis(Gvn *gvn, Block *block) {
  for (uint32_t index = 0; index < block->succ_count; index++) facts_of(gvn, successor(block, index))->slot = 0;
  for (uint32_t index = 0; index < block->succ_count; index++) facts_of(gvn, successor(block, index))->slot++;
  uint32_t fact_count = gvn->facts.count;
  for (uint32_t index = 0; index < block->succ_count; index++) {
    Edge edge = block->succs[index];
    if (edge.block->first->opcode != OP_PHI) continue;
    if (facts_of(gvn, edge.block)->slot == 1) assume_edge(gvn, block, index);
    if (gvn->facts.count)
      FOR_EACH_PHI(phi, edge.block) apply_facts(gvn, phi, edge.index);
    forget_facts(gvn, fact_count);
  }
}

// The links are those of Myers's random-access stack: two jumps of one length are followed by one over both.
static void link_merge(Gvn *gvn, Block *merge) {
  BlockFacts *facts = facts_of(gvn, merge);
  Block *above = merge_above(gvn, merge);
  facts->far_merge = above ? above : merge;
  if (!above) return;
  const BlockFacts *near = facts_of(gvn, above), *far = facts_of(gvn, near->far_merge);
  facts->merge_depth = near->merge_depth + 1;
  if (near->merge_depth - far->merge_depth == far->merge_depth - facts_of(gvn, far->far_merge)->merge_depth)
    facts->far_merge = far->far_merge;
}

// Returns whether the block can be reached, and adds the facts of the edge if only one leads to it.
static bool enter_block(Gvn *gvn, Block *block, BlockVector *headers) {
  uint32_t ways = 0, way = 0, closing = 0;
  for (uint32_t index = 0; index < block->pred_count; index++) {
    if (!edge_may_be_taken(gvn, block, index)) continue;
    closing += closes_cycle(block, index);
    if (is_back_edge(block, index)) continue;
    ways++;
    way = index;
  }
  if (!ways) return false;
  // An edge's facts may name any value that dominates its source.
  if (ways == 1 && predecessor(block, way) == block->dominator)
    assume_edge(gvn, block->dominator, block->preds[way].index);
  facts_of(gvn, block)->heads_cycle = closing;
  facts_of(gvn, block)->open_edges = closing;
  if (closing) PUSH(gvn->arena, headers, block);
  facts_of(gvn, block)->merge = block->pred_count > 1 ? block : facts_of(gvn, block->dominator)->merge;
  if (block->pred_count > 1) link_merge(gvn, block);
  return true;
}

// A loop's phis are looked at again as soon as it has been numbered, so that what follows it can use the outcome.
static void close_loops(Gvn *gvn, const Block *block) {
  for (uint32_t index = 0; index < block->succ_count; index++) {
    Block *header = successor(block, index);
    uint32_t *open_edges = &facts_of(gvn, header)->open_edges;
    if (*open_edges && header->order <= block->order && !--*open_edges) revisit_loop_phis(gvn, header);
  }
}

static void number_block(Gvn *gvn, Block *block) {
  BlockFacts *facts = facts_of(gvn, block);
  facts->is_live = true;
  PUSH(gvn->arena, &gvn->preorder, block);
  if (block->first->opcode == OP_PHI) replace_needless_phis(gvn, block);
  number_insts(gvn, block);
  if (!gvn->is_read_only) facts->live_edge = constant_successor(block);
  gvn->has_constant_branches |= facts->live_edge > 0;
  if (!leads_to_phis(block)) return;
  apply_facts_to_phis(gvn, block);
  if (!gvn->is_read_only) close_loops(gvn, block);
}

void number_values(Gvn *gvn) {
  Block *block = gvn->function->entry;
  uint32_t *fact_counts = UNSET_ARRAY(gvn->arena, uint32_t, gvn->function->order_count); // By depth.
  BlockVector headers = {0};
  number_block(gvn, block);
  for (bool descends = true;;) {
    fact_counts[block->depth] = gvn->facts.count;
    if (descends && block->first_child) {
      block = block->first_child;
    } else {
      while (block && !block->sibling) block = block->dominator;
      if (!block) break;
      block = block->sibling;
      forget_facts(gvn, fact_counts[block->depth - 1]);
    }
    descends = enter_block(gvn, block, &headers);
    if (descends) number_block(gvn, block);
  }
  forget_facts(gvn, 0);
  gvn->has_cycles = headers.count > 0;
  while (headers.count && !gvn->is_read_only) {
    Block *header = POP(&headers);
    if (facts_of(gvn, header)->open_edges) revisit_loop_phis(gvn, header);
  }
}
