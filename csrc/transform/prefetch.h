// A huge function does not fit in the cache, so a pass that knows what it will visit soon asks for that ahead of time.
#pragma once

#include "ir/function.h"

enum { PREFETCH_DISTANCE = 8 };

// With the two operands that most have.
PREFETCHER void inst_prefetch(const Inst *inst) {
  for (size_t at = 0; at < sizeof(Inst) + 2 * sizeof(Use); at += CACHE_LINE)
    __builtin_prefetch((const char *)inst + at);
}

// For a loop that is at `index` of the list. Erasing also writes to an instruction's neighbours.
PREFETCHER void prefetch_for_erasing(const InstVector *list, uint32_t index) {
  if (index + 2 * PREFETCH_DISTANCE >= list->count) return;
  inst_prefetch(list->items[index + 2 * PREFETCH_DISTANCE]);
  const Inst *near = list->items[index + PREFETCH_DISTANCE];
  if (near->previous) __builtin_prefetch(&near->previous->next);
  if (near->next) inst_prefetch(near->next);
}
