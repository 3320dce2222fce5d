// Variables, aliases and functions' headers. The tail of each is read twice: the first pass skips whatever may name
// something that comes later.
#include "ir/name.h"
#include "text/outline.h"

enum { MAX_TRAILER = 4096 };

// What may stand before any global's kind or type.
typedef struct Prefix {
  Linkage linkage;
  bool has_linkage, is_dso_local;
  Text visibility;
} Prefix;

static Prefix parse_prefix(Parser *parser) {
  Prefix prefix = {0};
  const Keyword *linkage = accept_keyword(parser, WORD_LINKAGE);
  prefix.has_linkage = linkage;
  prefix.linkage = linkage ? (Linkage)linkage->value : LINKAGE_EXTERNAL;
  prefix.is_dso_local = accept_word(parser, "dso_local");
  if (!prefix.is_dso_local) accept_word(parser, "dso_preemptable");
  accept_word(parser, "default");
  const char *start = parser->at;
  if (!accept_word(parser, "hidden")) accept_word(parser, "protected");
  if (!accept_word(parser, "dllimport")) accept_word(parser, "dllexport");
  prefix.visibility = text_since(parser, module_arena(parser->module), start);
  return prefix;
}

static Text number_global(Parser *parser, Outline *outline, Text spelling) {
  uint64_t number = outline->next_global_number;
  if (is_digit(spelling.bytes[1])) {
    LocalName written = local_name_of(parser, spelling.bytes, text_after(spelling, 1));
    if (written.number < number)
      parse_error(parser, spelling.bytes, "this must be numbered %llu or higher", (unsigned long long)number);
    number = written.number;
  }
  outline->next_global_number = number + 1;
  return arena_format(module_arena(parser->module), "@%llu", (unsigned long long)number);
}

static Global *create_global(Parser *parser, Outline *outline, ValueKind kind, Text spelling, const Prefix *prefix) {
  Arena *arena = module_arena(parser->module);
  Text name = spelled_name(parser, arena, spelling);
  Text canonical = name.length ? canonical_spelling(parser, arena, spelling) : number_global(parser, outline, spelling);
  // Comdats come first, and in C++ there is about one for each global.
  if (!parser->module->global_id_limit) module_expect_globals(parser->module, outline->comdats.count * 5 / 4);
  Global *global = global_create(parser->module, kind, name, canonical);
  global->linkage = prefix->linkage;
  global->is_dso_local = prefix->is_dso_local;
  global->visibility = prefix->visibility;
  // Its removal would leave a gap in the numbers, which older releases refuse.
  global->is_pinned = !name.length;
  return global;
}

static void add_global(Parser *parser, Global *global, const char *at) {
  if (!module_add(parser->module, global))
    parse_error(parser, at, "'%.*s' is defined twice", TEXT_ARGS(global->spelling));
}

static UnnamedAddress parse_unnamed_address(Parser *parser) {
  if (accept_word(parser, "unnamed_addr")) return ADDRESS_UNNAMED;
  return accept_word(parser, "local_unnamed_addr") ? ADDRESS_LOCALLY_UNNAMED : ADDRESS_MATTERS;
}

static void parse_comdat_use(Parser *parser, const Outline *outline, Global *global, const char *at) {
  Text spelling = {0};
  if (accept_char(parser, '(')) {
    if (*parser->at != '$') expected(parser, "the name of a comdat");
    spelling = parse_spelling(parser);
    expect_char(parser, ')');
  } else if (!global->name.length) {
    parse_error(parser, at, "an unnamed global must name its comdat");
  }
  if (parser->is_scanning) return;
  spelling = spelling.length ? canonical_spelling(parser, &parser->scratch, spelling) : global->spelling;
  const Text *defined = text_map_get(&outline->comdats, text_after(spelling, 1));
  if (!defined) parse_error(parser, at, "the comdat $%.*s is not defined", TEXT_ARGS(text_after(spelling, 1)));
  global->comdat = *defined;
}

static void add_to_trailer(Parser *parser, Global *global, Text separator, Text item) {
  if (parser->is_scanning || !item.length) return;
  if (global->trailer.length > MAX_TRAILER)
    parse_error(parser, parser->at, "a global's properties are longer than the limit of %d bytes", MAX_TRAILER);
  global->trailer = JOIN(parser->lasting, global->trailer, separator, item);
}

// One that both functions and variables may have.
static bool accept_property(Parser *parser, const Outline *outline, Global *global) {
  const char *at = parser->at;
  if (accept_word(parser, "align")) {
    global->align_log2 = parse_alignment(parser);
    global->has_align = true;
  } else if (accept_word(parser, "comdat")) {
    parse_comdat_use(parser, outline, global, at);
  } else if (accept_word(parser, "section")) {
    global->section = parse_string(parser);
  } else if (accept_word(parser, "partition")) {
    parse_string(parser);
    add_to_trailer(parser, global, global->kind == VALUE_FUNCTION ? TEXT(" ") : TEXT(", "),
                   text_since(parser, &parser->scratch, at));
  } else {
    return false;
  }
  return true;
}

