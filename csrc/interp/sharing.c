// Decides from the original function alone what is shared, so that both of its versions meet the same surroundings.
#include "interp/sharing.h"

#include "analysis/access_tags.h"
#include "ir/call.h"
#include "ir/constant.h"

enum { MAX_SHARED_SIZE = 4096 };

static void note_global(Sharing *sharing, const Value *value) {
  const CompoundConstant *expression = as_compound(value, VALUE_EXPRESSION);
  if (expression) value = expression->parts[0];
  if (value->kind != VALUE_VARIABLE || sharing->global_count == MAX_SHARED_GLOBALS) return;
  const Global *global = as_global(value);
  if (global->is_constant || global_is_local(global) || value->type != module_of(value)->pointer_type ||
      !global->value_type->has_fixed_size || global->value_type->alloc_size > MAX_SHARED_SIZE)
    return;
  for (uint32_t index = 0; index < sharing->global_count; index++)
    if (text_equal(sharing->globals[index], global->spelling)) return;
  sharing->globals[sharing->global_count++] = global->spelling;
}

// A callee that runs has promises of its own.
static bool may_hide_promises(const Inst *inst, bool enters_callees) {
  const uint32_t kinds = MD_BIT(MD_ALIAS_SCOPE) | MD_BIT(MD_INVARIANT_LOAD) | MD_BIT(MD_INVARIANT_GROUP);
  if (inst->attachments && ((inst->attachments->present & kinds) || tags_say_immutable(inst->attachments))) return true;
  if (!inst_is(inst, IS_CALL)) return false;
  const Function *callee = call_target(inst);
  if (callee && callee->is_intrinsic) return callee->intrinsic == INTRINSIC_INVARIANT_START;
  return inst_metadata(inst, MD_TBAA) || (enters_callees && (!callee || function_is_defined(callee)));
}

Sharing sharing_of(const Function *model, bool enters_callees) {
  Sharing sharing = {.model = model, .allows_aliases = true, .allows_visits = true};
  FOR_EACH_BLOCK(block, model) {
    FOR_EACH_INST(inst, block) {
      if (may_hide_promises(inst, enters_callees)) return (Sharing){.model = model};
      if (inst_is(inst, IS_CALL) && inst_metadata(inst, MD_TBAA)) sharing.allows_aliases = false;
      for (uint32_t index = 0; index < inst->operand_count; index++) note_global(&sharing, operand(inst, index));
    }
  }
  return sharing;
}

uint64_t shared_global_address(Machine *machine, const Sharing *sharing, uint32_t index) {
  const Global *global = module_find(machine->module, sharing->globals[index]);
  return global && global->kind == VALUE_VARIABLE ? global_address(machine, global) : 0;
}

static bool argument_has(const Function *function, uint32_t index, uint64_t kinds) {
  const AttributeSet *set = parameter_attributes(&function->attributes, index);
  return set && (set->present & kinds);
}

void alias_arguments(Sampler *sampler, const Sharing *sharing, Cell *arguments) {
  const uint64_t exclusive = ATTR_BIT(ATTR_NO_ALIAS) | ATTR_BIT(ATTR_BY_VALUE) | ATTR_BIT(ATTR_STRUCT_RETURN) |
                             ATTR_BIT(ATTR_IN_ALLOCA) | ATTR_BIT(ATTR_DEAD_ON_RETURN);
  static const uint8_t offsets[] = {0, 0, 0, 0, 4, 8};
  Machine *machine = sampler->machine;
  const Function *model = sharing->model;
  VECTOR(uint64_t) targets = {0};
  for (uint32_t index = 0; index < sharing->global_count; index++)
    PUSH(&machine->lasting, &targets, shared_global_address(machine, sharing, index));
  for (uint32_t index = 0; index < function_argument_count(model); index++) {
    const Type *type = model->arguments[index].type;
    if (type == module_of(&model->value)->pointer_type && !argument_has(model, index, exclusive) && arguments->bits &&
        cell_is_defined(arguments)) {
      if (targets.count && sample_below(sampler, 3)) {
        uint64_t target = targets.items[sample_below(sampler, targets.count)];
        *arguments = cell_of(target + offsets[sample_below(sampler, COUNT_OF(offsets))]);
      } else {
        PUSH(&machine->lasting, &targets, (uint64_t)arguments->bits);
      }
    }
    arguments += cell_count(type);
  }
}

bool argument_with_reaches(const Function *function, const Cell *arguments, uint64_t kinds, const Object *object) {
  for (uint32_t index = 0; index < function_argument_count(function); index++) {
    const Type *type = function->arguments[index].type;
    if (type_is_pointer(type) && argument_has(function, index, kinds) &&
        arguments->bits - object->address < object->size)
      return true;
    arguments += cell_count(type);
  }
  return false;
}
