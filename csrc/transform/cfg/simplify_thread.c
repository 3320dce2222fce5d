// Where the way into a block decides the way out, the edge goes straight there through a copy of the block. No edge is
// threaded across the header of a cycle, which would give the cycle a second entry.
#include "analysis/range.h"
#include "ir/builder.h"
#include "ir/call.h"
#include "ir/fold.h"
#include "transform/cfg/clone.h"
#include "transform/cfg/edit.h"
#include "transform/cfg/redirect.h"
#include "transform/cfg/simplifier.h"
#include "transform/cfg/simplify.h"
#include "transform/dead_code.h"

enum { MAX_COPIED = 64, MAX_EVALUATION_DEPTH = 3, MAX_GUARDS = 4, MAX_FOLDED_OPERANDS = 4 };

typedef struct Threading {
  Block *block, *target;
  int64_t edges, instructions;
} Threading;

const RecordType threading_record = {
    "threading",
    sizeof(Threading),
    .fields =
        (const Field[]){
            RECORD_FIELD(Threading, block, FIELD_VALUE),
            RECORD_FIELD(Threading, target, FIELD_VALUE),
            RECORD_FIELD(Threading, edges, FIELD_INT),
            RECORD_FIELD(Threading, instructions, FIELD_INT),
            {0},
        },
};

// One way into a block, and the conditional edges that every path along it has just taken.
typedef struct Arrival {
  const Block *block;
  uint32_t index;
  Edge guards[MAX_GUARDS];
  uint32_t guard_count;
} Arrival;

static Arrival arrival_by(const Block *block, uint32_t index) {
  Arrival arrival = {.block = block, .index = index};
  Edge edge = block->preds[index];
  for (uint32_t step = 0; step < MAX_GUARDS && edge.block != block; step++) {
    if (ends_in_test(edge.block) || (edge.block->last->opcode == OP_SWITCH && edge.index))
      arrival.guards[arrival.guard_count++] = edge;
    if (edge.block->pred_count != 1) break;
    edge = edge.block->preds[0];
  }
  return arrival;
}

static bool is_defined_in(const Value *value, const Block *block) {
  return value->kind == VALUE_INST && as_inst(value)->block == block;
}

static bool constant_range(const Value *value, Range *range) {
  if (value->kind != VALUE_INT && value->kind != VALUE_NULL) return false;
  uint128 bits = value->kind == VALUE_INT ? const_bits(value) : 0;
  *range = (Range){bits, bits, type_width(value->type)};
  return true;
}

// Of a scalar that is defined before the block.
static Range range_on_arrival(const Arrival *arrival, const Value *value) {
  Range range = range_full(type_width(value->type)), limit, allowed;
  for (uint32_t at = 0; at < arrival->guard_count; at++) {
    Edge guard = arrival->guards[at];
    const Inst *last = guard.block->last, *test = as_op(operand(last, 0), OP_ICMP);
    if (last->opcode == OP_SWITCH) {
      if (operand(last, 0) == value && constant_range(operand(last, guard.index), &limit)) return limit;
    } else if (test && operand(test, 0) == value && constant_range(operand(test, 1), &limit) &&
               range_allowed_by(guard.index ? predicate_inverted(test->predicate) : test->predicate, limit, &allowed)) {
      range = range_intersection(range, allowed);
    }
  }
  return range;
}

static Value *constant_of(const Value *condition, Truth truth) {
  return truth ? const_bool(module_of(condition), truth == TRUTH_TRUE) : NULL;
}

static Value *implied_constant(const Arrival *arrival, const Value *condition) {
  for (uint32_t at = 0; at < arrival->guard_count; at++) {
    Edge guard = arrival->guards[at];
    if (!ends_in_test(guard.block)) continue;
    Truth truth = condition_implies(operand(guard.block->last, 0), guard.index == 0, condition);
    if (truth) return constant_of(condition, truth);
  }
  return NULL;
}

static Truth compare_on_arrival(const Arrival *arrival, const Inst *test, Value *const *operands) {
  Range right;
  if (!type_is_bool(test->type) || !type_is_tracked(operands[0]->type)) return TRUTH_UNKNOWN;
  Truth truth = TRUTH_UNKNOWN;
  if (constant_range(operands[1], &right))
    truth = range_compare(test->predicate, range_on_arrival(arrival, operands[0]), right);
  if (truth || (operands[0] == operand(test, 0) && operands[1] == operand(test, 1))) return truth;
  return known_comparison(test->predicate, operands[0], operands[1], NULL);
}

// An equal value that is defined before the block, preferably a constant; NULL if there is none.
static Value *value_on_arrival(const Arrival *arrival, Value *value, uint32_t depth) {
  const Inst *inst = is_defined_in(value, arrival->block) ? as_inst(value) : NULL;
  if (inst && inst->opcode == OP_PHI) {
    value = operand(inst, arrival->index);
    if (is_defined_in(value, arrival->block)) return NULL;
    inst = NULL;
  }
  if (is_constant(value)) return value;
  Value *implied = type_is_bool(value->type) ? implied_constant(arrival, value) : NULL;
  if (implied || !inst) return implied ? implied : value;
  if (!depth || !inst_is(inst, IS_PURE) || inst_is(inst, ON_FLOATS) || inst->operand_count > MAX_FOLDED_OPERANDS)
    return NULL;
  // What is concluded here holds unless the value is poison, and a freeze would then choose for itself.
  if (inst->opcode == OP_FREEZE) return NULL;
  if (inst->opcode == OP_SELECT) {
    const Value *choice = value_on_arrival(arrival, operand(inst, 0), depth - 1);
    if (!choice || choice->kind != VALUE_INT) return NULL;
    return value_on_arrival(arrival, operand(inst, const_bits(choice) ? 1 : 2), depth - 1);
  }

  Value *operands[MAX_FOLDED_OPERANDS];
  Operation operation = operation_of(inst, operands);
  for (uint32_t index = 0; index < inst->operand_count; index++) {
    operands[index] = value_on_arrival(arrival, operands[index], depth - 1);
    // What is concluded from an undef here need not agree with its other uses.
    if (!operands[index] || is_undef_or_poison(operands[index])) return NULL;
  }
  Value *folded = fold_operation(&operation);
  if (folded || inst->opcode != OP_ICMP) return folded;
  return constant_of(value, compare_on_arrival(arrival, inst, operands));
}

