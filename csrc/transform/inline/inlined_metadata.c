// Nodes are made as text. Those that need not be distinct are inline, so they vanish with the last instruction that
// has them.
#include "transform/inline/inlined_metadata.h"

#include <inttypes.h>

#include "analysis/scope_uses.h"
#include "ir/builder.h"
#include "ir/call.h"
#include "ir/debug_record.h"
#include "ir/module.h"
#include "text/metadata.h"

#define WHOLE(text) (int)(text).length, (text).bytes

enum { MAX_SCOPE_DEPTH = 3 }; // A list, a scope, a domain.

static Module *module_for(const InlinedMetadata *metadata) { return module_of(&metadata->caller->value); }

Metadata *metadata_self_named(Module *module, Arena *arena, Text rest) {
  return metadata_append(module,
                         arena_format(arena, "distinct !{!%" PRIu32 "%.*s}", module->metadata_limit, WHOLE(rest)));
}

// `location`, with `frame` as its inlinedAt. That may be NULL.
static Text location_text(Arena *arena, const char *prefix, const Metadata *location, const Metadata *frame) {
  Text text = location->text, old = metadata_field(location, TEXT("inlinedAt"));
  Text outer = frame ? metadata_reference(arena, frame) : TEXT("null");
  while (text.length && text.bytes[0] != '!') text = text_after(text, 1); // Past "distinct".
  const char *close = memrchr(text.bytes, ')', text.length);
  if (!close) return text;
  Text before = {text.bytes, (size_t)((old.length ? old.bytes : close) - text.bytes)};
  Text after = text_after(text, before.length + old.length);
  return arena_format(arena, "%s%.*s%s%.*s%.*s", prefix, WHOLE(before), old.length ? "" : ", inlinedAt: ", WHOLE(outer),
                      WHOLE(after));
}

static Metadata *frame_of(const Metadata *location) { return metadata_field_node(location, TEXT("inlinedAt")); }

static Metadata *new_frame(InlinedMetadata *metadata, const Metadata *location, const Metadata *outer) {
  return metadata_append(module_for(metadata), location_text(metadata->arena, "distinct ", location, outer));
}

// The copy of a chain of inlinedAt nodes, which now ends in the call.
static Metadata *nested_frame(InlinedMetadata *metadata, Metadata *frame) {
  VECTOR(Metadata *) chain = {0};
  Metadata *outer = NULL;
  for (; frame && !(outer = map_get(&metadata->frames, (uintptr_t)frame)); frame = frame_of(frame)) {
    PUSH(metadata->arena, &chain, frame);
    *map_slot(metadata->arena, &metadata->frames, (uintptr_t)frame) = frame; // Ends a chain that is a cycle.
  }
  if (!outer && !metadata->inlined_at)
    metadata->inlined_at = new_frame(metadata, metadata->call_location, frame_of(metadata->call_location));
  if (!outer) outer = metadata->inlined_at;
  while (chain.count) {
    frame = POP(&chain);
    outer = new_frame(metadata, frame, outer);
    *map_slot(metadata->arena, &metadata->frames, (uintptr_t)frame) = outer;
  }
  return outer;
}

static Metadata *nested_location(InlinedMetadata *metadata, Metadata *location) {
  if (!metadata->call_location || !location) return NULL;
  void **slot = map_slot(metadata->arena, &metadata->locations, (uintptr_t)location);
  if (!*slot)
    *slot = metadata_inline(module_for(metadata),
                            location_text(metadata->arena, "", location, nested_frame(metadata, frame_of(location))));
  return *slot;
}

static Text with_operand(Arena *arena, Text list, const Metadata *node) {
  Text reference = metadata_reference(arena, node);
  return arena_format(arena, "%.*s, %.*s", WHOLE(list), WHOLE(reference));
}

// A list of scopes, a scope or a domain, as `depth` is 0, 1 or 2. Their names are left out.
static Metadata *renewed_scopes(InlinedMetadata *metadata, Metadata *node, uint32_t depth) {
  Metadata *copy = map_get(&metadata->renewed, (uintptr_t)node);
  if (copy) return copy;
  if (depth == 1) PUSH(metadata->arena, &metadata->scopes, node);
  Text rest = TEXT("");
  uint32_t first = depth > 0, end = depth == 0 ? metadata_operands(node)->count : MAX_SCOPE_DEPTH - depth;
  for (uint32_t index = first; index < end; index++) {
    Metadata *part = metadata_node_at(node, index);
    if (part) rest = with_operand(metadata->arena, rest, renewed_scopes(metadata, part, depth + 1));
  }
  Text list = text_after(rest, MIN(rest.length, 2));
  copy = depth ? metadata_self_named(module_for(metadata), metadata->arena, rest)
               : metadata_inline(module_for(metadata), arena_format(metadata->arena, "!{%.*s}", WHOLE(list)));
  return *map_slot(metadata->arena, &metadata->renewed, (uintptr_t)node) = copy;
}

