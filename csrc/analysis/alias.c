// Tells locations apart by their offsets, their objects and their tags, and says what instructions do to them.
#include "analysis/alias.h"

#include "analysis/access_tags.h"
#include "analysis/address.h"
#include "analysis/library.h"
#include "analysis/object_kinds.h"
#include "ir/constant.h"
#include "ir/effects.h"

enum { MAX_ORIGINS = 6, MAX_MERGES = 8, MAX_MERGED_OPERANDS = 16 };

// Offsets and sizes beyond this are not compared by sign, since they may wrap round.
#define FAR ((int64_t)1 << 59)

Location location_at(const Value *pointer, uint64_t size, const Attachments *tags) {
  PointerOffset split = pointer_strip_offset(pointer);
  return (Location){split.base, split.offset, size, underlying_object(split.base), tags};
}

Location location_of_access(const Inst *access) {
  const Type *type = access_type(access);
  return location_at(access_pointer(access), type->has_fixed_size ? type->store_size : SIZE_ONWARD,
                     access->attachments);
}

Location location_of_argument(const Inst *call, uint32_t index) {
  Intrinsic intrinsic = intrinsic_of(&call->value);
  uint64_t size = SIZE_ANYWHERE;
  if (intrinsic_copies_memory(intrinsic) || intrinsic_sets_memory(intrinsic)) {
    uint128 length;
    size = match_int(operand(call, MEM_LENGTH), &length) && length < FAR ? (uint64_t)length : SIZE_ONWARD;
  } else if (intrinsic == INTRINSIC_MASKED_LOAD || intrinsic == INTRINSIC_MASKED_STORE) {
    size = SIZE_ONWARD;
  }
  return location_at(operand(call, index), size, call->attachments);
}

// `b` starts `distance` bytes after `a`.
static AliasResult alias_at_distance(const Location *a, const Location *b, int64_t distance) {
  if (distance == 0) return ALIAS_MUST;
  const Location *first = distance > 0 ? a : b, *second = distance > 0 ? b : a;
  uint64_t gap = distance > 0 ? (uint64_t)distance : -(uint64_t)distance;
  if (!location_has_size(first)) return ALIAS_MAY;
  if (gap >= first->size) return ALIAS_NO;
  return location_has_size(second) ? ALIAS_PARTIAL : ALIAS_MAY;
}

static int64_t offset_between(const Location *from, const Location *to) {
  return offset_wrapped(from->base->type, (uint64_t)to->offset - (uint64_t)from->offset);
}

bool location_distance(const Location *from, const Location *to, int64_t *distance) {
  Distance found = {.constant = offset_between(from, to)};
  if (from->size == SIZE_ANYWHERE || to->size == SIZE_ANYWHERE) return false;
  if (from->base != to->base && (from->object != to->object || !address_distance(from, to, &found))) return false;
  *distance = found.constant;
  return !found.stride;
}

static AliasResult alias_in_object(const Location *a, const Location *b) {
  if (a->size == SIZE_ANYWHERE || b->size == SIZE_ANYWHERE) return ALIAS_MAY;
  if (a->base == b->base) return alias_at_distance(a, b, offset_between(a, b));
  Distance distance;
  if (!address_distance(a, b, &distance)) return ALIAS_MAY;
  int64_t constant = distance.constant;
  if (!distance.stride) return alias_at_distance(a, b, constant);
  uint64_t remainder = (uint64_t)constant & (distance.stride - 1);
  if (remainder >= a->size && distance.stride - remainder >= b->size) return ALIAS_NO;
  bool is_outward = (distance.only_rises && constant > 0) || (distance.only_falls && constant < 0);
  bool is_near = constant < FAR && constant > -FAR;
  return is_outward && is_near && alias_at_distance(a, b, constant) == ALIAS_NO ? ALIAS_NO : ALIAS_MAY;
}

static bool comes_from_outside(const Value *object) {
  return (object->opcode == OP_LOAD || as_call(object)) && !pointer_source(object);
}

// Whether `other`, a different object, cannot point into the local object.
static bool cannot_reach(Aliases *aliases, const Value *other, const Value *local) {
  if (other->kind == VALUE_ARGUMENT) return true;
  // An inttoptr is pure, so one from before the escape may come to stand for one after it.
  if (!as_inst(other) || other->opcode == OP_INTTOPTR) return !object_escapes(aliases, local);
  return comes_from_outside(other) && !object_escapes_by(aliases, local, (const Inst *)other);
}

static bool is_too_small(const Value *object, const Location *location) {
  uint64_t size;
  return location_has_size(location) && object_size(object, &size) && size < location->size;
}

