// getelementptr: one form for constant offsets and index types, merged chains, and addresses that share a base.
#include "transform/combine/transforms.h"

enum { MAX_CHAIN = 4, MAX_INDICES = 8 };

static const Type *byte_type(const Combiner *combiner) { return type_int(combiner->module, 8); }

static bool is_byte_step(const Inst *gep) {
  return gep->operand_count == 2 && type_is_int(gep->source_type) && gep->source_type->bits == 8;
}

static void drop_last_operand(Inst *gep) { use_clear(&gep->operands[--gep->operand_count]); }

// Two steps that each keep their promises keep them together, unless only the sum of signed offsets is promised.
static Flags merged_flags(Flags a, Flags b) { return a & b & (a & b & FLAG_INBOUNDS ? FLAGS_GEP : FLAG_NUW); }

// A constant offset is counted in bytes from the last address that is not one itself.
Value *combine_constant_offset(Combiner *combiner, Inst *gep) {
  Value *base = operand(gep, 0);
  int64_t offset, earlier;
  const Value *last = operand(gep, gep->operand_count - 1);
  if (last->kind != VALUE_INT) return NULL;
  bool is_canonical = is_byte_step(gep) && last->type->bits == gep->type->index_bits;
  if (is_canonical && base->opcode != OP_GEP) return const_bits(last) ? NULL : base;
  if (!type_is_pointer(gep->type) || gep->type->index_bits > 64 || !gep_constant_offset(&gep->value, &offset))
    return NULL;
  bool merges = base->opcode == OP_GEP && base->type == gep->type && gep_constant_offset(base, &earlier);
  if (offset == 0) return base;
  if (merges && (uint64_t)offset + (uint64_t)earlier == 0) return operand(as_inst(base), 0);
  if (!merges && is_canonical) return NULL;
  if (merges) {
    offset = (int64_t)((uint64_t)offset + (uint64_t)earlier);
    gep->flags = merged_flags(gep->flags, base->flags);
    combine_set_operand(combiner, gep, 0, operand(as_inst(base), 0));
  }
  while (gep->operand_count > 2) drop_last_operand(gep);
  gep->source_type = byte_type(combiner);
  set_operand(gep, 1, const_signed(type_of_index(gep->type), offset));
  return &gep->value;
}

static Value *resize_indices(Combiner *combiner, Inst *gep) {
  const Type *stepped = NULL;
  for (uint32_t index = 1; index < gep->operand_count; index++) {
    Value *step = operand(gep, index);
    bool is_member = stepped && stepped->kind == TYPE_STRUCT;
    stepped = stepped ? gep_step(stepped, step) : gep->source_type;
    if (is_member || type_width(step->type) == gep->type->scalar->index_bits) continue;
    const Type *wanted = type_with_scalar(step->type, type_int(combiner->module, gep->type->scalar->index_bits));
    return combine_set_operand(combiner, gep, index, build_resize(&combiner->builder, step, wanted, true));
  }
  return NULL;
}

// "[N x T], p, 0, i" is "T, p, i", and a last index of zero adds nothing.
static Value *drop_zero_index(Inst *gep) {
  uint32_t last = gep->operand_count - 1;
  if (last < 2 || type_is_vector(gep->type)) return NULL;
  if (!is_zero(operand(gep, last))) {
    if (!is_zero(operand(gep, 1)) || gep->source_type->kind != TYPE_ARRAY) return NULL;
    gep->source_type = gep->source_type->element;
    for (uint32_t index = 1; index < last; index++) set_operand(gep, index, operand(gep, index + 1));
  }
  drop_last_operand(gep);
  return &gep->value;
}

// Two steps over one type are one, if their sum simplifies.
static Value *merge_steps(Combiner *combiner, Inst *gep) {
  const Inst *inner = as_op(operand(gep, 0), OP_GEP);
  if (!inner || gep->operand_count != 2 || inner->operand_count != 2 || inner->type != gep->type) return NULL;
  Value *first = operand(inner, 1), *second = operand(gep, 1);
  if (inner->source_type != gep->source_type || first->type != second->type) return NULL;
  Value *sum = combine_simplified_binary(combiner, OP_ADD, first, second, gep);
  if (!sum) return NULL;
  gep->flags = merged_flags(gep->flags, inner->flags);
  combine_set_operand(combiner, gep, 1, sum);
  return combine_set_operand(combiner, gep, 0, operand(inner, 0));
}

