// The blocks of a function, the edges between them, and the place in the text of what the verifier refuses.
#include "ir/verify.h"
#include "text/body.h"
#include "text/phrases.h"

enum { SHORTEST_DEFINITION = 8 }; // In bytes of text.

void parse_target(Parser *parser) {
  expect_word(parser, "label");
  Block *target = parse_block_name(parser);
  PUSH(&parser->scratch, &parser->body->targets, (Edge){target, target->pred_count});
  target->pred_count++;
}

static LocalName parse_label(Parser *parser) {
  const char *at = parser->at, *end = *at == '"' ? string_end(parser, at) : scan_name(at);
  if (*end != ':' || end == at) return (LocalName){0};
  advance(parser, end + 1);
  return local_name_of(parser, at, text_between(at, end));
}

// A later attachment replaces an earlier one of the same name.
static void parse_inst_attachments(Parser *parser, Inst *inst) {
  if (is_at_text(parser, ", !dbg !")) {
    parser->at += strlen(", !dbg ");
    inst->location = parse_metadata_node(parser);
    if (*parser->at != ',') return;
  }

  PhraseKey key = phrase_here(parser, 0);
  if (recall_phrase(parser, key)) {
    inst->attachments = key.slot->meaning;
    if (LIKELY(*parser->at != ',')) return;
    advance(parser, key.text);
  }
  bool has_location = false;
  while (accept_char(parser, ',')) {
    if (accept_word(parser, "!dbg")) {
      inst->location = parse_metadata_node(parser);
      has_location = true;
      continue;
    }
    parse_attachment(parser);
    if (parser->attachments.count > MAX_ATTACHMENTS)
      parse_error(parser, parser->at, "an instruction can have at most %d attachments", MAX_ATTACHMENTS);
    for (uint32_t index = 0; index + 1 < parser->attachments.count; index++)
      if (parser->attachments.items[index].name == LAST(&parser->attachments).name)
        parser->attachments.items[index] = POP(&parser->attachments);
  }
  inst->attachments = take_attachments(parser);
  if (!has_location) remember_phrase(parser, key, inst->attachments);
}

// Returns whether it ended the block.
static bool parse_statement(Parser *parser) {
  Body *body = parser->body;
  const char *at = parser->at;
  if (*at == '#') {
    parse_debug_record(parser);
    return false;
  }
  LocalName name = {0};
  if (*at == '%') {
    name = parse_local_name(parser);
    expect_char(parser, '=');
  }
  Inst *inst = parse_inst(parser);
  if (inst && !type_is_void(inst->type))
    define_local(parser, name, &inst->value);
  else if (UNLIKELY(name.at))
    parse_error(parser, at, "an instruction without a result cannot have a name");
  if (!inst) return false;
  if (*parser->at == ',') parse_inst_attachments(parser, inst);
  inst_insert(inst, body->block, NULL);
  PUSH(&parser->scratch, &body->places, at);
  return inst_is(inst, IS_TERMINATOR);
}

static void parse_block(Parser *parser) {
  Body *body = parser->body;
  while (!parse_statement(parser)) continue;
  Block *block = body->block;
  block->succ_count = block->succ_capacity = body->targets.count;
  block->succs = UNSET_ARRAY(&parser->worker->nodes, Edge, block->succ_count);
  for (uint32_t index = 0; index < block->succ_count; index++) block->succs[index] = body->targets.items[index];
  body->targets.count = 0;
}

// Each block has counted its predecessors, so their lists get their exact size.
static void link_predecessors(Function *function) {
  FOR_EACH_BLOCK(block, function) {
    for (uint32_t index = 0; index < block->succ_count; index++) {
      Edge edge = block->succs[index];
      if (!edge.block->preds) {
        edge.block->pred_capacity = edge.block->pred_count;
        edge.block->preds = UNSET_ARRAY(function_arena(function), Edge, edge.block->pred_count);
      }
      edge.block->preds[edge.index] = (Edge){block, index};
    }
  }
}

static const char *place_of(const Parser *parser, const Inst *inst) {
  const Body *body = parser->body;
  return body->places.items[inst->id - function_argument_count(body->function)];
}

// What a phi says of one block. `entry_count` is zero between phis.
typedef struct Incoming {
  Value *value;
  uint32_t entry_count;
} Incoming;

