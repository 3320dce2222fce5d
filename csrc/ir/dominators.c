// One sweep finds the dominators of a reducible graph. Any other, and one on which that takes too long, goes to
// Lengauer and Tarjan's algorithm with path compression, on explicit stacks.
#include "ir/dominators.h"

#include "ir/module.h"

#define NO_NODE UINT32_MAX

enum { SWEEP_STEPS_PER_EDGE = 16 };

typedef struct Node {
  uint32_t semi;             // Its semidominator.
  uint32_t ancestor, lowest; // In the linked forest, with the node of least semidominator on the way there.
  uint32_t bucket, next_in_bucket;
} Node;

// Nodes from `linked` on are in the forest.
static uint32_t lowest_on_path(Node *nodes, uint32_t *stack, uint32_t node, uint32_t linked) {
  if (node < linked) return node;
  uint32_t height = 0;
  for (uint32_t at = node; nodes[at].ancestor >= linked; at = nodes[at].ancestor) stack[height++] = at;
  while (height) {
    Node *below = &nodes[stack[--height]];
    const Node *above = &nodes[below->ancestor];
    if (nodes[above->lowest].semi < nodes[below->lowest].semi) below->lowest = above->lowest;
    below->ancestor = above->ancestor;
  }
  return nodes[node].lowest;
}

uint32_t *immediate_dominators(Arena *arena, uint32_t count, const uint32_t *parent, const uint32_t *start,
                               const uint32_t *preds) {
  uint32_t *dominator = NEW_ARRAY(arena, uint32_t, count);
  ArenaMark mark = arena_mark(arena);
  Node *nodes = UNSET_ARRAY(arena, Node, count);
  uint32_t *stack = UNSET_ARRAY(arena, uint32_t, count);
  for (uint32_t n = 0; n < count; n++) nodes[n] = (Node){n, n ? parent[n] : 0, n, NO_NODE, NO_NODE};

  for (uint32_t n = count; n-- > 1;) {
    for (uint32_t i = start[n]; i < start[n + 1]; i++) {
      uint32_t semi = nodes[lowest_on_path(nodes, stack, preds[i], n + 1)].semi;
      nodes[n].semi = MIN(nodes[n].semi, semi);
    }
    nodes[n].next_in_bucket = nodes[nodes[n].semi].bucket;
    nodes[nodes[n].semi].bucket = n;
    for (uint32_t waiting = nodes[parent[n]].bucket; waiting != NO_NODE; waiting = nodes[waiting].next_in_bucket) {
      uint32_t lowest = lowest_on_path(nodes, stack, waiting, n);
      dominator[waiting] = nodes[lowest].semi < nodes[waiting].semi ? lowest : parent[n];
    }
    nodes[parent[n]].bucket = NO_NODE;
  }
  for (uint32_t n = 1; n < count; n++)
    if (dominator[n] != nodes[n].semi) dominator[n] = dominator[dominator[n]];
  arena_release(arena, mark);
  return dominator;
}

// Until the tree is numbered, a reached block's `enter` is its place in this preorder.
typedef struct Search {
  Block **preorder;
  uint32_t *parent;
  uint32_t count, edge_count;
} Search;

static void forget_place(Block *block) {
  block->order = UNREACHABLE_ORDER;
  block->depth = block->enter = block->leave = 0;
  block->dominator = block->first_child = block->sibling = NULL;
}

// Leaves the postorder in `function->order`. The last successor is searched first, which puts the first one first in
// reverse postorder.
static Search search_depth_first(Function *function, Arena *scratch) {
  uint32_t limit = function->block_count, finished = 0;
  Search search = {UNSET_ARRAY(scratch, Block *, limit), UNSET_ARRAY(scratch, uint32_t, limit), 0, 0};
  uint32_t *unvisited = UNSET_ARRAY(scratch, uint32_t, limit);
  bool *is_reached = NEW_ARRAY(scratch, bool, function->block_id_limit);
  uint32_t at = NO_NODE;
  for (Block *found = function->entry; found || at != NO_NODE;) {
    if (found) {
      forget_place(found);
      is_reached[found->id] = true;
      search.preorder[search.count] = found;
      search.parent[search.count] = at;
      search.edge_count += found->succ_count;
      at = found->enter = search.count++;
      unvisited[at] = found->succ_count;
      found = NULL;
    }
    if (unvisited[at] == 0) {
      function->order[finished++] = search.preorder[at];
      at = search.parent[at];
      continue;
    }
    Block *next = successor(search.preorder[at], --unvisited[at]);
    if (!is_reached[next->id]) found = next;
  }
  if (search.count == limit) return search;
  FOR_EACH_BLOCK(block, function)
    if (!is_reached[block->id]) forget_place(block);
  return search;
}

static void reverse_order(Block **order, uint32_t count) {
  for (uint32_t early = 0, late = count - 1; early < (count + 1) / 2; early++, late--) {
    Block *first = order[late], *last = order[early];
    order[first->order = early] = first;
    order[last->order = late] = last;
  }
}

