#include "ir/attribute.h"

#include "ir/module.h"
#include "support/bits.h"
#include "support/hash.h"

static const Text known_names[ATTR_STRING] = {
#define X(identifier, spelling) {spelling, sizeof(spelling) - 1},
    ATTRIBUTES(X)
#undef X
};
_Static_assert(ATTR_OTHER < 64, "each kind has a bit");

static size_t find_either(Text text, size_t from, char one, char other) {
  while (from < text.length && text.bytes[from] != one && text.bytes[from] != other) from++;
  return from;
}

Text attribute_name(const Attribute *attribute) {
  Text text = attribute->spelling;
  size_t end = text_starts_with(text, TEXT("\"")) ? find_either(text, 1, '"', '"') + 1 : find_either(text, 0, ' ', '(');
  return (Text){text.bytes, MIN(end, text.length)};
}

Text attribute_argument(const Attribute *attribute) {
  Text rest = text_after(attribute->spelling, attribute_name(attribute).length);
  size_t open = find_either(rest, 0, '(', '"');
  return open + 2 <= rest.length ? (Text){rest.bytes + open + 1, rest.length - open - 2} : TEXT("");
}

// The decimal number, perhaps negative, that comes first at or after `*at`.
static uint128 next_number(Text text, size_t *at) {
  size_t i = *at;
  while (i < text.length && (text.bytes[i] < '0' || text.bytes[i] > '9')) i++;
  bool is_negative = i > 0 && i < text.length && text.bytes[i - 1] == '-';
  uint128 number = 0;
  for (; i < text.length && text.bytes[i] >= '0' && text.bytes[i] <= '9'; i++)
    number = number * 10 + (uint128)(text.bytes[i] - '0');
  *at = i;
  return is_negative ? -number : number;
}

Attribute attribute_from(Text spelling, const Type *type) {
  Attribute attribute = {.kind = ATTR_OTHER, .spelling = spelling, .type = type};
  Text name = attribute_name(&attribute);
  if (text_starts_with(name, TEXT("\""))) attribute.kind = ATTR_STRING;
  if (text_equal(spelling, TEXT("captures(none)"))) attribute.kind = ATTR_NO_CAPTURE;
  for (int kind = 0; kind < ATTR_STRING && attribute.kind == ATTR_OTHER; kind++)
    if (text_equal(name, known_names[kind])) attribute.kind = (AttributeKind)kind;
  size_t at = name.length;
  if (attribute.kind < ATTR_STRING && !type) attribute.number = (uint64_t)next_number(spelling, &at);
  return attribute;
}

static bool parts_words(char byte) { return byte == ' ' || byte == ',' || byte == ':'; }

static Text next_word(Text text, size_t *at) {
  while (*at < text.length && parts_words(text.bytes[*at])) ++*at;
  size_t start = *at;
  while (*at < text.length && !parts_words(text.bytes[*at])) ++*at;
  return (Text){text.bytes + start, *at - start};
}

// Locations that moonpass does not tell apart, such as errno, widen the class that they belong to. Each is in ON_OTHER,
// since that is written as the default, which alone covers them.
static MemoryEffects parse_memory(Text list) {
  MemoryEffects effects = 0, replaced = 0, widened = 0;
  for (size_t at = 0; at < list.length;) {
    Text word = next_word(list, &at);
    MemoryEffects access = text_equal(word, TEXT("read"))    ? READS_ANY
                           : text_equal(word, TEXT("write")) ? WRITES_ANY
                           : text_equal(word, TEXT("none"))  ? 0
                                                             : ANY_EFFECT;
    if (access == ANY_EFFECT && !text_equal(word, TEXT("readwrite"))) {
      replaced = text_equal(word, TEXT("argmem"))            ? ON_ARGUMENTS
                 : text_equal(word, TEXT("inaccessiblemem")) ? ON_INACCESSIBLE
                                                             : 0;
      widened = replaced                                     ? replaced
                : text_starts_with(word, TEXT("target_mem")) ? ON_INACCESSIBLE | ON_OTHER
                                                             : ON_OTHER;
      continue;
    }
    effects = (MemoryEffects)((effects & ~replaced) | (access & (widened ? widened : ANY_EFFECT)));
    replaced = widened = 0;
  }
  return effects;
}

static MemoryEffects allowed_by(const Attribute *attribute) {
  switch (attribute->kind) {
  case ATTR_MEMORY: return parse_memory(attribute_argument(attribute));
  case ATTR_READ_NONE: return 0;
  case ATTR_READ_ONLY: return READS_ANY;
  case ATTR_WRITE_ONLY: return WRITES_ANY;
  case ATTR_OTHER:
    if (text_equal(attribute->spelling, TEXT("argmemonly"))) return ON_ARGUMENTS;
    if (text_equal(attribute->spelling, TEXT("inaccessiblememonly"))) return ON_INACCESSIBLE;
    if (text_equal(attribute->spelling, TEXT("inaccessiblemem_or_argmemonly"))) return ON_ARGUMENTS | ON_INACCESSIBLE;
    return ANY_EFFECT;
  default: return ANY_EFFECT;
  }
}

// The items that `keep` accepts, and then `added`: a set can be looked up without building it.
typedef struct SetKey {
  const Attribute *items;
  uint32_t count;
  bool (*keep)(const Attribute *attribute, const void *state);
  const void *state;
  const Attribute *added;
  Text group;
} SetKey;

