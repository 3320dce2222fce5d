// Drops the cases that cannot matter, turns small switches into branches, and chains of tests into switches.
#include "analysis/branch_weights.h"
#include "analysis/range.h"
#include "ir/builder.h"
#include "transform/cfg/edit.h"
#include "transform/cfg/redirect.h"
#include "transform/cfg/simplifier.h"
#include "transform/dead_code.h"
#include "transform/loop/properties.h"

// NULL if it has none.
static uint64_t *read_weights(Simplifier *simplifier, const Inst *inst) {
  if (!inst_metadata(inst, MD_PROF)) return NULL;
  uint64_t *weights = UNSET_ARRAY(simplifier->scratch, uint64_t, inst->operand_count);
  return branch_weights_read(inst, weights, inst->operand_count) ? weights : NULL;
}

static Block *new_dead_end(Block *near) {
  Block *block = block_create(near->function);
  block_insert(block, near->next);
  Builder builder = builder_at_end(block);
  build_unreachable(&builder);
  return block;
}

static bool prune_cases(Simplifier *simplifier, Block *block) {
  Inst *inst = block->last;
  KnownBits known = known_bits(operand(inst, 0), NULL);
  Range range = known_range(operand(inst, 0), NULL);
  uint64_t *weights = read_weights(simplifier, inst);
  uint32_t before = inst->operand_count;
  for (uint32_t index = before; index-- > 1;) {
    uint128 bits = const_bits(operand(inst, index));
    Block *target = successor(block, index);
    bool is_default = target == successor(block, 0);
    bool is_possible = !(bits & known.zero) && !(~bits & known.one) && range_has(range, bits) && !is_dead_end(target);
    if (is_possible && !is_default) continue;
    if (weights && is_default) weights[0] += weights[index];
    if (weights) weights[index] = weights[inst->operand_count - 1];
    revisit(simplifier, target);
    switch_remove_case(inst, index);
  }
  uint32_t cases = inst->operand_count - 1, unknown = known.width - count_ones(known.zero | known.one);
  bool covers_all = (unknown < 32 && cases == 1U << unknown) || (cases && cases - 1 == range_span(range));
  bool loses_default = covers_all && !is_dead_end(successor(block, 0));
  if (!loses_default && inst->operand_count == before) return false;
  if (loses_default) {
    revisit(simplifier, successor(block, 0));
    edge_redirect(block, 0, new_dead_end(block));
    if (weights) weights[0] = 0;
  }
  if (weights) branch_weights_write(simplifier->function, inst, weights, inst->operand_count);
  simplifier->counters[CASES_REMOVED] += before - inst->operand_count;
  return true;
}

// A new terminator is built in a block of its own, so that its edges can copy phi operands from the old ones.
static Builder begin_terminator(const Block *block) {
  Block *holder = block_create(block->function);
  block_insert(holder, NULL);
  Builder builder = builder_at_end(holder);
  builder.location = block->last->location;
  return builder;
}

// Each of the new terminator's two edges stands for the old successor that `ways` gives.
static void finish_terminator(Block *block, Block *holder, const uint32_t ways[2]) {
  for (uint32_t side = 0; side < 2; side++)
    phis_copy_operands(successor(holder, side), holder->succs[side].index, block->succs[ways[side]].index);
  Value *tested = operand(block->last, 0);
  inst_erase(block->last);
  Builder builder = builder_at_end(block);
  build_br(&builder, holder);
  block_merge_into_predecessor(holder);
  erase_if_dead(tested);
}

