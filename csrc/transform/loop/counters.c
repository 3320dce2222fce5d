// A counter whose step cannot wrap equals the low bits of a wider one, or is poison. So does any sum or product of it
// that cannot wrap, and each extension of those is the wide value itself.
#include "transform/loop/counters.h"

#include "analysis/loops.h"
#include "analysis/range.h"
#include "ir/builder.h"

enum { WIDENED, TESTS_TO_EQUALITY };
enum { MAX_DEPTH = 3, MAX_USERS = 64 };

typedef struct Counter {
  const Loops *loops;
  const Loop *loop;
  Inst *phi, *next;
  uint32_t entering; // The phi's operand for the start; the other is `next`.
  bool is_signed;
  const Type *wide_type;
} Counter;

static bool find_counter(Counter *counter, Inst *phi) {
  Inst *next = as_op(operand(phi, !counter->entering), OP_ADD);
  counter->phi = phi;
  counter->next = next;
  return type_is_int(phi->type) && next && operand(next, 0) == &phi->value &&
         loop_is_invariant(counter->loops, counter->loop, operand(next, 1));
}

// Going up by one from a value that is not past the limit, a counter cannot miss it. The code generator can turn such a
// test into a count down to zero.
static bool test_for_equality(const Counter *counter) {
  Block *header = counter->loop->header;
  const Block *latch = predecessor(header, !counter->entering);
  Inst *test = latch->last->opcode == OP_BR && latch->succ_count == 2 ? as_op(operand(latch->last, 0), OP_ICMP) : NULL;
  if (!test || !has_one_use(&test->value) || !is_int(operand(counter->next, 1), 1)) return false;
  bool stays_if_true = successor(latch, 0) == header, is_after_step = operand(test, 0) == &counter->next->value;
  Predicate stays = stays_if_true ? test->predicate : predicate_inverted(test->predicate);
  Value *limit = operand(test, 1), *start = operand(counter->phi, counter->entering);
  if ((!is_after_step && operand(test, 0) != &counter->phi->value) || (stays != ICMP_SLT && stays != ICMP_ULT))
    return false;
  if (!loop_is_invariant(counter->loops, counter->loop, limit)) return false;
  Predicate begins = is_after_step ? stays : stays == ICMP_SLT ? ICMP_SLE : ICMP_ULE;
  if (known_comparison(begins, start, limit, header->first) != TRUTH_TRUE) return false;
  test->predicate = stays_if_true ? ICMP_NE : ICMP_EQ;
  test->flags = 0;
  return true;
}

static Flags needed_flag(const Counter *counter) { return counter->is_signed ? FLAG_NSW : FLAG_NUW; }

static bool is_extension(const Counter *counter, const Inst *inst) {
  if (inst->opcode == OP_SEXT) return counter->is_signed;
  return inst->opcode == OP_ZEXT && (!counter->is_signed || (inst->flags & FLAG_NNEG));
}

// Whether the use's instruction gives the same on wide operands, of which the other is invariant.
static bool can_widen(const Counter *counter, const Use *use) {
  const Inst *user = use->user;
  if (!inst_is(user, IS_BINARY | IS_COMPARE) || !loop_contains(counter->loops, counter->loop, user->block))
    return false;
  if (!loop_is_invariant(counter->loops, counter->loop, operand(user, !use_index(use)))) return false;
  switch (user->opcode) {
  case OP_ICMP: return counter->is_signed || !predicate_is_signed(user->predicate);
  case OP_OR: return user->flags & FLAG_DISJOINT;
  case OP_SHL: return use_index(use) == 0 && (user->flags & needed_flag(counter));
  case OP_ADD:
  case OP_SUB:
  case OP_MUL: return user->flags & needed_flag(counter);
  default: return false;
  }
}

// The native type to which the value, or something computed from it, is extended in the loop; NULL if there is none.
static const Type *extended_type(const Counter *counter, const Inst *narrow, uint32_t depth) {
  uint32_t seen = 0;
  FOR_EACH_USE(use, narrow) {
    const Inst *user = use->user;
    if (++seen > (uint32_t)MAX_USERS >> depth) break;
    if (is_extension(counter, user) && loop_contains(counter->loops, counter->loop, user->block) &&
        data_layout_is_native_width(&module_of(&user->value)->layout, type_width(user->type)))
      return user->type;
    bool leads_on = depth < MAX_DEPTH && user->opcode != OP_ICMP && can_widen(counter, use);
    const Type *type = leads_on ? extended_type(counter, user, depth + 1) : NULL;
    if (type) return type;
  }
  return NULL;
}

