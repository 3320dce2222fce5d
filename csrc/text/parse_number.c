// Integer and floating-point literals. As in LLVM, an integer wraps to its type and a float must be exact in its own.
#include "text/floats.h"
#include "text/grammar.h"

enum { MAX_DECIMAL_EXPONENT = 1 << 30 };

static bool is_hex_integer(const char *at) { return (*at == 'u' || *at == 's') && at[1] == '0' && at[2] == 'x'; }

// Reads at most `limit` digits, and keeps the low bits.
static uint128 take_hex_digits(const char **at, size_t limit) {
  uint128 bits = 0;
  for (; limit && hex_digit_value(**at) >= 0; limit--) bits = bits << 4 | (uint128)hex_digit_value(*(*at)++);
  return bits;
}

// The highest set bit of "s0x..." is its sign.
static uint128 parse_hex_integer(Parser *parser) {
  const char *start = parser->at, *end = start + 3;
  while (*end == '0') end++;
  const char *significant = end;
  uint128 bits = take_hex_digits(&end, SIZE_MAX);
  if (end == start + 3) expected(parser, "an integer");
  advance(parser, end);
  return *start == 's' && bits && end - significant <= 32 ? (uint128)sign_extend(bits, bit_length(bits)) : bits;
}

uint128 parse_int_bits(Parser *parser) {
  bool is_negative = *parser->at == '-';
  const char *end = parser->at + is_negative;
  if (!is_digit(*end)) {
    if (is_hex_integer(parser->at)) return parse_hex_integer(parser);
    expected(parser, "an integer");
  }
  uint128 bits = 0;
  while (is_digit(*end)) bits = bits * 10 + (uint128)(*end++ - '0');
  if (*end == '.' || *end == 'x') expected(parser, "an integer");
  advance(parser, end);
  return is_negative ? -bits : bits;
}

Value *recent_int(Parser *parser, const Type *type, uint128 bits) {
  Value **recent = &parser->recent_ints[((size_t)bits + type->bits * 5) % RECENT_INTS];
  if (!*recent || (*recent)->type != type || const_bits(*recent) != bits) *recent = const_int(type, bits);
  return *recent;
}

Value *parse_int_literal(Parser *parser, const Type *type) {
  const char *start = parser->at;
  uint128 bits = parse_int_bits(parser);
  if (LIKELY(type->bits <= MAX_FOLDED_WIDTH)) return recent_int(parser, type, bits);
  Text digits = {start, (size_t)(parser->token_end - start)};
  // So few digits fit in 127 bits.
  if (digits.length <= 34) return const_signed(type, (int128)bits);
  CompoundConstant model = {.spelling = digits};
  model.kind = VALUE_SPELLED;
  model.type = type;
  return const_compound(&model);
}

static uint64_t parse_decimal_double(Parser *parser) {
  const char *start = parser->at, *whole = start + (*start == '-' || *start == '+'), *end = whole;
  while (is_digit(*end)) end++;
  if (end == whole || *end != '.') expected(parser, "a floating-point number such as 1.0");
  const char *fraction = ++end;
  while (is_digit(*end)) end++;
  Text digits = JOIN(&parser->scratch, {whole, (size_t)(fraction - 1 - whole)}, {fraction, (size_t)(end - fraction)});
  int64_t exponent = fraction - end;
  if ((*end | 0x20) == 'e' && is_digit(end[1 + (end[1] == '-' || end[1] == '+')])) {
    bool is_negative = *++end == '-';
    int64_t written = 0;
    for (end += !is_digit(*end); is_digit(*end); end++)
      written = MIN(written * 10 + (*end - '0'), (int64_t)MAX_DECIMAL_EXPONENT);
    exponent += is_negative ? -written : written;
  }
  advance(parser, end);
  double magnitude = decimal_value(digits, exponent);
  uint64_t bits;
  memcpy(&bits, &magnitude, sizeof bits);
  return bits | (uint64_t)(*start == '-') << 63;
}

// The letter after "0x" says which type the digits spell.
static uint128 parse_hex_float(Parser *parser, TypeKind *kind) {
  const char *start = parser->at, *end = start + 3;
  switch (start[2]) {
  case 'H': *kind = TYPE_HALF; break;
  case 'R': *kind = TYPE_BFLOAT; break;
  case 'K': *kind = TYPE_X86_FP80; break;
  case 'L': *kind = TYPE_FP128; break;
  case 'M': *kind = TYPE_PPC_FP128; break;
  default: end--;
  }
  size_t digit_count = 0;
  while (hex_digit_value(end[digit_count]) >= 0) digit_count++;
  uint128 bits;
  if (*kind == TYPE_X86_FP80) {
    bits = take_hex_digits(&end, 4) << 64;
    bits |= take_hex_digits(&end, 16);
  } else if (*kind > TYPE_X86_FP80) {
    bits = digit_count >= 16 ? take_hex_digits(&end, 16) : 0;
    bits |= take_hex_digits(&end, 16) << 64;
  } else {
    bits = take_hex_digits(&end, 32);
  }
  if (!digit_count || hex_digit_value(*end) >= 0 || bit_length(bits) > parser->module->simple_types[*kind]->bits)
    parse_error(parser, start, "this floating-point number has the wrong number of digits");
  advance(parser, end);
  return bits;
}

uint128 parse_float_bits(Parser *parser, const Type *type) {
  const char *start = parser->at;
  TypeKind kind = TYPE_DOUBLE;
  uint128 bits = is_at_text(parser, "0x") ? parse_hex_float(parser, &kind) : parse_decimal_double(parser);
  if (kind == type->kind) return bits;
  if (kind != TYPE_DOUBLE || type->kind > TYPE_DOUBLE)
    parse_error(parser, start, "this is not how a constant of type %.*s is spelled", TEXT_ARGS(type->spelling));
  uint64_t narrowed;
  if (!narrow_double((uint64_t)bits, type->kind, &narrowed))
    parse_error(parser, start, "this number is not exact in %.*s", TEXT_ARGS(type->spelling));
  return narrowed;
}
