// Exact conversions between floats and their spellings. The C library never sees or gives a decimal point that matters.
#include "text/floats.h"

#include <stdio.h>
#include <stdlib.h>

#include "support/bits.h"

enum {
  FRACTION_BITS = 52,
  EXPONENT_BIAS = 1023,
  SPECIAL_EXPONENT = 2047,
  DECISIVE_DIGITS = 800, // Past these it only matters whether any digit is not zero.
};

double decimal_value(Text digits, int64_t exponent) {
  static const double powers[] = {1e0,  1e1,  1e2,  1e3,  1e4,  1e5,  1e6,  1e7,  1e8,  1e9,  1e10, 1e11,
                                  1e12, 1e13, 1e14, 1e15, 1e16, 1e17, 1e18, 1e19, 1e20, 1e21, 1e22};
  while (digits.length && *digits.bytes == '0') digits = text_after(digits, 1);
  for (; digits.length && digits.bytes[digits.length - 1] == '0'; digits.length--) exponent++;
  if (digits.length == 0) return 0;
  if (digits.length <= 15 && llabs(exponent) < (int64_t)COUNT_OF(powers)) {
    // Both operands are exact, so there is one rounding.
    double whole = 0;
    for (size_t index = 0; index < digits.length; index++) whole = whole * 10 + (digits.bytes[index] - '0');
    return exponent < 0 ? whole / powers[-exponent] : whole * powers[exponent];
  }
  char spelling[DECISIVE_DIGITS + 32];
  size_t kept = MIN(digits.length, (size_t)DECISIVE_DIGITS);
  exponent += (int64_t)(digits.length - kept) - 1;
  (void)snprintf(spelling, sizeof spelling, "%.*s%de%lld", (int)kept, digits.bytes, kept < digits.length,
                 (long long)exponent);
  return strtod(spelling, NULL);
}

bool narrow_double(uint64_t double_bits, TypeKind kind, uint64_t *bits) {
  *bits = double_bits;
  if (kind == TYPE_DOUBLE) return true;
  int exponent_bits = kind == TYPE_HALF ? 5 : 8;
  int fraction_bits = (kind == TYPE_FLOAT ? 31 : 15) - exponent_bits;
  int special = (1 << exponent_bits) - 1, dropped = FRACTION_BITS - fraction_bits;
  int exponent = (int)(double_bits >> FRACTION_BITS) & SPECIAL_EXPONENT;
  uint64_t fraction = double_bits & (uint64_t)low_bits(FRACTION_BITS);
  if (exponent == SPECIAL_EXPONENT) {
    exponent = special;
  } else if (exponent || fraction) {
    exponent += special / 2 - EXPONENT_BIAS;
    if (exponent >= special || exponent <= -fraction_bits) return false;
    if (exponent <= 0) {
      fraction |= (uint64_t)1 << FRACTION_BITS;
      dropped += 1 - exponent;
      exponent = 0;
    }
  }
  *bits = ((double_bits >> 63 << exponent_bits | (uint64_t)exponent) << fraction_bits) | fraction >> dropped;
  return !(fraction & low_bits((uint32_t)dropped));
}

uint64_t widen_float(uint32_t bits) {
  uint64_t sign = (uint64_t)(bits >> 31) << 63, fraction = bits & 0x7fffff;
  int exponent = (int)(bits >> 23 & 0xff);
  if (exponent == 0xff) return sign | (uint64_t)SPECIAL_EXPONENT << FRACTION_BITS | fraction << 29;
  if (exponent == 0) {
    if (!fraction) return sign;
    int shift = 24 - (int)bit_length(fraction);
    fraction = fraction << shift & 0x7fffff;
    exponent = 1 - shift;
  }
  return sign | (uint64_t)(exponent - 127 + EXPONENT_BIAS) << FRACTION_BITS | fraction << 29;
}

// 0 if six digits are not enough.
static size_t spell_decimal(char *out, double magnitude) {
  char printed[48] = "0.00000e+00", digits[6] = {0};
  if (magnitude != 0) (void)snprintf(printed, sizeof printed, "%.5e", magnitude);
  const char *mark = strrchr(printed, 'e');
  digits[0] = printed[0];
  memcpy(digits + 1, mark - 5, 5);
  if (decimal_value((Text){digits, 6}, strtol(mark + 1, NULL, 10) - 5) != magnitude) return 0;
  size_t exponent_length = strlen(mark);
  out[0] = digits[0];
  out[1] = '.';
  memcpy(out + 2, digits + 1, 5);
  out[7] = '0';
  memcpy(out + 8, mark, exponent_length + 1);
  return 8 + exponent_length;
}

size_t spell_double(char out[MAX_DOUBLE_SPELLING], uint64_t bits) {
  uint64_t magnitude_bits = bits << 1 >> 1;
  if (magnitude_bits >> FRACTION_BITS != SPECIAL_EXPONENT) {
    double magnitude;
    memcpy(&magnitude, &magnitude_bits, sizeof magnitude);
    size_t sign_length = bits >> 63;
    out[0] = '-';
    size_t length = spell_decimal(out + sign_length, magnitude);
    if (length) return sign_length + length;
  }
  return (size_t)snprintf(out, MAX_DOUBLE_SPELLING, "0x%llX", (unsigned long long)bits);
}
