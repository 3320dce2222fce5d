// The encodings of LLVM's floating-point types. Declared in eval.h.
#include "ir/eval_private.h"

typedef struct Format {
  uint32_t exponent_bits, fraction_bits;
  bool has_integer_bit; // x86_fp80 stores the leading one.
} Format;

static const Format double_format = {11, 52, false};

// A float taken apart. A finite one is significand * 2^(max(exponent, 1) - bias - fraction_bits).
typedef struct Parts {
  bool is_negative;
  uint32_t exponent;
  uint128 fraction;
} Parts;

static bool format_of(const Type *type, Format *format) {
  switch (type->kind) {
  case TYPE_HALF: *format = (Format){5, 10, false}; return true;
  case TYPE_BFLOAT: *format = (Format){8, 7, false}; return true;
  case TYPE_FLOAT: *format = (Format){8, 23, false}; return true;
  case TYPE_DOUBLE: *format = double_format; return true;
  case TYPE_X86_FP80: *format = (Format){15, 63, true}; return true;
  case TYPE_FP128: *format = (Format){15, 112, false}; return true;
  default: return false;
  }
}

static uint32_t top_exponent(Format format) { return (1U << format.exponent_bits) - 1; }
static int bias(Format format) { return (int)(top_exponent(format) / 2); }

static bool take_apart(Format format, uint128 bits, Parts *parts) {
  uint32_t shift = format.fraction_bits + format.has_integer_bit;
  *parts = (Parts){.is_negative = bits >> (shift + format.exponent_bits) & 1,
                   .exponent = (uint32_t)(bits >> shift) & top_exponent(format),
                   .fraction = bits & low_bits(format.fraction_bits)};
  return !format.has_integer_bit || (bits >> format.fraction_bits & 1) == (parts->exponent != 0);
}

static uint128 put_together(Format format, Parts parts) {
  uint128 high = (uint128)parts.is_negative << format.exponent_bits | parts.exponent;
  if (format.has_integer_bit) high = high << 1 | (parts.exponent != 0);
  return high << format.fraction_bits | parts.fraction;
}

// Multiplies by 2^shift, rounding to nearest and ties to even.
static uint128 scale(uint128 number, int shift, bool *is_exact) {
  if (shift >= 0) return number << shift;
  uint32_t lost_bits = (uint32_t)MIN(-shift, 127);
  uint128 kept = number >> lost_bits, lost = number & low_bits(lost_bits), half = sign_bit(lost_bits);
  *is_exact &= lost == 0;
  return kept + (lost > half || (lost == half && (kept & 1)));
}

static Parts convert_finite(Format from, Format to, Parts parts, bool *is_exact) {
  uint128 significand = parts.fraction | (uint128)(parts.exponent != 0) << from.fraction_bits;
  if (significand == 0) return parts;
  int unit = (int)MAX(parts.exponent, 1U) - bias(from) - (int)from.fraction_bits;
  int exponent = MAX(unit + (int)bit_length(significand) - 1 + bias(to), 1);
  significand = scale(significand, unit - (exponent - bias(to) - (int)to.fraction_bits), is_exact);
  // The leading one, and a carry out of the rounding, add to the exponent; a subnormal has neither.
  exponent += (int)(significand >> to.fraction_bits) - 1;
  if (exponent < (int)top_exponent(to))
    return (Parts){parts.is_negative, (uint32_t)exponent, significand & low_bits(to.fraction_bits)};
  *is_exact = false;
  return (Parts){parts.is_negative, top_exponent(to), 0};
}

static bool convert(Format from, Format to, uint128 bits, uint128 *result) {
  Parts parts;
  bool is_exact = take_apart(from, bits, &parts);
  if (parts.exponent != top_exponent(from)) {
    parts = convert_finite(from, to, parts, &is_exact);
  } else {
    uint32_t lost_bits = from.fraction_bits - MIN(from.fraction_bits, to.fraction_bits);
    uint128 payload = parts.fraction >> lost_bits << (to.fraction_bits - (from.fraction_bits - lost_bits));
    is_exact &= (parts.fraction & low_bits(lost_bits)) == 0;
    parts =
        (Parts){parts.is_negative, top_exponent(to), parts.fraction && !payload ? sign_bit(to.fraction_bits) : payload};
  }
  *result = put_together(to, parts);
  return is_exact;
}

static uint128 bits_of(double number) {
  uint64_t bits;
  memcpy(&bits, &number, sizeof bits);
  return bits;
}

bool float_from_double(const Type *type, double number, uint128 *bits) {
  Format format;
  *bits = bits_of(number);
  // A ppc_fp128 is the sum of two doubles, of which the larger comes first.
  return type->kind == TYPE_DOUBLE || !format_of(type, &format) || convert(double_format, format, *bits, bits);
}

bool float_round_from_double(const Type *type, double number, uint128 *bits) {
  float_from_double(type, number, bits);
  return type->kind != TYPE_PPC_FP128;
}

bool float_to_double(const Type *type, uint128 bits, double *number) {
  Format format;
  bool is_exact =
      type->kind == TYPE_DOUBLE || (format_of(type, &format) && convert(format, double_format, bits, &bits));
  uint64_t word = (uint64_t)bits;
  memcpy(number, &word, sizeof word);
  return is_exact;
}

unsigned float_class(const Type *type, uint128 bits) {
  Format format;
  Parts parts;
  if (!format_of(type, &format) || !take_apart(format, bits, &parts)) return CLASS_ANY;
  if (parts.exponent == top_exponent(format)) {
    if (parts.fraction) return parts.fraction & sign_bit(format.fraction_bits) ? CLASS_QUIET_NAN : CLASS_SIGNALING_NAN;
    return parts.is_negative ? CLASS_NEGATIVE_INFINITY : CLASS_POSITIVE_INFINITY;
  }
  if (parts.exponent) return parts.is_negative ? CLASS_NEGATIVE_NORMAL : CLASS_POSITIVE_NORMAL;
  if (parts.fraction) return parts.is_negative ? CLASS_NEGATIVE_SUBNORMAL : CLASS_POSITIVE_SUBNORMAL;
  return parts.is_negative ? CLASS_NEGATIVE_ZERO : CLASS_POSITIVE_ZERO;
}
