// The slower paths of lexer.h: gaps, strings, names, skipping, and the wording of errors.
#include "text/lexer.h"

#include <stdarg.h>
#include <stdio.h>

#include "ir/name.h"

// How much of a long line is shown on each side of the caret.
enum { CONTEXT_BYTES = 200 };

void parser_start(Parser *parser, Module *module, Worker *worker, Text source, Text source_name) {
  *parser = (Parser){.source = source, .source_name = source_name, .module = module, .worker = worker};
  parser->lasting = &worker->nodes;
  parser->text = module_text(module);
}

void parser_free(Parser *parser) {
  arena_free(&parser->arena);
  arena_free(&parser->scratch);
  buffer_free(&parser->spelled);
}

static const char *source_end(const Parser *parser) { return parser->source.bytes + parser->source.length; }

static bool is_line_end(char byte) { return byte == '\n' || byte == '\r'; }

static bool continues_character(char byte) { return (byte & 0xc0) == 0x80; }

static _Noreturn void fail_at(const Parser *parser, const char *at, const char *message) {
  const char *start = parser->source.bytes, *end = source_end(parser);
  // The end of the text is shown after its last token, however many line ends follow that.
  if (at == end)
    while (at > start && (uint8_t)at[-1] <= ' ') at--;
  size_t line = 1;
  for (const char *found; (found = memchr(start, '\n', (size_t)(at - start))); start = found + 1) line++;
  size_t column = (size_t)(at - start) + 1;

  const char *from = column > CONTEXT_BYTES ? at - CONTEXT_BYTES : start;
  while (from < at && continues_character(*from)) from++;
  char shown[2 * CONTEXT_BYTES + 4], caret[CONTEXT_BYTES + 1];
  size_t shown_length = 0, caret_length = 0;
  for (const char *byte = from; byte < end && (byte < at || !is_line_end(*byte)); byte++) {
    if (byte - at >= CONTEXT_BYTES + (continues_character(*byte) ? 3 : 0)) break;
    bool is_control = ((uint8_t)*byte < ' ' && *byte != '\t') || *byte == 0x7f;
    shown[shown_length++] = (char)(is_control ? '?' : *byte);
    if (byte < at && !continues_character(*byte)) caret[caret_length++] = *byte == '\t' ? '\t' : ' ';
  }
  fail(ERROR_INPUT, "%.*s:%zu:%zu: error: %.700s\n%.*s\n%.*s^", PATH_ARGS(parser->source_name), line, column, message,
       (int)shown_length, shown, (int)caret_length, caret);
}

typedef struct Step {
  Parser *parser;
  void (*run)(Parser *parser, void *state);
  void *state;
} Step;

static void run_step(void *state) {
  Step *step = state;
  advance(step->parser, step->parser->at);
  step->run(step->parser, step->state);
}

void parser_run(Parser *parser, const char *at, void (*step)(Parser *parser, void *state), void *state) {
  parser->at = parser->last_gap = parser->earlier_gap = at;
  parser->blame = NULL;
  ArenaMark mark = arena_mark(&parser->scratch);
  Error error;
  bool succeeded = guarded(run_step, &(Step){parser, step, state}, &error);
  arena_release(&parser->scratch, mark);
  parser->body = NULL;
  if (succeeded) return;
  parser->values.count = parser->types.count = parser->sets.count = parser->attachments.count = 0;
  parser->depth = parser->metadata_depth = 0;
  if (error.kind != ERROR_INPUT) fail_again(&error);
  fail_at(parser, parser->blame ? parser->blame : parser->at, error.message);
}

void parse_error(Parser *parser, const char *at, const char *format, ...) {
  char message[1024];
  va_list arguments;
  va_start(arguments, format);
  (void)vsnprintf(message, sizeof message, format, arguments);
  va_end(arguments);
  parser->blame = at;
  fail(ERROR_INPUT, "%s", message);
}

void expected(Parser *parser, const char *what) {
  const char *at = parser->at;
  if (at == source_end(parser)) parse_error(parser, at, "expected %s, found the end of the text", what);
  if ((uint8_t)*at < ' ' || (uint8_t)*at > '~')
    parse_error(parser, at, "expected %s, found the byte 0x%02X", what, (uint8_t)*at);
  const char *end = scan_name(at + (strchr("%@!#", *at) != NULL));
  Text token = {at, MAX((size_t)(end - at), (size_t)1)};
  parse_error(parser, at, "expected %s, found '%.*s'", what, TEXT_ARGS(token));
}

