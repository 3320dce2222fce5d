// Floats as IR spells them: those of up to 64 bits by way of a double. Nothing here depends on the C locale.
#pragma once

#include "ir/type.h"

// The double nearest to `digits` times ten to the `exponent`.
double decimal_value(Text digits, int64_t exponent);

// The same value as a half, bfloat, float or double, if that is exact. A NaN keeps its payload.
bool narrow_double(uint64_t double_bits, TypeKind kind, uint64_t *bits);
uint64_t widen_float(uint32_t bits);

enum { MAX_DOUBLE_SPELLING = 24 };

// Six decimal digits if those read back exactly, and otherwise hexadecimal. Returns the length.
size_t spell_double(char out[MAX_DOUBLE_SPELLING], uint64_t bits);
