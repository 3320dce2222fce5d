// The checks that concern one instruction alone. Declared in verify.h.
#include "ir/constant.h"
#include "ir/effects.h"
#include "ir/module.h"
#include "ir/operation.h"
#include "ir/verify_private.h"

static bool expect_type(const Inst *inst, uint32_t index, const Type *type, Problem *problem) {
  const Type *found = operand(inst, index)->type;
  return found == type || refuse_operand(problem, inst, index, "expected a value of type %.*s, but found %.*s",
                                         TEXT_ARGS(type->spelling), TEXT_ARGS(found->spelling));
}

static bool expect_kind(const Inst *inst, uint32_t index, TypeKind kind, const char *wanted, Problem *problem) {
  const Type *found = operand(inst, index)->type;
  return found->kind == kind ||
         refuse_operand(problem, inst, index, "expected %s, but found %.*s", wanted, TEXT_ARGS(found->spelling));
}

static bool expect_pointer(const Inst *inst, uint32_t index, Problem *problem) {
  return expect_kind(inst, index, TYPE_POINTER, "a pointer", problem);
}

static bool expect(bool condition, const Inst *inst, const char *message, Problem *problem) {
  return condition || refuse(problem, inst, "%s", message);
}

static bool expect_count(const Inst *inst, uint32_t count, Problem *problem) {
  return expect(inst->operand_count == count, inst, "wrong number of operands", problem);
}

static bool verify_pure(const Function *function, const Inst *inst, Problem *problem) {
  Value *few[8];
  Arena *scratch = function_scratch(function);
  ArenaMark mark = arena_mark(scratch);
  Value **operands = inst->operand_count <= COUNT_OF(few) ? few : UNSET_ARRAY(scratch, Value *, inst->operand_count);
  Operation operation = operation_of(inst, operands);
  const char *message = NULL;
  const Type *type = operation_type(&operation, &message);
  if (operands != few) arena_release(scratch, mark);
  if (!type) return refuse(problem, inst, "invalid %s: %s", opcode_table[inst->opcode].spelling, message);
  return type == inst->type || refuse(problem, inst, "the result must have type %.*s", TEXT_ARGS(type->spelling));
}

static bool verify_atomic_type(const Inst *inst, const Type *type, Problem *problem) {
  bool is_valid = type_is_single_value(type) && !type->is_scalable && type->bits >= 8 && is_power_of_two(type->bits);
  return is_valid || refuse(problem, inst, "%.*s cannot be accessed atomically", TEXT_ARGS(type->spelling));
}

static bool verify_access(const Inst *inst, Problem *problem) {
  bool is_load = inst->opcode == OP_LOAD;
  if (!expect_count(inst, is_load ? 1 : 2, problem) || !expect_pointer(inst, access_pointer_index(inst), problem))
    return false;
  const Type *type = access_type(inst);
  if (!type->is_sized)
    return refuse(problem, inst, "%.*s has no size, so it cannot be in memory", TEXT_ARGS(type->spelling));
  if (inst->ordering == ORDER_NOT_ATOMIC)
    return expect(!inst->sync_scope, inst, "only an atomic access has a syncscope", problem);
  if (inst->ordering == ORDER_ACQ_REL || inst->ordering == (is_load ? ORDER_RELEASE : ORDER_ACQUIRE))
    return refuse(problem, inst, "a %s cannot be %s", opcode_table[inst->opcode].spelling,
                  ordering_spellings[inst->ordering]);
  return verify_atomic_type(inst, type, problem);
}

static bool verify_cmpxchg(const Inst *inst, Problem *problem) {
  if (!expect_count(inst, 3, problem) || !expect_pointer(inst, 0, problem)) return false;
  const Type *type = access_type(inst), *result = inst->type;
  Ordering failure = inst->failure_ordering;
  return expect_type(inst, 2, type, problem) && verify_atomic_type(inst, type, problem) &&
         expect(type_is_int(type) || type_is_pointer(type), inst, "a cmpxchg takes integers or pointers", problem) &&
         expect(inst->ordering >= ORDER_MONOTONIC && failure >= ORDER_MONOTONIC && failure != ORDER_RELEASE &&
                    failure != ORDER_ACQ_REL,
                inst, "invalid ordering for a cmpxchg", problem) &&
         expect(result->kind == TYPE_STRUCT && result->count == 2 && result->members[0] == type &&
                    type_is_bool(result->members[1]),
                inst, "a cmpxchg gives the old value and an i1", problem);
}

static bool verify_atomicrmw(const Inst *inst, Problem *problem) {
  if (!expect_count(inst, 2, problem) || !expect_pointer(inst, 0, problem)) return false;
  const Type *type = inst->type;
  bool suits = inst->rmw == RMW_XCHG   ? !type_is_vector(type)
               : inst->rmw >= RMW_FADD ? type_is_float(type->scalar)
                                       : type_is_int(type);
  if (!suits)
    return refuse(problem, inst, "atomicrmw %s cannot take %.*s", rmw_spellings[inst->rmw], TEXT_ARGS(type->spelling));
  return expect_type(inst, 1, type, problem) && verify_atomic_type(inst, type, problem) &&
         expect(inst->ordering >= ORDER_MONOTONIC, inst, "an atomicrmw must be at least monotonic", problem);
}

