// The table of numbers, and availability by dominance.
#include "transform/gvn/numbers.h"

#include "ir/constant.h"
#include "ir/effects.h"
#include "ir/operation.h"
#include "support/hash.h"

Numbers numbers_create(Function *function, Arena *arena) {
  enum { FEWEST_BUCKETS = 16 };
  uint32_t slots = function->value_id_limit, buckets = MAX(FEWEST_BUCKETS, 1U << bit_length(slots / 32));
  return (Numbers){.function = function,
                   .arena = arena,
                   .slots = NEW_ARRAY(arena, ValueSlot, slots),
                   .buckets = NEW_ARRAY(arena, Number *, buckets),
                   .slot_count = slots,
                   .bucket_mask = buckets - 1};
}

void numbers_extend(Numbers *numbers) {
  uint32_t needed = numbers->function->value_id_limit;
  if (needed <= numbers->slot_count) return;
  uint32_t count = needed + needed / 4 + 16;
  ValueSlot *slots = NEW_ARRAY(numbers->arena, ValueSlot, count);
  memcpy(slots, numbers->slots, numbers->slot_count * sizeof *slots);
  numbers->slots = slots;
  numbers->slot_count = count;
}

static Number *number_create(Numbers *numbers, const Type *type, uint32_t operand_count) {
  Number *number = arena_alloc(numbers->arena, sizeof(Number) + operand_count * sizeof(Value *));
  number->value = (Value){.kind = VALUE_INST, .id = numbers->count++, .type = type};
  number->operands = (Value **)(number + 1);
  number->count = operand_count;
  number->is_shared = number->owns_model = number->was_declined = number->is_computed = false;
  number->outlook = OUTLOOK_UNKNOWN;
  number->user_count = 0;
  number->users = NULL;
  number->mark = 0;
  number->translations = NULL;
  number->fact = NULL;
  number->recipe = NULL;
  number->occurrences.items = &number->first_occurrence;
  number->occurrences.count = 0;
  number->occurrences.capacity = 1;
  return number;
}

Number *number_unique(Numbers *numbers, Value *local) {
  Number *number = number_create(numbers, local->type, 0);
  number->model = as_inst(local);
  number->state = NULL;
  number->may_be_copied = false;
  number->is_offset = false;
  number->home = number->model ? number->model->block : numbers->function->entry;
  number->is_pinned = local->opcode != OP_PHI;
  if (!number->is_pinned) number->opcode = OP_PHI;
  number->first_occurrence = (Occurrence){local, number->home};
  number->occurrences.count = 1;
  numbers->slots[local->id].number = &number->value;
  return number;
}

// Older numbers come first, and constants last.
static uint32_t rank_of(const Value *numbered) { return as_number(numbered) ? numbered->id : UINT32_MAX; }

// An attribute speaks of one position, and does not follow its argument to the other.
static bool call_commutes(const Number *key) {
  const AttributeList *list = &key->model->call->attributes;
  return intrinsic_is((Intrinsic)key->detail, INTRINSIC_COMMUTATIVE) &&
         parameter_attributes(list, 0) == parameter_attributes(list, 1);
}

static void order_operands(Number *key) {
  bool commutes = key->opcode == OP_CALL ? call_commutes(key) : opcode_is(key->opcode, IS_COMMUTATIVE | IS_COMPARE);
  if (!commutes || rank_of(key->operands[0]) <= rank_of(key->operands[1])) return;
  Value *first = key->operands[0];
  key->operands[0] = key->operands[1];
  key->operands[1] = first;
  if (opcode_is(key->opcode, IS_COMPARE)) key->predicate = predicate_swapped(key->predicate);
}

static uint32_t hash_of(const Number *key) {
  uint64_t hash = ((uintptr_t)key->type ^ (uintptr_t)key->state << 16) + key->detail * 0x10001 + key->opcode +
                  ((uint64_t)key->predicate << 56);
  for (uint32_t at = 0; at < key->count; at++) hash = hash_pointer(hash, key->operands[at]);
  return (uint32_t)hash;
}

static bool has_key(const Number *number, const Number *key) {
  if (number->opcode != key->opcode || number->type != key->type || number->count != key->count ||
      number->detail != key->detail || number->state != key->state || number->predicate != key->predicate ||
      number->is_offset != key->is_offset)
    return false;
  for (uint32_t at = 0; at < key->count; at++)
    if (number->operands[at] != key->operands[at]) return false;
  if (key->opcode == OP_GEP && key->count == 2)
    return number->source_type->is_scalable == key->source_type->is_scalable;
  if (key->opcode == OP_LOAD && key->state)
    return number->model->ordering == key->model->ordering && number->model->sync_scope == key->model->sync_scope;
  return key->opcode != OP_CALL || call_sites_are_alike(number->model->call, key->model->call);
}

// The inputs all dominate the number's instructions, so the deepest is dominated by the rest.
static void add_input(Number *number, Block *block, bool is_pinned) {
  if (block->depth > number->home->depth) {
    number->home = block;
    number->is_pinned = is_pinned;
  } else if (block == number->home) {
    number->is_pinned |= is_pinned;
  }
}

static void find_home(const Numbers *numbers, Number *number) {
  number->home = numbers->function->entry;
  number->is_pinned = true;
  if (number->state) add_input(number, number->state->block, !number->state->incoming);
  for (uint32_t at = 0; at < number->count; at++) {
    const Number *input = as_number(number->operands[at]);
    if (input) add_input(number, input->home, input->is_pinned);
  }
}

