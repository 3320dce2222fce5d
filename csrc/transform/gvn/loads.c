// Forwarding from stores, loads, memset, memcpy of constants and fresh memory.
#include "transform/gvn/loads.h"

#include "analysis/address.h"
#include "analysis/clobber.h"
#include "analysis/library.h"
#include "analysis/poison.h"
#include "ir/constant.h"
#include "ir/fold.h"
#include "support/hash.h"
#include "transform/reinterpret.h"

enum { MAX_LOADS_COMPARED = 12, WORD_LOG2 = 4, MAX_LISTED_SIZE = 64 };

typedef struct SeenLoad {
  Inst *load;
  Location location;
  const MemoryState *state;
  struct SeenLoad *earlier;
  uint32_t rank; // How many are earlier.
} SeenLoad;

MemorySsa *gvn_memory(Gvn *gvn) {
  if (!gvn->memory) {
    gvn->memory = memory_ssa_build(&gvn->aliases);
    gvn->loads = NEW_ARRAY(gvn->arena, SeenLoad *, gvn->memory->state_count);
  }
  return gvn->memory;
}

Location location_of_leader(const Value *pointer, uint64_t size, const Attachments *tags, const Block *block) {
  Location location = location_at(pointer, size, tags);
  if (location.base->opcode == OP_GEP && address_relies_on_flags(&location) && !is_never_poison(pointer, block->last))
    location.size = SIZE_ANYWHERE;
  return location;
}

// Where the reading lies within `outer`, if it does.
static bool lies_within(const Location *outer, const Reading *reading, uint64_t *offset) {
  int64_t distance;
  uint64_t size = reading->location.size;
  if (!location_distance(outer, &reading->location, &distance) || distance < 0) return false;
  *offset = (uint64_t)distance;
  return location_has_size(outer) && size <= outer->size && *offset <= outer->size - size;
}

// One poison byte spoils all of a loaded scalar, though in memory the bytes beside it are sound.
static bool can_read_supply(Supply supply, const Type *type) {
  const Type *whole = supply.whole->type;
  return can_read_part(whole, supply.offset, type) &&
         (!supply.is_load || reads_whole_scalars(whole, supply.offset, type) || is_never_poison(supply.whole, NULL));
}

// `access` is a load or a store of `location`.
static Supply supply_from_access(const Reading *reading, Inst *access, const Location *location) {
  Supply supply = {access->opcode == OP_LOAD ? &access->value : operand(access, 0), 0, access->opcode == OP_LOAD};
  const Type *type = reading->load->type, *stored = supply.whole->type;
  // An atomic load must not see a value that may have been torn.
  if (reading->load->ordering && (!access->ordering || stored->store_size != type->store_size)) return (Supply){0};
  int64_t distance;
  if (stored == type)
    return location_distance(location, &reading->location, &distance) && !distance ? supply : (Supply){0};
  if (stored->is_scalable && type->is_scalable)
    return location_distance(location, &reading->location, &distance) && !distance && can_read_supply(supply, type)
               ? supply
               : (Supply){0};
  if (!lies_within(location, reading, &supply.offset)) return (Supply){0};
  Value *folded = is_constant(supply.whole) ? fold_read(supply.whole, (int64_t)supply.offset, type) : NULL;
  if (folded) return (Supply){.whole = folded};
  return can_read_supply(supply, type) ? supply : (Supply){0};
}

static Value *constant_at(const Value *base, uint64_t offset, const Type *type) {
  Value *contents = base->kind == VALUE_VARIABLE ? global_constant_contents((const Global *)base) : NULL;
  return contents ? fold_read(contents, (int64_t)offset, type) : NULL;
}

static Value *written_by_intrinsic(const Reading *reading, const Inst *call, bool is_copy) {
  Location written = location_of_argument(call, MEM_DESTINATION);
  uint64_t offset;
  uint128 byte;
  if (reading->load->ordering || !lies_within(&written, reading, &offset)) return NULL;
  if (!is_copy)
    return match_int(operand(call, MEM_BYTE), &byte) ? fold_repeated_byte((uint8_t)byte, reading->load->type) : NULL;
  PointerOffset source = pointer_strip_offset(operand(call, MEM_SOURCE));
  return constant_at(source.base, (uint64_t)source.offset + offset, reading->load->type);
}

