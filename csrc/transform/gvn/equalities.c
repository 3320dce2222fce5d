// Facts hang on numbers and are undone in stack order, so no list of uses is ever searched.
#include "transform/gvn/equalities.h"

#include "analysis/range.h"
#include "ir/constant.h"

enum { MAX_CONDITION_DEPTH = 5, MAX_FACTS_READ = 6 };

static bool is_wide_equality(const Fact *fact) {
  return fact->kind != FACT_CONDITION && !type_is_bool(fact->other->type);
}

static void add_fact(Gvn *gvn, FactKind kind, Value *subject, Value *other, bool holds) {
  Number *number = as_number(number_of(&gvn->numbers, subject));
  if (!number) return;
  Fact *fact = UNSET_ARRAY(gvn->arena, Fact, 1);
  *fact = (Fact){kind, holds, number, other, number->fact};
  number->fact = fact;
  gvn->wide_equalities += is_wide_equality(fact);
  PUSH(gvn->arena, &gvn->facts, fact);
}

void forget_facts(Gvn *gvn, uint32_t count) {
  while (gvn->facts.count > count) {
    const Fact *fact = POP(&gvn->facts);
    fact->subject->fact = fact->earlier;
    gvn->wide_equalities -= is_wide_equality(fact);
  }
}

// Of two values that dominate one place.
static bool is_older(const Value *a, const Value *b) {
  if (!is_local(a) || !is_local(b)) return !is_local(a);
  if (a->kind != b->kind) return a->kind == VALUE_ARGUMENT;
  return a->kind == VALUE_ARGUMENT ? a->id < b->id : value_dominates(a, (const Inst *)b);
}

// Equal addresses do not give the same rights: one pointer may be just past another object.
static bool has_provenance_of(const Gvn *gvn, const Value *replacement, const Value *pointer) {
  if (replacement->kind == VALUE_NULL) return !null_is_valid(gvn->function, pointer->type->address_space);
  return underlying_object(replacement) == underlying_object(pointer);
}

static void assume_equal(Gvn *gvn, Value *a, Value *b) {
  bool keeps_first = is_older(a, b);
  Value *kept = keeps_first ? a : b, *replaced = keeps_first ? b : a;
  if (a == b || is_undef_or_poison(kept)) return;
  bool is_address = type_is_pointer(a->type) && !has_provenance_of(gvn, kept, replaced);
  add_fact(gvn, is_address ? FACT_ADDRESS : FACT_EQUAL, replaced, kept, true);
}

// Zeros of both signs compare equal, and a subnormal may be flushed to one. The two long formats spell a number in
// several ways.
static bool equals_only_itself(const Value *value) {
  if (value->kind != VALUE_FLOAT) return false;
  static const uint8_t fraction_bits[] = {
      [TYPE_HALF] = 10, [TYPE_BFLOAT] = 7, [TYPE_FLOAT] = 23, [TYPE_DOUBLE] = 52, [TYPE_FP128] = 112};
  TypeKind kind = value->type->kind;
  if (kind == TYPE_X86_FP80 || kind == TYPE_PPC_FP128) return false;
  return (const_bits(value) & ~sign_bit(type_width(value->type))) >> fraction_bits[kind];
}

static void assume_comparison(Gvn *gvn, Inst *compare, bool holds) {
  Value *left = operand(compare, 0), *right = operand(compare, 1);
  add_fact(gvn, FACT_CONDITION, left, &compare->value, holds);
  add_fact(gvn, FACT_CONDITION, right, &compare->value, holds);
  Predicate predicate = holds ? compare->predicate : predicate_inverted(compare->predicate);
  bool floats_are_equal = predicate == FCMP_OEQ || (predicate == FCMP_UEQ && compare->flags & FLAG_NNAN);
  if (predicate == ICMP_EQ || (floats_are_equal && (equals_only_itself(left) || equals_only_itself(right))))
    assume_equal(gvn, left, right);
}

static void assume_bool(Gvn *gvn, Value *condition, bool holds, uint32_t depth) {
  if (!is_local(condition) || depth > MAX_CONDITION_DEPTH) return;
  add_fact(gvn, FACT_EQUAL, condition, const_bool(module_of(condition), holds), true);
  Inst *inst = as_inst(condition);
  if (!inst) return;
  if (inst_is(inst, IS_COMPARE)) {
    assume_comparison(gvn, inst, holds);
  } else if (inst->opcode == (holds ? OP_AND : OP_OR)) {
    assume_bool(gvn, operand(inst, 0), holds, depth + 1);
    assume_bool(gvn, operand(inst, 1), holds, depth + 1);
  } else if (inst->opcode == OP_SELECT && (is_int(operand(inst, 1), !holds) || is_int(operand(inst, 2), !holds))) {
    bool takes_first = is_int(operand(inst, 2), !holds);
    assume_bool(gvn, operand(inst, 0), takes_first, depth + 1);
    assume_bool(gvn, operand(inst, takes_first ? 1 : 2), holds, depth + 1);
  } else if (inst->opcode == OP_XOR && is_int(operand(inst, 1), 1)) {
    assume_bool(gvn, operand(inst, 0), !holds, depth + 1);
  } else if (inst->opcode == OP_TRUNC && inst->flags & FLAG_NUW) {
    assume_equal(gvn, operand(inst, 0), const_int(operand(inst, 0)->type, holds));
  }
}

void assume_condition(Gvn *gvn, Value *condition, bool holds) { assume_bool(gvn, condition, holds, 0); }

void assume_edge(Gvn *gvn, Block *from, uint32_t index) {
  const Inst *branch = from->last;
  if (branch->opcode == OP_BR && from->succ_count == 2) assume_condition(gvn, operand(branch, 0), index == 0);
  if (branch->opcode == OP_SWITCH && index > 0) assume_equal(gvn, operand(branch, 0), operand(branch, index));
}

Value *known_equal(const Number *number, bool only_address_counts) {
  const Fact *fact = number->fact;
  for (uint32_t read = 0; fact && read < MAX_FACTS_READ; fact = fact->earlier, read++)
    if (fact->kind == FACT_EQUAL || (fact->kind == FACT_ADDRESS && only_address_counts)) return fact->other;
  return NULL;
}

Value *implied_result(Gvn *gvn, const Inst *compare) {
  if (!type_is_bool(compare->type)) return NULL;
  const Number *subject = as_number(number_of(&gvn->numbers, operand(compare, !is_local(operand(compare, 0)))));
  const Fact *fact = subject ? subject->fact : NULL;
  for (uint32_t read = 0; fact && read < MAX_FACTS_READ; fact = fact->earlier, read++) {
    Truth truth = fact->kind == FACT_CONDITION ? condition_implies(fact->other, fact->holds, &compare->value) : 0;
    if (truth) return const_bool(compare->type->module, truth == TRUTH_TRUE);
  }
  return NULL;
}
