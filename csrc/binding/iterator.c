// An iterator is a function over a copy of its list.
#include "binding/iterator.h"

#include "binding/handle.h"

typedef struct Snapshot {
  const Function *function;
  uint32_t next, count;
  Value *values[];
} Snapshot;

static const Class snapshot_class = {.name = "snapshot"};

static int next_value(lua_State *L) {
  Snapshot *snapshot = check_object(L, own_upvalue(1), &snapshot_class);
  if (snapshot->function) require_readable(L, snapshot->function);
  while (snapshot->next < snapshot->count) {
    const Value *value = snapshot->values[snapshot->next++];
    if (!value_is_erased(value)) return return_value(L, value);
  }
  return return_value(L, NULL);
}

int return_iterator(lua_State *L, const Gathered *gathered, const Function *function) {
  uint32_t count = gathered->values.count;
  Snapshot *snapshot = push_object(L, &snapshot_class, sizeof *snapshot + count * sizeof(Value *));
  snapshot->function = function;
  snapshot->count = count;
  if (count) memcpy((void *)snapshot->values, (const void *)gathered->values.items, count * sizeof(Value *));
  push_function(L, next_value, 1);
  return 1;
}

int return_list(lua_State *L, const Gathered *gathered) {
  push_values(L, (const void *)gathered->values.items, gathered->values.count);
  return 1;
}
