// The memory of a body's instructions, blocks, operands and edges. As a rule these stay where they are until the module
// is freed, since a script may hold one. While no script can, each body has pages of its own instead. After
// passes have changed it much it is moved to fresh pages in the order of its text, and its old ones are reused.
#pragma once

#include "ir/forward.h"
#include "support/arena.h"

typedef struct BodyPage BodyPage;

// Zeroed, it has none.
typedef struct BodyPages {
  BodyPage *newest;
  char *next, *end;  // The room in the newest.
  uint32_t move_due; // The `value_id_limit` from which another move pays.
} BodyPages;

// Allowed before the bodies are read, and only until a script could keep a handle to a node.
void body_pages_allow(Module *module, bool is_allowed);
// The slow path of `body_alloc`.
void *body_page_alloc(Function *function, size_t size);

// Moves a body if that is allowed and pays. Only the function itself may point into it.
void body_compact(Function *function);
// Reuses the pages of a function that has been removed from its module.
void body_discard(Function *function);
// Hands the free pages of the other workers to the first.
void body_pages_gather(Module *module, uint32_t jobs);