static void line_up_phi(Parser *parser, Inst *phi, const PhiEntry *entries, Incoming *incoming) {
  const Block *block = phi->block;
  for (uint32_t index = 0; index < phi->operand_count; index++) {
    Incoming *from = &incoming[entries[index].block->id];
    Value *value = resolve_placeholder(entries[index].value);
    if (from->entry_count++ && from->value != value)
      parse_error(parser, entries[index].at, "the phi has different values for this block");
    from->value = value;
  }
  for (uint32_t index = 0; index < block->pred_count; index++) {
    Incoming *from = &incoming[predecessor(block, index)->id];
    if (!from->entry_count--)
      parse_error(parser, place_of(parser, phi), "a phi needs one value for each edge into its block");
    set_operand(phi, index, from->value);
  }
  for (uint32_t index = phi->operand_count; phi->operand_count > block->pred_count && index-- > 0;)
    if (incoming[entries[index].block->id].entry_count)
      parse_error(parser, entries[index].at, "no edge from this block is left for the phi's value");
}

static void line_up_phis(Parser *parser) {
  Body *body = parser->body;
  if (!body->phis.count) return;
  Incoming *incoming = NEW_ARRAY(&parser->scratch, Incoming, body->function->block_id_limit);
  for (uint32_t index = 0; index < body->phis.count; index++) {
    PendingPhi pending = body->phis.items[index];
    const PhiEntry *entries = pending.phi->operand_count ? &body->phi_entries.items[pending.first_entry] : NULL;
    line_up_phi(parser, pending.phi, entries, incoming);
  }
}

// Where the instruction names the operand, if it is a local; otherwise where the instruction starts.
static const char *place_of_problem(Parser *parser, const Problem *problem) {
  const Body *body = parser->body;
  const Inst *inst = problem->inst ? problem->inst : problem->block->first;
  const char *start = place_of(parser, inst), *end = parser->token_end;
  if (problem->operand < 0 || !is_local(operand(inst, (uint32_t)problem->operand))) return start;
  uint32_t next = inst->id + 1 - function_argument_count(body->function);
  if (next < body->places.count) end = body->places.items[next];
  for (advance(parser, start + 1); parser->at < end;) {
    const char *at = parser->at;
    if (*at != '%')
      advance(parser, *at == '"' ? string_end(parser, at) : at + 1);
    else if (find_local(parser, parse_local_name(parser)) == operand(inst, (uint32_t)problem->operand))
      return at;
  }
  return start;
}

static void parse_blocks(Parser *parser, BodySource *source) {
  Body *body = parser->body;
  VECTOR(uint32_t) numbers = {0};
  expect_char(parser, '{');
  do {
    uint32_t number = define_block(parser, parse_label(parser));
    PUSH(&parser->scratch, &numbers, number);
    parse_block(parser);
  } while (*parser->at != '}' && !is_at_word(parser, "uselistorder"));
  while (accept_word(parser, "uselistorder")) {
    parse_typed_value(parser);
    parse_use_order(parser);
  }
  expect_char(parser, '}');
  check_locals_are_defined(parser);
  if (source->has_block_address)
    source->block_numbers = arena_copy(&parser->arena, numbers.items, body->function->block_count * sizeof(uint32_t));
}

void parse_body(Parser *parser, void *state) {
  BodySource *source = state;
  Function *function = source->function;
  Body body = {
      .function = function, .text = source->text, .dense_limit = (uint32_t)(source->text.length / SHORTEST_DEFINITION)};
  parser->body = &body;
  function->worker = parser->worker;
  function_create_arguments(function);
  for (uint32_t index = 0; index < function_argument_count(function); index++) {
    Text spelling = source->argument_names[index];
    LocalName name = spelling.length ? local_name_of(parser, spelling.bytes, text_after(spelling, 1)) : (LocalName){0};
    define_local(parser, name, &function->arguments[index].value);
  }
  parse_blocks(parser, source);
  link_predecessors(function);
  line_up_phis(parser);
  Problem problem;
  if (!verify_function(function, &problem))
    parse_error(parser, place_of_problem(parser, &problem), "%s", problem.message);
  function->worker = &parser->module->workers[0];
  source->is_read = true;
}
