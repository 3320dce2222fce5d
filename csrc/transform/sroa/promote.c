#include "transform/sroa/promote.h"

#include "ir/call.h"
#include "ir/constant.h"
#include "ir/dominators.h"
#include "ir/name.h"
#include "ir/operation.h"
#include "transform/prefetch.h"

// The planned phis of one alloca, and the variables that should be shown to take their values.
typedef struct ShownPhis {
  uint32_t first_plan, plan_limit, first_residence, residence_limit;
} ShownPhis;

bool use_is_assumption(const Use *use) {
  return intrinsic_of(&use->user->value) == INTRINSIC_ASSUME && use_index(use) >= call_argument_count(use->user);
}

void drop_assumption(Use *use) {
  Inst *call = use->user;
  Function *function = function_of(call);
  CallSite *site = call_edit_site(function, call);
  Bundle *bundle = arena_copy(function_arena(function), site->bundles, site->bundle_count * sizeof(Bundle));
  site->bundles = bundle;
  while (use_index(use) - bundle->first >= bundle->count) bundle++;
  bundle->tag = TEXT("\"ignore\"");
  use_set(use, use->value->type->poison);
}

static bool is_remark(const Use *use) { return is_lifetime_marker(use->user) || use_is_assumption(use); }

// A cast, or a step of no bytes, that only markers and assumptions use.
static bool is_alias_for_remarks(const Inst *inst) {
  int64_t offset = 0;
  if (inst->opcode != OP_BITCAST && inst->opcode != OP_ADDRSPACECAST && !gep_constant_offset(&inst->value, &offset))
    return false;
  FOR_EACH_USE(use, inst) {
    if (!is_remark(use)) return false;
  }
  return offset == 0;
}

// Lists the users as well, if there is a promoter.
static inline const Type *inspect_users(const Inst *alloca, Inst **obstacle, Promoter *promoter) {
  const Type *type = NULL;
  FOR_EACH_USE(use, alloca) {
    Inst *user = *obstacle = use->user;
    if (promoter) PUSH(promoter->arena, &promoter->users, user);
    if (user->opcode == OP_LOAD || (user->opcode == OP_STORE && use != user->operands)) {
      const Type *accessed = access_type(user);
      if (inst_is_volatile(user) || (type && accessed != type)) return NULL;
      type = accessed;
    } else if (user->opcode == OP_CALL ? !is_remark(use) : !is_alias_for_remarks(user)) {
      return NULL;
    }
  }
  *obstacle = (Inst *)alloca;
  if (alloca->block != function_of(alloca)->entry) return NULL;
  return type ? type : alloca->source_type;
}

const Type *promotable_type(const Inst *alloca, Inst **obstacle) { return inspect_users(alloca, obstacle, NULL); }

Promotion promotion_of(Promoter *promoter, Inst *alloca) {
  uint32_t first = promoter->users.count;
  Inst *obstacle;
  const Type *type = inspect_users(alloca, &obstacle, promoter);
  if (!type) promoter->users.count = first;
  return (Promotion){alloca, type, alloca->name, first, promoter->users.count};
}

void promotion_begin(Promoter *promoter) {
  Function *function = promoter->function;
  if (!promoter->found || promoter->cfg_version != function->cfg_version) {
    promoter->batch = ssa_batch(function, promoter->arena);
    promoter->cfg_version = function->cfg_version;
  }
  if (promoter->found && function->value_id_limit <= promoter->found_limit) return;
  promoter->found_limit = MAX(function->value_id_limit, 2 * promoter->found_limit);
  promoter->found = NEW_ARRAY(promoter->arena, Value *, promoter->found_limit);
}

static void add_access(Promoter *promoter, Inst *inst, Value *written) {
  PUSH(promoter->arena, &promoter->accesses, (SsaAccess){inst->block, inst, written, &promoter->found[inst->id]});
}

