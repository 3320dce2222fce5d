// Edits to the control-flow graph that keep the IR valid. Each leaves the dominators stale.
#pragma once

#include "ir/function.h"

// False for an edge into a pad, and for those of an indirectbr.
bool edge_can_split(const Block *from, uint32_t index);
// Puts an empty block on an edge. It takes the edge's place in the target's `preds`, so the phis do not change.
Block *edge_split(Block *from, uint32_t index);

// Moves `inst`, which is neither a phi nor a pad, and all after it to a new block that the old one branches to.
Block *block_split(Inst *inst);
// Whether its only edge in is an unconditional branch from another block, and its address is not taken.
bool block_can_merge_into_predecessor(const Block *block);
void block_merge_into_predecessor(Block *block);

// Replaces a br, switch or indirectbr by a branch along successor `index`, keeping that edge's phi operands.
void terminator_keep_edge(Block *block, uint32_t index);
// Replaces an invoke by a call and a branch, and returns the call.
Inst *invoke_to_call(Inst *invoke);
// Replaces `inst`, which is neither a phi nor a pad, and all after it by "unreachable".
void truncate_at(Inst *inst);

// Erases the blocks that the entry does not reach, and returns how many it changed. One whose address is taken is
// emptied instead. This one leaves the dominators current.
uint32_t remove_unreachable_blocks(Function *function);
