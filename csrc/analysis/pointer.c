// Bases, objects, alignment and dereferenceability, read from a pointer's definition.
#include "analysis/pointer.h"

#include "analysis/library.h"
#include "ir/constant.h"
#include "ir/effects.h"
#include "ir/operation.h"
#include "text/metadata.h"

enum { MAX_STEPS = 24, MAX_SCANNED = 32 };

static Opcode operation_opcode(const Value *value) {
  const CompoundConstant *expression = as_compound(value, VALUE_EXPRESSION);
  return expression ? expression->operation : value->opcode;
}

static Value *first_operand(const Value *value) {
  return value->kind == VALUE_INST ? operand((const Inst *)value, 0) : ((const CompoundConstant *)value)->parts[0];
}

static Value *alias_target(const Value *value) {
  const Global *global = (const Global *)value;
  return value->kind == VALUE_ALIAS && !global_is_interposable(global) ? global->initializer : NULL;
}

int64_t offset_wrapped(const Type *pointer, uint64_t offset) {
  uint32_t width = pointer->scalar->index_bits;
  return width >= 64 ? (int64_t)offset : (int64_t)sign_extend(offset, width);
}

PointerOffset pointer_strip_offset(const Value *pointer) {
  uint64_t total = 0;
  bool is_inbounds = true, turns_back = false;
  for (uint32_t step = 0; step < MAX_STEPS; step++) {
    Opcode opcode = operation_opcode(pointer);
    int64_t offset = 0;
    bool is_step = opcode == OP_GEP ? gep_constant_offset(pointer, &offset) : opcode == OP_BITCAST;
    const Value *source = is_step ? first_operand(pointer) : alias_target(pointer);
    if (!source || source->type != pointer->type) break;
    if (opcode == OP_GEP && !(pointer->flags & FLAG_INBOUNDS)) is_inbounds = false;
    if (offset && total && (offset < 0) != ((int64_t)total < 0)) turns_back = true;
    total += (uint64_t)offset;
    pointer = source;
  }
  return (PointerOffset){(Value *)pointer, total ? offset_wrapped(pointer->type, total) : 0, is_inbounds, turns_back};
}

static Value *returned_argument(const Inst *call) {
  switch (intrinsic_of(&call->value)) {
  case INTRINSIC_PTRMASK:
  case INTRINSIC_LAUNDER_GROUP:
  case INTRINSIC_STRIP_GROUP:
  case INTRINSIC_THREADLOCAL_ADDRESS: return operand(call, 0);
  default: break;
  }
  for (uint32_t index = 0; index < call_argument_count(call); index++)
    if (operand(call, index)->type == call->type && call_argument_has(call, index, ATTR_RETURNED))
      return operand(call, index);
  return NULL;
}

Value *pointer_source(const Value *pointer) {
  Value *source;
  switch (operation_opcode(pointer)) {
  case OP_GEP:
  case OP_BITCAST:
  case OP_ADDRSPACECAST: source = first_operand(pointer); break;
  case OP_CALL:
  case OP_INVOKE: source = returned_argument((const Inst *)pointer); break;
  default: source = alias_target(pointer);
  }
  return source && type_is_pointer(source->type) ? source : NULL;
}

Value *underlying_object(const Value *pointer) {
  for (uint32_t step = 0; step < MAX_STEPS; step++) {
    const Value *source = pointer_source(pointer);
    if (!source) break;
    pointer = source;
  }
  return (Value *)pointer;
}

static const AttributeSet *argument_attributes(const Value *value) {
  const Argument *argument = as_argument(value);
  return argument ? parameter_attributes(&argument->function->attributes, argument->index) : NULL;
}

// A coroutine returns to its caller when it suspends, and "noalias" binds the caller no longer.
static bool is_exclusive_argument(const Value *value) {
  return attributes_have(argument_attributes(value), ATTR_NO_ALIAS) &&
         !function_has(as_argument(value)->function, ATTR_PRESPLIT_COROUTINE);
}

bool object_is_unchanging_argument(const Value *object) {
  return is_exclusive_argument(object) && attributes_have(argument_attributes(object), ATTR_READ_ONLY);
}

bool object_is_local(const Value *object) {
  if (object->opcode == OP_ALLOCA) return true;
  if (as_call(object))
    return (call_result_has((const Inst *)object, ATTR_NO_ALIAS) || is_allocation(object)) && !pointer_source(object);
  return is_exclusive_argument(object) || attributes_have(argument_attributes(object), ATTR_BY_VALUE);
}

bool object_is_identified(const Value *object) {
  return object->kind == VALUE_VARIABLE || object->kind == VALUE_FUNCTION || object_is_local(object);
}

static bool fixed_size(const Type *type, uint64_t *size) {
  if (!type || !type->has_fixed_size) return false;
  *size = type->alloc_size;
  return true;
}

