// Moving edges from one block to another together with their phi operands.
#pragma once

#include "ir/function.h"

// What a phi of successor `index` of `from` takes along that edge.
static inline Value *phi_operand_along(const Inst *phi, const Block *from, uint32_t index) {
  return operand(phi, from->succs[index].index);
}

// The successor that a conditional branch or a switch takes for an integer constant.
uint32_t successor_for_constant(const Inst *terminator, const Value *constant);

// Gives the phis of `block` the same operands for predecessor `index` as they have for predecessor `model`.
void phis_copy_operands(Block *block, uint32_t index, uint32_t model);
// Whether the phis of `block` have the same operands for two predecessors.
bool phis_agree(const Block *block, uint32_t a, uint32_t b);

// Sends some edges into `block`, each given as its source and successor index, through one new block, which gets phis
// where they disagree. Each must be an edge that can be split.
Block *block_split_predecessors(Block *block, const Edge *edges, uint32_t count);