static void parse_variable_property(Parser *parser, const Outline *outline, Global *global) {
  static const char *const sanitizer_words[] = {"no_sanitize_address", "no_sanitize_hwaddress", "sanitize_memtag",
                                                "sanitize_address_dyninit"};
  const char *at = parser->at;
  if (global->kind == VALUE_ALIAS && !is_at_word(parser, "partition")) expected_token(parser, TEXT("partition"));
  if (accept_property(parser, outline, global)) return;
  if (*at == '!') {
    parse_attachment(parser);
    return;
  }
  if (accept_word(parser, "code_model"))
    parse_string(parser);
  else if (accept_one_of(parser, sanitizer_words, COUNT_OF(sanitizer_words)) < 0)
    expected(parser, "a property such as 'align' or 'section'");
  add_to_trailer(parser, global, TEXT(", "), text_since(parser, &parser->scratch, at));
}

static void parse_variable_tail(Parser *parser, const Outline *outline, Global *global, bool has_initializer) {
  if (has_initializer)
    global->initializer =
        parse_or_skip_constant(parser, global->kind == VALUE_VARIABLE ? global->value_type : global->type);
  while (accept_char(parser, ',')) parse_variable_property(parser, outline, global);
  global->attachments = take_attachments(parser);
  const AttributeSet *attributes = global->kind == VALUE_VARIABLE ? parse_attributes(parser, ON_FUNCTION) : NULL;
  if (attributes) add_to_trailer(parser, global, TEXT(" "), attributes->spelling);
}

// Some expressions may stand here without their type, which is then found inside them.
static const Type *parse_alias_type(Parser *parser) {
  const char *start = parser->at;
  const Keyword *opcode = accept_keyword(parser, WORD_OPCODE);
  if (!opcode) return parse_type(parser);
  parse_flags(parser, (Opcode)opcode->value);
  if (accept_word(parser, "inrange") && *parser->at == '(') skip_brackets(parser);
  expect_char(parser, '(');
  parse_type(parser);
  if (opcode->value == OP_GEP) {
    expect_char(parser, ',');
  } else {
    skip_constant(parser);
    expect_word(parser, "to");
  }
  const Type *type = parse_type(parser);
  advance(parser, start);
  return type;
}

static Text parse_thread_local(Parser *parser) {
  static const char *const models[] = {"localdynamic", "initialexec", "localexec"};
  const char *start = parser->at;
  if (accept_word(parser, "thread_local") && accept_char(parser, '(')) {
    if (accept_one_of(parser, models, COUNT_OF(models)) < 0) expected(parser, "localdynamic, initialexec or localexec");
    expect_char(parser, ')');
  }
  return text_since(parser, module_arena(parser->module), start);
}

void parse_variable(Parser *parser, Outline *outline, Text spelling) {
  Prefix prefix = parse_prefix(parser);
  Text thread_local = parse_thread_local(parser);
  UnnamedAddress unnamed_address = parse_unnamed_address(parser);
  ValueKind kind = accept_word(parser, "alias")   ? VALUE_ALIAS
                   : accept_word(parser, "ifunc") ? VALUE_IFUNC
                                                  : VALUE_VARIABLE;
  Global *global = create_global(parser, outline, kind, spelling, &prefix);
  global->thread_local = thread_local;
  global->unnamed_address = unnamed_address;
  if (kind == VALUE_VARIABLE) {
    global->type = type_pointer(parser->module, parse_address_space(parser, 0));
    global->is_externally_initialized = accept_word(parser, "externally_initialized");
    global->is_constant = accept_word(parser, "constant");
    if (!global->is_constant && !accept_word(parser, "global")) expected(parser, "'global' or 'constant'");
  }
  global->value_type = parse_type(parser);
  if (kind != VALUE_VARIABLE) {
    expect_char(parser, ',');
    const char *at = parser->at;
    global->type = parse_alias_type(parser);
    if (!type_is_pointer(global->type)) parse_error(parser, at, "an alias or ifunc needs a pointer");
  }
  add_global(parser, global, spelling.bytes);
  PUSH(&parser->arena, &outline->tails, (Tail){.global = global, .name_at = spelling.bytes, .at = parser->at});
  bool is_external =
      prefix.has_linkage && (prefix.linkage == LINKAGE_EXTERNAL || prefix.linkage == LINKAGE_EXTERN_WEAK);
  parse_variable_tail(parser, outline, global, kind != VALUE_VARIABLE || !is_external);
  LAST(&outline->tails).end = parser->at;
}

