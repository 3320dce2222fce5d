// Transfer functions for known bits. Each is sound for every pair of operands that the inputs allow.
#include "analysis/bit_transfer.h"

#include "ir/eval.h"

static KnownBits inverted(KnownBits known) { return (KnownBits){known.one, known.zero, known.width}; }

static KnownBits at_most(uint128 limit, uint32_t width) {
  return (KnownBits){low_bits(width) & ~low_bits(bit_length(limit)), 0, width};
}

static KnownBits at_least(uint128 limit, uint32_t width) { return inverted(at_most(~limit & low_bits(width), width)); }

static KnownBits with_sign(KnownBits known, bool is_negative) {
  KnownBits sign = {sign_bit(known.width), 0, known.width};
  return known_both(known, is_negative ? inverted(sign) : sign);
}

static KnownBits with_trailing_zeros(KnownBits known, uint32_t count) {
  return known_both(known, (KnownBits){low_bits(MIN(count, known.width)), 0, known.width});
}

static uint128 unknown_bits(KnownBits known) { return known_possible(known) & ~known.one; }

// A bit of the sum is known where both inputs are, and the least and the greatest sum agree on it.
static KnownBits sum(KnownBits a, KnownBits b, bool carry) {
  uint128 least = a.one + b.one + carry, greatest = known_possible(a) + known_possible(b) + carry;
  uint128 known = ~((least ^ greatest) | unknown_bits(a) | unknown_bits(b)) & low_bits(a.width);
  return (KnownBits){~least & known, least & known, a.width};
}

static KnownBits with_sign_of_exact_sum(KnownBits result, KnownBits a, KnownBits b) {
  if (known_non_negative(a) && known_non_negative(b)) return with_sign(result, false);
  return known_negative(a) && known_negative(b) ? with_sign(result, true) : result;
}

static KnownBits add(Flags flags, KnownBits a, KnownBits b) {
  KnownBits result = sum(a, b, false);
  if (flags & FLAG_NUW) result = known_both(result, at_least(a.one + b.one, a.width));
  return flags & FLAG_NSW ? with_sign_of_exact_sum(result, a, b) : result;
}

static KnownBits subtract(Flags flags, KnownBits a, KnownBits b) {
  KnownBits result = sum(a, inverted(b), true);
  if (flags & FLAG_NUW) result = known_both(result, at_most((known_possible(a) - b.one) & low_bits(a.width), a.width));
  return flags & FLAG_NSW ? with_sign_of_exact_sum(result, a, inverted(b)) : result;
}

static KnownBits multiply(Flags flags, KnownBits a, KnownBits b) {
  uint32_t width = a.width;
  // The low bits of a product depend on the low bits alone, and each trailing zero of one factor gains a place.
  uint32_t from_a = trailing_zeros(unknown_bits(a), width) + known_trailing_zeros(b);
  uint32_t from_b = trailing_zeros(unknown_bits(b), width) + known_trailing_zeros(a);
  uint128 exact = low_bits(MIN(MIN(from_a, from_b), width)), product = a.one * b.one;
  KnownBits result = {~product & exact, product & exact, width};
  if (!eval_overflows(OP_MUL, false, width, known_possible(a), known_possible(b)))
    result = known_both(result, at_most(known_possible(a) * known_possible(b), width));
  bool has_equal_signs = ((a.zero & b.zero) | (a.one & b.one)) & sign_bit(width);
  return (flags & FLAG_NSW) && has_equal_signs ? with_sign(result, false) : result;
}

static KnownBits shift_by(Opcode opcode, KnownBits a, uint32_t amount) {
  uint32_t width = a.width;
  uint128 all = low_bits(width);
  if (opcode == OP_SHL) return (KnownBits){(a.zero << amount | low_bits(amount)) & all, a.one << amount & all, width};
  if (opcode == OP_LSHR) return (KnownBits){a.zero >> amount | high_bits(amount, width), a.one >> amount, width};
  return (KnownBits){(uint128)(sign_extend(a.zero, width) >> amount) & all,
                     (uint128)(sign_extend(a.one, width) >> amount) & all, width};
}

static KnownBits shift(Opcode opcode, Flags flags, KnownBits a, KnownBits amount) {
  if (amount.one >= a.width) return known_constant(0, a.width);
  uint32_t first = (uint32_t)amount.one, last = (uint32_t)MIN(known_possible(amount), a.width - 1);
  if (flags & FLAG_EXACT) last = MIN(last, trailing_zeros(a.one, a.width));
  if (flags & FLAG_NUW) last = MIN(last, leading_zeros(a.one, a.width));
  KnownBits result = shift_by(opcode, a, first);
  // With nothing known of the value, a longer shift only adds to what the shortest shows.
  for (uint32_t by = first + 1; by <= last && (a.zero | a.one) && (result.zero | result.one); by++)
    if (!(by & amount.zero) && (by & first) == first) result = known_common(result, shift_by(opcode, a, by));
  if ((flags & FLAG_NSW) && (known_non_negative(a) || known_negative(a))) return with_sign(result, known_negative(a));
  return result;
}

static KnownBits divide(Opcode opcode, Flags flags, KnownBits a, KnownBits b) {
  KnownBits result = known_nothing(a.width);
  if (opcode == OP_UDIV || (known_non_negative(a) && known_non_negative(b)))
    result = at_most(known_possible(a) / (b.one ? b.one : 1), a.width);
  else if (known_negative(a) && known_negative(b))
    result = with_sign(result, false);
  if (!(flags & FLAG_EXACT)) return result;
  uint32_t lost = trailing_zeros(b.one, b.width), had = known_trailing_zeros(a);
  if (a.one & 1) return known_both(result, (KnownBits){0, 1, a.width});
  return had > lost ? with_trailing_zeros(result, had - lost) : result;
}