bool object_size(const Value *object, uint64_t *size) {
  if (object->opcode == OP_ALLOCA) return alloca_size((const Inst *)object, size);
  if (as_call(object)) return allocation_size(object, size);
  if (object->kind == VALUE_VARIABLE) {
    const Global *global = (const Global *)object;
    return global->initializer && !global_is_interposable(global) && global->linkage != LINKAGE_APPENDING &&
           fixed_size(global->value_type, size);
  }
  const Attribute *by_value = attributes_find(argument_attributes(object), ATTR_BY_VALUE);
  return by_value && fixed_size(by_value->type, size);
}

// The number that an argument, a call or a load states by that attribute or metadata, or 0.
static uint64_t stated_number(const Value *pointer, AttributeKind attribute, MetadataKind metadata) {
  if (as_call(pointer)) return call_result_number((const Inst *)pointer, attribute);
  if (pointer->opcode != OP_LOAD) return attributes_number(argument_attributes(pointer), attribute);
  Metadata *node = inst_metadata((const Inst *)pointer, metadata);
  uint128 bits;
  return node && metadata_int_at(node, 0, &bits) ? (uint64_t)bits : 0;
}

// The least alignment of what a getelementptr may add.
static uint8_t step_align_log2(const Inst *gep) {
  uint8_t align_log2 = MAX_ALIGN_LOG2;
  const Type *type = gep->source_type;
  for (uint32_t at = 1; at < gep->operand_count; at++) {
    const Value *index = operand(gep, at);
    uint128 bits = 1;
    match_int(index, &bits);
    if (!type->has_fixed_size) return 0;
    uint64_t step = at == 1 ? (uint64_t)bits * type->alloc_size : type_part_offset(type, (uint64_t)bits);
    align_log2 = align_log2_at_offset(align_log2, step);
    if (at > 1) type = gep_step(type, index);
  }
  return align_log2;
}

static uint8_t base_align_log2(const Value *base) {
  if (base->opcode == OP_ALLOCA) return ((const Inst *)base)->align_log2;
  if (base->kind == VALUE_VARIABLE) return global_known_align_log2((const Global *)base);
  uint64_t bytes = stated_number(base, ATTR_ALIGN, MD_ALIGN);
  return bytes ? align_log2_at_offset(MAX_ALIGN_LOG2, bytes) : 0;
}

uint8_t pointer_known_align_log2(const Value *pointer) {
  uint8_t limit = MAX_ALIGN_LOG2;
  for (uint32_t step = 0; step < MAX_STEPS && type_is_pointer(pointer->type); step++) {
    PointerOffset split = pointer_strip_offset(pointer);
    limit = align_log2_at_offset(limit, (uint64_t)split.offset);
    const Inst *gep = as_op(split.base, OP_GEP);
    uint8_t known = gep ? step_align_log2(gep) : base_align_log2(split.base);
    limit = MIN(limit, known);
    if (!gep) return limit;
    pointer = operand(gep, 0);
  }
  return 0;
}

static bool is_stated_non_null(const Value *pointer) {
  if (as_call(pointer)) return call_result_has((const Inst *)pointer, ATTR_NON_NULL);
  if (pointer->opcode == OP_LOAD) return inst_metadata((const Inst *)pointer, MD_NON_NULL);
  return attributes_have(argument_attributes(pointer), ATTR_NON_NULL);
}

bool pointer_is_non_null(const Function *function, const Value *pointer) {
  if (!type_is_pointer(pointer->type)) return false;
  if (is_stated_non_null(pointer)) return true;
  if (null_is_valid(function, pointer->type->address_space)) return false;
  for (uint32_t step = 0; step < MAX_STEPS && operation_opcode(pointer) == OP_GEP; step++) {
    if (!(pointer->flags & (FLAG_INBOUNDS | FLAG_NUW))) return false;
    int64_t offset;
    if (gep_constant_offset(pointer, &offset) && offset) return true;
    pointer = first_operand(pointer);
  }
  if (is_global(pointer)) return global_is_placed(as_global(pointer));
  return pointer->opcode == OP_ALLOCA || is_stated_non_null(pointer) ||
         attributes_have(argument_attributes(pointer), ATTR_BY_VALUE) ||
         stated_number(pointer, ATTR_DEREFERENCEABLE, MD_DEREFERENCEABLE);
}

// "dereferenceable" speaks of the moment of the definition, so it lasts only where nothing can free the memory.
static bool cannot_be_freed(const Function *function, const Value *base) {
  const AttributeSet *set = argument_attributes(base), *own = function->attributes.function;
  if (object_is_unchanging_argument(base)) return true;
  if (function_has(function, ATTR_PRESPLIT_COROUTINE)) return false;
  if (own && !(own->memory & WRITES_ANY)) return true;
  return set && function_has(function, ATTR_NO_SYNC) &&
         (function_has(function, ATTR_NO_FREE) || attributes_have(set, ATTR_NO_FREE));
}