static bool verify_intrinsic_call(const Inst *inst, const Function *callee, Problem *problem) {
  if (callee->intrinsic && callee->value_type != inst->call->signature)
    return refuse(problem, inst, "%.*s must be called with its own type", TEXT_ARGS(callee->spelling));
  if (callee->intrinsic && inst->opcode != OP_CALL && callee->intrinsic != INTRINSIC_DO_NOTHING)
    return refuse(problem, inst, "%.*s can only be used in a plain call", TEXT_ARGS(callee->spelling));
  for (uint32_t i = 0; callee->intrinsic && i < call_argument_count(inst); i++)
    if (operand(inst, i)->kind != VALUE_INT && type_is_int(operand(inst, i)->type) &&
        intrinsic_takes_immediate(callee, i))
      return refuse_operand(problem, inst, i, "this argument of %.*s must be a constant", TEXT_ARGS(callee->spelling));
  return true;
}

static bool verify_call(const Inst *inst, Problem *problem) {
  const CallSite *site = inst->call;
  const Type *signature = site->signature;
  if (site->argument_count < signature->count || (site->argument_count > signature->count && !signature->is_vararg))
    return refuse(problem, inst, "expected %s%u arguments, but found %u", signature->is_vararg ? "at least " : "",
                  (uint32_t)signature->count, site->argument_count);
  if (!expect(inst->operand_count > site->argument_count && inst->type == signature->element, inst,
              "the call does not match its type", problem) ||
      !expect_pointer(inst, inst->operand_count - 1, problem))
    return false;
  // Any value may be wrapped as metadata.
  for (uint32_t i = 0; i < signature->count; i++)
    if (signature->members[i]->kind != TYPE_METADATA && !expect_type(inst, i, signature->members[i], problem))
      return false;
  const Function *callee = as_function(call_callee(inst));
  return !callee || !callee->is_intrinsic || verify_intrinsic_call(inst, callee, problem);
}

static bool verify_ret(const Function *function, const Inst *inst, Problem *problem) {
  const Type *result = function->value_type->element;
  if (inst->operand_count != !type_is_void(result) || (inst->operand_count && operand(inst, 0)->type != result))
    return refuse(problem, inst, "the function returns %.*s", TEXT_ARGS(result->spelling));
  return true;
}

static bool verify_switch(const Function *function, const Inst *inst, Problem *problem) {
  if (!expect_kind(inst, 0, TYPE_INT, "an integer", problem)) return false;
  Arena *scratch = function_scratch(function);
  ArenaMark mark = arena_mark(scratch);
  Map seen = {0};
  bool is_valid = true;
  for (uint32_t i = 1; is_valid && i < inst->operand_count; i++) {
    Value *value = operand(inst, i);
    void **slot = map_slot(scratch, &seen, (uintptr_t)value);
    if (value->type != operand(inst, 0)->type || (value->kind != VALUE_INT && value->kind != VALUE_SPELLED))
      is_valid = refuse_operand(problem, inst, i, "a case must be an integer constant of the switch's type");
    else if (*slot)
      is_valid = refuse_operand(problem, inst, i, "the switch already has this case");
    *slot = value;
  }
  arena_release(scratch, mark);
  return is_valid;
}

static bool verify_phi(const Inst *inst, Problem *problem) {
  if (inst->type->kind <= TYPE_TOKEN || inst->type->kind == TYPE_FUNCTION)
    return refuse(problem, inst, "a phi cannot have type %.*s", TEXT_ARGS(inst->type->spelling));
  for (uint32_t i = 0; i < inst->operand_count; i++)
    if (!expect_type(inst, i, inst->type, problem)) return false;
  return true;
}

static bool verify_landingpad(const Inst *inst, Problem *problem) {
  for (uint32_t i = 0; i < inst->operand_count; i++)
    if (!is_constant(operand(inst, i))) return refuse_operand(problem, inst, i, "a clause must be a constant");
  return expect(inst->operand_count || (inst->traits & TRAIT_CLEANUP), inst, "a landingpad needs a clause or cleanup",
                problem);
}

static bool verify_parent(const Inst *inst, Problem *problem) {
  const Value *parent = operand(inst, 0);
  bool is_pad = parent->opcode == OP_CATCHPAD || parent->opcode == OP_CLEANUPPAD;
  bool is_valid = inst->opcode == OP_CATCHPAD     ? parent->opcode == OP_CATCHSWITCH
                  : inst->opcode == OP_CATCHRET   ? parent->opcode == OP_CATCHPAD
                  : inst->opcode == OP_CLEANUPRET ? parent->opcode == OP_CLEANUPPAD
                                                  : is_pad || (parent->type->kind == TYPE_TOKEN && is_zero(parent));
  return is_valid ||
         refuse_operand(problem, inst, 0, "a %s cannot belong to this", opcode_table[inst->opcode].spelling);
}

