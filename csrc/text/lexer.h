// One thread's place in IR text. There is no token stream: `at` always rests on the first byte of a token, and the
// grammar looks at the bytes. The text ends in SOURCE_PADDING NULs, so looking ahead needs no bounds.
#pragma once

#include "ir/constant.h"
#include "support/buffer.h"
#include "text/carried.h"
#include "text/scan.h"

enum { RECENT_INTS = 256 };

typedef struct Body Body;

// Something that the text names, and where.
typedef struct Mention {
  const char *at, *end;
  Value *value;
} Mention;

typedef VECTOR(Mention) Mentions;

typedef struct Parser {
  const char *at;
  const char *token_end;              // Of the token before `at`.
  const char *last_gap, *earlier_gap; // The last two places where tokens were apart by more than one space.
  const char *blame;                  // Where a failure is reported; `at` if NULL.
  const char *first_broken_string;    // The first that spans lines.
  Text source, source_name;
  Module *module;
  ModuleText *text;
  Worker *worker;
  Arena *lasting; // For what outlives a body: the worker's nodes, unless those are a stream's.
  Arena arena;    // Lasts as long as the parser.
  Arena scratch;  // Released after each entity.
  Body *body;     // The function being read, if any.
  uint32_t depth;

  bool is_scanning; // The first pass: constants, metadata and attribute groups are skipped.

  // Stacks for lists of unknown length. Each user pops what it pushed.
  ValueVector values;
  VECTOR(const Type *) types;
  VECTOR(const AttributeSet *) sets;
  VECTOR(Attachment) attachments;
  Mentions embedded; // The constants in the metadata being read.
  Buffer spelled;

  // What was made before, for reuse.
  Value *recent_ints[RECENT_INTS];
  struct Phrase *phrases; // See phrases.h. NULL unless a whole module is read.
  TextMap sets_by_text;

  Map shared_attachments, shared_sites;

  // Findings, which are applied to the module once no other thread reads.
  uint32_t typed_pointer_count, metadata_depth;
  const char *first_debug_call, *first_debug_record;
  Mentions block_addresses;
  ValueVector pinned, undeclared;
  bool has_skipped_block_address;
} Parser;

// `source` is padded. Free the parser after a failure too.
void parser_start(Parser *parser, Module *module, Worker *worker, Text source, Text source_name);
void parser_free(Parser *parser);
// Runs `step` from a place in the source, releases the scratch memory, and adds the place to an ERROR_INPUT.
void parser_run(Parser *parser, const char *at, void (*step)(Parser *parser, void *state), void *state);

_Noreturn void parse_error(Parser *parser, const char *at, const char *format, ...) PRINTF_LIKE(3, 4);
// "expected WHAT, found ..." at the current token.
_Noreturn void expected(Parser *parser, const char *what);
_Noreturn void expected_token(Parser *parser, Text token);

void skip_gap(Parser *parser);

static inline bool may_start_gap(char byte) {
  static const bool starts[256] = {
      [' '] = true, ['\n'] = true, ['\t'] = true, ['\r'] = true, [';'] = true, ['/'] = true};
  return starts[(uint8_t)byte];
}

// Ends the current token at `end`, and moves to the next.
ALWAYS_INLINE void advance(Parser *parser, const char *end) {
  parser->token_end = end;
  parser->at = end;
  // Branches rather than arithmetic, so that the next token need not wait for this one's bytes.
  if (*end == ' ' && !may_start_gap(end[1]))
    parser->at = end + 1;
  else if (may_start_gap(*end))
    skip_gap(parser);
}

ALWAYS_INLINE bool accept_char(Parser *parser, char token) {
  if (*parser->at != token) return false;
  advance(parser, parser->at + 1);
  return true;
}

ALWAYS_INLINE void expect_char(Parser *parser, char token) {
  if (UNLIKELY(!accept_char(parser, token))) expected_token(parser, (Text){&token, 1});
}

// Whether a keyword cannot end before this byte, since it would be part of a name or a label.
ALWAYS_INLINE bool continues_word(char byte) {
  return byte != ' ' && (is_letter(byte) || ((uint8_t)(byte - '-') < 14 && byte != '/') || byte == '_' || byte == '$');
}

ALWAYS_INLINE bool is_at_text(const Parser *parser, const char *text) {
  // With a literal, each comparison of a whole word folds to one instruction.
  const char *at = parser->at;
  size_t length = strlen(text), size = length >= 8 ? 8 : length >= 4 ? 4 : length >= 2 ? 2 : 1;
  return load_word(at, size) == load_word(text, size) &&
         load_word(at + length - size, size) == load_word(text + length - size, size) &&
         (length <= 16 || memcmp(at, text, length) == 0);
}

