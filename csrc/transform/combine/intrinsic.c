// The intrinsics whose simplification needs an analysis, or a look at the instructions around them.
#include "analysis/bit_transfer.h"
#include "analysis/library.h"
#include "analysis/poison.h"
#include "ir/effects.h"
#include "ir/eval.h"
#include "transform/combine/transforms.h"

enum { MAX_NEIGHBOURS = 32, MAX_SIZE_DEPTH = 4 };

static Value *build_checked_result(Combiner *combiner, const Inst *call, Value *result, bool overflows) {
  Value *parts[] = {result->type->poison, const_int(call->type->members[1], overflows)};
  return build_insert_value(&combiner->builder, const_aggregate(call->type, parts), result, (uint32_t[]){0}, 1);
}

// A with.overflow or saturating operation whose overflow is known either way.
static Value *combine_checked_arithmetic(Combiner *combiner, Inst *call, Intrinsic intrinsic) {
  bool is_signed, reports = intrinsic_reports_overflow(intrinsic);
  Opcode opcode = intrinsic_overflow_opcode(intrinsic, &is_signed);
  Value *a = operand(call, 0), *b = operand(call, 1);
  // An undef can be chosen so that nothing overflows: to make a sum all ones, or a difference or product zero.
  if (reports && (a->kind == VALUE_UNDEF || b->kind == VALUE_UNDEF))
    return build_checked_result(combiner, call, const_signed(a->type, opcode == OP_ADD ? -1 : 0), false);
  if (reports && opcode == OP_SUB && a == b) return const_zero(call->type);
  Truth overflows = opcode ? known_overflow(opcode, is_signed, a, b, call) : TRUTH_UNKNOWN;
  if (!overflows || (overflows == TRUTH_TRUE && !reports)) return NULL;
  Value *result = build_binary(&combiner->builder, opcode, a, b,
                               overflows == TRUTH_TRUE ? 0
                               : is_signed             ? FLAG_NSW
                                                       : FLAG_NUW);
  return reports ? build_checked_result(combiner, call, result, overflows == TRUTH_TRUE) : result;
}

static Value *combine_extreme(Combiner *combiner, Inst *call, Intrinsic intrinsic) {
  static const Predicate keeps_first[] = {ICMP_SGE, ICMP_SLE, ICMP_UGE, ICMP_ULE};
  for (uint32_t side = 0; side < 2; side++)
    if (known_comparison(keeps_first[intrinsic - INTRINSIC_SMAX], operand(call, side), operand(call, 1 - side), call) ==
        TRUTH_TRUE)
      return operand(call, side);
  return combine_order_cases(combiner, call);
}

static Value *combine_magnitude(Combiner *combiner, Inst *call) {
  Value *source = operand(call, 0);
  Range range = known_range(source, call);
  if (range_unsigned_max(range) <= sign_bit(range.width) && is_tracked_int(call->type)) return source;
  if (range_signed_max(range) > 0) return NULL;
  return build_binary(&combiner->builder, OP_SUB, const_zero(call->type), source,
                      is_int(operand(call, 1), 1) ? FLAG_NSW : 0);
}

static Value *combine_bit_count(Combiner *combiner, Inst *call, Intrinsic intrinsic) {
  Value *source = operand(call, 0);
  if (intrinsic != INTRINSIC_CTPOP)
    return is_int(operand(call, 1), 0) && is_known_non_zero(source, call)
               ? combine_set_operand(combiner, call, 1, combiner->module->bools[1])
               : NULL;
  uint128 possible = known_possible(known_bits(source, call));
  if (is_power_of_two(possible))
    return build_binary(&combiner->builder, OP_LSHR, source, const_int(call->type, bit_length(possible) - 1), 0);
  return is_known_power_of_two(source, false, call) ? const_int(call->type, 1) : NULL;
}

static Value *combine_three_way(Inst *call, bool is_signed) {
  Predicate tests[] = {is_signed ? ICMP_SLT : ICMP_ULT, ICMP_EQ, is_signed ? ICMP_SGT : ICMP_UGT};
  for (int outcome = -1; outcome <= 1; outcome++)
    if (known_comparison(tests[outcome + 1], operand(call, 0), operand(call, 1), call) == TRUTH_TRUE)
      return const_signed(call->type, outcome);
  return NULL;
}

