// Only a function whose every reference is a direct call has no other callers. One that is handed a new constant is
// looked at again, so that a constant travels down a chain of calls in one run. Signatures do not change.
#include "transform/module/propagate_arguments.h"

#include "analysis/pointer.h"
#include "ir/call.h"
#include "transform/dead_code.h"
#include "transform/module/references.h"

enum { CONSTANTS, UNUSED };

typedef struct Callee {
  InstVector calls;
  bool has_other_references, is_queued;
} Callee;

typedef struct Propagation {
  Arena *arena;
  uint64_t *counters;
  Callee *callees; // By global id.
  VECTOR(Function *) queue;
  ValueVector dropped;     // Arguments that are no longer passed.
  bool has_memory_at_null; // In any function, since a pointer can be passed on to it.
} Propagation;

static void note_other_reference(void *callees, Global *named) {
  ((Callee *)callees)[named->id].has_other_references = true;
}

static void note_references(Propagation *propagation, Function *function) {
  propagation->has_memory_at_null |= null_is_valid(function, 0);
  // The calls in an optnone function must stay as they are.
  if (function_has(function, ATTR_OPT_NONE)) {
    visit_references(as_global(&function->value), note_other_reference, propagation->callees);
    return;
  }
  visit_held_references(as_global(&function->value), note_other_reference, propagation->callees);
  const ConstantUses *uses = constant_uses_ensure(function);
  for (uint32_t at = 0; at < uses->list.count; at++) {
    const ConstantUse *use = &uses->list.items[at];
    if (!use->is_target)
      visit_constant_references(use->value, note_other_reference, propagation->callees);
    else if (global_is_local(as_global(use->value)))
      PUSH(propagation->arena, &propagation->callees[use->value->id].calls, use->user);
  }
}

static void enqueue(Propagation *propagation, Function *function) {
  Callee *callee = &propagation->callees[function->id];
  if (!callee->calls.count || callee->has_other_references || callee->is_queued) return;
  if (function_has(function, ATTR_OPT_NONE) || function_has(function, ATTR_NAKED) ||
      function_has(function, ATTR_ALLOC_SIZE) || function_has(function, ATTR_PRESPLIT_COROUTINE))
    return;
  callee->is_queued = true;
  PUSH(propagation->arena, &propagation->queue, function);
}

// NULL unless every call passes one constant, or passes the parameter on to itself.
static Value *shared_constant(const Argument *parameter, const InstVector *calls) {
  Value *shared = NULL;
  for (uint32_t at = 0; at < calls->count; at++) {
    Value *passed = operand(calls->items[at], parameter->index);
    if (passed == &parameter->value) continue;
    if (!is_constant(passed) || (shared && passed != shared)) return NULL;
    shared = passed;
  }
  return shared;
}

// Attributes tell accesses through a parameter from those to a fixed address, and would be wrong once both are one.
static bool keeps_attributes_true(const Propagation *propagation, const Argument *parameter, const Value *constant) {
  const InstVector *calls = &propagation->callees[parameter->function->id].calls;
  if (!type_is_pointer(constant->type->scalar) || constant->kind == VALUE_FUNCTION) return true;
  if (constant->kind == VALUE_NULL) {
    if (!propagation->has_memory_at_null && !null_is_valid(NULL, constant->type->scalar->address_space)) return true;
  } else {
    const Global *object = type_is_pointer(constant->type) ? as_global(underlying_object(constant)) : NULL;
    if (!object || object->thread_local.length) return false;
    if (global_constant_contents(object)) return true;
  }
  for (uint32_t at = 0; at < calls->count; at++)
    if (call_effects(calls->items[at]) != ANY_EFFECT ||
        call_argument_has(calls->items[at], parameter->index, ATTR_NO_ALIAS) ||
        call_argument_has(calls->items[at], parameter->index, ATTR_NO_CAPTURE))
      return false;
  return true;
}

// All but the attributes that say how the argument is passed.
static const AttributeSet *without_promises(Module *module, const AttributeSet *set) {
  return attributes_without(module, set,
                            ATTR_BIT(ATTR_NO_UNDEF) | ATTR_BIT(ATTR_NON_NULL) | ATTR_BIT(ATTR_DEREFERENCEABLE) |
                                ATTR_BIT(ATTR_DEREFERENCEABLE_OR_NULL) | ATTR_BIT(ATTR_RETURNED) |
                                ATTR_BIT(ATTR_WRITABLE));
}

