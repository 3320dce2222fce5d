// Marks from the instructions that must stay and sweeps the rest, so that dead cycles of phis go too.
#include "transform/dce.h"

#include "ir/effects.h"
#include "support/bits.h"
#include "text/metadata.h"

enum { ERASED };

typedef struct Marking {
  Arena *scratch;
  uint64_t *live;   // By instruction id.
  uint64_t *passed; // Those that the backward walk has left behind.
  InstVector late;  // Found to be live after it passed them.
} Marking;

static void mark_operands(Marking *marking, const Inst *inst) {
  for (uint32_t index = 0; index < inst->operand_count; index++) {
    Inst *source = as_inst(operand(inst, index));
    if (!source || bitset_has(marking->live, source->id)) continue;
    bitset_add(marking->live, source->id);
    if (bitset_has(marking->passed, source->id)) PUSH(marking->scratch, &marking->late, source);
  }
}

enum { IN_SCOPE = 1, APART_FROM_SCOPE = 2 };

static void note_scopes(Map *mentions, Metadata *list, uint8_t how, Arena *arena) {
  for (uint32_t index = 0; list && index < metadata_operands(list)->count; index++) {
    void **slot = map_slot(arena, mentions, (uintptr_t)metadata_node_at(list, index));
    if (!*slot) *slot = NEW(arena, uint8_t);
    *(uint8_t *)*slot |= how;
  }
}

// A noalias scope says something only if one access is in it and another is apart from it.
static uint64_t erase_idle_scope_markers(const Function *function, const InstVector *markers, Arena *arena) {
  Map mentions = {0};
  FOR_EACH_BLOCK(block, function) {
    FOR_EACH_INST(inst, block) {
      note_scopes(&mentions, inst_metadata(inst, MD_ALIAS_SCOPE), IN_SCOPE, arena);
      note_scopes(&mentions, inst_metadata(inst, MD_NO_ALIAS), APART_FROM_SCOPE, arena);
    }
  }
  uint64_t erased = 0;
  for (uint32_t at = 0; at < markers->count; at++) {
    Metadata *list = (Metadata *)operand(markers->items[at], 0);
    if (list->kind != VALUE_METADATA || metadata_operands(list)->count != 1) continue;
    const uint8_t *how = map_get(&mentions, (uintptr_t)metadata_node_at(list, 0));
    if (how && *how == (IN_SCOPE | APART_FROM_SCOPE)) continue;
    inst_erase(markers->items[at]);
    erased++;
  }
  return erased;
}

static bool run_dce(PassRun *run) {
  size_t words = bitset_words(run->function->value_id_limit);
  Marking marking = {.scratch = run->scratch,
                     .live = NEW_ARRAY(run->scratch, uint64_t, words),
                     .passed = NEW_ARRAY(run->scratch, uint64_t, words)};
  InstVector doubtful = {0}, scope_markers = {0};
  for (Block *block = run->function->last_block; block; block = block->previous) {
    for (Inst *inst = block->last; inst; inst = inst->previous) {
      sweep_ahead(inst, -1);
      if (bitset_has(marking.live, inst->id) || !inst_is_removable(inst)) {
        bitset_add(marking.live, inst->id);
        mark_operands(&marking, inst);
        if (intrinsic_of(&inst->value) == INTRINSIC_SCOPE_DECLARATION) PUSH(run->scratch, &scope_markers, inst);
      } else {
        bitset_add(marking.passed, inst->id);
        PUSH(run->scratch, &doubtful, inst);
      }
    }
  }
  while (marking.late.count) mark_operands(&marking, POP(&marking.late));

  uint64_t before = run->counters[ERASED];
  for (uint32_t at = 0; at < doubtful.count; at++) {
    Inst *inst = doubtful.items[at];
    if (bitset_has(marking.live, inst->id)) continue;
    if (inst->uses) replace_uses(&inst->value, inst->type->poison);
    inst_erase(inst);
    run->counters[ERASED]++;
  }
  if (scope_markers.count)
    run->counters[ERASED] += erase_idle_scope_markers(run->function, &scope_markers, run->scratch);
  return run->counters[ERASED] != before;
}

const Pass dce_pass = {.name = "dce", .run = run_dce, .counters = (const char *const[]){"erased", NULL}};
