// Set-up, replacement and the removal of what replacement leaves dead.
#include "transform/gvn/state.h"

#include "transform/dead_code.h"

enum { SMALL_FUNCTION = 256 };

void gvn_begin(Gvn *gvn, Function *function, Arena *arena, const GvnOptions *options, uint64_t *counters) {
  dominators_ensure(function);
  *gvn = (Gvn){.function = function,
               .arena = arena,
               .options = options,
               .counters = counters,
               .numbers = numbers_create(function, arena),
               .blocks = NEW_ARRAY(arena, BlockFacts, function->block_id_limit),
               .aliases = {.function = function, .arena = arena, .fixed_id_limit = function->value_id_limit}};
  if (options->rules) gvn->rules = rules_begin(options->rules, function);
}

const Loops *gvn_loops(Gvn *gvn) {
  if (!gvn->loops) {
    gvn->loops = NEW(gvn->arena, Loops);
    *gvn->loops = loops_find(gvn->function, gvn->arena);
  }
  return gvn->loops;
}

int64_t gvn_budget(const Gvn *gvn) {
  return MIN(gvn->options->budget, INT32_MAX) * ((int64_t)gvn->inst_count + SMALL_FUNCTION);
}

void gvn_suspect(Gvn *gvn, Value *value) {
  if (as_inst(value)) PUSH(gvn->arena, &gvn->suspects, (Inst *)value);
}

void gvn_redirect(Gvn *gvn, Inst *inst, Value *replacement) {
  gvn->numbers.slots[inst->id].replacement = replacement;
  for (uint32_t at = 0; at < inst->operand_count; at++) gvn_suspect(gvn, operand(inst, at));
  if (!inst->uses) gvn_suspect(gvn, replacement);
  inst_replace(inst, replacement);
}

void gvn_replace(Gvn *gvn, Inst *inst, Value *replacement, GvnCounter counter) {
  if (gvn->is_read_only) {
    gvn->numbers.slots[inst->id].number = number_of(&gvn->numbers, replacement);
    return;
  }
  gvn->counters[counter]++;
  gvn->counters[COUNT_LOADS_ELIMINATED] += inst->opcode == OP_LOAD;
  gvn->changed = true;
  gvn_redirect(gvn, inst, replacement);
}

bool gvn_sweep(Gvn *gvn) {
  uint32_t erased = 0;
  while (gvn->suspects.count) {
    Inst *inst = POP(&gvn->suspects);
    if (!inst->uses) erased += erase_if_dead(&inst->value);
  }
  gvn->counters[COUNT_DEAD] += erased;
  return erased;
}
