// A call becomes an invoke of the outer pad. An inner landing pad must now also stop what the outer one would, and a
// resume continues in the outer pad's code, just after its landingpad.
#include "transform/inline/inlined_unwinding.h"

#include "ir/builder.h"
#include "ir/constant.h"
#include "ir/effects.h"
#include "transform/cfg/edit.h"
#include "transform/cfg/redirect.h"

typedef struct Unwinding {
  const Inst *invoke; // Its second edge is the model for new ones.
  Block *pad;
  Block *handler; // The pad's code, once it has been split off.
} Unwinding;

// Puts `replacement`, which is detached, in the place of an instruction and after its debug records.
static void take_place(Inst *replacement, Inst *inst, Inst *before) {
  replacement->records = inst->records;
  inst->records = NULL;
  inst_insert(replacement, inst->block, before);
  inst_replace(inst, &replacement->value);
}

// LLVM lets no other intrinsic be invoked, and none of the others unwinds, whatever its declaration leaves unsaid.
static bool intrinsic_can_unwind(const Function *intrinsic) {
  static const char *const prefixes[] = {
      "llvm.coro.resume",
      "llvm.coro.destroy",
      "llvm.coro.await.suspend.",
      "llvm.wasm.throw",
      "llvm.wasm.rethrow",
      "llvm.experimental.patchpoint",
      "llvm.experimental.gc.statepoint",
  };
  for (size_t at = 0; at < COUNT_OF(prefixes); at++)
    if (text_starts_with(intrinsic->name, text_of(prefixes[at]))) return true;
  return false;
}

static bool can_unwind(const Inst *call) {
  const Value *callee = call_callee(call);
  if (callee->kind == VALUE_INLINE_ASM) {
    Text words = ((const InlineAsm *)callee)->spelling;
    words.length = (size_t)((const char *)memchr(words.bytes, '"', words.length) - words.bytes);
    return memmem(words.bytes, words.length, "unwind", strlen("unwind"));
  }
  const Function *target = as_function(callee);
  return inst_may_unwind(call) && (!target || !target->is_intrinsic || intrinsic_can_unwind(target));
}

static void call_to_invoke(const Unwinding *unwinding, Inst *call) {
  Block *block = call->block, *rest = block_split(call->next);
  Inst *invoke = inst_clone(block->function, call);
  invoke->opcode = OP_INVOKE;
  invoke->flags = 0;
  if (invoke->call->tail) call_edit_site(block->function, invoke)->tail = TAIL_NONE;
  inst_erase(block->last);
  take_place(invoke, call, NULL);
  edge_add(block, rest);
  uint32_t added = edge_add(block, unwinding->pad);
  phis_copy_operands(unwinding->pad, added, unwinding->invoke->block->succs[1].index);
}

static bool has_clause(const Inst *pad, const Value *clause) {
  for (uint32_t index = 0; index < pad->operand_count; index++)
    if (operand(pad, index) == clause) return true;
  return false;
}

static void extend_pad(Inst *inner, const Inst *outer) {
  uint32_t count = inner->operand_count;
  for (uint32_t index = 0; index < outer->operand_count; index++) count += !has_clause(inner, operand(outer, index));
  inner->traits |= outer->traits & TRAIT_CLEANUP;
  if (count == inner->operand_count) return;
  Inst *both = inst_create(function_of(inner), OP_LANDINGPAD, inner->type, count);
  both->traits = inner->traits;
  both->location = inner->location;
  for (count = 0; count < inner->operand_count; count++) set_operand(both, count, operand(inner, count));
  for (uint32_t index = 0; index < outer->operand_count; index++)
    if (!has_clause(inner, operand(outer, index))) set_operand(both, count++, operand(outer, index));
  take_place(both, inner, inner);
}

// The handler gets a phi for each of the pad's, and one for the landingpad.
static void split_off_handler(Unwinding *unwinding) {
  Inst *landing = block_first_non_phi(unwinding->pad);
  unwinding->handler = block_split(landing->next);
  for (Inst *inst = landing; inst; inst = inst->previous) {
    Inst *phi = phi_create(unwinding->handler, inst->type);
    replace_uses(&inst->value, &phi->value);
    set_operand(phi, 0, &inst->value);
  }
}

static void resume_in_handler(Unwinding *unwinding, Inst *resume) {
  if (!unwinding->handler) split_off_handler(unwinding);
  Block *block = resume->block;
  Value *exception = operand(resume, 0);
  Builder builder = builder_at_end(block);
  builder.location = resume->location;
  inst_erase(resume);
  build_br(&builder, unwinding->handler);
  FOR_EACH_PHI(phi, unwinding->handler) {
    const Inst *outer = as_op(operand(phi, 0), OP_PHI);
    set_operand(phi, block->succs[0].index, outer ? phi_operand_along(outer, unwinding->invoke->block, 1) : exception);
  }
}

void forward_unwinding(const Inst *invoke, Block *first, const Block *end) {
  Unwinding unwinding = {.invoke = invoke, .pad = successor(invoke->block, 1)};
  for (Block *block = first, *next; block != end; block = next) {
    next = block->next;
    if (block->last->opcode == OP_RESUME) resume_in_handler(&unwinding, block->last);
    // From the end, so that each split moves only what lies between two calls.
    for (Inst *inst = block->last, *previous; inst; inst = previous) {
      previous = inst->previous;
      if (inst->opcode == OP_CALL && can_unwind(inst)) call_to_invoke(&unwinding, inst);
      if (inst->opcode == OP_LANDINGPAD) extend_pad(inst, block_first_non_phi(unwinding.pad));
    }
  }
}
