// A breadth-first walk reaches each block after its dominators, so an operand is always seen before its users.
#include "transform/inline/cost.h"

#include "analysis/pointer.h"
#include "ir/call.h"
#include "ir/constant.h"
#include "transform/cfg/foresee.h"
#include "transform/cfg/redirect.h"

enum { FREE_PER_COSTLY = 8 };

typedef struct Walk {
  const Function *callee;
  Arena *arena;
  ValueMap known; // From a local to its constant, or to the caller's alloca that it points into.
  Map reached;
  BlockVector blocks;
  InlineCost cost;
} Walk;

static bool is_on_callers_stack(const Walk *walk, const Value *pointer) {
  const Value *known = value_map_find(&walk->known, pointer);
  return known && known->opcode == OP_ALLOCA;
}

static bool has_constant_indices(const Walk *walk, const Inst *gep) {
  for (uint32_t index = 1; index < gep->operand_count; index++)
    if (!foreseen_constant(&walk->known, operand(gep, index))) return false;
  return true;
}

static bool is_free_call(const Inst *call) {
  switch (intrinsic_of(&call->value)) {
  case INTRINSIC_LIFETIME_START:
  case INTRINSIC_LIFETIME_END:
  case INTRINSIC_ASSUME:
  case INTRINSIC_SCOPE_DECLARATION:
  case INTRINSIC_EXPECT:
  case INTRINSIC_IS_CONSTANT:
  case INTRINSIC_OBJECTSIZE: return true;
  default: return false;
  }
}

static void count_call(Walk *walk, const Inst *call) {
  if (is_free_call(call)) return;
  const Function *target = as_function(call_callee(call));
  walk->cost.instructions++;
  if (target && target->is_intrinsic) return;
  walk->cost.instructions += call_argument_count(call);
  walk->cost.calls++;
  walk->cost.is_recursive |= target == walk->callee;
}

static void count_alloca(Walk *walk, const Inst *alloca) {
  uint64_t size;
  if (alloca_is_static(alloca) && alloca_size(alloca, &size))
    walk->cost.stack_bytes = MIN(walk->cost.stack_bytes + (int64_t)size, INT64_MAX / 2);
  else
    walk->cost.has_dynamic_allocas = true;
}

static void count(Walk *walk, const Inst *inst) {
  Value *constant = walk->known.copies.count ? foreseen_result(&walk->known, inst) : NULL;
  if (constant) {
    value_map_set(&walk->known, &inst->value, constant);
    return;
  }
  switch (inst->opcode) {
  case OP_PHI:
  case OP_BITCAST:
  case OP_TRUNC:
  case OP_PTRTOINT:
  case OP_INTTOPTR:
  case OP_FREEZE:
  case OP_EXTRACTVALUE:
  case OP_INSERTVALUE:
  case OP_RET:
  case OP_UNREACHABLE: break;
  case OP_ALLOCA: count_alloca(walk, inst); break;
  case OP_CALL:
  case OP_INVOKE: count_call(walk, inst); break;
  case OP_BR:
  case OP_SWITCH:
    if (inst->operand_count && !foreseen_constant(&walk->known, operand(inst, 0)))
      walk->cost.instructions += inst->operand_count;
    break;
  case OP_GEP:
    if (!has_constant_indices(walk, inst))
      walk->cost.instructions++;
    else if (is_on_callers_stack(walk, operand(inst, 0)))
      value_map_set(&walk->known, &inst->value, value_map_get(&walk->known, operand(inst, 0)));
    break;
  default:
    walk->cost.instructions++;
    if (inst->opcode == OP_LOAD || inst->opcode == OP_STORE)
      walk->cost.stack_accesses += is_on_callers_stack(walk, access_pointer(inst));
  }
}

static void reach(Walk *walk, Block *block) {
  void **slot = block->pred_count > 1 ? map_slot(walk->arena, &walk->reached, block->id) : NULL;
  if (slot && *slot) return;
  if (slot) *slot = block;
  PUSH(walk->arena, &walk->blocks, block);
}

static void reach_successors(Walk *walk, const Block *block) {
  const Inst *last = block->last;
  bool is_conditional = (last->opcode == OP_BR || last->opcode == OP_SWITCH) && last->operand_count;
  const Value *tested = is_conditional ? foreseen_constant(&walk->known, operand(last, 0)) : NULL;
  if (tested && tested->kind == VALUE_INT) {
    reach(walk, successor(block, successor_for_constant(last, tested)));
    return;
  }
  for (uint32_t index = 0; index < block->succ_count; index++) reach(walk, successor(block, index));
}

InlineCost inline_cost(const Inst *call, int64_t limit, Arena *arena) {
  ArenaMark mark = arena_mark(arena);
  Walk walk = {.callee = call_target(call), .arena = arena, .known = {.arena = arena}};
  for (uint32_t index = 0; index < function_argument_count(walk.callee); index++) {
    Value *argument = operand(call, index);
    if (!is_constant(argument) && type_is_pointer(argument->type)) argument = pointer_strip_offset(argument).base;
    if (is_constant(argument) || argument->opcode == OP_ALLOCA)
      value_map_set(&walk.known, &walk.callee->arguments[index].value, argument);
  }
  reach(&walk, walk.callee->entry);
  for (int64_t seen = 0; walk.cost.blocks < walk.blocks.count && walk.cost.instructions <= limit; walk.cost.blocks++) {
    const Block *block = walk.blocks.items[walk.cost.blocks];
    for (const Inst *inst = block->first; inst && walk.cost.instructions <= limit; inst = inst->next) {
      count(&walk, inst);
      // Even what costs nothing must be copied, so the estimate keeps up with the callee's size.
      walk.cost.instructions = MAX(walk.cost.instructions, seen / FREE_PER_COSTLY);
      seen++;
    }
    if (walk.cost.instructions <= limit) reach_successors(&walk, block);
  }
  arena_release(arena, mark);
  return walk.cost;
}
