// Translation changes only the phis in an expression. It keeps its shape, which is its operation with its constants,
// and the shapes of its operands, unless it folds. So it can be found again only if another instruction looks alike.
// Shapes are counted by a hash of their contents, so a collision is harmless and is the same in every run.
#include "transform/gvn/outlook.h"

#include "ir/constant.h"
#include "support/hash.h"

enum { COUNTS_PER_EXPRESSION = 16, COUNTS_PER_BYTE = 4, MAX_PHI_DEPTH = 2, MAX_NESTED_OPERANDS = 6, MAX_DEPTH = 16 };

typedef struct Shapes {
  uint8_t *counts; // Two bits each, which stop at 2.
  uint64_t mask;
} Shapes;

static uint64_t shape_of(const Number *number) {
  uint64_t shape = number->opcode;
  if (number->is_offset) return shape + (number->detail << 8);
  const Value *last = number->count ? number->operands[number->count - 1] : NULL;
  if (!last || last->kind != VALUE_INT) return shape;
  return shape + ((uint64_t)number->predicate << 8) + ((uint64_t)const_bits(last) << 16);
}

// A phi or a load may become anything.
static bool keeps_shape(const Number *number) { return number_is_expression(number) && number->opcode != OP_LOAD; }

// A pinned operand stays the very same number. This is no number's shape.
static uint64_t identity_of(const Number *number) { return ((uint64_t)number->id << 8) + UINT8_MAX; }

// `input` is the shape or identity of an operand, or 0 for the operation alone.
static uint64_t count_index(const Shapes *shapes, uint64_t shape, uint64_t input) {
  return hash_mix(hash_mix(0, input), shape) & shapes->mask;
}

static uint32_t count_at(const Shapes *shapes, uint64_t index) {
  return shapes->counts[index / COUNTS_PER_BYTE] >> index % COUNTS_PER_BYTE * 2 & 3;
}

static void raise_count(Shapes *shapes, uint64_t index) {
  shapes->counts[index / COUNTS_PER_BYTE] += (count_at(shapes, index) < 2) << index % COUNTS_PER_BYTE * 2;
}

static Shapes *count_shapes(Gvn *gvn) {
  Shapes *shapes = NEW(gvn->arena, Shapes);
  uint64_t size = (uint64_t)COUNTS_PER_EXPRESSION << bit_length(gvn->expressions.count);
  *shapes = (Shapes){NEW_ARRAY(gvn->arena, uint8_t, size / COUNTS_PER_BYTE), size - 1};
  for (uint32_t at = 0; at < gvn->expressions.count; at++) {
    const Number *number = gvn->expressions.items[at].number;
    if (number->opcode == OP_LOAD) continue;
    uint64_t shape = shape_of(number);
    raise_count(shapes, count_index(shapes, shape, 0));
    for (uint32_t index = 0; index < number->count; index++) {
      const Number *input = as_number(number->operands[index]);
      if (input && keeps_shape(input)) raise_count(shapes, count_index(shapes, shape, shape_of(input)));
      if (input && input->is_pinned) raise_count(shapes, count_index(shapes, shape, identity_of(input)));
    }
  }
  return shapes;
}

// Whether some edge gives the phi a constant, or leaves it as it is. A loop variable's start does not count: what is
// missing round the loop is not inserted there.
static bool may_be_fixed(const Gvn *gvn, const Inst *phi, uint32_t depth) {
  if (depth && phi->operand_count > MAX_NESTED_OPERANDS) return true;
  for (uint32_t index = 0; index < phi->operand_count; index++) {
    if (facts_of(gvn, phi->block)->heads_cycle && !closes_cycle(phi->block, index)) continue;
    const Value *value = operand(phi, index);
    if (!is_local(value) || value == &phi->value) return true;
    if (value->opcode == OP_PHI && depth < MAX_PHI_DEPTH && may_be_fixed(gvn, (const Inst *)value, depth + 1))
      return true;
  }
  return false;
}

static bool has_lookalike(Gvn *gvn, const Number *number) {
  if (!gvn->shapes) gvn->shapes = count_shapes(gvn);
  const Shapes *shapes = gvn->shapes;
  uint32_t own = number->is_computed;
  uint64_t shape = shape_of(number);
  for (uint32_t index = 0; index < number->count; index++) {
    const Number *input = as_number(number->operands[index]);
    if (!input || (!input->is_pinned && !keeps_shape(input))) continue;
    if (input->outlook == OUTLOOK_NONE && number_changes_at(input, number->home)) return false;
    uint64_t lasting = input->is_pinned ? identity_of(input) : shape_of(input);
    if (count_at(shapes, count_index(shapes, shape, lasting)) <= own) return false;
  }
  return count_at(shapes, count_index(shapes, shape, 0)) > own;
}

static Outlook outlook_of(Gvn *gvn, const Number *number, uint32_t depth) {
  if (number->opcode == OP_PHI)
    return inst_is_erased(number->model) || may_be_fixed(gvn, number->model, 0) ? OUTLOOK_FOLDS : OUTLOOK_RECURS;
  if (number->state || depth == MAX_DEPTH) return OUTLOOK_FOLDS;
  for (uint32_t index = 0; index < number->count; index++) {
    Number *input = as_number(number->operands[index]);
    if (!input || input->is_pinned) continue;
    if (input->outlook == OUTLOOK_UNKNOWN) judge_outlook(gvn, input, depth + 1);
    if (input->outlook == OUTLOOK_FOLDS) return OUTLOOK_FOLDS;
  }
  return has_lookalike(gvn, number) ? OUTLOOK_RECURS : OUTLOOK_NONE;
}

void judge_outlook(Gvn *gvn, Number *number, uint32_t depth) { number->outlook = outlook_of(gvn, number, depth); }
