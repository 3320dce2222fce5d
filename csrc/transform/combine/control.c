// Terminators, and the code that a decided branch or undefined behaviour leaves dead. Dead code is emptied at once,
// but its edges go only when the worklist is empty, so that the dominators are computed again once and not each time.

#include "ir/dominators.h"
#include "ir/effects.h"
#include "transform/cfg/edit.h"
#include "transform/combine/transforms.h"

typedef enum Fate { FATE_OPEN, FATE_ONE_EDGE, FATE_NO_EDGE } Fate;

typedef struct BlockState {
  Fate fate;
  uint32_t kept_edge;
  uint32_t live_entries; // Edges in that are neither dead nor back edges, once `has_lost_edge`.
  bool has_lost_edge;
} BlockState;

typedef struct DeadEdges {
  BlockState *states;
  BlockVector decided;   // Their fate is known.
  BlockVector entered;   // They lost an edge in.
  BlockVector unreached; // They lost all, and are yet to be emptied.
} DeadEdges;

static DeadEdges *dead_edges_of(Combiner *combiner) {
  if (!combiner->dead_edges) {
    combiner->dead_edges = NEW(combiner->scratch, DeadEdges);
    combiner->dead_edges->states = NEW_ARRAY(combiner->scratch, BlockState, combiner->function->block_id_limit);
  }
  return combiner->dead_edges;
}

static bool is_decided(const Combiner *combiner, const Block *block) {
  return combiner->dead_edges && combiner->dead_edges->states[block->id].fate != FATE_OPEN;
}

static void kill_edge(Combiner *combiner, Block *from, uint32_t index) {
  DeadEdges *dead = combiner->dead_edges;
  Edge edge = from->succs[index];
  BlockState *state = &dead->states[edge.block->id];
  FOR_EACH_PHI(phi, edge.block)
    combine_queue(combiner, combine_set_operand(combiner, phi, edge.index, phi->type->poison));
  if (!state->has_lost_edge) {
    state->has_lost_edge = true;
    for (uint32_t at = 0; at < edge.block->pred_count; at++)
      state->live_entries += !block_dominates(edge.block, predecessor(edge.block, at));
    PUSH(combiner->scratch, &dead->entered, edge.block);
  }
  if (!block_dominates(edge.block, from) && --state->live_entries == 0)
    PUSH(combiner->scratch, &dead->unreached, edge.block);
}

static void decide(Combiner *combiner, Block *block, Fate fate, uint32_t kept_edge) {
  DeadEdges *dead = dead_edges_of(combiner);
  BlockState *state = &dead->states[block->id];
  if (state->fate == FATE_NO_EDGE) return;
  if (state->fate == FATE_OPEN) PUSH(combiner->scratch, &dead->decided, block);
  for (uint32_t index = 0; index < block->succ_count; index++) {
    bool was_live = state->fate == FATE_OPEN || index == state->kept_edge;
    if (was_live && (fate == FATE_NO_EDGE || index != kept_edge)) kill_edge(combiner, block, index);
  }
  state->fate = fate;
  state->kept_edge = kept_edge;
}

// Pads and tokens are part of the function's structure, and go with their blocks.
static void empty_from(Combiner *combiner, Inst *first) {
  Block *block = first->block;
  Inst *kept = first->previous;
  for (Inst *inst = block->last, *previous; inst != kept; inst = previous) {
    previous = inst->previous;
    if (inst_is(inst, IS_PAD) || inst->type->kind == TYPE_TOKEN) continue;
    if (inst != block->last)
      combine_erase(combiner, inst);
    else if (inst->uses)
      combine_replace_uses(combiner, inst, inst->type->poison);
  }
  decide(combiner, block, FATE_NO_EDGE, 0);
}

static void empty_unreached_blocks(Combiner *combiner) {
  while (combiner->dead_edges->unreached.count) empty_from(combiner, POP(&combiner->dead_edges->unreached)->first);
}

