// Attributes and calling conventions. A run of attributes is first skipped, and only read if its text is new.
#include "text/grammar.h"
#include "text/phrases.h"

enum { MAX_ATTRIBUTES = 1000 };

// The words that may stand in an attribute's parentheses, each between spaces.
static const struct {
  const char *name, *words;
} vocabularies[] = {
    {"memory", " none read write readwrite argmem: inaccessiblemem: errnomem: target_mem0: target_mem1: "},
    {"captures", " none address address_is_null provenance read_provenance ret: "},
    {"nofpclass", " all nan snan qnan inf ninf pinf norm nnorm pnorm sub nsub psub zero nzero pzero "},
    {"uwtable", " sync async "},
};

static bool is_named(const Keyword *keyword, const char *name) {
  return text_equal((Text){keyword->spelling, keyword->length}, text_of(name));
}

static bool is_at_group(const Parser *parser) { return parser->at[0] == '#' && is_digit(parser->at[1]); }

static bool is_at_string_attribute(Parser *parser) {
  return *parser->at == '"' && *string_end(parser, parser->at) != ':';
}

static Text parse_string_attribute(Parser *parser) {
  Text key = parse_string(parser);
  return accept_char(parser, '=') ? join_texts(&parser->scratch, (Text[]){key, TEXT("="), parse_string(parser)}, 3)
                                  : key;
}

// After a function's parameters "align" is the function's own, not an attribute.
static const Keyword *accept_attribute_name(Parser *parser, AttributePlace place) {
  if (place == ON_FUNCTION && is_at_word(parser, "align")) return NULL;
  const Keyword *keyword = accept_keyword(parser, WORD_ATTRIBUTE);
  if (keyword && !(keyword->value & place))
    parse_error(parser, parser->token_end - keyword->length, "'%.*s' is not an attribute of a %s", keyword->length,
                keyword->spelling,
                place == ON_FUNCTION ? "function"
                : place == ON_RESULT ? "result"
                                     : "parameter");
  return keyword;
}

static bool skip_attribute(Parser *parser, AttributePlace place) {
  const Keyword *keyword = accept_attribute_name(parser, place);
  if (keyword) {
    AttributeForm form = keyword->value & FORM_MASK;
    if (form != TAKES_NOTHING && *parser->at == '(')
      skip_brackets(parser);
    else if (form == TAKES_ALIGNMENT)
      parse_number(parser, UINT64_MAX);
    else if (form != TAKES_NOTHING && form != MAY_TAKE_WORDS)
      expected_token(parser, TEXT("("));
  } else if (place == ON_FUNCTION && is_at_group(parser)) {
    parse_number_at(parser, parser->at + 1, UINT32_MAX);
  } else {
    if (!is_at_string_attribute(parser)) return false;
    parse_string_attribute(parser);
  }
  return true;
}

static Text parse_alignment_attribute(Parser *parser, const Keyword *keyword) {
  bool has_parentheses = !accept_char(parser, '=') && accept_char(parser, '(');
  unsigned long long bytes = 1ULL << parse_alignment(parser);
  if (has_parentheses) expect_char(parser, ')');
  return is_named(keyword, "align") ? arena_format(&parser->scratch, "align %llu", bytes)
                                    : arena_format(&parser->scratch, "alignstack(%llu)", bytes);
}

static Text parse_number_arguments(Parser *parser, const Keyword *keyword) {
  const char *at = parser->at;
  bool counts_bytes = !(keyword->value & ON_FUNCTION);
  unsigned long long first = parse_number(parser, counts_bytes ? UINT64_MAX : UINT32_MAX);
  if (counts_bytes && !first) parse_error(parser, at, "the number of bytes cannot be zero");
  if (counts_bytes || !accept_char(parser, ',')) return arena_format(&parser->scratch, "%llu", first);
  return arena_format(&parser->scratch, "%llu,%u", first, (unsigned)parse_number(parser, UINT32_MAX));
}

