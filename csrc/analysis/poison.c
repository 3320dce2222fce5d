// Where poison and undef can come from and where they must go.
#include "analysis/poison.h"

#include "analysis/match.h"
#include "ir/dominators.h"

enum { MAX_DEPTH = 6, MAX_PHI_OPERANDS = 8, MAX_SCANNED_USES = 12 };
enum { HAS_POISON = 1 << 0, HAS_UNDEF = 1 << 1 };

static bool lanes_are_below(const Value *value, uint128 limit) {
  const CompoundConstant *vector = as_compound(value, VALUE_AGGREGATE);
  uint128 bits;
  if (!vector) return match_int(value, &bits) && bits < limit;
  for (uint32_t lane = 0; lane < vector->count; lane++)
    if (!lanes_are_below(vector->parts[lane], limit)) return false;
  return true;
}

static bool is_amount_in_range(const Value *amount) {
  uint32_t width = type_width(amount->type);
  uint128 mask;
  return lanes_are_below(amount, width) || (match_with_constant(amount, OP_AND, &mask) && mask < width);
}

static bool call_can_create_poison(const Inst *call, bool counts_promises) {
  Intrinsic intrinsic = intrinsic_of(&call->value);
  if (!intrinsic_is(intrinsic, INTRINSIC_LANEWISE)) return true;
  for (uint32_t index = 0; index <= call->call->attributes.parameter_count; index++) {
    const AttributeSet *set = index ? call->call->attributes.parameters[index - 1] : call->call->attributes.result;
    if (set && (set->present & POISONING_ATTRIBUTES) && (counts_promises || index)) return true;
  }
  if (intrinsic == INTRINSIC_SSHL_SAT || intrinsic == INTRINSIC_USHL_SAT) return !is_amount_in_range(operand(call, 1));
  bool has_poison_switch = intrinsic == INTRINSIC_ABS || intrinsic == INTRINSIC_CTLZ || intrinsic == INTRINSIC_CTTZ;
  return has_poison_switch && !is_int(operand(call, 1), 0);
}

bool inst_can_create_poison(const Inst *inst, bool counts_promises) {
  if (counts_promises &&
      ((inst->flags & FLAGS_POISON) || (inst->attachments && (inst->attachments->present & MD_POISONING))))
    return true;
  if (inst_is(inst, IS_SHIFT)) return !is_amount_in_range(operand(inst, 1));
  switch (inst->opcode) {
  case OP_FPTOUI:
  case OP_FPTOSI:
  case OP_ADDRSPACECAST: return true;
  case OP_EXTRACTELEMENT:
  case OP_INSERTELEMENT: return !lanes_are_below(operand(inst, inst->operand_count - 1), operand(inst, 0)->type->count);
  case OP_SHUFFLEVECTOR: return !lanes_are_below(operand(inst, 2), UINT32_MAX);
  case OP_PHI: return false;
  case OP_CALL: return call_can_create_poison(inst, counts_promises);
  default: return !inst_is(inst, IS_PURE);
  }
}

// Whether poison in that operand makes the result poison, lane by lane.
static bool operand_propagates_poison(const Inst *inst, uint32_t index) {
  if (inst_is(inst, IS_BINARY | IS_CAST | IS_COMPARE) || inst->opcode == OP_FNEG || inst->opcode == OP_GEP) return true;
  if (inst->opcode == OP_SELECT) return index == 0;
  return intrinsic_is(intrinsic_of(&inst->value), INTRINSIC_LANEWISE) && index < call_argument_count(inst);
}

// Whether poison in that operand is undefined behaviour at once.
static bool operand_traps_on_poison(const Inst *inst, uint32_t index) {
  if (inst_is(inst, IS_DIVISION)) return index == 1;
  if (inst_is(inst, IS_CALL)) {
    if (index >= call_argument_count(inst)) return index == inst->operand_count - 1;
    return call_argument_has(inst, index, ATTR_NO_UNDEF);
  }
  switch (inst->opcode) {
  case OP_LOAD:
  case OP_STORE:
  case OP_CMPXCHG:
  case OP_ATOMICRMW: return index == access_pointer_index(inst);
  case OP_BR:
  case OP_SWITCH: return index == 0;
  case OP_RET: return attributes_have(function_of(inst)->attributes.result, ATTR_NO_UNDEF);
  default: return false;
  }
}

static bool constant_lacks(const Value *value, unsigned flaws, uint32_t depth) {
  if (is_undef_or_poison(value)) return !(flaws & (is_poison(value) ? HAS_POISON : HAS_UNDEF));
  if (value->kind != VALUE_AGGREGATE && value->kind != VALUE_SPLAT && value->kind != VALUE_EXPRESSION) return true;
  const CompoundConstant *compound = (const CompoundConstant *)value;
  if (depth >= MAX_DEPTH) return false;
  if (value->kind == VALUE_EXPRESSION && (flaws & HAS_POISON) &&
      (value->flags || opcode_is(compound->operation, IS_SHIFT)))
    return false;
  for (uint32_t index = 0; index < compound->count; index++)
    if (!constant_lacks(compound->parts[index], flaws, depth + 1)) return false;
  return true;
}