static bool is_nothing(const Aliases *aliases, const Value *object) {
  return is_undef_or_poison(object) ||
         (object->kind == VALUE_NULL && !null_is_valid(aliases->function, object->type->address_space));
}

// `a` lies in `first` and `b` in `second`.
static bool objects_are_apart(Aliases *aliases, const Value *first, const Location *a, const Value *second,
                              const Location *b) {
  if (first == second) return false;
  bool knows_first = object_is_identified(first), knows_second = object_is_identified(second);
  if (knows_first && knows_second) return true;
  if (!knows_first && !knows_second) return is_nothing(aliases, first) || is_nothing(aliases, second);
  const Value *known = knows_first ? first : second, *other = knows_first ? second : first;
  return (is_local(known) && cannot_reach(aliases, other, known)) || is_too_small(known, knows_first ? b : a) ||
         is_nothing(aliases, other);
}

// The objects that a phi or select may point into.
typedef struct Origins {
  uint32_t count;
  const Value *items[MAX_ORIGINS];
} Origins;

static bool is_merge(const Value *value) { return value->opcode == OP_PHI || value->opcode == OP_SELECT; }

static bool add_once(const Value **items, uint32_t *count, uint32_t limit, const Value *item) {
  for (uint32_t at = 0; at < *count; at++)
    if (items[at] == item) return true;
  if (*count == limit) return false;
  items[(*count)++] = item;
  return true;
}

static Origins find_origins(const Value *merge) {
  const Origins itself = {1, {merge}};
  const Value *merges[MAX_MERGES] = {merge};
  uint32_t merge_count = 1;
  Origins origins = {0};
  for (uint32_t at = 0; at < merge_count; at++) {
    const Inst *inst = (const Inst *)merges[at];
    if (inst->operand_count > MAX_MERGED_OPERANDS || inst_is_erased(inst)) return itself;
    for (uint32_t index = inst->opcode == OP_SELECT; index < inst->operand_count; index++) {
      const Value *object = underlying_object(operand(inst, index));
      if (is_merge(object) ? !add_once(merges, &merge_count, MAX_MERGES, object)
                           : !add_once(origins.items, &origins.count, MAX_ORIGINS, object))
        return itself;
    }
  }
  return origins;
}

static Origins origins_of(Aliases *aliases, const Value *object) {
  if (!is_merge(object)) return (Origins){1, {object}};
  void **slot = map_slot(aliases->arena, &aliases->origins, object->id);
  Origins *origins = *slot;
  bool is_stale = !origins;
  // An erased instruction may have been replaced by anything.
  for (uint32_t at = 0; !is_stale && at < origins->count; at++)
    is_stale = as_inst(origins->items[at]) && inst_is_erased((const Inst *)origins->items[at]);
  if (!origins) *slot = origins = NEW(aliases->arena, Origins);
  if (is_stale) *origins = find_origins(object);
  return *origins;
}

static bool origins_are_apart(Aliases *aliases, const Location *a, const Location *b) {
  Origins first = origins_of(aliases, a->object), second = origins_of(aliases, b->object);
  for (uint32_t i = 0; i < first.count; i++)
    for (uint32_t j = 0; j < second.count; j++)
      if (!objects_are_apart(aliases, first.items[i], a, second.items[j], b)) return false;
  return true;
}

AliasResult alias(Aliases *aliases, const Location *a, const Location *b) {
  if (a->size == 0 || b->size == 0) return ALIAS_NO;
  if (a->object == b->object) {
    AliasResult result = alias_in_object(a, b);
    if (result != ALIAS_MAY) return result;
  } else if (is_merge(a->object) || is_merge(b->object) ? origins_are_apart(aliases, a, b)
                                                        : objects_are_apart(aliases, a->object, a, b->object, b)) {
    return ALIAS_NO;
  }
  return tags_are_disjoint(aliases, a->tags, b->tags) ? ALIAS_NO : ALIAS_MAY;
}

bool location_is_constant(const Location *location) {
  const Value *object = location->object;
  if (object->kind == VALUE_VARIABLE && ((const Global *)object)->is_constant) return true;
  return object_is_unchanging_argument(object) || tags_say_immutable(location->tags);
}

// Whether code other than this function's may reach the location while `inst` runs.
static bool is_exposed(Aliases *aliases, const Inst *inst, const Location *location) {
  Origins origins = origins_of(aliases, location->object);
  for (uint32_t at = 0; at < origins.count; at++)
    if (object_escapes_by(aliases, origins.items[at], inst)) return true;
  return false;
}

