// Some trees have so few distinct cases that all can be computed: those that only compare and choose among up to
// three values, and those that compute from a few booleans. The results then show what simpler thing the tree is.
#include "analysis/poison.h"
#include "ir/eval.h"
#include "transform/combine/transforms.h"
#include "transform/combine/truth_table.h"

enum { MAX_CASE_DEPTH = 4, MAX_ORDERED_LEAVES = 3, ORDERED_WIDTH = 3 };

// Computes the operations of a cone from `values`, which has its other nodes. Flags are ignored, which only makes more
// cases defined. `ordered` stands in for every type but i1, if it is set.
static bool evaluate(const Cone *cone, const Type *ordered, uint128 *values) {
  for (uint32_t index = 0; index < cone->count; index++) {
    const ConeNode *node = &cone->nodes[index];
    if (!node->input_count) continue;
    const Inst *inst = as_inst(node->value);
    const Type *type = operand(inst, 0)->type->scalar;
    uint128 inputs[MAX_CONE_INPUTS] = {0};
    for (uint32_t at = 0; at < node->input_count; at++) inputs[at] = values[node->inputs[at]];
    if (ordered && !type_is_bool(type)) type = ordered;
    Evaluated result = {inputs[0] ? inputs[1] : inputs[2], OUTCOME_VALUE};
    if (inst->opcode == OP_CALL)
      result = eval_intrinsic(intrinsic_of(node->value), 0, type, type, inputs);
    else if (inst_is(inst, IS_CAST))
      result = eval_cast(inst->opcode, 0, type, inst->type->scalar, inputs[0]);
    else if (inst->opcode != OP_SELECT)
      result = eval_arithmetic(inst->opcode, inst->predicate, 0, type, inputs[0], inputs[1]);
    if (result.outcome != OUTCOME_VALUE) return false;
    values[index] = result.bits;
  }
  return true;
}

static bool set_constants(const Cone *cone, uint128 *values) {
  for (uint32_t index = 0; index < cone->count; index++)
    if (is_constant(cone->nodes[index].value) && !match_int(cone->nodes[index].value, &values[index])) return false;
  return true;
}

static bool computes_from_booleans(const Inst *inst) {
  if (!is_tracked_int(inst->type) || type_width(inst->type) == 1) return false;
  if (inst->opcode == OP_SELECT) return types_have_same_lanes(inst->type, operand(inst, 0)->type);
  return inst_is(inst, IS_BINARY) || (inst->opcode >= OP_TRUNC && inst->opcode <= OP_SEXT);
}

// Whether booleans are near enough below a value for a cone to be worth collecting.
static bool starts_from_boolean(const Value *value, uint32_t depth) {
  if (value->opcode == OP_SELECT) return is_constant(operand(as_inst(value), 1));
  if (is_extended_boolean(value)) return true;
  if (!depth || !opcode_is(value->opcode, IS_BINARY | IS_CAST)) return false;
  return starts_from_boolean(
      operand(as_inst(value), is_constant(operand(as_inst(value), 0)) && !opcode_is(value->opcode, IS_CAST)),
      depth - 1);
}

static bool computes_or_tests(const Inst *inst) {
  if (inst->opcode != OP_ICMP) return computes_from_booleans(inst);
  return is_tracked_int(operand(inst, 0)->type) && starts_from_boolean(operand(inst, 0), 2);
}

// The two results that a cone of booleans has, and the cases that give the second. False if it has more.
static bool tabulate(const Cone *cone, uint128 results[2], TruthTable *table) {
  uint128 values[MAX_CONE_SIZE];
  uint32_t cases = 1U << cone->leaf_count;
  if (!set_constants(cone, values)) return false;
  *table = 0;
  for (uint32_t row = 0; row < cases; row++) {
    for (uint32_t leaf = 0; leaf < cone->leaf_count; leaf++) values[cone->leaves[leaf]] = row >> leaf & 1;
    if (!evaluate(cone, NULL, values)) return false;
    uint128 result = values[cone->count - 1];
    bool is_second = row && result != results[0];
    if (is_second && *table && result != results[1]) return false;
    results[is_second] = result;
    *table |= (TruthTable)(is_second << row);
  }
  for (; cases < 1U << MAX_CONE_LEAVES; cases *= 2) *table |= (TruthTable)(*table << cases);
  return true;
}

