// Conditional branches: those whose way is known, and those that are better as selects. A select passes on poison only
// from the arm that it picks, so speculated code keeps its flags, and two conditions are never joined by "and" or "or".
#include "analysis/branch_weights.h"
#include "ir/builder.h"
#include "ir/constant.h"
#include "ir/effects.h"
#include "transform/cfg/edit.h"
#include "transform/cfg/redirect.h"
#include "transform/cfg/simplifier.h"
#include "transform/dead_code.h"
#include "transform/loop/properties.h"

enum { MAX_SPECULATED = 32 }; // Bounds the look at a branch; the policy sets the real limit.

typedef struct Speculation {
  Block *block;
  const char *kind;
  int64_t instructions, slow_instructions, selects, float_selects;
  double bias;
} Speculation;

const RecordType branch_speculation_record = {
    "speculation",
    sizeof(Speculation),
    .fields =
        (const Field[]){
            RECORD_FIELD(Speculation, block, FIELD_VALUE),
            RECORD_FIELD(Speculation, kind, FIELD_STRING),
            RECORD_FIELD(Speculation, instructions, FIELD_INT),
            RECORD_FIELD(Speculation, slow_instructions, FIELD_INT),
            RECORD_FIELD(Speculation, selects, FIELD_INT),
            RECORD_FIELD(Speculation, float_selects, FIELD_INT),
            RECORD_FIELD(Speculation, bias, FIELD_NUMBER),
            {0},
        },
};

// The successor that a br or indirectbr is sure to take, or -1.
static int64_t certain_successor(const Block *block) {
  const Value *tested = operand(block->last, 0);
  if (block->last->opcode == OP_INDIRECTBR) {
    const Block *target = tested->kind == VALUE_BLOCK_ADDRESS ? ((const BlockAddress *)tested)->block : NULL;
    for (uint32_t index = 0; index < block->succ_count; index++)
      if (successor(block, index) == target) return index;
    return block->succ_count == 1 ? 0 : -1;
  }
  if (tested->kind == VALUE_INT) return successor_for_constant(block->last, tested);
  if (successor(block, 0) == successor(block, 1) || is_dead_end(successor(block, 1))) return 0;
  return is_dead_end(successor(block, 0)) ? 1 : -1;
}

bool fold_branch(Simplifier *simplifier, Block *block) {
  Inst *branch = block->last;
  int64_t taken = certain_successor(block);
  if (taken >= 0) {
    keep_successor(simplifier, block, (uint32_t)taken);
  } else if (is_undef_or_poison(operand(branch, 0))) {
    revisit_successors(simplifier, block);
    truncate_at(branch);
  } else {
    Inst *negation = branch->opcode == OP_BR ? as_op(operand(branch, 0), OP_XOR) : NULL;
    if (!negation || !is_int(operand(negation, 1), 1) || !has_one_use(&negation->value)) return false;
    set_operand(branch, 0, operand(negation, 0));
    edge_swap(block, 0, 1);
    branch_weights_swap(simplifier->function, branch);
    erase_if_dead(&negation->value);
  }
  simplifier->counters[BRANCHES_FOLDED]++;
  return true;
}

// The chance of successor 0; even if no weights say otherwise.
static double chance_of_first(const Inst *branch) {
  uint64_t weights[2];
  if (!branch_weights_read(branch, weights, 2) || !(weights[0] + weights[1])) return 0.5;
  return (double)weights[0] / (double)(weights[0] + weights[1]);
}

static bool is_slow(const Inst *inst) {
  if (inst->opcode == OP_CALL) return !intrinsic_is(intrinsic_of(&inst->value), INTRINSIC_ON_INTS);
  return inst_is(inst, IS_DIVISION) || inst->opcode == OP_FDIV || inst->opcode == OP_FREM;
}

// Adds the block's instructions to the record, if all may run early.
static bool add_speculated(Speculation *speculation, const Block *block) {
  for (const Inst *inst = block->first; inst != block->last; inst = inst->next) {
    if (!inst_is_speculatable(inst) || ++speculation->instructions > MAX_SPECULATED) return false;
    speculation->slow_instructions += is_slow(inst);
  }
  return true;
}

static bool is_wanted(Simplifier *simplifier, Speculation *speculation) {
  double chance = chance_of_first(speculation->block->last);
  speculation->bias = MAX(chance, 1 - chance);
  Hook *hook = simplifier->options->should_speculate;
  return hook && hook_ask(hook, simplifier->function, speculation);
}

// A debugger must not show a line that the program would have skipped.
static void run_early(Simplifier *simplifier, Block *block, Inst *before) {
  while (block->first != block->last) {
    Inst *inst = block->first;
    inst_drop_guarded_facts(simplifier->function, inst);
    if (!inst_is(inst, IS_CALL)) inst->location = NULL;
    inst_move(inst, before->block, before);
  }
}

// Whether successor `index` is entered from there alone.
static bool is_private_successor(const Block *block, uint32_t index) {
  const Block *next = successor(block, index);
  return next != block && next->pred_count == 1 && !next->is_address_taken;
}

