// What the phases of the pass share. One Gvn lasts while the control-flow graph stays as it is: constant branches are
// folded, and critical edges split, only after it is done with.
#pragma once

#include "analysis/frequency.h"
#include "analysis/liveness.h"
#include "transform/combine/rules/rules.h"
#include "transform/gvn/numbers.h"
#include "transform/pass.h"

typedef struct GvnOptions {
  Hook *should_insert, *should_merge, *should_thread, *should_rotate;
  RuleProgram *rules;
  bool hoist;
  int64_t budget; // Steps for each instruction.
} GvnOptions;

typedef enum GvnCounter {
  COUNT_ELIMINATED,
  COUNT_LOADS_ELIMINATED,
  COUNT_SIMPLIFIED,
  COUNT_OPERANDS_REPLACED,
  COUNT_DEAD,
  COUNT_BRANCHES_FOLDED,
  COUNT_BLOCKS_MERGED,
  COUNT_EDGES_THREADED,
  COUNT_LOOPS_ROTATED,
  COUNT_INSERTED,
  COUNT_PHIS_INSERTED,
  COUNT_HOISTED,
  COUNT_EDGES_SPLIT,
  COUNT_UNUSED_INSERTIONS,
  REFUSED_BY_POLICY,
  REFUSED_INDUCTION,
  REFUSED_EDGE,
  REFUSED_OPERAND,
  REFUSED_BUDGET,
  GVN_COUNTERS
} GvnCounter;

typedef struct NumberSet {
  Number **items; // Each after its operands.
  uint32_t count;
} NumberSet;

typedef struct Anticipated {
  NumberSet at_start, at_end;
  uint32_t generated; // So many at the front of `at_start` are computed by the block itself.
  bool may_stop;      // Control may not get from its start to its end.
  bool is_sealed;     // An edge into it takes no code, so what it anticipates is of no use further up.
  bool is_known;
} Anticipated;

typedef struct BlockFacts {
  Block *merge;     // The nearest dominator, itself included, that has several predecessors.
  Block *far_merge; // Of such a merge: one further up, or itself, so spaced that a search takes logarithmic time.
  uint32_t merge_depth;
  bool is_live;        // The numbering has found a way to it.
  bool heads_cycle;    // A predecessor comes after it.
  uint32_t open_edges; // Those from such predecessors that the numbering has yet to reach.
  uint32_t live_edge;  // One more than the only successor that can be taken, or 0.
  uint32_t mark;       // For whoever is walking the graph.
  uint32_t slot;       // Likewise.
} BlockFacts;

// An instruction that stands at the end of a predecessor until the critical edge that it is meant for is split.
typedef struct EdgeInst {
  Inst *inst;
  Number *number;
  Block *target;
} EdgeInst;

// An instruction that leads its number.
typedef struct Expression {
  Inst *inst;
  Number *number;
  Block *block;
} Expression;

typedef struct Gvn {
  Function *function;
  Arena *arena;
  const GvnOptions *options;
  uint64_t *counters;
  RuleRun rules;
  bool is_read_only; // Only number the values, for a script to look at.

  Numbers numbers;
  BlockVector preorder;           // The live blocks, each after all its predecessors but those that close a cycle.
  VECTOR(Expression) expressions; // In the same order.
  BlockFacts *blocks;             // By block id.
  uint32_t inst_count, mark;
  bool has_repeats; // Some expression is computed twice, or depends on a phi.
  bool has_cycles, has_constant_branches;
  bool has_spent_budget, changed;
  bool is_stale; // Values with different numbers have turned out equal, so numbering again may find more.

  VECTOR(const struct Fact *) facts; // Those that hold where the numbering is.
  uint32_t wide_equalities;          // How many of them equate values other than i1.
  InstVector suspects;               // These may have lost their last use.

  Aliases aliases;
  MemorySsa *memory;       // Built for the first instruction that reads.
  struct SeenLoad **loads; // By the id of the state that they read.
  Map older_loads;         // By state and word, those that have too many later ones to be found in that list.

  uint32_t spare_search_steps; // For the searches of merge.c that outgrow their own allowance.

  Map wide_translations;    // By number and predecessor, where a number's own list could be long.
  Anticipated *anticipated; // By block id.
  InstVector inserted;
  uint32_t first_inserted_id; // Instructions with lower ids were there when the phase began.
  VECTOR(EdgeInst) edge_insts;
  Block *edge_values_target;
  Map edge_values;     // Those for the edges into that block, by number and predecessor.
  Map recipe_values;   // Likewise the values that have been made from recipes.
  NumberVector shared; // The numbers whose instructions have gained users.

  // Each is computed when first asked for.
  struct Shapes *shapes;
  Loops *loops;
  Frequencies *frequencies;
  Pressure *pressure;
} Gvn;

// Ensures the dominators.
void gvn_begin(Gvn *gvn, Function *function, Arena *arena, const GvnOptions *options, uint64_t *counters);

static inline BlockFacts *facts_of(const Gvn *gvn, const Block *block) { return &gvn->blocks[block->id]; }
// The next merge above a merge, or NULL.
static inline Block *merge_above(const Gvn *gvn, const Block *merge) { return facts_of(gvn, merge->dominator)->merge; }

static inline bool is_back_edge(const Block *block, uint32_t pred) {
  return block_is_reachable(predecessor(block, pred)) && block_dominates(block, predecessor(block, pred));
}

// A back edge, or one that does as much in an irreducible cycle.
static inline bool closes_cycle(const Block *block, uint32_t pred) {
  return block_is_reachable(predecessor(block, pred)) && predecessor(block, pred)->order >= block->order;
}

const Loops *gvn_loops(Gvn *gvn);

// The work that anticipation may do, and then insertion.
int64_t gvn_budget(const Gvn *gvn);

// Puts `replacement` in the place of an instruction, whose promises must have been dealt with.
void gvn_redirect(Gvn *gvn, Inst *inst, Value *replacement);
// Likewise for one that the input had, which counts as a change.
void gvn_replace(Gvn *gvn, Inst *inst, Value *replacement, GvnCounter counter);
// Notes a value that may be dead by the next `gvn_sweep`.
void gvn_suspect(Gvn *gvn, Value *value);
// Returns whether any was.
bool gvn_sweep(Gvn *gvn);

// The phases, in their order.

// Numbers every live instruction, and replaces those that are simpler or already available.
void number_values(Gvn *gvn);
// Replaces by phis what every path has already computed in some form.
void merge_full_redundancies(Gvn *gvn);
// Finds what every path from each block computes. With `admits_all`, also what no insertion could profit from.
void anticipate(Gvn *gvn, bool admits_all);
// Makes partial redundancies full and removes them, and hoists.
void insert_anticipated(Gvn *gvn);
