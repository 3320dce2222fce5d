// Marks from the instructions that must stay and sweeps the rest, so that dead cycles of phis go too.
#include "transform/dce.h"

#include "analysis/scope_uses.h"
#include "ir/effects.h"
#include "support/bits.h"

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

static uint64_t erase_idle_scope_markers(const Function *function, const InstVector *markers, Arena *arena) {
  ScopeUses uses = scope_uses_find(function, arena);
  uint64_t erased = 0;
  for (uint32_t at = 0; at < markers->count; at++) {
    if (!scope_marker_is_idle(&uses, markers->items[at])) continue;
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
