#include "ir/metadata.h"

#include "ir/module.h"
#include "support/hash.h"

static const char *const kind_names[MD_OTHER] = {
#define X(identifier, spelling) spelling,
    METADATA_KINDS(X)
#undef X
};

static Metadata *create_node(Arena *arena, const Type *type, uint32_t number, Text text) {
  Metadata *node = NEW(arena, Metadata);
  node->kind = VALUE_METADATA;
  node->type = type;
  node->number = number;
  node->text = text;
  return node;
}

static bool inline_matches(const void *object, const void *key) {
  return text_equal(((const Metadata *)object)->text, ((const Metadata *)key)->text);
}

static void *create_inline(Arena *arena, const void *key) {
  const Metadata *model = key;
  return create_node(arena, model->type, NO_NUMBER, arena_copy_text(arena, model->text));
}

Metadata *metadata_inline(Module *module, Text text) {
  Metadata key = {.value = {.type = module->simple_types[TYPE_METADATA]}, .text = text};
  return intern(&module->shared, &module->inline_metadata, hash_text(text), inline_matches, create_inline, &key);
}

Metadata *metadata_find(const Module *module, uint32_t number) {
  Metadata *node = number < module->dense_metadata.count ? module->dense_metadata.items[number] : NULL;
  return node ? node : map_get(&module->sparse_metadata, number);
}

void metadata_expect(Module *module, size_t count) {
  RESERVE(module_arena(module), &module->metadata, count);
  RESERVE(module_arena(module), &module->dense_metadata, count);
}

// Compilers number without gaps. A number far beyond the others goes in a map, so that it costs no huge array.
Metadata *metadata_declare(Module *module, uint32_t number) {
  enum { LARGEST_GAP = 4096 };
  Metadata *node = metadata_find(module, number);
  if (node) return node;
  if (number == NO_NUMBER) fail(ERROR_INPUT, "a metadata number is at most %u", NO_NUMBER - 1);
  Arena *arena = module_arena(module);
  node = create_node(arena, module->simple_types[TYPE_METADATA], number, TEXT(""));
  if (number < 2 * (uint64_t)module->metadata.count + LARGEST_GAP) {
    while (module->dense_metadata.count <= number) PUSH(arena, &module->dense_metadata, NULL);
    module->dense_metadata.items[number] = node;
  } else {
    *map_slot(arena, &module->sparse_metadata, number) = node;
  }
  PUSH(arena, &module->metadata, node);
  module->metadata_limit = MAX(module->metadata_limit, number + 1);
  return node;
}

Metadata *metadata_append(Module *module, Text text) {
  Text copy = arena_copy_text(module_arena(module), text);
  Metadata *node = metadata_declare(module, module->metadata_limit);
  node->text = copy;
  return node;
}

static bool name_matches(const void *object, const void *key) {
  return text_equal(((const AttachmentName *)object)->spelling, *(const Text *)key);
}

static void *create_name(Arena *arena, const void *key) {
  AttachmentName *name = NEW(arena, AttachmentName);
  name->spelling = arena_copy_text(arena, *(const Text *)key);
  while (name->kind < MD_OTHER && !text_equal(name->spelling, text_of(kind_names[name->kind]))) name->kind++;
  return name;
}

const AttachmentName *attachment_name(Module *module, Text spelling) {
  return intern(&module->shared, &module->attachment_names, hash_text(spelling), name_matches, create_name, &spelling);
}

const AttachmentName *attachment_name_of(Module *module, MetadataKind kind) {
  return attachment_name(module, text_of(kind_names[kind]));
}

static Attachments *start_list(Arena *arena, uint32_t capacity) {
  Attachments *list = arena_alloc(arena, sizeof *list + capacity * sizeof(Attachment));
  list->count = list->present = 0;
  return list;
}

static void append(Attachments *list, Attachment item) {
  list->items[list->count++] = item;
  list->present |= MD_BIT(item.name->kind);
}

const Attachments *attachments_create(Arena *arena, const Attachment *items, uint32_t count) {
  if (count == 0) return NULL;
  Attachments *list = start_list(arena, count);
  for (uint32_t i = 0; i < count; i++) append(list, items[i]);
  return list;
}

const Attachments *attachments_with(Arena *arena, const Attachments *list, const AttachmentName *name, Metadata *node) {
  uint32_t count = list ? list->count : 0;
  Attachments *result = start_list(arena, count + 1);
  for (uint32_t i = 0; i < count; i++)
    if (list->items[i].name != name) append(result, list->items[i]);
  if (node) append(result, (Attachment){name, node});
  return result->count ? result : NULL;
}

const Attachments *attachments_keep(Arena *arena, const Attachments *list, uint32_t kinds) {
  if (!list || !(list->present & kinds)) return NULL;
  if (!(list->present & ~kinds)) return list;
  Attachments *result = start_list(arena, list->count);
  for (uint32_t i = 0; i < list->count; i++)
    if (MD_BIT(list->items[i].name->kind) & kinds) append(result, list->items[i]);
  return result;
}

const Attachments *attachments_shared(Arena *arena, const Attachments *a, const Attachments *b) {
  uint32_t kinds = 0;
  for (uint32_t i = 0; a && i < a->count; i++) {
    MetadataKind kind = a->items[i].name->kind;
    if (kind != MD_OTHER && attachments_find(b, kind) == a->items[i].node) kinds |= MD_BIT(kind);
  }
  return attachments_keep(arena, a, kinds);
}