void expected_token(Parser *parser, Text token) {
  expected(parser, arena_format(&parser->scratch, "'%.*s'", TEXT_ARGS(token)).bytes);
}

// The first of two bytes, or the end of the source. A NUL before that is an ordinary byte.
ALWAYS_INLINE const char *find_either(const Parser *parser, const char *at, char one, char other) {
  for (;; at++) {
    at = scan_to_either(at, (uint8_t)one, (uint8_t)other);
    if (*at || at >= source_end(parser)) return at;
  }
}

// Past the comment that starts at `at`; `at` itself if none does.
ALWAYS_INLINE const char *comment_end(Parser *parser, const char *at) {
  if (*at == ';') return find_either(parser, at, '\n', '\r');
  if (*at != '/' || at[1] != '*') return at;
  const char *close = memmem(at + 2, (size_t)(source_end(parser) - at - 2), "*/", 2);
  if (!close) parse_error(parser, at, "this comment is never closed");
  return close + 2;
}

static const char *gap_end(Parser *parser, const char *at) {
  for (;;) {
    at = scan_blanks(at);
    const char *after = comment_end(parser, at);
    if (after == at) return at;
    at = after;
  }
}

void skip_gap(Parser *parser) {
  const char *at = parser->at;
  parser->earlier_gap = parser->last_gap;
  parser->last_gap = parser->token_end;
  bool is_usual_indent = at[0] == '\n' && at[1] == ' ' && at[2] == ' ' && !may_start_gap(at[3]);
  parser->at = is_usual_indent ? at + 3 : gap_end(parser, at);
}

int accept_one_of(Parser *parser, const char *const *words, size_t count) {
  for (size_t index = 0; index < count; index++)
    if (*words[index] == *parser->at && *parser->at && accept_word(parser, words[index])) return (int)index;
  return -1;
}

uint64_t parse_long_number(Parser *parser, const char *digits, uint64_t limit) {
  if (!is_digit(*digits)) expected(parser, "a number");
  uint128 number = 0;
  for (; is_digit(*digits); digits++) {
    number = number * 10 + (uint128)(*digits - '0');
    if (number > limit) parse_error(parser, parser->at, "this number is above %llu", (unsigned long long)limit);
  }
  advance(parser, digits);
  return (uint64_t)number;
}

// After a stray quote, every string seems to end where the next one starts. Few real ones span lines.
static _Noreturn void fail_unclosed(Parser *parser, const char *opening) {
  const char *at = parser->first_broken_string ? parser->first_broken_string : opening;
  parse_error(parser, at, "this '%c' is never closed", *at);
}

const char *string_end(Parser *parser, const char *quote) {
  const char *close = find_either(parser, quote + 1, '"', '\n');
  if (LIKELY(*close == '"')) return close + 1;
  if (parser->is_scanning && !parser->first_broken_string) parser->first_broken_string = quote;
  close = find_either(parser, close, '"', '"');
  if (*close != '"') fail_unclosed(parser, quote);
  return close + 1;
}

Text parse_string(Parser *parser) {
  const char *start = parser->at;
  if (*start != '"') expected(parser, "a string");
  advance(parser, string_end(parser, start));
  return text_between(start, parser->token_end);
}

int hex_digit_value(char byte) {
  if (is_digit(byte)) return byte - '0';
  return (uint8_t)((byte | 0x20) - 'a') < 6 ? (byte | 0x20) - 'a' + 10 : -1;
}

Text unquote(Arena *arena, Text quoted) {
  const char *at = quoted.bytes + 1, *end = quoted.bytes + quoted.length - 1;
  if (!memchr(at, '\\', (size_t)(end - at))) return text_between(at, end);
  char *bytes = arena_alloc(arena, quoted.length);
  size_t length = 0;
  while (at < end) {
    char byte = *at++;
    if (byte == '\\' && *at == '\\') {
      at++;
    } else if (byte == '\\' && hex_digit_value(at[0]) >= 0 && hex_digit_value(at[1]) >= 0) {
      byte = (char)(hex_digit_value(at[0]) * 16 + hex_digit_value(at[1]));
      at += 2;
    }
    bytes[length++] = byte;
  }
  return (Text){bytes, length};
}