static Text parse_range_bound(Parser *parser, const Type *type, uint128 *bits) {
  const char *at = parser->at;
  *bits = parse_int_bits(parser);
  if (bit_length(*at == '-' ? ~*bits : *bits) + (*at == '-') > type->bits && *bits)
    parse_error(parser, at, "this bound does not fit in %.*s", TEXT_ARGS(type->spelling));
  *bits &= low_bits((uint32_t)type->bits);
  return text_between(at, parser->token_end);
}

static Text parse_range_arguments(Parser *parser, const Type **type) {
  const char *at = parser->at;
  *type = parse_type(parser);
  if (!type_is_int(*type)) parse_error(parser, at, "a range is of an integer type");
  uint128 low_bits, high_bits;
  Text low = parse_range_bound(parser, *type, &low_bits);
  expect_char(parser, ',');
  Text high = parse_range_bound(parser, *type, &high_bits);
  if (low_bits == high_bits && low_bits && (*type)->bits <= MAX_FOLDED_WIDTH)
    parse_error(parser, low.bytes, "the bounds of a range must differ, unless both are 0");
  return JOIN(&parser->scratch, (*type)->spelling, TEXT(" "), low, TEXT(", "), high);
}

static void parse_offset_arguments(Parser *parser) {
  int128 previous_end = (int128)INT64_MIN - 1;
  do {
    const char *at = parser->at;
    expect_char(parser, '(');
    int128 start = (int128)parse_int_bits(parser);
    expect_char(parser, ',');
    int128 end = (int128)parse_int_bits(parser);
    expect_char(parser, ')');
    if (start <= previous_end || end <= start) parse_error(parser, at, "ranges must be in order, apart and not empty");
    previous_end = end;
  } while (accept_char(parser, ','));
}

static void parse_word_arguments(Parser *parser, const Keyword *keyword) {
  size_t row = 0;
  while (!is_named(keyword, vocabularies[row].name)) row++;
  const char *words = vocabularies[row].words;
  if (is_named(keyword, "nofpclass") && is_digit(*parser->at)) {
    const char *at = parser->at;
    if (!parse_number(parser, 1023)) parse_error(parser, at, "the mask cannot be empty");
    return;
  }
  for (bool needs_word = true; needs_word || *parser->at != ')';) {
    const char *at = parser->at;
    Text word = {at, (size_t)(scan_name(at) - at)};
    advance(parser, at + word.length);
    bool is_location = accept_char(parser, ':');
    if (!strstr(words, arena_format(&parser->scratch, " %.*s%s ", TEXT_ARGS(word), is_location ? ":" : "").bytes)) {
      parser->at = at;
      expected(parser, arena_format(&parser->scratch, "one of:%.*s", (int)strlen(words) - 1, words).bytes);
    }
    needs_word = is_location || accept_char(parser, ',');
  }
}

static Attribute parse_known_attribute(Parser *parser, const Keyword *keyword) {
  Text name = {keyword->spelling, keyword->length}, arguments = {0};
  AttributeForm form = keyword->value & FORM_MASK;
  if (form == TAKES_NOTHING || (form == MAY_TAKE_WORDS && *parser->at != '(')) return attribute_from(name, NULL);
  if (form == TAKES_ALIGNMENT) return attribute_from(parse_alignment_attribute(parser, keyword), NULL);
  expect_char(parser, '(');
  const char *start = parser->at;
  const Type *type = NULL;
  switch (form) {
  case TAKES_NUMBERS: arguments = parse_number_arguments(parser, keyword); break;
  case TAKES_RANGE: arguments = parse_range_arguments(parser, &type); break;
  case TAKES_TYPE: arguments = (type = parse_type(parser))->spelling; break;
  case TAKES_STRING: parse_string(parser); break;
  case TAKES_OFFSETS: parse_offset_arguments(parser); break;
  default: parse_word_arguments(parser, keyword);
  }
  if (!arguments.length) arguments = text_since(parser, &parser->scratch, start);
  expect_char(parser, ')');
  return attribute_from(JOIN(&parser->scratch, name, TEXT("("), arguments, TEXT(")")), type);
}

static void add_attribute(Parser *parser, Arena *arena, Attributes *items, Attribute item) {
  if (items->count == MAX_ATTRIBUTES)
    parse_error(parser, parser->token_end, "at most %d attributes can stand together", MAX_ATTRIBUTES);
  PUSH(arena, items, item);
}