// The successor that the block takes when it is entered from predecessor `index`, or -1.
static int64_t decided_successor(Simplifier *simplifier, const Block *block, uint32_t index) {
  const Inst *last = block->last;
  Arrival arrival = arrival_by(block, index);
  if (!arrival.guard_count && block->first->opcode != OP_PHI) return -1;
  const Value *value = value_on_arrival(&arrival, operand(last, 0), MAX_EVALUATION_DEPTH);
  if (!value || !type_is_tracked(value->type)) return -1;
  Range range = range_on_arrival(&arrival, value);
  if (!constant_range(value, &range) && range_is_full(range)) return -1;
  if (last->opcode == OP_BR) return range_span(range) ? -1 : range.low == 0;
  simplifier->thread_budget -= last->operand_count / 16;
  for (uint32_t at = 1; at < last->operand_count; at++)
    if (range_has(range, const_bits(operand(last, at)))) return range_span(range) ? -1 : (int64_t)at;
  return 0;
}

// What a copy would hold that costs something, or -1 if the block is too long to consider.
static int64_t copied_instructions(const Block *block) {
  int64_t count = 0, seen = 0;
  for (const Inst *inst = block->first; inst != block->last; inst = inst->next) {
    if (++seen > MAX_COPIED) return -1;
    bool only_decides = inst_is(inst, IS_PURE) && has_one_use(&inst->value) && inst->uses->user == block->last;
    count += inst->opcode != OP_PHI && !only_decides && !is_lifetime_marker(inst);
  }
  return count;
}

static void thread(Simplifier *simplifier, Block *block, const Edge *edges, uint32_t count, uint32_t way) {
  Block *copy = block_split_predecessors(block, edges, count), *target = successor(block, way);
  ValueMap map = {.arena = simplifier->scratch};
  value_map_set(&map, &block->value, &copy->value);
  FOR_EACH_PHI(phi, block) value_map_set(&map, &phi->value, phi_operand_along(phi, copy, 0));
  clone_instructions(block, copy->last, &map);
  uint32_t added = edge_redirect(copy, 0, target);
  FOR_EACH_PHI(phi, target) set_operand(phi, added, value_map_get(&map, phi_operand_along(phi, block, way)));
  copy->last->location = block->last->location;
  if (is_cycle_header(simplifier, target))
    copy->last->attachments =
        attachments_keep(function_arena(copy->function), block->last->attachments, MD_BIT(MD_LOOP));
  simplifier->thread_budget -= (int64_t)clone_repair_uses(&block, 1, &map);

  Value *tested = value_map_get(&map, operand(block->last, 0));
  if (is_defined_in(tested, copy)) erase_if_dead(tested);
  revisit(simplifier, copy);
  revisit(simplifier, target);
  simplifier->counters[EDGES_THREADED] += count;
}

// Threads the edges that are decided for one target.
static bool thread_one_group(Simplifier *simplifier, Block *block, int64_t instructions) {
  VECTOR(Edge) edges = {0};
  uint32_t way = 0;
  for (uint32_t index = 0; index < block->pred_count && simplifier->thread_budget > 0; index++) {
    Edge edge = block->preds[index];
    int64_t decided = edge_can_split(edge.block, edge.index) ? decided_successor(simplifier, block, index) : -1;
    if (decided < 0 || (edges.count && successor(block, (uint32_t)decided) != successor(block, way))) continue;
    way = (uint32_t)decided;
    PUSH(simplifier->scratch, &edges, edge);
  }
  if (!edges.count) return false;
  simplifier->thread_budget -= block->pred_count + instructions;
  if (edges.count == block->pred_count) {
    keep_successor(simplifier, block, way);
    simplifier->counters[BRANCHES_FOLDED]++;
    return true;
  }
  Threading threading = {block, successor(block, way), edges.count, instructions};
  Hook *hook = simplifier->options->should_thread;
  if (!hook || !block_can_be_copied(block) || !hook_ask(hook, simplifier->function, &threading)) return false;
  thread(simplifier, block, edges.items, edges.count, way);
  return true;
}

bool thread_edges(Simplifier *simplifier, Block *block) {
  if (block->pred_count == 1) {
    int64_t decided = decided_successor(simplifier, block, 0);
    if (decided < 0) return false;
    keep_successor(simplifier, block, (uint32_t)decided);
    simplifier->counters[BRANCHES_FOLDED]++;
    return true;
  }
  if (!block->pred_count || is_cycle_header(simplifier, block)) return false;
  int64_t instructions = copied_instructions(block);
  return instructions >= 0 && thread_one_group(simplifier, block, instructions);
}
