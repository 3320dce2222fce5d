// What makes a call mean more than its callee's body does.
#include "ir/call.h"
#include "ir/module.h"
#include "transform/inline/compatibility.h"
#include "transform/inline/inline_call.h"

static const char *argument_obstacle(const Inst *call, const Function *callee) {
  const uint64_t special = ATTR_BIT(ATTR_IN_ALLOCA) | ATTR_BIT(ATTR_PREALLOCATED) | ATTR_BIT(ATTR_SWIFT_ERROR);
  for (uint32_t index = 0; index < function_argument_count(callee); index++) {
    const AttributeSet *declared = parameter_attributes(&callee->attributes, index);
    const AttributeSet *passed = parameter_attributes(&call->call->attributes, index);
    uint64_t present = (declared ? declared->present : 0) | (passed ? passed->present : 0);
    if (present & special) return "an argument is passed in a special place";
    if (!(present & ATTR_BIT(ATTR_BY_VALUE))) continue;
    const Attribute *by_value = attributes_find(declared, ATTR_BY_VALUE);
    if (!by_value || !by_value->type || !by_value->type->has_fixed_size ||
        operand(call, index)->type->address_space != module_of(&call->value)->layout.alloca_address_space)
      return "a byval argument cannot be copied to the stack";
  }
  return NULL;
}

const char *inline_quick_obstacle(const Inst *call) {
  const Function *caller = function_of(call), *callee = call_target(call);
  if (!callee) return "the call is indirect, or does not have its callee's type";
  if (!function_is_defined(callee)) return "the callee has no body";
  if (callee == caller) return "the callee is the caller";
  if (global_is_interposable(as_global(&callee->value))) return "the callee may be replaced when linking";
  if (call->opcode == OP_CALLBR || call->call->tail == TAIL_MUST) return "the call is a callbr or is musttail";
  if (call->call->bundle_count) return "the call has operand bundles";
  if (call->call->convention != callee->convention) return "the call has the wrong calling convention";
  if (function_has(callee, ATTR_NAKED) || function_has(callee, ATTR_PRESPLIT_COROUTINE) ||
      function_has(callee, ATTR_RETURNS_TWICE) || callee->prologue_data)
    return "the callee needs a frame of its own";
  if (function_awaits_hooks(callee)) return "the callee's entry and exit hooks are yet to be added";
  if (callee->personality && caller->personality && callee->personality != caller->personality)
    return "the functions have different personalities";
  if (callee->collector.length && !text_equal(callee->collector, caller->collector))
    return "the functions have different garbage collectors";
  if (!attributes_allow_inlining(caller, callee)) return "the functions have incompatible attributes";
  return argument_obstacle(call, callee);
}

static bool concerns_own_frame(const Function *intrinsic) {
  static const char *const prefixes[] = {
      "llvm.va_start",  "llvm.localescape",  "llvm.icall.branch.funnel",    "llvm.returnaddress",
      "llvm.sponentry", "llvm.frameaddress", "llvm.addressofreturnaddress", "llvm.experimental.deoptimize",
      "llvm.eh.sjlj.",  "llvm.eh.return",    "llvm.eh.unwind.init",         "llvm.experimental.guard",
      "llvm.eh.dwarf.", "llvm.coro.id",      "llvm.stackprotector",         "llvm.experimental.convergence.",
      "llvm.gcroot",    "llvm.seh.",         "llvm.swift.async.context",
  };
  for (size_t at = 0; at < COUNT_OF(prefixes); at++)
    if (text_starts_with(intrinsic->name, text_of(prefixes[at]))) return true;
  return false;
}

static bool depends_on_features(const Inst *call) {
  bool depends = type_is_vector(call->type) || type_is_aggregate(call->type);
  for (uint32_t index = 0; index < call_argument_count(call); index++)
    depends |= type_is_vector(operand(call, index)->type) || type_is_aggregate(operand(call, index)->type);
  return depends;
}

static const char *call_obstacle(const Inst *call, bool has_same_features) {
  const Function *target = as_function(call_callee(call));
  if (call->call->tail == TAIL_MUST) return "the callee has a musttail call";
  if (call_has(call, ATTR_RETURNS_TWICE)) return "the callee calls a function that returns twice";
  if (call_has(call, ATTR_NO_DUPLICATE)) return "the callee has a noduplicate call";
  if (target && target->is_intrinsic)
    return !target->intrinsic && concerns_own_frame(target) ? "the callee refers to its own frame" : NULL;
  return !has_same_features && depends_on_features(call) ? "the callee would pass vectors differently" : NULL;
}

// Only landing pads of one type can be chained; a funclet's type is a token.
static bool can_unwind_to(const Inst *inst, const Inst *invoke) {
  if (!inst_is(inst, IS_PAD) && inst->opcode != OP_RESUME) return true;
  const Inst *outer = block_first_non_phi(successor(invoke->block, 1));
  return outer->opcode == OP_LANDINGPAD &&
         outer->type == (inst->opcode == OP_RESUME ? operand(inst, 0)->type : inst->type);
}

const char *inline_obstacle(Inst *call) {
  const char *obstacle = inline_quick_obstacle(call);
  if (obstacle) return obstacle;
  const Function *callee = call_target(call);
  // It is valid there, with no values, but inlining puts code before the start of both entries.
  if (callee->entry->first->opcode == OP_PHI || function_of(call)->entry->first->opcode == OP_PHI)
    return "an entry block has a phi";
  bool has_same_features = have_same_features(function_of(call), callee);
  FOR_EACH_BLOCK(block, callee) {
    if (block->is_address_taken || block->last->opcode == OP_INDIRECTBR || block->last->opcode == OP_CALLBR)
      return "the callee has indirect branches";
    FOR_EACH_INST(inst, block) {
      if (inst_is(inst, IS_CALL) && (obstacle = call_obstacle(inst, has_same_features))) return obstacle;
      if (call->opcode == OP_INVOKE && !can_unwind_to(inst, call))
        return "the callee's exception pads cannot unwind to the caller's";
    }
  }
  return NULL;
}
