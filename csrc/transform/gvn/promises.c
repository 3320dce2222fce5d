// A number's model gathers the promises of its instructions, and hands them on to what it translates to.
#include "transform/gvn/promises.h"

#include "ir/effects.h"
#include "support/bits.h"

static bool promises_are_equal(const Inst *a, const Inst *b) {
  return a->flags == b->flags && a->align_log2 == b->align_log2 && a->attachments == b->attachments &&
         (a->opcode != OP_CALL || a->call == b->call);
}

static bool are_comparable(const Inst *a, const Inst *b) {
  return a->opcode == b->opcode && a->type == b->type &&
         (a->opcode != OP_CALL || call_sites_are_alike(a->call, b->call));
}

void keep_shared_promises(Function *function, Value *survivor, const Inst *other) {
  Inst *inst = as_inst(survivor);
  if (!inst) return;
  if (!are_comparable(inst, other)) {
    inst_drop_poison_facts(function, inst);
  } else if (!promises_are_equal(inst, other)) {
    uint8_t align_log2 = inst->align_log2; // It still accesses its own address.
    inst_merge_promises(function, inst, other);
    inst->align_log2 = align_log2;
  }
}

static uint32_t count_promises(const Inst *inst) {
  uint32_t count = count_ones(inst->flags) + inst->align_log2 + (inst->attachments ? inst->attachments->count : 0);
  if (inst->opcode != OP_CALL) return count;
  const AttributeList *list = &inst->call->attributes;
  for (uint32_t at = 0; at < list->parameter_count; at++)
    count += list->parameters[at] ? list->parameters[at]->count : 0;
  return count + (list->result ? list->result->count : 0) + (list->function ? list->function->count : 0);
}

// Returns whether the model has lost something.
static bool weaken_model(Gvn *gvn, Number *number, const Inst *other) {
  if (!are_comparable(number->model, other) || promises_are_equal(number->model, other)) return false;
  if (!number->owns_model) number->model = arena_copy(gvn->arena, number->model, sizeof(Inst));
  number->owns_model = true;
  uint32_t before = count_promises(number->model);
  inst_merge_promises(gvn->function, number->model, other);
  return count_promises(number->model) < before;
}

bool admit_load(Gvn *gvn, Number *number, const Inst *load) {
  if (!number->translations) {
    weaken_model(gvn, number, load);
    return true;
  }
  Inst merged = *number->model;
  inst_merge_promises(gvn->function, &merged, load);
  return count_promises(&merged) == count_promises(number->model);
}

void limit_flags(Gvn *gvn, Number *number, Flags flags) {
  Inst weaker = *number->model;
  weaker.flags &= flags;
  if (weaken_model(gvn, number, &weaker) && number->is_shared) PUSH(gvn->arena, &gvn->shared, number);
}

void share_number(Gvn *gvn, Number *number, const Inst *former) {
  if (!number_is_expression(number)) return;
  bool is_weaker = former && weaken_model(gvn, number, former);
  if (is_weaker || !number->is_shared) PUSH(gvn->arena, &gvn->shared, number);
  number->is_shared = true;
}

static Inst *computing_inst(const Gvn *gvn, const Number *number, uint32_t index) {
  Value *value = value_now(&gvn->numbers, number->occurrences.items[index].value);
  return value && value->opcode == number->opcode ? (Inst *)value : NULL;
}

static void settle(Gvn *gvn, Number *number) {
  for (uint32_t at = 0; at < number->occurrences.count; at++) {
    const Inst *inst = computing_inst(gvn, number, at);
    if (inst) weaken_model(gvn, number, inst);
  }
  for (uint32_t at = 0; at < number->occurrences.count; at++) {
    Inst *inst = computing_inst(gvn, number, at);
    if (inst) keep_shared_promises(gvn->function, &inst->value, number->model);
  }
  for (uint32_t at = 0; at < number->count; at++)
    if (as_number(number->operands[at])) share_number(gvn, as_number(number->operands[at]), NULL);
  for (const Translation *translation = number->translations; translation; translation = translation->next)
    if (as_number(translation->numbered)) share_number(gvn, as_number(translation->numbered), number->model);
}

void settle_promises(Gvn *gvn) {
  NumberVector settled = {0};
  while (gvn->shared.count) {
    Number *number = POP(&gvn->shared);
    settle(gvn, number);
    PUSH(gvn->arena, &settled, number);
  }
  for (uint32_t at = 0; at < settled.count; at++) settled.items[at]->is_shared = false;
}
