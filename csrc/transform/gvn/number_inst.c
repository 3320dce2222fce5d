// Simplifies an instruction, makes its key, and replaces it if a leader dominates it.
#include "transform/gvn/number_inst.h"

#include "analysis/poison.h"
#include "analysis/range.h"
#include "ir/constant.h"
#include "ir/effects.h"
#include "ir/fold.h"
#include "transform/gvn/equalities.h"
#include "transform/gvn/loads.h"
#include "transform/gvn/promises.h"
#include "transform/reinterpret.h"

enum { FEW_OPERANDS = 8 };

// Blocks are visited in preorder, so only the latest occurrence can dominate.
static Value *leader_here(const Gvn *gvn, const Number *number, const Block *block) {
  if (!number->occurrences.count || block->enter >= LAST(&number->occurrences).block->leave) return NULL;
  return value_now(&gvn->numbers, LAST(&number->occurrences).value);
}

static void eliminate(Gvn *gvn, Inst *inst, Value *leader) {
  if (!gvn->is_read_only) keep_shared_promises(gvn->function, leader, inst);
  gvn_replace(gvn, inst, leader, COUNT_ELIMINATED);
}

// Returns whether the instruction was redundant.
static bool replace_by_leader(Gvn *gvn, Inst *inst, const Number *number) {
  Value *equal = number->fact ? known_equal(number, false) : NULL;
  Value *leader = leader_here(gvn, number, inst->block);
  // The constant may be a result that only the leader's fast-math flags allow.
  if (leader && as_inst(leader) && (leader->flags & ~inst->flags & FLAGS_FAST)) equal = NULL;
  if (equal && is_constant(equal)) {
    gvn_replace(gvn, inst, equal, COUNT_ELIMINATED);
  } else if (leader) {
    eliminate(gvn, inst, leader);
  }
  return leader || (equal && is_constant(equal));
}

// What is no function of its key alone, such as a freeze, gets a number of its own, and its key only finds a leader.
static void add_occurrence(Gvn *gvn, Inst *inst, Number *number, bool is_expression) {
  PUSH(gvn->arena, &number->occurrences, (Occurrence){&inst->value, inst->block});
  if (!is_expression) return;
  gvn->numbers.slots[inst->id].number = &number->value;
  gvn->has_repeats |= !number->is_pinned || number->occurrences.count > 1;
  number->is_computed = true;
  if (gvn->function->block_count > 1) PUSH(gvn->arena, &gvn->expressions, (Expression){inst, number, inst->block});
}

static void number_by_key(Gvn *gvn, Inst *inst, Number *key, bool is_expression) {
  Number *number = number_for_key(&gvn->numbers, key);
  if (key->model != inst) limit_flags(gvn, number, 0);
  if (!replace_by_leader(gvn, inst, number)) add_occurrence(gvn, inst, number, is_expression);
}

// `storage` has room for FEW_OPERANDS.
static void make_key(Gvn *gvn, Inst *inst, Number *key, Value **storage) {
  uint32_t count = inst->operand_count;
  key->opcode = inst->opcode;
  key->type = inst->type;
  key->predicate = inst->predicate;
  key->is_offset = false;
  key->count = count;
  key->detail = 0;
  key->source_type = inst->source_type;
  key->state = NULL;
  key->model = inst;
  key->may_be_copied = true;
  key->generation = 0;
  key->may_trap = inst->opcode == OP_LOAD || (inst_is(inst, IS_DIVISION | IS_CALL) && !inst_is_speculatable(inst));
  key->operands = count <= FEW_OPERANDS ? storage : UNSET_ARRAY(gvn->arena, Value *, count);
  for (uint32_t at = 0; at < count; at++) key->operands[at] = number_of(&gvn->numbers, operand(inst, at));
}

// Forwarding often brings two addresses in one object together.
static Value *compare_addresses(const Inst *compare) {
  const Value *left = operand(compare, 0), *right = operand(compare, 1);
  if (!type_is_pointer(left->type) || (left->opcode != OP_GEP && right->opcode != OP_GEP && left->opcode != OP_ALLOCA))
    return NULL;
  if (right->kind != VALUE_NULL && underlying_object(left) != underlying_object(right)) return NULL;
  Truth truth = known_comparison(compare->predicate, left, right, NULL);
  return truth ? const_bool(compare->type->module, truth == TRUTH_TRUE) : NULL;
}