// A result with two values is a choice between them by some function of the booleans.
Value *combine_boolean_cases(Combiner *combiner, Inst *root) {
  Cone cone;
  uint128 results[2] = {0, 0};
  if (!starts_from_boolean(root->opcode == OP_ICMP ? operand(root, 0) : &root->value, 3) ||
      !cone_collect(&cone, root, MAX_CASE_DEPTH, computes_or_tests) || cone.leaf_count > MAX_CONE_LEAVES)
    return NULL;
  Terms terms = {.count = 0};
  for (; terms.count < cone.leaf_count; terms.count++) {
    Value *leaf = cone.nodes[cone.leaves[terms.count]].value;
    if (type_width(leaf->type) != 1 || !poison_is_exposed(leaf, root)) return NULL;
    terms.items[terms.count] = (Term){leaf, leaf_tables[terms.count], 0};
  }
  TruthTable table;
  if (!tabulate(&cone, results, &table)) return NULL;
  if (!table) return const_int(root->type, results[0]);
  if (root->opcode == OP_ICMP)
    return build_truth_table(&combiner->builder, &terms, results[0] ? (TruthTable)~table : table, root->type,
                             cone.cost + 1);
  Value *condition = cone.cost > 1 ? build_truth_table(&combiner->builder, &terms, table,
                                                       type_of_comparison(root->type), cone.cost - 1)
                                   : NULL;
  return condition ? build_select(&combiner->builder, condition, const_int(root->type, results[1]),
                                  const_int(root->type, results[0]))
                   : NULL;
}

static bool only_orders(const Inst *inst) {
  if (inst->opcode == OP_ICMP)
    return type_is_int(operand(inst, 0)->type->scalar) && type_width(operand(inst, 0)->type) > 1 &&
           !is_constant(operand(inst, 1));
  if (inst->opcode == OP_SELECT)
    return type_is_int(inst->type->scalar) && types_have_same_lanes(inst->type, operand(inst, 0)->type);
  if (type_is_int(inst->type->scalar) && type_width(inst->type) == 1)
    return inst->opcode >= OP_AND && inst->opcode <= OP_XOR;
  return intrinsic_is_min_max(intrinsic_of(&inst->value));
}

// One operation on two leaves: an icmp, or a minimum or maximum.
typedef struct Candidate {
  uint8_t first, second;
  Predicate predicate;
  Intrinsic intrinsic;
} Candidate;

enum { MAX_CANDIDATES = 3 * (ICMP_SLE - ICMP_EQ + 1) };

typedef struct Survivors {
  Candidate items[MAX_CANDIDATES];
  uint32_t count;
  uint32_t nodes;   // One bit for each node that has so far equalled the root.
  unsigned results; // One bit for each value that the root has had.
} Survivors;

static void list_candidates(const Cone *cone, bool is_condition, Survivors *survivors) {
  for (uint32_t second = 1; second < cone->leaf_count; second++) {
    for (uint32_t first = 0; first < second; first++) {
      for (unsigned kind = 0; kind < (is_condition ? ICMP_SLE - ICMP_EQ + 1 : 4); kind++)
        survivors->items[survivors->count++] =
            (Candidate){cone->leaves[first], cone->leaves[second], (Predicate)(ICMP_EQ + kind),
                        is_condition ? INTRINSIC_NONE : (Intrinsic)(INTRINSIC_SMAX + kind)};
    }
  }
}