// An index that was just divided by the element's size is a count of bytes.
static Value *undo_exact_scaling(Combiner *combiner, Inst *gep) {
  const Inst *scaled = as_inst(operand(gep, 1));
  uint128 by;
  if (gep->operand_count != 2 || !scaled || !(scaled->flags & FLAG_EXACT) || !gep->source_type->has_fixed_size ||
      !match_int(operand(scaled, 1), &by))
    return NULL;
  if (inst_is(scaled, IS_SHIFT)) by = by < 64 ? (uint128)1 << by : 0;
  if (by != gep->source_type->alloc_size || by < 2) return NULL;
  bool is_signed = scaled->opcode == OP_ASHR || scaled->opcode == OP_SDIV;
  gep->source_type = byte_type(combiner);
  if (!is_signed) gep->flags &= FLAG_NUW;
  return combine_set_operand(combiner, gep, 1, operand(scaled, 0));
}

// A constant that is added to an index becomes a step of its own, which an addressing mode can take for nothing.
static Value *split_constant_term(Combiner *combiner, Inst *gep) {
  Value *index = operand(gep, 1);
  if (gep->operand_count != 2 || !type_is_pointer(gep->type) || !has_one_use(index) ||
      !gep->source_type->has_fixed_size)
    return NULL;
  bool is_extended = index->opcode == OP_SEXT || (index->opcode == OP_ZEXT && (index->flags & FLAG_NNEG));
  Value *sum = is_extended ? operand(as_inst(index), 0) : index;
  uint128 offset;
  Value *term = strip_added_constant(sum, &offset);
  if (term == sum || !has_one_use(sum) || (is_extended && !(sum->flags & (FLAG_NSW | FLAG_DISJOINT)))) return NULL;
  Builder *builder = &combiner->builder;
  int128 steps = sign_extend(offset, type_width(sum->type));
  // The address in between lies between the other two if both parts go forwards.
  bool stays_inside = steps > 0 && (sum->flags & (FLAG_NSW | FLAG_DISJOINT)) && is_known_non_negative(term, gep);
  Flags flags = stays_inside ? gep->flags & FLAGS_INBOUNDS : 0;
  Value *first = build_gep(builder, gep->source_type,
                           (Value *[]){operand(gep, 0), build_resize(builder, term, index->type, true)}, 2, flags);
  return build_gep(builder, gep->source_type, (Value *[]){first, const_signed(index->type, steps)}, 2, flags);
}

Value *combine_address(Combiner *combiner, Inst *gep) {
  Value *base = operand(gep, 0), *result;
  if (is_poison(base)) return gep->type->poison;
  if (gep->operand_count == 1) return base;
  if (is_byte_step(gep) && operand(gep, 1)->kind == VALUE_INT && type_is_pointer(gep->type))
    return base->opcode == OP_SELECT ? combine_into_choices(combiner, gep) : NULL;
  bool stays = base->type == gep->type,
       is_sizeless = gep->source_type->has_fixed_size && gep->source_type->alloc_size == 0;
  for (uint32_t index = 1; index < gep->operand_count; index++) {
    if (is_poison(operand(gep, index))) return gep->type->poison;
    stays &= is_zero(operand(gep, index)) || (is_sizeless && gep->operand_count == 2);
  }
  if (stays) return base;
  if ((result = drop_zero_index(gep)) || (result = resize_indices(combiner, gep)) ||
      (result = merge_steps(combiner, gep)))
    return result;
  if ((result = undo_exact_scaling(combiner, gep)) || (result = split_constant_term(combiner, gep))) return result;
  return combine_into_choices(combiner, gep);
}

// The getelementptrs that lead from a base to an address, outermost first.
typedef struct Chain {
  Inst *steps[MAX_CHAIN];
  uint32_t count;
} Chain;

