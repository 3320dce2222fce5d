// Arithmetic on wrapping ranges, which knows nothing of the IR.
#include "analysis/interval.h"

#include "analysis/bit_transfer.h"
#include "ir/eval.h"

// Exchanges signed and unsigned order.
static Range rebased(Range range) { return range_shifted(range, sign_bit(range.width)); }

int128 range_signed_min(Range range) {
  return sign_extend(range_unsigned_min(rebased(range)) ^ sign_bit(range.width), range.width);
}

int128 range_signed_max(Range range) {
  return sign_extend(range_unsigned_max(rebased(range)) ^ sign_bit(range.width), range.width);
}

static Range between(uint128 low, uint128 high, uint32_t width) {
  return (Range){low & low_bits(width), high & low_bits(width), width};
}

bool range_includes(Range outer, Range inner) {
  Range moved = range_shifted(inner, -outer.low);
  return range_is_full(outer) || (moved.low <= moved.high && moved.high <= range_span(outer));
}

bool ranges_are_disjoint(Range a, Range b) { return !range_has(a, b.low) && !range_has(b, a.low); }

Range range_complement(Range range) { return between(range.high + 1, range.low - 1, range.width); }

Range range_union(Range a, Range b) {
  Range candidates[] = {a, b, {a.low, b.high, a.width}, {b.low, a.high, a.width}}, best = range_full(a.width);
  for (size_t index = 0; index < COUNT_OF(candidates); index++)
    if (range_span(candidates[index]) < range_span(best) && range_includes(candidates[index], a) &&
        range_includes(candidates[index], b))
      best = candidates[index];
  return best;
}

bool range_exact_union(Range a, Range b, Range *result) {
  *result = range_union(a, b);
  return !ranges_are_disjoint(a, b) || range_has(a, b.high + 1) || range_has(b, a.high + 1);
}

Range range_intersection(Range a, Range b) {
  if (range_includes(b, a) || ranges_are_disjoint(a, b)) return a;
  if (range_includes(a, b)) return b;
  bool b_starts_in_a = range_has(a, b.low);
  if (b_starts_in_a && range_has(b, a.low)) return range_span(b) < range_span(a) ? b : a;
  return b_starts_in_a ? (Range){b.low, a.high, a.width} : (Range){a.low, b.high, a.width};
}

static Predicate as_unsigned(Predicate predicate) { return (Predicate)(predicate - (ICMP_SGT - ICMP_UGT)); }

bool range_allowed_by(Predicate predicate, Range other, Range *allowed) {
  uint32_t width = other.width;
  if (predicate_is_signed(predicate)) {
    bool is_possible = range_allowed_by(as_unsigned(predicate), rebased(other), allowed);
    *allowed = rebased(*allowed);
    return is_possible;
  }
  uint128 least = range_unsigned_min(other), greatest = range_unsigned_max(other), all = low_bits(width);
  switch (predicate) {
  case ICMP_EQ: *allowed = other; return true;
  case ICMP_NE: *allowed = range_span(other) ? range_full(width) : range_complement(other); return true;
  case ICMP_ULT: *allowed = between(0, greatest - 1, width); return greatest > 0;
  case ICMP_ULE: *allowed = between(0, greatest, width); return true;
  case ICMP_UGT: *allowed = between(least + 1, all, width); return least < all;
  default: *allowed = between(least, all, width); return true;
  }
}

Truth range_compare(Predicate predicate, Range a, Range b) {
  if (predicate_is_equality(predicate)) {
    bool are_equal = a.low == a.high && b.low == b.high && a.low == b.low;
    return are_equal || ranges_are_disjoint(a, b) ? truth_of(are_equal == (predicate == ICMP_EQ)) : TRUTH_UNKNOWN;
  }
  if (predicate_is_signed(predicate)) return range_compare(as_unsigned(predicate), rebased(a), rebased(b));
  bool swaps = predicate == ICMP_UGT || predicate == ICMP_ULE,
       asks_less = predicate == ICMP_ULT || predicate == ICMP_UGT;
  const Range *left = swaps ? &b : &a, *right = swaps ? &a : &b;
  if (range_unsigned_max(*left) < range_unsigned_min(*right)) return truth_of(asks_less);
  return range_unsigned_min(*left) >= range_unsigned_max(*right) ? truth_of(!asks_less) : TRUTH_UNKNOWN;
}

Range range_from_known(KnownBits known, bool is_signed) {
  uint128 open_sign = is_signed ? sign_bit(known.width) & ~(known.zero | known.one) : 0;
  return (Range){known.one | open_sign, known_possible(known) & ~open_sign, known.width};
}

KnownBits range_to_known(Range range) {
  uint128 least = range_unsigned_min(range), shared = ~low_bits(bit_length(least ^ range_unsigned_max(range)));
  return (KnownBits){~least & shared & low_bits(range.width), least & shared, range.width};
}