Value *combine_undefined(Combiner *combiner, Inst *inst) {
  bool is_known = combiner->dead_edges && combiner->dead_edges->states[inst->block->id].fate == FATE_NO_EDGE;
  if (is_known && (inst == inst->block->last || inst->type->kind == TYPE_TOKEN)) return NULL;
  empty_from(combiner, inst);
  empty_unreached_blocks(combiner);
  return &inst->value;
}

static Value *take_edge(Combiner *combiner, Inst *terminator, uint32_t index) {
  decide(combiner, terminator->block, FATE_ONE_EDGE, index);
  empty_unreached_blocks(combiner);
  return &terminator->value;
}

Value *combine_without_unwinding(Combiner *combiner, Inst *invoke) {
  return is_decided(combiner, invoke->block) ? NULL : take_edge(combiner, invoke, 0);
}

static void queue_operands(Combiner *combiner, const Inst *inst) {
  for (uint32_t index = 0; index < inst->operand_count; index++) combine_queue(combiner, operand(inst, index));
}

void combine_remove_dead_edges(Combiner *combiner) {
  DeadEdges *dead = combiner->dead_edges;
  combiner->dead_edges = NULL;
  for (uint32_t index = 0; index < dead->decided.count; index++) {
    Block *block = dead->decided.items[index];
    const BlockState *state = &dead->states[block->id];
    queue_operands(combiner, block->last);
    if (state->fate == FATE_ONE_EDGE && block->last->opcode == OP_INVOKE)
      combine_queue(combiner, &invoke_to_call(block->last)->value);
    else if (state->fate == FATE_ONE_EDGE)
      terminator_keep_edge(block, state->kept_edge);
    else if (!inst_is(block->last, IS_PAD))
      truncate_at(block->last);
    combine_queue(combiner, &block->last->value);
  }
  remove_unreachable_blocks(combiner->function);
  for (uint32_t index = 0; index < dead->entered.count; index++) {
    Block *block = dead->entered.items[index];
    if (!block->function) continue;
    // With fewer ways in, more branches dominate it.
    for (Inst *inst = block->last; inst; inst = inst->previous) combine_queue(combiner, &inst->value);
  }
}

// Of a predicate and its inverse, branches use one, so that equal tests look alike.
static bool is_second_choice(Predicate predicate) {
  return predicate == ICMP_NE || predicate == ICMP_ULE || predicate == ICMP_UGE || predicate == ICMP_SLE ||
         predicate == ICMP_SGE;
}

Value *combine_branch(Combiner *combiner, Inst *branch) {
  if (!branch->operand_count || is_decided(combiner, branch->block)) return NULL;
  Value *condition = operand(branch, 0);
  if (is_undef_or_poison(condition)) return combine_undefined(combiner, branch);
  if (condition->kind == VALUE_INT) return take_edge(combiner, branch, const_bits(condition) ? 0 : 1);
  // A decided branch must have a constant condition, or its sides could still be exchanged.
  if (successor(branch->block, 0) == successor(branch->block, 1))
    return combine_set_operand(combiner, branch, 0, combiner->module->bools[1]);
  Inst *compare = has_one_use(condition) && opcode_is(condition->opcode, IS_COMPARE) ? as_inst(condition) : NULL;
  if (compare && is_second_choice(compare->predicate)) {
    combine_exchange_sides(combiner, branch);
    compare->predicate = predicate_inverted(compare->predicate);
    drop_watchers(condition);
    return &branch->value;
  }
  if (!compare && combine_inverted_condition(combiner, branch)) return &branch->value;
  Truth truth = has_one_use(condition) ? TRUTH_UNKNOWN : condition_at(condition, branch);
  return truth ? combine_set_operand(combiner, branch, 0, combiner->module->bools[truth == TRUTH_TRUE]) : NULL;
}

