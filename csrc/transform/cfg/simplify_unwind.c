// Paths that are never taken: what follows undefined behaviour or a call that does not return, and unwinding that
// cannot happen or would do nothing.
#include "ir/constant.h"
#include "ir/effects.h"
#include "transform/cfg/edit.h"
#include "transform/cfg/simplifier.h"
#include "transform/dead_code.h"

enum { MAX_CLEANUP_BLOCKS = 6, MAX_CLEANUP_INSTRUCTIONS = 64 };

static bool is_invalid_address(const Function *function, const Value *pointer) {
  return is_undef_or_poison(pointer) ||
         (pointer->kind == VALUE_NULL && !null_is_valid(function, pointer->type->address_space));
}

static bool is_undefined(const Function *function, const Inst *inst) {
  if (inst->opcode == OP_STORE)
    return !inst_is_volatile(inst) && is_invalid_address(function, access_pointer(inst)) &&
           (!access_type(inst)->has_fixed_size || access_type(inst)->store_size);
  if (intrinsic_of(&inst->value) == INTRINSIC_ASSUME)
    return is_int(operand(inst, 0), 0) || is_undef_or_poison(operand(inst, 0));
  return is_invalid_address(function, call_callee(inst));
}

bool cut_at_dead_stop(Inst *inst) {
  bool never_returns = inst->opcode == OP_CALL && call_has(inst, ATTR_NO_RETURN) && inst->call->tail != TAIL_MUST;
  Inst *cut = is_undefined(function_of(inst), inst) ? inst : never_returns ? inst->next : NULL;
  if (!cut || cut->opcode == OP_UNREACHABLE) return false;
  truncate_at(cut);
  return true;
}

bool propagate_unreachable(Simplifier *simplifier, Block *block) {
  bool changed = false;
  for (Inst *inst; (inst = block->last->previous);) {
    if (inst_is(inst, IS_PAD) || inst_is_volatile(inst) || !inst_always_continues(inst)) break;
    if (inst->uses) break; // By code that is unreachable itself.
    inst_erase(inst);
    changed = true;
  }
  bool is_dead_pad = block->first->opcode == OP_LANDINGPAD && block->first->next == block->last;
  if (!is_dead_end(block) && !is_dead_pad) return changed;
  for (uint32_t index = block->pred_count; index-- > 0;) {
    Block *from = predecessor(block, index);
    if (ends_in_jump(from)) {
      truncate_at(from->last);
      changed = true;
    }
    revisit(simplifier, from);
  }
  return changed;
}

// The blocks that an exception passes, each entered by the given index in its `preds`.
typedef struct Path {
  Edge steps[MAX_CLEANUP_BLOCKS];
  uint32_t count;
} Path;

static const Value *resolve_phis(const Path *path, const Value *value) {
  for (uint32_t at = path->count; at-- > 0;) {
    const Inst *phi = as_op(value, OP_PHI);
    if (phi && phi->block == path->steps[at].block) value = operand(phi, path->steps[at].index);
  }
  return value;
}

// Whether `value` is the pad's result, or is put together again from its members.
static bool is_same_exception(const Path *path, const Value *value, const Inst *pad) {
  value = resolve_phis(path, value);
  if (value == &pad->value) return true;
  if (value->type != pad->type || pad->type->kind != TYPE_STRUCT) return false;
  for (uint64_t member = pad->type->count; member-- > 0;) {
    const Inst *insert = as_op(value, OP_INSERTVALUE);
    if (!insert || insert->operand_count != 3 || !is_int(operand(insert, 2), member)) return false;
    const Inst *extract = as_op(resolve_phis(path, operand(insert, 1)), OP_EXTRACTVALUE);
    if (!extract || extract->operand_count != 2 || !is_int(operand(extract, 1), member)) return false;
    if (resolve_phis(path, operand(extract, 0)) != &pad->value) return false;
    value = resolve_phis(path, operand(insert, 0));
  }
  return true;
}

// Whether unwinding along the invoke's second edge can only pass the exception on, or is undefined.
static bool unwinding_is_idle(Simplifier *simplifier, const Block *from) {
  Path path = {{from->succs[1]}, 1};
  const Inst *pad = block_first_non_phi(path.steps[0].block);
  if (pad->opcode != OP_LANDINGPAD) return false;
  const Inst *inst = pad->next;
  for (uint32_t seen = 0; seen < MAX_CLEANUP_INSTRUCTIONS; seen++) {
    if (inst->opcode == OP_UNREACHABLE) return true;
    if (inst->opcode == OP_RESUME) return !pad->operand_count && is_same_exception(&path, operand(inst, 0), pad);
    if (inst->opcode == OP_BR && inst->block->succ_count == 1) {
      Edge next = inst->block->succs[0];
      if (path.count == MAX_CLEANUP_BLOCKS || is_cycle_header(simplifier, next.block)) return false;
      path.steps[path.count++] = next;
      inst = block_first_non_phi(next.block);
    } else if (inst_is(inst, IS_PURE) || is_lifetime_marker(inst)) {
      inst = inst->next;
    } else {
      return false;
    }
  }
  return false;
}

// Windows' structured exceptions also catch faults, which a call that is "nounwind" may still raise.
static bool catches_faults(const Function *function) {
  if (module_of(&function->value)->has_asynchronous_exceptions) return true;
  const Global *personality = function->personality ? as_global(function->personality) : NULL;
  return !personality || text_equal(personality->name, TEXT("__C_specific_handler")) ||
         text_starts_with(personality->name, TEXT("_except_handler"));
}

// Such an invoke never unwinds. It tells the code generator which pad handles the faults of the code that follows.
static bool marks_fault_scope(const Inst *invoke) {
  const Function *target = call_target(invoke);
  return target && target->is_intrinsic && text_starts_with(target->name, TEXT("llvm.seh."));
}

bool simplify_invoke(Simplifier *simplifier, Block *block) {
  Inst *invoke = block->last;
  if (catches_faults(simplifier->function) || marks_fault_scope(invoke)) return false;
  if (!call_has(invoke, ATTR_NO_UNWIND) && !unwinding_is_idle(simplifier, block)) return false;
  revisit_successors(simplifier, block);
  Inst *call = invoke_to_call(invoke);
  if (call_has(call, ATTR_NO_RETURN))
    truncate_at(call->next);
  else
    erase_if_dead(&call->value);
  simplifier->counters[INVOKES_TO_CALLS]++;
  return true;
}
