// Float arithmetic that the rules leave alone: NaN operands, powers, operations that are wider than need be, functions
// that flush subnormals, and the constrained intrinsics of "strictfp" code, which may be simplified only as far as
// their rounding mode and exceptions allow.
#include "analysis/float_class.h"
#include "text/metadata.h"
#include "transform/combine/transforms.h"

typedef enum Flush { FLUSH_NEVER, FLUSH_KEEPING_SIGN, FLUSH_TO_POSITIVE, FLUSH_UNKNOWN } Flush;

// The attribute is "output" or "output,input".
static Flush flush_mode(const Function *function, const Type *type, bool of_inputs) {
  const AttributeSet *set = function->attributes.function;
  const Attribute *found =
      type->kind == TYPE_FLOAT ? attributes_find_named(set, TEXT("\"denormal-fp-math-f32\"")) : NULL;
  if (!found && !(found = attributes_find_named(set, TEXT("\"denormal-fp-math\"")))) return FLUSH_NEVER;
  Text mode = attribute_argument(found);
  const char *comma = memchr(mode.bytes, ',', mode.length);
  if (comma && of_inputs) mode = text_after(mode, (size_t)(comma - mode.bytes) + 1);
  if (text_starts_with(mode, TEXT("ieee"))) return FLUSH_NEVER;
  if (text_starts_with(mode, TEXT("preserve-sign"))) return FLUSH_KEEPING_SIGN;
  return text_starts_with(mode, TEXT("positive-zero")) ? FLUSH_TO_POSITIVE : FLUSH_UNKNOWN;
}

// False if the mode is only known at run time, and matters.
static bool flush(const Function *function, const Type *type, bool is_input, uint128 *bits) {
  Flush mode = float_class(type, *bits) & CLASS_SUBNORMAL ? flush_mode(function, type, is_input) : FLUSH_NEVER;
  if (mode == FLUSH_KEEPING_SIGN || mode == FLUSH_TO_POSITIVE)
    *bits &= mode == FLUSH_KEEPING_SIGN ? sign_bit(type_width(type)) : 0;
  return mode != FLUSH_UNKNOWN;
}

static bool match_float(const Value *value, uint128 *bits) {
  value = strip_splat(value);
  if (value->kind == VALUE_FLOAT) *bits = const_bits(value);
  return value->kind == VALUE_FLOAT && value->type->kind != TYPE_PPC_FP128;
}

static bool match_number(const Value *value, double *number) {
  uint128 bits;
  return match_float(value, &bits) && float_to_double(value->type->scalar, bits, number);
}

static Value *fold_flushing(const Function *function, const Inst *inst, Opcode opcode) {
  const Type *type = operand(inst, 0)->type->scalar;
  uint128 a, b;
  if (!match_float(operand(inst, 0), &a) || !match_float(operand(inst, 1), &b) || !flush(function, type, true, &a) ||
      !flush(function, type, true, &b))
    return NULL;
  Evaluated result = eval_arithmetic(opcode, inst->predicate, 0, type, a, b);
  if (result.outcome != OUTCOME_VALUE) return NULL;
  if (opcode == OP_FCMP) return const_int(inst->type, result.bits);
  return flush(function, type, false, &result.bits) ? const_float_bits(inst->type, result.bits) : NULL;
}

static Value *quiet_nan(const Type *type) {
  uint128 bits;
  return float_from_double(type->scalar, __builtin_nan(""), &bits) ? const_float_bits(type, bits) : NULL;
}

// Arithmetic on a NaN may give the usual quiet NaN, whatever the payload was.
static Value *fold_nan_operand(const Inst *inst, uint32_t count) {
  for (uint32_t index = 0; index < count; index++) {
    const Value *part = operand(inst, index);
    if (is_constant(part) && (part->kind == VALUE_UNDEF || float_is_never(part, CLASS_ANY & ~CLASS_NAN, NULL)))
      return is_poison(part) || (inst->flags & FLAG_NNAN) ? inst->type->poison : quiet_nan(inst->type);
  }
  return NULL;
}

Value *combine_float_constants(Combiner *combiner, Inst *inst) {
  Value *result =
      inst->opcode == OP_FCMP ? NULL : fold_nan_operand(inst, inst->opcode == OP_CALL ? call_argument_count(inst) : 2);
  return result || inst->opcode == OP_CALL ? result : fold_flushing(combiner->function, inst, inst->opcode);
}

Value *combine_canonicalize(Combiner *combiner, Inst *call) {
  Value *source = operand(call, 0);
  const Type *type = call->type->scalar;
  uint128 bits;
  if (source->kind == VALUE_UNDEF) return const_zero(call->type);
  if (as_intrinsic(source, INTRINSIC_CANONICALIZE)) return source;
  if (!match_float(source, &bits) || float_class(type, bits) == CLASS_ANY) return NULL;
  if (float_class(type, bits) & CLASS_NAN) return quiet_nan(call->type);
  return flush(combiner->function, type, true, &bits) && flush(combiner->function, type, false, &bits)
             ? const_float_bits(call->type, bits)
             : NULL;
}

// The value of the narrower type that `value` is an extension of, or NULL.
static Value *unextended(Value *value, const Type *narrow) {
  const Inst *extension = as_op(value, OP_FPEXT);
  if (extension) return operand(extension, 0)->type == narrow ? operand(extension, 0) : NULL;
  uint128 bits;
  double number;
  bool is_exact = match_number(value, &number) && float_from_double(narrow->scalar, number, &bits);
  return is_exact ? const_float_bits(narrow, bits) : NULL;
}

