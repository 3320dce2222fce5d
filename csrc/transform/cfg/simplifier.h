// What the parts of simplifycfg share. Each step looks at one block, returns whether it changed anything, and queues
// the blocks whose chances it improved. Unreachable cycles stay until the queue is empty, so a step may meet code that
// refers to itself.
#pragma once

#include "support/bits.h"
#include "transform/pass.h"

typedef struct SimplifyOptions {
  Hook *should_speculate, *should_thread;
} SimplifyOptions;

typedef enum SimplifyCounter {
  BLOCKS_ERASED,
  BLOCKS_MERGED,
  BRANCHES_FOLDED,
  BRANCHES_TO_SELECTS,
  CONDITIONS_MERGED,
  CASES_REMOVED,
  CASES_ADDED,
  EDGES_THREADED,
  INVOKES_TO_CALLS,
  INSTRUCTIONS_SHARED,
  SIMPLIFY_COUNTERS
} SimplifyCounter;

enum { BLOCK_IS_QUEUED = 1 << 0, BLOCK_IS_HEADER = 1 << 1 };

typedef struct Simplifier {
  Function *function;
  Arena *scratch; // Never released during the run.
  const SimplifyOptions *options;
  uint64_t *counters;
  BlockVector queue;
  VECTOR(uint8_t) marks; // By block id.
  InstVector foldable;
  Map edge_hints;        // From a pair of block ids to where an edge between them was last seen.
  int64_t thread_budget; // In edges looked at and instructions copied.
} Simplifier;

extern const RecordType branch_speculation_record;

static inline uint8_t *block_marks(Simplifier *simplifier, const Block *block) {
  while (simplifier->marks.count <= block->id) PUSH(simplifier->scratch, &simplifier->marks, 0);
  return &simplifier->marks.items[block->id];
}

// Whether an edge went back to it when the round began.
static inline bool is_cycle_header(Simplifier *simplifier, const Block *block) {
  return *block_marks(simplifier, block) & BLOCK_IS_HEADER;
}

static inline bool ends_in_jump(const Block *block) { return block->last->opcode == OP_BR && block->succ_count == 1; }
static inline bool ends_in_test(const Block *block) { return block->last->opcode == OP_BR && block->succ_count == 2; }
static inline bool is_dead_end(const Block *block) { return block->first->opcode == OP_UNREACHABLE; }

// simplify.c
void revisit(Simplifier *simplifier, Block *block);
void revisit_successors(Simplifier *simplifier, const Block *block);
// Replaces an instruction, and folds the users that this leaves with constant operands.
void replace_and_fold(Simplifier *simplifier, Inst *inst, Value *replacement);
// Makes the block go to successor `index` alone.
void keep_successor(Simplifier *simplifier, Block *block, uint32_t index);
// The index in `to->preds` of an edge from `from`, or -1.
int64_t find_edge(Simplifier *simplifier, const Block *from, const Block *to);

// simplify_blocks.c
bool erase_orphan(Simplifier *simplifier, Block *block);
bool simplify_phis(Simplifier *simplifier, Block *block);
bool merge_successors(Simplifier *simplifier, Block *block);
bool bypass_empty_block(Simplifier *simplifier, Block *block);

// simplify_branch.c
bool fold_branch(Simplifier *simplifier, Block *block);
bool convert_to_selects(Simplifier *simplifier, Block *block);
bool merge_conditions(Simplifier *simplifier, Block *block);

// simplify_share.c
bool hoist_common_code(Simplifier *simplifier, Block *block);
bool sink_common_code(Simplifier *simplifier, Block *block);

// simplify_switch.c
bool simplify_switch(Simplifier *simplifier, Block *block);
bool gather_cases(Simplifier *simplifier, Block *block);

// simplify_thread.c
bool thread_edges(Simplifier *simplifier, Block *block);

// simplify_unwind.c
// Ends the block at a store or call that control cannot pass.
bool cut_at_dead_stop(Inst *inst);
bool propagate_unreachable(Simplifier *simplifier, Block *block);
bool simplify_invoke(Simplifier *simplifier, Block *block);
