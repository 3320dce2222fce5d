// Library calls that read or write strings and bytes, where enough of the arguments are constant.
#include "ir/fold.h"
#include "transform/combine/library_call.h"

enum { MAX_READ_BYTES = 256, MAX_EQUALITY_USES = 8 };

// The bytes from a pointer to the end of the constant that it points into. Those that cannot be read are left off.
static Text constant_bytes(Combiner *combiner, const Value *pointer) {
  PointerOffset address = pointer_strip_offset(pointer);
  Value *contents = as_global(address.base) ? global_constant_contents(as_global(address.base)) : NULL;
  if (!contents || !contents->type->has_fixed_size || address.offset < 0 ||
      (uint64_t)address.offset >= contents->type->alloc_size)
    return TEXT("");
  if (contents->kind == VALUE_DATA && contents->type->element->bits == 8)
    return text_after(((DataConstant *)contents)->bytes, (size_t)address.offset);
  size_t limit = MIN(contents->type->alloc_size - (uint64_t)address.offset, MAX_READ_BYTES), length = 0;
  char *bytes = arena_alloc(combiner->scratch, limit);
  for (; length < limit; length++) {
    const Value *byte = fold_read(contents, address.offset + (int64_t)length, type_int(combiner->module, 8));
    if (!byte || byte->kind != VALUE_INT) break;
    bytes[length] = (char)const_bits(byte);
  }
  return (Text){bytes, length};
}

// The string, cut short at `limit` bytes, if it is constant. The terminator is not counted.
static bool bounded_string(Combiner *combiner, const Value *pointer, uint128 limit, Text *string) {
  Text bytes = constant_bytes(combiner, pointer);
  *string = (Text){bytes.bytes, strnlen(bytes.bytes, (size_t)MIN(bytes.length, limit))};
  return string->length < bytes.length || string->length == limit;
}

static bool constant_string(Combiner *combiner, const Value *pointer, Text *string) {
  return bounded_string(combiner, pointer, SIZE_MAX, string);
}

static Value *size_constant(const Combiner *combiner, uint128 size) {
  return const_int(type_of_index(combiner->module->pointer_type), size);
}

static Value *found_at(Combiner *combiner, Value *pointer, const char *start, const char *hit) {
  return hit ? build_advanced(combiner, pointer, size_constant(combiner, (size_t)(hit - start)))
             : const_zero(pointer->type);
}

static Value *load_byte(Combiner *combiner, Value *pointer) {
  return &build_load(&combiner->builder, type_int(combiner->module, 8), pointer, 0)->value;
}

static Value *first_byte(Combiner *combiner, Value *pointer, const Type *type) {
  return build_resize(&combiner->builder, load_byte(combiner, pointer), type, false);
}

static bool is_only_compared_with_zero(const Inst *call) {
  uint32_t budget = MAX_EQUALITY_USES;
  FOR_EACH_USE(use, call)
    if (!budget-- || use->user->opcode != OP_ICMP || !predicate_is_equality(use->user->predicate) ||
        !is_zero(operand(use->user, 1)))
      return false;
  return true;
}

static Value *measure(Combiner *combiner, Inst *call, LibraryFunction function) {
  Value *pointer = operand(call, 0);
  const Inst *select = as_op(pointer, OP_SELECT);
  uint128 limit = SIZE_MAX;
  Text a, b;
  if (function == LIB_STRNLEN && !match_int(operand(call, 1), &limit)) {
    if (!constant_string(combiner, pointer, &a)) return NULL;
    return build_intrinsic(&combiner->builder, INTRINSIC_UMIN, NULL,
                           (Value *[]){operand(call, 1), const_int(call->type, a.length)}, 2);
  }
  if (bounded_string(combiner, pointer, limit, &a)) return const_int(call->type, a.length);
  if (select && bounded_string(combiner, operand(select, 1), limit, &a) &&
      bounded_string(combiner, operand(select, 2), limit, &b))
    return build_select(&combiner->builder, operand(select, 0), const_int(call->type, a.length),
                        const_int(call->type, b.length));
  return is_only_compared_with_zero(call) ? first_byte(combiner, pointer, call->type) : NULL;
}

static Value *order_constant(const Inst *call, Text a, Text b) {
  int order = text_compare(a, b);
  return const_signed(call->type, (order > 0) - (order < 0));
}

static Value *subtract_first_bytes(Combiner *combiner, Inst *call) {
  Value *left = first_byte(combiner, operand(call, 0), call->type);
  return build_binary(&combiner->builder, OP_SUB, left, first_byte(combiner, operand(call, 1), call->type), FLAG_NSW);
}

static Value *compare_strings(Combiner *combiner, Inst *call, LibraryFunction function) {
  uint128 limit = SIZE_MAX;
  Text a, b;
  if (operand(call, 0) == operand(call, 1)) return const_zero(call->type);
  if (function == LIB_STRNCMP && !match_int(operand(call, 2), &limit)) return NULL;
  bool knows_a = bounded_string(combiner, operand(call, 0), limit, &a),
       knows_b = bounded_string(combiner, operand(call, 1), limit, &b);
  if (knows_a && knows_b) return order_constant(call, a, b);
  return limit == 1 || (knows_a && !a.length) || (knows_b && !b.length) ? subtract_first_bytes(combiner, call) : NULL;
}