static Value *extend(const Counter *counter, Builder *builder, Value *value) {
  return build_resize(builder, value, counter->wide_type, counter->is_signed);
}

static Value *wide_copy(const Counter *counter, const Use *use, Value *wide) {
  Inst *user = use->user;
  Builder builder = builder_before(user);
  Value *operands[2];
  operands[use_index(use)] = wide;
  operands[!use_index(use)] = extend(counter, &builder, operand(user, !use_index(use)));
  if (user->opcode == OP_ICMP) return build_compare(&builder, user->predicate, operands[0], operands[1]);
  return build_binary(&builder, user->opcode, operands[0], operands[1],
                      user->flags & (needed_flag(counter) | FLAG_DISJOINT));
}

// Replaces `narrow` by the low bits of `wide`, after moving the users that gain from it to the wide value.
static void replace_by_wide(const Counter *counter, Inst *narrow, Value *wide, uint32_t depth) {
  for (Use *use = narrow->uses, *next; use; use = next) {
    Inst *user = use->user;
    next = use->next;
    if (is_extension(counter, user) && user->type == counter->wide_type) {
      inst_replace(user, wide);
    } else if (user->opcode == OP_ICMP && can_widen(counter, use)) {
      inst_replace(user, wide_copy(counter, use, wide));
    } else if (depth < MAX_DEPTH && can_widen(counter, use) &&
               extended_type(counter, user, depth + 1) == counter->wide_type) {
      replace_by_wide(counter, user, wide_copy(counter, use, wide), depth + 1);
    }
  }
  Builder builder = builder_before(narrow->opcode == OP_PHI ? block_insertion_point(narrow->block) : narrow);
  Value *low = build_operation(
      &builder,
      &(Operation){
          .opcode = OP_TRUNC, .flags = needed_flag(counter), .count = 1, .type = narrow->type, .operands = &wide});
  inst_replace(narrow, low);
  if (!as_inst(low)->uses) inst_erase(as_inst(low));
}

static bool widen(Counter *counter) {
  Inst *phi = counter->phi, *next = counter->next, *entry = predecessor(phi->block, counter->entering)->last;
  if (entry->opcode != OP_BR || predecessor(phi->block, !counter->entering)->last->opcode != OP_BR) return false;
  counter->is_signed = next->flags & FLAG_NSW;
  counter->wide_type = next->flags & FLAGS_WRAP ? extended_type(counter, phi, 0) : NULL;
  if (!counter->wide_type && counter->is_signed && (next->flags & FLAG_NUW)) {
    counter->is_signed = false;
    counter->wide_type = extended_type(counter, phi, 0);
  }
  if (!counter->wide_type) return false;

  Inst *wide = phi_create(phi->block, counter->wide_type);
  Builder builder = builder_before(entry);
  set_operand(wide, counter->entering, extend(counter, &builder, operand(phi, counter->entering)));
  Value *wide_next = wide_copy(counter, &next->operands[0], &wide->value);
  set_operand(wide, !counter->entering, wide_next);
  set_operand(phi, !counter->entering, phi->type->poison);
  replace_by_wide(counter, next, wide_next, 1);
  replace_by_wide(counter, phi, &wide->value, 0);
  return true;
}

static bool run_loop_counters(PassRun *run) {
  Loops loops = loops_find(run->function, run->scratch);
  uint64_t *counters = run->counters, before = counters[WIDENED] + counters[TESTS_TO_EQUALITY];
  for (uint32_t index = 0; index < loops.count; index++) {
    Block *header = loops.all[index]->header;
    if (header->pred_count != 2) continue;
    Counter counter = {.loops = &loops, .loop = loops.all[index]};
    counter.entering = loop_contains(&loops, counter.loop, predecessor(header, 0));
    FOR_EACH_PHI(phi, header) {
      if (!find_counter(&counter, phi)) continue;
      counters[TESTS_TO_EQUALITY] += test_for_equality(&counter);
      counters[WIDENED] += widen(&counter);
    }
  }
  return counters[WIDENED] + counters[TESTS_TO_EQUALITY] != before;
}

const Pass loop_counters_pass = {.name = "loop_counters",
                                 .run = run_loop_counters,
                                 .counters = (const char *const[]){"widened", "tests_to_equality", NULL}};
