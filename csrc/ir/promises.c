// Weakening what an instruction promises, when it moves or stands in for another. Declared in effects.h.
#include "ir/effects.h"
#include "ir/module.h"

// Those that a call may lose and still mean the same.
#define PROMISING_ATTRIBUTES \
  (POISONING_ATTRIBUTES | GUARDED_ATTRIBUTES | ATTR_BIT(ATTR_NO_ALIAS) | ATTR_BIT(ATTR_NO_CAPTURE) | \
   ATTR_BIT(ATTR_READ_NONE) | ATTR_BIT(ATTR_READ_ONLY) | ATTR_BIT(ATTR_WRITE_ONLY) | ATTR_BIT(ATTR_MEMORY) | \
   ATTR_BIT(ATTR_NO_UNWIND) | ATTR_BIT(ATTR_WILL_RETURN) | ATTR_BIT(ATTR_NO_FREE) | ATTR_BIT(ATTR_NO_SYNC) | \
   ATTR_BIT(ATTR_RETURNED) | ATTR_BIT(ATTR_COLD) | ATTR_BIT(ATTR_NO_RETURN))

// On an argument that is passed in memory, the alignment is part of the calling convention.
static uint64_t droppable_from(const AttributeSet *set, uint64_t kinds) {
  uint64_t in_memory = ATTR_BIT(ATTR_BY_VALUE) | ATTR_BIT(ATTR_BY_REF) | ATTR_BIT(ATTR_IN_ALLOCA);
  return set && (set->present & in_memory) ? kinds & ~ATTR_BIT(ATTR_ALIGN) : kinds;
}

// Gives the call its own copy of its parameters' attributes, so that any number can change at the cost of one.
static const AttributeSet **edit_parameters(Function *function, Inst *call) {
  AttributeList *list = &call_edit_site(function, call)->attributes;
  size_t size = list->parameter_count * sizeof(AttributeSet *);
  const AttributeSet **copy = (const AttributeSet **)arena_copy(function_arena(function), list->parameters, size);
  list->parameters = copy;
  return copy;
}

static void drop_call_attributes(Function *function, Inst *call, uint64_t kinds) {
  Module *module = module_of(&call->value);
  const AttributeSet *result = attributes_without(module, call->call->attributes.result, kinds);
  if (result != call->call->attributes.result) call_edit_site(function, call)->attributes.result = result;
  const AttributeSet **edited = NULL;
  for (uint32_t i = 0; i < call->call->attributes.parameter_count; i++) {
    const AttributeSet *set = call->call->attributes.parameters[i];
    const AttributeSet *kept = attributes_without(module, set, droppable_from(set, kinds));
    if (kept == set) continue;
    if (!edited) edited = edit_parameters(function, call);
    edited[i] = kept;
  }
}

void inst_drop_poison_facts(Function *function, Inst *inst) {
  inst->flags &= (Flags)~FLAGS_POISON;
  inst->attachments = attachments_keep(function_arena(function), inst->attachments, ~(uint32_t)MD_POISONING);
  if (inst_is(inst, IS_CALL)) drop_call_attributes(function, inst, POISONING_ATTRIBUTES);
}

void inst_drop_guarded_facts(Function *function, Inst *inst) {
  uint32_t harmless = MD_POISONING | MD_BIT(MD_FPMATH) | MD_BIT(MD_PROF) | MD_BIT(MD_UNPREDICTABLE);
  inst->attachments = attachments_keep(function_arena(function), inst->attachments, harmless);
  if (inst_is(inst, IS_CALL)) drop_call_attributes(function, inst, GUARDED_ATTRIBUTES);
}

static bool is_in_set(const Attribute *attribute, const void *other) {
  const AttributeSet *set = other;
  for (uint32_t i = 0; set && i < set->count; i++)
    if (text_equal(set->items[i].spelling, attribute->spelling)) return true;
  return false;
}

static bool has_essentials_of(const AttributeSet *set, const AttributeSet *other) {
  uint64_t droppable = droppable_from(other, PROMISING_ATTRIBUTES);
  for (uint32_t i = 0; other && i < other->count; i++)
    if (!(droppable & ATTR_BIT(other->items[i].kind)) && !is_in_set(&other->items[i], set)) return false;
  return true;
}

static bool sets_are_alike(const AttributeSet *a, const AttributeSet *b) {
  return a == b || (has_essentials_of(a, b) && has_essentials_of(b, a));
}

bool call_sites_are_alike(const CallSite *a, const CallSite *b) {
  if (a == b) return true;
  if (a->signature != b->signature || a->convention != b->convention || a->bundle_count != b->bundle_count ||
      a->argument_count != b->argument_count || (a->tail != b->tail && MAX(a->tail, b->tail) >= TAIL_MUST))
    return false;
  for (uint32_t i = 0; i < a->bundle_count; i++)
    if (a->bundles[i].count != b->bundles[i].count || !text_equal(a->bundles[i].tag, b->bundles[i].tag)) return false;
  for (uint32_t i = 0; i < a->argument_count; i++)
    if (!sets_are_alike(parameter_attributes(&a->attributes, i), parameter_attributes(&b->attributes, i))) return false;
  return sets_are_alike(a->attributes.function, b->attributes.function) &&
         sets_are_alike(a->attributes.result, b->attributes.result);
}

bool insts_are_alike(const Inst *a, const Inst *b) {
  if (a->opcode != b->opcode || a->type != b->type || a->operand_count != b->operand_count ||
      a->predicate != b->predicate || a->traits != b->traits)
    return false;
  for (uint32_t i = 0; i < a->operand_count; i++)
    if (operand(a, i)->type != operand(b, i)->type) return false;
  if (inst_is(a, IS_CALL)) return call_sites_are_alike(a->call, b->call);
  if (a->opcode == OP_PHI || a->opcode == OP_SWITCH) return true;
  return a->source_type == b->source_type && a->ordering == b->ordering && a->failure_ordering == b->failure_ordering &&
         a->rmw == b->rmw;
}

static const AttributeSet *shared_attributes(Module *module, const AttributeSet *a, const AttributeSet *b) {
  return a == b ? a : attributes_filter(module, a, is_in_set, b);
}

static void merge_sites(Function *function, Inst *survivor, const CallSite *other) {
  Module *module = module_of(&survivor->value);
  CallSite *site = call_edit_site(function, survivor);
  site->tail = MIN(site->tail, other->tail);
  site->attributes.function = shared_attributes(module, site->attributes.function, other->attributes.function);
  site->attributes.result = shared_attributes(module, site->attributes.result, other->attributes.result);
  const AttributeSet **parameters = edit_parameters(function, survivor);
  for (uint32_t i = 0; i < site->attributes.parameter_count; i++)
    parameters[i] = shared_attributes(module, parameters[i], parameter_attributes(&other->attributes, i));
}

void inst_merge_promises(Function *function, Inst *survivor, const Inst *other) {
  survivor->flags &= other->flags;
  survivor->align_log2 = survivor->opcode == OP_ALLOCA ? MAX(survivor->align_log2, other->align_log2)
                                                       : MIN(survivor->align_log2, other->align_log2);
  survivor->attachments = attachments_shared(function_arena(function), survivor->attachments, other->attachments);
  if (inst_is(survivor, IS_CALL) && survivor->call != other->call) merge_sites(function, survivor, other->call);
}
