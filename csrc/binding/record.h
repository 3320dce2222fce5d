// Records show a pass's C structures to its hooks.
#pragma once

#include "binding/context.h"
#include "transform/pass.h"

typedef struct Record {
  const RecordType *type;
  Context *context;
  void *data; // NULL outside the hook's call, when reading a field raises.
} Record;

Record *push_record(lua_State *L, const RecordType *type);
// Pushes all its fields as a plain table, which a script may keep.
void push_record_table(lua_State *L, const RecordType *type, void *data);
