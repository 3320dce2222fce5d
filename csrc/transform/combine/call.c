// Call sites: calls that cannot happen, facts that pass from caller and callee to the call, and indirect calls that
// can be made direct.
#include "analysis/library.h"
#include "ir/dominators.h"
#include "ir/effects.h"
#include "transform/combine/transforms.h"

enum { MAX_TRAMPOLINE_DISTANCE = 32 };

// Attributes that change how an argument is passed.
static const uint64_t PASSING_ATTRIBUTES =
    ATTR_BIT(ATTR_BY_VALUE) | ATTR_BIT(ATTR_BY_REF) | ATTR_BIT(ATTR_IN_ALLOCA) | ATTR_BIT(ATTR_PREALLOCATED) |
    ATTR_BIT(ATTR_STRUCT_RETURN) | ATTR_BIT(ATTR_SWIFT_ERROR) | ATTR_BIT(ATTR_IN_REGISTER) | ATTR_BIT(ATTR_NEST);

static bool cannot_be_called(const Combiner *combiner, const Inst *call) {
  const Value *callee = call_callee(call);
  const Function *function = as_function(callee);
  if (!function)
    return is_undef_or_poison(callee) ||
           (callee->kind == VALUE_NULL && !null_is_valid(combiner->function, callee->type->address_space));
  return call_breaks_convention(call, function);
}

// A call like `model` of another function, before it. An invoke is edited in place instead, and must keep its type.
static Inst *recall(Combiner *combiner, Inst *model, Function *callee, const ValueVector *arguments,
                    AttributeList attributes) {
  Inst *call = build_call(&combiner->builder, callee->value_type, &callee->value, arguments->items, arguments->count);
  CallSite *site = call_edit_site(combiner->function, call);
  site->attributes = attributes;
  site->convention = model->call->convention;
  site->tail = model->call->tail;
  if (model->opcode == OP_CALL) return call;
  for (uint32_t index = 0; index < model->operand_count; index++) {
    combine_queue(combiner, operand(model, index));
    use_clear(&model->operands[index]);
  }
  model->operands = NEW_ARRAY(function_arena(combiner->function), Use, call->operand_count);
  model->operand_count = call->operand_count;
  model->call = site;
  for (uint32_t index = 0; index < call->operand_count; index++) {
    model->operands[index].user = model;
    set_operand(model, index, operand(call, index));
  }
  inst_erase(call);
  return model;
}

static bool is_same_width_address(const Type *integer, const Type *pointer) {
  return type_is_int(integer) && type_is_pointer(pointer) && !pointer->is_non_integral &&
         integer->bits == pointer->bits;
}

// The cast that changes no bit, or OP_NONE.
static Opcode harmless_cast(const Type *from, const Type *to) {
  if (is_same_width_address(from, to)) return OP_INTTOPTR;
  if (is_same_width_address(to, from)) return OP_PTRTOINT;
  return from == to || cast_is_valid(OP_BITCAST, from, to) ? OP_BITCAST : OP_NONE;
}

static uint64_t passing_of(const AttributeList *list, uint32_t index) {
  const AttributeSet *set = parameter_attributes(list, index);
  return set ? set->present & PASSING_ATTRIBUTES : 0;
}

// The real signature of a declaration or a weak function is unknown, so it must be passed the very same arguments.
static bool differs_harmlessly(const Inst *call, const Function *callee) {
  const Type *actual = callee->value_type, *assumed = call->call->signature;
  uint32_t count = call_argument_count(call);
  bool is_known = function_is_defined(callee) && !global_is_interposable(as_global(&callee->value)) &&
                  !function_has(callee, ATTR_NAKED);
  if (callee->is_intrinsic || attributes_find_named(callee->attributes.function, TEXT("\"thunk\""))) return false;
  if (actual->element != call->type &&
      (call->opcode != OP_CALL || (!harmless_cast(actual->element, call->type) &&
                                   (call->uses || !is_known || type_is_aggregate(actual->element)))))
    return false;
  if (count < actual->count ||
      (!is_known && (actual->is_vararg != assumed->is_vararg || actual->count != assumed->count)))
    return false;
  if (count > actual->count && (actual->is_vararg ? !assumed->is_vararg : !is_known)) return false;
  for (uint32_t index = 0; index < count; index++) {
    uint64_t passing = passing_of(&call->call->attributes, index);
    if (passing != passing_of(&callee->attributes, index)) return false;
    if (actual->element != call->type && call_argument_has(call, index, ATTR_RETURNED)) return false;
    const Type *given = operand(call, index)->type;
    if (index < actual->count && given != actual->members[index] &&
        (passing || !harmless_cast(given, actual->members[index])))
      return false;
  }
  return true;
}

static Value *call_directly(Combiner *combiner, Inst *call, Function *callee) {
  const Type *signature = callee->value_type;
  uint32_t count = signature->is_vararg ? call_argument_count(call) : (uint32_t)signature->count;
  AttributeList attributes = call->call->attributes;
  ValueVector arguments = {0};
  for (uint32_t index = 0; index < count; index++) {
    Value *argument = operand(call, index);
    if (index < signature->count && argument->type != signature->members[index]) {
      argument = build_cast(&combiner->builder, harmless_cast(argument->type, signature->members[index]), argument,
                            signature->members[index]);
      attributes = attribute_list_with(function_arena(combiner->function), attributes, index, NULL);
    }
    PUSH(combiner->scratch, &arguments, argument);
  }
  attributes.parameter_count = MIN(attributes.parameter_count, count);
  if (signature->element != call->type) attributes.result = NULL;
  Inst *direct = recall(combiner, call, callee, &arguments, attributes);
  if (direct == call) return &call->value;
  if (!call->uses) return combine_erase(combiner, call);
  return build_cast(&combiner->builder, harmless_cast(direct->type, call->type), &direct->value, call->type);
}