static Value *combine_integer_intrinsic(Combiner *combiner, Inst *call, Intrinsic intrinsic) {
  if (is_tracked_int(call->type)) {
    Range range = known_range(&call->value, call);
    if (range_span(range) == 0) return const_int(call->type, range.low);
  }
  if (intrinsic >= INTRINSIC_SADD_SAT && intrinsic <= INTRINSIC_UMUL_OVERFLOW)
    return combine_checked_arithmetic(combiner, call, intrinsic);
  if (intrinsic == INTRINSIC_FSHL || intrinsic == INTRINSIC_FSHR) return combine_permutation(combiner, call);
  if (intrinsic_is_min_max(intrinsic)) return combine_extreme(combiner, call, intrinsic);
  if (intrinsic >= INTRINSIC_CTPOP && intrinsic <= INTRINSIC_CTTZ) return combine_bit_count(combiner, call, intrinsic);
  if (intrinsic == INTRINSIC_SCMP || intrinsic == INTRINSIC_UCMP)
    return combine_three_way(call, intrinsic == INTRINSIC_SCMP);
  return intrinsic == INTRINSIC_ABS ? combine_magnitude(combiner, call) : NULL;
}

// The bytes from `offset` past the pointer to the end of its object: of several, the fewest or the most.
static bool bytes_remaining(const Value *pointer, int64_t offset, bool wants_least, uint32_t depth, uint64_t *bytes) {
  PointerOffset address = pointer_strip_offset(pointer);
  const Inst *choice = as_inst(address.base);
  const Global *global = as_global(address.base);
  if (depth == MAX_SIZE_DEPTH || __builtin_add_overflow(offset, address.offset, &offset)) return false;
  if (global && global->kind == VALUE_ALIAS && !global_is_interposable(global))
    return bytes_remaining(global->initializer, offset, wants_least, depth + 1, bytes);
  if (choice && choice->opcode == OP_SELECT) {
    uint64_t other;
    if (!bytes_remaining(operand(choice, 1), offset, wants_least, depth + 1, bytes) ||
        !bytes_remaining(operand(choice, 2), offset, wants_least, depth + 1, &other))
      return false;
    *bytes = wants_least ? MIN(*bytes, other) : MAX(*bytes, other);
    return true;
  }
  uint64_t size;
  if (!object_size(address.base, &size) && !allocation_size(address.base, &size)) return false;
  *bytes = offset < 0 || (uint64_t)offset > size ? 0 : size - (uint64_t)offset;
  return true;
}

static Value *combine_object_size(const Combiner *combiner, Inst *call) {
  const Value *pointer = operand(call, 0);
  uint64_t bytes;
  if (!type_is_pointer(pointer->type)) return NULL;
  if (pointer->kind == VALUE_NULL && is_int(operand(call, 2), 0) &&
      !null_is_valid(combiner->function, pointer->type->address_space))
    return const_zero(call->type);
  bool is_known =
      bytes_remaining(pointer, 0, is_int(operand(call, 1), 1), 0, &bytes) && bytes <= low_bits(type_width(call->type));
  return is_known ? const_int(call->type, bytes) : NULL;
}

// An alloca changes the stack, and a call of anything but a known intrinsic may depend on it.
static bool depends_on_stack(const Inst *inst) {
  Intrinsic intrinsic = intrinsic_of(&inst->value);
  return inst->opcode == OP_ALLOCA || intrinsic == INTRINSIC_STACK_SAVE || (inst_is(inst, IS_CALL) && !intrinsic);
}

static bool is_useless_restore(const Inst *restore) {
  const Inst *inst = restore->previous;
  for (uint32_t budget = MAX_NEIGHBOURS; inst && budget && !depends_on_stack(inst); budget--)
    inst = as_intrinsic(&inst->value, INTRINSIC_STACK_RESTORE) ? NULL : inst->previous;
  if (inst && &inst->value == operand(restore, 0) && as_intrinsic(&inst->value, INTRINSIC_STACK_SAVE)) return true;
  inst = restore->next;
  for (uint32_t budget = MAX_NEIGHBOURS; inst && budget && !depends_on_stack(inst); inst = inst->next, budget--)
    if (inst->opcode == OP_RET || inst->opcode == OP_RESUME || as_intrinsic(&inst->value, INTRINSIC_STACK_RESTORE))
      return true;
  return false;
}

