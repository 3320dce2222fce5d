#include "transform/dead_code.h"

#include "ir/effects.h"

uint32_t erase_if_dead(Value *value) {
  Inst *inst = as_inst(value);
  if (!inst || inst_is_erased(inst) || !inst_is_dead(inst)) return 0;
  Arena *scratch = function_scratch(function_of(inst));
  ArenaMark mark = arena_mark(scratch);
  InstVector dead = {0};
  uint32_t erased = 0;
  for (; inst; inst = dead.count ? POP(&dead) : NULL, erased++) {
    for (uint32_t i = 0; i < inst->operand_count; i++) {
      Inst *used = as_inst(operand(inst, i));
      use_clear(&inst->operands[i]);
      if (used && inst_is_dead(used)) PUSH(scratch, &dead, used);
    }
    inst_erase(inst);
  }
  arena_release(scratch, mark);
  return erased;
}
