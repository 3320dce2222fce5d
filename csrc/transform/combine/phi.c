// Phis that are not needed: they have one value, feed only each other, repeat another, or restate a branch.
#include "analysis/poison.h"
#include "ir/dominators.h"
#include "ir/effects.h"
#include "transform/combine/transforms.h"

enum { MAX_WEB = 16, MAX_WEB_OPERANDS = 64, MAX_COMPARED_PHIS = 16 };

typedef struct Web {
  Inst *members[MAX_WEB];
  uint32_t count;
} Web;

static void web_start(Web *web, Inst *phi) {
  web->members[0] = phi;
  web->count = 1;
}

// False if the web is full.
static bool web_add(Web *web, Inst *inst) {
  for (uint32_t index = 0; index < web->count; index++)
    if (web->members[index] == inst) return true;
  if (web->count == MAX_WEB) return false;
  web->members[web->count++] = inst;
  return true;
}

// An undef may become the other value only if that is not poison, and both must dominate the phi.
static Value *single_value(Inst *phi) {
  Value *found = NULL;
  bool has_undef = false, has_gap = false;
  for (uint32_t index = 0; index < phi->operand_count; index++) {
    Value *value = operand(phi, index);
    if (value == &phi->value || value == found) continue;
    if (!is_undef_or_poison(value) && found) return NULL;
    if (!is_undef_or_poison(value)) found = value;
    has_gap |= is_undef_or_poison(value);
    has_undef |= value->kind == VALUE_UNDEF;
  }
  if (!found) return has_undef ? phi->type->undef : phi->type->poison;
  const Inst *source = as_inst(found);
  if (has_gap && source && (source->block == phi->block || !value_dominates(found, phi))) return NULL;
  return !has_undef || is_never_poison(found, phi) ? found : NULL;
}

// The one value that enters a group of phis from outside, if there is only one.
static Value *single_value_of_web(Inst *phi) {
  Web web;
  web_start(&web, phi);
  Value *found = NULL;
  for (uint32_t next = 0; next < web.count; next++) {
    const Inst *member = web.members[next];
    if (member->operand_count > MAX_WEB_OPERANDS) return NULL;
    for (uint32_t index = 0; index < member->operand_count; index++) {
      Value *value = operand(member, index);
      if (value->opcode == OP_PHI ? !web_add(&web, as_inst(value)) : found && found != value) return NULL;
      if (value->opcode != OP_PHI) found = value;
    }
  }
  return found;
}

static bool feeds_only_itself(Inst *phi) {
  Web web;
  web_start(&web, phi);
  uint32_t budget = MAX_WEB_OPERANDS;
  for (uint32_t next = 0; next < web.count; next++) {
    FOR_EACH_USE(use, web.members[next]) {
      Inst *user = use->user;
      bool may_be_idle =
          user->opcode == OP_PHI || (inst_is(user, IS_PURE) && only_user(user) && only_user(user)->opcode == OP_PHI);
      if (!may_be_idle || !budget-- || !web_add(&web, user)) return false;
    }
  }
  return true;
}

static bool are_twins(const Inst *a, const Inst *b) {
  uint32_t index = 0;
  while (index < a->operand_count && operand(a, index) == operand(b, index)) index++;
  return index == a->operand_count && a->type == b->type && a->flags == b->flags;
}

// Another phi of the block with the same operands. It is among the users of any of them, or else close by.
static Value *twin_of(const Inst *phi) {
  const Local *first = as_local(operand(phi, 0)) ? as_local(operand(phi, 0)) : as_local(operand(phi, 1));
  uint32_t budget = MAX_COMPARED_PHIS;
  if (first) {
    for (const Use *use = first->uses; use && budget; use = use->next, budget--) {
      Inst *other = use->user;
      if (other != phi && other->opcode == OP_PHI && other->block == phi->block && are_twins(phi, other))
        return &other->value;
    }
    return NULL;
  }
  for (Inst *other = phi->block->first; other->opcode == OP_PHI && budget; other = other->next, budget--)
    if (other != phi && are_twins(phi, other)) return &other->value;
  return NULL;
}

// The successor of `from` through which every path to that edge of `block` goes, or UINT32_MAX.
static uint32_t leading_edge(const Block *from, const Block *block, uint32_t edge) {
  if (predecessor(block, edge) == from) return block->preds[edge].index;
  for (uint32_t index = 0; index < from->succ_count; index++)
    if (edge_dominates(from, index, predecessor(block, edge))) return index;
  return UINT32_MAX;
}