static void grow_table(Numbers *numbers) {
  uint32_t mask = numbers->bucket_mask * 4 + 3;
  Number **buckets = NEW_ARRAY(numbers->arena, Number *, (size_t)mask + 1);
  for (uint32_t at = 0; at <= numbers->bucket_mask; at++) {
    for (Number *number = numbers->buckets[at], *next; number; number = next) {
      next = number->next;
      number->next = buckets[number->hash & mask];
      buckets[number->hash & mask] = number;
    }
  }
  numbers->buckets = buckets;
  numbers->bucket_mask = mask;
}

static Number *youngest_operand(const Number *key) {
  Number *youngest = NULL;
  for (uint32_t at = 0; at < key->count; at++) {
    Number *input = as_number(key->operands[at]);
    if (input && (!youngest || input->id > youngest->id)) youngest = input;
  }
  return youngest;
}

static Number *find_in_list(Number *list, const Number *key, uint32_t hash) {
  while (list && (list->hash != hash || !has_key(list, key))) list = list->next;
  return list;
}

static Number *number_from_key(Numbers *numbers, const Number *key, uint32_t hash, Number **list) {
  Number *number = number_create(numbers, key->type, key->count);
  number->opcode = key->opcode;
  number->predicate = key->predicate;
  number->is_offset = key->is_offset;
  number->detail = key->detail;
  number->source_type = key->source_type;
  number->state = key->state;
  number->model = key->model;
  number->may_trap = key->may_trap;
  number->generation = key->generation;
  number->may_be_copied = key->may_be_copied;
  for (uint32_t at = 0; at < key->count; at++) number->operands[at] = key->operands[at];
  find_home(numbers, number);
  number->hash = hash;
  number->next = *list;
  *list = number;
  return number;
}

// An operand and its users are likely to be in the cache, which a large table is not.
Number *number_for_key(Numbers *numbers, Number *key) {
  enum { MAX_LISTED_USERS = 4 };
  order_operands(key);
  uint32_t hash = hash_of(key);
  Number *anchor = youngest_operand(key);
  Number *number = anchor ? find_in_list(anchor->users, key, hash) : NULL;
  if (number) return number;
  if (anchor && anchor->user_count < MAX_LISTED_USERS) {
    anchor->user_count++;
    return number_from_key(numbers, key, hash, &anchor->users);
  }
  Number **bucket = &numbers->buckets[hash & numbers->bucket_mask];
  number = find_in_list(*bucket, key, hash);
  if (number) return number;
  number = number_from_key(numbers, key, hash, bucket);
  if (++numbers->keyed_count > numbers->bucket_mask) grow_table(numbers);
  return number;
}

static void use_offset(Number *key) {
  // Steps that go both ways, or that may overflow, promise more than their sum does.
  for (uint32_t at = 1; at < key->count; at++) {
    if (key->operands[at]->kind != VALUE_INT) return;
    int128 index = const_signed_value(key->operands[at]);
    if (index > INT32_MAX || index < (key->count == 2 ? INT32_MIN : 0)) return;
  }
  CompoundConstant gep = {.value = {.kind = VALUE_EXPRESSION, .type = key->type},
                          .operation = OP_GEP,
                          .count = key->count,
                          .source_type = key->source_type,
                          .parts = key->operands};
  int64_t offset;
  if (gep.source_type->alloc_size > INT32_MAX || !gep_constant_offset(&gep.value, &offset)) return;
  key->is_offset = true;
  key->detail = (uint64_t)offset;
  key->count = 1;
}

static void use_last_index(Number *key) {
  const Type *type = key->source_type;
  for (uint32_t at = 1; at < key->count - 1; at++) {
    if (!is_int(key->operands[at], 0)) return;
    if (at > 1) type = type_part(type, 0);
  }
  if (key->count > 2 && type->kind != TYPE_ARRAY) return;
  key->source_type = key->count > 2 ? type->element : type;
  key->detail = key->source_type->alloc_size;
  key->operands[1] = key->operands[key->count - 1];
  key->count = 2;
}

void key_normalize_gep(Number *key) {
  key->detail = (uintptr_t)key->source_type;
  if (!type_is_pointer(key->type) || !key->source_type->has_fixed_size) return;
  use_offset(key);
  if (!key->is_offset && key->count > 1) use_last_index(key);
}

Value *value_now(const Numbers *numbers, Value *value) {
  while (value && value->kind == VALUE_INST && inst_is_erased((const Inst *)value))
    value = numbers->slots[value->id].replacement;
  return value;
}

uint32_t occurrence_index(const Number *number, uint32_t enter) {
  uint32_t low = 0, high = number->occurrences.count;
  if (!high || LAST(&number->occurrences).block->enter < enter) return high;
  while (low < high) {
    uint32_t middle = low + (high - low) / 2;
    if (number->occurrences.items[middle].block->enter < enter) {
      low = middle + 1;
    } else {
      high = middle;
    }
  }
  return low;
}

Value *leader_at_end(const Numbers *numbers, Value *numbered, const Block *block) {
  const Number *number = as_number(numbered);
  if (!number) return numbered;
  uint32_t after = occurrence_index(number, block->enter + 1);
  if (!after) return NULL;
  const Occurrence *nearest = &number->occurrences.items[after - 1];
  return block->enter < nearest->block->leave ? value_now(numbers, nearest->value) : NULL;
}

Value *leader_at_start(const Numbers *numbers, Value *numbered, const Block *block) {
  Value *leader = leader_at_end(numbers, numbered, block);
  const Inst *inst = leader ? as_inst(leader) : NULL;
  return inst && inst->block == block && inst->opcode != OP_PHI ? NULL : leader;
}