static bool argument_is_touched(const Inst *call, uint32_t index, bool is_write) {
  Intrinsic intrinsic = intrinsic_of(&call->value);
  if (intrinsic_copies_memory(intrinsic)) return index == (is_write ? MEM_DESTINATION : MEM_SOURCE);
  if (call_argument_has(call, index, ATTR_BY_VALUE)) return !is_write;
  return !call_argument_has(call, index, is_write ? ATTR_READ_ONLY : ATTR_WRITE_ONLY) &&
         !call_argument_has(call, index, ATTR_READ_NONE);
}

static bool arguments_may_touch(Aliases *aliases, const Inst *call, const Location *location, bool is_write) {
  for (uint32_t index = 0; index < call_argument_count(call); index++) {
    const Type *type = operand(call, index)->type;
    if (!type_is_pointer(type->scalar) || !argument_is_touched(call, index, is_write)) continue;
    if (type_is_vector(type)) return true;
    Location reached = location_of_argument(call, index);
    if (alias(aliases, &reached, location) != ALIAS_NO) return true;
  }
  return false;
}

static bool may_be_allocated_by(Aliases *aliases, const Inst *call, const Location *location) {
  if (!type_is_pointer(call->type) || !object_is_local(&call->value)) return false;
  Location whole = location_at(&call->value, SIZE_ANYWHERE, NULL);
  return alias(aliases, &whole, location) != ALIAS_NO;
}

static MemoryEffects known_effects(const Inst *call, bool is_write) {
  MemoryEffects effects = call_effects(call) & (is_write ? WRITES_ANY : READS_ANY);
  LibraryFunction known = effects ? library_call(&call->value) : LIB_NONE;
  // A program's own allocator keeps its state where the program can see it.
  return known && !function_is_defined(call_target(call)) ? effects & (MemoryEffects)library_traits(known) : effects;
}

// Takes the call's known effects, which leave this out so that other memory stays known across an allocation.
static bool reports_failure_in_errno(const Inst *call, MemoryEffects known) {
  return (known & (WRITES_INACCESSIBLE | WRITES_OTHER)) == WRITES_INACCESSIBLE && (call_effects(call) & WRITES_OTHER) &&
         (library_traits(library_call(&call->value)) & LIBRARY_ALLOCATES);
}

static bool may_be_errno(const Location *location) {
  const Global *global = as_global(location->object);
  if (location_has_size(location) && location->size > sizeof(int32_t)) return false;
  return global ? text_equal(global->name, TEXT("errno")) : !object_is_local(location->object);
}

static bool call_may_touch(Aliases *aliases, const Inst *call, const Location *location, bool is_write) {
  switch (intrinsic_of(&call->value)) {
  case INTRINSIC_STACK_SAVE: return false;
  case INTRINSIC_STACK_RESTORE: {
    const Inst *alloca = as_op(location->object, OP_ALLOCA);
    return alloca ? !alloca_is_static(alloca) : !object_is_identified(location->object);
  }
  case INTRINSIC_INVARIANT_START:
    if (is_write) return false;
    break;
  default: break;
  }
  MemoryEffects effects = known_effects(call, is_write);
  if (!effects || tags_are_disjoint(aliases, call->attachments, location->tags)) return false;
  if (effects & ON_OTHER && is_exposed(aliases, call, location)) return true;
  // What runs between the two returns of a setjmp may be this function's own code.
  if (effects & ON_OTHER && call_has(call, ATTR_RETURNS_TWICE)) return true;
  if (is_write && may_be_allocated_by(aliases, call, location)) return true;
  if (reports_failure_in_errno(call, effects) && may_be_errno(location)) return true;
  return effects & (ON_ARGUMENTS | ON_OTHER) && arguments_may_touch(aliases, call, location, is_write);
}

static bool acquires(Ordering ordering) { return ordering >= ORDER_ACQUIRE && ordering != ORDER_RELEASE; }

// Whether an atomic or a fence lets other threads' writes in, or this one's out.
static bool synchronizes(const Inst *inst, bool is_write) {
  if (!is_write) return inst->ordering > ORDER_MONOTONIC || inst->failure_ordering > ORDER_MONOTONIC;
  return inst->opcode != OP_STORE && (acquires(inst->ordering) || acquires(inst->failure_ordering));
}

static bool may_touch(Aliases *aliases, const Inst *inst, const Location *location, bool is_write) {
  switch (inst->opcode) {
  case OP_CALL:
  case OP_INVOKE:
  case OP_CALLBR: return call_may_touch(aliases, inst, location, is_write);
  case OP_FENCE: return synchronizes(inst, is_write) && is_exposed(aliases, inst, location);
  case OP_LOAD:
  case OP_STORE:
  case OP_CMPXCHG:
  case OP_ATOMICRMW: {
    if (inst->ordering > ORDER_MONOTONIC || inst->failure_ordering > ORDER_MONOTONIC)
      if (synchronizes(inst, is_write) && is_exposed(aliases, inst, location)) return true;
    if (is_write ? inst->opcode == OP_LOAD : inst->opcode == OP_STORE && access_is_simple(inst)) return false;
    Location own = location_of_access(inst);
    return alias(aliases, &own, location) != ALIAS_NO;
  }
  default: return is_write ? inst_may_write(inst) : inst_may_read(inst);
  }
}