static bool verify_operands(const Function *function, const Inst *inst, Problem *problem) {
  bool has_operand = inst->operand_count > 0;
  switch (inst->opcode) {
  case OP_LOAD:
  case OP_STORE: return verify_access(inst, problem);
  case OP_CALL:
  case OP_INVOKE:
  case OP_CALLBR: return verify_call(inst, problem);
  case OP_ALLOCA:
    return expect_count(inst, 1, problem) && expect_kind(inst, 0, TYPE_INT, "an integer count", problem) &&
           expect(inst->source_type->is_sized, inst, "an alloca needs a sized type", problem);
  case OP_BR:
    return !has_operand ||
           (expect_count(inst, 1, problem) && expect_type(inst, 0, inst->type->module->bool_type, problem));
  case OP_RET: return verify_ret(function, inst, problem);
  case OP_PHI: return verify_phi(inst, problem);
  case OP_SWITCH:
    return expect(has_operand, inst, "a switch needs a value", problem) && verify_switch(function, inst, problem);
  case OP_INDIRECTBR:
  case OP_VA_ARG: return expect_count(inst, 1, problem) && expect_pointer(inst, 0, problem);
  case OP_RESUME: return expect_count(inst, 1, problem);
  case OP_UNREACHABLE: return expect_count(inst, 0, problem);
  case OP_FENCE: return expect(inst->ordering >= ORDER_ACQUIRE, inst, "a fence must acquire or release", problem);
  case OP_CMPXCHG: return verify_cmpxchg(inst, problem);
  case OP_ATOMICRMW: return verify_atomicrmw(inst, problem);
  case OP_LANDINGPAD: return verify_landingpad(inst, problem);
  case OP_CATCHSWITCH:
  case OP_CATCHPAD:
  case OP_CLEANUPPAD:
  case OP_CATCHRET:
  case OP_CLEANUPRET: return expect(has_operand, inst, "it needs a parent", problem) && verify_parent(inst, problem);
  default: return verify_pure(function, inst, problem);
  }
}

// Values that only a call or a pad may take.
static bool verify_unusual_operand(const Inst *inst, uint32_t index, Problem *problem) {
  const Value *value = operand(inst, index);
  bool is_callee = inst_is(inst, IS_CALL) && index == inst->operand_count - 1;
  bool takes_metadata = inst_is(inst, IS_CALL) || inst->opcode == OP_CATCHPAD || inst->opcode == OP_CLEANUPPAD;
  bool is_valid = value->kind == VALUE_INLINE_ASM ? is_callee : value->kind == VALUE_METADATA && takes_metadata;
  return is_valid ||
         refuse_operand(problem, inst, index, "this cannot be an operand of %s", opcode_table[inst->opcode].spelling);
}

// A callee, or what a call takes without taking its address: metadata, and Objective-C's attached calls.
static bool may_be_intrinsic(const Inst *inst, uint32_t index) {
  if (!inst_is(inst, IS_CALL)) return false;
  for (uint32_t at = 0; at < inst->call->bundle_count; at++) {
    const Bundle *bundle = &inst->call->bundles[at];
    if (bundle->first == index && text_equal(bundle->tag, TEXT("\"clang.arc.attachedcall\""))) return true;
  }
  return index == inst->operand_count - 1 ? operand(inst, index)->kind == VALUE_FUNCTION
                                          : is_wrapped_as_metadata(inst, index);
}

// Input may use any flag that the newest LLVM has, whatever release made it.
static bool verify_flags(const Inst *inst, Problem *problem) {
  const Type *type = inst->type;
  bool depends_on_type = inst->opcode == OP_PHI || inst->opcode == OP_SELECT || inst->opcode == OP_CALL;
  if (inst->flags & ~opcode_table[inst->opcode].flags)
    return refuse(problem, inst, "%s cannot have these flags", opcode_table[inst->opcode].spelling);
  if (type->kind == TYPE_STRUCT && type->count) type = type->members[0];
  while (type->kind == TYPE_ARRAY) type = type->element;
  return expect(!depends_on_type || type_is_float(type->scalar), inst, "fast-math flags need a floating-point result",
                problem);
}

bool verify_inst(const Function *function, const Inst *inst, Problem *problem) {
  for (uint32_t i = 0; i < inst->operand_count; i++) {
    const Value *value = operand(inst, i);
    if (UNLIKELY(!value)) return refuse(problem, inst, "operand %u is missing", i + 1);
    bool is_usual = value->type->kind > TYPE_METADATA && value->kind != VALUE_INLINE_ASM;
    if (UNLIKELY(!is_usual) && !verify_unusual_operand(inst, i, problem)) return false;
    if (!is_local(value) && const_names_intrinsic(value) && !may_be_intrinsic(inst, i))
      return refuse_operand(problem, inst, i, INTRINSIC_AS_VALUE);
  }
  return verify_operands(function, inst, problem) && (!inst->flags || verify_flags(inst, problem));
}
