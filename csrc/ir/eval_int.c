// Integer arithmetic and integer intrinsics. Declared in eval.h.
#include "ir/eval_private.h"

static bool fits_signed(int128 number, uint32_t width) { return sign_extend((uint128)number, width) == number; }

static bool overflows_signed(Opcode opcode, uint32_t width, int128 a, int128 b) {
  int128 result;
  bool overflowed = opcode == OP_ADD   ? __builtin_add_overflow(a, b, &result)
                    : opcode == OP_SUB ? __builtin_sub_overflow(a, b, &result)
                                       : __builtin_mul_overflow(a, b, &result);
  return overflowed || !fits_signed(result, width);
}

bool eval_overflows(Opcode opcode, bool is_signed, uint32_t width, uint128 a, uint128 b) {
  if (opcode == OP_SHL) {
    uint128 shifted = (a << b) & low_bits(width);
    return is_signed ? sign_extend(shifted, width) >> b != sign_extend(a, width) : shifted >> b != a;
  }
  if (is_signed) return overflows_signed(opcode, width, sign_extend(a, width), sign_extend(b, width));
  if (opcode == OP_SUB) return a < b;
  uint128 result;
  bool overflowed = opcode == OP_ADD ? __builtin_add_overflow(a, b, &result) : __builtin_mul_overflow(a, b, &result);
  return overflowed || result > low_bits(width);
}

static Evaluated divide(Opcode opcode, Flags flags, uint32_t width, uint128 a, uint128 b) {
  bool is_signed = opcode == OP_SDIV || opcode == OP_SREM;
  if (b == 0 || (is_signed && a == sign_bit(width) && b == low_bits(width))) return outcome(OUTCOME_UNDEFINED);
  uint128 quotient = is_signed ? (uint128)(sign_extend(a, width) / sign_extend(b, width)) : a / b;
  uint128 remainder = (a - quotient * b) & low_bits(width);
  if (opcode == OP_UREM || opcode == OP_SREM) return defined(remainder);
  return (flags & FLAG_EXACT) && remainder ? outcome(OUTCOME_POISON) : defined(quotient & low_bits(width));
}

static bool breaks_wrap_flags(Opcode opcode, Flags flags, uint32_t width, uint128 a, uint128 b) {
  return ((flags & FLAG_NUW) && eval_overflows(opcode, false, width, a, b)) ||
         ((flags & FLAG_NSW) && eval_overflows(opcode, true, width, a, b));
}

Evaluated eval_int_binary(Opcode opcode, Flags flags, uint32_t width, uint128 a, uint128 b) {
  if (opcode_is(opcode, IS_DIVISION)) return divide(opcode, flags, width, a, b);
  if (opcode_is(opcode, IS_SHIFT) && b >= width) return outcome(OUTCOME_POISON);
  flags &= opcode_table[opcode].flags;
  if (flags && (breaks_wrap_flags(opcode, flags, width, a, b) || ((flags & FLAG_DISJOINT) && (a & b)) ||
                ((flags & FLAG_EXACT) && (a & low_bits((uint32_t)b)))))
    return outcome(OUTCOME_POISON);
  uint128 mask = low_bits(width);
  switch (opcode) {
  case OP_ADD: return defined((a + b) & mask);
  case OP_SUB: return defined((a - b) & mask);
  case OP_MUL: return defined((a * b) & mask);
  case OP_SHL: return defined((a << b) & mask);
  case OP_LSHR: return defined(a >> b);
  case OP_ASHR: return defined((uint128)(sign_extend(a, width) >> b) & mask);
  case OP_AND: return defined(a & b);
  case OP_OR: return defined(a | b);
  case OP_XOR: return defined(a ^ b);
  default: return outcome(OUTCOME_UNKNOWN);
  }
}

bool eval_icmp(Predicate predicate, uint32_t width, uint128 a, uint128 b) {
  if (predicate_is_signed(predicate)) {
    a ^= sign_bit(width);
    b ^= sign_bit(width);
  }
  switch (predicate) {
  case ICMP_EQ: return a == b;
  case ICMP_NE: return a != b;
  case ICMP_UGT:
  case ICMP_SGT: return a > b;
  case ICMP_UGE:
  case ICMP_SGE: return a >= b;
  case ICMP_ULT:
  case ICMP_SLT: return a < b;
  default: return a <= b;
  }
}

Opcode intrinsic_overflow_opcode(Intrinsic intrinsic, bool *is_signed) {
  *is_signed = intrinsic_table[intrinsic].name[0] == 's';
  switch (intrinsic) {
  case INTRINSIC_SADD_SAT:
  case INTRINSIC_UADD_SAT:
  case INTRINSIC_SADD_OVERFLOW:
  case INTRINSIC_UADD_OVERFLOW: return OP_ADD;
  case INTRINSIC_SSUB_SAT:
  case INTRINSIC_USUB_SAT:
  case INTRINSIC_SSUB_OVERFLOW:
  case INTRINSIC_USUB_OVERFLOW: return OP_SUB;
  case INTRINSIC_SMUL_OVERFLOW:
  case INTRINSIC_UMUL_OVERFLOW: return OP_MUL;
  default: return OP_NONE;
  }
}

