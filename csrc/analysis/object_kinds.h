// The part of alias analysis that speaks of many locations at once. It is defined in alias.c, beside what it sums up.
#pragma once

#include "analysis/alias.h"

// What decides whether an object may overlap a different one.
typedef enum ObjectKind {
  OBJECT_HIDDEN,   // Local, and it never escapes.
  OBJECT_ESCAPED,  // Any other local one.
  OBJECT_GLOBAL,   // Any other identified one.
  OBJECT_ARGUMENT, // Any other argument.
  OBJECT_FOREIGN,  // It comes from memory, a call or an integer.
  OBJECT_UNKNOWN,
} ObjectKind;

ObjectKind object_kind(Aliases *aliases, const Value *object);
// A coarser `inst_may_write_location`, for all locations with these tags at once. It is false of any whose object is
// not appended to `named`, and whose kind's bit is not in the result.
uint32_t inst_written_objects(Aliases *aliases, const Inst *inst, const Attachments *tags, ValueVector *named);
