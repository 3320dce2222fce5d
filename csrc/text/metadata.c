// Decodes metadata from its text. A field is found without the parser, since that text is tidy and has been checked.
#include "text/metadata.h"

#include "text/grammar.h"

static Text without_distinct(const Metadata *node) {
  Text text = node ? node->text : TEXT("");
  if (text_starts_with(text, TEXT("distinct"))) text = text_after(text, strlen("distinct"));
  return text_starts_with(text, TEXT(" ")) ? text_after(text, 1) : text;
}

static void set_operands(Metadata *node, Value *const *items, uint32_t count) {
  SharedArena *arena = &module_of(&node->value)->shared;
  MetadataOperands *operands = shared_arena_alloc(arena, sizeof *operands + count * sizeof(Value *));
  operands->count = count;
  for (uint32_t index = 0; index < count; index++) operands->items[index] = items[index];
  atomic_store_explicit(&node->decoded, operands, memory_order_release);
}

// The node whose number is at `*at`, which moves past it.
static Metadata *numbered_node(const Module *module, const char **at, const char *end) {
  uint32_t number = 0;
  for (; *at < end && is_digit(**at); ++*at) number = number * 10 + (uint32_t)(**at - '0');
  return metadata_find(module, number);
}

// Inlined code has thousands of lists of scopes, and these are not worth starting a parser. False for any other tuple.
static bool decode_references(Metadata *node, Text tuple) {
  enum { MAX_REFERENCES = 32 };
  Value *items[MAX_REFERENCES];
  const char *at = tuple.bytes + strlen("!{"), *end = tuple.bytes + tuple.length;
  for (uint32_t count = 0; count < MAX_REFERENCES && end - at > 2 && *at++ == '!' && is_digit(*at);) {
    Metadata *item = numbered_node(module_of(&node->value), &at, end);
    if (!item) return false;
    items[count++] = &item->value;
    if (text_starts_with(text_between(at, end), TEXT(", "))) {
      at += strlen(", ");
    } else if (text_equal(text_between(at, end), TEXT("}"))) {
      set_operands(node, items, count);
      return true;
    }
  }
  return false;
}

static void decode_tuple(Parser *parser, void *state) {
  expect_char(parser, '!');
  for (bool more = open_list(parser, '{', '}'); more; more = continue_list(parser, '}')) {
    Value *item = parse_tuple_operand(parser);
    PUSH(&parser->arena, &parser->values, item);
  }
  set_operands(state, parser->values.items, parser->values.count);
}

const MetadataOperands *metadata_operands(Metadata *node) {
  static const MetadataOperands none;
  const MetadataOperands *operands = node ? atomic_load_explicit(&node->decoded, memory_order_acquire) : &none;
  if (operands) return operands;
  Text text = without_distinct(node);
  if (!text_starts_with(text, TEXT("!{"))) return &none;
  if (!decode_references(node, text))
    parse_piece(module_of(&node->value), text, TEXT("<metadata>"), decode_tuple, node);
  return atomic_load_explicit(&node->decoded, memory_order_acquire);
}

static Value *operand_of_kind(Metadata *node, uint32_t index, ValueKind kind) {
  const MetadataOperands *operands = metadata_operands(node);
  Value *item = index < operands->count ? operands->items[index] : NULL;
  return item && item->kind == kind ? item : NULL;
}

Metadata *metadata_node_at(Metadata *node, uint32_t index) {
  return (Metadata *)operand_of_kind(node, index, VALUE_METADATA);
}

bool metadata_int_at(Metadata *node, uint32_t index, uint128 *bits) {
  const Value *item = operand_of_kind(node, index, VALUE_INT);
  if (item) *bits = const_bits(item);
  return item;
}

Text metadata_string(const Metadata *node) {
  if (!node || !text_starts_with(node->text, TEXT("!\""))) return TEXT("");
  return (Text){node->text.bytes + 2, node->text.length - 3};
}

Text metadata_class(const Metadata *node) {
  Text text = without_distinct(node);
  size_t end = 1;
  while (end < text.length && is_letter(text.bytes[end])) end++;
  return text_starts_with(text, TEXT("!")) ? (Text){text.bytes + 1, end - 1} : TEXT("");
}

static Text trimmed(const char *start, const char *end) {
  while (start < end && *start == ' ') start++;
  while (start < end && end[-1] == ' ') end--;
  return text_between(start, end);
}

// The comma or the closing bracket after the item that starts at `at`.
static const char *item_end(const char *at, const char *end) {
  bool is_quoted = false;
  for (size_t depth = 0; at < end; at++) {
    is_quoted ^= *at == '"';
    if (is_quoted) continue;
    bool closes = *at == ')' || *at == '}' || *at == ']' || *at == '>';
    if (!depth && (closes || *at == ',')) break;
    depth += (size_t)(*at == '(' || *at == '{' || *at == '[' || *at == '<') - closes;
  }
  return at;
}

Text metadata_field(const Metadata *node, Text name) {
  if (!metadata_class(node).length) return TEXT("");
  const char *end = node->text.bytes + node->text.length;
  for (const char *at = memchr(node->text.bytes, '(', node->text.length); at && at < end - 1;) {
    const char *start = at + 1;
    at = item_end(start, end);
    Text item = trimmed(start, at);
    if (item.length > name.length && item.bytes[name.length] == ':' && text_starts_with(item, name))
      return trimmed(item.bytes + name.length + 1, at);
  }
  return TEXT("");
}

Metadata *metadata_field_node(const Metadata *node, Text name) {
  Text field = metadata_field(node, name);
  if (field.length < 2 || *field.bytes != '!') return NULL;
  Module *module = module_of(&node->value);
  if (!is_digit(field.bytes[1])) return metadata_inline(module, field);
  const char *digits = field.bytes + 1;
  return numbered_node(module, &digits, field.bytes + field.length);
}

Text metadata_reference(Arena *arena, const Metadata *node) {
  return node->number == NO_NUMBER ? node->text : arena_format(arena, "!%u", node->number);
}
