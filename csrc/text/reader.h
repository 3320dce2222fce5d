// Reads and verifies LLVM's textual IR. Bad input fails with ERROR_INPUT and a message that is
// "NAME:LINE:COLUMN: error: ...", the line, and a caret.
#pragma once

#include "ir/module.h"
#include "support/buffer.h"
#include "text/keywords.h"

// Takes each body through a transformation as soon as it is read, and keeps only its text, so that the IR never leaves
// the cache. The module can then only be written, once, or destroyed. Its text is what reading, transforming each
// function, `module_apply_requests` and writing would give.
typedef struct BodyStream {
  // Called first, on the calling thread, and must not look into the module. False reads it as usual.
  bool (*start)(void *state, uint32_t jobs);
  // Likewise, if there is time to spare: does ahead what another job would have to do first.
  void (*prepare)(void *state, uint32_t job);
  // Called for each batch of verified definitions, which are on worker `job`. Their nodes may be gone when this
  // returns, and `module_arena` must not be used.
  void (*transform)(void *state, Function *const *functions, uint32_t count, uint32_t job);
  void *state;
  const char *output; // The path that the module will be written to.
} BodyStream;

typedef struct ReadOptions {
  uint32_t jobs;            // 0 chooses by the input's size.
  uint32_t llvm_version;    // 0 takes it from !llvm.ident.
  const BodyStream *stream; // May be NULL.
} ReadOptions;

// These fill a fresh module, whose name goes into messages, and which the caller destroys if they fail.
void read_text(Module *module, Text source, ReadOptions options);
// Takes the buffer's bytes.
void read_buffer(Module *module, Buffer *source, ReadOptions options);
// "-" is standard input.
void read_file(Module *module, const char *path, ReadOptions options);

// Pieces of IR from a script, in the context of a module. Each must be the whole of `text`.
const Type *read_type(Module *module, Text text);
// With its type first ("i32 7") if `type` is NULL.
Value *read_constant(Module *module, const Type *type, Text text);
const AttributeSet *read_attributes(Module *module, Text text, AttributePlace place);
Metadata *read_metadata(Module *module, Text text);
// LLVM's number for a calling convention such as "fastcc".
uint16_t read_convention(Module *module, Text text);
