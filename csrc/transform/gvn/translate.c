// A number changes only across the edges into its home, so that is where its translations are cached.
#include "transform/gvn/translate.h"

#include "ir/call.h"
#include "ir/constant.h"
#include "ir/fold.h"
#include "transform/gvn/loads.h"
#include "transform/gvn/promises.h"

// Operands are mostly translated before their users, so a long chain needs no deep recursion.
enum { MAX_DEPTH = 24, MAX_OPERANDS = 8, MAX_SIMPLIFIED_OPERANDS = 3, MAX_LISTED = 8 };

// The rules see anonymous arguments in place of the numbers, since the instructions that have one number may differ in
// their promises. Only a constant or a repeated operand then lets a rule apply.
static Value *simplify_key(Gvn *gvn, const Number *key) {
  Argument unknowns[MAX_SIMPLIFIED_OPERANDS];
  Value *operands[MAX_SIMPLIFIED_OPERANDS];
  bool is_call = key->opcode == OP_CALL;
  uint32_t count = key->count - is_call, unknown_count = 0;
  if (!count || count > MAX_SIMPLIFIED_OPERANDS || key->state || key->is_offset || (is_call && !key->detail))
    return NULL;
  for (uint32_t at = 0; at < count; at++) {
    uint32_t first = 0;
    while (key->operands[first] != key->operands[at]) first++;
    operands[at] = as_number(key->operands[at]) ? &unknowns[first].value : key->operands[at];
    if (first < at || !as_number(key->operands[at])) continue;
    unknowns[at] = (Argument){.value = {.kind = VALUE_ARGUMENT, .type = key->operands[at]->type},
                              .function = gvn->function,
                              .index = UINT32_MAX};
    unknown_count++;
  }
  Operation operation = {.opcode = key->opcode,
                         .predicate = key->predicate,
                         .intrinsic = is_call ? (Intrinsic)key->detail : INTRINSIC_NONE,
                         .count = count,
                         .type = key->type,
                         .source_type = key->opcode == OP_GEP ? key->source_type : NULL,
                         .operands = operands};
  // The folder alone knows nothing of the function's floating-point environment.
  bool is_float = type_is_float(key->type->scalar) || type_is_float(key->operands[0]->type->scalar);
  if (is_float || unknown_count == count) return NULL;
  if (!unknown_count) return fold_operation(&operation);
  Value *result = gvn->options->rules ? rules_simplify_operation(&gvn->rules, &operation, NULL) : NULL;
  return result && as_argument(result) ? key->operands[as_argument(result) - unknowns] : result;
}

static Value *constant_address(const Number *key) {
  Module *module = key->type->module;
  Value *operands[] = {key->operands[0], const_signed(type_of_index(key->type), (int64_t)key->detail)};
  return fold_operation(&(Operation){
      .opcode = OP_GEP, .count = 2, .type = key->type, .source_type = type_int(module, 8), .operands = operands});
}

// The location of a numbered address at the end of a block. If no instruction there computes it, it is somewhere in the
// object that it is based on.
static bool locate(Gvn *gvn, Value *address, const Block *block, Reading *reading) {
  const Type *type = reading->load->type;
  uint64_t size = type->has_fixed_size ? type->store_size : SIZE_ONWARD, offset = 0;
  Value *pointer;
  for (uint32_t step = 0; !(pointer = leader_at_end(&gvn->numbers, address, block)); step++) {
    const Number *gep = as_number(address);
    if (gep->opcode != OP_GEP || step == MAX_DEPTH) return false;
    offset += gep->detail;
    if (!gep->is_offset) size = SIZE_ANYWHERE;
    address = gep->operands[0];
  }
  Location *location = &reading->location;
  *location = location_of_leader(pointer, size, reading->load->attachments, block);
  if (size != SIZE_ANYWHERE) location->offset = offset_wrapped(pointer->type, (uint64_t)location->offset + offset);
  return true;
}

static void give_recipe(Gvn *gvn, Number *number, Value *const *inputs, uint32_t count, uint64_t offset) {
  number->recipe = NEW(gvn->arena, Recipe);
  *number->recipe = (Recipe){.count = count, .offset = offset};
  for (uint32_t at = 0; at < count; at++) number->recipe->inputs[at] = number_of(&gvn->numbers, inputs[at]);
}

static Number *number_for_load(Gvn *gvn, Number *key) {
  Number *number = number_for_key(&gvn->numbers, key);
  return number->model == key->model || admit_load(gvn, number, key->model) ? number : NULL;
}

// NULL unless the supply is the very value. Only an expression gives up its promises when it comes to be shared, and a
// volatile or atomic load is none.
static Value *number_of_supply(Gvn *gvn, Supply supply, const Type *type) {
  Value *numbered = supply_is_exact(supply, type) ? number_of(&gvn->numbers, supply.whole) : NULL;
  const Number *number = numbered ? as_number(numbered) : NULL;
  return number && supply_has_promises(supply) && !number_is_expression(number) ? NULL : numbered;
}

