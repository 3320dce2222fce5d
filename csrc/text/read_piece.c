// Reads pieces of IR that are not part of a module's text.
#include "ir/name.h"
#include "text/grammar.h"
#include "text/reader.h"

typedef struct Piece {
  Parser parser;
  Text text;
  void (*step)(Parser *parser, void *state);
  void *state;
} Piece;

static void parse_whole(Parser *parser, void *state) {
  Piece *piece = state;
  piece->step(parser, piece->state);
  if (parser->at < parser->source.bytes + parser->source.length) expected(parser, "the end of the text");
}

static void pad_and_parse(void *state) {
  Piece *piece = state;
  char *padded = arena_alloc(&piece->parser.arena, piece->text.length + SOURCE_PADDING);
  memset(text_put(padded, piece->text), 0, SOURCE_PADDING);
  piece->parser.source = (Text){padded, piece->text.length};
  parser_run(&piece->parser, padded, parse_whole, piece);
}

void parse_piece(Module *module, Text text, Text name, void (*step)(Parser *parser, void *state), void *state) {
  Piece piece = {.text = text, .step = step, .state = state};
  parser_start(&piece.parser, module, &module->workers[0], text, name);
  Error error;
  bool succeeded = guarded(pad_and_parse, &piece, &error);
  parser_free(&piece.parser);
  if (!succeeded) fail_again(&error);
}

// What is asked for, and the answer.
typedef struct Request {
  const Type *type;
  AttributePlace place;
  void *result;
  uint16_t convention;
} Request;

// A script names a block as it is called now, so the answer must not be an older constant of the same spelling.
static void resolve_block_addresses(Parser *parser) {
  for (uint32_t index = 0; index < parser->block_addresses.count; index++) {
    const Mention *mention = &parser->block_addresses.items[index];
    BlockAddress *address = (BlockAddress *)mention->value;
    Text name = spelled_name(parser, &parser->scratch, text_between(mention->at, mention->end));
    Value *local = name.length ? local_named(address->function, name) : NULL;
    Block *block = local ? as_block(local) : NULL;
    if (!block || !block->previous || (address->block && address->block != block))
      parse_error(parser, mention->at,
                  "a blockaddress needs the name of a block of that function other than its entry");
    address->block = block;
    block->is_address_taken = parser->text->has_block_addresses = true;
  }
}

static void answer_type(Parser *parser, void *state) { ((Request *)state)->type = parse_any_type(parser); }

static void answer_constant(Parser *parser, void *state) {
  Request *request = state;
  request->result = request->type ? parse_constant(parser, request->type) : parse_typed_constant(parser);
  resolve_block_addresses(parser);
}

static void answer_attributes(Parser *parser, void *state) {
  Request *request = state;
  request->result = (void *)parse_attributes(parser, request->place);
  if (*parser->at) expected(parser, "an attribute");
}

static void answer_metadata(Parser *parser, void *state) {
  ((Request *)state)->result = parse_metadata(parser);
  resolve_block_addresses(parser);
  pin_mentioned_globals(parser);
}

static void answer_convention(Parser *parser, void *state) {
  ((Request *)state)->convention = parse_convention(parser);
  if (*parser->at) expected(parser, "a calling convention such as 'fastcc'");
}

static Request ask(Module *module, Text text, Text name, void (*answer)(Parser *parser, void *state), Request request) {
  parse_piece(module, text, name, answer, &request);
  return request;
}

const Type *read_type(Module *module, Text text) {
  return ask(module, text, TEXT("<type>"), answer_type, (Request){0}).type;
}

Value *read_constant(Module *module, const Type *type, Text text) {
  return ask(module, text, TEXT("<constant>"), answer_constant, (Request){.type = type}).result;
}

const AttributeSet *read_attributes(Module *module, Text text, AttributePlace place) {
  return ask(module, text, TEXT("<attributes>"), answer_attributes, (Request){.place = place}).result;
}

Metadata *read_metadata(Module *module, Text text) {
  return ask(module, text, TEXT("<metadata>"), answer_metadata, (Request){0}).result;
}

uint16_t read_convention(Module *module, Text text) {
  return ask(module, text, TEXT("<convention>"), answer_convention, (Request){0}).convention;
}
