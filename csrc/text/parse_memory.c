// Allocas and memory accesses. An alignment that the text leaves out is filled in as LLVM would.
#include "text/body.h"

ALWAYS_INLINE uint8_t accept_trait(Parser *parser, const char *word, uint8_t trait) {
  return accept_word(parser, word) ? trait : 0;
}

static Ordering parse_ordering(Parser *parser) {
  int ordering = accept_one_of(parser, ordering_spellings, ORDERING_COUNT);
  if (ordering < 0) expected(parser, "an ordering such as 'seq_cst'");
  return (Ordering)ordering;
}

static void parse_synchronization(Parser *parser, Inst *inst) {
  if (accept_word(parser, "syncscope")) {
    expect_char(parser, '(');
    Text name = unquote(&parser->scratch, parse_string(parser));
    if (name.length) inst->sync_scope = sync_scope_named(parser->module, name);
    expect_char(parser, ')');
  }
  inst->ordering = parse_ordering(parser);
}

// Returns whether there was one.
ALWAYS_INLINE bool accept_alignment(Parser *parser, Inst *inst) {
  const char *at = parser->at;
  if (LIKELY(is_at_text(parser, ", align ") && is_digit(at[8]))) {
    parser->at = at + 8;
  } else {
    if (!accept_comma_before_operand(parser)) return false;
    expect_word(parser, "align");
  }
  inst->align_log2 = parse_alignment(parser);
  return true;
}

static Inst *parse_alloca(Parser *parser) {
  uint8_t traits = accept_trait(parser, "inalloca", TRAIT_IN_ALLOCA);
  traits |= accept_trait(parser, "swifterror", TRAIT_SWIFT_ERROR);
  const Type *type = parse_type(parser), *pointer = parser->module->pointer_type;
  uint8_t align_log2 = type->preferred_align_log2;
  Value *count = NULL;
  bool more = accept_comma_before_operand(parser);
  if (more && *parser->at != 'a') {
    count = parse_typed_value(parser);
    more = accept_comma_before_operand(parser);
  }
  if (more && accept_word(parser, "align")) {
    align_log2 = parse_alignment(parser);
    more = accept_comma_before_operand(parser);
  }
  if (more) {
    if (!is_at_word(parser, "addrspace")) expected(parser, "'align' or 'addrspace'");
    pointer = type_pointer(parser->module, parse_address_space(parser, 0));
  }
  push_parsed_value(parser, count ? count : recent_int(parser, parser->module->int_types[32], 1));
  Inst *inst = take_inst(parser, OP_ALLOCA, pointer);
  inst->source_type = type;
  inst->align_log2 = align_log2;
  inst->traits = traits;
  return inst;
}

ALWAYS_INLINE Inst *parse_access(Parser *parser, Opcode opcode) {
  bool is_atomic = accept_word(parser, "atomic");
  uint8_t traits = accept_trait(parser, "volatile", TRAIT_VOLATILE);
  const Type *type = parse_type(parser);
  Value *stored = opcode == OP_STORE ? parse_value(parser, type) : NULL;
  expect_char(parser, ',');
  Value *pointer = parse_typed_value(parser);
  Inst *inst = inst_create(parser->body->function, opcode, stored ? parser->module->void_type : type, stored ? 2 : 1);
  if (stored) set_operand(inst, 0, stored);
  set_operand(inst, access_pointer_index(inst), pointer);
  inst->traits = traits;
  if (is_atomic) parse_synchronization(parser, inst);
  if (accept_alignment(parser, inst)) return inst;
  if (is_atomic) parse_error(parser, parser->token_end, "an atomic access needs an alignment");
  inst->align_log2 = type->align_log2;
  return inst;
}

static Inst *parse_atomic_update(Parser *parser, Opcode opcode) {
  bool is_exchange = opcode == OP_CMPXCHG;
  uint8_t traits = is_exchange ? accept_trait(parser, "weak", TRAIT_WEAK) : 0;
  traits |= accept_trait(parser, "volatile", TRAIT_VOLATILE);
  int rmw = is_exchange ? 0 : accept_one_of(parser, rmw_spellings, RMW_COUNT);
  if (rmw < 0) expected(parser, "an operation such as 'add'");
  push_typed_values(parser, is_exchange ? 3 : 2);
  const Type *type = parser->values.items[1]->type, *pair[] = {type, parser->module->bool_type};
  Inst *inst = take_inst(parser, opcode, is_exchange ? type_struct(parser->module, pair, 2, false) : type);
  inst->traits = traits;
  inst->rmw = (RmwOperation)rmw;
  parse_synchronization(parser, inst);
  if (is_exchange) inst->failure_ordering = parse_ordering(parser);
  if (!accept_alignment(parser, inst)) inst->align_log2 = align_log2_at_offset(MAX_ALIGN_LOG2, type->store_size);
  return inst;
}

Inst *parse_memory_inst(Parser *parser, Opcode opcode) {
  if (opcode == OP_LOAD) return parse_access(parser, OP_LOAD);
  if (opcode == OP_STORE) return parse_access(parser, OP_STORE);
  if (opcode == OP_ALLOCA) return parse_alloca(parser);
  if (opcode != OP_FENCE) return parse_atomic_update(parser, opcode);
  Inst *fence = take_inst(parser, OP_FENCE, parser->module->void_type);
  parse_synchronization(parser, fence);
  return fence;
}
