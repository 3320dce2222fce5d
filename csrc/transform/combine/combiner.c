// The worklist. An edit queues exactly the instructions for which it may have made a transform possible.
#include "transform/combine/combiner.h"

#include "analysis/float_class.h"
#include "ir/effects.h"
#include "ir/fold.h"
#include "ir/name.h"

void combine_reserve(Combiner *combiner) {
  uint32_t limit = combiner->function->value_id_limit;
  limit += limit / 4 + 16;
  uint8_t *grown = NEW_ARRAY(combiner->scratch, uint8_t, limit);
  if (combiner->id_limit) memcpy(grown, combiner->is_pending, combiner->id_limit);
  combiner->is_pending = grown;
  combiner->id_limit = limit;
  // No instruction is on the stack twice, so it never overflows.
  Inst **stack = UNSET_ARRAY(combiner->scratch, Inst *, limit);
  if (combiner->pending_count) memcpy(stack, combiner->pending, combiner->pending_count * sizeof(Inst *));
  combiner->pending = stack;
}

void combine_queue_users(Combiner *combiner, const Value *value) {
  if (!is_local(value)) return;
  FOR_EACH_USE(use, as_local(value)) combine_queue(combiner, &use->user->value);
}

static void note_created(void *state, Inst *inst) {
  Combiner *combiner = state;
  PUSH(combiner->scratch, &combiner->created, inst);
}

Builder combine_builder(Combiner *combiner, Inst *before) {
  return (Builder){combiner->function, before->block, before, before->location, note_created, combiner};
}

Inst *combine_place_in(Combiner *combiner, const Block *block) {
  Inst *inst = combiner->known_phi;
  while (inst && inst_is_erased(inst)) inst = inst->previous;
  if (!inst || inst->block != block) inst = block->first;
  for (; inst->opcode == OP_PHI; inst = inst->next) combiner->known_phi = inst;
  return inst_is(inst, IS_PAD) ? inst->next : inst;
}

Inst *combine_phi(Combiner *combiner, Block *block, const Type *type) {
  Inst *phi = phi_create(block, type);
  note_created(combiner, phi);
  return phi;
}

Inst *combine_variant(Combiner *combiner, const Inst *model, uint32_t index, Value *value) {
  Inst *copy = inst_clone(combiner->function, model);
  set_operand(copy, index, value);
  return copy;
}

// Many transforms wait for a value to have one use, and dead code for it to have none.
static void note_lost_use(Combiner *combiner, Value *value) {
  Inst *inst = as_inst(value);
  if (!inst || (inst->uses && inst->uses->next)) return;
  Inst *user = only_user(inst);
  // A pattern often starts above a cast.
  if (user && inst_is(user, IS_CAST) && only_user(user)) combine_queue(combiner, &only_user(user)->value);
  if (user) combine_queue(combiner, &user->value);
  if (!inst->uses || inst->opcode == OP_PHI || inst->opcode == OP_LOAD) combine_queue(combiner, value);
}

Value *combine_set_operand(Combiner *combiner, Inst *inst, uint32_t index, Value *value) {
  Value *old = operand(inst, index);
  set_operand(inst, index, value);
  note_lost_use(combiner, old);
  return &inst->value;
}

bool combine_adopt(Combiner *combiner, Inst *user, uint32_t index, Value *result) {
  if (!result) return false;
  if (result == operand(user, index))
    drop_watchers(result);
  else
    combine_set_operand(combiner, user, index, result);
  combine_queue(combiner, result);
  return true;
}

void combine_replace_uses(Combiner *combiner, Inst *inst, Value *replacement) {
  combine_queue_users(combiner, &inst->value);
  replace_uses(&inst->value, replacement);
}

enum { NOTED_OPERANDS = 8 };

Value *combine_erase(Combiner *combiner, Inst *inst) {
  if (inst->uses) combine_replace_uses(combiner, inst, inst->type->poison);
  Value *operands[NOTED_OPERANDS];
  uint32_t count = MIN(inst->operand_count, NOTED_OPERANDS);
  for (uint32_t index = 0; index < inst->operand_count; index++) {
    if (index < count)
      operands[index] = operand(inst, index);
    else
      combine_queue(combiner, operand(inst, index));
  }
  inst_erase(inst);
  for (uint32_t index = 0; index < count; index++) note_lost_use(combiner, operands[index]);
  combiner->erased++;
  return &inst->value;
}

Value *combine_replace(Combiner *combiner, Inst *inst, Value *replacement) {
  if (inst->name) local_take_name(combiner->function, replacement, &inst->value);
  combine_replace_uses(combiner, inst, replacement);
  return combine_erase(combiner, inst);
}

Value *combine_add_flags(Inst *inst, Flags flags) {
  flags &= ~inst->flags;
  if (!flags || !(flags &= inst_allowed_flags(inst))) return NULL;
  inst->flags |= flags;
  return &inst->value;
}

Value *combine_add_attribute(Combiner *combiner, Inst *call, Text spelling) {
  CallSite *site = call_edit_site(combiner->function, call);
  site->attributes.function =
      attributes_with(combiner->module, site->attributes.function, attribute_from(spelling, NULL));
  return &call->value;
}

