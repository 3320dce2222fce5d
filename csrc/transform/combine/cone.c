// Collects a cone, and works out which of its instructions live only for the root.
#include "transform/combine/cone.h"

static bool add_node(Cone *cone, Value *value, uint32_t depth, bool (*belongs)(const Inst *inst), uint8_t *index) {
  for (*index = 0; *index < cone->count; ++*index) {
    if (cone->nodes[*index].value != value) continue;
    cone->nodes[*index].uses++;
    cone->has_repeats |= !is_constant(value);
    return true;
  }
  const Inst *inst = as_inst(value);
  ConeNode node = {.value = value, .uses = 1};
  bool is_member = inst && belongs(inst);
  cone->is_cut |= is_member && !depth;
  if (is_member && depth)
    node.input_count = (uint8_t)(inst->opcode == OP_CALL ? call_argument_count(inst) : inst->operand_count);
  for (uint32_t at = 0; at < node.input_count; at++) {
    if (!add_node(cone, operand(inst, at), depth - 1, belongs, &node.inputs[at])) return false;
    const ConeNode *input = &cone->nodes[node.inputs[at]];
    node.rereads |= input->rereads || (node.reads & input->reads);
    node.reads |= input->reads;
  }
  if (cone->count == MAX_CONE_SIZE) return false;
  *index = (uint8_t)cone->count++;
  if (cone_is_leaf(&node)) {
    node.reads = (uint16_t)(1U << cone->leaf_count);
    cone->leaves[cone->leaf_count++] = *index;
  }
  cone->nodes[*index] = node;
  return true;
}

static bool has_more_uses(const Value *value, uint32_t count) {
  const Use *use = as_local(value)->uses;
  for (; use && count; count--) use = use->next;
  return use;
}

bool cone_collect(Cone *cone, Inst *root, uint32_t depth, bool (*belongs)(const Inst *inst)) {
  uint8_t last;
  cone->count = cone->leaf_count = cone->cost = 0;
  cone->has_repeats = cone->is_cut = false;
  if (!add_node(cone, &root->value, depth, belongs, &last) || !cone->nodes[last].input_count) return false;
  for (uint32_t index = cone->count; index--;) {
    ConeNode *node = &cone->nodes[index];
    node->is_spared |= !node->input_count || (index != last && has_more_uses(node->value, node->uses));
    cone->cost += !node->is_spared;
    for (uint32_t at = 0; at < node->input_count; at++) cone->nodes[node->inputs[at]].is_spared |= node->is_spared;
  }
  return true;
}

uint32_t cone_kept_by(const Cone *cone, uint32_t node) {
  uint32_t reached = 1U << node, count = 0;
  for (uint32_t index = node + 1; index--;) {
    const ConeNode *member = &cone->nodes[index];
    if (!(reached >> index & 1) || member->is_spared) continue;
    count++;
    for (uint32_t at = 0; at < member->input_count; at++) reached |= 1U << member->inputs[at];
  }
  return count;
}