static void eliminate(const Cone *cone, const Type *ordered, const uint128 *values, Survivors *survivors) {
  uint128 result = values[cone->count - 1];
  uint32_t kept = 0;
  survivors->results |= 1U << (unsigned)result;
  for (uint32_t index = 0; index < cone->count; index++)
    survivors->nodes &= ~((uint32_t)(values[index] != result) << index);
  for (uint32_t index = 0; index < survivors->count; index++) {
    Candidate candidate = survivors->items[index];
    uint128 pair[] = {values[candidate.first], values[candidate.second]};
    uint128 found = candidate.intrinsic ? eval_intrinsic(candidate.intrinsic, 0, ordered, ordered, pair).bits
                                        : eval_icmp(candidate.predicate, ORDERED_WIDTH, pair[0], pair[1]);
    if (found == result) survivors->items[kept++] = candidate;
  }
  survivors->count = kept;
}

// Three numbers of each sign can stand in every order that three integers can, signed and unsigned at once.
static bool try_all_orders(const Cone *cone, const Type *ordered, uint128 *values, Survivors *survivors) {
  uint32_t cases = 1, per_sign = cone->leaf_count;
  for (uint32_t leaf = 0; leaf < cone->leaf_count; leaf++) cases *= 2 * per_sign;
  for (uint32_t number = 0; number < cases; number++) {
    for (uint32_t leaf = 0, rest = number; leaf < cone->leaf_count; leaf++, rest /= 2 * per_sign)
      values[cone->leaves[leaf]] = (rest % 2) << (ORDERED_WIDTH - 1) | rest / 2 % per_sign;
    if (!evaluate(cone, ordered, values)) return false;
    eliminate(cone, ordered, values, survivors);
    if (!survivors->count && !survivors->nodes && !is_power_of_two(survivors->results)) return false;
  }
  return true;
}

static bool has_one_ordered_type(const Cone *cone) {
  const Type *type = cone->nodes[cone->leaves[0]].value->type;
  for (uint32_t index = 0; index < cone->count; index++) {
    const ConeNode *node = &cone->nodes[index];
    if (cone_is_leaf(node) ? node->value->type != type : is_constant(node->value) && type_width(node->value->type) > 1)
      return false;
  }
  return type_width(type) > 1;
}

static bool has_ordering_operand(const Inst *inst) {
  for (uint32_t index = 0; index < inst->operand_count; index++)
    if (as_inst(operand(inst, index)) && only_orders(as_inst(operand(inst, index)))) return true;
  return false;
}

Value *combine_order_cases(Combiner *combiner, Inst *root) {
  Cone cone;
  uint128 values[MAX_CONE_SIZE];
  if (!only_orders(root) || !has_ordering_operand(root) || !cone_collect(&cone, root, MAX_CASE_DEPTH, only_orders) ||
      !cone.has_repeats || cone.leaf_count > MAX_ORDERED_LEAVES || !has_one_ordered_type(&cone) ||
      !set_constants(&cone, values))
    return NULL;
  Survivors survivors = {.nodes = (1U << (cone.count - 1)) - 1};
  bool is_condition = type_width(root->type) == 1;
  list_candidates(&cone, is_condition, &survivors);
  if (!try_all_orders(&cone, type_int(combiner->module, ORDERED_WIDTH), values, &survivors)) return NULL;
  if (is_condition && is_power_of_two(survivors.results)) return const_int(root->type, survivors.results >> 1);
  for (uint32_t index = 0; index + 1 < cone.count; index++) {
    Value *part = cone.nodes[index].value;
    if ((survivors.nodes >> index & 1) && part->type == root->type && !part->flags && cone_kept_by(&cone, index) <= 1 &&
        poison_is_exposed(part, root) && (!cone.nodes[index].rereads || is_never_undef(part, root)))
      return part;
  }
  for (uint32_t index = 0; index < survivors.count; index++) {
    Candidate candidate = survivors.items[index];
    Value *pair[] = {cone.nodes[candidate.first].value, cone.nodes[candidate.second].value};
    if (!poison_is_exposed(pair[0], root) || !poison_is_exposed(pair[1], root)) continue;
    return is_condition ? build_compare(&combiner->builder, candidate.predicate, pair[0], pair[1])
                        : build_intrinsic(&combiner->builder, candidate.intrinsic, NULL, pair, 2);
  }
  return NULL;
}
