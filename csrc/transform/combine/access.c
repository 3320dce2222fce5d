// Loads and stores: forwarding within a few instructions of one block, and accesses that need not or cannot happen.
#include "analysis/library.h"
#include "ir/effects.h"
#include "ir/fold.h"
#include "transform/combine/transforms.h"

enum { MAX_LOOK_BACK = 10 };

uint8_t combine_raise_alignment(Combiner *combiner, Value *pointer, uint8_t wanted_log2) {
  uint8_t known = pointer_known_align_log2(pointer);
  if (known >= wanted_log2) return known;
  PointerOffset address = pointer_strip_offset(pointer);
  const DataLayout *layout = &combiner->module->layout;
  Inst *alloca = as_op(address.base, OP_ALLOCA);
  Global *global = as_global(address.base);
  if (align_log2_at_offset(wanted_log2, (uint64_t)address.offset) < wanted_log2) return known;
  // Past the stack's own alignment, the function would have to realign its frame.
  if (alloca && (!layout->has_stack_align || wanted_log2 <= layout->stack_align_log2))
    alloca->align_log2 = MAX(alloca->align_log2, wanted_log2);
  else if (global && global_can_raise_alignment(global))
    global_request_alignment(global, wanted_log2);
  else
    return known;
  return wanted_log2;
}

static Value *improve_alignment(Combiner *combiner, Inst *access) {
  const Type *type = access_type(access);
  if (access->align_log2 >= type->align_log2) return NULL;
  uint8_t known = combine_raise_alignment(combiner, access_pointer(access), type->align_log2);
  if (known <= access->align_log2) return NULL;
  access->align_log2 = known;
  return &access->value;
}

// An access of no bytes needs no memory.
static bool is_invalid_address(const Combiner *combiner, const Inst *access, const Value *pointer) {
  if (access_type(access)->has_fixed_size && !access_type(access)->store_size) return false;
  if (pointer->opcode == OP_GEP && (pointer->flags & FLAG_INBOUNDS)) pointer = operand(as_inst(pointer), 0);
  if (pointer->kind == VALUE_POISON) return true;
  return (pointer->kind == VALUE_NULL || pointer->kind == VALUE_UNDEF) &&
         !null_is_valid(combiner->function, pointer->type->address_space);
}

static bool is_same_address(const Value *a, const Value *b) {
  if (a == b) return true;
  const Inst *left = as_op(a, OP_GEP), *right = as_op(b, OP_GEP);
  if (!left || !right || left->source_type != right->source_type || left->operand_count != right->operand_count)
    return false;
  for (uint32_t index = 0; index < left->operand_count; index++)
    if (operand(left, index) != operand(right, index)) return false;
  return true;
}

static bool is_unordered(const Inst *access) {
  return !inst_is_volatile(access) && access->ordering <= ORDER_UNORDERED;
}

// One poison lane would spoil a whole integer, so only scalars and vectors of the same shape are reinterpreted.
static bool can_forward_as(const Type *from, const Type *to) {
  if (from == to) return true;
  return type_is_single_value(from) && types_have_same_lanes(from, to) && cast_is_valid(OP_BITCAST, from, to);
}

static Value *read_from_memset(const Inst *memset, const Inst *load) {
  Location set = location_of_argument(memset, MEM_DESTINATION), read = location_of_access(load);
  uint128 byte;
  if (!match_int(operand(memset, MEM_BYTE), &byte) || !location_contains(&set, &read) || !access_is_simple(load))
    return NULL;
  return fold_repeated_byte((uint8_t)byte, load->type);
}

