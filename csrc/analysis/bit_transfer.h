// The known bits of a result, from those of its operands. A result may be anything where it would be poison.
#pragma once

#include "analysis/known_bits.h"

// Any integer binary operation.
KnownBits known_binary(Opcode opcode, Flags flags, KnownBits a, KnownBits b);
// Truncates or extends.
KnownBits known_resized(KnownBits known, uint32_t width, bool is_signed);
// A bswap, bitreverse, ctpop, ctlz, cttz or abs. `is_strict` is the flag that makes the awkward input poison.
KnownBits known_unary_intrinsic(Intrinsic intrinsic, KnownBits a, bool is_strict);
// A minimum, a maximum or a saturating sum or difference.
KnownBits known_binary_intrinsic(Intrinsic intrinsic, KnownBits a, KnownBits b);
// The high half of `high`:`low` shifted left by less than the width.
KnownBits known_funnel_shift(KnownBits high, KnownBits low, uint32_t amount);

static inline uint128 high_bits(uint32_t count, uint32_t width) { return low_bits(width) & ~low_bits(width - count); }

static inline uint32_t known_equal_top_bits(KnownBits known) {
  uint32_t count = known_negative(known) ? known_leading_ones(known) : known_leading_zeros(known);
  return count ? count : 1;
}
