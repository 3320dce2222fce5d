// A machine's life, and the ways in which a run ends early.
#include "interp/machine.h"

#include <stdarg.h>
#include <stdio.h>

#include "interp/memory.h"

enum { DEFAULT_MAX_STEPS = 200000000, DEFAULT_MAX_MEMORY = 256 << 20, BYTES_PER_STEP = 64 };

void machine_open(Machine *machine, Module *module) {
  objects_close(machine);
  Machine fresh = {.module = module,
                   .max_steps = DEFAULT_MAX_STEPS,
                   .max_memory = DEFAULT_MAX_MEMORY,
                   .lasting = machine->lasting,
                   .code = machine->code,
                   .stack = machine->stack,
                   .text = machine->text};
  *machine = fresh;
  arena_release(&machine->lasting, (ArenaMark){0});
  arena_release(&machine->stack, (ArenaMark){0});
  objects_open(machine);
}

void machine_close(Machine *machine) {
  objects_close(machine);
  arena_free(&machine->lasting);
  arena_free(&machine->code);
  arena_free(&machine->stack);
  buffer_free(&machine->text);
  *machine = (Machine){0};
}

size_t machine_size(const Machine *machine) {
  return machine->lasting.reserved + machine->code.reserved + machine->stack.reserved + machine->memory_used;
}

void machine_stop(Machine *machine, Stop stop, const char *format, ...) {
  Error error = {.kind = ERROR_INPUT};
  va_list arguments;
  va_start(arguments, format);
  (void)vsnprintf(error.message, sizeof error.message, format, arguments);
  va_end(arguments);
  machine->stop = stop;
  fail_again(&error);
}

void machine_charge(Machine *machine, uint64_t bytes) {
  machine->steps_left -= MIN(machine->steps_left, bytes / BYTES_PER_STEP);
}

uint32_t machine_cell_count(Machine *machine, const Type *type) {
  uint32_t count = cell_count(type);
  if (count > MAX_CELLS)
    machine_stop(machine, STOP_UNSUPPORTED, "values of type %.*s are not supported", TEXT_ARGS(type->spelling));
  return count;
}

uint128 machine_insist(Machine *machine, const Cell *cell, const char *purpose) {
  if (cell->is_poison) machine_stop(machine, STOP_UNDEFINED, "%s poison", purpose);
  if (!machine->tolerates_undef) machine_stop(machine, STOP_UNDEFINED, "%s undef", purpose);
  return cell->bits;
}
