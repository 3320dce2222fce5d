#include "ir/effects.h"

#include "ir/constant.h"
#include "ir/module.h"
#include "ir/operation.h"

static bool is_ordered(const Inst *access) { return inst_is_volatile(access) || access->ordering > ORDER_UNORDERED; }

static MemoryEffects inst_effects(const Inst *inst) {
  switch (inst->opcode) {
  case OP_LOAD: return is_ordered(inst) ? ANY_EFFECT : READS_ANY;
  case OP_STORE: return is_ordered(inst) ? ANY_EFFECT : WRITES_ANY;
  case OP_CALL:
  case OP_INVOKE:
  case OP_CALLBR: return call_effects(inst);
  case OP_FENCE:
  case OP_CMPXCHG:
  case OP_ATOMICRMW:
  case OP_VA_ARG:
  case OP_CATCHPAD:
  case OP_CATCHRET: return ANY_EFFECT;
  default: return 0;
  }
}

bool inst_may_read(const Inst *inst) { return inst_effects(inst) & READS_ANY; }

bool inst_may_write(const Inst *inst) { return inst_effects(inst) & WRITES_ANY; }

bool inst_may_unwind(const Inst *inst) {
  if (inst_is(inst, IS_CALL)) return !call_has(inst, ATTR_NO_UNWIND);
  return inst->opcode == OP_RESUME || inst->opcode == OP_CLEANUPRET || inst->opcode == OP_CATCHSWITCH;
}

bool inst_always_continues(const Inst *inst) {
  if (inst_is(inst, IS_CALL)) return call_has(inst, ATTR_WILL_RETURN) && call_has(inst, ATTR_NO_UNWIND);
  // A volatile access may trap into a handler that never comes back.
  return !inst_is_volatile(inst) && !inst_may_unwind(inst) && inst->opcode != OP_CATCHPAD && inst->opcode != OP_RET &&
         inst->opcode != OP_UNREACHABLE;
}

static bool call_is_removable(const Inst *call) {
  switch (intrinsic_of(&call->value)) {
  case INTRINSIC_STACK_SAVE:
  case INTRINSIC_LAUNDER_GROUP: return true;
  case INTRINSIC_LIFETIME_START:
  case INTRINSIC_LIFETIME_END: return is_undef_or_poison(lifetime_pointer(call));
  case INTRINSIC_ASSUME: return is_int(operand(call, 0), 1) && call->call->bundle_count == 0;
  default: return inst_always_continues(call) && !inst_may_write(call) && call->type->kind != TYPE_TOKEN;
  }
}

bool inst_is_removable(const Inst *inst) {
  switch (inst->opcode) {
  case OP_PHI:
  case OP_ALLOCA: return true;
  case OP_LOAD: return !is_ordered(inst);
  case OP_CALL: return call_is_removable(inst);
  default: return inst_is(inst, IS_PURE);
  }
}

static bool division_is_safe(const Inst *inst) {
  const Value *divisor = strip_splat(operand(inst, 1));
  const CompoundConstant *lanes = as_compound(divisor, VALUE_AGGREGATE);
  bool is_signed = inst->opcode == OP_SDIV || inst->opcode == OP_SREM;
  for (uint32_t i = 0; i < (lanes ? lanes->count : 1); i++) {
    const Value *lane = lanes ? lanes->parts[i] : divisor;
    if (lane->kind != VALUE_INT || is_int(lane, 0) || (is_signed && is_int(lane, -1))) return false;
  }
  return true;
}

// A callee's own promises cannot be dropped, and these make a wrong argument or result undefined behaviour.
static bool demands_value(const AttributeSet *set) { return set && (set->present & GUARDED_ATTRIBUTES); }