// A type with over twice the precision and range of another rounds a basic operation so finely that rounding the
// result again gives what the narrower type would have computed.
Value *combine_narrowed_arithmetic(Combiner *combiner, Inst *cast) {
  const Inst *wide = as_inst(operand(cast, 0));
  Variant variant;
  if (!wide || !has_one_use(&wide->value) || !floats_are_plain(combiner)) return NULL;
  TypeKind from = wide->type->scalar->kind, to = cast->type->scalar->kind;
  bool is_basic = (wide->opcode >= OP_FADD && wide->opcode <= OP_FDIV) || as_intrinsic(&wide->value, INTRINSIC_SQRT);
  bool is_fine_enough = (from == TYPE_FLOAT || from == TYPE_DOUBLE) && (to == TYPE_HALF || to == TYPE_FLOAT);
  if (!is_basic || !is_fine_enough || !variant_of(wide, &variant)) return NULL;
  for (uint32_t index = 0; index < variant.operation.count; index++) {
    variant.operands[index] = unextended(variant.operands[index], cast->type);
    if (!variant.operands[index]) return NULL;
  }
  variant.operation.type = cast->type;
  variant.operation.flags &= ~FLAG_NINF; // The narrower result may overflow where the wider did not.
  // Likewise it may underflow, to a zero whose sign counts.
  if (wide->opcode == OP_FMUL || wide->opcode == OP_FDIV) variant.operation.flags &= ~FLAG_NSZ;
  return build_operation(&combiner->builder, &variant.operation);
}

// The powers that one exact operation gives, or none.
Value *combine_power(Combiner *combiner, Inst *call) {
  Value *base = operand(call, 0);
  uint128 bits;
  double exponent;
  if (!floats_are_plain(combiner) || !float_from_double(call->type->scalar, 1, &bits)) return NULL;
  Value *one = const_float_bits(call->type, bits);
  if (base == one) return one;
  if (!match_number(operand(call, 1), &exponent)) return NULL;
  if (exponent == 0 || exponent == 1) return exponent == 0 ? one : base;
  if (exponent == -1) return build_binary(&combiner->builder, OP_FDIV, one, base, call->flags);
  return exponent == 2 && is_never_undef(base, call)
             ? build_binary(&combiner->builder, OP_FMUL, base, base, call->flags)
             : NULL;
}

typedef struct Constraints {
  Opcode opcode;
  bool rounds_to_nearest, never_rounds_down;
  bool ignores_exceptions, is_strict;
} Constraints;

static Text metadata_argument(const Inst *call, uint32_t index) {
  const Value *value = operand(call, index);
  return metadata_string(value->kind == VALUE_METADATA ? (const Metadata *)value : NULL);
}

static bool read_constraints(const Inst *call, Text name, Constraints *constraints) {
  if (call_argument_count(call) != 4 || !type_is_float(call->type->scalar) || operand(call, 0)->type != call->type ||
      operand(call, 1)->type != call->type)
    return false;
  Text rounding = metadata_argument(call, 2), exceptions = metadata_argument(call, 3);
  bool is_nearest = text_equal(rounding, TEXT("round.tonearest")),
       is_ignored = text_equal(exceptions, TEXT("fpexcept.ignore"));
  bool is_fixed = text_starts_with(rounding, TEXT("round.to")) || text_equal(rounding, TEXT("round.upward"));
  for (unsigned opcode = OP_FADD; opcode <= OP_FREM; opcode++) {
    *constraints = (Constraints){(Opcode)opcode, is_nearest, is_fixed, is_ignored,
                                 !is_ignored && !text_equal(exceptions, TEXT("fpexcept.maytrap"))};
    if (text_starts_with(name, text_of(opcode_table[opcode].spelling))) return true;
  }
  return false;
}

// Whether the operation gives its other operand exactly. Zeros of unlike sign add up to -0 only when rounding down.
static bool is_identity(const Inst *call, const Constraints *constraints, uint32_t index) {
  double number;
  if (!match_number(operand(call, index), &number)) return false;
  Opcode opcode = constraints->opcode;
  if (opcode == OP_FREM || (index == 0 && !opcode_is(opcode, IS_COMMUTATIVE))) return false;
  if (opcode == OP_FMUL || opcode == OP_FDIV) return number == 1;
  bool adds_negative_zero = !is_zero(operand(call, index)) == (opcode == OP_FADD);
  if (number != 0 || (call->flags & FLAG_NSZ)) return number == 0;
  return constraints->never_rounds_down &&
         (adds_negative_zero || float_is_never(operand(call, 1 - index), CLASS_NEGATIVE_ZERO, call));
}

Value *combine_constrained(Combiner *combiner, Inst *call, Text name) {
  Constraints constraints;
  if (!read_constraints(call, name, &constraints)) return NULL;
  if (constraints.ignores_exceptions && !call->uses) return combine_erase(combiner, call);
  Value *result = constraints.is_strict ? NULL : fold_nan_operand(call, 2);
  if (!result && constraints.ignores_exceptions && constraints.rounds_to_nearest)
    result = fold_flushing(combiner->function, call, constraints.opcode);
  // A signaling NaN would raise an exception, and a subnormal might be flushed.
  if (result || (!constraints.ignores_exceptions && !(call->flags & FLAG_NNAN)) ||
      !function_keeps_subnormals(combiner->function))
    return result;
  for (uint32_t index = 0; index < 2; index++) {
    if (!is_identity(call, &constraints, index)) continue;
    if (!constraints.is_strict) return operand(call, 1 - index);
    if (!call->uses) return NULL;
    combine_replace_uses(combiner, call, operand(call, 1 - index));
    return &call->value;
  }
  return NULL;
}