// The first difference decides, once the length reaches it. Reading past either constant would be undefined.
static Value *compare_constant_bytes(Combiner *combiner, Inst *call, Text a, Text b) {
  size_t same = 0, shared = MIN(a.length, b.length);
  while (same < shared && a.bytes[same] == b.bytes[same]) same++;
  Value *length = operand(call, 2);
  if (same == shared) return length->kind == VALUE_INT && const_bits(length) <= shared ? const_zero(call->type) : NULL;
  Value *stops_before = build_compare(&combiner->builder, ICMP_ULT, length, size_constant(combiner, same + 1));
  return build_select(&combiner->builder, stops_before, const_zero(call->type), order_constant(call, a, b));
}

// Comparing whole words would let a poison byte after the first difference spoil the result.
static Value *compare_bytes(Combiner *combiner, Inst *call) {
  Value *left = operand(call, 0), *right = operand(call, 1), *length = operand(call, 2);
  if (left == right || is_zero(length)) return const_zero(call->type);
  Value *result =
      compare_constant_bytes(combiner, call, constant_bytes(combiner, left), constant_bytes(combiner, right));
  return result || !is_int(length, 1) ? result : subtract_first_bytes(combiner, call);
}

static Value *find_byte(Combiner *combiner, Inst *call, LibraryFunction function) {
  Value *pointer = operand(call, 0), *length = operand(call, 2), *null = const_zero(call->type);
  Builder *builder = &combiner->builder;
  Text bytes = constant_bytes(combiner, pointer);
  uint128 wanted, count = SIZE_MAX;
  bool has_count = match_int(length, &count);
  if (count == 0) return null;
  if (match_int(operand(call, 1), &wanted) && (function == LIB_MEMCHR || count <= bytes.length)) {
    size_t searched = (size_t)MIN(count, bytes.length);
    const char *hit = function == LIB_MEMCHR ? memchr(bytes.bytes, (int)wanted, searched)
                                             : memrchr(bytes.bytes, (int)wanted, searched);
    if (has_count && (hit || count <= bytes.length)) return found_at(combiner, pointer, bytes.bytes, hit);
    if (hit)
      return build_select(
          builder, build_compare(builder, ICMP_ULE, length, size_constant(combiner, (size_t)(hit - bytes.bytes))), null,
          found_at(combiner, pointer, bytes.bytes, hit));
  }
  if (count != 1) return NULL;
  Value *byte = load_byte(combiner, pointer);
  return build_select(builder,
                      build_compare(builder, ICMP_EQ, byte, build_resize(builder, operand(call, 1), byte->type, false)),
                      pointer, null);
}

static Value *find_character(Combiner *combiner, Inst *call, LibraryFunction function) {
  Text string;
  uint128 wanted;
  if (!constant_string(combiner, operand(call, 0), &string) || !match_int(operand(call, 1), &wanted)) return NULL;
  const char *hit = function == LIB_STRCHR ? memchr(string.bytes, (int)wanted, string.length + 1)
                                           : memrchr(string.bytes, (int)wanted, string.length + 1);
  return found_at(combiner, operand(call, 0), string.bytes, hit);
}

// strstr, strpbrk, strspn and strcspn.
static Value *search(Combiner *combiner, Inst *call, LibraryFunction function) {
  Value *pointer = operand(call, 0);
  Text subject, pattern;
  bool knows_subject = constant_string(combiner, pointer, &subject),
       knows_pattern = constant_string(combiner, operand(call, 1), &pattern);
  bool has_empty_pattern = knows_pattern && !pattern.length;
  if (function == LIB_STRSTR && (has_empty_pattern || pointer == operand(call, 1))) return pointer;
  if (function != LIB_STRSTR && ((knows_subject && !subject.length) || (has_empty_pattern && function != LIB_STRCSPN)))
    return const_zero(call->type);
  if (!knows_subject || !knows_pattern) return NULL;
  if (function == LIB_STRSPN || function == LIB_STRCSPN)
    return const_int(call->type, function == LIB_STRSPN ? strspn(subject.bytes, pattern.bytes)
                                                        : strcspn(subject.bytes, pattern.bytes));
  return found_at(combiner, pointer, subject.bytes,
                  function == LIB_STRSTR ? strstr(subject.bytes, pattern.bytes)
                                         : strpbrk(subject.bytes, pattern.bytes));
}

static bool copy_bytes(Combiner *combiner, Value *destination, Value *source, uint128 count) {
  return build_memory_call(combiner, INTRINSIC_MEMCPY, destination, source, size_constant(combiner, count));
}