static bool accept_function_property(Parser *parser, Function *function) {
  if (accept_word(parser, "gc")) {
    function->collector = parse_string(parser);
    return true;
  }
  Value **constant = accept_word(parser, "personality") ? &function->personality
                     : accept_word(parser, "prefix")    ? &function->prefix_data
                     : accept_word(parser, "prologue")  ? &function->prologue_data
                                                        : NULL;
  if (constant) *constant = parse_or_skip_constant(parser, parse_type(parser));
  return constant;
}

static void parse_function_tail(Parser *parser, const Outline *outline, Function *function, bool is_definition) {
  function->attributes.function = parse_attributes(parser, ON_FUNCTION);
  // LLVM takes the alignment for an attribute, so more of those may follow it.
  if (is_at_word(parser, "align") && accept_property(parser, outline, (Global *)function))
    function->attributes.function =
        merge_attributes(parser, function->attributes.function, parse_attributes(parser, ON_FUNCTION));
  while (accept_property(parser, outline, (Global *)function) || accept_function_property(parser, function)) continue;
  if (!is_definition) return;
  while (*parser->at == '!') parse_attachment(parser);
  function->attachments = take_attachments(parser);
}

// Their types and attributes go on their stacks. Returns whether "..." ends them.
static bool parse_parameters(Parser *parser, TextVector *names) {
  for (bool more = open_list(parser, '(', ')'); more; more = continue_list(parser, ')')) {
    if (accept_ellipsis(parser)) {
      expect_char(parser, ')');
      return true;
    }
    const Type *type = parse_type(parser);
    const AttributeSet *set = parse_attributes(parser, ON_PARAMETER);
    Text name = *parser->at == '%' ? parse_spelling(parser) : TEXT("");
    PUSH(&parser->arena, &parser->types, type);
    PUSH(&parser->arena, &parser->sets, set);
    PUSH(&parser->arena, names, name);
  }
  return false;
}

void parse_function(Parser *parser, Outline *outline, bool is_definition) {
  Module *module = parser->module;
  const char *attachments_at = !is_definition && *parser->at == '!' ? parser->at : NULL;
  while (attachments_at && *parser->at == '!') parse_attachment(parser);
  Prefix prefix = parse_prefix(parser);
  uint16_t convention = parse_convention(parser);
  AttributeList attributes = {.result = parse_attributes(parser, ON_RESULT)};
  const Type *result = parse_any_type(parser);
  if (*parser->at != '@') expected(parser, "the function's name");
  Text spelling = parse_spelling(parser);
  Function *function = (Function *)create_global(parser, outline, VALUE_FUNCTION, spelling, &prefix);

  outline->parameter_names.count = 0;
  bool is_vararg = parse_parameters(parser, &outline->parameter_names);
  uint32_t count = attributes.parameter_count = parser->types.count;
  parser->blame = spelling.bytes;
  function->value_type = type_function(result, parser->types.items, count, is_vararg);
  attributes.parameters = arena_copy(module_arena(module), (void *)parser->sets.items, count * sizeof(AttributeSet *));
  parser->types.count = parser->sets.count = 0;
  function->attributes = attributes;
  function->convention = convention;
  function->unnamed_address = parse_unnamed_address(parser);
  function->type = type_pointer(module, parse_address_space(parser, module->layout.program_address_space));
  add_global(parser, (Global *)function, spelling.bytes);

  PUSH(&parser->arena, &outline->tails,
       (Tail){(Global *)function, spelling.bytes, parser->at, NULL, attachments_at, is_definition});
  parse_function_tail(parser, outline, function, is_definition);
  LAST(&outline->tails).end = parser->at;
  if (!is_definition) return;
  if (*parser->at != '{') expected_token(parser, TEXT("{"));
  const Text *names = arena_copy(&parser->arena, outline->parameter_names.items, count * sizeof(Text));
  const char *start = parser->at;
  bool has_block_address = skip_scouted(parser, &outline->scout);
  function->has_text_body = true;
  PUSH(&parser->arena, &outline->bodies,
       (BodySource){.function = function,
                    .text = text_between(start, parser->token_end),
                    .argument_names = names,
                    .has_block_address = has_block_address});
}

void parse_tail_again(Parser *parser, const Outline *outline, const Tail *tail) {
  Function *function = as_function(&tail->global->value);
  if (tail->attachments_at) {
    advance(parser, tail->attachments_at);
    while (*parser->at == '!') parse_attachment(parser);
    tail->global->attachments = take_attachments(parser);
  }
  advance(parser, tail->at);
  if (function)
    parse_function_tail(parser, outline, function, tail->has_body);
  else
    parse_variable_tail(parser, outline, tail->global, tail->global->initializer);
  if (parser->at != tail->end) expected(parser, "the end of the constant");
}