// The attributes of one place, as they are found.
typedef struct Run {
  Attributes items;
  TextVector groups, words; // Its spelling, in which the groups come first.
} Run;

static void add_to_run(Parser *parser, Run *run, const Attribute *items, uint32_t count, Text spelling) {
  for (uint32_t index = 0; index < count; index++) add_attribute(parser, &parser->scratch, &run->items, items[index]);
  TextVector *parts = *spelling.bytes == '#' ? &run->groups : &run->words;
  PUSH(&parser->scratch, parts, TEXT(" "));
  PUSH(&parser->scratch, parts, spelling);
}

static const AttributeSet *finish_run(Parser *parser, const Run *run) {
  Arena *scratch = &parser->scratch;
  Text spelling = TEXT("");
  if (run->groups.count)
    spelling = JOIN(scratch, join_texts(scratch, run->groups.items + 1, run->groups.count - 1),
                    join_texts(scratch, run->words.items, run->words.count));
  return attribute_set(parser->module, run->items.items, run->items.count, spelling);
}

const AttributeSet *merge_attributes(Parser *parser, const AttributeSet *first, const AttributeSet *second) {
  if (!first || !second) return first ? first : second;
  Run run = {0};
  add_to_run(parser, &run, first->items, first->count, first->spelling);
  add_to_run(parser, &run, second->items, second->count, second->spelling);
  return finish_run(parser, &run);
}

// As in LLVM, a group that is never defined is empty.
static const AttributeSet *parse_group_use(Parser *parser) {
  uint64_t number = parse_number_at(parser, parser->at + 1, UINT32_MAX);
  const AttributeGroup *group = map_get(&parser->text->groups_by_number, number);
  return group ? group->set : NULL;
}

static const AttributeSet *parse_attributes_until(Parser *parser, AttributePlace place, const char *end) {
  Run run = {0};
  while (parser->at < end) {
    if (is_at_group(parser)) {
      const AttributeSet *group = parse_group_use(parser);
      if (group) add_to_run(parser, &run, group->items, group->count, group->spelling);
      continue;
    }
    const Keyword *keyword = accept_attribute_name(parser, place);
    Attribute item =
        keyword ? parse_known_attribute(parser, keyword) : attribute_from(parse_string_attribute(parser), NULL);
    add_to_run(parser, &run, &item, 1, item.spelling);
  }
  return finish_run(parser, &run);
}

static const AttributeSet *parse_attribute_run(Parser *parser, AttributePlace place) {
  const char *start = parser->at;
  if (!skip_attribute(parser, place)) return NULL;
  while (*parser->at != '%' && skip_attribute(parser, place)) continue;
  if (parser->is_scanning && place == ON_FUNCTION) return NULL;
  Text text = {start, (size_t)(parser->token_end - start)};
  const AttributeSet *set = text_map_get(&parser->sets_by_text, text);
  if (set) return set;
  advance(parser, start);
  set = parse_attributes_until(parser, place, start + text.length);
  *text_map_slot(&parser->arena, &parser->sets_by_text, text) = (void *)set;
  return set;
}

// These are nearly always one group.
static const AttributeSet *parse_function_attributes(Parser *parser) {
  const char *start = parser->at;
  if (!is_at_group(parser)) return parse_attribute_run(parser, ON_FUNCTION);
  const AttributeSet *group = parse_group_use(parser);
  if (!skip_attribute(parser, ON_FUNCTION)) return parser->is_scanning ? NULL : group;
  advance(parser, start);
  return parse_attribute_run(parser, ON_FUNCTION);
}

const AttributeSet *parse_attributes(Parser *parser, AttributePlace place) {
  char first = *parser->at;
  if (!is_letter(first) && first != '"' && first != '#') return NULL;
  if (place == ON_FUNCTION) return parse_function_attributes(parser);
  PhraseKey key = phrase_here(parser, place);
  if (recall_phrase(parser, key)) return key.slot->meaning;
  const AttributeSet *set = parse_attribute_run(parser, place);
  // The run must have been seen to end inside the phrase.
  if (key.slot && parser->at < key.text + key.length && *parser->at != '"') remember_phrase(parser, key, set);
  return set;
}

