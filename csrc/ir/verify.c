// The checks that concern a whole function: blocks, edges, phis and dominance.
#include <stdarg.h>
#include <stdio.h>

#include "ir/dominators.h"
#include "ir/module.h"
#include "ir/verify_private.h"

static void describe(Problem *problem, const Inst *inst, int32_t index, const char *format, va_list arguments)
    PRINTF_LIKE(4, 0);

static void describe(Problem *problem, const Inst *inst, int32_t index, const char *format, va_list arguments) {
  problem->inst = inst;
  problem->block = inst ? inst->block : NULL;
  problem->operand = index;
  vsnprintf(problem->message, sizeof problem->message, format, arguments);
}

bool refuse(Problem *problem, const Inst *inst, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  describe(problem, inst, -1, format, arguments);
  va_end(arguments);
  return false;
}

bool refuse_operand(Problem *problem, const Inst *inst, uint32_t index, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  describe(problem, inst, (int32_t)index, format, arguments);
  va_end(arguments);
  return false;
}

static bool has_right_successor_count(const Inst *terminator) {
  uint32_t count = terminator->block->succ_count;
  switch (terminator->opcode) {
  case OP_BR: return count == terminator->operand_count + 1;
  case OP_SWITCH: return count == terminator->operand_count;
  case OP_INDIRECTBR: return true;
  case OP_INVOKE: return count == 2;
  case OP_CALLBR: return count >= 1;
  case OP_CATCHSWITCH: return count >= (terminator->traits & TRAIT_UNWINDS ? 2U : 1U);
  case OP_CATCHRET: return count == 1;
  case OP_CLEANUPRET: return count <= 1;
  default: return count == 0;
  }
}

static bool verify_shape(const Block *block, Problem *problem) {
  if (!block_terminator(block)) {
    refuse(problem, NULL, "a block must end with a terminator");
    problem->block = block;
    return false;
  }
  if (!has_right_successor_count(block->last)) return refuse(problem, block->last, "wrong number of successors");
  for (uint32_t i = 0; i < block->succ_count; i++) {
    const Block *target = successor(block, i);
    if (target->function != block->function) return refuse(problem, block->last, "the target is not in this function");
    if (target == block->function->entry) return refuse(problem, block->last, "nothing may branch to the entry block");
  }
  return true;
}

// Whether an edge may lead to a block whose first instruction, phis aside, has this opcode.
static bool edge_suits(const Block *from, uint32_t index, Opcode first) {
  const Inst *terminator = from->last;
  bool is_last = index == from->succ_count - 1;
  bool unwinds = (terminator->opcode == OP_INVOKE && is_last) || terminator->opcode == OP_CLEANUPRET ||
                 ((terminator->traits & TRAIT_UNWINDS) && is_last);
  if (unwinds)
    return first == OP_CLEANUPPAD || first == OP_CATCHSWITCH ||
           (first == OP_LANDINGPAD && terminator->opcode == OP_INVOKE);
  return terminator->opcode == OP_CATCHSWITCH ? first == OP_CATCHPAD : !opcode_is(first, IS_PAD);
}

static bool verify_edges_into(const Block *block, const Inst *first, Problem *problem) {
  for (uint32_t i = 0; i < block->pred_count; i++) {
    Edge edge = block->preds[i];
    if (!edge_suits(edge.block, edge.index, first->opcode))
      return refuse(problem, edge.block->last,
                    "an unwind edge must lead to a pad that suits it, and no other edge may");
  }
  return true;
}

// `first_edge` is indexed by block id, and need not be cleared between calls.
static bool verify_duplicate_edges(const Block *block, uint32_t *first_edge, Problem *problem) {
  for (uint32_t i = block->pred_count; i-- > 0;) first_edge[predecessor(block, i)->id] = i;
  for (uint32_t i = 0; i < block->pred_count; i++) {
    uint32_t first = first_edge[predecessor(block, i)->id];
    if (first == i) continue;
    FOR_EACH_PHI(phi, block) {
      if (operand(phi, i) != operand(phi, first))
        return refuse_operand(problem, phi, i, "a phi has different values for one predecessor");
    }
  }
  return true;
}

static bool verify_use(const Function *function, const Inst *inst, uint32_t index, Problem *problem) {
  const Value *value = operand(inst, index);
  const Inst *definition = as_inst(value);
  if (!definition) {
    const Argument *argument = as_argument(value);
    return !argument || argument->function == function ||
           refuse_operand(problem, inst, index, "the operand belongs to another function");
  }
  if (inst_is_erased(definition) || function_of(definition) != function)
    return refuse_operand(problem, inst, index, "the operand is erased, or belongs to another function");
  return value_dominates_use(value, &inst->operands[index]) || is_wrapped_as_metadata(inst, index) ||
         refuse_operand(problem, inst, index, "the definition of this value does not dominate its use");
}

static bool verify_place(const Function *function, const Inst *inst, Problem *problem) {
  const char *name = opcode_table[inst->opcode].spelling;
  if (inst_is(inst, IS_TERMINATOR) && inst->next) return refuse(problem, inst, "%s must be last in its block", name);
  if ((inst->opcode == OP_PHI || inst_is(inst, IS_PAD)) && inst->previous && inst->previous->opcode != OP_PHI)
    return refuse(problem, inst, "only phis may come before a %s in its block", name);
  if (inst->opcode == OP_PHI && inst->operand_count != inst->block->pred_count)
    return refuse(problem, inst, "a phi needs one value for each edge into its block");
  if ((inst_is(inst, IS_PAD) || inst->opcode == OP_RESUME) && !function->personality)
    return refuse(problem, inst, "a function with a %s needs a personality", name);
  return !inst_is(inst, IS_PAD) || inst->block != function->entry ||
         refuse(problem, inst, "a pad cannot start a function");
}

static bool verify_block(const Function *function, const Block *block, uint32_t *first_edge, Problem *problem) {
  FOR_EACH_INST(inst, block) {
    bool has_fixed_place = inst_is(inst, IS_TERMINATOR | IS_PAD) || inst->opcode == OP_PHI;
    if ((has_fixed_place && !verify_place(function, inst, problem)) || !verify_inst(function, inst, problem))
      return false;
    for (uint32_t i = 0; i < inst->operand_count; i++)
      if (is_local(operand(inst, i)) && !verify_use(function, inst, i, problem)) return false;
  }
  return verify_edges_into(block, block_first_non_phi(block), problem) &&
         (block->first->opcode != OP_PHI || verify_duplicate_edges(block, first_edge, problem));
}

bool verify_function(Function *function, Problem *problem) {
  FOR_EACH_BLOCK(block, function) {
    if (!verify_shape(block, problem)) return false;
  }
  INVARIANT(constant_uses_verify(function));
  dominators_ensure(function);
  Arena *scratch = function_scratch(function);
  ArenaMark mark = arena_mark(scratch);
  uint32_t *first_edge = UNSET_ARRAY(scratch, uint32_t, function->block_id_limit);
  bool is_valid = true;
  for (const Block *block = function->entry; block && is_valid; block = block->next)
    is_valid = verify_block(function, block, first_edge, problem);
  arena_release(scratch, mark);
  return is_valid;
}