// What `earlier` shows the load to give, if nothing writes in between.
static Value *value_left_by(Inst *earlier, const Inst *load) {
  Value *pointer = access_pointer(load);
  if (&earlier->value == pointer)
    return earlier->opcode == OP_ALLOCA ? load->type->undef : allocation_contents(pointer, load->type);
  if (earlier->opcode == OP_CALL)
    return intrinsic_sets_memory(intrinsic_of(&earlier->value)) ? read_from_memset(earlier, load) : NULL;
  if ((earlier->opcode != OP_LOAD && earlier->opcode != OP_STORE) || !is_same_address(access_pointer(earlier), pointer))
    return NULL;
  if (!is_unordered(earlier) || earlier->ordering < load->ordering) return NULL;
  Value *value = earlier->opcode == OP_LOAD ? &earlier->value : operand(earlier, 0);
  if (can_forward_as(value->type, load->type)) return value;
  bool is_covered =
      value->type->has_fixed_size && load->type->has_fixed_size && load->type->store_size <= value->type->store_size;
  return is_constant(value) && is_covered ? fold_read(value, 0, load->type) : NULL;
}

static bool is_written_between(Combiner *combiner, const Inst *earlier, const Inst *access) {
  for (const Inst *inst = earlier->next; inst != access; inst = inst->next) {
    if (inst_is(inst, IS_PURE) || !inst_may_write(inst)) continue;
    Location location = location_of_access(access);
    // A store may give memory its old type back.
    if (access->opcode == OP_STORE) location.tags = NULL;
    if (inst_may_write_location(&combiner->aliases, inst, &location)) return true;
  }
  return false;
}

static Value *forward_to_load(Combiner *combiner, Inst *load) {
  uint32_t budget = MAX_LOOK_BACK;
  for (Inst *earlier = load->previous; earlier && budget; earlier = earlier->previous, budget--) {
    Value *value = inst_is(earlier, IS_PURE) ? NULL : value_left_by(earlier, load);
    if (!value) continue;
    if (is_written_between(combiner, earlier, load)) return NULL;
    if (value == &earlier->value && value->type == load->type)
      inst_merge_promises(combiner->function, earlier, load);
    else if (value == &earlier->value)
      inst_drop_poison_facts(combiner->function, earlier);
    return build_cast(&combiner->builder, OP_BITCAST, value, load->type);
  }
  return NULL;
}

void combine_queue_later_loads(Combiner *combiner, const Inst *inst) {
  uint32_t budget = MAX_LOOK_BACK;
  for (Inst *later = inst->next; later && budget; later = later->next, budget--)
    if (later->opcode == OP_LOAD) combine_queue(combiner, &later->value);
}

// The same access with another type or address, and only the metadata that does not depend on the value.
static Inst *build_access_like(Combiner *combiner, const Inst *access, uint32_t index, Value *value) {
  Inst *copy = combine_variant(combiner, access, index, value);
  copy->attachments = attachments_keep(function_arena(combiner->function), access->attachments,
                                       MD_ALIASING | MD_BIT(MD_NONTEMPORAL) | MD_BIT(MD_ACCESS_GROUP) |
                                           MD_BIT(MD_INVARIANT_LOAD) | MD_BIT(MD_ASSIGN_ID));
  return builder_insert(&combiner->builder, copy);
}

static bool has_plain_bytes(const Type *type) {
  return type_is_single_value(type) && !type->is_scalable && type->scalar->bits % 8 == 0;
}

// A load whose only use is a bitcast loads that type.
static Value *load_as_cast(Combiner *combiner, Inst *load) {
  Inst *cast = only_user(load);
  if (!cast || cast->opcode != OP_BITCAST || !access_is_simple(load) || !has_plain_bytes(load->type) ||
      !has_plain_bytes(cast->type))
    return NULL;
  Inst *retyped = build_access_like(combiner, load, 0, access_pointer(load));
  retyped->type = cast->type;
  combine_replace(combiner, cast, &retyped->value);
  return combine_erase(combiner, load);
}

static Value *skip_null_arm(Combiner *combiner, Inst *access, const Inst *select) {
  for (uint32_t arm = 1; arm <= 2; arm++)
    if (is_invalid_address(combiner, access, operand(select, arm)))
      return combine_set_operand(combiner, access, access_pointer_index(access), operand(select, 3 - arm));
  return NULL;
}

