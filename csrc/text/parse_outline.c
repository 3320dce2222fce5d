// The top level of a module, as the first pass sees it.
#include "text/origin.h"
#include "text/outline.h"

enum { MAX_TARGET_LINES = 8, USUAL_BYTES_PER_GLOBAL = 1024, USUAL_BYTES_PER_NODE = 64 };

void carry_line(Parser *parser, TextVector *lines, const char *start) {
  Arena *arena = module_arena(parser->module);
  Text line = text_since(parser, arena, start);
  PUSH(arena, lines, line);
}

static Text parse_assigned_string(Parser *parser) {
  expect_char(parser, '=');
  return parse_string(parser);
}

static void parse_target_property(Parser *parser) {
  Module *module = parser->module;
  bool is_triple = accept_word(parser, "triple");
  if (!is_triple && !accept_word(parser, "datalayout")) expected(parser, "'triple' or 'datalayout'");
  Text quoted = parse_assigned_string(parser), value = unquote(module_arena(module), quoted);
  if (is_triple) module->triple = value;
  if (is_triple && has_written_layout(module, parser->text)) return;
  bool is_inferred = is_triple || !value.length;
  const char *problem = module_set_layout(module, is_inferred ? layout_of_triple(module->triple) : value);
  if (problem) parse_error(parser, quoted.bytes, "invalid data layout: %s", problem);
  parser->text->inferred_layout = is_inferred ? module->layout.spelling.bytes : NULL;
}

static void parse_comdat(Parser *parser, Outline *outline) {
  static const char *const kinds[] = {"any", "exactmatch", "largest", "nodeduplicate", "samesize"};
  Arena *arena = module_arena(parser->module);
  const char *start = parser->at;
  Text *spelling = NEW(&parser->arena, Text);
  *spelling = canonical_spelling(parser, arena, parse_spelling(parser));
  expect_char(parser, '=');
  expect_word(parser, "comdat");
  if (accept_one_of(parser, kinds, COUNT_OF(kinds)) < 0) expected(parser, "a kind of comdat such as 'any'");
  void **slot = text_map_slot(&parser->arena, &outline->comdats, text_after(*spelling, 1));
  if (*slot) parse_error(parser, start, "the comdat %.*s is defined twice", TEXT_ARGS(*spelling));
  *slot = spelling;
  carry_line(parser, &parser->text->comdats, start);
}

static void parse_top_level_metadata(Parser *parser, Outline *outline) {
  const char *start = parser->at;
  if (!is_digit(*past_exclamation(parser))) {
    PUSH(&parser->arena, &outline->named_metadata, start);
    parse_metadata_name(parser);
    expect_char(parser, '=');
    skip_metadata_node(parser);
    return;
  }
  uint32_t number = (uint32_t)parse_number_at(parser, past_exclamation(parser), NO_NUMBER - 1);
  uint32_t count = parser->module->metadata.count;
  size_t rest = parser->source.length - (size_t)(start - parser->source.bytes);
  if (!count) metadata_expect(parser->module, rest / USUAL_BYTES_PER_NODE);
  Metadata *node = metadata_declare(parser->module, number);
  if (parser->module->metadata.count == count) parse_error(parser, start, "'!%u' is defined twice", number);
  expect_char(parser, '=');
  node->text.bytes = parser->at;
  accept_word(parser, "distinct");
  if (is_at_metadata(parser) && is_digit(*past_exclamation(parser))) expected(parser, "a metadata node");
  if (reach_metadata_operands(parser)) skip_scouted(parser, &outline->scout);
}

// An entry of a ThinLTO summary: "^N = word: (...)" or "^N = word: N".
static void parse_summary(Parser *parser) {
  const char *start = parser->at;
  parse_number_at(parser, start + 1, UINT32_MAX);
  expect_char(parser, '=');
  if (!is_letter(*parser->at)) expected(parser, "a kind of summary such as 'gv'");
  advance(parser, scan_name(parser->at));
  expect_char(parser, ':');
  if (*parser->at == '(')
    skip_brackets(parser);
  else
    parse_number(parser, UINT64_MAX);
  carry_line(parser, &parser->text->summaries, start);
}

