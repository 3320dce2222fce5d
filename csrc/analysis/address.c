// Takes getelementptrs apart into a sum of scaled indices.
#include "analysis/address.h"

#include "ir/constant.h"
#include "ir/operation.h"

enum { MAX_TERMS = 8, MAX_GEPS = 6, MAX_INDEX_DEPTH = 6 };

// How a variable gets to the index width.
typedef enum Extension { AS_IT_IS, SIGN_EXTENDED, ZERO_EXTENDED } Extension;

typedef struct Term {
  const Value *variable;
  Extension extension;
  uint64_t scale;
} Term;

typedef struct Sum {
  Term terms[MAX_TERMS];
  uint32_t count, width;
  uint64_t constant;
  bool relies_on_flags;
} Sum;

static uint64_t extended(const Value *constant, Extension extension) {
  return extension == ZERO_EXTENDED ? (uint64_t)const_bits(constant) : (uint64_t)const_signed_value(constant);
}

// Moves one operation from the term's variable into its scale or the sum's constant.
static bool peel(Sum *sum, Term *term) {
  const Inst *inst = as_inst(term->variable);
  if (!inst) return false;
  if (inst->opcode == OP_ZEXT || (inst->opcode == OP_SEXT && term->extension != ZERO_EXTENDED)) {
    *term = (Term){operand(inst, 0), inst->opcode == OP_ZEXT ? ZERO_EXTENDED : SIGN_EXTENDED, term->scale};
    return true;
  }
  if (!inst_is(inst, IS_BINARY) || operand(inst, 1)->kind != VALUE_INT) return false;
  Flags kept = inst->flags & FLAG_DISJOINT ? FLAGS_WRAP : inst->flags;
  if (term->extension != AS_IT_IS && !(kept & (term->extension == SIGN_EXTENDED ? FLAG_NSW : FLAG_NUW))) return false;
  uint64_t amount = extended(operand(inst, 1), term->extension);
  if (inst->opcode == OP_ADD || inst->flags & FLAG_DISJOINT) {
    sum->constant += amount * term->scale;
  } else if (inst->opcode == OP_SUB) {
    sum->constant -= amount * term->scale;
  } else if (inst->opcode == OP_MUL) {
    term->scale *= amount;
  } else if (inst->opcode == OP_SHL && amount < inst->type->bits) {
    term->scale <<= amount;
  } else {
    return false;
  }
  sum->relies_on_flags |= term->extension != AS_IT_IS || inst->flags & FLAG_DISJOINT;
  term->variable = operand(inst, 0);
  return true;
}

static bool add_index(Sum *sum, const Value *index, uint64_t scale) {
  if (!type_is_int(index->type) || index->type->bits > sum->width) return false;
  if (index->kind == VALUE_INT) {
    sum->constant += extended(index, SIGN_EXTENDED) * scale;
    return true;
  }
  Term term = {index, index->type->bits < sum->width ? SIGN_EXTENDED : AS_IT_IS, scale};
  for (uint32_t depth = 0; depth < MAX_INDEX_DEPTH && peel(sum, &term);) depth++;
  if (is_undef_or_poison(term.variable)) return false;
  for (Term *known = sum->terms; known < sum->terms + sum->count; known++) {
    if (known->variable != term.variable || known->extension != term.extension) continue;
    known->scale += term.scale;
    return true;
  }
  if (sum->count == MAX_TERMS) return false;
  sum->terms[sum->count++] = term;
  return true;
}

static bool add_gep(Sum *sum, const Inst *gep, uint64_t sign) {
  const Type *type = gep->source_type;
  if (!type->has_fixed_size) return false;
  for (uint32_t at = 1; at < gep->operand_count; at++) {
    const Value *index = operand(gep, at);
    if (at > 1 && type->kind == TYPE_STRUCT) {
      sum->constant += sign * type->offsets[(uint32_t)const_bits(strip_splat(index))];
      type = gep_step(type, index);
      continue;
    }
    if (at > 1 && type_is_vector(type)) return false;
    if (at > 1) type = type->element;
    if (!add_index(sum, index, sign * type->alloc_size)) return false;
  }
  return true;
}

// Adds or subtracts the location's offset from the pointer that is returned; NULL if it cannot.
static const Value *add_address(Sum *sum, const Location *location, uint64_t sign) {
  const Value *base = location->base;
  sum->constant += sign * (uint64_t)location->offset;
  for (uint32_t step = 0; step < MAX_GEPS && base->opcode == OP_GEP; step++) {
    if (!add_gep(sum, (const Inst *)base, sign)) return NULL;
    PointerOffset split = pointer_strip_offset(operand((const Inst *)base, 0));
    sum->constant += sign * (uint64_t)split.offset;
    base = split.base;
  }
  return base;
}

bool address_distance(const Location *from, const Location *to, Distance *distance) {
  const Type *pointer = to->base->type;
  if (pointer != from->base->type || !type_is_pointer(pointer) || pointer->index_bits > 64) return false;
  Sum sum = {.width = pointer->index_bits};
  const Value *root = add_address(&sum, to, 1);
  if (!root || root != add_address(&sum, from, UINT64_MAX)) return false;

  uint64_t scales = 0;
  bool rises = sum.width == 64, falls = rises;
  for (const Term *term = sum.terms; term < sum.terms + sum.count; term++) {
    int64_t scale = offset_wrapped(pointer, term->scale);
    if (!scale) continue;
    scales |= term->scale;
    // So small a product cannot wrap round.
    bool is_small =
        term->extension == ZERO_EXTENDED && term->variable->type->bits <= 32 && scale < 1 << 24 && scale > -(1 << 24);
    rises = rises && is_small && scale > 0;
    falls = falls && is_small && scale < 0;
  }
  *distance = (Distance){offset_wrapped(pointer, sum.constant), scales & -scales, rises, falls};
  return true;
}

bool address_relies_on_flags(const Location *location) {
  Sum sum = {.width = location->base->type->index_bits};
  add_address(&sum, location, 1);
  return sum.relies_on_flags;
}