static Value *load_both_arms(Combiner *combiner, Inst *load, const Inst *select) {
  if (!has_one_use(&select->value) || !access_is_simple(load)) return NULL;
  Value *arms[2];
  for (uint32_t arm = 1; arm <= 2; arm++)
    if (!load_is_safe_before(load, operand(select, arm), load->type, load->align_log2)) return NULL;
  for (uint32_t arm = 1; arm <= 2; arm++)
    arms[arm - 1] = &build_load(&combiner->builder, load->type, operand(select, arm), load->align_log2)->value;
  return build_select(&combiner->builder, operand(select, 0), arms[0], arms[1]);
}

Value *combine_load(Combiner *combiner, Inst *load) {
  Value *pointer = access_pointer(load), *result;
  if (!is_unordered(load)) return NULL;
  if (is_invalid_address(combiner, load, pointer)) return combine_undefined(combiner, load);
  if (is_constant(pointer) && (result = fold_load(pointer, load->type))) return result;
  if ((result = forward_to_load(combiner, load)) || (result = load_as_cast(combiner, load))) return result;
  const Inst *select = as_op(pointer, OP_SELECT);
  if (select && ((result = skip_null_arm(combiner, load, select)) || (result = load_both_arms(combiner, load, select))))
    return result;
  return improve_alignment(combiner, load);
}

// Erases an earlier store that nothing could have seen, or this one if it writes back what was just read.
static Value *remove_useless_store(Combiner *combiner, Inst *store) {
  Value *value = operand(store, 0), *pointer = access_pointer(store);
  uint32_t budget = MAX_LOOK_BACK;
  for (Inst *earlier = store->previous; earlier && budget; earlier = earlier->previous, budget--) {
    if (inst_is(earlier, IS_PURE)) continue;
    bool is_access = earlier->opcode == OP_LOAD || earlier->opcode == OP_STORE;
    if (!is_access || !is_unordered(earlier)) return NULL;
    bool is_same_place = is_same_address(access_pointer(earlier), pointer) && access_type(earlier) == value->type;
    if (earlier->opcode == OP_LOAD)
      return &earlier->value == value && is_same_place && !is_written_between(combiner, earlier, store)
                 ? combine_erase(combiner, store)
                 : NULL;
    if (is_same_place && earlier->ordering <= store->ordering) {
      combine_erase(combiner, earlier);
      return &store->value;
    }
  }
  return NULL;
}

Value *combine_store(Combiner *combiner, Inst *store) {
  Value *value = operand(store, 0), *pointer = access_pointer(store), *result;
  if (!is_unordered(store)) return NULL;
  if (is_invalid_address(combiner, store, pointer)) return combine_undefined(combiner, store);
  // Storing undef must stay: it could replace poison.
  if (is_poison(value)) return combine_erase(combiner, store);
  const Inst *cast = as_op(value, OP_BITCAST), *select = as_op(pointer, OP_SELECT);
  if (cast && access_is_simple(store) && has_plain_bytes(value->type) && has_plain_bytes(operand(cast, 0)->type))
    return combine_set_operand(combiner, store, 0, operand(cast, 0));
  if ((select && (result = skip_null_arm(combiner, store, select))) || (result = remove_useless_store(combiner, store)))
    return result;
  return improve_alignment(combiner, store);
}

static bool fence_covers(const Inst *neighbour, const Inst *fence) {
  if (!neighbour || neighbour->opcode != OP_FENCE || neighbour->sync_scope != fence->sync_scope) return false;
  return neighbour->ordering == fence->ordering ||
         (neighbour->ordering >= ORDER_ACQ_REL && neighbour->ordering > fence->ordering);
}

Value *combine_fence(Combiner *combiner, Inst *fence) {
  return fence_covers(fence->previous, fence) || fence_covers(fence->next, fence) ? combine_erase(combiner, fence)
                                                                                  : NULL;
}