static bool is_promised_defined(const Value *value) {
  const Argument *argument = as_argument(value);
  if (argument) {
    const AttributeSet *set = parameter_attributes(&argument->function->attributes, argument->index);
    return attributes_have(set, ATTR_NO_UNDEF) || attributes_have(set, ATTR_DEREFERENCEABLE);
  }
  const Inst *inst = as_inst(value);
  if (!inst) return false;
  if (inst->opcode == OP_FREEZE || inst->opcode == OP_ALLOCA) return true;
  if (inst->opcode == OP_LOAD) return inst_metadata(inst, MD_NO_UNDEF);
  return inst_is(inst, IS_CALL) && call_result_has(inst, ATTR_NO_UNDEF);
}

static bool has_run_before(const Inst *inst, const Inst *at) {
  if (inst->block == at->block) return inst != at && inst_comes_before(inst, at);
  return dominators_are_current(function_of(at)) && block_dominates(inst->block, at->block);
}

// A divisor or an address may be partly undef, so those uses rule out poison alone.
static bool is_checked_by_use(const Value *value, unsigned flaws, const Inst *at) {
  uint32_t budget = MAX_SCANNED_USES;
  if (!at || !at->block || !is_local(value)) return false;
  for (const Use *use = as_local(value)->uses; use && budget; use = use->next, budget--) {
    const Inst *user = use->user;
    if (!user->block || ((flaws & HAS_UNDEF) && !inst_is(user, IS_TERMINATOR | IS_CALL))) continue;
    if (operand_traps_on_poison(user, use_index(use)) && has_run_before(user, at)) return true;
  }
  return false;
}

static bool lacks(const Value *value, unsigned flaws, const Inst *at, uint32_t depth);

static bool operands_lack(const Inst *inst, unsigned flaws, const Inst *at, uint32_t depth) {
  bool is_phi = inst->opcode == OP_PHI;
  if (inst->operand_count > MAX_PHI_OPERANDS || (is_phi && depth >= MAX_DEPTH - 2)) return false;
  for (uint32_t index = 0; index < inst->operand_count; index++) {
    const Value *part = operand(inst, index);
    if (part == &inst->value && is_phi) continue;
    if (!lacks(part, flaws, is_phi ? predecessor(inst->block, index)->last : at, is_phi ? MAX_DEPTH - 2 : depth + 1))
      return false;
  }
  return true;
}

static bool lacks(const Value *value, unsigned flaws, const Inst *at, uint32_t depth) {
  if (is_constant(value)) return constant_lacks(value, flaws, 0);
  if (is_promised_defined(value)) return true;
  const Inst *inst = depth < MAX_DEPTH ? as_inst(value) : NULL;
  if (inst) {
    bool only_computes =
        inst_is(inst, IS_PURE) || inst->opcode == OP_PHI || intrinsic_is(intrinsic_of(value), INTRINSIC_LANEWISE);
    bool is_harmless = flaws & HAS_POISON ? !inst_can_create_poison(inst, true) : only_computes;
    if (is_harmless && operands_lack(inst, flaws, at, depth)) return true;
  }
  return is_checked_by_use(value, flaws, at);
}

bool is_never_poison(const Value *value, const Inst *at) { return lacks(value, HAS_POISON, at, 0); }
bool is_never_undef(const Value *value, const Inst *at) { return lacks(value, HAS_UNDEF, at, 0); }
bool is_well_defined(const Value *value, const Inst *at) { return lacks(value, HAS_POISON | HAS_UNDEF, at, 0); }

// A bitcast or a getelementptr may mix lanes, and the answer must hold lane by lane.
static bool keeps_lanes(const Inst *inst, uint32_t index) {
  return operand_propagates_poison(inst, index) && types_have_same_lanes(inst->type, operand(inst, index)->type);
}

static bool reaches(const Value *cause, const Value *consequence, uint32_t depth) {
  if (cause == consequence) return true;
  const Inst *inst = depth < 3 ? as_inst(consequence) : NULL;
  for (uint32_t index = 0; inst && index < MIN(inst->operand_count, 3); index++)
    if (keeps_lanes(inst, index) && reaches(cause, operand(inst, index), depth + 1)) return true;
  return false;
}

static bool walk_poison(const Value *cause, const Value *consequence, uint32_t depth) {
  if (reaches(cause, consequence, 0) || lacks(cause, HAS_POISON, NULL, 2)) return true;
  const Inst *inst = depth < 3 ? as_inst(cause) : NULL;
  if (!inst || inst->operand_count > 4 || inst->opcode == OP_PHI || inst_can_create_poison(inst, true)) return false;
  for (uint32_t index = 0; index < inst->operand_count; index++) {
    if (is_constant(operand(inst, index)) && is_never_poison(operand(inst, index), NULL)) continue;
    bool is_lanewise = inst->opcode == OP_SELECT || keeps_lanes(inst, index);
    if (!is_lanewise || !walk_poison(operand(inst, index), consequence, depth + 1)) return false;
  }
  return true;
}

bool poison_implies(const Value *cause, const Value *consequence) { return walk_poison(cause, consequence, 0); }