static bool starts_lifetime_of(const Inst *marker, const Value *object) {
  uint64_t size;
  uint128 marked;
  if (lifetime_pointer(marker) != object || object->opcode != OP_ALLOCA) return false;
  return call_argument_count(marker) == 1 ||
         (match_int(operand(marker, 0), &marked) && object_size(object, &size) && marked >= size);
}

static Value *written_by_call(const Reading *reading, const Inst *call) {
  Intrinsic intrinsic = intrinsic_of(&call->value);
  const Value *object = reading->location.object;
  if (intrinsic_copies_memory(intrinsic) || intrinsic_sets_memory(intrinsic))
    return written_by_intrinsic(reading, call, intrinsic_copies_memory(intrinsic));
  if (intrinsic == INTRINSIC_LIFETIME_START)
    return starts_lifetime_of(call, object) ? reading->load->type->undef : NULL;
  return object == &call->value ? allocation_contents(object, reading->load->type) : NULL;
}

static Supply supply_from_state(const Reading *reading) {
  Inst *writer = reading->state->writer;
  const Inst *alloca = as_op(reading->location.object, OP_ALLOCA);
  // Nothing has written an object since it was allocated if the last write came before that.
  if (alloca && !reading->state->previous) return (Supply){.whole = reading->load->type->undef};
  if (!writer || inst_is_erased(writer)) return (Supply){0};
  if (inst_is(writer, IS_CALL)) return (Supply){.whole = written_by_call(reading, writer)};
  if (writer->opcode != OP_STORE && writer->opcode != OP_LOAD) return (Supply){0};
  Location written = location_of_access(writer);
  return written.object == reading->location.object ? supply_from_access(reading, writer, &written) : (Supply){0};
}

// Two aligned accesses of one size are the same bytes or none. So a store of what was loaded from this address leaves
// it as it is, provided that nothing else has written it since.
static Supply supply_past_copy(Gvn *gvn, const Reading *reading) {
  const Inst *store = reading->state->writer, *load = reading->load;
  Inst *copied =
      store && store->opcode == OP_STORE && !inst_is_erased(store) ? as_op(operand(store, 0), OP_LOAD) : NULL;
  if (!copied || copied->type != load->type || !location_has_size(&reading->location)) return (Supply){0};
  Location source = location_of_access(copied);
  uint64_t alignment = (uint64_t)1 << MIN(load->align_log2, store->align_log2);
  if (!location_contains(&source, &reading->location) || source.size > alignment || load->ordering ||
      copied->id >= gvn->aliases.fixed_id_limit || memory_before(gvn->memory, copied) != reading->state->previous)
    return (Supply){0};
  return (Supply){&copied->value, 0, true};
}

Supply find_clobber(Gvn *gvn, Reading *reading) {
  const Location *location = &reading->location;
  if (location->size != SIZE_ANYWHERE) {
    Value *constant = constant_at(location->base, (uint64_t)location->offset, reading->load->type);
    if (constant) return (Supply){.whole = constant};
  }
  reading->state = memory_clobber(gvn->memory, reading->state, location);
  Supply supply = supply_from_state(reading);
  if (!supply.whole) supply = supply_past_copy(gvn, reading);
  if (!supply.whole && inst_metadata(reading->load, MD_INVARIANT_LOAD)) reading->state = gvn->memory->entry;
  return supply;
}

// `seen` starts a list of loads of the reading's state.
static Supply supply_from_loads(const SeenLoad *seen, const Reading *reading, const Block *block) {
  for (uint32_t compared = 0; seen && compared < MAX_LOADS_COMPARED; seen = seen->earlier, compared++) {
    const Location *own = &reading->location, *other = &seen->location;
    if (other->object != own->object ||
        (other->base == own->base && location_has_size(own) && !location_contains(other, own)))
      continue;
    if (inst_is_erased(seen->load) || !block_dominates(seen->load->block, block)) continue;
    // Either address may be made of instructions that have since been replaced.
    Location location = location_of_access(seen->load);
    Supply supply = supply_from_access(reading, seen->load, &location);
    if (supply.whole) return supply;
  }
  return (Supply){0};
}