static Evaluated saturate(Opcode opcode, bool is_signed, uint32_t width, uint128 a, uint128 b) {
  Evaluated wrapped = eval_int_binary(opcode, 0, width, a, b);
  if (wrapped.outcome != OUTCOME_VALUE || !eval_overflows(opcode, is_signed, width, a, b)) return wrapped;
  if (is_signed) return defined(a & sign_bit(width) ? sign_bit(width) : sign_bit(width) - 1);
  return defined(opcode == OP_SUB ? 0 : low_bits(width));
}

static uint128 reverse_groups(uint128 bits, uint32_t width, uint32_t group) {
  uint128 reversed = 0;
  for (uint32_t at = 0; at < width; at += group) reversed = reversed << group | (bits >> at & low_bits(group));
  return reversed;
}

static uint128 funnel_shift(bool is_left, uint32_t width, const uint128 *arguments) {
  uint32_t amount = (uint32_t)(arguments[2] % width);
  if (amount == 0) return arguments[is_left ? 0 : 1];
  uint32_t left = is_left ? amount : width - amount;
  return (arguments[0] << left | arguments[1] >> (width - left)) & low_bits(width);
}

static Evaluated choose(Predicate predicate, uint32_t width, const uint128 *arguments) {
  return defined(arguments[eval_icmp(predicate, width, arguments[0], arguments[1]) ? 0 : 1]);
}

static Evaluated three_way(Predicate less, const Type *result, uint32_t width, const uint128 *arguments) {
  if (type_width(result) > MAX_FOLDED_WIDTH) return outcome(OUTCOME_UNKNOWN);
  return defined(eval_icmp(less, width, arguments[0], arguments[1]) ? low_bits(type_width(result))
                                                                    : arguments[0] != arguments[1]);
}

static Evaluated unless_poison(bool is_poison, uint128 bits) {
  return is_poison ? outcome(OUTCOME_POISON) : defined(bits);
}

Evaluated eval_int_intrinsic(Intrinsic intrinsic, const Type *result, uint32_t width, const uint128 *arguments) {
  uint128 a = arguments[0];
  bool is_signed;
  Opcode inner = intrinsic_overflow_opcode(intrinsic, &is_signed);
  if (intrinsic >= INTRINSIC_SADD_OVERFLOW && inner) return eval_int_binary(inner, 0, width, a, arguments[1]);
  if (inner) return saturate(inner, is_signed, width, a, arguments[1]);
  switch (intrinsic) {
  case INTRINSIC_ABS:
    return unless_poison(arguments[1] && a == sign_bit(width), a & sign_bit(width) ? -a & low_bits(width) : a);
  case INTRINSIC_SMAX: return choose(ICMP_SGT, width, arguments);
  case INTRINSIC_SMIN: return choose(ICMP_SLT, width, arguments);
  case INTRINSIC_UMAX: return choose(ICMP_UGT, width, arguments);
  case INTRINSIC_UMIN: return choose(ICMP_ULT, width, arguments);
  case INTRINSIC_SCMP: return three_way(ICMP_SLT, result, width, arguments);
  case INTRINSIC_UCMP: return three_way(ICMP_ULT, result, width, arguments);
  case INTRINSIC_BSWAP: return defined(reverse_groups(a, width, 8));
  case INTRINSIC_BITREVERSE: return defined(reverse_groups(a, width, 1));
  case INTRINSIC_CTPOP: return defined(count_ones(a));
  case INTRINSIC_CTLZ: return unless_poison(arguments[1] && !a, leading_zeros(a, width));
  case INTRINSIC_CTTZ: return unless_poison(arguments[1] && !a, trailing_zeros(a, width));
  case INTRINSIC_FSHL:
  case INTRINSIC_FSHR: return defined(funnel_shift(intrinsic == INTRINSIC_FSHL, width, arguments));
  case INTRINSIC_SSHL_SAT:
  case INTRINSIC_USHL_SAT: return saturate(OP_SHL, is_signed, width, a, arguments[1]);
  default: return outcome(OUTCOME_UNKNOWN);
  }
}

Evaluated eval_reduction_step(Intrinsic intrinsic, const Type *type, uint128 a, uint128 b) {
  uint32_t width = type_width(type);
  uint128 pair[] = {a, b};
  if (width > MAX_FOLDED_WIDTH) return outcome(OUTCOME_UNKNOWN);
  switch (intrinsic) {
  case INTRINSIC_REDUCE_ADD: return eval_int_binary(OP_ADD, 0, width, a, b);
  case INTRINSIC_REDUCE_MUL: return eval_int_binary(OP_MUL, 0, width, a, b);
  case INTRINSIC_REDUCE_AND: return defined(a & b);
  case INTRINSIC_REDUCE_OR: return defined(a | b);
  case INTRINSIC_REDUCE_XOR: return defined(a ^ b);
  case INTRINSIC_REDUCE_SMAX: return choose(ICMP_SGT, width, pair);
  case INTRINSIC_REDUCE_SMIN: return choose(ICMP_SLT, width, pair);
  case INTRINSIC_REDUCE_UMAX: return choose(ICMP_UGT, width, pair);
  case INTRINSIC_REDUCE_UMIN: return choose(ICMP_ULT, width, pair);
  default: return outcome(OUTCOME_UNKNOWN);
  }
}