// Finds the edges by which the two ways of a triangle or a diamond reach their join.
static Block *find_join(Block *head, Edge ways[2]) {
  for (uint32_t side = 0; side < 2; side++) {
    Block *arm = successor(head, side);
    ways[side] = is_private_successor(head, side) && ends_in_jump(arm) ? (Edge){arm, 0} : (Edge){head, side};
  }
  Block *join = successor(ways[0].block, ways[0].index);
  return join != head && join == successor(ways[1].block, ways[1].index) ? join : NULL;
}

static Value *select_like_branch(Builder *builder, const Inst *branch, Value *if_true, Value *if_false) {
  Value *condition = operand(branch, 0);
  if (type_is_bool(if_true->type) && is_int(if_true, 1) && is_int(if_false, 0)) return condition;
  Inst *last = builder->before->previous;
  Value *chosen = build_select(builder, condition, if_true, if_false);
  if (builder->before->previous != last)
    as_inst(chosen)->attachments = attachments_keep(function_arena(builder->function), branch->attachments,
                                                    MD_BIT(MD_PROF) | MD_BIT(MD_UNPREDICTABLE));
  return chosen;
}

bool convert_to_selects(Simplifier *simplifier, Block *block) {
  Edge ways[2];
  Block *join = find_join(block, ways);
  if (!join) return false;
  Speculation speculation = {.block = block,
                             .kind = ways[0].block != block && ways[1].block != block ? "diamond" : "triangle"};
  for (uint32_t side = 0; side < 2; side++)
    if (ways[side].block != block && !add_speculated(&speculation, ways[side].block)) return false;
  uint32_t first = ways[0].block->succs[ways[0].index].index, second = ways[1].block->succs[ways[1].index].index;
  FOR_EACH_PHI(phi, join) {
    if (operand(phi, first) == operand(phi, second)) continue;
    if (++speculation.selects > MAX_SPECULATED) return false;
    speculation.float_selects += type_is_float(phi->type) || type_is_vector(phi->type);
  }
  if (!is_wanted(simplifier, &speculation)) return false;

  Inst *branch = block->last;
  for (uint32_t side = 0; side < 2; side++)
    if (ways[side].block != block) run_early(simplifier, ways[side].block, branch);
  Builder builder = builder_before(branch);
  FOR_EACH_PHI(phi, join) {
    if (operand(phi, first) == operand(phi, second)) continue;
    Value *chosen = select_like_branch(&builder, branch, operand(phi, first), operand(phi, second));
    set_operand(phi, first, chosen);
    set_operand(phi, second, chosen);
  }
  // The way that stays is an arm, whose branch may carry a loop's metadata.
  uint32_t kept = ways[0].block == block;
  Block *dropped = ways[!kept].block;
  keep_successor(simplifier, block, kept);
  if (dropped != block) erase_orphan(simplifier, dropped);
  revisit(simplifier, join);
  simplifier->counters[BRANCHES_TO_SELECTS]++;
  return true;
}

// `outer` goes to the shared target along successor `early`, and `inner` along `late`.
static void merge_weights(Function *function, const Inst *outer, uint32_t early, Inst *inner, uint32_t late) {
  if (!inst_metadata(outer, MD_PROF) && !inst_metadata(inner, MD_PROF)) return;
  const double scale = 1 << 30;
  double passes_outer = early ? chance_of_first(outer) : 1 - chance_of_first(outer);
  double passes_inner = late ? chance_of_first(inner) : 1 - chance_of_first(inner);
  uint64_t weights[2];
  weights[!late] = (uint64_t)(passes_outer * passes_inner * scale);
  weights[late] = (uint64_t)scale - weights[!late];
  branch_weights_write(function, inner, weights, 2);
}

static bool merge_with_successor(Simplifier *simplifier, Block *block, uint32_t early) {
  Block *shared = successor(block, early), *inner = successor(block, !early);
  if (!is_private_successor(block, !early) || !ends_in_test(inner)) return false;
  uint32_t late = successor(inner, 0) != shared;
  if (successor(inner, late) != shared || successor(inner, !late) == shared) return false;
  if (loop_properties(block->last) != loop_properties(inner->last)) return false;
  Speculation speculation = {.block = block, .kind = "conditions", .selects = 1};
  if (!add_speculated(&speculation, inner) ||
      !phis_agree(shared, block->succs[early].index, inner->succs[late].index) || !is_wanted(simplifier, &speculation))
    return false;

  Inst *branch = block->last;
  run_early(simplifier, inner, branch);
  Value *arms[2];
  arms[early] = const_bool(module_of(&branch->value), late == 0);
  arms[!early] = operand(inner->last, 0);
  Builder builder = builder_before(branch);
  set_operand(inner->last, 0, select_like_branch(&builder, branch, arms[0], arms[1]));
  merge_weights(simplifier->function, branch, early, inner->last, late);
  keep_successor(simplifier, block, !early);
  merge_successors(simplifier, block);
  simplifier->counters[CONDITIONS_MERGED]++;
  return true;
}

bool merge_conditions(Simplifier *simplifier, Block *block) {
  return merge_with_successor(simplifier, block, 0) || merge_with_successor(simplifier, block, 1);
}
