#include "transform/sroa/speculate.h"

#include "analysis/pointer.h"
#include "analysis/poison.h"
#include "ir/builder.h"
#include "ir/constant.h"
#include "ir/effects.h"
#include "ir/module.h"
#include "transform/cfg/edit.h"
#include "transform/dead_code.h"
#include "transform/sroa/slices.h"

enum { MAX_NESTED_MERGES = 8, MAX_SCANNED = 512 };

// An access there is undefined behaviour, so its path is dead.
static bool cannot_access(const Value *pointer, const Type *type) {
  if (is_undef_or_poison(pointer)) return true;
  PointerOffset split = pointer_strip_offset(pointer);
  uint64_t size;
  return split.base->opcode == OP_ALLOCA && alloca_size(as_inst(split.base), &size) &&
         ((uint64_t)split.offset > size || type->store_size > size - (uint64_t)split.offset);
}

// A load that is to run where the original might not. A select is opened, so that both its sides are read: loading
// through it would be undefined if its condition were poison, or if it chose a side that cannot be accessed.
typedef struct EarlyLoad {
  const Inst *load;
  uint8_t align_log2;
  uint32_t opened; // A bit for each opened select. The sides of node n are the nodes 2n and 2n + 1.
} EarlyLoad;

enum { ROOT_NODE = 1, OPENED_NODE_LIMIT = 16 };

static EarlyLoad early_load(const Inst *load) { return (EarlyLoad){load, load->align_log2, 0}; }

static bool can_load_early(EarlyLoad *early, const Inst *place, const Value *pointer, uint32_t node);

static bool can_load_both_sides(EarlyLoad *early, const Inst *place, const Inst *select, uint32_t node) {
  early->opened |= 1U << node;
  return can_load_early(early, place, operand(select, 1), 2 * node) &&
         can_load_early(early, place, operand(select, 2), 2 * node + 1);
}

// Before `place`, or anywhere if that is NULL. It may lower the alignment.
static bool can_load_early(EarlyLoad *early, const Inst *place, const Value *pointer, uint32_t node) {
  const Type *type = early->load->type;
  if (cannot_access(pointer, type) || (place && load_is_safe_before(place, pointer, type, early->align_log2)))
    return true;
  const Inst *select = as_op(pointer, OP_SELECT);
  if (select && node < OPENED_NODE_LIMIT) return can_load_both_sides(early, place, select, node);
  early->align_log2 = MIN(early->align_log2, pointer_known_align_log2(pointer));
  return load_is_safe_anywhere(function_of(early->load), pointer, type, early->align_log2);
}

// An earlier access through the select shows nothing about the side that it did not choose.
static bool needs_branch(const Inst *access, const Inst *select, EarlyLoad *early) {
  *early = early_load(access);
  return access->opcode == OP_STORE || !access_is_simple(access) ||
         !can_load_both_sides(early, access, select, ROOT_NODE);
}

// What lies between the start of a block and a load in it.
typedef enum Approach { APPROACH_CLEAR, APPROACH_MAY_STOP, APPROACH_MAY_WRITE } Approach;

static Approach approach_to(const Inst *load) {
  Approach approach = APPROACH_CLEAR;
  uint32_t scanned = 0;
  for (const Inst *inst = load->previous; inst && inst->opcode != OP_PHI; inst = inst->previous) {
    if (++scanned > MAX_SCANNED || inst_may_write(inst)) return APPROACH_MAY_WRITE;
    if (!inst_always_continues(inst)) approach = APPROACH_MAY_STOP;
  }
  return approach;
}

// Where a load through a phi can go, for one of its edges.
typedef enum Placement { IN_PREDECESSOR, ON_SPLIT_EDGE, NOWHERE } Placement;