static bool simplify(Gvn *gvn, Inst *inst) {
  bool starts_constant = !inst->operand_count || !is_local(operand(inst, 0));
  Value *simpler = starts_constant ? fold_inst(inst) : NULL;
  if (!simpler && inst_is(inst, IS_COMPARE) && gvn->facts.count) simpler = implied_result(gvn, inst);
  if (!simpler && inst->opcode == OP_ICMP) simpler = compare_addresses(inst);
  if (!simpler && gvn->options->rules) simpler = rules_simplify(&gvn->rules, inst);
  if (simpler) gvn_replace(gvn, inst, simpler, COUNT_SIMPLIFIED);
  return simpler;
}

static Opcode arithmetic_of(Intrinsic intrinsic) {
  switch (intrinsic) {
  case INTRINSIC_SADD_OVERFLOW:
  case INTRINSIC_UADD_OVERFLOW: return OP_ADD;
  case INTRINSIC_SSUB_OVERFLOW:
  case INTRINSIC_USUB_OVERFLOW: return OP_SUB;
  case INTRINSIC_SMUL_OVERFLOW:
  case INTRINSIC_UMUL_OVERFLOW: return OP_MUL;
  default: return OP_NONE;
  }
}

// The first result of an operation that reports overflow is the plain operation, which then serves as its model.
static void key_use_arithmetic(Gvn *gvn, Number *key) {
  const Inst *extract = key->model;
  Opcode opcode = arithmetic_of(intrinsic_of(operand(extract, 0)));
  if (!opcode || !is_int(operand(extract, 1), 0)) return;
  const Inst *call = as_inst(operand(extract, 0));
  // It could not take the plain operation's place, since the promises on its arguments would stay.
  if (inst_can_create_poison(call, true)) return;
  key->model = NEW(gvn->arena, Inst);
  key->model->value = (Value){.kind = VALUE_INST, .opcode = opcode, .type = extract->type};
  key->model->location = extract->location;
  key->opcode = opcode;
  for (uint32_t at = 0; at < 2; at++) key->operands[at] = number_of(&gvn->numbers, operand(call, at));
}

static void number_pure(Gvn *gvn, Inst *inst) {
  if (simplify(gvn, inst)) return;
  Number key;
  Value *storage[FEW_OPERANDS];
  make_key(gvn, inst, &key, storage);
  if (inst->opcode == OP_GEP) {
    key_normalize_gep(&key);
  } else if (inst->opcode == OP_EXTRACTVALUE) {
    key_use_arithmetic(gvn, &key);
  }
  if (key.is_offset ? !key.detail : inst->opcode == OP_BITCAST && inst->type == operand(inst, 0)->type) {
    gvn_replace(gvn, inst, operand(inst, 0), COUNT_SIMPLIFIED);
    return;
  }
  number_by_key(gvn, inst, &key, inst->opcode != OP_FREEZE && inst->type->kind != TYPE_TOKEN);
}

static bool call_may_be_shared(const Gvn *gvn, const Inst *call) {
  const InlineAsm *assembly = call_callee(call)->kind == VALUE_INLINE_ASM ? (const InlineAsm *)call_callee(call) : NULL;
  if (assembly && text_starts_with(assembly->spelling, TEXT("asm sideeffect"))) return false;
  // A coroutine may resume on another thread, where a call that reads no memory gives another answer.
  return call->type->kind > TYPE_TOKEN && !call->call->bundle_count && call->call->tail != TAIL_MUST &&
         !call_resists_merging(call) && !call_has(call, ATTR_RETURNS_TWICE) && !call_has(call, ATTR_STRICT_FP) &&
         !call_result_has(call, ATTR_NO_ALIAS) && !function_has(gvn->function, ATTR_PRESPLIT_COROUTINE);
}

static bool call_may_be_copied(const Inst *call) {
  if (!inst_always_continues(call) || call_has(call, ATTR_NO_DUPLICATE)) return false;
  for (uint32_t at = 0; at < call->operand_count; at++)
    if (is_local(operand(call, at)) && operand_is_fixed(call, at)) return false;
  return call_callee(call)->kind != VALUE_INLINE_ASM;
}