void swap_operands(Inst *inst, uint32_t first) {
  Value *moved = operand(inst, first);
  set_operand(inst, first, operand(inst, first + 1));
  set_operand(inst, first + 1, moved);
}

static bool has_argument_attributes(const Inst *call) {
  const AttributeList *list = &call->call->attributes;
  for (uint32_t index = 0; index < list->parameter_count; index++)
    if (list->parameters[index]) return true;
  return false;
}

bool call_has_promises(const Inst *call) { return call->call->attributes.result || has_argument_attributes(call); }

bool operands_commute(const Inst *inst) {
  if (inst_is(inst, IS_COMPARE)) return predicate_swapped(inst->predicate) == inst->predicate;
  return inst_is(inst, IS_COMMUTATIVE) ||
         (intrinsic_is(intrinsic_of(&inst->value), INTRINSIC_COMMUTATIVE) && !has_argument_attributes(inst));
}

bool floats_are_plain(const Combiner *combiner) {
  return !function_has(combiner->function, ATTR_STRICT_FP) && function_keeps_subnormals(combiner->function);
}

// What the rules cannot say: a step of nothing, and a member that was just inserted.
static Value *simplified_structure(const Operation *operation) {
  if (operation->count != 2) return NULL;
  Value *base = operation->operands[0], *index = operation->operands[1];
  if (operation->opcode == OP_GEP) return is_zero(index) && base->type == operation->type ? base : NULL;
  const Inst *insert = as_op(base, operation->opcode == OP_EXTRACTVALUE ? OP_INSERTVALUE : OP_INSERTELEMENT);
  bool extracts = operation->opcode == OP_EXTRACTVALUE || operation->opcode == OP_EXTRACTELEMENT;
  return extracts && insert && insert->operand_count == 3 && operand(insert, 2) == index ? operand(insert, 1) : NULL;
}

Value *combine_simplified(Combiner *combiner, const Operation *operation, Inst *place) {
  bool is_on_floats =
      opcode_is(operation->opcode, ON_FLOATS) || intrinsic_is(operation->intrinsic, INTRINSIC_ON_FLOATS);
  if (is_on_floats && !floats_are_plain(combiner)) return NULL;
  Value *folded = fold_operation(operation);
  if (folded) return folded->kind == VALUE_EXPRESSION && operation->opcode != OP_GEP ? NULL : folded;
  Value *part = simplified_structure(operation);
  if (part || !combiner->rules.program) return part;
  bool commutes = opcode_is(operation->opcode, IS_COMMUTATIVE | IS_COMPARE) ||
                  intrinsic_is(operation->intrinsic, INTRINSIC_COMMUTATIVE);
  if (!commutes || operation->count != 2 || !is_constant(operation->operands[0]))
    return rules_simplify_operation(&combiner->rules, operation, place);
  Operation swapped = *operation;
  Value *operands[] = {operation->operands[1], operation->operands[0]};
  swapped.operands = operands;
  if (opcode_is(swapped.opcode, IS_COMPARE)) swapped.predicate = predicate_swapped(swapped.predicate);
  return rules_simplify_operation(&combiner->rules, &swapped, place);
}

Value *combine_simplified_binary(Combiner *combiner, Opcode opcode, Value *left, Value *right, Inst *place) {
  Value *operands[] = {left, right};
  return combine_simplified(
      combiner, &(Operation){.opcode = opcode, .count = 2, .type = left->type, .operands = operands}, place);
}

bool variant_of(const Inst *inst, Variant *variant) {
  bool only_computes = inst->opcode == OP_CALL
                           ? intrinsic_is(intrinsic_of(&inst->value), INTRINSIC_LANEWISE) && !inst->call->bundle_count
                           : inst_is(inst, IS_PURE) && inst->opcode != OP_FREEZE;
  if (!only_computes || inst->operand_count > MAX_COPIED_OPERANDS) return false;
  variant->operation = operation_of(inst, variant->operands);
  return true;
}

bool inst_is_lanewise(const Inst *inst) {
  if (inst->opcode == OP_CALL)
    return intrinsic_is(intrinsic_of(&inst->value), INTRINSIC_LANEWISE) && !type_is_aggregate(inst->type);
  if (inst->opcode == OP_BITCAST) return types_have_same_lanes(inst->type, operand(inst, 0)->type);
  return inst_is(inst, IS_BINARY | IS_CAST | IS_COMPARE) || inst->opcode == OP_FNEG || inst->opcode == OP_SELECT ||
         inst->opcode == OP_GEP;
}

bool is_plain_constant(const Value *value) {
  const CompoundConstant *vector = as_compound(value, VALUE_AGGREGATE);
  ValueKind kind = strip_splat(value)->kind;
  if (!vector) return kind == VALUE_INT || kind == VALUE_FLOAT || kind == VALUE_NULL || kind == VALUE_POISON;
  for (uint32_t lane = 0; lane < vector->count; lane++)
    if (!is_plain_constant(vector->parts[lane])) return false;
  return vector->count <= MAX_FOLDED_PARTS;
}
