#include "transform/sroa/speculate.h"

#include "analysis/pointer.h"
#include "analysis/poison.h"
#include "ir/builder.h"
#include "ir/constant.h"
#include "ir/effects.h"
#include "ir/module.h"
#include "transform/cfg/edit.h"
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

// Whether `load` could also read `pointer` before `place`, or anywhere if that is NULL. It may lower the alignment.
static bool can_load_early(const Inst *place, const Inst *load, const Value *pointer, uint8_t *align_log2,
                           uint32_t depth) {
  if (cannot_access(pointer, load->type) || (place && load_is_safe_before(place, pointer, load->type, *align_log2)))
    return true;
  const Inst *select = as_op(pointer, OP_SELECT);
  if (select && depth < MAX_NESTED_MERGES / 2)
    return can_load_early(place, load, operand(select, 1), align_log2, depth + 1) &&
           can_load_early(place, load, operand(select, 2), align_log2, depth + 1);
  *align_log2 = MIN(*align_log2, pointer_known_align_log2(pointer));
  return load_is_safe_anywhere(function_of(load), pointer, load->type, *align_log2);
}

static bool needs_branch(const Inst *access, const Inst *select, uint8_t *align_log2) {
  *align_log2 = access->align_log2;
  return access->opcode == OP_STORE || !can_load_early(access, access, &select->value, align_log2, 0);
}

// Whether the load runs whenever its block is entered, and finds memory as it was then.
static bool loads_on_entry(const Inst *load) {
  uint32_t scanned = 0;
  for (const Inst *inst = load->previous; inst && inst->opcode != OP_PHI; inst = inst->previous)
    if (++scanned > MAX_SCANNED || inst_may_write(inst) || !inst_always_continues(inst)) return false;
  return true;
}

// Where an edge cannot be split, the answer must not depend on nearby code, which changes after the plan is made.
static bool needs_split_edge(const Inst *load, const Inst *phi, uint32_t index, uint8_t *align_log2) {
  Edge edge = phi->block->preds[index];
  const Inst *branch = edge.block->last;
  *align_log2 = load->align_log2;
  if (branch->opcode != OP_BR && branch->opcode != OP_SWITCH && branch->opcode != OP_INDIRECTBR) return true;
  const Inst *place = edge_can_split(edge.block, edge.index) ? branch : NULL;
  return edge.block->succ_count > 1 && !can_load_early(place, load, operand(phi, index), align_log2, 0);
}

static bool plan_phi_load(const Inst *load, Speculation *plan) {
  const Inst *phi = plan->merge;
  if (load->opcode != OP_LOAD || load->block != phi->block || !loads_on_entry(load)) return false;
  for (uint32_t index = 0; index < plan->loads.count; index++)
    if (plan->loads.items[index]->type == load->type) return true;
  for (uint32_t index = 0; index < phi->operand_count; index++) {
    uint8_t align_log2;
    if (!needs_split_edge(load, phi, index, &align_log2)) continue;
    Edge edge = phi->block->preds[index];
    if (!edge_can_split(edge.block, edge.index)) return false;
    plan->branches++;
  }
  return true;
}

static bool plan_within(Arena *arena, Inst *merge, Speculation *plan, uint32_t *budget) {
  *plan = (Speculation){.merge = merge};
  if (!(*budget)--) return false;
  bool is_phi = merge->opcode == OP_PHI;
  FOR_EACH_USE(use, merge) {
    Inst *user = use->user;
    uint8_t align_log2;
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
    if (is_phi && (!access_is_simple(user) || !plan_phi_load(user, plan))) return false;
    if (!is_phi) plan->branches += !access_is_simple(user) || needs_branch(user, merge, &align_log2);
    PUSH(arena, user->opcode == OP_LOAD ? &plan->loads : &plan->stores, user);
  }
  return true;
}

bool plan_speculation(Arena *arena, Inst *merge, Speculation *plan) {
  uint32_t budget = MAX_NESTED_MERGES;
  return plan_within(arena, merge, plan, &budget);
}

// The new load promises nothing, since it may run where the old one did not.
static Value *load_early(Inst *place, const Inst *load, Value *pointer, uint8_t align_log2) {
  if (cannot_access(pointer, load->type)) return load->type->poison;
  Builder builder = builder_before(place);
  builder.location = load->location;
  return &build_load(&builder, load->type, pointer, align_log2)->value;
}

// A block may reach the phi by several edges, whose entries must be equal.
static Value *load_in_predecessors(Arena *arena, const Inst *phi, const Inst *load) {
  Inst *loaded = phi_create(phi->block, load->type);
  loaded->location = load->location;
  Map by_block = {0};
  for (uint32_t index = 0; index < phi->operand_count; index++) {
    uint8_t align_log2;
    if (needs_split_edge(load, phi, index, &align_log2))
      edge_split(predecessor(phi->block, index), phi->block->preds[index].index);
    const Block *from = predecessor(phi->block, index);
    void **slot = map_slot(arena, &by_block, from->id);
    if (!*slot) *slot = load_early(from->last, load, operand(phi, index), align_log2);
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

static void speculate_select(Inst *access, const Inst *select) {
  uint8_t align_log2;
  if (!access_is_simple(access) || needs_branch(access, select, &align_log2)) {
    branch_around(access, select);
    return;
  }
  Builder builder = builder_before(access);
  Value *if_true = load_early(access, access, operand(select, 1), align_log2);
  Value *if_false = load_early(access, access, operand(select, 2), align_log2);
  inst_replace(access, build_select(&builder, operand(select, 0), if_true, if_false));
}

// Each step adds accesses to the merges above it and may split blocks, so each is planned afresh.
void speculate(Arena *arena, Inst *merge, AllocaQueue *queue) {
  Speculation plan;
  if (inst_is_erased(merge) || !plan_speculation(arena, merge, &plan)) return;
  for (uint32_t index = 0; index < plan.inner.count; index++) speculate(arena, plan.inner.items[index], queue);
  if (plan.inner.count && (!plan_speculation(arena, merge, &plan) || plan.inner.count)) return;

  revisit_allocas_merged_by(queue, merge);
  if (merge->opcode == OP_PHI) {
    speculate_phi(arena, &plan);
  } else {
    for (uint32_t index = 0; index < plan.loads.count; index++) speculate_select(plan.loads.items[index], merge);
    for (uint32_t index = 0; index < plan.stores.count; index++) speculate_select(plan.stores.items[index], merge);
  }
  inst_erase(merge);
}
