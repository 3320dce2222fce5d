// Metadata is checked and then kept as its text. The text is only rebuilt if it has odd gaps, typed pointers or
// a blockaddress, which the writer must be able to find.
#include "support/buffer.h"
#include "support/hash.h"
#include "text/grammar.h"
#include "text/writer.h"

static void check_operand(Parser *parser);

const char *past_exclamation(Parser *parser) {
  const char *start = parser->at, *token_end = parser->token_end;
  if (LIKELY(!may_start_gap(start[1]))) return start + 1;
  advance(parser, start + 1);
  const char *next = parser->at;
  parser->at = start;
  parser->token_end = token_end;
  parser->last_gap = start + 1; // Even one space has to be tidied away.
  return next;
}

static bool is_at_reference(Parser *parser) { return is_at_metadata(parser) && is_digit(*past_exclamation(parser)); }

static bool is_at_string(Parser *parser) { return is_at_metadata(parser) && *past_exclamation(parser) == '"'; }

static Metadata *parse_reference(Parser *parser) {
  const char *at = parser->at;
  uint32_t number = (uint32_t)parse_number_at(parser, past_exclamation(parser), NO_NUMBER - 1);
  Metadata *node = metadata_find(parser->module, number);
  if (!node) parse_error(parser, at, "'!%u' is not defined", number);
  return node;
}

Text parse_metadata_name(Parser *parser) {
  const char *start = parser->at, *end = scan_name(start + 1);
  while (*end == '\\') end = scan_name(end + 1);
  if (*start != '!' || end == start + 1 || is_digit(start[1])) expected(parser, "a metadata name such as !dbg");
  advance(parser, end);
  return text_between(start, end);
}

static void check_constant(Parser *parser) {
  const char *at = parser->at;
  parser->metadata_depth++;
  Value *constant = parse_typed_constant(parser);
  parser->metadata_depth--;
  PUSH(&parser->arena, &parser->embedded, (Mention){at, parser->token_end, constant});
}

static void check_operands(Parser *parser) {
  for (bool more = open_list(parser, '{', '}'); more; more = continue_list(parser, '}'))
    if (!accept_word(parser, "null")) check_operand(parser);
}

static bool is_at_type(const Parser *parser) {
  const char *at = parser->at;
  if (!is_letter(*at)) return *at == '<' || *at == '[' || *at == '{' || *at == '%';
  return (*at == 'i' && is_digit(at[1])) || is_at_word(parser, "ptr") || is_at_word(parser, "target") ||
         peek_keyword(parser)->kind == WORD_TYPE;
}

// Words and numbers such as "DIFlagPublic | 4", a string, or an operand.
static void check_any_value(Parser *parser) {
  const char *at = parser->at;
  if (*at == '"') {
    parse_string(parser);
  } else if (*at == '!' || (!is_digit(*at) && *at != 'D' && is_at_type(parser))) {
    check_operand(parser);
  } else {
    do {
      const char *end = scan_name(parser->at);
      if (end == parser->at) expected(parser, "a field's value");
      advance(parser, end);
    } while (accept_char(parser, '|'));
  }
}

static void check_field_value(Parser *parser, FieldType type) {
  switch (type) {
  case FIELD_NODE:
    if (!accept_word(parser, "null")) check_operand(parser);
    break;
  case FIELD_LIST: check_operands(parser); break;
  case FIELD_STRING: parse_string(parser); break;
  case FIELD_BOOL:
    if (!accept_word(parser, "true") && !accept_word(parser, "false")) expected(parser, "'true' or 'false'");
    break;
  case FIELD_U16: parse_number(parser, UINT16_MAX); break;
  case FIELD_U32: parse_number(parser, UINT32_MAX); break;
  default: check_any_value(parser);
  }
}

// Returns the field's bit, or none for an unknown field.
static FieldSet check_field(Parser *parser, const NodeClass *class, FieldSet seen) {
  const DebugSchema *schema = &parser->text->schema;
  const char *at = parser->at, *end = scan_name(at);
  if (*end != ':') expected(parser, "a field's name and a colon");
  const Keyword *field = keywords_find(&schema->words, at, (size_t)(end - at));
  FieldSet bit = field->kind == WORD_FIELD ? field_bit(schema, field) : 0;
  if (seen & bit) parse_error(parser, at, "the field '%.*s' is given twice", field->length, at);
  advance(parser, end + 1);
  if ((class->never_null & bit) && is_at_word(parser, "null"))
    parse_error(parser, parser->at, "the field '%.*s' cannot be null", field->length, at);
  check_field_value(parser, bit ? (FieldType)field->value : FIELD_ANY);
  return bit;
}

static void check_expression(Parser *parser) {
  for (bool more = open_list(parser, '(', ')'); more; more = continue_list(parser, ')')) {
    if (is_at_text(parser, "DW_"))
      advance(parser, scan_name(parser->at));
    else
      parse_number(parser, UINT64_MAX);
  }
}

// Outside a debug record nothing would follow a local's changes.
static void check_argument_list(Parser *parser, Text name) {
  if (!parser->body && parser->depth == 1) parse_error(parser, name.bytes, "a DIArgList cannot be a node of its own");
  for (bool more = open_list(parser, '(', ')'); more; more = continue_list(parser, ')')) check_constant(parser);
}