// Replaces a switch by a branch along two of its edges. `weights` may be NULL.
static void replace_by_branch(Simplifier *simplifier, Block *block, Value *condition, const uint32_t ways[2],
                              const uint64_t *weights) {
  revisit_successors(simplifier, block);
  Builder builder = begin_terminator(block);
  Inst *branch = build_cond_br(&builder, condition, successor(block, ways[0]), successor(block, ways[1]));
  branch->attachments = attachments_keep(function_arena(simplifier->function), block->last->attachments,
                                         MD_BIT(MD_LOOP) | MD_BIT(MD_UNPREDICTABLE));
  if (weights) branch_weights_write(simplifier->function, branch, weights, 2);
  finish_terminator(block, builder.block, ways);
  simplifier->counters[BRANCHES_FOLDED]++;
}

static bool branch_on_select(Simplifier *simplifier, Block *block) {
  Inst *inst = block->last, *select = as_op(operand(inst, 0), OP_SELECT);
  if (!select || operand(select, 1)->kind != VALUE_INT || operand(select, 2)->kind != VALUE_INT) return false;
  if (operand(select, 1) == operand(select, 2)) return false;
  uint32_t ways[2] = {successor_for_constant(inst, operand(select, 1)),
                      successor_for_constant(inst, operand(select, 2))};
  const uint64_t *weights = read_weights(simplifier, inst);
  replace_by_branch(simplifier, block, operand(select, 0), ways,
                    weights ? (uint64_t[]){weights[ways[0]], weights[ways[1]]} : NULL);
  return true;
}

// Whether the values that lead to the same block as case `chosen` are consecutive, and all others lead to one block.
static bool splits_at_range(const Block *block, uint32_t chosen, Range *range, uint32_t *other) {
  const Inst *inst = block->last;
  bool has_default = !is_dead_end(successor(block, 0));
  uint32_t count = 0;
  *other = 0;
  range->low = range->high = const_bits(operand(inst, chosen));
  for (uint32_t index = 1; index < block->succ_count; index++) {
    if (successor(block, index) == successor(block, chosen)) {
      range->low = MIN(range->low, const_bits(operand(inst, index)));
      range->high = MAX(range->high, const_bits(operand(inst, index)));
      count++;
    } else if (has_default || (*other && successor(block, *other) != successor(block, index))) {
      return false;
    } else {
      *other = index;
    }
  }
  return range->high - range->low == count - 1;
}

static bool branch_on_range(Simplifier *simplifier, Block *block) {
  Inst *inst = block->last;
  Value *value = operand(inst, 0);
  Range range = range_full(type_width(value->type));
  uint32_t ways[2] = {1, 0};
  if (!splits_at_range(block, 1, &range, &ways[1])) return false;
  if (is_dead_end(successor(block, ways[1])) || range_is_full(range)) {
    keep_successor(simplifier, block, 1);
    simplifier->counters[BRANCHES_FOLDED]++;
    return true;
  }
  const uint64_t *weights = read_weights(simplifier, inst);
  uint64_t sums[2] = {0, 0};
  for (uint32_t index = 0; weights && index < block->succ_count; index++)
    sums[successor(block, index) != successor(block, 1)] += weights[index];

  Builder builder = builder_before(inst);
  Value *condition;
  if (range.low == range.high) {
    condition = build_compare(&builder, ICMP_EQ, value, const_int(value->type, range.low));
  } else {
    if (range.low) value = build_binary(&builder, OP_ADD, value, const_int(value->type, -range.low), 0);
    condition = build_compare(&builder, ICMP_ULT, value, const_int(value->type, range_span(range) + 1));
  }
  replace_by_branch(simplifier, block, condition, ways, weights ? sums : NULL);
  return true;
}

bool simplify_switch(Simplifier *simplifier, Block *block) {
  Inst *inst = block->last;
  Value *value = operand(inst, 0);
  if (is_undef_or_poison(value)) {
    revisit_successors(simplifier, block);
    truncate_at(inst);
  } else if (value->kind == VALUE_INT || block->succ_count == 1) {
    keep_successor(simplifier, block, successor_for_constant(inst, value));
  } else {
    return type_is_tracked(value->type) && (branch_on_select(simplifier, block) || prune_cases(simplifier, block) ||
                                            branch_on_range(simplifier, block));
  }
  simplifier->counters[BRANCHES_FOLDED]++;
  return true;
}

