// A function in the form that runs: each local has its cells in the frame, and each operand says where its cells are.
// A block is decoded when it is first entered, so what cannot be run matters only if it is reached.
#pragma once

#include "interp/machine.h"
#include "ir/operation.h"

typedef struct Source {
  const Cell *constant; // NULL for a local.
  uint32_t slot;
} Source;

typedef struct Step {
  const Inst *inst;
  const Source *sources; // One for each operand.
  const Cell **operands; // Filled in from the sources as the step starts.
  Cell **copies;         // Of a call: room for each argument.
  uint32_t slot, size;   // The result's cells.
  uint32_t hint;         // For `object_at`.
  bool is_wide;          // See wide.h.
  Operation operation;   // Of a pure instruction.
} Step;

typedef struct Routine {
  Function *function;
  uint32_t *slots; // By value id.
  Step **blocks;   // By block id; NULL until decoded.
  uint32_t frame_size;
  uint32_t staging_slot; // Where phis wait until all of a block's have been read.
} Routine;

typedef struct Frame {
  struct Frame *caller;
  Routine *routine;
  Step *step;
  ArenaMark mark;        // The stack before this frame.
  uint32_t object_count; // Of the stack before this frame.
  uint64_t variadic;     // The address of the arguments past the named ones.
  Cell cells[];
} Frame;

Routine *routine_of(Machine *machine, Function *function);
// The steps of a block, phis included.
Step *decode_block(Machine *machine, Routine *routine, const Block *block);