static bool has_computable_offset(const Inst *gep) {
  if (!gep || !type_is_pointer(gep->type) || !gep->source_type->has_fixed_size || gep->operand_count > MAX_INDICES)
    return false;
  return gep->type->index_bits == gep->type->bits && gep->type->bits <= 64 && !gep->type->is_non_integral;
}

static Value *chain_base(Value *address, const Chain *chain) {
  return chain->count ? operand(chain->steps[chain->count - 1], 0) : address;
}

static bool extend_chain(Value *address, Chain *chain) {
  Inst *gep = as_op(chain_base(address, chain), OP_GEP);
  if (chain->count == MAX_CHAIN || !has_computable_offset(gep)) return false;
  chain->steps[chain->count++] = gep;
  return true;
}

static bool find_common_base(Value *a, Value *b, Chain *to_a, Chain *to_b) {
  to_a->count = 0;
  do {
    to_b->count = 0;
    do {
      if (chain_base(a, to_a) == chain_base(b, to_b)) return true;
    } while (extend_chain(b, to_b));
  } while (extend_chain(a, to_a));
  return false;
}

static Flags chain_flags(const Chain *chain) {
  Flags flags = FLAGS_GEP;
  for (uint32_t index = 0; index < chain->count; index++)
    flags = chain->count == 1 ? chain->steps[0]->flags : merged_flags(flags, chain->steps[index]->flags);
  return flags;
}

// How many instructions it takes to compute the offset, less those that then go.
static int chain_cost(const Chain *chain) {
  int cost = 0;
  bool goes = true;
  for (uint32_t index = 0; index < chain->count; index++) {
    const Inst *gep = chain->steps[index];
    goes &= has_one_use(&gep->value);
    for (uint32_t at = 1; at < gep->operand_count; at++)
      cost += !is_constant(operand(gep, at)) * (1 + !is_byte_step(gep));
    cost -= goes;
  }
  return cost;
}

static Value *add_term(Builder *builder, Value *sum, Value *term, Flags flags) {
  return is_zero(sum) ? term : is_zero(term) ? sum : build_binary(builder, OP_ADD, sum, term, flags);
}

static Value *build_scaled(Builder *builder, Value *steps, uint64_t size, Flags flags) {
  return size == 1 ? steps : build_binary(builder, OP_MUL, steps, const_int(steps->type, size), flags);
}

static Value *build_chain_offset(Builder *builder, const Chain *chain, const Type *type) {
  Flags promised = chain_flags(chain), flags = (promised & FLAG_NUSW ? FLAG_NSW : 0) | (promised & FLAG_NUW);
  Value *total = const_zero(type);
  for (uint32_t index = chain->count; index--;) {
    const Inst *gep = chain->steps[index];
    const Type *stepped = NULL;
    Value *sum = const_zero(type);
    for (uint32_t at = 1; at < gep->operand_count; at++) {
      Value *step = operand(gep, at), *term;
      const Type *outer = stepped;
      stepped = outer ? gep_step(outer, step) : gep->source_type;
      if (outer && outer->kind == TYPE_STRUCT)
        term = const_int(type, outer->offsets[const_bits(step)]);
      else
        term = build_scaled(builder, build_resize(builder, step, type, true), stepped->alloc_size, flags);
      sum = add_term(builder, sum, term, flags);
    }
    total = add_term(builder, total, sum, flags);
  }
  return total;
}

// Two steps of the same length from different bases compare as the bases do.
static Value *compare_bases(Combiner *combiner, Inst *compare) {
  const Inst *a = as_op(operand(compare, 0), OP_GEP), *b = as_op(operand(compare, 1), OP_GEP);
  if (!a || !b || a->source_type != b->source_type || a->operand_count != b->operand_count ||
      operand(a, 0)->type != a->type || operand(b, 0)->type != b->type)
    return NULL;
  for (uint32_t index = 1; index < a->operand_count; index++)
    if (operand(a, index) != operand(b, index)) return NULL;
  if (!predicate_is_equality(compare->predicate) && !(a->flags & b->flags & (FLAG_NUSW | FLAG_NUW))) return NULL;
  return build_compare(&combiner->builder, compare->predicate, operand(a, 0), operand(b, 0));
}

