// Debug records, and the calls of debug intrinsics that stand for them. A record waits in its block's
// `trailing_records` for the next instruction.
#include "ir/debug_record.h"
#include "text/body.h"

// In a call each operand is written with the type `metadata`.
static void start_operand(Parser *parser, char before, bool is_call) {
  expect_char(parser, before);
  if (is_call) expect_word(parser, "metadata");
}

static Metadata *parse_next_node(Parser *parser, bool is_call) {
  start_operand(parser, ',', is_call);
  return is_call ? parse_metadata(parser) : parse_metadata_node(parser);
}

static Value *parse_watched_value(Parser *parser) {
  const char *at = parser->at;
  Value *value = parse_typed_value(parser);
  if (value->kind == VALUE_BLOCK) parse_error(parser, at, "a debug record cannot describe a block");
  return value;
}

// One value, a list of them, or a node that says that there is none.
static DebugRecord *parse_described_values(Parser *parser, DebugRecordKind kind) {
  bool is_list = accept_word(parser, "!DIArgList");
  Metadata *placeholder = NULL;
  if (is_list) {
    for (bool more = open_list(parser, '(', ')'); more; more = continue_list(parser, ')'))
      push_parsed_value(parser, parse_watched_value(parser));
  } else if (is_at_metadata(parser)) {
    placeholder = parse_metadata(parser);
  } else {
    push_parsed_value(parser, parse_watched_value(parser));
  }
  DebugRecord *record = debug_record_create(parser->body->function, kind, parser->values.count);
  record->is_argument_list = is_list;
  record->placeholder = placeholder;
  for (uint32_t index = 0; index < record->value_count; index++)
    watcher_set(&record->values[index], parser->values.items[index]);
  parser->values.count = 0;
  return record;
}

// From the opening parenthesis to the last operand that both forms have.
static DebugRecord *parse_record_operands(Parser *parser, DebugRecordKind kind, bool is_call) {
  start_operand(parser, '(', is_call);
  DebugRecord *record;
  if (kind == DEBUG_LABEL) {
    record = debug_record_create(parser->body->function, kind, 0);
    record->variable = parse_metadata_node(parser);
  } else {
    record = parse_described_values(parser, kind);
    record->variable = parse_next_node(parser, is_call);
    record->expression = parse_next_node(parser, is_call);
  }
  if (kind == DEBUG_ASSIGN) {
    record->assign_id = parse_next_node(parser, is_call);
    start_operand(parser, ',', is_call);
    watcher_set(&record->address,
                is_at_metadata(parser) ? &parse_metadata(parser)->value : parse_watched_value(parser));
    record->address_expression = parse_next_node(parser, is_call);
  }
  Block *block = parser->body->block;
  block->trailing_records = debug_records_join(block->trailing_records, record);
  return record;
}

// -1 if it is none of them.
static int record_kind_after(Text word, Text prefix) {
  if (!text_starts_with(word, prefix)) return -1;
  for (size_t kind = 0; kind < COUNT_OF(debug_record_spellings); kind++)
    if (text_equal(text_after(word, prefix.length), text_of(debug_record_spellings[kind]))) return (int)kind;
  return -1;
}

static void note_first(const char **first, const char *at) {
  if (!*first) *first = at;
}

void parse_debug_record(Parser *parser) {
  Text word = text_between(parser->at, scan_name(parser->at + 1));
  int kind = record_kind_after(word, TEXT("#dbg_"));
  if (kind < 0) expected(parser, "an instruction or a debug record such as #dbg_value");
  note_first(&parser->first_debug_record, word.bytes);
  advance(parser, word.bytes + word.length);
  DebugRecord *record = parse_record_operands(parser, (DebugRecordKind)kind, false);
  record->location = parse_next_node(parser, false);
  expect_char(parser, ')');
}

// Old text gives the intrinsics other parameters, and such calls stay calls.
static bool has_usual_parameters(Parser *parser, Text callee, DebugRecordKind kind) {
  const Global *declared = module_find(parser->module, callee);
  if (!declared) return true;
  const Type *signature = declared->value_type;
  if (declared->kind != VALUE_FUNCTION || signature->count != debug_intrinsic_arity(kind)) return false;
  for (uint32_t index = 0; index < signature->count; index++)
    if (signature->members[index]->kind != TYPE_METADATA) return false;
  return true;
}

bool accept_debug_call(Parser *parser, Text callee, CallSite *site) {
  int kind = record_kind_after(callee, TEXT("@llvm.dbg."));
  if (kind < 0 || !has_usual_parameters(parser, callee, (DebugRecordKind)kind)) return false;
  note_first(&parser->first_debug_call, callee.bytes);
  DebugRecord *record = parse_record_operands(parser, (DebugRecordKind)kind, true);
  expect_char(parser, ')');
  site->attributes.function = parse_attributes(parser, ON_FUNCTION);
  record->call = take_call_site(parser, site);
  // Like LLVM's records, these keep no bundle, and no attachment but their location.
  if (*parser->at == '[') skip_brackets(parser);
  while (accept_char(parser, ',')) {
    bool is_location = text_equal(parse_metadata_name(parser), TEXT("!dbg"));
    Metadata *node = parse_metadata_node(parser);
    if (is_location) record->location = node;
  }
  return true;
}