static AttributeGroup *own_group_of(Parser *parser, Text spelling) {
  Arena *arena = module_arena(parser->module);
  AttributeGroup *group = text_map_get(&parser->text->own_groups_by_word, spelling);
  if (group) return group;
  group = NEW(arena, AttributeGroup);
  PUSH(arena, &group->items, attribute_from(arena_copy_text(arena, spelling), NULL));
  group->items.items->own_group = &group->spelling;
  PUSH(arena, &parser->text->own_groups, group);
  return *text_map_slot(arena, &parser->text->own_groups_by_word, group->items.items->spelling) = group;
}

// Inside a group a word cannot be anything else, so one that is newer than this reader is carried.
static Attribute parse_group_member(Parser *parser) {
  if (*parser->at == '"') return attribute_from(parse_string_attribute(parser), NULL);
  if (!is_letter(*parser->at)) expected(parser, "an attribute");
  const Keyword *keyword =
      is_at_word(parser, "align") ? accept_keyword(parser, WORD_ATTRIBUTE) : accept_attribute_name(parser, ON_FUNCTION);
  if (keyword) return parse_known_attribute(parser, keyword);
  const char *start = parser->at;
  advance(parser, scan_name(start));
  if (*parser->at == '(') skip_brackets(parser);
  return *own_group_of(parser, tidy_text(parser, &parser->scratch, text_between(start, parser->token_end)))
              ->items.items;
}

void parse_attribute_group(Parser *parser) {
  if (!is_at_group(parser)) expected(parser, "a group's number such as #0");
  uint32_t number = (uint32_t)parse_number_at(parser, parser->at + 1, UINT32_MAX);
  expect_char(parser, '=');
  expect_char(parser, '{');
  Arena *arena = module_arena(parser->module);
  AttributeGroup **group = (AttributeGroup **)map_slot(arena, &parser->text->groups_by_number, number);
  if (!*group) {
    *group = NEW(arena, AttributeGroup);
    (*group)->spelling = arena_format(arena, "#%u", number);
    PUSH(arena, &parser->text->groups, *group);
  }
  // A second definition replaces the first.
  (*group)->items.count = 0;
  do {
    Attribute item = parse_group_member(parser);
    item.spelling = arena_copy_text(arena, item.spelling);
    add_attribute(parser, arena, &(*group)->items, item);
  } while (!accept_char(parser, '}'));
}

void close_attribute_groups(Parser *parser) {
  for (uint32_t index = 0, number = 0; index < parser->text->own_groups.count; index++, number++) {
    while (map_get(&parser->text->groups_by_number, number)) number++;
    parser->text->own_groups.items[index]->spelling = arena_format(module_arena(parser->module), "#%u", number);
  }
  for (uint32_t index = 0; index < parser->text->groups.count; index++) {
    AttributeGroup *group = parser->text->groups.items[index];
    group->set = attribute_set(parser->module, group->items.items, group->items.count, group->spelling);
  }
}

uint16_t parse_convention(Parser *parser) {
  if (accept_word(parser, "cc")) return (uint16_t)parse_number(parser, MAX_CONVENTION);
  if (is_at_text(parser, "cc") && is_digit(parser->at[2]))
    return (uint16_t)parse_number_at(parser, parser->at + 2, MAX_CONVENTION);
  const Keyword *keyword = accept_keyword(parser, WORD_CONVENTION);
  if (!keyword) return 0;
  if (keyword->value != FIRST_VLS_CONVENTION) return keyword->value;
  if (!accept_char(parser, '(')) return FIRST_VLS_CONVENTION + 2;
  const char *at = parser->at;
  unsigned step = (unsigned)parse_alignment(parser) - FIRST_VLS_WIDTH_LOG2;
  if (step >= VLS_CONVENTIONS) parse_error(parser, at, "the width must be from 32 to 65536");
  expect_char(parser, ')');
  return (uint16_t)(FIRST_VLS_CONVENTION + step);
}