// The integer or pointer that `value` is a cast of, if it has that type and the cast loses nothing.
static Value *uncast(Combiner *combiner, Value *value, const Inst *model) {
  const Type *type = operand(model, 0)->type;
  if (value->opcode == model->opcode)
    return operand(as_inst(value), 0)->type == type ? operand(as_inst(value), 0) : NULL;
  if (is_zero(value)) return const_zero(type);
  return is_plain_constant(value) && model->opcode == OP_PTRTOINT
             ? build_cast(&combiner->builder, OP_INTTOPTR, value, type)
             : NULL;
}

static Value *compare_through_casts(Combiner *combiner, Inst *compare) {
  const Inst *cast = as_inst(operand(compare, 0));
  Value *source = operand(cast, 0);
  if (type_width(source->type) != type_width(cast->type) || source->type->scalar->is_non_integral ||
      cast->type->scalar->is_non_integral)
    return NULL;
  Value *other = uncast(combiner, operand(compare, 1), cast);
  return other ? build_compare(&combiner->builder, compare->predicate, source, other) : NULL;
}

Value *combine_address_compare(Combiner *combiner, Inst *compare) {
  Value *a = operand(compare, 0), *b = operand(compare, 1);
  if (a->opcode == OP_PTRTOINT || a->opcode == OP_INTTOPTR) return compare_through_casts(combiner, compare);
  if ((a->opcode != OP_GEP && b->opcode != OP_GEP) || predicate_is_signed(compare->predicate)) return NULL;
  bool is_equality = predicate_is_equality(compare->predicate);
  if (b->kind == VALUE_NULL && is_equality && (a->flags & FLAG_INBOUNDS) &&
      !null_is_valid(combiner->function, a->type->address_space))
    return build_compare(&combiner->builder, compare->predicate, operand(as_inst(a), 0), b);
  Chain to_a, to_b;
  if (!find_common_base(a, b, &to_a, &to_b)) return compare_bases(combiner, compare);
  Flags flags = chain_flags(&to_a) & chain_flags(&to_b);
  bool is_one_step_each = to_a.count <= 1 && to_b.count <= 1;
  if ((!is_equality && !flags) || chain_cost(&to_a) + chain_cost(&to_b) > (is_one_step_each && flags ? 4 : 2))
    return NULL;
  Predicate predicate =
      is_equality || (flags & FLAG_NUW) ? compare->predicate : (Predicate)(compare->predicate + (ICMP_SGT - ICMP_UGT));
  Value *left = build_chain_offset(&combiner->builder, &to_a, type_of_index(a->type));
  return build_compare(&combiner->builder, predicate, left, build_chain_offset(&combiner->builder, &to_b, left->type));
}

Value *combine_address_difference(Combiner *combiner, Inst *sub) {
  const Inst *a = as_op(operand(sub, 0), OP_PTRTOINT), *b = as_op(operand(sub, 1), OP_PTRTOINT);
  Chain to_a, to_b;
  if (!a || !b || !find_common_base(operand(a, 0), operand(b, 0), &to_a, &to_b)) return NULL;
  if (sub->type != type_of_index(operand(a, 0)->type) || chain_cost(&to_a) + chain_cost(&to_b) > 4) return NULL;
  Value *left = build_chain_offset(&combiner->builder, &to_a, sub->type),
        *right = build_chain_offset(&combiner->builder, &to_b, sub->type);
  return build_binary(&combiner->builder, OP_SUB, left, right,
                      chain_flags(&to_a) & chain_flags(&to_b) & FLAG_INBOUNDS ? FLAG_NSW : 0);
}

Value *combine_address_as_integer(Combiner *combiner, Inst *cast) {
  Value *address = operand(cast, 0);
  Chain chain = {.count = 0};
  while (has_one_use(chain_base(address, &chain)) && extend_chain(address, &chain)) continue;
  Value *base = chain_base(address, &chain);
  Value *start = base->kind == VALUE_NULL      ? const_zero(cast->type)
                 : base->opcode == OP_INTTOPTR ? operand(as_inst(base), 0)
                                               : NULL;
  if (!chain.count || !start || start->type != cast->type) return NULL;
  return add_term(&combiner->builder, start, build_chain_offset(&combiner->builder, &chain, cast->type), 0);
}