static Value *translate_load(Gvn *gvn, Number *key, const Block *from) {
  Reading reading = {.load = key->model, .state = key->state};
  if (!locate(gvn, key->operands[0], from, &reading)) return (Value *)number_for_load(gvn, key);
  reading.location = location_across_iterations(gvn->memory, reading.location);
  Supply supply = find_clobber(gvn, &reading);
  Value *supplied = number_of_supply(gvn, supply, key->type);
  if (supplied) return supplied;
  key->state = reading.state;
  Number *number = number_for_load(gvn, key);
  if (!number || leader_at_end(&gvn->numbers, &number->value, from)) return (Value *)number;
  if (!supply.whole) supply = find_earlier_load(gvn, &reading, from);
  if ((supplied = number_of_supply(gvn, supply, key->type))) return supplied;
  Value *address = leader_at_end(&gvn->numbers, key->operands[0], from), *choice[3];
  if (supply.whole && !supply_has_promises(supply)) {
    give_recipe(gvn, number, &supply.whole, 1, supply.offset);
  } else if (address && find_choice(gvn, key->model, address, gvn->memory->at_end[from->id], from, choice)) {
    give_recipe(gvn, number, choice, 3, 0);
  }
  return &number->value;
}

// Round a loop, i + 1 becomes (i + 1) + 1, which the loop will have spelled i + 2. Returns whether the two cancel.
static bool join_additions(Gvn *gvn, Number *number, Number *key, const Block *from) {
  Number *inner = as_number(key->operands[0]);
  Value *last = key->operands[1];
  if (!inner || inner->opcode != OP_ADD || inner->operands[1]->kind != VALUE_INT || last->kind != VALUE_INT)
    return false;
  Value *first = inner->operands[1];
  Value *sum = const_int(key->type, const_bits(first) + const_bits(last));
  const Value *leader = leader_at_end(&gvn->numbers, &inner->value, from);
  bool keeps_flags = leader && leader->opcode == OP_ADD && const_signed_value(first) > 0 &&
                     const_signed_value(last) > 0 && const_signed_value(sum) > 0;
  limit_flags(gvn, number, keeps_flags ? leader->flags & inner->model->flags : 0);
  key->operands[0] = inner->operands[0];
  key->operands[1] = sum;
  return is_zero(sum);
}

static Value *translate_expression(Gvn *gvn, Number *number, uint32_t pred, uint32_t depth) {
  if (number->count > MAX_OPERANDS || depth == MAX_DEPTH) return NULL;
  Value *operands[MAX_OPERANDS] = {0};
  Number key = *number;
  key.operands = operands;
  key.generation += key.generation < UINT8_MAX;
  bool may_simplify = false;
  for (uint32_t at = 0; at < number->count; at++) {
    Number *input = as_number(number->operands[at]);
    bool changes = input && number_changes_at(input, number->home);
    operands[at] = changes ? translate_at_home(gvn, input, pred, depth + 1) : number->operands[at];
    if (!operands[at]) return NULL;
    may_simplify |= (changes && !as_number(operands[at])) || (at && operands[at] == operands[at - 1]);
  }
  const Block *from = predecessor(number->home, pred);
  // Nothing between the start of the block and the instruction writes what it reads. A load will search on from
  // there. A call will not, so it keeps a state from above the block.
  if (key.state && (key.opcode == OP_LOAD || key.state->block == number->home))
    key.state = gvn->memory->at_end[from->id];
  if (key.opcode == OP_LOAD) return translate_load(gvn, &key, from);
  if (key.opcode == OP_GEP && !key.is_offset) key_normalize_gep(&key);
  if (key.opcode == OP_ADD && closes_cycle(number->home, pred) && join_additions(gvn, number, &key, from))
    return operands[0];
  if (key.is_offset && !key.detail) return operands[0];
  Value *simpler = !may_simplify ? NULL : key.is_offset ? constant_address(&key) : simplify_key(gvn, &key);
  return simpler ? simpler : &number_for_key(&gvn->numbers, &key)->value;
}

static Value *cached_translation(const Gvn *gvn, const Number *number, uint32_t pred) {
  if (number->home->pred_count > MAX_LISTED) return map_get(&gvn->wide_translations, pair_key(number->id, pred));
  const Translation *known = number->translations;
  while (known && known->pred != pred) known = known->next;
  return known ? known->numbered : NULL;
}

static void cache_translation(Gvn *gvn, Number *number, uint32_t pred, Value *numbered) {
  Translation *translation = UNSET_ARRAY(gvn->arena, Translation, 1);
  *translation = (Translation){numbered, pred, number->translations};
  number->translations = translation;
  if (number->home->pred_count > MAX_LISTED)
    *map_slot(gvn->arena, &gvn->wide_translations, pair_key(number->id, pred)) = numbered;
}

Value *translate_at_home(Gvn *gvn, Number *number, uint32_t pred, uint32_t depth) {
  const Block *home = number->home;
  if (number->is_pinned) return NULL;
  if (!block_is_reachable(predecessor(home, pred))) return number->type->poison;
  if (number->opcode == OP_PHI)
    return inst_is_erased(number->model) ? NULL : number_of(&gvn->numbers, operand(number->model, pred));
  Value *translated = cached_translation(gvn, number, pred);
  if (translated) return translated;
  translated = translate_expression(gvn, number, pred, depth);
  if (translated) cache_translation(gvn, number, pred, translated);
  return translated;
}
