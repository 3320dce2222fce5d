// Dominators of the reversed graph. Node 0 is the root, and the blocks are numbered by a depth-first search from it.
#include "analysis/post_dominators.h"

typedef struct Visit {
  Block *block;
  uint32_t next; // The predecessor to try next.
} Visit;

typedef struct Reversed {
  uint32_t count;
  uint32_t *number; // By block id; 0 until it is visited.
  Block **blocks;   // By number, as is `parent`.
  uint32_t *parent;
  Visit *stack;
} Reversed;

static void number_block(Reversed *graph, Block *block, uint32_t parent) {
  graph->number[block->id] = graph->count;
  graph->blocks[graph->count] = block;
  graph->parent[graph->count++] = parent;
}

static void search_from(Reversed *graph, Block *exit) {
  uint32_t depth = 1;
  number_block(graph, exit, 0);
  graph->stack[0] = (Visit){exit, 0};
  while (depth) {
    Visit *top = &graph->stack[depth - 1];
    if (top->next == top->block->pred_count) {
      depth--;
      continue;
    }
    Block *from = predecessor(top->block, top->next++);
    if (!block_is_reachable(from) || graph->number[from->id]) continue;
    number_block(graph, from, graph->number[top->block->id]);
    graph->stack[depth++] = (Visit){from, 0};
  }
}

static uint32_t *solve(const Reversed *graph, Arena *arena) {
  size_t edges = 0;
  for (uint32_t node = 1; node < graph->count; node++) edges += graph->blocks[node]->succ_count + 1;
  uint32_t *start = NEW_ARRAY(arena, uint32_t, graph->count + 1), *preds = UNSET_ARRAY(arena, uint32_t, edges), at = 0;
  for (uint32_t node = 1; node < graph->count; node++) {
    const Block *block = graph->blocks[node];
    if (graph->parent[node] == 0) preds[at++] = 0;
    for (uint32_t index = 0; index < block->succ_count; index++)
      preds[at++] = graph->number[successor(block, index)->id];
    start[node + 1] = at;
  }
  return immediate_dominators(arena, graph->count, graph->parent, start, preds);
}

PostDominators post_dominators_find(Function *function, Arena *arena) {
  dominators_ensure(function);
  uint32_t count = function->order_count + 1;
  PostDominators tree = {function->block_id_limit, NEW_ARRAY(arena, Block *, function->block_id_limit)};
  ArenaMark mark = arena_mark(arena);
  Reversed graph = {1, NEW_ARRAY(arena, uint32_t, tree.id_limit), NEW_ARRAY(arena, Block *, count),
                    NEW_ARRAY(arena, uint32_t, count), UNSET_ARRAY(arena, Visit, count)};
  for (uint32_t order = 0; order < function->order_count; order++)
    if (!function->order[order]->succ_count) search_from(&graph, function->order[order]);
  for (uint32_t order = function->order_count; order-- > 0;)
    if (!graph.number[function->order[order]->id]) search_from(&graph, function->order[order]);

  const uint32_t *above = solve(&graph, arena);
  for (uint32_t node = 1; node < count; node++) tree.parents[graph.blocks[node]->id] = graph.blocks[above[node]];
  arena_release(arena, mark);
  return tree;
}