// The x for which `step` gives `result`, where `step` is one-to-one.
static bool undo_step(const Inst *step, uint128 result, uint128 *source) {
  uint32_t width = type_width(step->type), source_width = type_width(operand(step, 0)->type);
  uint128 constant;
  *source = result & low_bits(source_width);
  if (step->opcode == OP_ZEXT) return *source == result;
  if (step->opcode == OP_SEXT) return sign_extend(*source, source_width) == sign_extend(result, width);
  if (!inst_is(step, IS_BINARY) || !match_int(operand(step, step->opcode != OP_SUB), &constant)) return false;
  switch (step->opcode) {
  case OP_ADD: *source = result - constant; return true;
  case OP_SUB: *source = constant - result; return true;
  case OP_XOR: *source = result ^ constant; return true;
  case OP_SHL:
    if (constant >= width || !(step->flags & FLAGS_WRAP)) return false;
    *source = step->flags & FLAG_NUW ? result >> constant : (uint128)(sign_extend(result, width) >> constant);
    return trailing_zeros(result, width) >= constant;
  default: return false;
  }
}

// A switch on a phi of zeros and ones is a switch on a boolean.
static Value *narrow_to_boolean(Combiner *combiner, Inst *inst) {
  Value *subject = operand(inst, 0);
  if (!as_single_use(subject, OP_PHI) || type_is_bool(subject->type) || inst->operand_count > 3) return NULL;
  for (uint32_t index = 0; index < inst->operand_count; index++)
    if (known_possible(known_bits(operand(inst, index), inst)) > 1) return NULL;
  for (uint32_t index = 0; index < inst->operand_count; index++)
    set_operand(inst, index,
                build_cast(&combiner->builder, OP_TRUNC, operand(inst, index), combiner->module->bool_type));
  return &inst->value;
}

Value *combine_switch(Combiner *combiner, Inst *inst) {
  Value *subject = operand(inst, 0);
  if (is_decided(combiner, inst->block) || !is_tracked_int(subject->type)) return NULL;
  if (is_undef_or_poison(subject)) return combine_undefined(combiner, inst);
  if (subject->kind == VALUE_INT || inst->operand_count == 1) {
    uint32_t index = inst->operand_count - 1;
    while (index && operand(inst, index) != subject) index--;
    return take_edge(combiner, inst, index);
  }
  const Inst *step = as_inst(subject);
  uint128 source;
  if (!step || !inst_is(step, IS_BINARY | IS_CAST)) return narrow_to_boolean(combiner, inst);
  for (uint32_t index = 1; index < inst->operand_count; index++)
    if (!undo_step(step, const_bits(operand(inst, index)), &source)) return NULL;
  Value *inner = operand(step, step->opcode == OP_SUB);
  for (uint32_t index = 1; index < inst->operand_count; index++) {
    undo_step(step, const_bits(operand(inst, index)), &source);
    set_operand(inst, index, const_int(inner->type, source));
  }
  return combine_set_operand(combiner, inst, 0, inner);
}

// What is sure to run into "unreachable" never runs.
Value *combine_unreachable(Combiner *combiner, Inst *inst) {
  Value *result = NULL;
  for (Inst *last; (last = inst->previous) && !inst_is(last, IS_PAD) && last->type->kind != TYPE_TOKEN;) {
    if (inst_is_volatile(last) || !inst_always_continues(last)) break;
    combine_erase(combiner, last);
    result = &inst->value;
  }
  return result;
}

Value *combine_return(Combiner *combiner, Inst *inst) {
  Value *value = inst->operand_count ? operand(inst, 0) : NULL;
  if (!value || !is_local(value) || (value->opcode == OP_CALL && as_inst(value)->call->tail == TAIL_MUST)) return NULL;
  if (combine_promised_operand(combiner, inst, 0, combiner->function->attributes.result)) return &inst->value;
  // A value that a branch or an assume has tested may be known here, though not where it is computed.
  if (has_one_use(value) || !is_tracked_int(value->type)) return NULL;
  KnownBits known = known_bits(value, inst);
  return known_is_constant(known) ? combine_set_operand(combiner, inst, 0, const_int(value->type, known.one)) : NULL;
}
