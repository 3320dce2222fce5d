// Types. A typed pointer is read as `ptr`, and only the first pass may mention a name before its definition.
#include "text/grammar.h"

// Such a name is spelled out wherever it is used, so a few of them could double a type's spelling without end.
enum { MAX_ALIASED_SPELLING = 1024 };

uint32_t parse_address_space(Parser *parser, uint32_t otherwise) {
  if (!accept_word(parser, "addrspace")) return otherwise;
  expect_char(parser, '(');
  uint32_t space;
  if (*parser->at == '"') {
    Text name = parse_string(parser);
    if (!data_layout_address_space(&parser->module->layout, unquote(&parser->scratch, name), &space))
      parse_error(parser, name.bytes, "a named address space is \"A\", \"G\", \"P\" or one that the data layout names");
  } else {
    space = (uint32_t)parse_number(parser, MAX_ADDRESS_SPACE);
  }
  expect_char(parser, ')');
  return space;
}

// The first pass adds a name that is new.
static TypeName *find_type_name(Parser *parser, Text spelling) {
  TypeName *name = text_map_get(&parser->text->type_names, spelling);
  if (name) return name;
  Text canonical = canonical_spelling(parser, &parser->scratch, spelling);
  name = text_map_get(&parser->text->type_names, canonical);
  if (name || !parser->is_scanning) return name;
  Arena *arena = module_arena(parser->module);
  name = NEW(arena, TypeName);
  name->spelling = canonical.bytes == spelling.bytes ? spelling : arena_copy_text(arena, canonical);
  name->first_mention = spelling.bytes;
  *text_map_slot(arena, &parser->text->type_names, name->spelling) = name;
  return name;
}

static const Type *parse_named_type(Parser *parser) {
  Text spelling = parse_spelling(parser);
  TypeName *name = find_type_name(parser, spelling);
  if (!name) {
    // A script may have made it since the text was read.
    const Type *made = type_find_named(parser->module, canonical_spelling(parser, &parser->scratch, spelling));
    if (!made) parse_error(parser, spelling.bytes, "the type %.*s is not defined", TEXT_ARGS(spelling));
    return made;
  }
  if (!name->type) name->type = type_named(parser->module, name->spelling);
  return name->type;
}

// Pushes the members of "{...}" or "<{...}>", and returns whether it was the latter.
static bool parse_members(Parser *parser) {
  bool is_packed = accept_char(parser, '<');
  for (bool more = open_list(parser, '{', '}'); more; more = continue_list(parser, '}')) {
    const Type *member = parse_type(parser);
    PUSH(&parser->arena, &parser->types, member);
  }
  if (is_packed) expect_char(parser, '>');
  return is_packed;
}

static bool is_at_struct(Parser *parser) {
  const char *at = parser->at;
  if (!accept_char(parser, '<')) return *at == '{';
  bool is_packed = *parser->at == '{';
  advance(parser, at);
  return is_packed;
}

// The types above `base`, which stay readable until the next push.
static const Type *const *pop_types(Parser *parser, uint32_t base, uint32_t *count) {
  *count = parser->types.count - base;
  parser->types.count = base;
  return *count ? parser->types.items + base : NULL;
}

static const Type *parse_struct_type(Parser *parser) {
  const char *at = parser->at;
  uint32_t base = parser->types.count, count;
  bool is_packed = parse_members(parser);
  const Type *const *members = pop_types(parser, base, &count);
  parser->blame = at;
  return type_struct(parser->module, members, count, is_packed);
}

static void expect_times(Parser *parser) {
  if (!accept_char(parser, 'x')) expected_token(parser, TEXT("x"));
}

static const Type *parse_sequence_type(Parser *parser) {
  const char *at = parser->at;
  bool is_vector = *at == '<';
  advance(parser, at + 1);
  bool is_scalable = is_vector && accept_word(parser, "vscale");
  if (is_scalable) expect_times(parser);
  uint64_t count = parse_number(parser, UINT64_MAX);
  expect_times(parser);
  const Type *element = parse_type(parser);
  expect_char(parser, is_vector ? '>' : ']');
  parser->blame = at;
  return is_vector ? type_vector(element, count, is_scalable) : type_array(element, count);
}

// What LLVM takes a target type's alignment from. `first` is its first type parameter, and `last` its last number.
static const Type *stand_in_for_target(Module *module, Text name, const Type *first, uint32_t last) {
  enum { SHORTEST_RISCV_REGISTER = 8 };
  const Type *byte = module->int_types[8], *word = module->int_types[32];
  if (text_equal(name, TEXT("aarch64.svcount"))) return type_vector(module->bool_type, 16, true);
  if (text_equal(name, TEXT("riscv.vector.tuple")) && first && type_is_vector(first))
    return type_vector(byte, MAX(first->count, (uint64_t)SHORTEST_RISCV_REGISTER) * last, true);
  if (text_equal(name, TEXT("amdgcn.named.barrier"))) return type_vector(word, 4, false);
  if (text_equal(name, TEXT("llvm.test.vectorelement"))) return word;
  if (text_equal(name, TEXT("spirv.Type"))) return last ? type_int(module, last) : word;
  if (text_equal(name, TEXT("spirv.Padding")) || text_equal(name, TEXT("dx.Padding"))) return byte;
  return module->pointer_type;
}

