// A preheader takes over all edges that enter the loop.
#include "transform/loop/preheader.h"

#include "transform/cfg/edit.h"
#include "transform/cfg/redirect.h"

Block *loop_make_preheader(const Loops *loops, const Loop *loop) {
  Block *header = loop->header, *existing = loop_preheader(loops, loop);
  if (existing) return existing;
  Edge *entries = UNSET_ARRAY(function_arena(header->function), Edge, header->pred_count);
  uint32_t count = 0;
  for (uint32_t index = 0; index < header->pred_count; index++) {
    Edge edge = header->preds[index];
    if (loop_contains(loops, loop, edge.block)) continue;
    if (!edge_can_split(edge.block, edge.index)) return NULL;
    entries[count++] = edge;
  }
  return block_split_predecessors(header, entries, count);
}
