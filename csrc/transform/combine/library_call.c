// Calls of the C library that are constants, intrinsics or a few instructions. string_call.c has those on strings.
#include "transform/combine/library_call.h"

#include "analysis/float_class.h"
#include "ir/eval.h"
#include "ir/fold.h"
#include "transform/combine/transforms.h"

Value *build_library_call(Combiner *combiner, LibraryFunction function, const Type *result, Value *const *arguments,
                          uint32_t count) {
  const Type *parameters[MAX_COPIED_OPERANDS];
  for (uint32_t index = 0; index < count; index++) parameters[index] = arguments[index]->type;
  const Type *signature = type_function(result, parameters, count, false);
  Function *callee = library_declaration(combiner->function, function, signature);
  return callee ? &build_call(&combiner->builder, signature, &callee->value, arguments, count)->value : NULL;
}

bool build_memory_call(Combiner *combiner, Intrinsic intrinsic, Value *destination, Value *source, Value *length) {
  Value *arguments[] = {destination, source, length, combiner->module->bools[0]};
  return build_intrinsic(&combiner->builder, intrinsic, combiner->module->void_type, arguments, COUNT_OF(arguments));
}

Value *build_advanced(Combiner *combiner, Value *pointer, Value *bytes) {
  return build_gep(&combiner->builder, type_int(combiner->module, 8), (Value *[]){pointer, bytes}, 2, FLAGS_INBOUNDS);
}

// A checked function is the plain one where the limit is unknown or is not passed.
static bool stays_within_limit(const Inst *call) {
  return is_int(operand(call, 3), -1) ||
         known_comparison(ICMP_ULE, operand(call, 2), operand(call, 3), call) == TRUTH_TRUE;
}

static Value *memory_as_intrinsic(Combiner *combiner, Inst *call, LibraryFunction function) {
  Value *destination = operand(call, function == LIB_BCOPY), *source = operand(call, function != LIB_BCOPY),
        *length = operand(call, 2);
  Intrinsic intrinsic = function == LIB_MEMMOVE || function == LIB_BCOPY || function == LIB_MEMMOVE_CHECKED
                            ? INTRINSIC_MEMMOVE
                            : INTRINSIC_MEMCPY;
  if (call_argument_count(call) == 4 && !stays_within_limit(call)) return NULL;
  if (type_is_int(source->type)) {
    intrinsic = INTRINSIC_MEMSET;
    source = build_resize(&combiner->builder, source, type_int(combiner->module, 8), false);
  }
  if (!build_memory_call(combiner, intrinsic, destination, source, length)) return NULL;
  if (function == LIB_BCOPY) return combine_erase(combiner, call);
  return function == LIB_MEMPCPY ? build_advanced(combiner, destination, length) : destination;
}

static Value *first_set_bit(Combiner *combiner, Inst *call) {
  Builder *builder = &combiner->builder;
  Value *source = operand(call, 0),
        *zeros = build_intrinsic(builder, INTRINSIC_CTTZ, NULL, (Value *[]){source, combiner->module->bools[1]}, 2);
  if (!zeros) return NULL;
  Value *position =
      build_resize(builder, build_binary(builder, OP_ADD, zeros, const_int(source->type, 1), 0), call->type, false);
  return build_select(builder, build_compare(builder, ICMP_EQ, source, const_zero(source->type)),
                      const_zero(call->type), position);
}

static Value *character_test(Combiner *combiner, Inst *call, uint128 first, uint128 last) {
  Value *test = build_range_test(&combiner->builder, operand(call, 0), (Range){first, last, type_width(call->type)});
  return build_resize(&combiner->builder, test, call->type, false);
}

static Intrinsic float_intrinsic(LibraryFunction function) {
  static const Intrinsic in_order[] = {INTRINSIC_FABS,      INTRINSIC_COPYSIGN, INTRINSIC_MINNUM,    INTRINSIC_MAXNUM,
                                       INTRINSIC_FLOOR,     INTRINSIC_CEIL,     INTRINSIC_TRUNC,     INTRINSIC_RINT,
                                       INTRINSIC_NEARBYINT, INTRINSIC_ROUND,    INTRINSIC_ROUNDEVEN, INTRINSIC_SQRT,
                                       INTRINSIC_POW,       INTRINSIC_EXP,      INTRINSIC_EXP2,      INTRINSIC_LOG,
                                       INTRINSIC_LOG2,      INTRINSIC_LOG10,    INTRINSIC_SIN,       INTRINSIC_COS};
  _Static_assert(COUNT_OF(in_order) == LIBRARY_COUNT - LIB_FABS, "one for each function on floats");
  return in_order[function - LIB_FABS];
}