// The init.trampoline that filled the memory: the only writer of an alloca, or the last one before the call.
static const Inst *trampoline_initializer(const Inst *call, const Value *memory) {
  const Inst *found = NULL;
  uint32_t budget = MAX_TRAMPOLINE_DISTANCE;
  for (const Inst *inst = call->previous; inst && budget; inst = inst->previous, budget--) {
    if (as_intrinsic(&inst->value, INTRINSIC_INIT_TRAMPOLINE) && operand(inst, 0) == memory) return inst;
    if (inst_may_write(inst)) break;
  }
  if (memory->opcode != OP_ALLOCA) return NULL;
  FOR_EACH_USE(use, as_inst(memory)) {
    if (as_intrinsic(&use->user->value, INTRINSIC_ADJUST_TRAMPOLINE)) continue;
    if (found || use_index(use) != 0 || !as_intrinsic(&use->user->value, INTRINSIC_INIT_TRAMPOLINE)) return NULL;
    found = use->user;
  }
  return found;
}

static Value *call_through_trampoline(Combiner *combiner, Inst *call, const Inst *adjust) {
  const Inst *initializer = trampoline_initializer(call, operand(adjust, 0));
  Function *callee = initializer ? as_function(operand(initializer, 1)) : NULL;
  if (!callee || callee->value_type->element != call->type || !value_dominates(operand(initializer, 2), call))
    return NULL;
  const Type *signature = callee->value_type;
  AttributeList attributes = {call->call->attributes.function, call->call->attributes.result, NULL, 0};
  ValueVector arguments = {0};
  for (uint32_t taken = 0; taken < call_argument_count(call) || arguments.count < signature->count;) {
    uint32_t index = arguments.count;
    const AttributeSet *declared = parameter_attributes(&callee->attributes, index);
    bool is_nest = attributes_have(declared, ATTR_NEST);
    if (!is_nest && (taken == call_argument_count(call) || call_argument_has(call, taken, ATTR_NEST))) return NULL;
    Value *argument = is_nest ? operand(initializer, 2) : operand(call, taken);
    if (index < signature->count ? argument->type != signature->members[index] : !signature->is_vararg) return NULL;
    attributes = attribute_list_with(function_arena(combiner->function), attributes, index,
                                     is_nest ? declared : parameter_attributes(&call->call->attributes, taken++));
    PUSH(combiner->scratch, &arguments, argument);
  }
  Inst *direct = recall(combiner, call, callee, &arguments, attributes);
  return direct == call || !type_is_void(call->type) ? &direct->value : combine_erase(combiner, call);
}

static Value *combine_indirect_call(Combiner *combiner, Inst *call) {
  Value *callee = call_callee(call);
  if (call->call->bundle_count) return NULL;
  if (as_intrinsic(callee, INTRINSIC_ADJUST_TRAMPOLINE))
    return call_through_trampoline(combiner, call, as_inst(callee));
  return as_function(callee) && differs_harmlessly(call, as_function(callee))
             ? call_directly(combiner, call, as_function(callee))
             : NULL;
}

static Value *use_returned_argument(Combiner *combiner, Inst *call) {
  for (uint32_t index = 0; index < call_argument_count(call); index++) {
    if (operand(call, index)->type != call->type || !call_argument_has(call, index, ATTR_RETURNED) ||
        call_argument_has(call, index, ATTR_BY_VALUE))
      continue;
    combine_replace_uses(combiner, call, operand(call, index));
    return &call->value;
  }
  return NULL;
}

// An exception that left a call in a "nounwind" function would leave that function.
static Value *inherit_nounwind(Combiner *combiner, Inst *call) {
  if (call->opcode != OP_CALL || !function_has(combiner->function, ATTR_NO_UNWIND) || !inst_may_unwind(call) ||
      call_callee(call)->kind == VALUE_INLINE_ASM || call->call->bundle_count)
    return NULL;
  return combine_add_attribute(combiner, call, TEXT("nounwind"));
}

bool combine_promised_operand(Combiner *combiner, Inst *user, uint32_t index, const AttributeSet *attributes) {
  if (attributes_have(attributes, ATTR_NO_FP_CLASS)) return combine_demanded_classes(combiner, user, index, attributes);
  const Inst *select = attributes_have(attributes, ATTR_NON_NULL) ? as_op(operand(user, index), OP_SELECT) : NULL;
  for (uint32_t arm = 1; select && arm <= 2; arm++)
    if (operand(select, arm)->kind == VALUE_NULL) return combine_adopt(combiner, user, index, operand(select, 3 - arm));
  return false;
}

static bool simplify_arguments(Combiner *combiner, Inst *call) {
  const AttributeList *list = &call->call->attributes;
  for (uint32_t index = 0; index < MIN(list->parameter_count, call_argument_count(call)); index++)
    if (combine_promised_operand(combiner, call, index, list->parameters[index])) return true;
  return false;
}

Value *combine_call(Combiner *combiner, Inst *call) {
  if (call->call->tail == TAIL_MUST) return NULL;
  if (intrinsic_of(&call->value)) return combine_intrinsic(combiner, call);
  if (cannot_be_called(combiner, call)) return combine_undefined(combiner, call);
  if (simplify_arguments(combiner, call)) return &call->value;
  const Function *target = call_target(call);
  Value *result = NULL;
  if (!target)
    result = combine_indirect_call(combiner, call);
  else if (call->opcode == OP_CALL)
    result = target->is_intrinsic ? combine_target_intrinsic(combiner, call) : combine_library_call(combiner, call);
  if (!result && call->uses) result = use_returned_argument(combiner, call);
  return result ? result : inherit_nounwind(combiner, call);
}