static Value *copy_string(Combiner *combiner, Inst *call, LibraryFunction function) {
  Value *destination = operand(call, 0), *source = operand(call, 1);
  Text string;
  uint128 count;
  if (function == LIB_STRCPY && destination == source) return destination;
  if (function >= LIB_STRNCPY && call_argument_count(call) == 3 && is_zero(operand(call, 2))) return destination;
  if (!constant_string(combiner, source, &string)) return NULL;
  if (function == LIB_STRCAT || function == LIB_STRNCAT) return string.length ? NULL : destination;
  if (function == LIB_STRNCPY && !string.length)
    return build_memory_call(combiner, INTRINSIC_MEMSET, destination, const_zero(type_int(combiner->module, 8)),
                             operand(call, 2))
               ? destination
               : NULL;
  count = string.length + 1;
  if (function == LIB_STRNCPY && (!match_int(operand(call, 2), &count) || count > string.length + 1)) return NULL;
  if (!copy_bytes(combiner, destination, source, count)) return NULL;
  return function == LIB_STPCPY ? build_advanced(combiner, destination, size_constant(combiner, string.length))
                                : destination;
}

// The string that a format at that argument prints, if it is constant and stands in memory as it is.
static Value *printed_string(Combiner *combiner, const Inst *call, uint32_t format, Text *string) {
  if (!constant_string(combiner, operand(call, format), string)) return NULL;
  if (!memchr(string->bytes, '%', string->length)) return operand(call, format);
  bool prints_argument = text_equal(*string, TEXT("%s")) && format + 1 < call_argument_count(call) &&
                         type_is_pointer(operand(call, format + 1)->type);
  return prints_argument && constant_string(combiner, operand(call, format + 1), string) ? operand(call, format + 1)
                                                                                         : NULL;
}

static Value *print_to_memory(Combiner *combiner, Inst *call, bool is_bounded) {
  Text string;
  uint128 room = SIZE_MAX;
  Value *source = printed_string(combiner, call, 1 + is_bounded, &string);
  if (!source || (is_bounded && !match_int(operand(call, 1), &room)) || (is_bounded && room > INT32_MAX) ||
      string.length > INT32_MAX)
    return NULL;
  if (room && (room <= string.length || !copy_bytes(combiner, operand(call, 0), source, string.length + 1)))
    return NULL;
  return const_int(call->type, string.length);
}

// The simpler functions return other counts, so the result must be unused.
static Value *print_to_stream(Combiner *combiner, Inst *call, LibraryFunction function) {
  uint32_t format = function == LIB_FPRINTF;
  Text string;
  if (call->uses) return NULL;
  Value *source = function == LIB_FPUTS
                      ? (constant_string(combiner, operand(call, 0), &string) ? operand(call, 0) : NULL)
                      : printed_string(combiner, call, format, &string);
  Value *simpler = NULL;
  if (source && !string.length) return combine_erase(combiner, call);
  if (source && string.length == 1) {
    Value *arguments[] = {const_int(call->type, (unsigned char)string.bytes[0]), operand(call, function == LIB_FPUTS)};
    simpler = build_library_call(combiner, function == LIB_PRINTF ? LIB_PUTCHAR : LIB_FPUTC, call->type, arguments,
                                 function == LIB_PRINTF ? 1 : 2);
  } else if (source && function != LIB_PRINTF) {
    Value *arguments[] = {source, size_constant(combiner, string.length), size_constant(combiner, 1),
                          operand(call, function == LIB_FPUTS)};
    simpler = build_library_call(combiner, LIB_FWRITE, arguments[1]->type, arguments, COUNT_OF(arguments));
  } else if (function == LIB_PRINTF && call_argument_count(call) == 2 &&
             constant_string(combiner, operand(call, 0), &string)) {
    LibraryFunction plain = text_equal(string, TEXT("%s\n")) ? LIB_PUTS
                            : text_equal(string, TEXT("%c")) ? LIB_PUTCHAR
                                                             : LIB_NONE;
    if (plain) simpler = build_library_call(combiner, plain, call->type, (Value *[]){operand(call, 1)}, 1);
  }
  return simpler ? combine_erase(combiner, call) : NULL;
}

Value *combine_string_call(Combiner *combiner, Inst *call, LibraryFunction function) {
  switch (function) {
  case LIB_STRLEN:
  case LIB_STRNLEN: return measure(combiner, call, function);
  case LIB_STRCMP:
  case LIB_STRNCMP: return compare_strings(combiner, call, function);
  case LIB_MEMCMP:
  case LIB_BCMP: return compare_bytes(combiner, call);
  case LIB_MEMCHR:
  case LIB_MEMRCHR: return find_byte(combiner, call, function);
  case LIB_STRCHR:
  case LIB_STRRCHR: return find_character(combiner, call, function);
  case LIB_SPRINTF:
  case LIB_SNPRINTF: return print_to_memory(combiner, call, function == LIB_SNPRINTF);
  case LIB_PRINTF:
  case LIB_FPRINTF:
  case LIB_FPUTS: return print_to_stream(combiner, call, function);
  case LIB_FWRITE: return is_zero(operand(call, 1)) || is_zero(operand(call, 2)) ? const_zero(call->type) : NULL;
  default:
    if (function >= LIB_STRSTR && function <= LIB_STRCSPN) return search(combiner, call, function);
    return function >= LIB_STRCPY && function <= LIB_STRNCAT ? copy_string(combiner, call, function) : NULL;
  }
}