static uint64_t stated_bytes(const Value *base) {
  uint64_t bytes = stated_number(base, ATTR_DEREFERENCEABLE, MD_DEREFERENCEABLE);
  if (bytes || !is_stated_non_null(base)) return bytes;
  return stated_number(base, ATTR_DEREFERENCEABLE_OR_NULL, MD_DEREFERENCEABLE_OR_NULL);
}

static uint64_t lasting_bytes(const Function *function, const Value *base) {
  uint64_t size = 0;
  const Global *global = base->kind == VALUE_VARIABLE ? (const Global *)base : NULL;
  if (global) return global_is_placed(global) && fixed_size(global->value_type, &size) ? size : 0;
  // A stackrestore may free a dynamic alloca.
  if (base->opcode == OP_ALLOCA && !alloca_is_static((const Inst *)base)) return 0;
  if (!as_call(base) && object_size(base, &size)) return size;
  return cannot_be_freed(function, base) ? stated_bytes(base) : 0;
}

static bool fits(int64_t offset, uint64_t size, uint64_t bytes) {
  return offset >= 0 && size <= bytes && (uint64_t)offset <= bytes - size;
}

bool pointer_is_dereferenceable(const Function *function, const Value *pointer, uint64_t size) {
  PointerOffset split = pointer_strip_offset(pointer);
  return !split.turns_back && fits(split.offset, size, lasting_bytes(function, split.base));
}

static bool may_free(const Inst *inst) {
  // A releasing store may tell another thread to.
  if (inst->opcode == OP_STORE) return inst->ordering > ORDER_MONOTONIC;
  if (!inst_is(inst, IS_CALL)) return inst_may_write(inst);
  Intrinsic intrinsic = intrinsic_of(&inst->value);
  if (intrinsic) return intrinsic == INTRINSIC_STACK_RESTORE;
  return inst_may_write(inst) && !(call_has(inst, ATTR_NO_FREE) && call_has(inst, ATTR_NO_SYNC));
}

// Whether an access or a "dereferenceable" shortly before `place` shows the load to be safe, with no freeing between.
static bool is_shown_safe(const Inst *place, const Value *pointer, uint64_t size, uint8_t align_log2) {
  PointerOffset split = pointer_strip_offset(pointer);
  bool is_aligned = pointer_known_align_log2(pointer) >= align_log2;
  bool is_stated = is_aligned && !split.turns_back && fits(split.offset, size, stated_bytes(split.base));
  const Block *block = place->block;
  const Inst *inst = place->previous;
  for (uint32_t scanned = 0; scanned < MAX_SCANNED; scanned++) {
    if (!inst) {
      if (block->pred_count != 1) return is_stated && block == block->function->entry;
      block = predecessor(block, 0);
      inst = block->last;
      continue;
    }
    if (&inst->value == split.base) return is_stated;
    if ((inst->opcode == OP_LOAD || inst->opcode == OP_STORE) && !inst_is_volatile(inst)) {
      PointerOffset other = pointer_strip_offset(access_pointer(inst));
      uint64_t distance = (uint64_t)split.offset - (uint64_t)other.offset;
      bool is_related = access_pointer(inst) == pointer || (other.base == split.base && !split.turns_back);
      if (is_related && access_type(inst)->has_fixed_size &&
          fits((int64_t)distance, size, access_type(inst)->store_size) &&
          (is_aligned || align_log2_at_offset(inst->align_log2, distance) >= align_log2))
        return true;
    }
    if (may_free(inst)) return false;
    inst = inst->previous;
  }
  return false;
}

static bool is_sanitized(const Function *function) {
  return function_has(function, ATTR_SANITIZE_ADDRESS) || function_has(function, ATTR_SANITIZE_HWADDRESS) ||
         function_has(function, ATTR_SANITIZE_THREAD);
}

bool load_is_safe_anywhere(const Function *function, const Value *pointer, const Type *type, uint8_t align_log2) {
  return type->has_fixed_size && pointer_is_dereferenceable(function, pointer, type->store_size) &&
         pointer_known_align_log2(pointer) >= align_log2 && !is_sanitized(function);
}

bool load_is_safe_before(const Inst *place, const Value *pointer, const Type *type, uint8_t align_log2) {
  const Function *function = function_of(place);
  if (!type->has_fixed_size || is_sanitized(function)) return false;
  return load_is_safe_anywhere(function, pointer, type, align_log2) ||
         is_shown_safe(place, pointer, type->store_size, align_log2);
}
