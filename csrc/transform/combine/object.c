// Whole allocas and allocations: those that nothing reads, and those that only ever hold a copy of a constant.
#include "analysis/library.h"
#include "ir/dominators.h"
#include "ir/effects.h"
#include "transform/cfg/edit.h"
#include "transform/combine/transforms.h"

// A constant count becomes part of the type.
Value *combine_alloca(Combiner *combiner, Inst *alloca) {
  Value *count = operand(alloca, 0);
  uint64_t size;
  if (count->kind != VALUE_INT || const_bits(count) == 1 || alloca->traits || !alloca_size(alloca, &size) ||
      size > UINT32_MAX || const_bits(count) > UINT32_MAX || alloca->source_type->depth + 1 >= MAX_TYPE_DEPTH)
    return NULL;
  alloca->source_type = type_array(alloca->source_type, (uint64_t)const_bits(count));
  return combine_set_operand(combiner, alloca, 0, const_i32(combiner->module, 1));
}

typedef enum Role { ROLE_OTHER, ROLE_DERIVES, ROLE_HARMLESS } Role;

typedef struct Users {
  Inst *object;
  InstVector items; // The object, then each user after the address that it uses.
  Inst *copy;       // The one memcpy into it.
} Users;

// False if some use of the object, or of an address derived from it, has no role.
static bool collect_users(Combiner *combiner, Users *users, Role (*role_of)(Users *users, const Use *use)) {
  FOR_EACH_USE(use, users->object)
    if (role_of(users, use) == ROLE_OTHER) return false;
  users->copy = NULL;
  PUSH(combiner->scratch, &users->items, users->object);
  for (uint32_t next = 0; next < users->items.count; next++) {
    const Inst *address = users->items.items[next];
    if (next && address->opcode != OP_GEP) continue;
    FOR_EACH_USE(use, address) {
      if (role_of(users, use) == ROLE_OTHER) return false;
      PUSH(combiner->scratch, &users->items, use->user);
    }
  }
  return true;
}

static bool is_plain_memory_intrinsic(const Inst *inst) {
  Intrinsic intrinsic = intrinsic_of(&inst->value);
  return (intrinsic_copies_memory(intrinsic) || intrinsic_sets_memory(intrinsic)) &&
         is_int(operand(inst, MEM_VOLATILE), 0);
}

static Role role_in_unread_object(Users *users, const Use *use) {
  const Inst *user = use->user;
  uint32_t index = use_index(use);
  bool is_heap = users->object->opcode != OP_ALLOCA, is_harmless;
  switch (user->opcode) {
  case OP_GEP: return type_is_pointer(user->type) ? ROLE_DERIVES : ROLE_OTHER;
  case OP_STORE: is_harmless = index == 1 && !inst_is_volatile(user); break;
  // An allocation that is left out may be taken to have succeeded, unless its alignment could make it fail.
  case OP_ICMP:
    is_harmless = is_heap && use->value == &users->object->value && predicate_is_equality(user->predicate) &&
                  operand(user, 1)->kind == VALUE_NULL && library_call(use->value) != LIB_ALIGNED_ALLOC &&
                  !null_is_valid(function_of(user), use->value->type->address_space);
    break;
  case OP_CALL:
    is_harmless =
        is_lifetime_marker(user) || (index == MEM_DESTINATION && is_plain_memory_intrinsic(user)) ||
        (is_heap && use->value == &users->object->value && freed_pointer(&user->value) == use->value && !user->uses);
    break;
  default: is_harmless = false;
  }
  return is_harmless ? ROLE_HARMLESS : ROLE_OTHER;
}

static Value *remove_unread_object(Combiner *combiner, Inst *object) {
  Users users = {.object = object};
  if (!collect_users(combiner, &users, role_in_unread_object)) return NULL;
  while (users.items.count > 1) {
    Inst *user = POP(&users.items);
    if (inst_is_erased(user)) continue;
    if (user->opcode == OP_ICMP)
      combine_replace(combiner, user, combiner->module->bools[user->predicate == ICMP_NE]);
    else
      combine_erase(combiner, user);
  }
  return object->opcode == OP_INVOKE ? combine_without_unwinding(combiner, object) : combine_erase(combiner, object);
}

static bool only_reads_argument(const Inst *call, uint32_t index) {
  if (index >= call_argument_count(call) || call_argument_has(call, index, ATTR_IN_ALLOCA)) return false;
  if (call_argument_has(call, index, ATTR_BY_VALUE)) return true;
  bool only_reads = call_argument_has(call, index, ATTR_READ_ONLY) || !(call_effects(call) & WRITES_ANY);
  return only_reads && call_argument_has(call, index, ATTR_NO_CAPTURE);
}

static Role role_in_constant_copy(Users *users, const Use *use) {
  Inst *user = use->user;
  uint32_t index = use_index(use);
  if (user->opcode == OP_GEP) return type_is_pointer(user->type) ? ROLE_DERIVES : ROLE_OTHER;
  if (user->opcode == OP_LOAD) return access_is_simple(user) ? ROLE_HARMLESS : ROLE_OTHER;
  if (!inst_is(user, IS_CALL)) return ROLE_OTHER;
  if (!intrinsic_copies_memory(intrinsic_of(&user->value)))
    return is_lifetime_marker(user) || only_reads_argument(user, index) ? ROLE_HARMLESS : ROLE_OTHER;
  if (!is_plain_memory_intrinsic(user)) return ROLE_OTHER;
  if (index == MEM_SOURCE) return ROLE_HARMLESS;
  if (users->copy || use->value != &users->object->value || !is_constant(operand(user, MEM_SOURCE))) return ROLE_OTHER;
  users->copy = user;
  return ROLE_HARMLESS;
}

// Bytes that the copy does not reach were undef, so the constant's bytes will do for them.
static Value *read_constant_in_place(Combiner *combiner, Inst *alloca) {
  Users users = {.object = alloca};
  uint64_t size;
  if (alloca->traits || !collect_users(combiner, &users, role_in_constant_copy) || !users.copy ||
      !alloca_size(alloca, &size))
    return NULL;
  Value *source = operand(users.copy, MEM_SOURCE);
  const Global *global = as_global(underlying_object(source));
  if (!global || !global->is_constant || source->type != alloca->type ||
      !pointer_is_dereferenceable(combiner->function, source, size) ||
      combine_raise_alignment(combiner, source, alloca->align_log2) < alloca->align_log2)
    return NULL;
  for (uint32_t index = 1; index < users.items.count; index++) {
    Inst *user = users.items.items[index];
    if (!inst_is_erased(user) && (user == users.copy || is_lifetime_marker(user))) combine_erase(combiner, user);
  }
  return source;
}

Value *combine_object(Combiner *combiner, Inst *object) {
  Value *result = remove_unread_object(combiner, object);
  return result || object->opcode != OP_ALLOCA ? result : read_constant_in_place(combiner, object);
}
