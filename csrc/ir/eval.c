#include "ir/eval_private.h"

Evaluated eval_arithmetic(Opcode opcode, Predicate predicate, Flags flags, const Type *type, uint128 a, uint128 b) {
  if (type_is_float(type)) return eval_float_arithmetic(opcode, predicate, flags, type, a, b);
  uint32_t width = type_width(type);
  if (width > MAX_FOLDED_WIDTH) return outcome(OUTCOME_UNKNOWN);
  if (opcode != OP_ICMP) return eval_int_binary(opcode, flags, width, a, b);
  if ((flags & FLAG_SAMESIGN) && ((a ^ b) & sign_bit(width))) return outcome(OUTCOME_POISON);
  return defined(eval_icmp(predicate, width, a, b));
}

Evaluated eval_cast(Opcode opcode, Flags flags, const Type *from, const Type *to, uint128 bits) {
  uint32_t from_width = type_width(from), to_width = type_width(to);
  if (from_width > MAX_FOLDED_WIDTH || to_width > MAX_FOLDED_WIDTH) return outcome(OUTCOME_UNKNOWN);
  if (opcode == OP_BITCAST) return defined(bits);
  if ((flags & FLAG_NNEG) && (bits & sign_bit(from_width))) return outcome(OUTCOME_POISON);
  if (type_is_float(from) || type_is_float(to)) return eval_float_cast(opcode, flags, from, to, bits);
  uint128 result = (opcode == OP_SEXT ? (uint128)sign_extend(bits, from_width) : bits) & low_bits(to_width);
  if (((flags & FLAG_NUW) && result != bits) ||
      ((flags & FLAG_NSW) && sign_extend(result, to_width) != sign_extend(bits, from_width)))
    return outcome(OUTCOME_POISON);
  return defined(result);
}

Evaluated eval_intrinsic(Intrinsic intrinsic, Flags flags, const Type *result, const Type *type,
                         const uint128 *arguments) {
  if (type_is_float(type)) return eval_float_intrinsic(intrinsic, flags, result->scalar, type, arguments);
  if (!type_is_int(type) || type->bits > MAX_FOLDED_WIDTH) return outcome(OUTCOME_UNKNOWN);
  return eval_int_intrinsic(intrinsic, result, type_width(type), arguments);
}
