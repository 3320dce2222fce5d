// The interpreter. A machine runs verified functions of one module in a memory of its own, and can reach nothing of the
// host's except through its Host. Memory lasts from one run to the next; the IR must not change during a run.
#pragma once

#include "interp/cell.h"
#include "ir/module.h"
#include "support/buffer.h"

typedef struct Machine Machine;

// Why a run ended. From STOP_UNDEFINED on, the program has no outcome.
typedef enum Stop {
  STOP_RETURNED,
  STOP_EXITED,      // By `exit`; the status is in `exit_status`.
  STOP_ABORTED,     // By `abort`, a failed assertion or a trap.
  STOP_UNDEFINED,   // Undefined behaviour.
  STOP_LIMIT,       // Out of steps or of memory.
  STOP_UNSUPPORTED, // The program may be right, but the interpreter cannot run it.
  STOP_HOST,        // The host's own function failed.
} Stop;

// A call of a function that has no body.
typedef struct ExternalCall {
  const Inst *inst;
  const Function *callee; // NULL for an invented address, which the host must answer.
  const Cell *const *arguments;
  uint32_t argument_count;
  Cell *result;
} ExternalCall;

typedef struct Host {
  // Answers a call, or returns false to leave it to the built-in C library. May be NULL.
  bool (*call)(Machine *machine, const ExternalCall *call);
  // Takes what the program prints. May be NULL.
  void (*write)(Machine *machine, bool is_error_stream, Text text);
  void *state;
} Host;

typedef enum ObjectKind { OBJECT_GLOBAL, OBJECT_STACK, OBJECT_HEAP, OBJECT_INVENTED } ObjectKind;

// One allocation. Its storage is three planes of `size` bytes: values, undef bits, and whether the byte is poison.
typedef struct Object {
  uint64_t address, size;
  uint8_t *storage;    // NULL until a global is first touched.
  const Value *origin; // The global or the alloca.
  ArenaMark mark;      // Of a stack object: the stack before it.
  ObjectKind kind;
  bool is_dead; // Freed, or outside its lifetime.
  bool is_read_only, is_written;
} Object;

// Objects by rising address, with gaps between them. Addresses are not reused, so a dangling pointer finds nothing.
typedef struct Region {
  VECTOR(Object) objects;
  uint64_t start, next, end;
  uint32_t dead_count;
} Region;

struct Machine {
  Module *module;
  Host host;
  uint64_t max_steps;    // For each run.
  uint64_t max_memory;   // In bytes of objects and of frames.
  uint8_t undef_byte;    // What undef bits hold.
  bool tolerates_undef;  // Where undef is undefined behaviour, go on with the value that it holds.
  bool hosts_every_call; // Functions that have a body are external too.

  // Of the latest run.
  uint64_t counts[OPCODE_COUNT];
  Stop stop;
  Error error;         // Its message says why it stopped.
  const Inst *current; // Where it stopped.
  int32_t exit_status;
  bool made_choices; // Its outcome is one of several that the IR allows, beyond what undef bits show.

  // Private to interp/.
  uint64_t steps_left, memory_used;
  uint64_t cells_in_code; // Bytes of `memory_used` that hold constants and copies of arguments.
  Arena lasting, code, stack;
  Region statics, frames, heap;
  uint64_t *addresses; // By global id; 0 until placed.
  uint32_t address_count;
  Map routines, constants;
  struct Frame *frame;
  Buffer text;
  struct Invention *invention;
  struct Audit *audit;
};

// `machine` is zeroed, or open, in which case it starts afresh and reuses its arenas. Set its host and limits
// afterwards.
void machine_open(Machine *machine, Module *module);
void machine_close(Machine *machine);
// Roughly the bytes that closing it would free.
size_t machine_size(const Machine *machine);

// Runs a definition on its arguments, which are one row of cells. `result` is set if the run returns.
Stop machine_run(Machine *machine, Function *function, const Cell *arguments, Cell *result);
// The call that led to the place where the run stopped, `depth` frames up; NULL past the outermost.
const Inst *machine_caller(const Machine *machine, uint32_t depth);

// Ends the run. Outside a run it is a failure with that message, as is any misuse of the functions below.
_Noreturn void machine_stop(Machine *machine, Stop stop, const char *format, ...) PRINTF_LIKE(3, 4);
// Counts work that one instruction does in bulk.
void machine_charge(Machine *machine, uint64_t bytes);
// `cell_count`, for a type that must be supported.
uint32_t machine_cell_count(Machine *machine, const Type *type);
// The bits of a cell that must be neither poison nor undef for `purpose`, such as "a branch on".
uint128 machine_insist(Machine *machine, const Cell *cell, const char *purpose);

static inline uint128 defined_bits(Machine *machine, const Cell *cell, const char *purpose) {
  return LIKELY(cell_is_defined(cell)) ? cell->bits : machine_insist(machine, cell, purpose);
}

static inline Cell undef_cell(const Machine *machine, uint32_t width) {
  uint128 every_byte = ~(uint128)0 / 0xff * machine->undef_byte;
  return (Cell){.bits = every_byte & low_bits(width), .undef = low_bits(width)};
}
