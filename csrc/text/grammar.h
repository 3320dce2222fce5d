// The parts of the grammar that are the same inside and outside functions. Each starts at its first token and stops on
// the token after it.
#pragma once

#include "ir/operation.h"
#include "text/lexer.h"

// parse_type.c
const Type *parse_any_type(Parser *parser);
// What follows "%name =".
void parse_type_definition(Parser *parser, Text spelling);
// "addrspace(N)", or `otherwise` if there is none.
uint32_t parse_address_space(Parser *parser, uint32_t otherwise);

// Not void.
ALWAYS_INLINE const Type *parse_type(Parser *parser) {
  const char *at = parser->at;
  // Most types are one of three, and are followed by a local or a comma.
  if (at[3] == ',' || (at[3] == ' ' && at[4] == '%')) {
    const Module *module = parser->module;
    const Type *common = is_at_text(parser, "ptr")   ? module->pointer_type
                         : is_at_text(parser, "i32") ? module->int_types[32]
                         : is_at_text(parser, "i64") ? module->int_types[64]
                                                     : NULL;
    if (common) {
      parser->token_end = at + 3;
      parser->at = at + 3 + (at[3] == ' ');
      return common;
    }
  }
  const Type *type = parse_any_type(parser);
  if (UNLIKELY(type_is_void(type))) parse_error(parser, at, "only a function's result can be void");
  return type;
}

// parse_constant.c
Value *parse_constant(Parser *parser, const Type *type);
Value *parse_typed_constant(Parser *parser);
void skip_constant(Parser *parser);
// The first pass gets undef.
Value *parse_or_skip_constant(Parser *parser, const Type *type);
// NULL if there is none of that spelling.
Global *find_global(Parser *parser, Text spelling);
_Noreturn void wrong_type(Parser *parser, Text spelling, const Type *actual, const Type *wanted);
Flags parse_flags(Parser *parser, Opcode opcode);
Predicate parse_predicate(Parser *parser, Opcode opcode);
// Reports at `at` if the operands do not suit the opcode.
const Type *checked_operation_type(Parser *parser, const char *at, const Operation *operation);

// parse_number.c
// `const_int` for a scalar of up to 128 bits, but quicker.
Value *recent_int(Parser *parser, const Type *type, uint128 bits);
Value *parse_int_literal(Parser *parser, const Type *type);
// The low 128 bits of a signed integer.
uint128 parse_int_bits(Parser *parser);
uint128 parse_float_bits(Parser *parser, const Type *type);

// parse_attributes.c
// NULL if there are none. The first pass gets NULL for a function's, since groups are defined later.
const AttributeSet *parse_attributes(Parser *parser, AttributePlace place);
// Either may be NULL.
const AttributeSet *merge_attributes(Parser *parser, const AttributeSet *first, const AttributeSet *second);
// What follows "attributes".
void parse_attribute_group(Parser *parser);
// Makes the groups usable, once all are read.
void close_attribute_groups(Parser *parser);
// 0 if there is none.
uint16_t parse_convention(Parser *parser);

// check_global.c: reports at `at` if an attribute is not for a value of that type.
void check_attributes_suit(Parser *parser, const char *at, const AttributeSet *set, const Type *type);

// parse_metadata.c
// A reference or an inline node.
Metadata *parse_metadata_node(Parser *parser);
// Also a string, or a constant with its type.
Metadata *parse_metadata(Parser *parser);
// What follows "!N =".
void parse_metadata_definition(Parser *parser, Metadata *node);
void skip_metadata_node(Parser *parser);
// Skips only to its opening bracket. False for a reference, which is then skipped.
bool reach_metadata_operands(Parser *parser);
// "!name", as it is written.
Text parse_metadata_name(Parser *parser);
// Pushes "!name !node" on `parser->attachments`.
void parse_attachment(Parser *parser);
// Pins the globals that the metadata read so far names. Not while other threads read.
void pin_mentioned_globals(Parser *parser);
// Empties `parser->attachments` into a list.
const Attachments *take_attachments(Parser *parser);
// A node, a string, a constant with its type, or NULL for "null".
Value *parse_tuple_operand(Parser *parser);
// Whether a value that starts here is a node or a string rather than a type and a value.
static inline bool is_at_metadata(const Parser *parser) { return *parser->at == '!'; }
// What follows the "!" at which the parser is, after any gap.
const char *past_exclamation(Parser *parser);

// parse_outline.c
// The ", { 1, 0 }" of a directive that orders a use list. Such orders are checked and dropped.
void parse_use_order(Parser *parser);

// read_piece.c: runs a step that must read the whole of `text`, with a parser of its own. Any thread may.
void parse_piece(Module *module, Text text, Text name, void (*step)(Parser *parser, void *state), void *state);
