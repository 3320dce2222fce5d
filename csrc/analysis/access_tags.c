// Struct-path type trees and alias scopes, as the LangRef defines them.
#include "analysis/access_tags.h"

#include "text/metadata.h"

// Metadata may be cyclic.
enum { MAX_PATH = 64, MAX_SCOPE_PAIRS = 1024 };

// An access of type `access`, `offset` bytes into an object of type `base`.
typedef struct TypeTag {
  Metadata *base, *access;
  uint128 offset;
  bool is_immutable;
} TypeTag;

static bool is_string(const Metadata *node) { return node && text_starts_with(node->text, TEXT("!\"")); }

// LLVM unites nodes of equal contents, whatever their numbers.
static bool is_same_node(const Metadata *a, const Metadata *b) { return a == b || text_equal(a->text, b->text); }

static bool read_type_tag(Metadata *node, TypeTag *tag) {
  uint128 flag = 0;
  if (is_string(metadata_node_at(node, 0))) { // The old form, in which a scalar type is its own tag.
    *tag = (TypeTag){node, node, 0, false};
    return true;
  }
  metadata_int_at(node, 3, &flag);
  *tag = (TypeTag){metadata_node_at(node, 0), metadata_node_at(node, 1), 0, flag & 1};
  // A type that does not start with its name is in the sized form, which is not read.
  return tag->base && tag->access && metadata_int_at(node, 2, &tag->offset) &&
         is_string(metadata_node_at(tag->base, 0));
}

// NULL if the types have different roots.
static Metadata *common_ancestor(Metadata *a, Metadata *b) {
  for (uint32_t up_a = 0; a && up_a < MAX_PATH; a = metadata_node_at(a, 1), up_a++) {
    Metadata *other = b;
    for (uint32_t up_b = 0; other && up_b < MAX_PATH; other = metadata_node_at(other, 1), up_b++)
      if (is_same_node(a, other)) return a;
  }
  return NULL;
}

// The member of a struct type that holds `*offset`, which becomes relative to it; a scalar type's parent.
static Metadata *member_at(Metadata *type, uint128 *offset) {
  uint32_t count = metadata_operands(type)->count, found = 1;
  uint128 start = 0, next;
  for (uint32_t at = 1; at + 1 < count && metadata_int_at(type, at + 1, &next) && next <= *offset; at += 2) {
    found = at;
    start = next;
  }
  *offset -= start;
  return metadata_node_at(type, found);
}

typedef enum Nesting { NOT_NESTED, NESTED_APART, NESTED_OVERLAPPING } Nesting;

// Whether the object that `inner` accesses may lie on the path of `outer`.
static Nesting nesting_of(const TypeTag *outer, const TypeTag *inner, const Metadata *common) {
  if (is_same_node(outer->access, outer->base) && is_same_node(outer->access, common)) return NESTED_OVERLAPPING;
  uint128 offset = outer->offset;
  Metadata *type = outer->base;
  for (uint32_t depth = 0; type; type = member_at(type, &offset)) {
    if (++depth > MAX_PATH) return NESTED_OVERLAPPING;
    if (!is_same_node(type, inner->base)) continue;
    bool is_whole = is_same_node(type, outer->access) || is_same_node(inner->base, inner->access);
    return is_whole || offset == inner->offset ? NESTED_OVERLAPPING : NESTED_APART;
  }
  return NOT_NESTED;
}

static bool types_are_disjoint(Metadata *a, Metadata *b) {
  TypeTag first, second;
  if (!read_type_tag(a, &first) || !read_type_tag(b, &second)) return false;
  const Metadata *common = common_ancestor(first.access, second.access);
  if (!common) return false;
  Nesting nesting = nesting_of(&first, &second, common);
  return (nesting == NOT_NESTED ? nesting_of(&second, &first, common) : nesting) != NESTED_OVERLAPPING;
}

static bool list_has(Metadata *list, const Metadata *item) {
  const MetadataOperands *items = metadata_operands(list);
  for (uint32_t at = 0; at < items->count; at++)
    if (items->items[at] == &item->value) return true;
  return false;
}

static Metadata *domain_of(Metadata *scope) { return scope ? metadata_node_at(scope, 1) : NULL; }

// Whether, in some domain, every one of `scopes` is among the `excluded`.
static bool scopes_are_excluded(Metadata *scopes, Metadata *excluded) {
  uint32_t count = metadata_operands(scopes)->count;
  if ((uint64_t)count * MAX(count, metadata_operands(excluded)->count) > MAX_SCOPE_PAIRS) return false;
  for (uint32_t at = 0; at < count; at++) {
    const Metadata *domain = domain_of(metadata_node_at(scopes, at));
    bool is_covered = domain;
    for (uint32_t other = 0; other < count && is_covered; other++) {
      Metadata *scope = metadata_node_at(scopes, other);
      if (domain_of(scope) == domain) is_covered = list_has(excluded, scope);
    }
    if (is_covered) return true;
  }
  return false;
}

// A node is a type tag or a list of scopes, and so a pair of nodes has one answer.
static bool cached(Aliases *aliases, bool (*ask)(Metadata *, Metadata *), Metadata *a, Metadata *b) {
  if (!a || !b) return false;
  if (a->number == NO_NUMBER || b->number == NO_NUMBER) return ask(a, b);
  void **answer = map_slot(aliases->arena, &aliases->tag_pairs, pair_key(a->number, b->number));
  if (!*answer) *answer = ask(a, b) ? (void *)a : aliases;
  return *answer == a;
}

bool tags_are_disjoint(Aliases *aliases, const Attachments *a, const Attachments *b) {
  if (!a || !b) return false;
  Metadata *first = attachments_find(a, MD_TBAA), *second = attachments_find(b, MD_TBAA);
  if (first != second && cached(aliases, types_are_disjoint, first, second)) return true;
  if (!((a->present | b->present) & MD_BIT(MD_ALIAS_SCOPE))) return false;
  return cached(aliases, scopes_are_excluded, attachments_find(a, MD_ALIAS_SCOPE), attachments_find(b, MD_NO_ALIAS)) ||
         cached(aliases, scopes_are_excluded, attachments_find(b, MD_ALIAS_SCOPE), attachments_find(a, MD_NO_ALIAS));
}

bool tags_say_immutable(const Attachments *tags) {
  Metadata *node = attachments_find(tags, MD_TBAA);
  TypeTag tag;
  return node && metadata_operands(node)->count > 3 && read_type_tag(node, &tag) && tag.is_immutable;
}
