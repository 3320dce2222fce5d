// The operands of phis are leaders, so equal values on one edge are the same pointer.
#include "transform/gvn/phis.h"

#include "analysis/poison.h"
#include "ir/effects.h"
#include "support/hash.h"
#include "transform/gvn/promises.h"

enum { MAX_PHIS_COMPARED = 32, MAX_RECURRENCE_DEPTH = 4 };

bool edge_may_be_taken(const Gvn *gvn, const Block *block, uint32_t index) {
  const Block *pred = predecessor(block, index);
  if (!block_is_reachable(pred)) return false;
  if (!gvn->has_constant_branches || pred->enter >= block->enter) return true;
  const BlockFacts *facts = facts_of(gvn, pred);
  return facts->is_live && (!facts->live_edge || facts->live_edge == block->preds[index].index + 1);
}

Value *phi_only_value(const Gvn *gvn, const Inst *phi) {
  Value *only = NULL;
  bool has_undef = false;
  for (uint32_t index = 0; index < phi->operand_count; index++) {
    Value *value = operand(phi, index);
    if (value == only || value == &phi->value || is_poison(value) || !edge_may_be_taken(gvn, phi->block, index))
      continue;
    if (value->kind == VALUE_UNDEF) {
      has_undef = true;
    } else if (only) {
      return NULL;
    } else {
      only = value;
    }
  }
  if (!only) return has_undef ? phi->type->undef : phi->type->poison;
  const Inst *inst = as_inst(only);
  if (inst && (inst->block == phi->block || !value_dominates(only, phi))) return NULL;
  return has_undef && !is_never_poison(only, phi) ? NULL : only;
}

// A phi's use of itself compares equal to another's.
static const Value *incoming(const Inst *phi, uint32_t index) {
  return operand(phi, index) == &phi->value ? NULL : operand(phi, index);
}

static bool phis_are_equal(const Inst *a, const Inst *b) {
  for (uint32_t index = 0; index < a->operand_count; index++)
    if (incoming(a, index) != incoming(b, index)) return false;
  return a->type == b->type;
}

Inst *phi_twin(const Inst *phi) {
  Inst *other = phi->block->first;
  for (uint32_t compared = 0; other->opcode == OP_PHI && compared < MAX_PHIS_COMPARED; other = other->next, compared++)
    if (other != phi && !other->flags && phis_are_equal(phi, other)) return other;
  return NULL;
}

// An earlier phi with the same operands, or NULL.
static Inst *earlier_twin(Gvn *gvn, Inst *phi, uint32_t position, Map *table) {
  enum { FEW_PHIS = 8 };
  if (position < FEW_PHIS) {
    for (Inst *other = phi->previous; other; other = other->previous)
      if (phis_are_equal(phi, other)) return other;
    return NULL;
  }
  for (Inst *added = position == FEW_PHIS && !table->count ? phi->block->first : phi;; added = added->next) {
    uint64_t hash = (uintptr_t)added->type;
    for (uint32_t index = 0; index < added->operand_count; index++) hash = hash_pointer(hash, incoming(added, index));
    void **slot = map_slot(gvn->arena, table, hash);
    if (added == phi && *slot && phis_are_equal(phi, *slot)) return *slot;
    *slot = added;
    if (added == phi) return NULL;
  }
}

bool replace_needless_phis(Gvn *gvn, Block *block) {
  Map table = {0};
  uint32_t kept = 0;
  bool has_replaced = false;
  FOR_EACH_PHI(phi, block) {
    Value *only = phi_only_value(gvn, phi);
    Inst *twin = only ? NULL : earlier_twin(gvn, phi, kept, &table);
    if (!only && !twin) {
      if (!phi->uses) gvn_suspect(gvn, &phi->value);
      kept++;
      continue;
    }
    if (twin && !gvn->is_read_only) keep_shared_promises(gvn->function, &twin->value, phi);
    gvn_replace(gvn, phi, twin ? &twin->value : only, twin ? COUNT_ELIMINATED : COUNT_SIMPLIFIED);
    has_replaced = true;
  }
  return has_replaced;
}

// Whether two values are equal, supposing that the two phis are.
static bool change_alike(const Value *a, const Value *b, const Inst *first, const Inst *second, uint32_t depth) {
  if (a == b || (a == &first->value && b == &second->value)) return true;
  if (depth == MAX_RECURRENCE_DEPTH || a->opcode != b->opcode || !opcode_is(a->opcode, IS_PURE) ||
      a->opcode == OP_FREEZE)
    return false;
  const Inst *left = (const Inst *)a, *right = (const Inst *)b;
  if (left->flags != right->flags || left->operand_count > 3 || !insts_are_alike(left, right)) return false;
  for (uint32_t at = 0; at < left->operand_count; at++)
    if (!change_alike(operand(left, at), operand(right, at), first, second, depth + 1)) return false;
  return true;
}

static bool recur_alike(const Inst *first, const Inst *second) {
  if (first->type != second->type || first->flags != second->flags) return false;
  for (uint32_t index = 0; index < first->operand_count; index++) {
    const Value *a = operand(first, index), *b = operand(second, index);
    if (a != b && !(is_back_edge(first->block, index) && change_alike(a, b, first, second, 0))) return false;
  }
  return true;
}

void revisit_loop_phis(Gvn *gvn, Block *header) {
  gvn->is_stale |= replace_needless_phis(gvn, header);
  FOR_EACH_PHI(phi, header) {
    Inst *other = phi->previous;
    for (uint32_t compared = 0; other && compared < MAX_PHIS_COMPARED / 4; other = other->previous, compared++) {
      if (!recur_alike(other, phi)) continue;
      gvn_replace(gvn, phi, &other->value, COUNT_ELIMINATED);
      gvn->is_stale = true;
      break;
    }
  }
}