// A loop's node holds its properties and where it is in the source. Properties that describe the loops which it
// is to be transformed into are left out, since they have locations of their own.
static Metadata *renewed_loop(InlinedMetadata *metadata, Metadata *node) {
  Metadata *copy = map_get(&metadata->renewed, (uintptr_t)node);
  if (copy) return copy;
  Text rest = TEXT("");
  for (uint32_t index = 1; index < metadata_operands(node)->count; index++) {
    Metadata *part = metadata_node_at(node, index);
    if (part && text_equal(metadata_class(part), TEXT("DILocation"))) {
      part = nested_location(metadata, part);
    } else if (part) {
      Text name = metadata_string(metadata_node_at(part, 0));
      if (name.length && memmem(name.bytes, name.length, "followup", strlen("followup"))) part = NULL;
    }
    if (part) rest = with_operand(metadata->arena, rest, part);
  }
  copy = metadata_self_named(module_for(metadata), metadata->arena, rest);
  return *map_slot(metadata->arena, &metadata->renewed, (uintptr_t)node) = copy;
}

static Metadata *renewed_assignment(InlinedMetadata *metadata, const Metadata *node) {
  void **slot = map_slot(metadata->arena, &metadata->renewed, (uintptr_t)node);
  if (!*slot) *slot = metadata_append(module_for(metadata), TEXT("distinct !DIAssignID()"));
  return *slot;
}

static Metadata *renewed(InlinedMetadata *metadata, Attachment attachment) {
  switch (attachment.name->kind) {
  case MD_ALIAS_SCOPE:
  case MD_NO_ALIAS: return renewed_scopes(metadata, attachment.node, 0);
  case MD_LOOP: return metadata->callee_has_locations ? renewed_loop(metadata, attachment.node) : attachment.node;
  case MD_ASSIGN_ID: return metadata->call_location ? renewed_assignment(metadata, attachment.node) : NULL;
  default: return attachment.node;
  }
}

void inlined_metadata_apply_to_records(InlinedMetadata *metadata, Inst *inst, const DebugRecord *stop) {
  FOR_EACH_RECORD(record, inst) {
    if (record == stop) break;
    record->location = nested_location(metadata, record->location);
    if (!record->location)
      debug_record_erase(record);
    else if (record->kind == DEBUG_ASSIGN)
      record->assign_id = renewed_assignment(metadata, record->assign_id);
  }
}

void inlined_metadata_apply(InlinedMetadata *metadata, Inst *copy) {
  // Code without debug information counts as part of the call, and a call that can be inlined must have a location.
  bool borrows =
      !metadata->callee_has_locations ? copy->opcode != OP_ALLOCA : !copy->location && inst_is(copy, IS_CALL);
  copy->location = borrows ? metadata->call_location : nested_location(metadata, copy->location);
  inlined_metadata_apply_to_records(metadata, copy, NULL);

  const Attachments *original = copy->attachments;
  for (uint32_t at = 0; original && at < original->count; at++) {
    Metadata *node = renewed(metadata, original->items[at]);
    if (node != original->items[at].node)
      copy->attachments =
          attachments_with(function_arena(metadata->caller), copy->attachments, original->items[at].name, node);
  }
  if (intrinsic_of(&copy->value) != INTRINSIC_SCOPE_DECLARATION || operand(copy, 0)->kind != VALUE_METADATA) return;
  Metadata *scope = marked_scope(copy);
  if (scope) *map_slot(metadata->arena, &metadata->marked, (uintptr_t)scope) = scope;
  set_operand(copy, 0, &renewed_scopes(metadata, (Metadata *)operand(copy, 0), 0)->value);
}

bool open_scope(Inst *before, const Metadata *scope, Arena *arena) {
  Text reference = metadata_reference(arena, scope);
  Value *list = &metadata_inline(module_of(&before->value), arena_format(arena, "!{%.*s}", WHOLE(reference)))->value;
  Builder builder = builder_before(before);
  return build_intrinsic(&builder, INTRINSIC_SCOPE_DECLARATION, NULL, &list, 1);
}

void inlined_metadata_open_scopes(InlinedMetadata *metadata, Inst *call) {
  if (!metadata->scopes.count) return;
  ScopeUses uses = scope_uses_find(call_target(call), metadata->arena);
  for (uint32_t at = 0; at < metadata->scopes.count; at++) {
    const Metadata *scope = metadata->scopes.items[at];
    if (!map_get(&metadata->marked, (uintptr_t)scope) && scope_matters(&uses, scope))
      open_scope(call, map_get(&metadata->renewed, (uintptr_t)scope), metadata->arena);
  }
}
