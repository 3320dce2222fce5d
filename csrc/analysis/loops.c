// Finds loops innermost first by walking back from their latches. A loop already found is crossed in one step, through
// union-find, so that each edge is walked once.
#include "analysis/loops.h"

typedef struct Search {
  Arena *arena;
  Loops *loops;
  Loop **outer; // A loop further out, or the loop itself; by `index`, which is the order of discovery at first.
  BlockVector pending;
} Search;

static bool is_retreating(const Block *from, const Block *to) {
  return block_is_reachable(from) && from->order >= to->order;
}

static bool has_back_edge(const Block *block, Loops *loops) {
  bool found = false;
  for (uint32_t index = 0; index < block->pred_count; index++) {
    const Block *from = predecessor(block, index);
    if (!is_retreating(from, block)) continue;
    if (block_dominates(block, from))
      found = true;
    else
      loops->has_irreducible_cycles = true;
  }
  return found;
}

static Loop *outermost_so_far(Search *search, Loop *loop) {
  Loop **outer = search->outer;
  while (outer[loop->index] != loop) {
    outer[loop->index] = outer[outer[loop->index]->index];
    loop = outer[loop->index];
  }
  return loop;
}

static void push_predecessors(Search *search, const Loop *loop, const Block *block) {
  for (uint32_t index = 0; index < block->pred_count; index++) {
    Block *from = predecessor(block, index);
    if (block_is_reachable(from) && block_dominates(loop->header, from)) PUSH(search->arena, &search->pending, from);
  }
}

// Until the loops are numbered, `end` counts a loop and those inside it.
static void collect_body(Search *search, Loop *loop) {
  Loop **innermost = search->loops->innermost;
  innermost[loop->header->id] = loop;
  push_predecessors(search, loop, loop->header);
  while (search->pending.count) {
    Block *block = POP(&search->pending);
    if (!innermost[block->id]) {
      innermost[block->id] = loop;
      loop->block_count++;
      push_predecessors(search, loop, block);
      continue;
    }
    Loop *inner = outermost_so_far(search, innermost[block->id]);
    if (inner == loop) continue;
    search->outer[inner->index] = inner->parent = loop;
    loop->block_count += inner->block_count;
    loop->end += inner->end;
    push_predecessors(search, loop, inner->header);
  }
}

// The next free places inside a loop, or outside all of them.
typedef struct Cursor {
  uint32_t loop, block;
} Cursor;

static void lay_out(const Function *function, Loops *loops, Arena *arena) {
  loops->all = UNSET_ARRAY(arena, Loop *, loops->count);
  loops->blocks = UNSET_ARRAY(arena, Block *, loops->block_count);
  Cursor *cursors = UNSET_ARRAY(arena, Cursor, loops->count), top = {0, 0};
  for (uint32_t order = 0; order < function->order_count; order++) {
    Block *block = function->order[order];
    Loop *loop = loop_of(loops, block);
    if (loop && loop->header == block) {
      Cursor *around = loop->parent ? &cursors[loop->parent->index] : &top;
      loop->depth = loop->parent ? loop->parent->depth + 1 : 1;
      loop->index = around->loop;
      loop->end += loop->index;
      loop->blocks = loops->blocks + around->block;
      loops->all[loop->index] = loop;
      cursors[loop->index] = (Cursor){loop->index + 1, around->block};
      *around = (Cursor){loop->end, around->block + loop->block_count};
    }
    loops->blocks[(loop ? &cursors[loop->index] : &top)->block++] = block;
  }
}

Loops loops_find(Function *function, Arena *arena) {
  dominators_ensure(function);
  Loops loops = {.block_count = function->order_count};
  Search search = {.arena = arena, .loops = &loops};
  for (uint32_t order = function->order_count; order-- > 1;) {
    Block *header = function->order[order];
    if (header->pred_count < 2 || !has_back_edge(header, &loops)) continue;
    if (!search.outer) {
      loops.id_limit = function->block_id_limit;
      loops.innermost = NEW_ARRAY(arena, Loop *, loops.id_limit);
      search.outer = UNSET_ARRAY(arena, Loop *, order);
    }
    Loop *loop = NEW(arena, Loop);
    *loop = (Loop){.header = header, .index = loops.count++, .end = 1, .block_count = 1};
    search.outer[loop->index] = loop;
    collect_body(&search, loop);
  }
  lay_out(function, &loops, arena);
  return loops;
}

void loops_add_block(Loops *loops, const Block *block, Loop *loop, Arena *arena) {
  if (block->id >= loops->id_limit) {
    uint32_t limit = 2 * block->id + 1;
    Loop **larger = NEW_ARRAY(arena, Loop *, limit);
    for (uint32_t id = 0; id < loops->id_limit; id++) larger[id] = loops->innermost[id];
    loops->innermost = larger;
    loops->id_limit = limit;
  }
  loops->innermost[block->id] = loop;
}

static Block *only_predecessor(const Loops *loops, const Loop *loop, bool is_inside) {
  Block *only = NULL;
  for (uint32_t index = 0; index < loop->header->pred_count; index++) {
    Block *from = predecessor(loop->header, index);
    if (loop_contains(loops, loop, from) != is_inside) continue;
    if (only) return NULL;
    only = from;
  }
  return only;
}

Block *loop_latch(const Loops *loops, const Loop *loop) { return only_predecessor(loops, loop, true); }

Block *loop_preheader(const Loops *loops, const Loop *loop) {
  Block *from = only_predecessor(loops, loop, false);
  return from && from->succ_count == 1 && from->last->opcode == OP_BR ? from : NULL;
}