static const Type *parse_target_type(Parser *parser) {
  TextVector parts = {0};
  expect_char(parser, '(');
  Text name = parse_string(parser);
  PUSH(&parser->scratch, &parts, TEXT("target("));
  PUSH(&parser->scratch, &parts, name);
  const Type *first = NULL;
  uint32_t last = 0;
  for (bool has_numbers = false; continue_list(parser, ')');) {
    has_numbers |= is_digit(*parser->at);
    const Type *type = has_numbers ? NULL : parse_any_type(parser);
    if (has_numbers) last = (uint32_t)parse_number(parser, UINT32_MAX);
    if (!first) first = type;
    Text part = type ? type->spelling : arena_format(&parser->scratch, "%u", last);
    PUSH(&parser->scratch, &parts, TEXT(", "));
    PUSH(&parser->scratch, &parts, part);
  }
  PUSH(&parser->scratch, &parts, TEXT(")"));
  parser->blame = name.bytes;
  const Type *stand_in = stand_in_for_target(parser->module, unquote(&parser->scratch, name), first, last);
  return type_target(join_texts(&parser->scratch, parts.items, parts.count), stand_in);
}

static const Type *parse_function_type(Parser *parser, const char *at, const Type *result) {
  uint32_t base = parser->types.count, count;
  bool is_vararg = false;
  for (bool more = open_list(parser, '(', ')'); more; more = continue_list(parser, ')')) {
    if (is_vararg) expected_token(parser, TEXT(")"));
    is_vararg = accept_ellipsis(parser);
    if (is_vararg) continue;
    const Type *parameter = parse_type(parser);
    PUSH(&parser->arena, &parser->types, parameter);
  }
  const Type *const *parameters = pop_types(parser, base, &count);
  parser->blame = at;
  return type_function(result, parameters, count, is_vararg);
}

NEVER_INLINE const Type *parse_other_type(Parser *parser) {
  const Keyword *simple = accept_keyword(parser, WORD_TYPE);
  if (simple) return parser->module->simple_types[simple->value];
  const Type *type;
  enter_nesting(parser);
  if (is_at_struct(parser))
    type = parse_struct_type(parser);
  else if (*parser->at == '[' || *parser->at == '<')
    type = parse_sequence_type(parser);
  else if (accept_word(parser, "target"))
    type = parse_target_type(parser);
  else
    expected(parser, "a type");
  leave_nesting(parser);
  return type;
}

ALWAYS_INLINE bool is_at_suffix(const Parser *parser) {
  char next = *parser->at;
  return next == '*' || next == '(' || (next == 'a' && is_at_word(parser, "addrspace"));
}

NEVER_INLINE const Type *parse_suffixes(Parser *parser, const char *at, const Type *type) {
  bool is_opaque_pointer = *at == 'p' && type_is_pointer(type);
  if (is_opaque_pointer) type = type_pointer(parser->module, parse_address_space(parser, 0));
  for (; is_at_suffix(parser); is_opaque_pointer = false) {
    if (*parser->at == '(') {
      enter_nesting(parser);
      type = parse_function_type(parser, at, type);
      leave_nesting(parser);
      continue;
    }
    if (is_opaque_pointer || type->kind <= TYPE_TOKEN)
      parse_error(parser, parser->at, "there is no pointer to %.*s; write ptr", TEXT_ARGS(type->spelling));
    type = type_pointer(parser->module, parse_address_space(parser, 0));
    expect_char(parser, '*');
    parser->typed_pointer_count++;
  }
  return type;
}

const Type *parse_any_type(Parser *parser) {
  const char *at = parser->at;
  Module *module = parser->module;
  const Type *type;
  if (accept_word(parser, "ptr")) {
    type = module->pointer_type;
  } else if (*at == 'i' && is_digit(at[1])) {
    uint64_t bits = parse_number_at(parser, at + 1, UINT32_MAX);
    type = bits <= CACHED_INT_WIDTHS ? module->int_types[bits] : NULL;
    if (!type) {
      parser->blame = at;
      type = type_int(module, bits);
    }
  } else if (accept_word(parser, "void")) {
    type = module->void_type;
  } else {
    type = *at == '%' ? parse_named_type(parser) : parse_other_type(parser);
  }
  return UNLIKELY(is_at_suffix(parser)) ? parse_suffixes(parser, at, type) : type;
}

void parse_type_definition(Parser *parser, Text spelling) {
  expect_word(parser, "type");
  TypeName *name = find_type_name(parser, spelling);
  if (name->is_defined) parse_error(parser, spelling.bytes, "the type %.*s is defined twice", TEXT_ARGS(spelling));
  name->is_defined = true;
  PUSH(module_arena(parser->module), &parser->text->types, name);
  if (accept_word(parser, "opaque")) {
    name->type = type_named(parser->module, name->spelling);
  } else if (is_at_struct(parser)) {
    Type *type = type_named(parser->module, name->spelling);
    name->type = type;
    uint32_t base = parser->types.count, count;
    bool is_packed = parse_members(parser);
    const Type *const *members = pop_types(parser, base, &count);
    parser->blame = spelling.bytes;
    type_set_body(type, members, count, is_packed);
  } else {
    const Type *type = parse_type(parser);
    if (name->type) parse_error(parser, name->first_mention, "only a struct can be used before its definition");
    if (type->spelling.length > MAX_ALIASED_SPELLING)
      parse_error(parser, spelling.bytes, "only a struct can be named if it takes over %d bytes to spell",
                  MAX_ALIASED_SPELLING);
    name->type = type;
  }
}