bool inst_may_read_location(Aliases *aliases, const Inst *inst, const Location *location) {
  return may_touch(aliases, inst, location, false);
}

bool inst_may_write_location(Aliases *aliases, const Inst *inst, const Location *location) {
  return may_touch(aliases, inst, location, true) && !location_is_constant(location);
}

ObjectKind object_kind(Aliases *aliases, const Value *object) {
  if (object_is_local(object)) return object_escapes(aliases, object) ? OBJECT_ESCAPED : OBJECT_HIDDEN;
  if (object_is_identified(object)) return OBJECT_GLOBAL;
  if (object->kind == VALUE_ARGUMENT) return OBJECT_ARGUMENT;
  return object->opcode == OP_INTTOPTR || comes_from_outside(object) ? OBJECT_FOREIGN : OBJECT_UNKNOWN;
}

enum { ALL_KINDS = (2 << OBJECT_UNKNOWN) - 1, EXPOSED_KINDS = ALL_KINDS & ~(1 << OBJECT_HIDDEN) };

static uint32_t objects_behind(Aliases *aliases, const Value *pointer, ValueVector *named) {
  // Each kind may overlap different objects of the kinds from this one on.
  static const ObjectKind first_overlapped[] = {
      [OBJECT_HIDDEN] = OBJECT_UNKNOWN,  [OBJECT_ESCAPED] = OBJECT_FOREIGN, [OBJECT_GLOBAL] = OBJECT_ARGUMENT,
      [OBJECT_ARGUMENT] = OBJECT_GLOBAL, [OBJECT_FOREIGN] = OBJECT_ESCAPED, [OBJECT_UNKNOWN] = OBJECT_HIDDEN};
  if (!type_is_pointer(pointer->type)) return ALL_KINDS;
  Origins origins = origins_of(aliases, location_at(pointer, SIZE_ANYWHERE, NULL).object);
  uint32_t kinds = 1 << OBJECT_UNKNOWN;
  for (uint32_t at = 0; at < origins.count; at++) {
    ObjectKind kind = object_kind(aliases, origins.items[at]);
    if (kind <= OBJECT_GLOBAL) PUSH(aliases->arena, named, (Value *)origins.items[at]);
    kinds |= ALL_KINDS & ~((1U << first_overlapped[kind]) - 1);
  }
  return kinds;
}

static uint32_t objects_written_by_call(Aliases *aliases, const Inst *call, const Attachments *tags,
                                        ValueVector *named) {
  if (intrinsic_of(&call->value) == INTRINSIC_STACK_RESTORE || call_has(call, ATTR_RETURNS_TWICE)) return ALL_KINDS;
  MemoryEffects effects = known_effects(call, true);
  if (!effects || tags_are_disjoint(aliases, call->attachments, tags)) return 0;
  uint32_t kinds = effects & ON_OTHER || reports_failure_in_errno(call, effects) ? EXPOSED_KINDS : 0;
  if (type_is_pointer(call->type) && object_is_local(&call->value))
    kinds |= objects_behind(aliases, &call->value, named);
  for (uint32_t index = 0; effects & (ON_ARGUMENTS | ON_OTHER) && index < call_argument_count(call); index++)
    if (type_is_pointer(operand(call, index)->type->scalar) && argument_is_touched(call, index, true))
      kinds |= objects_behind(aliases, operand(call, index), named);
  return kinds;
}

uint32_t inst_written_objects(Aliases *aliases, const Inst *inst, const Attachments *tags, ValueVector *named) {
  if (inst_is(inst, IS_CALL)) return objects_written_by_call(aliases, inst, tags, named);
  bool writes_bytes = inst->opcode == OP_STORE || inst->opcode == OP_CMPXCHG || inst->opcode == OP_ATOMICRMW;
  if (!writes_bytes && inst->opcode != OP_LOAD && inst->opcode != OP_FENCE) return ALL_KINDS;
  uint32_t kinds = synchronizes(inst, true) ? EXPOSED_KINDS : 0;
  if (!writes_bytes || tags_are_disjoint(aliases, inst->attachments, tags)) return kinds;
  return kinds | objects_behind(aliases, access_pointer(inst), named);
}
