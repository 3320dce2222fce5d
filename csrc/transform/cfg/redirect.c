// An edge's place in its target's list changes as others are removed, so edges are named from their source.
#include "transform/cfg/redirect.h"

#include "ir/builder.h"
#include "ir/constant.h"
#include "ir/name.h"

uint32_t successor_for_constant(const Inst *terminator, const Value *constant) {
  if (terminator->opcode == OP_BR) return is_zero(constant);
  for (uint32_t index = 1; index < terminator->operand_count; index++)
    if (operand(terminator, index) == constant) return index;
  return 0;
}

void phis_copy_operands(Block *block, uint32_t index, uint32_t model) {
  FOR_EACH_PHI(phi, block) set_operand(phi, index, operand(phi, model));
}

bool phis_agree(const Block *block, uint32_t a, uint32_t b) {
  FOR_EACH_PHI(phi, block)
    if (operand(phi, a) != operand(phi, b)) return false;
  return true;
}

// NULL if the edges give the phi different operands.
static Value *shared_operand(const Inst *phi, const Edge *edges, uint32_t count) {
  Value *shared = phi_operand_along(phi, edges[0].block, edges[0].index);
  for (uint32_t at = 1; at < count; at++)
    if (phi_operand_along(phi, edges[at].block, edges[at].index) != shared) return NULL;
  return shared;
}

Block *block_split_predecessors(Block *block, const Edge *edges, uint32_t count) {
  Block *middle = block_create(block->function);
  block_insert(middle, block);
  Builder builder = builder_at_end(middle);
  builder.location = block_first_non_phi(block)->location;
  build_br(&builder, block);

  FOR_EACH_PHI(phi, block) {
    Value *shared = shared_operand(phi, edges, count);
    if (!shared) {
      shared = &phi_create(middle, phi->type)->value;
      if (phi->name) local_rename(block->function, shared, name_text(phi->name));
    }
    set_operand(phi, middle->succs[0].index, shared);
  }

  Arena *scratch = function_scratch(block->function);
  ArenaMark mark = arena_mark(scratch);
  ValueVector moved = {0};
  for (uint32_t at = 0; at < count; at++) {
    moved.count = 0;
    FOR_EACH_PHI(phi, block) PUSH(scratch, &moved, phi_operand_along(phi, edges[at].block, edges[at].index));
    uint32_t index = edge_redirect(edges[at].block, edges[at].index, middle), next = 0;
    FOR_EACH_PHI(phi, block) {
      Inst *joined = as_inst(phi_operand_along(phi, middle, 0));
      if (joined && joined->block == middle) set_operand(joined, index, moved.items[next]);
      next++;
    }
  }
  arena_release(scratch, mark);
  return middle;
}
