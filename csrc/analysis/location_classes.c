// The members of a class share its writers, but for those that name their target, as a store to a global or to a field
// does: those are listed by object or by word. A class errs on the side of too many writers. It sorts them all at one
// time, and what it learns stays true when their operands are later replaced by equal values.
#include "analysis/location_classes.h"

#include "analysis/object_kinds.h"
#include "support/hash.h"

enum { WORD_LOG2 = 3, MAX_LISTED_SIZE = 64, STEPS_PER_STATE = 4, FEWEST_STEPS = 512 };

// It has no padding, and is zero in what its level ignores.
typedef struct ClassKey {
  uint32_t level, kind;
  const Metadata *type, *scopes, *excluded_scopes;
  const Value *base;
  int64_t offset;
  uint64_t size;
} ClassKey;

typedef struct LocationClass {
  ClassKey key;
  uint64_t debt; // The steps that it might have saved.
  bool is_built;
  Versions shared;
  Map lists; // To the Versions of the other writers: by word in a CLASS_OF_BASE, and else by object.
} LocationClass;

static bool has_few_words(const Location *location) {
  return location->size && location->size <= MAX_LISTED_SIZE &&
         offset_wrapped(location->base->type, (uint64_t)location->offset + location->size) > location->offset;
}

static int64_t first_word(const Location *location) { return location->offset >> WORD_LOG2; }

static int64_t last_word(const Location *location) {
  return (location->offset + (int64_t)location->size - 1) >> WORD_LOG2;
}

static void list_writer(Arena *arena, Map *lists, uint64_t key, MemoryState *state) {
  void **slot = map_slot(arena, lists, key);
  if (!*slot) *slot = NEW(arena, Versions);
  StateVector *writers = &((Versions *)*slot)->writers;
  if (!writers->count || LAST(writers) != state) PUSH(arena, writers, state);
}

static bool list_by_words(Arena *arena, LocationClass *class, MemoryState *state) {
  if (state->writer->opcode != OP_STORE || !access_is_simple(state->writer)) return false;
  Location written = location_of_access(state->writer);
  if (written.base != class->key.base || !has_few_words(&written)) return false;
  for (int64_t word = first_word(&written); word <= last_word(&written); word++)
    list_writer(arena, &class->lists, (uint64_t)word, state);
  return true;
}

// `member` is any location of the class. `named` is scratch space.
static bool is_shared_writer(MemorySsa *memory, LocationClass *class, const Location *member, MemoryState *state,
                             ValueVector *named) {
  Aliases *aliases = memory->aliases;
  if (class->key.level == CLASS_OF_PLACE) return inst_may_write_location(aliases, state->writer, member);
  if (class->key.level == CLASS_OF_BASE) {
    Location whole = *member;
    whole.size = SIZE_ANYWHERE;
    return !list_by_words(aliases->arena, class, state) && inst_may_write_location(aliases, state->writer, &whole);
  }
  named->count = 0;
  const Attachments *tags = class->key.level == CLASS_OF_TAGS ? member->tags : NULL;
  uint32_t kinds = inst_written_objects(aliases, state->writer, tags, named);
  for (uint32_t at = 0; at < named->count; at++)
    if (object_kind(aliases, named->items[at]) == class->key.kind)
      list_writer(aliases->arena, &class->lists, (uintptr_t)named->items[at], state);
  return kinds >> class->key.kind & 1;
}

static void build(MemorySsa *memory, LocationClass *class, const Location *member) {
  const Function *function = memory->aliases->function;
  ValueVector named = {0};
  for (uint32_t order = 0; order < function->order_count; order++) {
    uint32_t id = function->order[order]->id;
    for (MemoryState *state = memory->at_end[id]; state != memory->at_start[id]; state = state->previous)
      if (!inst_is_erased(state->writer) && is_shared_writer(memory, class, member, state, &named))
        PUSH(memory->aliases->arena, &class->shared.writers, state);
  }
  class->is_built = true;
}

static LocationClass *class_for(MemorySsa *memory, const ClassKey *key) {
  Arena *arena = memory->aliases->arena;
  for (uint64_t hash = hash_text((Text){(const char *)key, sizeof *key});; hash++) {
    void **slot = map_slot(arena, &memory->classes, hash);
    if (!*slot) *slot = arena_copy(arena, &(LocationClass){.key = *key}, sizeof(LocationClass));
    if (!memcmp(&((LocationClass *)*slot)->key, key, sizeof *key)) return *slot;
  }
}

// The widest class that has run up enough debt is built, and the narrower ones start afresh.
static void build_if_due(MemorySsa *memory, const Membership *membership) {
  bool has_built = false;
  for (uint32_t level = 0; level < CLASS_LEVELS; level++) {
    LocationClass *class = membership->classes[level];
    if (!class || class->is_built) continue;
    if (has_built) class->debt = 0;
    if (class->debt < FEWEST_STEPS + (uint64_t)STEPS_PER_STATE * memory->state_count) continue;
    build(memory, class, membership->location);
    has_built = true;
  }
}

Membership classes_of(MemorySsa *memory, const Location *location) {
  Membership membership = {.location = location};
  ClassKey key = {.level = CLASS_OF_KIND, .kind = object_kind(memory->aliases, location->object)};
  membership.classes[CLASS_OF_KIND] = class_for(memory, &key);
  key.level = CLASS_OF_TAGS;
  key.type = attachments_find(location->tags, MD_TBAA);
  key.scopes = attachments_find(location->tags, MD_ALIAS_SCOPE);
  key.excluded_scopes = attachments_find(location->tags, MD_NO_ALIAS);
  if (key.type || key.scopes || key.excluded_scopes) membership.classes[CLASS_OF_TAGS] = class_for(memory, &key);
  key.level = CLASS_OF_BASE;
  key.base = location->base;
  if (has_few_words(location)) membership.classes[CLASS_OF_BASE] = class_for(memory, &key);
  key.level = CLASS_OF_PLACE;
  key.offset = location->offset;
  key.size = location->size;
  membership.classes[CLASS_OF_PLACE] = class_for(memory, &key);
  build_if_due(memory, &membership);
  return membership;
}

static Version nearer(Version a, Version b) { return a.state->id >= b.state->id ? a : b; }

static Version nearest_in_class(MemorySsa *memory, LocationClass *class, const Location *member,
                                const MemoryState *state) {
  Version nearest = nearest_version(memory, &class->shared, state);
  if (class->key.level <= CLASS_OF_TAGS)
    return nearer(nearest_version(memory, map_get(&class->lists, (uintptr_t)member->object), state), nearest);
  if (class->key.level == CLASS_OF_PLACE) return nearest;
  for (int64_t word = first_word(member); word <= last_word(member); word++)
    nearest = nearer(nearest, nearest_version(memory, map_get(&class->lists, (uint64_t)word), state));
  return nearest;
}

// The narrowest class speaks last, since its witness is the likeliest to be a true one.
Version skip_unrelated_writers(MemorySsa *memory, const Membership *membership, MemoryState *state) {
  if (location_is_constant(membership->location)) return (Version){memory->entry, NULL};
  Version version = {state, NULL};
  for (uint32_t level = 0; level < CLASS_LEVELS; level++) {
    LocationClass *class = membership->classes[level];
    if (class && class->is_built) version = nearest_in_class(memory, class, membership->location, version.state);
  }
  return version;
}

void charge_classes(const Membership *membership, uint32_t steps) {
  for (uint32_t level = 0; level < CLASS_LEVELS; level++)
    if (membership->classes[level]) membership->classes[level]->debt += steps;
}
