#include "support/error.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stdio.h>

static _Thread_local Trap current_trap;

Trap trap_swap(Trap trap) {
  Trap previous = current_trap;
  current_trap = trap;
  return previous;
}

Trap trap_in_use(void) { return current_trap; }

typedef struct Guard {
  jmp_buf landing;
  Error *error;
} Guard;

static void unwind_to_guard(void *state, const Error *error) {
  Guard *guard = state;
  if (guard->error != error) *guard->error = *error;
  longjmp(guard->landing, 1);
}

bool guarded(void (*body)(void *state), void *state, Error *error) {
  Guard guard;
  guard.error = error;
  const Trap outer = trap_swap((Trap){unwind_to_guard, &guard});
  if (setjmp(guard.landing)) {
    trap_swap(outer);
    return false;
  }
  body(state);
  trap_swap(outer);
  return true;
}

void fail_again(const Error *error) {
  current_trap.raise(current_trap.state, error);
  __builtin_unreachable();
}

void fail(ErrorKind kind, const char *format, ...) {
  Error error = {.kind = kind};
  va_list arguments;
  va_start(arguments, format);
  vsnprintf(error.message, sizeof error.message, format, arguments);
  va_end(arguments);
  fail_again(&error);
}

void fail_out_of_memory(void) { fail(ERROR_MEMORY, "not enough memory"); }

void fail_invariant(const char *file, int line, const char *condition) {
  fail(ERROR_INTERNAL, "internal error in moonpass: %s:%d: expected %s", file, line, condition);
}
