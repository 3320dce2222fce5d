// Floating-point arithmetic, in the host's doubles. A double has over twice the precision of a float or a half, so
// rounding the result of one basic operation a second time gives what rounding once would. Declared in eval.h.
#include <math.h>

#include "ir/eval_private.h"

static bool is_narrow_enough(const Type *type) { return type->kind <= TYPE_DOUBLE; }

bool float_breaks_flags(Flags flags, const Type *type, uint128 bits) {
  unsigned excluded = (flags & FLAG_NNAN ? CLASS_NAN : 0) | (flags & FLAG_NINF ? CLASS_INFINITY : 0);
  return excluded && !(float_class(type, bits) & ~excluded);
}

// Reads `count` operands. The outcome is OUTCOME_VALUE if they are all usable.
static Outcome read_operands(Flags flags, const Type *type, const uint128 *bits, uint32_t count, double *numbers) {
  for (uint32_t i = 0; i < count; i++)
    if (!float_to_double(type, bits[i], &numbers[i])) return OUTCOME_UNKNOWN;
  for (uint32_t i = 0; i < count; i++)
    if (float_breaks_flags(flags, type, bits[i])) return OUTCOME_POISON;
  return OUTCOME_VALUE;
}

// Hosts differ in the NaN that they make, so take the first operand's, quieted, or else the positive one.
static Evaluated rounded(Flags flags, const Type *type, double number, const double *operands, uint32_t count) {
  if (isnan(number)) {
    number = NAN;
    for (uint32_t i = count; i-- > 0;)
      if (isnan(operands[i])) number = operands[i] + 0.0;
  }
  uint128 bits;
  if (!float_round_from_double(type, number, &bits)) return outcome(OUTCOME_UNKNOWN);
  return float_breaks_flags(flags, type, bits) ? outcome(OUTCOME_POISON) : defined(bits);
}

// fneg, fabs and copysign touch only the sign, of a NaN too.
static Evaluated with_sign(Flags flags, const Type *type, uint128 bits, uint128 sign_source) {
  if (type->kind == TYPE_PPC_FP128) return outcome(OUTCOME_UNKNOWN);
  if (float_breaks_flags(flags, type, bits)) return outcome(OUTCOME_POISON);
  uint128 sign = sign_bit(type_width(type));
  return defined((bits & ~sign) | (sign_source & sign));
}

static bool compare(Predicate predicate, double a, double b) {
  return predicate & (isunordered(a, b) ? FCMP_UNO : a == b ? FCMP_OEQ : a > b ? FCMP_OGT : FCMP_OLT);
}

Evaluated eval_float_arithmetic(Opcode opcode, Predicate predicate, Flags flags, const Type *type, uint128 a,
                                uint128 b) {
  if (opcode == OP_FNEG) return with_sign(flags, type, a, ~a);
  double x[2];
  Outcome read = read_operands(flags, type, (uint128[]){a, b}, 2, x);
  if (read != OUTCOME_VALUE) return outcome(read);
  if (opcode == OP_FCMP) return defined(compare(predicate, x[0], x[1]));
  if (!is_narrow_enough(type)) return outcome(OUTCOME_UNKNOWN);
  double result = opcode == OP_FADD   ? x[0] + x[1]
                  : opcode == OP_FSUB ? x[0] - x[1]
                  : opcode == OP_FMUL ? x[0] * x[1]
                  : opcode == OP_FDIV ? x[0] / x[1]
                                      : fmod(x[0], x[1]);
  return rounded(flags, type, result, x, 2);
}

static Evaluated int_to_float(bool is_signed, const Type *from, const Type *to, uint128 bits) {
  bool is_negative = is_signed && (bits & sign_bit(type_width(from)));
  uint128 magnitude = is_negative ? -(uint128)sign_extend(bits, type_width(from)) : bits;
  bool fits_double = bit_length(magnitude) <= 53 + trailing_zeros(magnitude, 128);
  if (!fits_double && !float_is_evaluable(to)) return outcome(OUTCOME_UNKNOWN);
  double number = to->kind == TYPE_FLOAT ? (double)(float)magnitude : (double)magnitude;
  return rounded(0, to, is_negative ? -number : number, NULL, 0);
}

static Evaluated float_to_int(bool is_signed, bool saturates, uint32_t width, double number) {
  if (width > MAX_FOLDED_WIDTH) return outcome(OUTCOME_UNKNOWN);
  number = trunc(number);
  double limit = ldexp(1, (int)width - is_signed), lowest = is_signed ? -limit : 0;
  if (number >= lowest && number < limit)
    return defined((number < 0 ? -(uint128)-number : (uint128)number) & low_bits(width));
  if (!saturates) return outcome(OUTCOME_POISON);
  if (isnan(number)) return defined(0);
  return defined(number > 0 ? low_bits(width - is_signed) : is_signed ? sign_bit(width) : 0);
}

Evaluated eval_float_cast(Opcode opcode, Flags flags, const Type *from, const Type *to, uint128 bits) {
  if (opcode == OP_UITOFP || opcode == OP_SITOFP) return int_to_float(opcode == OP_SITOFP, from, to, bits);
  double number;
  Outcome read = read_operands(flags, from, &bits, 1, &number);
  if (read != OUTCOME_VALUE) return outcome(read);
  if (type_is_int(to)) return float_to_int(opcode == OP_FPTOSI, false, type_width(to), number);
  return rounded(flags, to, number, &number, 1);
}

