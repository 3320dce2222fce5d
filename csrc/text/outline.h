// The first pass over a module reads its types and the heads of its globals, and notes where everything else is. After
// it every name is known, so the rest can be read in any order and on any thread. Until then a numbered metadata node's
// text is empty, and starts after its "!N =".
#pragma once

#include "text/body.h"
#include "text/scout.h"

// What follows a variable's type or a function's parameters.
typedef struct Tail {
  Global *global;
  const char *name_at, *at, *end;
  const char *attachments_at; // Of a declaration, which has them first.
  bool has_body;
} Tail;

// The vectors and maps are in the first parser's arena.
typedef struct Outline {
  VECTOR(Tail) tails;
  VECTOR(BodySource) bodies;
  VECTOR(const char *) named_metadata, use_orders;
  TextMap comdats;            // From the spelling without its "$" to the whole.
  TextVector parameter_names; // Of the function being read.
  uint64_t next_global_number;
  uint32_t target_line_count;
  Scout scout;
} Outline;

// parse_outline.c: a step for `parser_run` on an Outline.
void parse_outline(Parser *parser, void *state);
// Keeps the tokens since `start` for the writer.
void carry_line(Parser *parser, TextVector *lines, const char *start);
// A directive "uselistorder" or "uselistorder_bb" outside a function.
void parse_global_use_order(Parser *parser);

// parse_global.c
// What follows "@name =".
void parse_variable(Parser *parser, Outline *outline, Text spelling);
// What follows "define" or "declare".
void parse_function(Parser *parser, Outline *outline, bool is_definition);
// The second reading of one of `outline->tails`.
void parse_tail_again(Parser *parser, const Outline *outline, const Tail *tail);

// check_global.c: once every tail has been read again.
void check_globals(Parser *parser, const Outline *outline);