static uint64_t word_key(const MemoryState *state, const Location *location, int64_t word) {
  return hash_mix(hash_pointer(hash_mix(0, state->id), location->base), (uint64_t)word);
}

Supply find_earlier_load(Gvn *gvn, const Reading *reading, const Block *block) {
  const SeenLoad *latest = gvn->loads[reading->state->id];
  Supply supply = supply_from_loads(latest, reading, block);
  if (supply.whole || !latest || latest->rank < MAX_LOADS_COMPARED) return supply;
  uint64_t key = word_key(reading->state, &reading->location, reading->location.offset >> WORD_LOG2);
  const SeenLoad *older = map_get(&gvn->older_loads, key);
  return older && older->state == reading->state ? supply_from_loads(older, reading, block) : supply;
}

bool find_choice(Gvn *gvn, const Inst *load, const Value *address, MemoryState *state, const Block *block,
                 Value *choice[3]) {
  const Inst *select = as_op(address, OP_SELECT);
  if (!select || !load->type->has_fixed_size) return false;
  choice[0] = operand(select, 0);
  for (uint32_t arm = 1; arm < 3; arm++) {
    Reading reading = {load, location_of_leader(operand(select, arm), load->type->store_size, NULL, block), state};
    Supply supply = find_clobber(gvn, &reading);
    if (!supply.whole) supply = find_earlier_load(gvn, &reading, block);
    if (!supply_is_exact(supply, load->type) || supply_has_promises(supply)) return false;
    choice[arm] = supply.whole;
  }
  return true;
}

static SeenLoad *push_load(Gvn *gvn, SeenLoad seen, SeenLoad *earlier) {
  seen.earlier = earlier && earlier->state == seen.state ? earlier : NULL;
  seen.rank = seen.earlier ? earlier->rank + 1 : 0;
  return arena_copy(gvn->arena, &seen, sizeof seen);
}

static void list_by_words(Gvn *gvn, const SeenLoad *seen) {
  const Location *location = &seen->location;
  uint64_t lead = (uint64_t)location->offset % (1 << WORD_LOG2), size = MIN(location->size, MAX_LISTED_SIZE);
  for (uint64_t word = 0; word << WORD_LOG2 < lead + size; word++) {
    uint64_t key = word_key(seen->state, location, (location->offset >> WORD_LOG2) + (int64_t)word);
    void **slot = map_slot(gvn->arena, &gvn->older_loads, key);
    *slot = push_load(gvn, *seen, *slot);
  }
}

void remember_load(Gvn *gvn, const Reading *reading, Inst *load) {
  SeenLoad **list = &gvn->loads[reading->state->id];
  *list = push_load(gvn, (SeenLoad){.load = load, .location = reading->location, .state = reading->state}, *list);
  if ((*list)->rank < MAX_LOADS_COMPARED) return;
  const SeenLoad *leaving = *list;
  for (uint32_t later = 0; later < MAX_LOADS_COMPARED; later++) leaving = leaving->earlier;
  if (leaving->location.size > 1) list_by_words(gvn, leaving);
}

// For a call that reads only through its arguments.
static MemoryState *last_write_to_arguments(Gvn *gvn, MemoryState *state, const Inst *call) {
  MemoryState *last = gvn->memory->entry;
  for (uint32_t index = 0; index < call_argument_count(call) && last != state; index++) {
    const Type *type = operand(call, index)->type;
    if (!type_is_pointer(type->scalar)) continue;
    if (type_is_vector(type)) return state;
    Location read = location_of_argument(call, index);
    MemoryState *write = memory_clobber(gvn->memory, state, &read);
    if (write->id > last->id) last = write;
  }
  return last;
}

MemoryState *call_clobber(Gvn *gvn, const Inst *call) {
  MemoryState *state = memory_before(gvn_memory(gvn), call);
  return call_effects(call) == READS_ARGUMENTS ? last_write_to_arguments(gvn, state, call)
                                               : memory_clobber_of_call(gvn->memory, state, call);
}
