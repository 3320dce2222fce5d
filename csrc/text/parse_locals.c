// The names and numbers of one function's values and blocks, which share one space.
#include "ir/name.h"
#include "text/body.h"

LocalName local_name_of(Parser *parser, const char *at, Text written) {
  if (*written.bytes == '"') {
    Text name = unquote(&parser->scratch, written);
    if (memchr(name.bytes, 0, name.length)) parse_error(parser, at, "a name cannot hold a NUL");
    return (LocalName){name, 0, name.length ? at : NULL};
  }
  uint64_t number = 0;
  for (size_t index = 0; index < written.length; index++) {
    if (!is_digit(written.bytes[index])) return (LocalName){written, 0, at};
    number = MIN(number * 10 + (uint64_t)(written.bytes[index] - '0'), NO_NUMBER);
  }
  if (number == NO_NUMBER) parse_error(parser, at, "this number is above %u", NO_NUMBER - 1);
  return (LocalName){{0}, (uint32_t)number, at};
}

NEVER_INLINE Value **grow_numbered(Parser *parser, uint32_t number) {
  Body *body = parser->body;
  uint32_t old_count = body->numbered.count;
  if (number >= body->dense_limit) return (Value **)map_slot(&parser->scratch, &body->sparsely_numbered, number);
  body->numbered.count = MIN(2 * number + 64, body->dense_limit);
  Value **items = NEW_ARRAY(&parser->scratch, Value *, body->numbered.count);
  if (old_count) memcpy((void *)items, (void *)body->numbered.items, old_count * sizeof(Value *));
  body->numbered.items = items;
  return &items[number];
}

ALWAYS_INLINE Value **numbered_slot(Parser *parser, uint32_t number) {
  ValueVector *numbered = &parser->body->numbered;
  return LIKELY(number < numbered->count) ? &numbered->items[number] : grow_numbered(parser, number);
}

ALWAYS_INLINE Value **slot_of(Parser *parser, LocalName name) {
  if (name.name.length) return (Value **)text_map_slot(&parser->scratch, &parser->body->named, name.name);
  return numbered_slot(parser, name.number);
}

Value *find_local(Parser *parser, LocalName name) { return *slot_of(parser, name); }

static Placeholder *as_placeholder(Value *value) {
  return value->kind == VALUE_ARGUMENT && !((Argument *)value)->function ? (Placeholder *)value : NULL;
}

Value *resolve_placeholder(Value *value) { return as_placeholder(value) ? as_placeholder(value)->definition : value; }

static bool is_placed(const Block *block) { return block->previous || block == block->function->entry; }

NEVER_INLINE Value *mention_early(Parser *parser, const char *at, const Type *type) {
  Value *value;
  if (type->kind == TYPE_LABEL) {
    value = &block_create(parser->body->function)->value;
  } else {
    if (type->kind == TYPE_METADATA || type->kind == TYPE_FUNCTION)
      parse_error(parser, at, "a value cannot have type %.*s", TEXT_ARGS(type->spelling));
    value = &NEW(&parser->scratch, Placeholder)->stand_in.value;
    *value = (Value){.kind = VALUE_ARGUMENT, .type = type};
  }
  PUSH(&parser->scratch, &parser->body->early_mentions, (Mention){at, parser->token_end, value});
  return value;
}

NEVER_INLINE Value **parse_named_slot(Parser *parser) {
  const char *at = parser->at;
  LocalName name = parse_local_name(parser);
  if (!name.at) parse_error(parser, at, "a name cannot be empty");
  return slot_of(parser, name);
}

Value *parse_local(Parser *parser, const Type *type) {
  const char *at = parser->at;
  Value **slot = is_digit(at[1]) ? numbered_slot(parser, (uint32_t)parse_number_at(parser, at + 1, NO_NUMBER - 1))
                                 : parse_named_slot(parser);
  if (!*slot) *slot = mention_early(parser, at, type);
  if (UNLIKELY((*slot)->type != type)) wrong_type(parser, text_between(at, parser->token_end), (*slot)->type, type);
  return *slot;
}

Block *parse_block_name(Parser *parser) {
  if (*parser->at != '%') expected(parser, "the name of a block");
  return (Block *)parse_local(parser, parser->module->simple_types[TYPE_LABEL]);
}

// Numbers may leave gaps, but must rise.
ALWAYS_INLINE Value **slot_to_define(Parser *parser, LocalName *name) {
  Body *body = parser->body;
  if (!name->name.length) {
    if (!name->at) {
      if (body->next_number == NO_NUMBER) parse_error(parser, parser->at, "no number is left for this");
      name->number = (uint32_t)body->next_number;
      name->at = parser->at;
    }
    if (UNLIKELY(name->number < body->next_number))
      parse_error(parser, name->at, "this must be numbered %u or higher", (uint32_t)body->next_number);
    body->next_number = (uint64_t)name->number + 1;
  }
  return slot_of(parser, *name);
}

static _Noreturn void refuse_definition(Parser *parser, LocalName name, Value *earlier, const Type *type) {
  Text spelling = name.name.length ? name_spelling(&parser->scratch, '%', name.name)
                                   : arena_format(&parser->scratch, "%%%u", name.number);
  if (as_placeholder(earlier) || (as_block(earlier) && !is_placed(as_block(earlier))))
    parse_error(parser, name.at, "'%.*s' has type %.*s, but was used as %.*s", TEXT_ARGS(spelling),
                TEXT_ARGS(type->spelling), TEXT_ARGS(earlier->type->spelling));
  parse_error(parser, name.at, "'%.*s' is defined twice", TEXT_ARGS(spelling));
}

// A long body's names are taken to go on as densely as they began.
static void name_local(Parser *parser, Local *local, Text name) {
  enum { SAMPLE = 2048 };
  Body *body = parser->body;
  local->name = name_create(&parser->worker->nodes, name);
  if (++body->name_count == SAMPLE)
    text_map_reserve(&parser->scratch, &body->named,
                     body->text.length * SAMPLE / (size_t)MAX(parser->at - body->text.bytes, 16 * SAMPLE));
}

void define_local(Parser *parser, LocalName name, Value *local) {
  Value **slot = slot_to_define(parser, &name);
  if (*slot) {
    Placeholder *placeholder = as_placeholder(*slot);
    if (!placeholder || (*slot)->type != local->type) refuse_definition(parser, name, *slot, local->type);
    placeholder->definition = local;
    replace_uses(*slot, local);
  }
  *slot = local;
  if (name.name.length) name_local(parser, as_local(local), name.name);
}

uint32_t define_block(Parser *parser, LocalName name) {
  Value **slot = slot_to_define(parser, &name);
  if (!*slot) *slot = &block_create(parser->body->function)->value;
  Block *block = as_block(*slot);
  if (!block || is_placed(block)) refuse_definition(parser, name, *slot, parser->module->simple_types[TYPE_LABEL]);
  block_insert(block, NULL);
  parser->body->block = block;
  if (!name.name.length) return name.number;
  block->name = name_create(&parser->worker->nodes, name.name);
  return NO_NUMBER;
}

void check_locals_are_defined(Parser *parser) {
  const Mentions *mentions = &parser->body->early_mentions;
  for (uint32_t index = 0; index < mentions->count; index++) {
    const Mention *mention = &mentions->items[index];
    const Block *block = as_block(mention->value);
    if (block ? !is_placed(block) : !resolve_placeholder(mention->value))
      parse_error(parser, mention->at, "'%.*s' is not defined", TEXT_ARGS(text_between(mention->at, mention->end)));
  }
}