// Before LLVM 22 a marker has a size, which may leave some bytes alone.
static bool starts_whole_lifetime(const Inst *call, const Type *type) {
  if (intrinsic_of(&call->value) != INTRINSIC_LIFETIME_START) return false;
  uint128 size;
  return call_argument_count(call) == 1 ||
         (type->has_fixed_size && match_int(operand(call, 0), &size) && size >= type->store_size);
}

// The newest use is first on the list, so reversing it mostly gives the order of the text.
static void list_accesses(Promoter *promoter, const Promotion *promotion) {
  const Type *type = promotion->type;
  promoter->accesses.count = 0;
  for (uint32_t index = promotion->user_limit; index-- > promotion->first_user;) {
    Inst *user = promoter->users.items[index];
    if (index >= PREFETCH_DISTANCE) inst_prefetch(promoter->users.items[index - PREFETCH_DISTANCE]);
    if (user->opcode == OP_LOAD)
      add_access(promoter, user, NULL);
    else if (user->opcode == OP_STORE)
      add_access(promoter, user, operand(user, 0));
    else if (starts_whole_lifetime(user, type))
      add_access(promoter, user, type->undef);
  }
}

// Most allocas have one store, above all their loads. Returns whether this one has, and then its loads are answered.
static bool read_from_sole_store(Promoter *promoter, const Promotion *promotion) {
  Inst *const *users = promoter->users.items;
  const Inst *store = NULL;
  for (uint32_t index = promotion->first_user; index < promotion->user_limit; index++) {
    if (users[index]->opcode != OP_STORE) continue;
    if (store) return false;
    store = users[index];
  }
  if (!store || !block_is_reachable(store->block)) return false;
  for (uint32_t index = promotion->first_user; index < promotion->user_limit; index++) {
    const Inst *load = users[index];
    if (load->opcode != OP_LOAD) continue;
    if (load->block == store->block ? inst_comes_before(load, store) : !block_dominates(store->block, load->block))
      return false;
    promoter->found[load->id] = operand(store, 0);
  }
  return true;
}

static void show_store(Promoter *promoter, Inst *store, uint32_t first_residence) {
  for (uint32_t index = first_residence; index < promoter->residences.count; index++) {
    const Residence *residence = &promoter->residences.items[index];
    if (residence->record->kind == DEBUG_ASSIGN && inst_metadata(store, MD_ASSIGN_ID)) continue; // It has a record.
    debug_record_insert(record_of_value(promoter->function, promoter->arena, residence, operand(store, 0)), store);
  }
}

static void erase_remark(Use *use) {
  if (use_is_assumption(use))
    drop_assumption(use);
  else
    inst_erase(use->user);
}

static void erase_uses(Promoter *promoter, const Promotion *promotion, uint32_t first_residence, AllocaQueue *queue) {
  Inst *alloca = promotion->alloca;
  for (uint32_t index = promotion->first_user; alloca->uses; index++) {
    Inst *user = alloca->uses->user;
    prefetch_for_erasing(&promoter->users, index);
    if (user->opcode == OP_LOAD) {
      PUSH(promoter->arena, &promoter->loads, user);
      use_set(alloca->uses, alloca->type->poison);
    } else if (user->opcode == OP_STORE) {
      if (queue) revisit_allocas_under(queue, operand(user, 0));
      show_store(promoter, user, first_residence);
      inst_erase(user);
    } else if (user->opcode == OP_CALL) {
      erase_remark(alloca->uses);
    } else {
      while (user->uses) erase_remark(user->uses);
      inst_erase(user);
    }
  }
}

static void promote_alloca(Promoter *promoter, Promotion promotion, AllocaQueue *queue) {
  Inst *alloca = promotion.alloca;
  const Type *type = promotion.type;
  ShownPhis shown = {.first_plan = promoter->batch.web.plans.count, .first_residence = promoter->residences.count};
  if (!read_from_sole_store(promoter, &promotion)) {
    list_accesses(promoter, &promotion);
    ssa_batch_solve(&promoter->batch, type, name_text(promotion.name), promoter->accesses.items,
                    promoter->accesses.count);
  }
  if (alloca->watchers) {
    take_residences(promoter->arena, alloca, alloca, 0, true, &promoter->residences);
    narrow_residences(&promoter->residences, shown.first_residence, alloca, type);
    shown.plan_limit = promoter->batch.web.plans.count;
    shown.residence_limit = promoter->residences.count;
    PUSH(promoter->arena, &promoter->shown, shown);
  }
  erase_uses(promoter, &promotion, shown.first_residence, queue);
  inst_erase(alloca);
}

