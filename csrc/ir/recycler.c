// A function with a table of names keeps its nodes, since the table still points to those that were erased.
#include "ir/recycler.h"

#include "ir/function.h"

void recycler_start(const Function *function) {
  Recycler *recycler = &function->worker->recycler;
  recycler->is_started = true;
  recycler->first_value = function->value_id_limit;
  recycler->first_block = function->block_id_limit;
}

void recycler_end_pass(Recycler *recycler) {
  for (uint32_t index = 0; recycler->is_started && index < POOL_COUNT; index++)
    recycler->pools[index].ready = recycler->pools[index].nodes.count;
}

void recycler_stop(Worker *worker) {
  Recycler *recycler = &worker->recycler;
  recycler->is_started = false;
  for (uint32_t index = 0; worker->gives_pages && index < POOL_COUNT; index++)
    recycler->pools[index].ready = recycler->pools[index].nodes.count = 0;
}

void recycle_inst(const Function *function, Inst *inst) {
  Recycler *recycler = &function->worker->recycler;
  if (inst->id < recycler->first_value || function->names) return;
  // Operands that have outgrown their place are elsewhere, and that place's size is forgotten.
  uint32_t room = inst->operands == (Use *)(inst + 1) ? inst->operand_count : 0;
  PUSH(function_arena(function), &recycler->pools[MIN(room, MAX_RECYCLED_OPERANDS)].nodes, inst);
}

void recycle_block(const Function *function, Block *block) {
  Recycler *recycler = &function->worker->recycler;
  if (block->id >= recycler->first_block && !function->names)
    PUSH(function_arena(function), &recycler->pools[BLOCK_POOL].nodes, block);
}
