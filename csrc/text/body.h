// The reading of one function's body. A value that is used before its definition is a placeholder until then; edges
// and the operands of phis are completed when the body ends.
#pragma once

#include "text/grammar.h"

enum { MAX_ATTACHMENTS = 1000 };

// A definition as the first pass found it.
typedef struct BodySource {
  Function *function;
  Text text;                  // With its braces.
  const Text *argument_names; // As spelled; empty where there is none.
  uint32_t *block_numbers;    // Filled in, in the order of the blocks, for a blockaddress to find an unnamed one by.
  bool has_block_address;     // It may hold one, or one names it.
  bool is_large;              // It is taken before its turn.
  bool is_read;
} BodySource;

typedef struct Placeholder {
  Argument stand_in;
  Value *definition;
} Placeholder;

typedef struct PhiEntry {
  Value *value;
  Block *block;
  const char *at; // The block's name.
} PhiEntry;

typedef struct PendingPhi {
  Inst *phi;
  uint32_t first_entry;
} PendingPhi;

// The vectors and maps are in the parser's scratch memory.
struct Body {
  Function *function;
  Text text;
  Block *block; // The one being read.
  ValueVector numbered;
  Map sparsely_numbered; // From `dense_limit` on, so that a gap costs no huge array.
  uint32_t dense_limit;
  TextMap named;
  uint32_t name_count; // Of the values defined so far.
  uint64_t next_number;
  Mentions early_mentions;     // Of what was not defined at the time.
  VECTOR(const char *) places; // Of each instruction, by id.
  VECTOR(Edge) targets;        // Of the terminator being read.
  VECTOR(PendingPhi) phis;
  VECTOR(PhiEntry) phi_entries;
};

// parse_body.c: a step for `parser_run` on a BodySource, which also verifies the function.
void parse_body(Parser *parser, void *state);
// "label %name", which becomes the next successor of the current block.
void parse_target(Parser *parser);

// parse_locals.c
// A local's name, or its number if the name is empty.
typedef struct LocalName {
  Text name;
  uint32_t number;
  const char *at; // NULL if the text leaves it out.
} LocalName;

// What follows a "%", or stands before a label's colon. `at` is where it is reported.
LocalName local_name_of(Parser *parser, const char *at, Text written);
ALWAYS_INLINE LocalName parse_local_name(Parser *parser) {
  const char *at = parser->at;
  if (is_digit(at[1])) return (LocalName){{0}, (uint32_t)parse_number_at(parser, at + 1, NO_NUMBER - 1), at};
  return local_name_of(parser, at, text_after(parse_spelling(parser), 1));
}
Value *parse_local(Parser *parser, const Type *type);
Block *parse_block_name(Parser *parser);
// Names a new argument or instruction, and puts it in place of its placeholder.
void define_local(Parser *parser, LocalName name, Value *local);
// Places the block of that name last, and returns its number, or NO_NUMBER.
uint32_t define_block(Parser *parser, LocalName name);
// NULL if it has not been mentioned.
Value *find_local(Parser *parser, LocalName name);
void check_locals_are_defined(Parser *parser);
// The definition of a placeholder; any other value as it is.
Value *resolve_placeholder(Value *value);

static inline Value *parse_value(Parser *parser, const Type *type) {
  return *parser->at == '%' ? parse_local(parser, type) : parse_constant(parser, type);
}

ALWAYS_INLINE Value *parse_typed_value(Parser *parser) { return parse_value(parser, parse_type(parser)); }

// parse_inst.c
// What follows an instruction's result name. NULL for a debug intrinsic, which has become a record.
Inst *parse_inst(Parser *parser);
// "[label %a, ...]"
void parse_target_list(Parser *parser);
static inline void push_parsed_value(Parser *parser, Value *value) { PUSH(&parser->arena, &parser->values, value); }
// With commas between them.
void push_typed_values(Parser *parser, uint32_t count);
// An instruction whose operands are all of `parser->values`, which is emptied.
Inst *take_inst(Parser *parser, Opcode opcode, const Type *type);

// parse_memory.c: alloca, load, store, fence, cmpxchg and atomicrmw, after the opcode.
Inst *parse_memory_inst(Parser *parser, Opcode opcode);

// parse_call.c
Inst *parse_call(Parser *parser, Opcode opcode, TailKind tail);
// A lasting copy of `site`, whose parameters' attributes are all of `parser->sets`, which is emptied.
const CallSite *take_call_site(Parser *parser, CallSite *site);
// An operand of a bundle or a pad, with its type, which may be `metadata`.
Value *parse_extra_operand(Parser *parser);

// parse_debug_record.c
void parse_debug_record(Parser *parser);
// Reads the rest of a call of this function as a record, if it is a debug intrinsic with the usual arguments.
bool accept_debug_call(Parser *parser, Text callee, CallSite *site);

// A comma that is followed by something other than an attachment.
ALWAYS_INLINE bool accept_comma_before_operand(Parser *parser) {
  const char *at = parser->at;
  if (*at != ',' || (at[1] == ' ' && at[2] == '!')) return false;
  advance(parser, at + 1);
  if (LIKELY(*parser->at != '!')) return true;
  parser->at = at;
  return false;
}