// The least and the greatest member.
typedef struct Ends {
  uint128 at[2];
} Ends;

static inline Ends ends_of(Range range, bool is_signed) {
  uint128 bias = is_signed ? sign_bit(range.width) : 0;
  bool wraps = (range.low ^ bias) > (range.high ^ bias);
  return wraps ? (Ends){{bias, bias ^ low_bits(range.width)}} : (Ends){{range.low, range.high}};
}

// Whether the true result is below (-1), within (0) or above (1) the type's range.
static int overflow_direction(Opcode opcode, bool is_signed, uint32_t width, uint128 a, uint128 b) {
  if (!eval_overflows(opcode, is_signed, width, a, b)) return 0;
  if (!is_signed) return opcode == OP_SUB ? -1 : 1;
  return (opcode == OP_MUL ? a ^ b : a) & sign_bit(width) ? -1 : 1;
}

// The extremes of all four operations are at the corners: bit 0 of one chooses the upper end of `a`, and bit 1 of `b`.
// Gives the set of those that matter, which is two if the result only rises or falls with each operand.
static unsigned extreme_corners(Opcode opcode, bool is_signed) {
  if (opcode == OP_SUB) return 1 << 1 | 1 << 2;
  return opcode == OP_ADD || !is_signed ? 1 << 0 | 1 << 3 : 15;
}

Truth range_overflow(Opcode opcode, bool is_signed, Range a, Range b) {
  if (opcode == OP_SHL) {
    if (range_unsigned_min(b) >= b.width) return TRUTH_UNKNOWN;
    b = (Range){range_unsigned_min(b), MIN(range_unsigned_max(b), b.width - 1), b.width};
  }
  Ends left = ends_of(a, is_signed), right = ends_of(b, is_signed && opcode != OP_SHL);
  int least = 1, greatest = -1;
  for (unsigned corners = extreme_corners(opcode, is_signed); corners; corners &= corners - 1) {
    unsigned corner = trailing_zeros(corners, 4);
    int direction = overflow_direction(opcode, is_signed, a.width, left.at[corner % 2], right.at[corner / 2]);
    least = MIN(least, direction);
    greatest = MAX(greatest, direction);
  }
  return least == greatest ? truth_of(least != 0) : TRUTH_UNKNOWN;
}

// The results of an add, sub, mul or shl, each clamped to the type's range.
static Range saturated(Opcode opcode, bool is_signed, Range a, Range b) {
  uint32_t width = a.width;
  uint128 bias = is_signed ? sign_bit(width) : 0, least = low_bits(width), greatest = 0;
  Ends left = ends_of(a, is_signed), right = ends_of(b, is_signed && opcode != OP_SHL);
  for (unsigned corners = extreme_corners(opcode, is_signed); corners; corners &= corners - 1) {
    unsigned corner = trailing_zeros(corners, 4);
    uint128 x = left.at[corner % 2], y = right.at[corner / 2];
    if (opcode == OP_SHL) y = MIN(y, width - 1);
    int direction = overflow_direction(opcode, is_signed, width, x, y);
    uint128 biased = direction < 0   ? 0
                     : direction > 0 ? low_bits(width)
                                     : eval_int_binary(opcode, 0, width, x, y).bits ^ bias;
    least = MIN(least, biased);
    greatest = MAX(greatest, biased);
  }
  return (Range){least ^ bias, greatest ^ bias, width};
}

static Range wrapping_sum(Range a, Range b) {
  if (range_span(a) >= low_bits(a.width) - range_span(b)) return range_full(a.width);
  return between(a.low + b.low, a.high + b.high, a.width);
}

static Range arithmetic(Opcode opcode, Flags flags, Range a, Range b) {
  Range result = range_full(a.width);
  if (opcode == OP_ADD || opcode == OP_SUB) {
    result = wrapping_sum(a, opcode == OP_ADD ? b : range_negated(b));
  } else if (!range_is_full(a)) {
    if (range_overflow(opcode, false, a, b) == TRUTH_FALSE)
      flags |= FLAG_NUW;
    else if (range_overflow(opcode, true, a, b) == TRUTH_FALSE)
      flags |= FLAG_NSW;
  }
  if (flags & FLAG_NUW) result = range_intersection(result, saturated(opcode, false, a, b));
  return flags & FLAG_NSW ? range_intersection(result, saturated(opcode, true, a, b)) : result;
}

static Range magnitude(Range range) {
  int128 least = range_signed_min(range), greatest = range_signed_max(range);
  if (least >= 0) return range;
  if (greatest < 0) return range_negated(range);
  return between(0, MAX(-(uint128)least, (uint128)greatest), range.width);
}

static Range signed_quotient(Range a, Range b) {
  int128 least = range_signed_min(a), greatest = range_signed_max(a), small = range_signed_min(b),
         large = range_signed_max(b);
  if (small > 0)
    return between((uint128)(least / (least < 0 ? small : large)), (uint128)(greatest / (greatest < 0 ? large : small)),
                   a.width);
  uint128 limit = range_unsigned_max(magnitude(a)), divisor = range_unsigned_min(magnitude(b));
  limit /= divisor ? divisor : 1;
  return limit < sign_bit(a.width) ? between(-limit, limit, a.width) : range_full(a.width);
}

