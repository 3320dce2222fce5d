#include "ir/value.h"

void replace_uses(Value *old, Value *replacement) {
  INVARIANT(old != replacement && old->type == replacement->type);
  Local *local = (Local *)old;
  while (local->uses) use_set(local->uses, replacement);
  while (local->watchers) watcher_set(local->watchers, replacement);
}

void drop_watchers(Value *local) {
  while (((Local *)local)->watchers) watcher_set(((Local *)local)->watchers, local->type->poison);
}
