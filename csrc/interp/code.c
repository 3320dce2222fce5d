// Lays out frames and decodes blocks.
#include "interp/code.h"

#include "interp/constant.h"
#include "interp/wide.h"
#include "ir/call.h"

enum { MAX_FRAME_CELLS = 1 << 24 };

// A value that cannot be held gets no room, and decoding refuses the instructions that touch it.
static uint32_t room_for(const Type *type) {
  uint32_t count = type_is_wide(type) ? type_width(type) : cell_count(type);
  return count > MAX_CELLS ? 0 : count;
}

static void give_slot(Machine *machine, Routine *routine, const Value *local) {
  routine->slots[local->id] = routine->frame_size;
  routine->frame_size += room_for(local->type);
  if (routine->frame_size > MAX_FRAME_CELLS) machine_stop(machine, STOP_LIMIT, "a function has too many values");
}

Routine *routine_of(Machine *machine, Function *function) {
  Routine *routine = map_get(&machine->routines, function->id);
  if (routine) return routine;
  routine = NEW(&machine->code, Routine);
  routine->function = function;
  routine->slots = NEW_ARRAY(&machine->code, uint32_t, function->value_id_limit);
  routine->blocks = NEW_ARRAY(&machine->code, Step *, function->block_id_limit);
  for (uint32_t index = 0; index < function_argument_count(function); index++)
    give_slot(machine, routine, &function->arguments[index].value);
  uint32_t staging_size = 0;
  FOR_EACH_BLOCK(block, function) {
    uint32_t start = routine->frame_size;
    FOR_EACH_INST(inst, block) {
      give_slot(machine, routine, &inst->value);
      if (inst->opcode == OP_PHI) staging_size = MAX(staging_size, routine->frame_size - start);
    }
  }
  routine->staging_slot = routine->frame_size;
  routine->frame_size += staging_size;
  *map_slot(&machine->code, &machine->routines, function->id) = routine;
  return routine;
}

static uint32_t checked_size(Machine *machine, const Inst *inst, const Type *type) {
  return type_is_wide(type) && inst_is_wide(inst) ? type_width(type) : machine_cell_count(machine, type);
}

static Source source_of(Machine *machine, const Routine *routine, const Inst *inst, uint32_t index) {
  const Value *value = operand(inst, index);
  checked_size(machine, inst, value->type);
  if (is_local(value)) return (Source){.slot = value->kind == VALUE_BLOCK ? 0 : routine->slots[value->id]};
  bool is_named_callee = inst_is(inst, IS_CALL) && index == inst->operand_count - 1 &&
                         (as_function(value) || value->kind == VALUE_INLINE_ASM);
  if (is_named_callee || value->kind == VALUE_METADATA) return (Source){0};
  return (Source){.constant =
                      type_is_wide(value->type) ? wide_constant(machine, value) : constant_cells(machine, value)};
}

static Step decode(Machine *machine, const Routine *routine, const Inst *inst) {
  Arena *arena = &machine->code;
  machine->current = inst;
  Source *sources = UNSET_ARRAY(arena, Source, inst->operand_count);
  for (uint32_t index = 0; index < inst->operand_count; index++)
    sources[index] = source_of(machine, routine, inst, index);
  Step step = {.inst = inst,
               .sources = sources,
               .operands = UNSET_ARRAY(arena, const Cell *, inst->operand_count),
               .slot = routine->slots[inst->id],
               .size = checked_size(machine, inst, inst->type),
               .is_wide = inst_is_wide(inst)};
  if (inst_is(inst, IS_PURE)) step.operation = operation_of(inst, UNSET_ARRAY(arena, Value *, inst->operand_count));
  if (inst_is(inst, IS_CALL)) {
    step.copies = UNSET_ARRAY(arena, Cell *, call_argument_count(inst));
    for (uint32_t index = 0; index < call_argument_count(inst); index++)
      step.copies[index] = code_cells(machine, cell_count(operand(inst, index)->type));
  }
  return step;
}

Step *decode_block(Machine *machine, Routine *routine, const Block *block) {
  uint32_t count = 0;
  FOR_EACH_INST(inst, block) count++;
  Step *steps = UNSET_ARRAY(&machine->code, Step, count), *next = steps;
  FOR_EACH_INST(inst, block) *next++ = decode(machine, routine, inst);
  routine->blocks[block->id] = steps;
  return steps;
}
