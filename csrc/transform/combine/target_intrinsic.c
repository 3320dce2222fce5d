// AltiVec and x86 intrinsics that plain IR can express. A declaration with an unexpected signature is left alone.
#include "transform/combine/transforms.h"

enum { VECTOR_BYTES = 16, VECTOR_ALIGN_LOG2 = 4 };

static bool is_full_vector(const Type *type) {
  return type_is_fixed_vector(type) && type->bits == 8 * (uint64_t)VECTOR_BYTES;
}

// These ignore the low four bits of the address, so they are plain accesses only where those are zero.
static bool can_be_aligned(Combiner *combiner, Value *pointer) {
  return type_is_pointer(pointer->type) &&
         combine_raise_alignment(combiner, pointer, VECTOR_ALIGN_LOG2) >= VECTOR_ALIGN_LOG2;
}

static Value *aligned_load(Combiner *combiner, Inst *call) {
  if (!is_full_vector(call->type) || !can_be_aligned(combiner, operand(call, 0))) return NULL;
  return &build_load(&combiner->builder, call->type, operand(call, 0), VECTOR_ALIGN_LOG2)->value;
}

static Value *aligned_store(Combiner *combiner, Inst *call) {
  if (!type_is_void(call->type) || !is_full_vector(operand(call, 0)->type) ||
      !can_be_aligned(combiner, operand(call, 1)))
    return NULL;
  build_store(&combiner->builder, operand(call, 0), operand(call, 1), VECTOR_ALIGN_LOG2);
  return combine_erase(combiner, call);
}

static Value *unaligned_load(Combiner *combiner, Inst *call) {
  if (!type_is_fixed_vector(call->type) || !type_is_pointer(operand(call, 0)->type)) return NULL;
  return &build_load(&combiner->builder, call->type, operand(call, 0), 0)->value;
}

static Value *unaligned_store(Combiner *combiner, Inst *call) {
  if (!type_is_void(call->type) || !type_is_pointer(operand(call, 0)->type) ||
      !type_is_fixed_vector(operand(call, 1)->type))
    return NULL;
  build_store(&combiner->builder, operand(call, 1), operand(call, 0), 0);
  return combine_erase(combiner, call);
}

// The instruction numbers the bytes of its two inputs from the big end, whatever the target's byte order.
static Value *permute_bytes(Combiner *combiner, Inst *call) {
  const Type *bytes = type_vector(type_int(combiner->module, 8), VECTOR_BYTES, false);
  Value *selector = operand(call, 2);
  if (selector->type != bytes || !is_constant(selector) || operand(call, 0)->type != call->type ||
      operand(call, 1)->type != call->type || !cast_is_valid(OP_BITCAST, call->type, bytes))
    return NULL;
  bool is_big_endian = combiner->module->layout.is_big_endian;
  int32_t mask[VECTOR_BYTES];
  for (uint32_t lane = 0; lane < VECTOR_BYTES; lane++) {
    const Value *entry = const_part(selector, lane);
    if (!entry || (entry->kind != VALUE_INT && !is_undef_or_poison(entry))) return NULL;
    int32_t chosen = entry->kind == VALUE_INT ? (int32_t)(const_bits(entry) % 32) : 0;
    mask[lane] = is_big_endian ? chosen : 31 - chosen;
  }
  Builder *builder = &combiner->builder;
  Value *first = build_cast(builder, OP_BITCAST, operand(call, !is_big_endian), bytes);
  Value *second = build_cast(builder, OP_BITCAST, operand(call, is_big_endian), bytes);
  return build_cast(builder, OP_BITCAST, build_shuffle(builder, first, second, mask, VECTOR_BYTES), call->type);
}

static Value *read_first_lane(Combiner *combiner, Inst *call) {
  return !call_argument_has(call, 0, ATTR_NO_UNDEF) && combine_demanded_lanes(combiner, call, 0, 1) ? &call->value
                                                                                                    : NULL;
}

Value *combine_target_intrinsic(Combiner *combiner, Inst *call) {
  static const struct {
    const char *name; // A final "*" stands for any ending.
    uint32_t argument_count;
    Transform *transform;
  } known[] = {
      {"ppc.altivec.lvx", 1, aligned_load},        {"ppc.altivec.lvxl", 1, aligned_load},
      {"ppc.altivec.stvx", 2, aligned_store},      {"ppc.altivec.stvxl", 2, aligned_store},
      {"ppc.altivec.vperm", 3, permute_bytes},     {"x86.sse.loadu.*", 1, unaligned_load},
      {"x86.sse2.loadu.*", 1, unaligned_load},     {"x86.avx.loadu.*", 1, unaligned_load},
      {"x86.sse.storeu.*", 2, unaligned_store},    {"x86.sse2.storeu.*", 2, unaligned_store},
      {"x86.avx.storeu.*", 2, unaligned_store},    {"x86.sse.cvtss2si*", 1, read_first_lane},
      {"x86.sse.cvttss2si*", 1, read_first_lane},  {"x86.sse2.cvtsd2si*", 1, read_first_lane},
      {"x86.sse2.cvttsd2si*", 1, read_first_lane}, {"x86.avx512.vcvtss2*", 2, read_first_lane},
      {"x86.avx512.vcvtsd2*", 2, read_first_lane}, {"x86.avx512.cvttss2*", 2, read_first_lane},
      {"x86.avx512.cvttsd2*", 2, read_first_lane},
  };
  Text name = text_after(call_target(call)->name, strlen("llvm."));
  Text constrained = TEXT("experimental.constrained.");
  if (text_starts_with(name, constrained))
    return combine_constrained(combiner, call, text_after(name, constrained.length));
  for (size_t index = 0; index < COUNT_OF(known); index++) {
    Text stem = {known[index].name, strcspn(known[index].name, "*")};
    bool matches = known[index].name[stem.length] ? text_starts_with(name, stem) : text_equal(name, stem);
    if (matches && call_argument_count(call) == known[index].argument_count)
      return known[index].transform(combiner, call);
  }
  return NULL;
}
