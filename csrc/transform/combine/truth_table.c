// Bitwise logic of up to four values is known by its truth table, and is replaced by a shorter expression with the
// same table. The new expression reads each value once, so an undef cannot be seen to differ from itself.
#include "transform/combine/truth_table.h"

#include "analysis/poison.h"
#include "transform/combine/transforms.h"

enum { MAX_LOGIC_DEPTH = 5, NO_COST = 100 };

const TruthTable leaf_tables[MAX_CONE_LEAVES] = {0xaaaa, 0xcccc, 0xf0f0, 0xff00};

// The table with a leaf held at one value.
static TruthTable cofactor(TruthTable table, uint32_t leaf, bool holds) {
  unsigned distance = 1U << leaf, half = table & (holds ? leaf_tables[leaf] : ~leaf_tables[leaf]);
  return (TruthTable)(holds ? half | half >> distance : half | half << distance);
}

static unsigned support_of(TruthTable table) {
  unsigned leaves = 0;
  for (uint32_t leaf = 0; leaf < MAX_CONE_LEAVES; leaf++)
    leaves |= (unsigned)(cofactor(table, leaf, false) != cofactor(table, leaf, true)) << leaf;
  return leaves;
}

// The part of `table` that an operation would take from the leaves outside `others`.
static TruthTable project(TruthTable table, unsigned others, Opcode opcode) {
  for (uint32_t leaf = 0; leaf < MAX_CONE_LEAVES; leaf++) {
    if (!(others >> leaf & 1)) continue;
    TruthTable off = cofactor(table, leaf, false), on = cofactor(table, leaf, true);
    table = opcode == OP_AND ? off | on : opcode == OP_OR ? off & on : off;
  }
  return table;
}

static TruthTable apply(Opcode opcode, TruthTable a, TruthTable b) {
  return opcode == OP_AND ? a & b : opcode == OP_OR ? a | b : a ^ b;
}

// How to compute one table: an existing value, the complement of a table, or an operation on two.
typedef struct Plan {
  uint32_t cost;
  Value *value;
  Opcode opcode;
  TruthTable left, right;
} Plan;

static Plan plan_for(const Terms *terms, TruthTable table, bool may_invert);

static void consider_split(const Terms *terms, Opcode opcode, TruthTable left, TruthTable right, Plan *best) {
  uint32_t cost = 1 + plan_for(terms, left, true).cost;
  if (cost < best->cost && (cost += plan_for(terms, right, true).cost) < best->cost)
    *best = (Plan){cost, NULL, opcode, left, right};
}

static Plan plan_for(const Terms *terms, TruthTable table, bool may_invert) {
  Plan best = {.cost = NO_COST};
  for (uint32_t index = 0; index < terms->count; index++)
    if (terms->items[index].table == table && terms->items[index].cost < best.cost)
      best = (Plan){.cost = terms->items[index].cost, .value = terms->items[index].value};
  unsigned support = support_of(table), lowest = support & -support;
  for (unsigned part = (support - 1) & support; part && best.cost > 1; part = (part - 1) & support) {
    for (unsigned code = OP_AND; code <= OP_XOR && (part & lowest); code++) {
      Opcode opcode = (Opcode)code;
      TruthTable left = project(table, support & ~part, opcode);
      TruthTable right = opcode == OP_XOR ? table ^ left : project(table, part, opcode);
      if (apply(opcode, left, right) != table || (support_of(right) & part)) continue;
      consider_split(terms, opcode, left, right, &best);
      if (opcode == OP_XOR) consider_split(terms, opcode, (TruthTable)~left, (TruthTable)~right, &best);
    }
  }
  uint32_t inverted = may_invert && best.cost > 1 ? 1 + plan_for(terms, (TruthTable)~table, false).cost : NO_COST;
  return inverted < best.cost ? (Plan){inverted, NULL, OP_NONE, (TruthTable)~table, 0} : best;
}

static Value *build_plan(Builder *builder, const Terms *terms, TruthTable table, bool may_invert) {
  Plan plan = plan_for(terms, table, may_invert);
  if (plan.value) return plan.value;
  Value *left = build_plan(builder, terms, plan.left, plan.opcode != OP_NONE);
  return plan.opcode ? build_binary(builder, plan.opcode, left, build_plan(builder, terms, plan.right, true), 0)
                     : build_not(builder, left);
}

