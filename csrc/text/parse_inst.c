// Instructions other than calls and memory accesses. Only what gives the result its type is checked here; the verifier
// checks the rest.
#include "text/body.h"

Inst *take_inst(Parser *parser, Opcode opcode, const Type *type) {
  uint32_t count = parser->values.count;
  Value *const *values = parser->values.items;
  Inst *inst = inst_create(parser->body->function, opcode, type, count);
  for (uint32_t index = 0; index < count; index++) set_operand(inst, index, values[index]);
  parser->values.count = 0;
  return inst;
}

static const Type *push_typed_value(Parser *parser) {
  Value *value = parse_typed_value(parser);
  push_parsed_value(parser, value);
  return value->type;
}

void push_typed_values(Parser *parser, uint32_t count) {
  push_typed_value(parser);
  while (--count) {
    expect_char(parser, ',');
    push_typed_value(parser);
  }
}

// "T a, b"
static const Type *push_pair(Parser *parser) {
  const Type *type = push_typed_value(parser);
  expect_char(parser, ',');
  push_parsed_value(parser, parse_value(parser, type));
  return type;
}

static Inst *take_operation(Parser *parser, const char *at, Opcode opcode, const Type *source_type) {
  Operation operation = {
      .opcode = opcode, .count = parser->values.count, .operands = parser->values.items, .source_type = source_type};
  return take_inst(parser, opcode, checked_operation_type(parser, at, &operation));
}

static Inst *parse_gep(Parser *parser, const char *at) {
  const Type *source_type = parse_type(parser);
  expect_char(parser, ',');
  bool has_vector = false;
  do has_vector |= type_is_vector(push_typed_value(parser));
  while (accept_comma_before_operand(parser));
  Inst *inst = has_vector ? take_operation(parser, at, OP_GEP, source_type)
                          : take_inst(parser, OP_GEP, parser->values.items[0]->type);
  inst->source_type = source_type;
  return inst;
}

static Inst *parse_aggregate_access(Parser *parser, const char *at, Opcode opcode) {
  push_typed_values(parser, opcode == OP_INSERTVALUE ? 2 : 1);
  expect_char(parser, ',');
  do push_parsed_value(parser, const_i32(parser->module, (uint32_t)parse_number(parser, UINT32_MAX)));
  while (accept_comma_before_operand(parser));
  return take_operation(parser, at, opcode, NULL);
}

static Inst *parse_comparison(Parser *parser, Opcode opcode) {
  Predicate predicate = parse_predicate(parser, opcode);
  Inst *inst = take_inst(parser, opcode, type_of_comparison(push_pair(parser)));
  inst->predicate = predicate;
  return inst;
}

static Inst *parse_phi(Parser *parser) {
  Body *body = parser->body;
  const Type *type = parse_type(parser);
  uint32_t first = body->phi_entries.count;
  for (bool more = *parser->at == '['; more; more = accept_comma_before_operand(parser)) {
    expect_char(parser, '[');
    Value *value = parse_value(parser, type);
    expect_char(parser, ',');
    const char *at = parser->at;
    Block *block = parse_block_name(parser);
    expect_char(parser, ']');
    PUSH(&parser->scratch, &body->phi_entries, (PhiEntry){value, block, at});
  }
  Inst *phi = inst_create(body->function, OP_PHI, type, body->phi_entries.count - first);
  PUSH(&parser->scratch, &body->phis, (PendingPhi){phi, first});
  return phi;
}

static Inst *parse_landingpad(Parser *parser) {
  const Type *type = parse_type(parser);
  bool is_cleanup = accept_word(parser, "cleanup");
  for (;;) {
    const char *at = parser->at;
    bool is_filter = accept_word(parser, "filter");
    if (!is_filter && !accept_word(parser, "catch")) break;
    if ((push_typed_value(parser)->kind == TYPE_ARRAY) != is_filter)
      parse_error(parser, at, "a filter takes an array, and a catch does not");
  }
  Inst *inst = take_inst(parser, OP_LANDINGPAD, type);
  inst->traits = is_cleanup ? TRAIT_CLEANUP : 0;
  return inst;
}

static const Type *push_parent_pad(Parser *parser, const char *preposition) {
  const Type *token = parser->module->simple_types[TYPE_TOKEN];
  expect_word(parser, preposition);
  push_parsed_value(parser, parse_value(parser, token));
  return token;
}

static Inst *parse_funclet_pad(Parser *parser, Opcode opcode) {
  const Type *token = push_parent_pad(parser, "within");
  for (bool more = open_list(parser, '[', ']'); more; more = continue_list(parser, ']'))
    push_parsed_value(parser, parse_extra_operand(parser));
  return take_inst(parser, opcode, token);
}

void parse_target_list(Parser *parser) {
  for (bool more = open_list(parser, '[', ']'); more; more = continue_list(parser, ']')) parse_target(parser);
}

// Returns whether it is a block rather than the caller.
static bool parse_unwind_target(Parser *parser) {
  expect_word(parser, "unwind");
  bool is_block = !accept_word(parser, "to");
  if (is_block)
    parse_target(parser);
  else
    expect_word(parser, "caller");
  return is_block;
}