static bool stop_passing(Argument *parameter, const InstVector *calls, ValueVector *dropped, Arena *arena) {
  Function *function = parameter->function;
  Module *module = module_of(&function->value);
  uint32_t index = parameter->index;
  bool changed = false;
  for (uint32_t at = 0; at < calls->count; at++) {
    Inst *call = calls->items[at];
    if (is_poison(operand(call, index))) continue;
    constant_uses_forget(function_of(call));
    PUSH(arena, dropped, operand(call, index));
    set_operand(call, index, parameter->type->poison);
    call_set_argument_attributes(function_of(call), call, index,
                                 without_promises(module, parameter_attributes(&call->call->attributes, index)));
    changed = true;
  }
  if (!changed) return false;
  drop_watchers(&parameter->value);
  function->attributes =
      attribute_list_with(function_arena(function), function->attributes, index,
                          without_promises(module, parameter_attributes(&function->attributes, index)));
  return true;
}

static bool is_plain(const Argument *parameter) {
  const uint64_t special = ATTR_BIT(ATTR_BY_VALUE) | ATTR_BIT(ATTR_BY_REF) | ATTR_BIT(ATTR_IN_ALLOCA) |
                           ATTR_BIT(ATTR_PREALLOCATED) | ATTR_BIT(ATTR_SWIFT_ERROR) | ATTR_BIT(ATTR_STRUCT_RETURN) |
                           ATTR_BIT(ATTR_ALLOC_ALIGN) | ATTR_BIT(ATTR_ALLOC_POINTER);
  const AttributeSet *set = parameter_attributes(&parameter->function->attributes, parameter->index);
  return type_is_single_value(parameter->type) && !(set && (set->present & special));
}

static void propagate_into(Propagation *propagation, Function *function) {
  const InstVector *calls = &propagation->callees[function->id].calls;
  if (function_argument_count(function) > MAX_REFINED_PARAMETERS) return;
  for (uint32_t index = 0; index < function_argument_count(function); index++) {
    Argument *parameter = &function->arguments[index];
    if (!is_plain(parameter)) continue;
    Value *constant = parameter->uses ? shared_constant(parameter, calls) : NULL;
    if (constant && keeps_attributes_true(propagation, parameter, constant)) {
      FOR_EACH_USE(use, parameter)
        if (inst_is(use->user, IS_CALL) && call_target(use->user)) enqueue(propagation, call_target(use->user));
      constant_uses_forget(function);
      replace_uses(&parameter->value, constant);
      propagation->counters[CONSTANTS]++;
    }
    if (!parameter->uses)
      propagation->counters[UNUSED] += stop_passing(parameter, calls, &propagation->dropped, propagation->arena);
  }
}

static bool has_local_parameters(const Module *module) {
  FOR_EACH_FUNCTION(function, module)
    if (global_is_local(as_global(&function->value)) && function_argument_count(function)) return true;
  return false;
}

static bool run_propagate_arguments(PassRun *run) {
  if (!has_local_parameters(run->module)) return false;
  Propagation propagation = {.arena = run->scratch,
                             .counters = run->counters,
                             .callees = NEW_ARRAY(run->scratch, Callee, run->module->global_id_limit)};
  uint64_t before = run->counters[CONSTANTS] + run->counters[UNUSED];
  FOR_EACH_GLOBAL(global, run->module->variables) visit_references(global, note_other_reference, propagation.callees);
  FOR_EACH_FUNCTION(function, run->module) note_references(&propagation, function);
  FOR_EACH_FUNCTION(function, run->module) enqueue(&propagation, function);
  for (uint32_t next = 0; next < propagation.queue.count; next++) {
    Function *function = propagation.queue.items[next];
    propagation.callees[function->id].is_queued = false;
    propagate_into(&propagation, function);
  }
  // Only now, since some of these are calls on the lists.
  for (uint32_t at = 0; at < propagation.dropped.count; at++) {
    Inst *inst = as_inst(propagation.dropped.items[at]);
    if (inst && !inst_is_erased(inst)) erase_if_dead(&inst->value);
  }
  return run->counters[CONSTANTS] + run->counters[UNUSED] != before;
}

const Pass propagate_arguments_pass = {.name = "propagate_arguments",
                                       .is_module_pass = true,
                                       .run = run_propagate_arguments,
                                       .counters = (const char *const[]){"constants", "unused", NULL}};