ALWAYS_INLINE bool is_at_word(const Parser *parser, const char *word) {
  return is_at_text(parser, word) && !continues_word(parser->at[strlen(word)]);
}

ALWAYS_INLINE bool accept_word(Parser *parser, const char *word) {
  if (!is_at_word(parser, word)) return false;
  advance(parser, parser->at + strlen(word));
  return true;
}

ALWAYS_INLINE void expect_word(Parser *parser, const char *word) {
  if (UNLIKELY(!accept_word(parser, word))) expected_token(parser, text_of(word));
}

static inline bool accept_ellipsis(Parser *parser) {
  if (!is_at_text(parser, "...")) return false;
  advance(parser, parser->at + 3);
  return true;
}

// WORD_NONE for anything else, labels included.
ALWAYS_INLINE const Keyword *peek_keyword(const Parser *parser) {
  const char *end = scan_name(parser->at);
  return keywords_find(&parser->text->keywords, parser->at, *end == ':' ? 0 : (size_t)(end - parser->at));
}

ALWAYS_INLINE const Keyword *accept_keyword(Parser *parser, KeywordKind kind) {
  if (!is_letter(*parser->at)) return NULL;
  const Keyword *keyword = peek_keyword(parser);
  if (keyword->kind != kind) return NULL;
  advance(parser, parser->at + keyword->length);
  return keyword;
}

// The index of the word that comes next, or -1. Empty words never match.
int accept_one_of(Parser *parser, const char *const *words, size_t count);

// For `for (bool more = open_list(...); more; more = continue_list(...))` over items between brackets.
ALWAYS_INLINE bool open_list(Parser *parser, char open, char close) {
  expect_char(parser, open);
  return !accept_char(parser, close);
}

ALWAYS_INLINE bool continue_list(Parser *parser, char close) {
  if (accept_char(parser, ',')) return true;
  expect_char(parser, close);
  return false;
}

// Guards each recursion.
static inline void enter_nesting(Parser *parser) {
  if (UNLIKELY(++parser->depth > MAX_TYPE_DEPTH))
    parse_error(parser, parser->at, "nesting is deeper than the limit of %d", MAX_TYPE_DEPTH);
}

static inline void leave_nesting(Parser *parser) { parser->depth--; }

uint64_t parse_long_number(Parser *parser, const char *digits, uint64_t limit);

// The decimal number at `digits`, which ends the current token.
ALWAYS_INLINE uint64_t parse_number_at(Parser *parser, const char *digits, uint64_t limit) {
  const char *end = digits;
  uint64_t number = 0;
  while (is_digit(*end)) number = number * 10 + (uint64_t)(*end++ - '0');
  if (UNLIKELY((size_t)(end - digits) - 1 >= 19 || number > limit)) return parse_long_number(parser, digits, limit);
  advance(parser, end);
  return number;
}

ALWAYS_INLINE uint64_t parse_number(Parser *parser, uint64_t limit) {
  return parse_number_at(parser, parser->at, limit);
}

// A power of two, as its logarithm.
ALWAYS_INLINE uint8_t parse_alignment(Parser *parser) {
  const char *at = parser->at;
  uint64_t bytes = parse_number(parser, (uint64_t)1 << MAX_ALIGN_LOG2);
  if (UNLIKELY(!bytes || (bytes & (bytes - 1)))) parse_error(parser, at, "an alignment must be a power of two");
  return (uint8_t)__builtin_ctzll(bytes);
}

// Past the closing quote of the string that opens at `quote`.
const char *string_end(Parser *parser, const char *quote);
// With its quotes, and still escaped.
Text parse_string(Parser *parser);
// The bytes that a quoted string stands for: a part of it, or a copy in `arena`.
Text unquote(Arena *arena, Text quoted);
int hex_digit_value(char byte);

// A sigil and a name, a quoted name or a number, as it is written.
Text parse_spelling(Parser *parser);
// The name in such a spelling; empty for a number.
Text spelled_name(Parser *parser, Arena *arena, Text spelling);
// The one way in which the writer would spell it. A different one is made in `arena`.
Text canonical_spelling(Parser *parser, Arena *arena, Text spelling);

// Skips from an opening bracket past the one that closes it.
void skip_brackets(Parser *parser);

// `text` with one space in place of each gap between tokens.
Text tidy_text(Parser *parser, Arena *arena, Text text);
// The tokens from `start` up to the current one, tidied in `arena` if need be.
Text text_since(Parser *parser, Arena *arena, const char *start);
Text join_texts(Arena *arena, const Text *parts, size_t count);

#define JOIN(arena, ...) join_texts(arena, (Text[]){__VA_ARGS__}, sizeof((Text[]){__VA_ARGS__}) / sizeof(Text))