Value *build_truth_table(Builder *builder, const Terms *terms, TruthTable table, const Type *type,
                         uint32_t cost_limit) {
  if (table == 0 || table == UINT16_MAX) return const_signed(type, table ? -1 : 0);
  return plan_for(terms, table, true).cost < cost_limit ? build_plan(builder, terms, table, true) : NULL;
}

static bool is_logic(const Inst *inst) {
  if (inst->opcode == OP_SELECT) return type_width(inst->type) == 1 && operand(inst, 0)->type == inst->type;
  return inst->opcode >= OP_AND && inst->opcode <= OP_XOR;
}

// A node's table, and whether it can add poison of its own.
typedef struct Row {
  TruthTable table;
  bool has_flags;
} Row;

static bool fill_rows(const Cone *cone, Row *rows) {
  uint32_t leaves = 0;
  for (uint32_t index = 0; index < cone->count; index++) {
    const ConeNode *node = &cone->nodes[index];
    Row *row = &rows[index];
    *row = (Row){.has_flags = node->input_count && node->value->flags};
    if (!node->input_count) {
      bool is_uniform = is_int_or_poison(node->value, -1) || is_int_or_poison(node->value, 0);
      if (!is_uniform && (leaves == MAX_CONE_LEAVES || (is_constant(node->value) && !is_plain_constant(node->value))))
        return false;
      row->has_flags = is_constant(node->value) && !is_never_poison(node->value, NULL);
      row->table = !is_uniform ? leaf_tables[leaves++] : is_int_or_poison(node->value, -1) ? UINT16_MAX : 0;
      continue;
    }
    for (uint32_t at = 0; at < node->input_count; at++) row->has_flags |= rows[node->inputs[at]].has_flags;
    TruthTable a = rows[node->inputs[0]].table, b = rows[node->inputs[1]].table;
    row->table = node->input_count == 2 ? apply(node->value->opcode, a, b)
                                        : (TruthTable)((a & b) | (~a & rows[node->inputs[2]].table));
  }
  return true;
}

// Whether poison in that node is sure to reach the root, or cannot occur.
static bool is_exposed(const Cone *cone, uint32_t index, const Inst *root) {
  uint32_t reached = 1U << (cone->count - 1);
  for (uint32_t at = cone->count; at-- > index;)
    for (uint32_t input = 0; input < cone->nodes[at].input_count && (reached >> at & 1); input++)
      if (input == 0 || cone->nodes[at].value->opcode != OP_SELECT) reached |= 1U << cone->nodes[at].inputs[input];
  return (reached >> index & 1) || poison_is_exposed(cone->nodes[index].value, root);
}

static Value *simplify_cone(Combiner *combiner, Inst *root, const Cone *cone) {
  Row rows[MAX_CONE_SIZE];
  Terms terms = {.count = 0};
  if (!fill_rows(cone, rows)) return NULL;
  for (uint32_t index = 0; index + 1 < cone->count; index++)
    if (!cone->nodes[index].rereads && !rows[index].has_flags && is_exposed(cone, index, root))
      terms.items[terms.count++] = (Term){cone->nodes[index].value, rows[index].table, cone_kept_by(cone, index)};
  return build_truth_table(&combiner->builder, &terms, rows[cone->count - 1].table, root->type, cone->cost);
}

Value *combine_truth_table(Combiner *combiner, Inst *root) {
  const Inst *first = as_inst(operand(root, 0)), *second = as_inst(operand(root, 1));
  if (!is_logic(root) || (root->opcode != OP_SELECT && !(first && is_logic(first)) && !(second && is_logic(second))))
    return NULL;
  Cone cone;
  for (uint32_t depth = MAX_LOGIC_DEPTH; depth >= 2; depth--) {
    if (!cone_collect(&cone, root, depth, is_logic)) continue;
    uint32_t inversions = 0;
    for (uint32_t index = 0; index < cone.count; index++) inversions += match_not(cone.nodes[index].value) != NULL;
    if (!cone.has_repeats && inversions < 2) return NULL;
    if (cone.leaf_count <= MAX_CONE_LEAVES) return simplify_cone(combiner, root, &cone);
  }
  return NULL;
}