void parse_use_order(Parser *parser) {
  expect_char(parser, ',');
  const char *at = parser->at;
  VECTOR(uint32_t) order = {0};
  for (bool more = open_list(parser, '{', '}'); more; more = continue_list(parser, '}')) {
    uint32_t index = (uint32_t)parse_number(parser, UINT32_MAX);
    PUSH(&parser->scratch, &order, index);
  }
  bool *is_taken = NEW_ARRAY(&parser->scratch, bool, order.count), is_changed = false;
  for (uint32_t position = 0; position < order.count; position++) {
    uint32_t index = order.items[position];
    if (index >= order.count || is_taken[index]) parse_error(parser, at, "a use list's order must be a permutation");
    is_taken[index] = true;
    is_changed |= index != position;
  }
  if (!is_changed) parse_error(parser, at, "this leaves the use list's order as it is");
}

void parse_global_use_order(Parser *parser) {
  if (accept_word(parser, "uselistorder_bb")) {
    if (*parser->at != '@') expected(parser, "the name of a function");
    parse_or_skip_constant(parser, type_pointer(parser->module, parser->module->layout.program_address_space));
    expect_char(parser, ',');
    if (*parser->at != '%' || is_digit(parser->at[1])) expected(parser, "the name of a block");
    parse_spelling(parser);
  } else {
    expect_word(parser, "uselistorder");
    parse_or_skip_constant(parser, parse_type(parser));
  }
  parse_use_order(parser);
}

static void parse_keyword_entity(Parser *parser, Outline *outline) {
  const char *start = parser->at;
  if (accept_word(parser, "define")) {
    parse_function(parser, outline, true);
  } else if (accept_word(parser, "declare")) {
    parse_function(parser, outline, false);
  } else if (accept_word(parser, "attributes")) {
    parse_attribute_group(parser);
  } else if (accept_word(parser, "target")) {
    // Each change of the layout sizes every type anew, so there are few.
    if (parser->module->global_id_limit || ++outline->target_line_count > MAX_TARGET_LINES)
      parse_error(parser, start, "the target must be given once, before the globals");
    parse_target_property(parser);
  } else if (accept_word(parser, "source_filename")) {
    parser->text->source_name = parse_assigned_string(parser);
  } else if (accept_word(parser, "module")) {
    expect_word(parser, "asm");
    parse_string(parser);
    carry_line(parser, &parser->text->assembly, start);
  } else if (is_at_word(parser, "uselistorder") || is_at_word(parser, "uselistorder_bb")) {
    PUSH(&parser->arena, &outline->use_orders, start);
    parse_global_use_order(parser);
  } else {
    expected(parser, "a definition or a declaration");
  }
}

static void parse_entity(Parser *parser, Outline *outline) {
  char first = *parser->at;
  if (first == '!') {
    parse_top_level_metadata(parser, outline);
  } else if (first == '$') {
    parse_comdat(parser, outline);
  } else if (first == '^') {
    parse_summary(parser);
  } else if (first == '@' || first == '%') {
    Text spelling = parse_spelling(parser);
    expect_char(parser, '=');
    if (first == '@')
      parse_variable(parser, outline, spelling);
    else
      parse_type_definition(parser, spelling);
  } else {
    parse_keyword_entity(parser, outline);
  }
}

static void complete_types(Parser *parser) {
  const Module *module = parser->module;
  for (uint32_t index = 0; index < module->named_types.count; index++) {
    const TypeName *name = text_map_get(&parser->text->type_names, module->named_types.items[index]->spelling);
    if (!name->is_defined)
      parse_error(parser, name->first_mention, "the type %.*s is not defined", TEXT_ARGS(name->spelling));
  }
  parser->text->read_struct_count = module->named_types.count;
  const Type *endless = types_lay_out(parser->module);
  if (!endless) return;
  const TypeName *name = text_map_get(&parser->text->type_names, endless->spelling);
  parse_error(parser, name ? name->first_mention : parser->source.bytes,
              "the type %.*s contains itself, or nests deeper than the limit of %d", TEXT_ARGS(endless->spelling),
              MAX_TYPE_DEPTH);
}

void parse_outline(Parser *parser, void *state) {
  Outline *outline = state;
  size_t room = parser->source.length / USUAL_BYTES_PER_GLOBAL;
  RESERVE(&parser->arena, &outline->tails, room);
  RESERVE(&parser->arena, &outline->bodies, room);
  parser->is_scanning = true;
  for (const char *end = parser->source.bytes + parser->source.length; parser->at < end;) {
    ArenaMark mark = arena_mark(&parser->scratch);
    parse_entity(parser, outline);
    arena_release(&parser->scratch, mark);
  }
  parser->is_scanning = false;
  complete_types(parser);
  close_attribute_groups(parser);
}