Text parse_spelling(Parser *parser) {
  const char *start = parser->at, *end = start + 1;
  if (*end == '"') {
    end = string_end(parser, end);
  } else if (is_digit(*end) && *start != '$') {
    while (is_digit(*end)) end++;
  } else {
    end = scan_name(end);
    if (end == start + 1) parse_error(parser, start, "expected a name after '%c'", *start);
  }
  advance(parser, end);
  return text_between(start, end);
}

static bool is_numbered(Text spelling) { return is_digit(spelling.bytes[1]) && spelling.bytes[0] != '$'; }

Text spelled_name(Parser *parser, Arena *arena, Text spelling) {
  Text name = text_after(spelling, 1);
  if (*name.bytes != '"') return is_numbered(spelling) ? TEXT("") : name;
  name = unquote(arena, name);
  if (memchr(name.bytes, 0, name.length)) parse_error(parser, spelling.bytes, "a name cannot hold a NUL");
  return name;
}

Text canonical_spelling(Parser *parser, Arena *arena, Text spelling) {
  if (is_numbered(spelling)) {
    Text digits = text_after(spelling, 1);
    if (*digits.bytes != '0') return spelling;
    while (digits.length > 1 && *digits.bytes == '0') digits = text_after(digits, 1);
    return arena_format(arena, "%c%.*s", *spelling.bytes, TEXT_ARGS(digits));
  }
  // A "$" may be written bare, but is printed in quotes.
  if (spelling.bytes[1] != '"' && !is_digit(spelling.bytes[1]) && !memchr(spelling.bytes + 1, '$', spelling.length - 1))
    return spelling;
  Text canonical = name_spelling(&parser->scratch, *spelling.bytes, spelled_name(parser, &parser->scratch, spelling));
  return text_equal(canonical, spelling) ? spelling : arena_copy_text(arena, canonical);
}

void skip_brackets(Parser *parser) {
  const char *at = parser->at;
  char open = *at, close = (char)(open == '(' ? ')' : open + 2);
  size_t depth = 0;
  do {
    at = scan_to_bracket(at, (uint8_t)open, (uint8_t)close);
    if (*at == '"') {
      at = string_end(parser, at);
    } else if (*at == open || *at == close) {
      depth = *at++ == open ? depth + 1 : depth - 1;
    } else if (at < source_end(parser)) {
      parser->has_skipped_block_address |= memcmp(at, "kaddress", 8) == 0;
      const char *after = comment_end(parser, at);
      at = MAX(after, at + 1);
    } else {
      fail_unclosed(parser, parser->at);
    }
  } while (depth);
  advance(parser, at);
}

Text tidy_text(Parser *parser, Arena *arena, Text text) {
  char *bytes = arena_alloc(arena, text.length + 1), *out = bytes;
  for (const char *at = text.bytes, *end = at + text.length; at < end;) {
    const char *after = gap_end(parser, at);
    if (after != at) {
      if (out == bytes || out[-1] != '!') *out++ = ' ';
    } else {
      after = *at == '"' ? string_end(parser, at) : at + 1;
      memcpy(out, at, (size_t)(after - at));
      out += after - at;
    }
    at = after;
  }
  return (Text){bytes, (size_t)(out - bytes)};
}

Text text_since(Parser *parser, Arena *arena, const char *start) {
  if (parser->token_end <= start) return TEXT("");
  Text text = {start, (size_t)(parser->token_end - start)};
  const char *gap = parser->last_gap == parser->token_end ? parser->earlier_gap : parser->last_gap;
  return gap > start ? tidy_text(parser, arena, text) : text;
}

Text join_texts(Arena *arena, const Text *parts, size_t count) {
  size_t length = 0;
  for (size_t index = 0; index < count; index++) length += parts[index].length;
  char *bytes = arena_alloc(arena, length + 1), *out = bytes;
  for (size_t index = 0; index < count; index++) out = text_put(out, parts[index]);
  return (Text){bytes, length};
}