// A phi of the very constants that the dominating branch tested for is that branch's condition, or its complement.
static Value *restated_condition(Combiner *combiner, Inst *phi) {
  const Block *from = phi->block->dominator;
  const Inst *branch = from->last;
  bool is_br = branch->opcode == OP_BR;
  if ((!is_br && branch->opcode != OP_SWITCH) || !branch->operand_count || operand(branch, 0)->type != phi->type)
    return NULL;
  if (phi->operand_count > MAX_WEB || from->succ_count > MAX_WEB) return NULL;
  bool is_same = true, is_opposite = is_br;
  for (uint32_t edge = 0; edge < phi->operand_count && (is_same || is_opposite); edge++) {
    Value *value = operand(phi, edge);
    if (value->kind != VALUE_INT && value != operand(branch, 0)) return NULL;
    uint32_t taken = leading_edge(from, phi->block, edge);
    if (taken == UINT32_MAX) return NULL;
    Value *tested = is_br ? combiner->module->bools[taken == 0] : operand(branch, taken);
    bool agrees = value == tested || value == operand(branch, 0);
    is_same &= agrees;
    is_opposite &= !agrees;
  }
  Inst *place = is_opposite ? combine_place_in(combiner, phi->block) : NULL;
  if (is_same || !place) return is_same ? operand(branch, 0) : NULL;
  Builder builder = combine_builder(combiner, place);
  return build_not(&builder, operand(branch, 0));
}

// A phi of constants and of at least two extensions from one type is the extension of a narrower phi.
static Value *narrowed(Combiner *combiner, Inst *phi) {
  const Type *type = NULL;
  uint32_t extensions = 0;
  uint128 constants = 0;
  for (uint32_t index = 0; index < phi->operand_count; index++) {
    const Value *value = operand(phi, index);
    const Inst *cast = as_single_use(value, OP_ZEXT);
    if (cast ? type && operand(cast, 0)->type != type : value->kind != VALUE_INT) return NULL;
    if (cast)
      type = operand(cast, 0)->type;
    else
      constants |= const_bits(value);
    extensions += cast != NULL;
  }
  if (extensions < 2 || extensions == phi->operand_count || constants > low_bits(type_width(type))) return NULL;
  Inst *place = combine_place_in(combiner, phi->block);
  if (!place) return NULL;
  Inst *narrow = combine_phi(combiner, phi->block, type);
  for (uint32_t index = 0; index < phi->operand_count; index++) {
    const Value *value = operand(phi, index);
    set_operand(narrow, index, as_inst(value) ? operand(as_inst(value), 0) : const_int(type, const_bits(value)));
  }
  Builder builder = combine_builder(combiner, place);
  return build_cast(&builder, OP_ZEXT, &narrow->value, phi->type);
}

// Where a phi is only compared with zero, any value that is not zero will do for another.
static Value *simplify_for_zero_test(Combiner *combiner, Inst *phi) {
  const Inst *test = only_user(phi);
  if (!test || test->opcode != OP_ICMP || !predicate_is_equality(test->predicate) || !type_is_int(phi->type) ||
      !is_zero(operand(test, 1)) || phi->operand_count > MAX_WEB)
    return NULL;
  for (uint32_t edge = 0; edge < phi->operand_count; edge++) {
    if (!has_one_use(operand(phi, edge)) || !is_known_non_zero(operand(phi, edge), predecessor(phi->block, edge)->last))
      continue;
    drop_watchers(&phi->value);
    return combine_set_operand(combiner, phi, edge, const_int(phi->type, 1));
  }
  return NULL;
}

Value *combine_phi_node(Combiner *combiner, Inst *phi) {
  Value *result = single_value(phi);
  if (result) return result;
  if (feeds_only_itself(phi)) return phi->type->poison;
  if ((result = single_value_of_web(phi)) || (result = twin_of(phi)) || (result = narrowed(combiner, phi)) ||
      (result = simplify_for_zero_test(combiner, phi)))
    return result;
  return operand(phi, 0)->kind == VALUE_INT || operand(phi, 1)->kind == VALUE_INT ? restated_condition(combiner, phi)
                                                                                  : NULL;
}
