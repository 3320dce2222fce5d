// Records show a pass's C structures to its hooks.
#pragma once

#include "binding/context.h"
#include "transform/pass.h"

typedef enum RecordForm {
  RECORD_LENT,   // Its data is the pass's, and NULL outside the hook's call, when reading a field raises.
  RECORD_WHOLE,  // Its data is its own, with every field prepared.
  RECORD_PACKED, // Its data is its own, as its type packs it.
} RecordForm;

typedef struct Record {
  ObjectHeader header;
  const RecordType *type;
  void *data;
  RecordForm form;
} Record;

// A lent one, of the call's module.
Record *push_record(lua_State *L, const RecordType *type);
// One that a script may keep, of the type and module of the record at the top of the stack, which it replaces.
void replace_by_record_copy(lua_State *L, void *data);
// Makes the record at the top of the stack such a copy, for good.
void record_become_copy(lua_State *L, void *data);
// Pushes all its fields as a plain table, which a script may keep.
void push_record_table(lua_State *L, const RecordType *type, void *data);
