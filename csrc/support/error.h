// Failure unwinds to the thread's trap. Nothing leaks on the way, since memory belongs to arenas and to buffers that
// live outside the guarded call. The library never exits or aborts.
#pragma once

#include "support/base.h"

typedef enum ErrorKind {
  ERROR_INPUT,   // Diagnosed at a point where the IR is consistent.
  ERROR_MEMORY,  // An edit in progress may be half done.
  ERROR_INTERNAL // A broken invariant; likewise.
} ErrorKind;

typedef struct Error {
  ErrorKind kind;
  char message[2048];
} Error;

// Where this thread's failures go. `raise` does not return.
typedef struct Trap {
  void (*raise)(void *state, const Error *error);
  void *state;
} Trap;

// Installs a trap and returns the one before.
Trap trap_swap(Trap trap);
Trap trap_in_use(void);

// Runs `body`, and returns false with `error` filled in if it failed.
bool guarded(void (*body)(void *state), void *state, Error *error);

_Noreturn void fail(ErrorKind kind, const char *format, ...) PRINTF_LIKE(2, 3);
_Noreturn void fail_again(const Error *error);
_Noreturn void fail_out_of_memory(void);
_Noreturn void fail_invariant(const char *file, int line, const char *condition);

#define INVARIANT(condition) (LIKELY(condition) ? (void)0 : fail_invariant(__FILE__, __LINE__, #condition))
