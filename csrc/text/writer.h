// Writes LLVM's textual IR. It also prints functions that are still being built.
#pragma once

#include "ir/module.h"
#include "support/buffer.h"
#include "support/draft_file.h"

// `jobs` of 0 chooses by the module's size.
void write_buffer(Module *module, uint32_t jobs, Buffer *out);
// "-" is standard output. A regular file is replaced only by a complete result.
void write_file(Module *module, uint32_t jobs, const char *path);
// Closes the draft that a stream has begun, if `write_file` has not taken it. The module can then only be destroyed.
void drop_early_output(Module *module);

// The numbers of a function's unnamed locals, by id. They hold until the function is edited.
typedef struct Numbering {
  uint32_t *values, *blocks;
} Numbering;

Numbering number_locals(Arena *arena, const Function *function);

// The whole definition of a global, block or instruction; the type and spelling of any other value.
// `numbering` is that of a local's function, and is not read for other values.
void write_definition(Buffer *out, const Value *value, const Numbering *numbering);
// As an operand, without its type: "%x", "7", "@f".
void write_operand(Buffer *out, const Value *value, const Numbering *numbering);
// Empty for the C convention.
void write_convention(Buffer *out, uint16_t convention);