void forward_stores(Promoter *promoter, Inst *const *accesses, uint32_t count) {
  promoter->accesses.count = 0;
  for (uint32_t index = 0; index < count; index++) {
    Inst *access = accesses[index];
    add_access(promoter, access, access->opcode == OP_STORE ? operand(access, 0) : NULL);
    if (access->opcode == OP_LOAD) PUSH(promoter->arena, &promoter->loads, access);
  }
  ssa_batch_solve(&promoter->batch, access_type(accesses[0]), TEXT(""), promoter->accesses.items, count);
}

// Follows loads that read what other loads gave, and shortens the path. It ends, since each dominates the one before.
static Value *follow_loads(const Promoter *promoter, Value *value) {
  Value *end = value;
  while (end->opcode == OP_LOAD && promoter->found[end->id]) end = promoter->found[end->id];
  while (value != end) {
    Value *next = promoter->found[value->id];
    promoter->found[value->id] = end;
    value = next;
  }
  return end;
}

// The block's own records may be of later stores, so these go before them.
static void show_phis(Promoter *promoter, ShownPhis shown) {
  for (uint32_t id = shown.first_plan; id < shown.plan_limit; id++) {
    PlannedPhi *plan = promoter->batch.web.plans.items[id];
    Inst *phi = as_op(phi_web_resolve(&plan->value), OP_PHI), *place = NULL;
    if (phi && !as_planned_phi(&phi->value) && phi->block == plan->block) place = block_insertion_point(plan->block);
    for (uint32_t index = shown.first_residence; place && index < shown.residence_limit; index++) {
      DebugRecord *record =
          record_of_value(promoter->function, promoter->arena, &promoter->residences.items[index], &phi->value);
      place->records = debug_records_join(record, place->records);
    }
  }
}

// A phi is made only for a load that has uses, so that watchers do not change the code.
static void replace_loads(Promoter *promoter) {
  PhiWeb *web = &promoter->batch.web;
  uint32_t watched = 0;
  for (uint32_t index = 0; index < promoter->loads.count; index++) {
    Inst *load = promoter->loads.items[index];
    prefetch_for_erasing(&promoter->loads, index);
    if (load->uses) replace_uses(&load->value, phi_web_realize(web, follow_loads(promoter, &load->value)));
    if (load->watchers)
      promoter->loads.items[watched++] = load;
    else
      inst_erase(load);
  }
  while (watched) {
    Inst *load = promoter->loads.items[--watched];
    Value *value = phi_web_resolve(follow_loads(promoter, &load->value));
    if (!as_planned_phi(value)) replace_uses(&load->value, value);
    inst_erase(load);
  }
}

void promotion_end(Promoter *promoter) {
  PhiWeb *web = &promoter->batch.web;
  for (uint32_t id = 0; id < web->plans.count; id++) {
    PlannedPhi *plan = web->plans.items[id];
    for (uint32_t index = 0; index < plan->block->pred_count; index++)
      if (plan->operands[index]) plan->operands[index] = follow_loads(promoter, plan->operands[index]);
  }
  ssa_batch_settle(&promoter->batch, false);
  replace_loads(promoter);
  while (promoter->shown.count) show_phis(promoter, POP(&promoter->shown));
  promoter->phi_count += web->inserted.count;
  web->plans.count = web->inserted.count = promoter->loads.count = promoter->residences.count = 0;
}

void promote_together(Promoter *promoter, PromotionVector *ready, AllocaQueue *queue) {
  promotion_begin(promoter);
  for (uint32_t index = 0; index < ready->count; index++) promote_alloca(promoter, ready->items[index], queue);
  promotion_end(promoter);
  ready->count = promoter->users.count = 0;
}