static bool call_is_speculatable(const Inst *call) {
  const Function *target = call_target(call);
  if (!target || call->call->bundle_count || call->call->tail == TAIL_MUST || call_effects(call) ||
      call_has(call, ATTR_CONVERGENT) || call_has(call, ATTR_STRICT_FP))
    return false;
  if (target->intrinsic == INTRINSIC_THREADLOCAL_ADDRESS && function_has(function_of(call), ATTR_PRESPLIT_COROUTINE))
    return false;
  if (target->intrinsic) return intrinsic_is(target->intrinsic, INTRINSIC_SPECULATABLE);
  for (uint32_t i = 0; i < target->attributes.parameter_count; i++)
    if (demands_value(target->attributes.parameters[i])) return false;
  return function_has(target, ATTR_SPECULATABLE) && !demands_value(target->attributes.result);
}

bool inst_is_speculatable(const Inst *inst) {
  if (inst->opcode == OP_CALL) return call_is_speculatable(inst);
  return inst_is(inst, IS_DIVISION) ? division_is_safe(inst) : inst_is(inst, IS_PURE);
}

static bool indexes_struct(const Inst *gep, uint32_t index) {
  if (index < 2) return false;
  const Type *type = gep->source_type;
  for (uint32_t i = 2; i < index; i++) type = gep_step(type, operand(gep, i));
  return type->kind == TYPE_STRUCT;
}

static bool call_operand_is_fixed(const Inst *call, uint32_t index) {
  const Function *callee = as_function(call_callee(call));
  if (call_callee(call)->kind == VALUE_INLINE_ASM) return !is_local(operand(call, index));
  if (index == call->operand_count - 1) return callee && callee->is_intrinsic;
  if (index >= call_argument_count(call) || is_lifetime_marker(call) ||
      call_argument_has(call, index, ATTR_IMMEDIATE) || call_argument_has(call, index, ATTR_IN_ALLOCA) ||
      call_argument_has(call, index, ATTR_PREALLOCATED))
    return true;
  // An unknown intrinsic may need a constant or a particular alloca without saying so.
  bool needs_original = callee && callee->is_intrinsic &&
                        (!callee->intrinsic || callee->intrinsic == INTRINSIC_THREADLOCAL_ADDRESS ||
                         callee->intrinsic == INTRINSIC_INIT_TRAMPOLINE);
  return needs_original && (is_constant(operand(call, index)) || operand(call, index)->opcode == OP_ALLOCA);
}

static bool is_swift_error(const Value *value) {
  const Argument *argument = as_argument(value);
  if (argument)
    return attributes_have(parameter_attributes(&argument->function->attributes, argument->index), ATTR_SWIFT_ERROR);
  return value->opcode == OP_ALLOCA && (as_inst(value)->traits & TRAIT_SWIFT_ERROR);
}

bool operand_is_fixed(const Inst *inst, uint32_t index) {
  const Value *value = operand(inst, index);
  if (value->type->kind <= TYPE_TOKEN || is_swift_error(value)) return true;
  if (inst_is(inst, IS_CALL)) return call_operand_is_fixed(inst, index);
  switch (inst->opcode) {
  case OP_SWITCH:
  case OP_EXTRACTVALUE: return index >= 1;
  case OP_INSERTVALUE:
  case OP_SHUFFLEVECTOR: return index >= 2;
  case OP_GEP: return indexes_struct(inst, index);
  case OP_ALLOCA: return is_constant(value);
  default: return inst_is(inst, IS_PAD);
  }
}

static bool takes_fast_math(const Type *type) {
  enum { STRUCTS_TAKE_FAST_MATH = 20 };
  if (type->kind == TYPE_STRUCT) {
    if (type->is_named || type->count == 0 || type->module->llvm_version < STRUCTS_TAKE_FAST_MATH) return false;
    for (uint32_t i = 1; i < type->count; i++)
      if (type->members[i] != type->members[0]) return false;
    return type_is_float(type->members[0]->scalar);
  }
  while (type->kind == TYPE_ARRAY) type = type->element;
  return type_is_float(type->scalar);
}

Flags inst_allowed_flags(const Inst *inst) {
  bool depends_on_type = inst->opcode == OP_PHI || inst->opcode == OP_SELECT || inst->opcode == OP_CALL;
  if (depends_on_type && !takes_fast_math(inst->type)) return 0;
  return opcode_flags_in(inst->opcode, inst->type->module->llvm_version);
}