// NOWHERE must not depend on nearby code, which changes after the plan is made.
static Placement place_load(EarlyLoad *early, Approach approach, const Inst *phi, uint32_t index) {
  Edge edge = phi->block->preds[index];
  const Inst *branch = edge.block->last;
  bool only_branches = branch->opcode == OP_BR || branch->opcode == OP_SWITCH || branch->opcode == OP_INDIRECTBR;
  Placement apart = edge_can_split(edge.block, edge.index) ? ON_SPLIT_EDGE : NOWHERE;
  if (approach == APPROACH_MAY_STOP) {
    if (!can_load_early(early, NULL, operand(phi, index), ROOT_NODE)) return NOWHERE;
    return only_branches ? IN_PREDECESSOR : apart;
  }
  if (!only_branches) return apart;
  if (edge.block->succ_count == 1) return IN_PREDECESSOR;
  if (can_load_early(early, apart == NOWHERE ? NULL : branch, operand(phi, index), ROOT_NODE)) return IN_PREDECESSOR;
  *early = early_load(early->load);
  return apart;
}

static bool plan_phi_load(const Inst *load, Speculation *plan) {
  const Inst *phi = plan->merge;
  if (load->opcode != OP_LOAD || !access_is_simple(load) || load->block != phi->block) return false;
  Approach approach = approach_to(load);
  if (approach == APPROACH_MAY_WRITE) return false;
  for (uint32_t index = 0; index < plan->loads.count; index++)
    if (plan->loads.items[index]->type == load->type) return true;
  for (uint32_t index = 0; index < phi->operand_count; index++) {
    EarlyLoad early = early_load(load);
    Placement placement = place_load(&early, approach, phi, index);
    if (placement == NOWHERE) return false;
    plan->branches += placement == ON_SPLIT_EDGE;
  }
  return true;
}

static bool plan_within(Arena *arena, Inst *merge, Speculation *plan, uint32_t *budget) {
  *plan = (Speculation){.merge = merge};
  if (!(*budget)--) return false;
  bool is_phi = merge->opcode == OP_PHI;
  FOR_EACH_USE(use, merge) {
    Inst *user = use->user;
    EarlyLoad early;
    if (is_merge(&user->value)) {
      Speculation inner;
      if (is_phi || !plan_within(arena, user, &inner, budget)) return false;
      plan->branches += inner.branches;
      PUSH(arena, &plan->inner, user);
      continue;
    }
    if (user->opcode != OP_LOAD && user->opcode != OP_STORE) return false;
    if (use_index(use) != access_pointer_index(user) || inst_is_volatile(user) || !access_type(user)->has_fixed_size)
      return false;
    if (is_phi && !plan_phi_load(user, plan)) return false;
    if (!is_phi) plan->branches += needs_branch(user, merge, &early);
    PUSH(arena, user->opcode == OP_LOAD ? &plan->loads : &plan->stores, user);
  }
  return true;
}

bool plan_speculation(Arena *arena, Inst *merge, Speculation *plan) {
  uint32_t budget = MAX_NESTED_MERGES;
  return plan_within(arena, merge, plan, &budget);
}

// The new loads promise nothing, since they may run where the old one did not.
static Value *load_early(const EarlyLoad *early, Inst *place, Value *pointer, uint32_t node) {
  const Type *type = early->load->type;
  if (cannot_access(pointer, type)) return type->poison;
  Builder builder = builder_before(place);
  builder.location = early->load->location;
  if (!(early->opened >> node & 1)) return &build_load(&builder, type, pointer, early->align_log2)->value;
  const Inst *select = as_inst(pointer);
  Value *if_true = load_early(early, place, operand(select, 1), 2 * node);
  Value *if_false = load_early(early, place, operand(select, 2), 2 * node + 1);
  return build_select(&builder, operand(select, 0), if_true, if_false);
}

// A block may reach the phi by several edges, whose entries must be equal.
static Value *load_in_predecessors(Arena *arena, const Inst *phi, const Inst *load) {
  Approach approach = approach_to(load);
  Inst *loaded = phi_create(phi->block, load->type);
  loaded->location = load->location;
  Map by_block = {0};
  for (uint32_t index = 0; index < phi->operand_count; index++) {
    EarlyLoad early = early_load(load);
    if (place_load(&early, approach, phi, index) == ON_SPLIT_EDGE)
      edge_split(predecessor(phi->block, index), phi->block->preds[index].index);
    const Block *from = predecessor(phi->block, index);
    void **slot = map_slot(arena, &by_block, from->id);
    if (!*slot) *slot = load_early(&early, from->last, operand(phi, index), ROOT_NODE);
    set_operand(loaded, index, *slot);
  }
  return &loaded->value;
}