static Range signed_remainder(Range a, Range b) {
  uint128 divisor = range_unsigned_max(magnitude(b));
  if (divisor == 0) return range_full(a.width);
  int128 limit = (int128)(divisor - 1), least = range_signed_min(a), greatest = range_signed_max(a);
  return between((uint128)(least < 0 ? MAX(least, -limit) : 0), (uint128)(greatest > 0 ? MIN(greatest, limit) : 0),
                 a.width);
}

static Range shifted_right(bool is_signed, Range a, Range b) {
  uint32_t width = a.width;
  uint32_t near = (uint32_t)MIN(range_unsigned_min(b), width - 1),
           far = (uint32_t)MIN(range_unsigned_max(b), width - 1);
  if (!is_signed) return between(range_unsigned_min(a) >> far, range_unsigned_max(a) >> near, width);
  int128 least = range_signed_min(a), greatest = range_signed_max(a);
  return between((uint128)(least >> (least < 0 ? near : far)), (uint128)(greatest >> (greatest < 0 ? far : near)),
                 width);
}

Range range_binary(Opcode opcode, Flags flags, Range a, Range b) {
  uint32_t width = a.width;
  uint128 a_min = range_unsigned_min(a), a_max = range_unsigned_max(a);
  uint128 b_min = range_unsigned_min(b), b_max = range_unsigned_max(b);
  switch (opcode) {
  case OP_UDIV: return b_max ? between(a_min / b_max, a_max / (b_min ? b_min : 1), width) : range_full(width);
  case OP_UREM: return between(0, MIN(a_max, b_max - 1), width);
  case OP_SDIV: return signed_quotient(a, b);
  case OP_SREM: return signed_remainder(a, b);
  case OP_LSHR:
  case OP_ASHR: return shifted_right(opcode == OP_ASHR, a, b);
  case OP_AND:
  case OP_OR:
  case OP_XOR: {
    Range by_bits = range_from_known(known_binary(opcode, 0, range_to_known(a), range_to_known(b)), false);
    if (opcode == OP_AND) by_bits.high = MIN(by_bits.high, MIN(a_max, b_max));
    if (opcode == OP_OR) by_bits.low = MAX(by_bits.low, MAX(a_min, b_min));
    return by_bits;
  }
  default: return arithmetic(opcode, flags, a, b);
  }
}

Range range_resized(Range range, uint32_t width, bool is_signed) {
  if (width < range.width)
    return range_span(range) < low_bits(width) ? between(range.low, range.high, width) : range_full(width);
  if (is_signed) return between((uint128)range_signed_min(range), (uint128)range_signed_max(range), width);
  return (Range){range_unsigned_min(range), range_unsigned_max(range), width};
}

static Range extreme(bool is_maximum, Range a, Range b) {
  uint128 a_min = range_unsigned_min(a), a_max = range_unsigned_max(a);
  uint128 b_min = range_unsigned_min(b), b_max = range_unsigned_max(b);
  return is_maximum ? (Range){MAX(a_min, b_min), MAX(a_max, b_max), a.width}
                    : (Range){MIN(a_min, b_min), MIN(a_max, b_max), a.width};
}

Range range_binary_intrinsic(Intrinsic intrinsic, Range a, Range b) {
  if (intrinsic == INTRINSIC_UMAX || intrinsic == INTRINSIC_UMIN) return extreme(intrinsic == INTRINSIC_UMAX, a, b);
  if (intrinsic == INTRINSIC_SMAX || intrinsic == INTRINSIC_SMIN)
    return rebased(extreme(intrinsic == INTRINSIC_SMAX, rebased(a), rebased(b)));
  bool is_signed;
  Opcode opcode = intrinsic_overflow_opcode(intrinsic, &is_signed);
  return saturated(opcode, is_signed, a, b);
}

Range range_unary_intrinsic(Intrinsic intrinsic, Range a, bool is_strict) {
  uint32_t width = a.width;
  uint128 least = range_unsigned_min(a), greatest = range_unsigned_max(a);
  bool has_zero = least == 0 && (!is_strict || greatest == 0);
  switch (intrinsic) {
  case INTRINSIC_ABS:
    return is_strict ? range_intersection(magnitude(a), (Range){0, sign_bit(width) - 1, width}) : magnitude(a);
  case INTRINSIC_CTPOP: return (Range){least > 0, bit_length(greatest), width};
  case INTRINSIC_CTLZ:
    return (Range){leading_zeros(greatest, width), has_zero ? width : leading_zeros(least | 1, width), width};
  default: return (Range){0, has_zero ? width : bit_length(greatest) - 1, width};
  }
}