static void check_specialized_node(Parser *parser, bool is_distinct) {
  static const NodeClass unconstrained;
  const DebugSchema *schema = &parser->text->schema;
  Text name = parse_metadata_name(parser);
  if (text_equal(name, TEXT("!DIExpression"))) {
    check_expression(parser);
    return;
  }
  if (text_equal(name, TEXT("!DIArgList"))) {
    check_argument_list(parser, name);
    return;
  }
  const Keyword *word = keywords_find(&schema->words, name.bytes + 1, name.length - 1);
  const NodeClass *class = word->kind == WORD_NODE_CLASS ? &schema->classes[word->value] : &unconstrained;
  if (class->is_always_distinct && !is_distinct)
    parse_error(parser, name.bytes, "a %.*s must be 'distinct'", TEXT_ARGS(name));
  FieldSet seen = 0;
  for (bool more = open_list(parser, '(', ')'); more; more = continue_list(parser, ')'))
    seen |= check_field(parser, class, seen);
  if (!(class->required & ~seen)) return;
  const Keyword *missing = &schema->words.entries[trailing_zeros(class->required & ~seen, 128)];
  parse_error(parser, parser->token_end - 1, "a %.*s needs the field '%.*s'", TEXT_ARGS(name), missing->length,
              missing->spelling);
}

static void check_node(Parser *parser, bool is_distinct) {
  if (*parser->at != '!') expected(parser, "a metadata node");
  enter_nesting(parser);
  if (is_letter(parser->at[1])) {
    check_specialized_node(parser, is_distinct);
  } else {
    advance(parser, past_exclamation(parser));
    check_operands(parser);
  }
  leave_nesting(parser);
}

static void check_operand(Parser *parser) {
  if (is_at_reference(parser))
    parse_reference(parser);
  else if (is_at_string(parser))
    advance(parser, string_end(parser, past_exclamation(parser)));
  else if (is_at_metadata(parser))
    check_node(parser, false);
  else
    check_constant(parser);
}

// The text since `start`, with its constants spelled anew.
static Text respell_constants(Parser *parser, Arena *arena, const char *start) {
  TextVector parts = {0};
  for (uint32_t index = 0; index < parser->embedded.count; index++) {
    const Mention *constant = &parser->embedded.items[index];
    PUSH(&parser->scratch, &parts, tidy_text(parser, &parser->scratch, text_between(start, constant->at)));
    parser->spelled.length = 0;
    buffer_add(&parser->spelled, constant->value->type->spelling);
    buffer_add_char(&parser->spelled, ' ');
    write_operand(&parser->spelled, constant->value, NULL);
    PUSH(&parser->scratch, &parts, arena_copy_text(&parser->scratch, buffer_text(&parser->spelled)));
    start = constant->end;
  }
  PUSH(&parser->scratch, &parts, tidy_text(parser, &parser->scratch, text_between(start, parser->token_end)));
  return join_texts(arena, parts.items, parts.count);
}

static Text checked_text(Parser *parser, Arena *arena, void (*check)(Parser *parser)) {
  const char *start = parser->at;
  uint32_t typed_pointer_count = parser->typed_pointer_count, address_count = parser->block_addresses.count;
  parser->embedded.count = 0;
  check(parser);
  bool is_plain = parser->typed_pointer_count == typed_pointer_count && parser->block_addresses.count == address_count;
  return is_plain ? text_since(parser, arena, start) : respell_constants(parser, arena, start);
}

Metadata *parse_metadata(Parser *parser) {
  if (is_at_reference(parser)) return parse_reference(parser);
  return metadata_inline(parser->module, checked_text(parser, &parser->scratch, check_operand));
}

Metadata *parse_metadata_node(Parser *parser) {
  if (!is_at_metadata(parser) || is_at_string(parser)) expected(parser, "a metadata node");
  return parse_metadata(parser);
}

Value *parse_tuple_operand(Parser *parser) {
  if (accept_word(parser, "null")) return NULL;
  return is_at_metadata(parser) ? &parse_metadata(parser)->value : parse_typed_constant(parser);
}

static void check_definition(Parser *parser) { check_node(parser, accept_word(parser, "distinct")); }

void parse_metadata_definition(Parser *parser, Metadata *node) {
  node->text = checked_text(parser, parser->lasting, check_definition);
}

bool reach_metadata_operands(Parser *parser) {
  if (!is_at_metadata(parser)) expected(parser, "a metadata node");
  bool is_reference = is_at_reference(parser), is_specialized = is_letter(parser->at[1]);
  advance(parser, scan_name(is_reference ? past_exclamation(parser) : parser->at + 1));
  if (is_reference) return false;
  char open = is_specialized ? '(' : '{';
  if (*parser->at != open) expected_token(parser, (Text){&open, 1});
  return true;
}

void skip_metadata_node(Parser *parser) {
  if (reach_metadata_operands(parser)) skip_brackets(parser);
}

void parse_attachment(Parser *parser) {
  if (parser->is_scanning) {
    parse_metadata_name(parser);
    skip_metadata_node(parser);
    return;
  }
  Attachment attachment = {attachment_name(parser->module, text_after(parse_metadata_name(parser), 1)), NULL};
  attachment.node = parse_metadata_node(parser);
  PUSH(&parser->arena, &parser->attachments, attachment);
}

const Attachments *take_attachments(Parser *parser) {
  const Attachment *items = parser->attachments.items;
  uint32_t count = parser->attachments.count;
  if (!count) return NULL;
  parser->attachments.count = 0;
  uint64_t hash = 0;
  for (uint32_t index = 0; index < count; index++)
    hash = hash_pointer(hash ^ (uintptr_t)items[index].name, items[index].node);
  const Attachments **shared = (const Attachments **)map_slot(&parser->arena, &parser->shared_attachments, hash);
  if (!*shared || (*shared)->count != count || memcmp((*shared)->items, items, count * sizeof *items) != 0)
    *shared = attachments_create(parser->lasting, items, count);
  return *shared;
}

void pin_mentioned_globals(Parser *parser) {
  while (parser->pinned.count) as_global(POP(&parser->pinned))->is_pinned = true;
}
