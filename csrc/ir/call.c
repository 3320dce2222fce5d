#include "ir/call.h"

#include "ir/constant.h"

static Intrinsic intrinsic_called(const Function *target) { return target ? target->intrinsic : INTRINSIC_NONE; }

static bool is_volatile_transfer(const Inst *call, Intrinsic intrinsic) {
  return (intrinsic_copies_memory(intrinsic) || intrinsic_sets_memory(intrinsic)) &&
         !is_zero(operand(call, MEM_VOLATILE));
}

// LLVM adds an intrinsic's attributes itself, so a declaration need not state them.
static bool intrinsic_implies(const Inst *call, Intrinsic intrinsic, AttributeKind kind) {
  switch (kind) {
  case ATTR_NO_UNWIND:
  case ATTR_NO_FREE: return true;
  case ATTR_WILL_RETURN:
  case ATTR_NO_SYNC: return !is_volatile_transfer(call, intrinsic);
  case ATTR_SPECULATABLE: return intrinsic_is(intrinsic, INTRINSIC_SPECULATABLE);
  default: return false;
  }
}

static bool may_be_c_convention(uint16_t convention) {
  enum { C_CONVENTION = 0, ARM_APCS = 66, ARM_AAPCS_VFP = 68 };
  return convention == C_CONVENTION || (convention >= ARM_APCS && convention <= ARM_AAPCS_VFP);
}

bool call_breaks_convention(const Inst *call, const Function *callee) {
  uint16_t own = call->call->convention;
  return own != callee->convention && function_is_defined(callee) &&
         !(may_be_c_convention(own) && may_be_c_convention(callee->convention));
}

bool call_has(const Inst *call, AttributeKind kind) {
  if (attributes_have(call->call->attributes.function, kind)) return true;
  const Function *target = call_target(call);
  return target &&
         (function_has(target, kind) || (target->intrinsic && intrinsic_implies(call, target->intrinsic, kind)));
}

static const AttributeList *callee_attributes(const Inst *call) {
  static const AttributeList none = {0};
  const Function *target = call_target(call);
  return target ? &target->attributes : &none;
}

bool call_result_has(const Inst *call, AttributeKind kind) {
  return attributes_have(call->call->attributes.result, kind) || attributes_have(callee_attributes(call)->result, kind);
}

bool call_argument_has(const Inst *call, uint32_t index, AttributeKind kind) {
  if (attributes_have(parameter_attributes(&call->call->attributes, index), kind) ||
      attributes_have(parameter_attributes(callee_attributes(call), index), kind))
    return true;
  const Function *target = call_target(call);
  Intrinsic intrinsic = intrinsic_called(target);
  switch (kind) {
  case ATTR_NO_CAPTURE: return intrinsic_is(intrinsic, INTRINSIC_NO_CAPTURE) && index < call_argument_count(call);
  case ATTR_READ_ONLY: return intrinsic_copies_memory(intrinsic) && index == MEM_SOURCE;
  case ATTR_WRITE_ONLY:
    return (intrinsic_copies_memory(intrinsic) || intrinsic_sets_memory(intrinsic)) && index == MEM_DESTINATION;
  case ATTR_IMMEDIATE: return intrinsic && intrinsic_takes_immediate(target, index);
  default: return false;
  }
}

uint64_t call_result_number(const Inst *call, AttributeKind kind) {
  uint64_t own = attributes_number(call->call->attributes.result, kind);
  uint64_t declared = attributes_number(callee_attributes(call)->result, kind);
  return MAX(own, declared);
}

uint64_t call_argument_number(const Inst *call, uint32_t index, AttributeKind kind) {
  uint64_t own = attributes_number(parameter_attributes(&call->call->attributes, index), kind);
  uint64_t declared = attributes_number(parameter_attributes(callee_attributes(call), index), kind);
  return MAX(own, declared);
}

static bool bundles_may_touch_memory(const CallSite *site) {
  static const char *const harmless[] = {"\"funclet\"", "\"ptrauth\"", "\"kcfi\"", "\"convergencectrl\""};
  for (uint32_t i = 0; i < site->bundle_count; i++) {
    size_t at = 0;
    while (at < COUNT_OF(harmless) && !text_equal(site->bundles[i].tag, text_of(harmless[at]))) at++;
    if (at == COUNT_OF(harmless)) return true;
  }
  return false;
}

static MemoryEffects allowed_by(const AttributeSet *set) { return set ? set->memory : ANY_EFFECT; }

static bool has_effects_of_its_own(const Value *callee) {
  return callee->kind == VALUE_INLINE_ASM &&
         text_starts_with(((const InlineAsm *)callee)->spelling, TEXT("asm sideeffect"));
}

MemoryEffects call_effects(const Inst *call) {
  const CallSite *site = call->call;
  const Function *target = call_target(call);
  Intrinsic intrinsic = intrinsic_called(target);
  if (site->bundle_count && intrinsic != INTRINSIC_ASSUME && bundles_may_touch_memory(site)) return ANY_EFFECT;
  if (intrinsic)
    return is_volatile_transfer(call, intrinsic) ? ANY_EFFECT : intrinsic_table[intrinsic].traits & ANY_EFFECT;
  if (has_effects_of_its_own(call_callee(call))) return ANY_EFFECT;
  MemoryEffects effects = allowed_by(site->attributes.function) & allowed_by(callee_attributes(call)->function);
  for (uint32_t i = 0; !(effects & READS_ARGUMENTS) && i < site->argument_count; i++)
    if (type_is_pointer(operand(call, i)->type) && call_argument_has(call, i, ATTR_BY_VALUE))
      effects |= READS_ARGUMENTS;
  return effects;
}

bool call_resists_merging(const Inst *call) {
  const Function *target = call_target(call);
  bool has_unknown_metadata = call->attachments && (call->attachments->present & MD_BIT(MD_OTHER));
  return call_has(call, ATTR_NO_MERGE) ||
         (has_unknown_metadata && target && target->is_intrinsic && !target->intrinsic);
}

CallSite *call_edit_site(Function *function, Inst *call) {
  CallSite *site = arena_copy(function_arena(function), call->call, sizeof *site);
  call->call = site;
  return site;
}

AttributeList attribute_list_with(Arena *arena, AttributeList list, uint32_t index, const AttributeSet *set) {
  uint32_t count = MAX(list.parameter_count, index + 1);
  const AttributeSet **parameters = UNSET_ARRAY(arena, const AttributeSet *, count);
  for (uint32_t i = 0; i < count; i++) parameters[i] = i == index ? set : parameter_attributes(&list, i);
  list.parameters = parameters;
  list.parameter_count = count;
  return list;
}

void call_set_argument_attributes(Function *function, Inst *call, uint32_t index, const AttributeSet *set) {
  if (parameter_attributes(&call->call->attributes, index) == set) return;
  AttributeList list = attribute_list_with(function_arena(function), call->call->attributes, index, set);
  call_edit_site(function, call)->attributes = list;
}