static Inst *parse_catchswitch(Parser *parser) {
  Inst *inst = take_inst(parser, OP_CATCHSWITCH, push_parent_pad(parser, "within"));
  parse_target_list(parser);
  inst->traits = parse_unwind_target(parser) ? TRAIT_UNWINDS : 0;
  return inst;
}

static void parse_next_target(Parser *parser) {
  expect_char(parser, ',');
  parse_target(parser);
}

static void parse_switch(Parser *parser) {
  push_typed_value(parser);
  parse_next_target(parser);
  expect_char(parser, '[');
  while (!accept_char(parser, ']')) {
    push_parsed_value(parser, parse_typed_constant(parser));
    parse_next_target(parser);
  }
}

// One without a result.
static Inst *parse_terminator(Parser *parser, Opcode opcode) {
  switch (opcode) {
  case OP_BR:
    if (is_at_word(parser, "label")) {
      parse_target(parser);
      break;
    }
    push_typed_value(parser);
    parse_next_target(parser);
    parse_next_target(parser);
    break;
  case OP_RET: {
    const Type *type = parse_any_type(parser);
    if (!type_is_void(type)) push_parsed_value(parser, parse_value(parser, type));
    break;
  }
  case OP_SWITCH: parse_switch(parser); break;
  case OP_INDIRECTBR:
    push_typed_value(parser);
    expect_char(parser, ',');
    parse_target_list(parser);
    break;
  case OP_RESUME: push_typed_value(parser); break;
  case OP_CATCHRET:
    push_parent_pad(parser, "from");
    expect_word(parser, "to");
    parse_target(parser);
    break;
  case OP_CLEANUPRET:
    push_parent_pad(parser, "from");
    parse_unwind_target(parser);
    break;
  default: break;
  }
  return take_inst(parser, opcode, parser->module->void_type);
}

static Inst *parse_after_flags(Parser *parser, const char *at, Opcode opcode) {
  switch (opcode) {
  case OP_GEP: return parse_gep(parser, at);
  case OP_PHI: return parse_phi(parser);
  case OP_ICMP:
  case OP_FCMP: return parse_comparison(parser, opcode);
  case OP_FNEG:
  case OP_FREEZE: return take_inst(parser, opcode, push_typed_value(parser));
  case OP_EXTRACTVALUE:
  case OP_INSERTVALUE: return parse_aggregate_access(parser, at, opcode);
  case OP_SELECT:
  case OP_EXTRACTELEMENT:
  case OP_INSERTELEMENT:
  case OP_SHUFFLEVECTOR:
    push_typed_values(parser, opcode == OP_EXTRACTELEMENT ? 2 : 3);
    return take_operation(parser, at, opcode, NULL);
  case OP_VA_ARG:
    push_typed_value(parser);
    expect_char(parser, ',');
    return take_inst(parser, opcode, parse_type(parser));
  case OP_LANDINGPAD: return parse_landingpad(parser);
  case OP_CATCHPAD:
  case OP_CLEANUPPAD: return parse_funclet_pad(parser, opcode);
  case OP_CATCHSWITCH: return parse_catchswitch(parser);
  default: break;
  }
  if (opcode_is(opcode, IS_BINARY)) return take_inst(parser, opcode, push_pair(parser));
  if (opcode_is(opcode, IS_TERMINATOR)) return parse_terminator(parser, opcode);
  push_typed_value(parser);
  expect_word(parser, "to");
  return take_inst(parser, opcode, parse_type(parser));
}

// Four in five instructions are one of these, which are told apart sooner than by the table.
static Opcode accept_common_opcode(Parser *parser) {
  return accept_word(parser, "load")            ? OP_LOAD
         : accept_word(parser, "call")          ? OP_CALL
         : accept_word(parser, "store")         ? OP_STORE
         : accept_word(parser, "br")            ? OP_BR
         : accept_word(parser, "alloca")        ? OP_ALLOCA
         : accept_word(parser, "getelementptr") ? OP_GEP
                                                : OP_NONE;
}

static Opcode parse_opcode(Parser *parser, TailKind *tail) {
  const char *at = parser->at;
  const Keyword *word = peek_keyword(parser);
  if (UNLIKELY(word->kind != WORD_OPCODE && word->kind != WORD_TAIL)) {
    bool ends_block = *at == '}' || *scan_name(at) == ':';
    expected(parser, ends_block ? "an instruction that ends the block" : "an instruction");
  }
  advance(parser, at + word->length);
  if (word->kind == WORD_OPCODE) return (Opcode)word->value;
  *tail = (TailKind)word->value;
  expect_word(parser, "call");
  return OP_CALL;
}

Inst *parse_inst(Parser *parser) {
  const char *at = parser->at;
  TailKind tail = TAIL_NONE;
  Opcode opcode = accept_common_opcode(parser);
  if (!opcode) opcode = parse_opcode(parser, &tail);
  if (opcode >= OP_ALLOCA && opcode <= OP_ATOMICRMW) return parse_memory_inst(parser, opcode);
  if (opcode == OP_CALL || opcode == OP_INVOKE || opcode == OP_CALLBR) return parse_call(parser, opcode, tail);
  if (opcode == OP_BR) return parse_terminator(parser, opcode);
  Flags flags = parse_flags(parser, opcode);
  Inst *inst = parse_after_flags(parser, at, opcode);
  inst->flags = flags;
  return inst;
}