// Orders -0 below +0. One NaN gives the other operand unless `propagates`.
static double extremum(bool is_maximum, bool propagates, double a, double b) {
  if (isnan(a) || isnan(b)) return propagates ? NAN : isnan(a) ? b : a;
  bool is_less = a < b || (a == b && signbit(a));
  return is_less == is_maximum ? b : a;
}

// By repeated squaring in the type's own precision, as compilers' run-time libraries do.
static double integer_power(const Type *type, double base, int32_t exponent) {
  double result = 1;
  for (uint32_t left = exponent < 0 ? -(uint32_t)exponent : (uint32_t)exponent; left; left >>= 1) {
    if (left & 1) result = type->kind == TYPE_FLOAT ? (float)(result * base) : result * base;
    base = type->kind == TYPE_FLOAT ? (float)(base * base) : base * base;
  }
  return exponent < 0 ? 1 / result : result;
}

static double (*unary_function(Intrinsic intrinsic))(double) {
  switch (intrinsic) {
  case INTRINSIC_SQRT: return sqrt;
  case INTRINSIC_FLOOR: return floor;
  case INTRINSIC_CEIL: return ceil;
  case INTRINSIC_TRUNC: return trunc;
  case INTRINSIC_RINT:
  case INTRINSIC_NEARBYINT:
  case INTRINSIC_ROUNDEVEN: return nearbyint;
  case INTRINSIC_ROUND: return round;
  case INTRINSIC_EXP: return exp;
  case INTRINSIC_EXP2: return exp2;
  case INTRINSIC_EXP10: return exp10;
  case INTRINSIC_LOG: return log;
  case INTRINSIC_LOG2: return log2;
  case INTRINSIC_LOG10: return log10;
  case INTRINSIC_SIN: return sin;
  case INTRINSIC_COS: return cos;
  default: return NULL;
  }
}

static uint32_t float_argument_count(Intrinsic intrinsic) {
  return (uint32_t)strspn(intrinsic_table[intrinsic].signature + 2, "0");
}

static bool has_signaling_nan(const Type *type, const uint128 *arguments) {
  return float_class(type, arguments[0]) == CLASS_SIGNALING_NAN ||
         float_class(type, arguments[1]) == CLASS_SIGNALING_NAN;
}

// fmuladd may be fused or not. Unfused is what a target without the instruction computes at run time.
static Evaluated multiply_add(Flags flags, const Type *type, const uint128 *arguments) {
  Evaluated product = eval_float_arithmetic(OP_FMUL, 0, 0, type, arguments[0], arguments[1]);
  return product.outcome ? product : eval_float_arithmetic(OP_FADD, 0, flags, type, product.bits, arguments[2]);
}

static Evaluated compute(Intrinsic intrinsic, Flags flags, const Type *type, const uint128 *arguments,
                         const double *x) {
  uint32_t count = float_argument_count(intrinsic);
  double result;
  switch (intrinsic) {
  case INTRINSIC_FMULADD: return multiply_add(flags, type, arguments);
  case INTRINSIC_FMA:
    if (!float_is_evaluable(type)) return outcome(OUTCOME_UNKNOWN);
    result = type->kind == TYPE_FLOAT ? fmaf((float)x[0], (float)x[1], (float)x[2]) : fma(x[0], x[1], x[2]);
    break;
  case INTRINSIC_MINNUM:
  case INTRINSIC_MAXNUM:
    result = extremum(intrinsic == INTRINSIC_MAXNUM, has_signaling_nan(type, arguments), x[0], x[1]);
    break;
  case INTRINSIC_MINIMUM:
  case INTRINSIC_MAXIMUM: result = extremum(intrinsic == INTRINSIC_MAXIMUM, true, x[0], x[1]); break;
  case INTRINSIC_MINIMUMNUM:
  case INTRINSIC_MAXIMUMNUM: result = extremum(intrinsic == INTRINSIC_MAXIMUMNUM, false, x[0], x[1]); break;
  case INTRINSIC_POW: result = pow(x[0], x[1]); break;
  case INTRINSIC_CANONICALIZE: result = x[0]; break;
  case INTRINSIC_POWI: result = integer_power(type, x[0], (int32_t)arguments[1]); break;
  case INTRINSIC_LDEXP: result = ldexp(x[0], (int32_t)arguments[1]); break;
  default:
    if (!unary_function(intrinsic)) return outcome(OUTCOME_UNKNOWN);
    result = unary_function(intrinsic)(x[0]);
  }
  return rounded(flags, type, result, x, count);
}

Evaluated eval_float_intrinsic(Intrinsic intrinsic, Flags flags, const Type *result, const Type *type,
                               const uint128 *arguments) {
  if (intrinsic == INTRINSIC_FABS) return with_sign(flags, type, arguments[0], 0);
  if (intrinsic == INTRINSIC_COPYSIGN)
    return float_breaks_flags(flags, type, arguments[1]) ? outcome(OUTCOME_POISON)
                                                         : with_sign(flags, type, arguments[0], arguments[1]);
  if (intrinsic == INTRINSIC_IS_FPCLASS) {
    unsigned class = float_class(type, arguments[0]);
    return class == CLASS_ANY ? outcome(OUTCOME_UNKNOWN) : defined((class & arguments[1]) != 0);
  }
  double x[3] = {0};
  Outcome read = read_operands(flags, type, arguments, MAX(float_argument_count(intrinsic), 1U), x);
  if (read != OUTCOME_VALUE) return outcome(read);
  if (type_is_int(result)) return float_to_int(intrinsic == INTRINSIC_FPTOSI_SAT, true, type_width(result), x[0]);
  return is_narrow_enough(type) ? compute(intrinsic, flags, type, arguments, x) : outcome(OUTCOME_UNKNOWN);
}