static KnownBits remainder_of(Opcode opcode, KnownBits a, KnownBits b) {
  uint128 kept = low_bits(known_trailing_zeros(b));
  KnownBits result = {a.zero & kept, a.one & kept, a.width};
  if (opcode == OP_SREM && !known_non_negative(a))
    return known_negative(a) && result.one ? with_sign(result, true) : result;
  uint128 limit = known_possible(a);
  if (opcode == OP_UREM || known_non_negative(b)) limit = MIN(limit, known_possible(b) - 1);
  return known_both(result, at_most(limit, a.width));
}

KnownBits known_binary(Opcode opcode, Flags flags, KnownBits a, KnownBits b) {
  switch (opcode) {
  case OP_AND: return (KnownBits){a.zero | b.zero, a.one & b.one, a.width};
  case OP_OR: return (KnownBits){a.zero & b.zero, a.one | b.one, a.width};
  case OP_XOR: return (KnownBits){(a.zero & b.zero) | (a.one & b.one), (a.zero & b.one) | (a.one & b.zero), a.width};
  case OP_ADD: return add(flags, a, b);
  case OP_SUB: return subtract(flags, a, b);
  case OP_MUL: return multiply(flags, a, b);
  case OP_UDIV:
  case OP_SDIV: return divide(opcode, flags, a, b);
  case OP_UREM:
  case OP_SREM: return remainder_of(opcode, a, b);
  default: return shift(opcode, flags, a, b);
  }
}

KnownBits known_resized(KnownBits known, uint32_t width, bool is_signed) {
  uint128 all = low_bits(width), added = all & ~low_bits(known.width);
  uint128 zeros = !is_signed || known_non_negative(known) ? added : 0;
  uint128 ones = is_signed && known_negative(known) ? added : 0;
  return (KnownBits){(known.zero & all) | zeros, (known.one & all) | ones, width};
}

// The low `width` bits in the opposite order, in groups of `group` bits.
static uint128 bits_reversed(uint128 bits, uint32_t width, uint32_t group) {
  uint128 result = 0;
  for (uint32_t at = 0; at + group <= width; at += group) result = result << group | (bits >> at & low_bits(group));
  return result;
}

static KnownBits count_between(uint32_t least, uint32_t most, uint32_t width) {
  return least >= most ? known_constant(least, width) : at_most(most, width);
}

static KnownBits absolute(KnownBits a, bool is_strict) {
  if (known_non_negative(a)) return a;
  KnownBits negative = with_sign(a, true);
  KnownBits result = subtract(0, known_constant(0, a.width), negative);
  if (!known_negative(a)) result = known_common(result, with_sign(a, false));
  return is_strict || (a.one & ~sign_bit(a.width)) ? with_sign(result, false) : result;
}

KnownBits known_unary_intrinsic(Intrinsic intrinsic, KnownBits a, bool is_strict) {
  uint32_t width = a.width, longest = width - is_strict, group = intrinsic == INTRINSIC_BSWAP ? 8 : 1;
  switch (intrinsic) {
  case INTRINSIC_ABS: return absolute(a, is_strict);
  case INTRINSIC_CTPOP: return count_between(count_ones(a.one), count_ones(known_possible(a)), width);
  case INTRINSIC_CTLZ: return count_between(known_leading_zeros(a), MIN(leading_zeros(a.one, width), longest), width);
  case INTRINSIC_CTTZ: return count_between(known_trailing_zeros(a), MIN(trailing_zeros(a.one, width), longest), width);
  default: return (KnownBits){bits_reversed(a.zero, width, group), bits_reversed(a.one, width, group), width};
  }
}

static KnownBits with_sign_flipped(KnownBits known) {
  return known_binary(OP_XOR, 0, known, known_constant(sign_bit(known.width), known.width));
}

static KnownBits unsigned_minimum(KnownBits a, KnownBits b) {
  if (known_possible(a) <= b.one) return a;
  if (known_possible(b) <= a.one) return b;
  return known_both(known_common(a, b), at_most(MIN(known_possible(a), known_possible(b)), a.width));
}

static KnownBits unsigned_maximum(KnownBits a, KnownBits b) {
  return inverted(unsigned_minimum(inverted(a), inverted(b)));
}

KnownBits known_binary_intrinsic(Intrinsic intrinsic, KnownBits a, KnownBits b) {
  uint32_t width = a.width;
  switch (intrinsic) {
  case INTRINSIC_UMIN: return unsigned_minimum(a, b);
  case INTRINSIC_UMAX: return unsigned_maximum(a, b);
  case INTRINSIC_SMIN: return with_sign_flipped(unsigned_minimum(with_sign_flipped(a), with_sign_flipped(b)));
  case INTRINSIC_SMAX: return with_sign_flipped(unsigned_maximum(with_sign_flipped(a), with_sign_flipped(b)));
  case INTRINSIC_UADD_SAT: return known_common(add(FLAG_NUW, a, b), known_constant(low_bits(width), width));
  case INTRINSIC_USUB_SAT: return known_common(subtract(FLAG_NUW, a, b), known_constant(0, width));
  case INTRINSIC_SADD_SAT: return with_sign_of_exact_sum(known_nothing(width), a, b);
  default: return with_sign_of_exact_sum(known_nothing(width), a, inverted(b));
  }
}

KnownBits known_funnel_shift(KnownBits high, KnownBits low, uint32_t amount) {
  if (amount == 0) return high;
  return known_binary(OP_OR, 0, shift_by(OP_SHL, high, amount), shift_by(OP_LSHR, low, high.width - amount));
}
