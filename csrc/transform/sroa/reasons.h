// Why an alloca, or part of one, stays in memory.
#pragma once

#include "ir/forward.h"

// Identifier, the name that scripts see, and an explanation.
#define REASONS(X) \
  X(DYNAMIC, "dynamic", "it is not in the entry block with a fixed size") \
  X(ESCAPES, "escapes", "its address escapes") \
  X(VARIABLE_OFFSET, "variable_offset", "it is accessed at an offset that is not constant") \
  X(VARIABLE_LENGTH, "variable_length", "it is accessed with a length that is not constant") \
  X(VOLATILE, "volatile", "it has a volatile access") \
  X(MERGED, "merged", "its address goes through a phi or select that was not speculated") \
  X(OVERLAPPING_COPY, "overlapping_copy", "it is copied onto itself") \
  X(MIXED_TYPES, "mixed_types", "no one type serves all of its accesses") \
  X(ONLY_COPIED, "only_copied", "it is only filled and copied, and fits no register") \
  X(DECLINED, "declined", "should_split declined")

typedef enum Reason {
  REASON_NONE,
#define X(identifier, name, explanation) REASON_##identifier,
  REASONS(X)
#undef X
} Reason;

typedef struct Obstacle {
  Reason reason;
  Inst *cause;
} Obstacle;