static void number_call(Gvn *gvn, Inst *call) {
  Intrinsic intrinsic = intrinsic_of(&call->value);
  if (intrinsic == INTRINSIC_ASSUME) assume_condition(gvn, operand(call, 0), true);
  if (type_is_void(call->type)) {
    if (intrinsic == INTRINSIC_ASSUME) gvn_suspect(gvn, &call->value);
    return;
  }
  MemoryEffects effects = call_effects(call);
  if (effects & WRITES_ANY || !call_may_be_shared(gvn, call) || (intrinsic && simplify(gvn, call))) return;
  Number key;
  Value *storage[FEW_OPERANDS];
  make_key(gvn, call, &key, storage);
  key.detail = intrinsic;
  // The threads that take part in a convergent call differ from block to block.
  if (call_has(call, ATTR_CONVERGENT)) key.detail |= ((uint64_t)call->block->id + 1) << 32;
  if (effects) key.state = call_clobber(gvn, call);
  key.may_be_copied = call_may_be_copied(call);
  number_by_key(gvn, call, &key, key.detail == intrinsic);
}

static bool forward(Gvn *gvn, Inst *load, Supply supply) {
  if (!supply.whole || (gvn->is_read_only && !supply_is_exact(supply, load->type))) return false;
  if (supply.is_load && !gvn->is_read_only) keep_shared_promises(gvn->function, supply.whole, load);
  Value *value = supply.whole;
  if (!supply_is_exact(supply, load->type)) {
    Builder builder = builder_before(load);
    value = build_read_part(&builder, value, supply.offset, load->type);
    numbers_extend(&gvn->numbers);
    gvn_suspect(gvn, value);
  }
  gvn_replace(gvn, load, value, COUNT_ELIMINATED);
  return true;
}

static bool forward_choice(Gvn *gvn, Inst *load) {
  Value *choice[3];
  if (gvn->is_read_only ||
      !find_choice(gvn, load, operand(load, 0), memory_before(gvn->memory, load), load->block, choice))
    return false;
  Builder builder = builder_before(load);
  Value *value = build_select(&builder, choice[0], choice[1], choice[2]);
  numbers_extend(&gvn->numbers);
  gvn_replace(gvn, load, value, COUNT_ELIMINATED);
  return true;
}

// All accesses to one pointer that are marked as an invariant group see one value, whatever comes between them.
static bool join_invariant_group(Gvn *gvn, Inst *access) {
  if (!inst_metadata(access, MD_INVARIANT_GROUP) || !access_is_simple(access)) return false;
  Value *address = number_of(&gvn->numbers, access_pointer(access));
  Number key = {.opcode = OP_LOAD, .type = access_type(access), .count = 1, .model = access, .operands = &address};
  Number *group = number_for_key(&gvn->numbers, &key);
  Value *leader = leader_here(gvn, group, access->block);
  if (leader) return access->opcode == OP_LOAD && forward(gvn, access, (Supply){leader, 0, leader->opcode == OP_LOAD});
  Value *value = access->opcode == OP_LOAD ? &access->value : operand(access, 0);
  PUSH(gvn->arena, &group->occurrences, (Occurrence){value, access->block});
  return false;
}

static void number_load(Gvn *gvn, Inst *load) {
  if (load->ordering > ORDER_MONOTONIC || join_invariant_group(gvn, load)) return;
  Reading reading = {load, location_of_access(load), memory_before(gvn_memory(gvn), load)};
  Supply written = find_clobber(gvn, &reading);
  if (inst_is_volatile(load) || load->ordering == ORDER_MONOTONIC) { // It must stay, but may supply others.
    remember_load(gvn, &reading, load);
    return;
  }
  if (forward(gvn, load, written)) return;
  Number key;
  Value *storage[FEW_OPERANDS];
  make_key(gvn, load, &key, storage);
  key.state = reading.state;
  Number *number = number_for_key(&gvn->numbers, &key);
  if (number->model != load) admit_load(gvn, number, load);
  if (replace_by_leader(gvn, load, number) || forward(gvn, load, find_earlier_load(gvn, &reading, load->block))) return;
  if (operand(load, 0)->opcode == OP_SELECT && forward_choice(gvn, load)) return;
  add_occurrence(gvn, load, number, !operand_is_fixed(load, 0));
  remember_load(gvn, &reading, load);
}

void number_inst(Gvn *gvn, Inst *inst) {
  if (!inst->uses && !type_is_void(inst->type)) gvn_suspect(gvn, &inst->value);
  if (inst_is(inst, IS_PURE)) {
    number_pure(gvn, inst);
  } else if (inst->opcode == OP_LOAD) {
    number_load(gvn, inst);
  } else if (inst->opcode == OP_CALL) {
    number_call(gvn, inst);
  } else if (inst->opcode == OP_STORE) {
    join_invariant_group(gvn, inst);
  }
}
