// Values flow into planned phis, and on from phi to phi. A phi is redundant exactly when all that reaches it comes
// through one value or one other phi, that is, when something dominates it in that flow. So one computation of
// dominators finds every trivial phi, every chain of them and every redundant cycle, in irreducible loops too.
#include "ir/dominators.h"
#include "transform/ssa/phi_web.h"

enum { ROOT, UNREACHED = 0 };

typedef struct Flow {
  uint32_t from, to;
} Flow;

// Node 0 is a root that flows into every real value. Plan n is node n + 1, and the real values follow.
typedef struct FlowGraph {
  Arena *arena;
  ValueVector nodes;
  VECTOR(Flow) flows;
  Map real_nodes;
} FlowGraph;

// Edges grouped by one end: those of node n lead to ends[start[n]..start[n + 1]).
typedef struct Adjacency {
  uint32_t *start, *ends;
} Adjacency;

static uint32_t node_of(FlowGraph *graph, Value *value) {
  if (as_planned_phi(value)) return value->id + 1;
  uint32_t **slot = (uint32_t **)map_slot(graph->arena, &graph->real_nodes, (uintptr_t)value);
  if (!*slot) {
    *slot = arena_copy(graph->arena, &graph->nodes.count, sizeof(uint32_t));
    PUSH(graph->arena, &graph->flows, (Flow){ROOT, graph->nodes.count});
    PUSH(graph->arena, &graph->nodes, value);
  }
  return **slot;
}

static bool joins_two_real_values(const PlannedPhi *plan) {
  const Value *first = NULL;
  for (uint32_t index = 0; index < plan->block->pred_count; index++) {
    const Value *value = plan->operands[index];
    if (!value || as_planned_phi(value)) continue;
    if (first && value != first) return true;
    first = value;
  }
  return false;
}

// Returns whether any plan could be redundant.
static bool add_flows(FlowGraph *graph, const PhiWeb *web) {
  bool has_doubt = false;
  for (uint32_t id = 0; id < web->plans.count; id++) {
    const PlannedPhi *plan = web->plans.items[id];
    if (joins_two_real_values(plan)) {
      PUSH(graph->arena, &graph->flows, (Flow){ROOT, id + 1});
      continue;
    }
    has_doubt = true;
    for (uint32_t index = 0; index < plan->block->pred_count; index++) {
      if (!plan->operands[index]) continue;
      uint32_t from = node_of(graph, plan->operands[index]);
      PUSH(graph->arena, &graph->flows, (Flow){from, id + 1});
    }
  }
  return has_doubt;
}

static Adjacency group_by_source(Arena *arena, uint32_t node_count, const Flow *flows, uint32_t count) {
  Adjacency grouped = {NEW_ARRAY(arena, uint32_t, node_count + 2), UNSET_ARRAY(arena, uint32_t, count)};
  for (uint32_t index = 0; index < count; index++) grouped.start[flows[index].from + 2]++;
  for (uint32_t node = 2; node <= node_count; node++) grouped.start[node] += grouped.start[node - 1];
  for (uint32_t index = 0; index < count; index++)
    grouped.ends[grouped.start[flows[index].from + 1]++] = flows[index].to;
  return grouped;
}

// A depth-first search from the root.
typedef struct Preorder {
  uint32_t count;
  uint32_t *number;        // By node; UNREACHED, like the root's, if no value flows there.
  uint32_t *node, *parent; // By number.
} Preorder;

static Preorder search(const FlowGraph *graph) {
  Arena *arena = graph->arena;
  uint32_t count = graph->nodes.count;
  Adjacency out = group_by_source(arena, count, graph->flows.items, graph->flows.count);
  Preorder order = {1, NEW_ARRAY(arena, uint32_t, count), NEW_ARRAY(arena, uint32_t, count),
                    NEW_ARRAY(arena, uint32_t, count)};
  uint32_t *next_edge = arena_copy(arena, out.start, array_bytes(count, sizeof(uint32_t)));
  for (uint32_t at = ROOT;;) {
    uint32_t node = order.node[at];
    if (next_edge[node] == out.start[node + 1]) {
      if (at == ROOT) return order;
      at = order.parent[at];
      continue;
    }
    uint32_t target = out.ends[next_edge[node]++];
    if (order.number[target] != UNREACHED) continue;
    order.parent[order.count] = at;
    order.node[order.count] = target;
    at = order.number[target] = order.count++;
  }
}

static uint32_t *flow_dominators(FlowGraph *graph, const Preorder *order) {
  uint32_t kept = 0;
  for (uint32_t index = 0; index < graph->flows.count; index++) {
    Flow flow = graph->flows.items[index];
    if (flow.from == ROOT || order->number[flow.from] != UNREACHED)
      graph->flows.items[kept++] = (Flow){order->number[flow.to], order->number[flow.from]};
  }
  Adjacency in = group_by_source(graph->arena, order->count, graph->flows.items, kept);
  return immediate_dominators(graph->arena, order->count, order->parent, in.start, in.ends);
}

void phi_web_drop_redundant(PhiWeb *web) {
  if (!web->plans.count) return;
  FlowGraph graph = {.arena = web->arena};
  PUSH(web->arena, &graph.nodes, NULL);
  for (uint32_t id = 0; id < web->plans.count; id++) PUSH(web->arena, &graph.nodes, &web->plans.items[id]->value);
  if (!add_flows(&graph, web)) return;

  Preorder order = search(&graph);
  const uint32_t *dominator = flow_dominators(&graph, &order);
  for (uint32_t number = 1; number < order.count; number++) {
    if (dominator[number] == ROOT) continue;
    Value *source = graph.nodes.items[order.node[dominator[number]]];
    as_planned_phi(graph.nodes.items[order.node[number]])->result = phi_web_resolve(source);
  }
  for (uint32_t id = 0; id < web->plans.count; id++)
    if (order.number[id + 1] == UNREACHED) web->plans.items[id]->result = web->plans.items[id]->type->poison;
}