// A lifetime in which nothing happens. A sanitizer uses even those, to catch accesses after the end.
static Value *remove_empty_lifetime(Combiner *combiner, Inst *end) {
  const Function *function = combiner->function;
  if (function_has(function, ATTR_SANITIZE_ADDRESS) || function_has(function, ATTR_SANITIZE_HWADDRESS) ||
      function_has(function, ATTR_SANITIZE_MEMORY))
    return NULL;
  uint32_t budget = MAX_NEIGHBOURS;
  for (Inst *start = end->previous; start && budget && is_lifetime_marker(start); start = start->previous, budget--) {
    if (lifetime_pointer(start) != lifetime_pointer(end)) continue;
    if (!as_intrinsic(&start->value, INTRINSIC_LIFETIME_START)) return NULL;
    combine_erase(combiner, start);
    return combine_erase(combiner, end);
  }
  return NULL;
}

static Value *combine_assume(Combiner *combiner, Inst *call) {
  Value *condition = operand(call, 0);
  if (is_undef_or_poison(condition) || is_int(condition, 0)) return combine_undefined(combiner, call);
  if (!call->call->bundle_count && (is_int(condition, 1) || condition_at(condition, call) == TRUTH_TRUE))
    return combine_erase(combiner, call);
  return NULL;
}

static Value *combine_pointer_mask(Inst *call) {
  uint128 cleared = ~known_bits(operand(call, 1), call).one & low_bits(type_width(operand(call, 1)->type));
  return is_tracked_int(operand(call, 1)->type) && !(cleared & ~known_bits(operand(call, 0), call).zero)
             ? operand(call, 0)
             : NULL;
}

static bool has_poison_argument(const Inst *call) {
  for (uint32_t index = 0; index < call_argument_count(call); index++)
    if (is_poison(operand(call, index))) return true;
  return false;
}

Value *combine_intrinsic(Combiner *combiner, Inst *call) {
  Intrinsic intrinsic = intrinsic_of(&call->value);
  if (intrinsic_copies_memory(intrinsic) || intrinsic_sets_memory(intrinsic))
    return combine_memory_intrinsic(combiner, call);
  switch (intrinsic) {
  case INTRINSIC_LIFETIME_END: return remove_empty_lifetime(combiner, call);
  case INTRINSIC_ASSUME: return combine_assume(combiner, call);
  case INTRINSIC_OBJECTSIZE: return combine_object_size(combiner, call);
  case INTRINSIC_IS_CONSTANT: return is_plain_constant(operand(call, 0)) ? combiner->module->bools[1] : NULL;
  case INTRINSIC_STACK_RESTORE: return is_useless_restore(call) ? combine_erase(combiner, call) : NULL;
  case INTRINSIC_MASKED_LOAD:
  case INTRINSIC_MASKED_STORE: return combine_masked_access(combiner, call);
  default: break;
  }
  if (intrinsic >= INTRINSIC_REDUCE_ADD && intrinsic <= INTRINSIC_REDUCE_UMIN) return combine_reduction(combiner, call);
  if (!intrinsic_is(intrinsic, INTRINSIC_LANEWISE)) return NULL;
  if (has_poison_argument(call)) return call->type->poison;
  Value *result = NULL;
  if (intrinsic == INTRINSIC_PTRMASK)
    result = combine_pointer_mask(call);
  else if (intrinsic == INTRINSIC_CANONICALIZE)
    result = combine_canonicalize(combiner, call);
  else if (intrinsic == INTRINSIC_FMA || intrinsic == INTRINSIC_FMULADD)
    result = combine_float_constants(combiner, call);
  else if (intrinsic == INTRINSIC_POW)
    result = combine_power(combiner, call);
  else if (intrinsic == INTRINSIC_IS_FPCLASS)
    result = combine_class_test(combiner, call);
  else if (intrinsic_is(intrinsic, INTRINSIC_ON_INTS))
    result = combine_integer_intrinsic(combiner, call, intrinsic);
  return result ? result : combine_into_choices(combiner, call);
}
