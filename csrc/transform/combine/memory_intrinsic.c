// memcpy, memmove and memset, and the masked loads and stores whose masks are constant.
#include "transform/combine/transforms.h"
#include "transform/reinterpret.h"

static uint8_t stated_alignment(const Inst *call, uint32_t index) {
  uint64_t bytes = call_argument_number(call, index, ATTR_ALIGN);
  return bytes ? (uint8_t)trailing_zeros(bytes, 64) : 0;
}

static bool pass_on_alignment(Combiner *combiner, Inst *call, uint32_t index) {
  uint8_t known = pointer_known_align_log2(operand(call, index));
  if (known <= stated_alignment(call, index)) return false;
  Text spelling = arena_format(combiner->scratch, "align %llu", 1ULL << known);
  const AttributeSet *set = parameter_attributes(&call->call->attributes, index);
  call_set_argument_attributes(combiner->function, call, index,
                               attributes_with(combiner->module, set, attribute_from(spelling, NULL)));
  return true;
}

static void inherit_from_call(Combiner *combiner, Inst *access, const Inst *call) {
  uint32_t kept = (MD_ALIASING & ~MD_BIT(MD_TBAA_STRUCT)) | MD_BIT(MD_ACCESS_GROUP) |
                  (access->opcode == OP_STORE ? MD_BIT(MD_ASSIGN_ID) : 0);
  access->attachments = attachments_keep(function_arena(combiner->function), call->attachments, kept);
  if (!is_int(operand(call, MEM_VOLATILE), 0)) access->traits |= TRAIT_VOLATILE;
}

// A copy or a fill of one integer's size is a store of that integer.
static Value *as_single_store(Combiner *combiner, Inst *call, uint32_t length) {
  const Type *type = type_int(combiner->module, 8 * (uint64_t)length);
  Value *value = operand(call, MEM_SOURCE);
  if (type_is_pointer(value->type)) {
    Inst *load = build_load(&combiner->builder, type, value, stated_alignment(call, MEM_SOURCE));
    inherit_from_call(combiner, load, call);
    value = &load->value;
  } else {
    if (!can_repeat_byte(value, type)) return NULL;
    value = build_repeated_byte(&combiner->builder, value, type);
  }
  inherit_from_call(
      combiner,
      build_store(&combiner->builder, value, operand(call, MEM_DESTINATION), stated_alignment(call, MEM_DESTINATION)),
      call);
  return combine_erase(combiner, call);
}

// Nothing may write a constant, so it cannot overlap the destination.
static Value *move_as_copy(Combiner *combiner, Inst *call) {
  const Global *source = as_global(underlying_object(operand(call, MEM_SOURCE)));
  if (!source || !source->is_constant) return NULL;
  Function *copy = intrinsic_declaration(combiner->module, INTRINSIC_MEMCPY, call->call->signature->members);
  return copy ? combine_set_operand(combiner, call, call->operand_count - 1, &copy->value) : NULL;
}

Value *combine_memory_intrinsic(Combiner *combiner, Inst *call) {
  Intrinsic intrinsic = intrinsic_of(&call->value);
  Value *length = operand(call, MEM_LENGTH), *source = operand(call, MEM_SOURCE);
  bool is_volatile = !is_int(operand(call, MEM_VOLATILE), 0), copies = intrinsic_copies_memory(intrinsic);
  if (is_zero(length) || (!is_volatile && (source == operand(call, MEM_DESTINATION) || (!copies && is_poison(source)))))
    return combine_erase(combiner, call);
  bool has_changed = pass_on_alignment(combiner, call, MEM_DESTINATION);
  if (copies) has_changed |= pass_on_alignment(combiner, call, MEM_SOURCE);
  uint128 bytes;
  Value *result = match_int(length, &bytes) && bytes <= 8 && is_power_of_two(bytes)
                      ? as_single_store(combiner, call, (uint32_t)bytes)
                      : NULL;
  if (!result && intrinsic == INTRINSIC_MEMMOVE) result = move_as_copy(combiner, call);
  return result || !has_changed ? result : &call->value;
}

// Before LLVM 22 the alignment is an argument, which follows the pointer.
static uint8_t masked_alignment(const Inst *call, uint32_t pointer) {
  uint128 bytes;
  if (call_argument_count(call) == 3) return stated_alignment(call, pointer);
  return match_int(operand(call, pointer + 1), &bytes) && is_power_of_two(bytes) ? (uint8_t)trailing_zeros(bytes, 64)
                                                                                 : 0;
}

Value *combine_masked_access(Combiner *combiner, Inst *call) {
  bool is_load = !type_is_void(call->type);
  uint32_t last = call_argument_count(call) - 1, pointer = !is_load;
  Value *mask = operand(call, last - is_load);
  if (is_zero(mask)) return is_load ? operand(call, last) : combine_erase(combiner, call);
  if (!is_int(mask, -1)) return NULL;
  if (is_load)
    return &build_load(&combiner->builder, call->type, operand(call, pointer), masked_alignment(call, pointer))->value;
  build_store(&combiner->builder, operand(call, 0), operand(call, pointer), masked_alignment(call, pointer));
  return combine_erase(combiner, call);
}