static void speculate_phi(Arena *arena, const Speculation *plan) {
  Map by_type = {0};
  for (uint32_t index = 0; index < plan->loads.count; index++) {
    Inst *load = plan->loads.items[index];
    void **slot = map_slot(arena, &by_type, (uintptr_t)load->type);
    if (!*slot) *slot = load_in_predecessors(arena, plan->merge, load);
    inst_replace(load, *slot);
  }
}

// Allocas are static only in the entry block.
static void keep_allocas_before(Inst *place) {
  if (place->block != function_of(place)->entry) return;
  for (Inst *inst = place->next, *next; inst; inst = next) {
    next = inst->next;
    if (inst->opcode == OP_ALLOCA && alloca_is_static(inst)) inst_move(inst, place->block, place);
  }
}

static Value *access_on_path(Block *path, const Inst *access, Value *pointer) {
  if (cannot_access(pointer, access_type(access))) return access->type->poison;
  Inst *copy = inst_clone(path->function, access);
  set_operand(copy, access_pointer_index(access), pointer);
  inst_insert(copy, path, NULL);
  return &copy->value;
}

// A select may choose by undef, but a branch may not.
static void branch_around(Inst *access, const Inst *select) {
  Block *head = access->block, *paths[2];
  keep_allocas_before(access);
  Block *tail = block_split(access);
  inst_erase(head->last);
  Inst *loaded = access->opcode == OP_LOAD ? phi_create(tail, access->type) : NULL;
  Builder builder;
  for (uint32_t side = 0; side < 2; side++) {
    paths[side] = block_create(head->function);
    block_insert(paths[side], tail);
    Value *result = access_on_path(paths[side], access, operand(select, 1 + side));
    builder = builder_at_end(paths[side]);
    builder.location = access->location;
    build_br(&builder, tail);
    if (loaded) set_operand(loaded, side, result);
  }
  builder.block = head;
  Value *condition = operand(select, 0);
  if (!is_never_undef(condition, NULL)) condition = build_unary(&builder, OP_FREEZE, condition, 0);
  build_cond_br(&builder, condition, paths[0], paths[1])->attachments =
      attachments_keep(function_arena(head->function), select->attachments, MD_BIT(MD_PROF) | MD_BIT(MD_UNPREDICTABLE));
  if (loaded)
    inst_replace(access, &loaded->value);
  else
    inst_erase(access);
}

static void speculate_select(Inst *access, Inst *select) {
  EarlyLoad early;
  if (needs_branch(access, select, &early))
    branch_around(access, select);
  else
    inst_replace(access, load_early(&early, access, &select->value, ROOT_NODE));
}

// Each step adds accesses to the merges above it and may split blocks, so each is planned afresh.
void speculate(Arena *arena, Inst *merge, AllocaQueue *queue) {
  Speculation plan;
  if (inst_is_erased(merge) || !plan_speculation(arena, merge, &plan)) return;
  for (uint32_t index = 0; index < plan.inner.count; index++) speculate(arena, plan.inner.items[index], queue);
  if (plan.inner.count && (inst_is_erased(merge) || !plan_speculation(arena, merge, &plan) || plan.inner.count)) return;

  revisit_allocas_merged_by(queue, merge);
  if (merge->opcode == OP_PHI) {
    speculate_phi(arena, &plan);
  } else {
    for (uint32_t index = 0; index < plan.loads.count; index++) speculate_select(plan.loads.items[index], merge);
    for (uint32_t index = 0; index < plan.stores.count; index++) speculate_select(plan.stores.items[index], merge);
  }
  erase_if_dead(&merge->value);
}