static bool may_set_errno(const Inst *call, LibraryFunction function) {
  if (!(library_traits(function) & LIBRARY_SETS_ERRNO) || !(call_effects(call) & WRITES_ANY)) return false;
  if (function == LIB_POW) {
    double exponent;
    const Value *constant = operand(call, 1);
    return constant->kind != VALUE_FLOAT || !float_to_double(constant->type, const_bits(constant), &exponent) ||
           (exponent != 0 && exponent != 1);
  }
  unsigned out_of_domain = function == LIB_SQRT  ? CLASS_NEGATIVE & ~CLASS_ZERO
                           : function >= LIB_SIN ? CLASS_INFINITY | CLASS_SUBNORMAL
                           : function >= LIB_LOG ? CLASS_NEGATIVE | CLASS_ZERO
                                                 : CLASS_NORMAL;
  return !float_is_never(operand(call, 0), out_of_domain, call);
}

static Value *float_as_intrinsic(Combiner *combiner, Inst *call, LibraryFunction function) {
  uint32_t count = call_argument_count(call);
  Value *arguments[] = {operand(call, 0), operand(call, count - 1)};
  Operation operation = {.opcode = OP_CALL,
                         .intrinsic = float_intrinsic(function),
                         .flags = call->flags,
                         .count = count,
                         .type = call->type,
                         .operands = arguments};
  if (!may_set_errno(call, function)) return build_operation(&combiner->builder, &operation);
  // A normal result shows that there was no error to report.
  Value *folded = fold_operation(&operation);
  return folded && folded->kind == VALUE_FLOAT && float_is_never(folded, CLASS_ANY & ~CLASS_NORMAL, NULL) ? folded
                                                                                                          : NULL;
}

static Value *combine_release(Combiner *combiner, Inst *call, const Value *pointer) {
  if (call->uses) return NULL;
  if (is_undef_or_poison(pointer)) return combine_undefined(combiner, call);
  return pointer->kind == VALUE_NULL ? combine_erase(combiner, call) : NULL;
}

Value *combine_library_call(Combiner *combiner, Inst *call) {
  LibraryFunction function = library_call(&call->value);
  if (!function || call->call->bundle_count) return NULL;
  unsigned traits = library_traits(function);
  if (traits & LIBRARY_FREES) return combine_release(combiner, call, operand(call, 0));
  // It may be there for the floating-point exception that it raises.
  if (function >= LIB_FABS && (call_has(call, ATTR_STRICT_FP) || function_has(combiner->function, ATTR_STRICT_FP)))
    return NULL;
  if (!call->uses && (!(traits & WRITES_ANY) || is_removable_allocation(&call->value)))
    return combine_erase(combiner, call);
  if (function >= LIB_FABS) return float_as_intrinsic(combiner, call, function);
  switch (function) {
  case LIB_REALLOC:
    return operand(call, 0)->kind == VALUE_NULL
               ? build_library_call(combiner, LIB_MALLOC, call->type, (Value *[]){operand(call, 1)}, 1)
               : NULL;
  case LIB_MEMCPY:
  case LIB_MEMMOVE:
  case LIB_MEMPCPY:
  case LIB_MEMSET:
  case LIB_BCOPY:
  case LIB_MEMCPY_CHECKED:
  case LIB_MEMMOVE_CHECKED:
  case LIB_MEMSET_CHECKED: return memory_as_intrinsic(combiner, call, function);
  case LIB_ABS:
  case LIB_LABS:
  case LIB_LLABS:
    return build_intrinsic(&combiner->builder, INTRINSIC_ABS, NULL,
                           (Value *[]){operand(call, 0), combiner->module->bools[1]}, 2);
  case LIB_FFS:
  case LIB_FFSL:
  case LIB_FFSLL: return first_set_bit(combiner, call);
  case LIB_ISDIGIT: return character_test(combiner, call, '0', '9');
  case LIB_ISASCII: return character_test(combiner, call, 0, 127);
  case LIB_TOASCII: return build_binary(&combiner->builder, OP_AND, operand(call, 0), const_int(call->type, 127), 0);
  default: return combine_string_call(combiner, call, function);
  }
}
