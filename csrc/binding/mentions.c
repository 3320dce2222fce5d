// Entries are only ever added, so an edit need not say what it took away.
#include "binding/mentions.h"

#include "ir/debug_record.h"
#include "transform/module/references.h"

typedef struct Mentioned {
  Mentioners list;
  Map seen; // The start of the list. The first scan takes each mentioner once, so it needs none.
} Mentioned;

typedef struct Mentions {
  Map by_global;
  VECTOR(Global *) edited;
  Map is_edited;
  bool is_scanned;
} Mentions;

typedef struct Scan {
  Context *context;
  Value *mentioner;
} Scan;

static Mentioned *entry_of(Context *context, const Global *global) {
  void **slot = map_slot(&context->mentions_arena, &context->mentions->by_global, global->id);
  if (!*slot) *slot = NEW(&context->mentions_arena, Mentioned);
  return *slot;
}

static bool is_listed(Mentioned *entry, const Value *mentioner, Arena *arena) {
  while (entry->seen.count < entry->list.count) {
    Value *listed = entry->list.items[entry->seen.count];
    *map_slot(arena, &entry->seen, (uintptr_t)listed) = listed;
  }
  return map_get(&entry->seen, (uintptr_t)mentioner);
}

static void add_mention(void *state, Global *named) {
  const Scan *scan = state;
  Arena *arena = &scan->context->mentions_arena;
  Mentioned *entry = entry_of(scan->context, named);
  if (entry->list.count && LAST(&entry->list) == scan->mentioner) return;
  if (!scan->context->mentions->is_scanned || !is_listed(entry, scan->mentioner, arena))
    PUSH(arena, &entry->list, scan->mentioner);
}

void mentions_add(Context *context, Value *mentioner, Value *constant) {
  if (constant) visit_constant_references(constant, add_mention, &(Scan){context, mentioner});
}

static void scan_instruction(Context *context, Inst *inst) {
  for (uint32_t i = 0; i < inst->operand_count; i++) mentions_add(context, &inst->value, operand(inst, i));
  FOR_EACH_RECORD(record, inst) {
    for (uint32_t i = 0; i < record->value_count; i++) mentions_add(context, &inst->value, record->values[i].value);
    mentions_add(context, &inst->value, record->address.value);
  }
}

static void scan_global(Context *context, Global *global) {
  visit_held_references(global, add_mention, &(Scan){context, &global->value});
  const Function *function = as_function(&global->value);
  if (!function) return;
  const ConstantUses *uses = &function->constant_uses;
  if (uses->is_current && !function->has_debug_records) {
    for (uint32_t at = 0; at < uses->list.count; at++)
      mentions_add(context, &uses->list.items[at].user->value, uses->list.items[at].value);
    return;
  }
  FOR_EACH_BLOCK(block, function) {
    FOR_EACH_INST(inst, block) scan_instruction(context, inst);
  }
}

// While a pass is calling Lua, its builder may add to a function unannounced.
static bool is_current(const Context *context) {
  return context->mentions && context->mentions_epoch == context->epoch && !context->locks;
}

void mentions_forget(Context *context) {
  context->mentions = NULL;
  arena_free(&context->mentions_arena);
}

void mentions_note_edit(Context *context, Global *holder) {
  if (!is_current(context)) return;
  void **slot = map_slot(&context->mentions_arena, &context->mentions->is_edited, holder->id);
  if (!*slot) PUSH(&context->mentions_arena, &context->mentions->edited, holder);
  *slot = holder;
}

static void scan_module(Context *context) {
  context->mentions = NULL;
  arena_release(&context->mentions_arena, (ArenaMark){0});
  context->mentions = NEW(&context->mentions_arena, Mentions);
  FOR_EACH_GLOBAL(global, context->module->variables) scan_global(context, global);
  FOR_EACH_GLOBAL(global, context->module->functions) scan_global(context, global);
  context->mentions->is_scanned = true;
  context->mentions_epoch = context->epoch;
}

const Mentioners *mentioners_of(Context *context, const Global *global) {
  if (!is_current(context)) scan_module(context);
  Mentions *mentions = context->mentions;
  for (uint32_t i = 0; i < mentions->edited.count; i++) {
    Global *holder = mentions->edited.items[i];
    *map_slot(&context->mentions_arena, &mentions->is_edited, holder->id) = NULL;
    scan_global(context, holder);
  }
  mentions->edited.count = 0;
  return &entry_of(context, global)->list;
}
