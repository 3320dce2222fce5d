// The arithmetic of constant expressions: the IR's evaluator, made total where that gives poison or traps.
#include "ir/eval.h"
#include "ir/module.h"
#include "transform/combine/rules/match.h"

static Evaluated known(uint128 bits) { return (Evaluated){bits, OUTCOME_VALUE}; }
static Evaluated unknown(void) { return (Evaluated){0, OUTCOME_UNKNOWN}; }

static Evaluated divide(Opcode opcode, uint32_t width, uint128 a, uint128 b) {
  Evaluated result = eval_int_binary(opcode, 0, width, a, b);
  if (result.outcome == OUTCOME_VALUE) return result;
  if (b != 0) return known(opcode == OP_SDIV ? a : 0); // The least number by -1.
  if (opcode == OP_UREM || opcode == OP_SREM) return known(a);
  return known(opcode == OP_SDIV && (a & sign_bit(width)) ? 1 : low_bits(width));
}

static Evaluated on_integers(TermOp op, const Type *result, const Type *type, uint128 a, uint128 b) {
  static const Opcode overflowing[] = {OP_ADD, OP_SUB, OP_MUL};
  uint32_t width = type_width(type);
  switch (op) {
  case TERM_ADD: return known(a + b);
  case TERM_SUB: return known(a - b);
  case TERM_MUL: return known(a * b);
  case TERM_UDIV: return divide(OP_UDIV, width, a, b);
  case TERM_SDIV: return divide(OP_SDIV, width, a, b);
  case TERM_UREM: return divide(OP_UREM, width, a, b);
  case TERM_SREM: return divide(OP_SREM, width, a, b);
  case TERM_SHL: return known(b < width ? a << b : 0);
  case TERM_LSHR: return known(b < width ? a >> b : 0);
  case TERM_ASHR: return known((uint128)(sign_extend(a, width) >> MIN(b, width - 1)));
  case TERM_BIT_AND: return known(a & b);
  case TERM_BIT_OR: return known(a | b);
  case TERM_BIT_XOR: return known(a ^ b);
  case TERM_CTPOP: return known(count_ones(a));
  case TERM_CTLZ: return known(leading_zeros(a, width));
  case TERM_CTTZ: return known(trailing_zeros(a, width));
  case TERM_BITREVERSE: return eval_intrinsic(INTRINSIC_BITREVERSE, 0, type, type, (uint128[3]){a});
  case TERM_BSWAP: return width % 16 ? unknown() : eval_intrinsic(INTRINSIC_BSWAP, 0, type, type, (uint128[3]){a});
  case TERM_ZEXT: return known(a);
  case TERM_SEXT: return known((uint128)sign_extend(a, width));
  case TERM_SITOFP:
  case TERM_UITOFP:
    return type_is_float(result) ? eval_cast(op == TERM_SITOFP ? OP_SITOFP : OP_UITOFP, 0, type, result, a) : unknown();
  default: {
    uint32_t number = op - TERM_SADD_OVERFLOWS;
    return known(eval_overflows(overflowing[number / 2], number % 2 == 0, width, a, b));
  }
  }
}

// Through a double, so that types without arithmetic of their own convert and compare wherever that is exact.
static Evaluated as_double(const Type *type, uint128 bits) {
  double number;
  uint128 wide;
  bool is_exact =
      float_to_double(type, bits, &number) && float_from_double(type_simple(type->module, TYPE_DOUBLE), number, &wide);
  return is_exact ? known(wide) : unknown();
}

static Evaluated convert_float(const Type *result, const Type *type, uint128 bits) {
  if (!type_is_float(result)) return unknown();
  if (type->kind == TYPE_DOUBLE && result->kind == TYPE_FLOAT) return eval_cast(OP_FPTRUNC, 0, type, result, bits);
  double number;
  return float_to_double(type, bits, &number) && float_from_double(result, number, &bits) ? known(bits) : unknown();
}

static Evaluated on_floats(TermOp op, const Type *result, const Type *type, uint128 a, uint128 b) {
  static const Opcode opcodes[] = {OP_FADD, OP_FSUB, OP_FMUL, OP_FDIV};
  switch (op) {
  case TERM_FNEG: return known(a ^ sign_bit(type_width(type)));
  case TERM_FABS: return known(a & ~sign_bit(type_width(type)));
  case TERM_FPCAST: return convert_float(result, type, a);
  case TERM_FPTOSI:
  case TERM_FPTOUI: {
    Intrinsic intrinsic = op == TERM_FPTOSI ? INTRINSIC_FPTOSI_SAT : INTRINSIC_FPTOUI_SAT;
    return type_is_int(result) ? eval_intrinsic(intrinsic, 0, result, type, (uint128[3]){a}) : unknown();
  }
  case TERM_FLOAT_CLASS: return float_class(type, a) == CLASS_ANY ? unknown() : known(float_class(type, a));
  default: return eval_arithmetic(opcodes[op - TERM_FADD], FCMP_FALSE, 0, type, a, b);
  }
}

Evaluated compute_term(TermOp op, const Type *result, const Type *type, uint128 a, uint128 b) {
  if (op < TERM_FADD) return type_is_int(type) ? on_integers(op, result, type, a, b) : unknown();
  return type_is_float(type) && type->kind != TYPE_PPC_FP128 ? on_floats(op, result, type, a, b) : unknown();
}

Evaluated compute_comparison(Predicate predicate, const Type *type, uint128 a, uint128 b) {
  if (predicate_is_int(predicate) != type_is_int(type)) return unknown();
  if (type_is_int(type)) return known(eval_icmp(predicate, type_width(type), a, b));
  Evaluated left = as_double(type, a), right = as_double(type, b);
  if (left.outcome != OUTCOME_VALUE || right.outcome != OUTCOME_VALUE) return unknown();
  return eval_arithmetic(OP_FCMP, predicate, 0, type_simple(type->module, TYPE_DOUBLE), left.bits, right.bits);
}