// The edges that go forwards decide, provided that each of the others goes to a dominator of its source. False if one
// does not, or if the climbs up the tree have taken all the steps.
static bool sweep_for_dominators(Block *const *order, uint32_t count, int64_t steps) {
  for (uint32_t n = 0; n < count; n++) {
    for (uint32_t i = 0; i < order[n]->succ_count; i++) {
      Block *from = order[n], *to = successor(from, i);
      bool goes_back = to->order <= n;
      for (Block *other = goes_back ? to : to->dominator; other && other != from; steps--) {
        if (from->order > other->order)
          from = from->dominator;
        else
          other = other->dominator;
      }
      if (steps < 0 || (goes_back && from != to)) return false;
      if (!goes_back) to->dominator = from;
    }
  }
  return true;
}

static void find_dominators(const Search *search, Arena *scratch) {
  uint32_t *start = UNSET_ARRAY(scratch, uint32_t, search->count + 1);
  uint32_t *preds = UNSET_ARRAY(scratch, uint32_t, search->edge_count);
  uint32_t filled = 0;
  for (uint32_t n = 0; n < search->count; n++) {
    const Block *block = search->preorder[n];
    start[n] = filled;
    for (uint32_t i = 0; i < block->pred_count; i++)
      if (block_is_reachable(predecessor(block, i))) preds[filled++] = predecessor(block, i)->enter;
  }
  start[search->count] = filled;
  const uint32_t *dominator = immediate_dominators(scratch, search->count, search->parent, start, preds);
  for (uint32_t n = 1; n < search->count; n++) search->preorder[n]->dominator = search->preorder[dominator[n]];
}

// A dominator comes before its children in reverse postorder, so two sweeps number the tree. Between them, `leave`
// counts a block's descendants, and `enter` the blocks in the subtrees of its later siblings.
static void number_tree(Block **order, uint32_t count) {
  for (uint32_t i = count; i-- > 1;) {
    Block *block = order[i], *dominator = block->dominator;
    block->enter = dominator->leave;
    dominator->leave += block->leave + 1;
    block->sibling = dominator->first_child;
    dominator->first_child = block;
  }
  order[0]->leave = count;
  for (uint32_t i = 1; i < count; i++) {
    Block *block = order[i];
    uint32_t size = block->leave + 1;
    block->depth = block->dominator->depth + 1;
    block->leave = block->dominator->leave - block->enter;
    block->enter = block->leave - size;
  }
}

void dominators_compute(Function *function) {
  if (function->order_capacity < function->block_count) {
    uint32_t capacity = MAX(function->block_count, 2 * function->order_capacity);
    function->order = UNSET_ARRAY(function_arena(function), Block *, capacity);
    function->order_capacity = capacity;
  }
  Arena *scratch = function_scratch(function);
  ArenaMark mark = arena_mark(scratch);
  Search search = search_depth_first(function, scratch);
  reverse_order(function->order, search.count);
  if (!sweep_for_dominators(function->order, search.count, (int64_t)SWEEP_STEPS_PER_EDGE * search.edge_count))
    find_dominators(&search, scratch);
  arena_release(scratch, mark);
  number_tree(function->order, search.count);
  function->order_count = search.count;
  function->dominators_version = function->cfg_version;
}

bool edge_dominates(const Block *from, uint32_t index, const Block *block) {
  Edge edge = from->succs[index];
  if (!block_is_reachable(block)) return true;
  if (!block_dominates(edge.block, block)) return false;
  for (uint32_t i = 0; i < edge.block->pred_count; i++)
    if (i != edge.index && !block_dominates(edge.block, predecessor(edge.block, i))) return false;
  return true;
}

// An invoke's result exists only along its normal edge.
static bool reaches_end_of(const Inst *definition, const Block *block) {
  if (definition->opcode == OP_INVOKE) return edge_dominates(definition->block, 0, block);
  return block_dominates(definition->block, block);
}

bool value_dominates(const Value *value, const Inst *inst) {
  const Inst *definition = as_inst(value);
  if (!definition) return true;
  if (definition->block != inst->block) return reaches_end_of(definition, inst->block);
  return inst_comes_before(definition, inst) || !block_is_reachable(inst->block);
}

bool value_dominates_edge(const Value *value, const Block *block, uint32_t index) {
  const Inst *definition = as_inst(value);
  Edge edge = block->preds[index];
  if (!definition || (definition->opcode == OP_INVOKE && definition->block == edge.block && edge.index == 0))
    return true;
  return reaches_end_of(definition, edge.block);
}

bool value_dominates_use(const Value *value, const Use *use) {
  const Inst *user = use->user;
  return user->opcode == OP_PHI ? value_dominates_edge(value, user->block, use_index(use))
                                : value_dominates(value, user);
}

Block *common_dominator(Block *a, Block *b) {
  Block *upper = a->depth <= b->depth ? a : b;
  const Block *other = upper == a ? b : a;
  while (!block_dominates(upper, other)) upper = upper->dominator;
  return upper;
}
