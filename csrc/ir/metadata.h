// Metadata is carried as text, and text/metadata.h decodes the little that passes read.
#pragma once

#include <stdatomic.h>

#include "ir/value.h"

#define NO_NUMBER UINT32_MAX

// A numbered node, or an inline one such as `!{i32 0}`, `!"text"` or `!DIExpression()`. It is a value of type metadata.
struct Metadata {
  IS_A_VALUE;
  uint32_t number; // N of "!N", or NO_NUMBER.
  Text text;       // What follows "!N = ", or the inline spelling.
  _Atomic(const struct MetadataOperands *) decoded;
};

// An inline node, interned by its text, which is copied. Any thread may make one; it cannot be "distinct".
Metadata *metadata_inline(Module *module, Text text);
// Makes room for so many numbered nodes, while there is none.
void metadata_expect(Module *module, size_t count);
// Node !N, made with empty text on first mention. Not for workers.
Metadata *metadata_declare(Module *module, uint32_t number);
// Node !N, or NULL.
Metadata *metadata_find(const Module *module, uint32_t number);
// A node with the next free number; `text` is copied. Not for workers.
Metadata *metadata_append(Module *module, Text text);

#define METADATA_KINDS(X) \
  X(DBG, "dbg") \
  X(TBAA, "tbaa") \
  X(TBAA_STRUCT, "tbaa.struct") \
  X(ALIAS_SCOPE, "alias.scope") \
  X(NO_ALIAS, "noalias") \
  X(RANGE, "range") \
  X(NON_NULL, "nonnull") \
  X(NO_UNDEF, "noundef") \
  X(ALIGN, "align") \
  X(DEREFERENCEABLE, "dereferenceable") \
  X(DEREFERENCEABLE_OR_NULL, "dereferenceable_or_null") \
  X(NO_FP_CLASS, "nofpclass") \
  X(INVARIANT_LOAD, "invariant.load") \
  X(INVARIANT_GROUP, "invariant.group") \
  X(NONTEMPORAL, "nontemporal") \
  X(ACCESS_GROUP, "llvm.access.group") \
  X(LOOP, "llvm.loop") \
  X(PROF, "prof") \
  X(UNPREDICTABLE, "unpredictable") \
  X(FPMATH, "fpmath") \
  X(ABSOLUTE_SYMBOL, "absolute_symbol") \
  X(ASSIGN_ID, "DIAssignID")

typedef enum MetadataKind {
#define X(identifier, spelling) MD_##identifier,
  METADATA_KINDS(X)
#undef X
      MD_OTHER
} MetadataKind;

#define MD_BIT(kind) (1U << (kind))
enum {
  // Facts about which memory an access touches.
  MD_ALIASING = MD_BIT(MD_TBAA) | MD_BIT(MD_TBAA_STRUCT) | MD_BIT(MD_ALIAS_SCOPE) | MD_BIT(MD_NO_ALIAS),
  // Facts about a result, which is poison where they fail.
  MD_POISONING = MD_BIT(MD_RANGE) | MD_BIT(MD_NON_NULL) | MD_BIT(MD_ALIGN) | MD_BIT(MD_NO_FP_CLASS),
};

// The name before an attached node. Interned.
typedef struct AttachmentName {
  MetadataKind kind;
  Text spelling; // Without the "!".
} AttachmentName;

const AttachmentName *attachment_name(Module *module, Text spelling);
const AttachmentName *attachment_name_of(Module *module, MetadataKind kind);

typedef struct Attachment {
  const AttachmentName *name;
  Metadata *node;
} Attachment;

// Immutable, so instructions may share one. NULL is the empty list. An instruction's !dbg is its `location` instead.
typedef struct Attachments {
  uint32_t count;
  uint32_t present; // A union of MD_BIT.
  Attachment items[];
} Attachments;

const Attachments *attachments_create(Arena *arena, const Attachment *items, uint32_t count);
// Sets, replaces or (given NULL) removes one.
const Attachments *attachments_with(Arena *arena, const Attachments *list, const AttachmentName *name, Metadata *node);
// `kinds` is a union of MD_BIT.
const Attachments *attachments_keep(Arena *arena, const Attachments *list, uint32_t kinds);
// The attachments of known kinds that both lists have.
const Attachments *attachments_shared(Arena *arena, const Attachments *a, const Attachments *b);

static inline Metadata *attachments_find(const Attachments *list, MetadataKind kind) {
  if (!list || !(list->present & MD_BIT(kind))) return NULL;
  const Attachment *item = list->items;
  while (item->name->kind != kind) item++;
  return item->node;
}
