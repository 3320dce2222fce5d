// A tree of sums, differences, complements and constant multiples is a linear combination of its leaves. Where terms
// cancel or gather, it is built again from the combination, which reads each leaf once.
#include "transform/combine/cone.h"
#include "transform/combine/transforms.h"

enum { MAX_LINEAR_DEPTH = 4 };

static bool is_linear(const Inst *inst) {
  uint128 constant;
  switch (inst->opcode) {
  case OP_ADD:
  case OP_SUB: return true;
  case OP_MUL: return match_int(operand(inst, 1), &constant);
  case OP_SHL: return match_int(operand(inst, 1), &constant) && constant < type_width(inst->type);
  default: return (inst->flags & FLAG_DISJOINT) || match_not(&inst->value);
  }
}

typedef struct Combination {
  uint128 factors[MAX_CONE_SIZE]; // By node; only those without inputs count.
  uint128 constant;
} Combination;

// Hands each operation's factor down to its inputs.
static void combination_of(const Cone *cone, uint128 all, Combination *sum) {
  *sum = (Combination){.constant = 0};
  sum->factors[cone->count - 1] = 1;
  for (uint32_t index = cone->count; index--;) {
    const ConeNode *node = &cone->nodes[index];
    uint128 factor = sum->factors[index] & all, bits = 0;
    Opcode opcode = node->value->opcode;
    sum->factors[index] = node->input_count || match_int(node->value, &bits) ? 0 : factor;
    sum->constant = (sum->constant + factor * bits) & all;
    if (!node->input_count) continue;
    if (opcode == OP_MUL || opcode == OP_SHL) {
      match_int(cone->nodes[node->inputs[1]].value, &bits);
      sum->factors[node->inputs[0]] += opcode == OP_MUL ? factor * bits : factor << bits;
    } else {
      sum->factors[node->inputs[0]] += opcode == OP_XOR ? -factor : factor;
      sum->factors[node->inputs[1]] += opcode == OP_SUB ? -factor : factor;
    }
  }
}

static uint32_t cost_of(const Cone *cone, const Combination *sum, uint128 all) {
  uint32_t terms = sum->constant != 0, products = 0;
  bool has_first = sum->constant != 0;
  for (uint32_t index = 0; index < cone->count; index++) {
    uint128 factor = sum->factors[index];
    terms += factor != 0;
    products += factor > 1 && factor != all;
    has_first |= factor && (factor != all || all == 1);
  }
  return terms ? terms - has_first + products : 0;
}

static Value *build_combination(Builder *builder, const Cone *cone, const Combination *sum, const Type *type) {
  uint128 all = low_bits(type_width(type)), constant = sum->constant;
  Value *total = NULL;
  for (uint32_t index = 0; index < cone->count; index++) {
    uint128 factor = sum->factors[index];
    if (!factor || (factor == all && all != 1)) continue;
    Value *term = factor == 1 ? cone->nodes[index].value
                              : build_binary(builder, OP_MUL, cone->nodes[index].value, const_int(type, factor), 0);
    total = total ? build_binary(builder, OP_ADD, total, term, 0) : term;
  }
  if (!total) {
    total = const_int(type, constant);
    constant = 0;
  }
  for (uint32_t index = 0; index < cone->count && all != 1; index++)
    if (sum->factors[index] == all) total = build_binary(builder, OP_SUB, total, cone->nodes[index].value, 0);
  return constant ? build_binary(builder, OP_ADD, total, const_int(type, constant), 0) : total;
}

static bool has_linear_operand(const Inst *inst) {
  for (uint32_t index = 0; index < 2; index++)
    if (as_inst(operand(inst, index)) && is_linear(as_inst(operand(inst, index)))) return true;
  return false;
}

// The sum will be tried with this product in it, so rebuilding the product first would be work done twice.
static bool is_term_of_sum(const Inst *inst) {
  if (inst->opcode != OP_MUL || !has_one_use(&inst->value)) return false;
  return inst->uses->user->opcode == OP_ADD || inst->uses->user->opcode == OP_SUB;
}

Value *combine_linear(Combiner *combiner, Inst *root) {
  if (!is_tracked_int(root->type) || !is_linear(root) || !has_linear_operand(root) || is_term_of_sum(root)) return NULL;
  uint128 all = low_bits(type_width(root->type));
  Cone cone;
  Combination sum;
  for (uint32_t depth = 2; depth <= MAX_LINEAR_DEPTH && cone_collect(&cone, root, depth, is_linear); depth++) {
    combination_of(&cone, all, &sum);
    if (cost_of(&cone, &sum, all) < cone.cost) return build_combination(&combiner->builder, &cone, &sum, root->type);
    if (!cone.is_cut) break;
  }
  return NULL;
}