// A terminator that compares one value with constants: a switch, or a branch on equality.
typedef struct Dispatch {
  Value *value;       // NULL for any other terminator, and for one with metadata that a switch would lose.
  Inst *test;         // Of a branch.
  uint32_t otherwise; // The successor for all other values.
} Dispatch;

static Dispatch dispatch_of(const Block *block) {
  const Inst *last = block->last;
  if (inst_metadata(last, MD_PROF) || inst_metadata(last, MD_UNPREDICTABLE) || loop_properties(last))
    return (Dispatch){0};
  if (last->opcode == OP_SWITCH) return (Dispatch){operand(last, 0), NULL, 0};
  Inst *test = ends_in_test(block) ? as_op(operand(last, 0), OP_ICMP) : NULL;
  if (!test || !predicate_is_equality(test->predicate) || operand(test, 1)->kind != VALUE_INT) return (Dispatch){0};
  return (Dispatch){operand(test, 0), test, test->predicate == ICMP_EQ};
}

// Whether the block that `block` falls back on does nothing but test the same value, and can be folded into it.
static bool continues_dispatch(Simplifier *simplifier, const Block *block, Dispatch first) {
  const Block *next = successor(block, first.otherwise);
  if (next == block || next->pred_count != 1 || next->is_address_taken) return false;
  Dispatch second = dispatch_of(next);
  if (second.value != first.value) return false;
  if (next->first != next->last &&
      (next->first != second.test || next->first->next != next->last || !has_one_use(&second.test->value)))
    return false;
  for (uint32_t index = 0; index < next->succ_count; index++) {
    const Block *target = successor(next, index);
    int64_t twin = target->first->opcode == OP_PHI ? find_edge(simplifier, block, target) : -1;
    if (twin >= 0 && !phis_agree(target, (uint32_t)twin, next->succs[index].index)) return false;
  }
  return true;
}

static void replace_by_switch(Block *block, Dispatch dispatch) {
  uint32_t ways[2] = {dispatch.otherwise, !dispatch.otherwise};
  Builder builder = begin_terminator(block);
  Inst *inst = build_switch(&builder, dispatch.value, successor(block, ways[0]));
  switch_add_case(inst, operand(dispatch.test, 1), successor(block, ways[1]));
  finish_terminator(block, builder.block, ways);
}

bool gather_cases(Simplifier *simplifier, Block *block) {
  Dispatch first = dispatch_of(block);
  if (!first.value || !type_is_tracked(first.value->type) || !continues_dispatch(simplifier, block, first))
    return false;
  if (first.test) replace_by_switch(block, first);
  Inst *inst = block->last;
  Map seen = {0};
  for (uint32_t index = 1; index < inst->operand_count; index++)
    *map_slot(simplifier->scratch, &seen, (uintptr_t)operand(inst, index)) = inst;
  do {
    Block *next = successor(block, 0);
    Dispatch second = dispatch_of(next);
    for (uint32_t index = 0; index < next->succ_count; index++) {
      if (index == second.otherwise) continue;
      Value *constant = second.test ? operand(second.test, 1) : operand(next->last, index);
      void **slot = map_slot(simplifier->scratch, &seen, (uintptr_t)constant);
      if (*slot) continue;
      *slot = inst;
      uint32_t added = switch_add_case(inst, constant, successor(next, index));
      phis_copy_operands(successor(next, index), added, next->succs[index].index);
      simplifier->counters[CASES_ADDED]++;
    }
    Block *otherwise = successor(next, second.otherwise);
    uint32_t moved = edge_redirect(block, 0, otherwise);
    phis_copy_operands(otherwise, moved, next->succs[second.otherwise].index);
    erase_orphan(simplifier, next);
  } while (continues_dispatch(simplifier, block, dispatch_of(block)));
  return true;
}
