// Marks from what other modules can see. The linker keeps or drops a comdat as a whole, so its members live together.
#include "transform/module/global_dce.h"

#include "analysis/pointer.h"
#include "ir/debug_record.h"
#include "support/bits.h"
#include "transform/module/references.h"

enum { FUNCTIONS_REMOVED, VARIABLES_REMOVED };
enum { NUMBERS_MAY_SKIP_SINCE = 18 }; // Older LLVM refuses a gap among unnamed globals.

typedef VECTOR(Global *) GlobalVector;

typedef struct Liveness {
  Arena *arena;
  uint64_t *unreached;      // By global id.
  uint32_t unreached_count; // Once there is none, the bodies that are left need not be read.
  TextMap comdats;          // The members of each, until it is live.
  GlobalVector pending;
  bool names_dead_global;
} Liveness;

static void mark(void *state, Global *global) {
  Liveness *liveness = state;
  if (!bitset_has(liveness->unreached, global->id)) return;
  bitset_remove(liveness->unreached, global->id);
  liveness->unreached_count--;
  PUSH(liveness->arena, &liveness->pending, global);
}

// An intrinsic's declaration stays, since a later pass may be handed the same one.
static bool is_root(const Global *global) {
  const Function *function = as_function(&global->value);
  if (!global->name.length && module_of(&global->value)->llvm_version < NUMBERS_MAY_SKIP_SINCE) return true;
  if (global->is_pinned || (function && function->is_intrinsic)) return true;
  return global_is_defined(global) && !global_is_discardable(global);
}

// An alias is a second name in its target's comdat.
static Text comdat_of(const Global *global) {
  if (global->kind == VALUE_ALIAS) global = as_global(underlying_object(global->initializer));
  return global ? global->comdat : TEXT("");
}

static void start_from(Liveness *liveness, GlobalList list) {
  FOR_EACH_GLOBAL(global, list) {
    bitset_add(liveness->unreached, global->id);
    liveness->unreached_count++;
    if (is_root(global)) mark(liveness, global);
    Text comdat = comdat_of(global);
    if (!comdat.length) continue;
    void **slot = text_map_slot(liveness->arena, &liveness->comdats, comdat);
    if (!*slot) *slot = NEW(liveness->arena, GlobalVector);
    PUSH(liveness->arena, (GlobalVector *)*slot, global);
  }
}

static void notice_dead(void *state, Global *global) {
  Liveness *liveness = state;
  liveness->names_dead_global |= bitset_has(liveness->unreached, global->id);
}

static void forget_dead_global(Liveness *liveness, Use *watcher) {
  if (!watcher->value) return;
  liveness->names_dead_global = false;
  visit_constant_references(watcher->value, notice_dead, liveness);
  if (liveness->names_dead_global) watcher_set(watcher, watcher->value->type->poison);
}

static void update_debug_records(Liveness *liveness, const Function *function) {
  FOR_EACH_BLOCK(block, function) {
    FOR_EACH_INST(inst, block) {
      FOR_EACH_RECORD(record, inst) {
        forget_dead_global(liveness, &record->address);
        for (uint32_t index = 0; index < record->value_count; index++)
          forget_dead_global(liveness, &record->values[index]);
      }
    }
  }
}

static uint64_t sweep(const Liveness *liveness, Module *module, GlobalList list) {
  uint64_t removed = 0;
  FOR_EACH_GLOBAL(global, list) {
    if (!bitset_has(liveness->unreached, global->id)) continue;
    module_remove(module, global);
    if (global->kind == VALUE_FUNCTION) body_discard(as_function(&global->value));
    removed++;
  }
  return removed;
}

static bool run_global_dce(PassRun *run) {
  Module *module = run->module;
  Liveness liveness = {.arena = run->scratch,
                       .unreached = NEW_ARRAY(run->scratch, uint64_t, bitset_words(module->global_id_limit))};
  start_from(&liveness, module->variables);
  start_from(&liveness, module->functions);
  while (liveness.pending.count && liveness.unreached_count) {
    const Global *global = POP(&liveness.pending);
    visit_references(global, mark, &liveness);
    GlobalVector *members = global->comdat.length ? text_map_get(&liveness.comdats, global->comdat) : NULL;
    while (members && members->count) mark(&liveness, POP(members));
  }

  uint64_t functions = sweep(&liveness, module, module->functions),
           variables = sweep(&liveness, module, module->variables);
  run->counters[FUNCTIONS_REMOVED] += functions;
  run->counters[VARIABLES_REMOVED] += variables;
  if (!functions && !variables) return false;
  FOR_EACH_FUNCTION(function, module)
    if (function->has_debug_records) update_debug_records(&liveness, function);
  return true;
}

const Pass global_dce_pass = {.name = "global_dce",
                              .is_module_pass = true,
                              .run = run_global_dce,
                              .counters = (const char *const[]){"functions_removed", "variables_removed", NULL}};