static const Attribute *next_item(const SetKey *key, uint32_t *at) {
  while (*at < key->count) {
    const Attribute *item = &key->items[(*at)++];
    if (!key->keep || key->keep(item, key->state)) return item;
  }
  return (*at)++ == key->count ? key->added : NULL;
}

static bool set_matches(const void *object, const void *wanted) {
  const AttributeSet *set = object;
  const SetKey *key = wanted;
  if (!text_equal(key->group, set->has_given_spelling ? set->spelling : TEXT(""))) return false;
  uint32_t at = 0;
  for (uint32_t i = 0; i < set->count; i++) {
    const Attribute *item = next_item(key, &at);
    if (!item || !text_equal(item->spelling, set->items[i].spelling)) return false;
  }
  return !next_item(key, &at);
}

static Text standalone_spelling(const Attribute *attribute) {
  return attribute->own_group ? *attribute->own_group : attribute->spelling;
}

static Text spell_items(Arena *arena, const AttributeSet *set) {
  size_t length = 0;
  for (uint32_t i = 0; i < set->count; i++) length += standalone_spelling(&set->items[i]).length + 1;
  char *start = arena_alloc(arena, length), *out = start;
  for (uint32_t i = 0; i < set->count; i++)
    out = text_put(text_put(out, standalone_spelling(&set->items[i])), TEXT(" "));
  return (Text){start, length - 1};
}

static void *create_set(Arena *arena, const void *wanted) {
  const SetKey *key = wanted;
  const Attribute *item;
  size_t count = 0;
  for (uint32_t at = 0; next_item(key, &at);) count++;
  AttributeSet *set = arena_zeroed(arena, sizeof *set + count * sizeof(Attribute));
  set->memory = ANY_EFFECT;
  for (uint32_t at = 0; (item = next_item(key, &at)); set->count++) {
    set->items[set->count] = *item;
    set->items[set->count].spelling = arena_copy_text(arena, item->spelling);
    set->present |= ATTR_BIT(item->kind);
    set->memory &= allowed_by(item);
  }
  set->has_given_spelling = key->group.length;
  set->spelling = key->group.length ? arena_copy_text(arena, key->group) : spell_items(arena, set);
  return set;
}

static const AttributeSet *intern_set(Module *module, const SetKey *key) {
  uint32_t at = 0;
  const Attribute *item = next_item(key, &at);
  if (!item) return NULL;
  uint64_t hash = hash_text(key->group);
  for (; item; item = next_item(key, &at)) {
    hash = hash_mix(hash, hash_text(item->spelling));
    if (item->own_group && !key->group.length) module->uses_own_groups = true;
  }
  return intern(&module->shared, &module->attribute_sets, hash, set_matches, create_set, key);
}

const AttributeSet *attribute_set(Module *module, const Attribute *items, uint32_t count, Text group) {
  return intern_set(module, &(SetKey){.items = items, .count = count, .group = group});
}

static bool is_named_otherwise(const Attribute *attribute, const void *name) {
  return !text_equal(attribute_name(attribute), *(const Text *)name);
}

const AttributeSet *attributes_with(Module *module, const AttributeSet *set, Attribute added) {
  Text name = attribute_name(&added);
  const Attribute *old = attributes_find_named(set, name);
  if (old && text_equal(old->spelling, added.spelling)) return set;
  SetKey key = {set ? set->items : NULL, set ? set->count : 0, is_named_otherwise, &name, &added, {0}};
  return intern_set(module, &key);
}

const AttributeSet *attributes_filter(Module *module, const AttributeSet *set,
                                      bool (*keep)(const Attribute *attribute, const void *state), const void *state) {
  for (uint32_t i = 0; set && i < set->count; i++)
    if (!keep(&set->items[i], state))
      return intern_set(module, &(SetKey){set->items, set->count, keep, state, NULL, {0}});
  return set;
}

static bool is_of_other_kind(const Attribute *attribute, const void *kinds) {
  return !(ATTR_BIT(attribute->kind) & *(const uint64_t *)kinds);
}

const AttributeSet *attributes_without(Module *module, const AttributeSet *set, uint64_t kinds) {
  return set && (set->present & kinds) ? attributes_filter(module, set, is_of_other_kind, &kinds) : set;
}

const Attribute *attributes_find(const AttributeSet *set, AttributeKind kind) {
  if (!attributes_have(set, kind)) return NULL;
  const Attribute *item = set->items;
  while (item->kind != kind) item++;
  return item;
}

const Attribute *attributes_find_named(const AttributeSet *set, Text name) {
  for (uint32_t i = 0; set && i < set->count; i++)
    if (text_starts_with(set->items[i].spelling, name) && !is_named_otherwise(&set->items[i], &name))
      return &set->items[i];
  return NULL;
}

uint64_t attributes_number(const AttributeSet *set, AttributeKind kind) {
  const Attribute *attribute = attributes_find(set, kind);
  return attribute ? attribute->number : 0;
}

bool attributes_range(const AttributeSet *set, uint128 *low, uint128 *high) {
  const Attribute *range = attributes_find(set, ATTR_RANGE);
  if (!range || memchr(range->spelling.bytes, 'x', range->spelling.length)) return false; // A bound in hexadecimal.
  size_t at = 0;
  uint128 width = next_number(range->spelling, &at);
  if (width > MAX_FOLDED_WIDTH) return false;
  *low = next_number(range->spelling, &at) & low_bits((uint32_t)width);
  *high = next_number(range->spelling, &at) & low_bits((uint32_t)width);
  return *low != *high;
}
