// Records show a pass's C structures to its hooks.
#pragma once

#include "binding/context.h"
#include "transform/pass.h"

typedef struct Record {
  const RecordType *type;
  Context *context;
  void *data;   // Unless it is a copy, NULL outside the hook's call, when reading a field raises.
  bool is_copy; // Its data is its own, with every field prepared.
} Record;

// One that shows whatever its `data` is set to.
Record *push_record(lua_State *L, const RecordType *type);
// One that a script may keep. It costs what preparing all the fields does.
void push_record_copy(lua_State *L, const RecordType *type, void *data);
// Makes the record at the top of the stack such a copy of `data`, for good.
void record_become_copy(lua_State *L, void *data);
// Pushes all its fields as a plain table, which a script may keep.
void push_record_table(lua_State *L, const RecordType *type, void *data);
