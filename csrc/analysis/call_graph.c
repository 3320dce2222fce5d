// Tarjan's algorithm, with an explicit stack. Within a component the functions are in the order that the search left
// them, so that most calls still go to an earlier one.
#include "analysis/call_graph.h"

static const uint32_t UNVISITED = 0, PLACED = UINT32_MAX;

typedef struct Visit {
  Function *function;
  uint32_t next;    // The callee to try next.
  uint32_t number;  // In order of arrival, from 1.
  uint32_t waiting; // How many functions waited for a component on arrival.
} Visit;

typedef struct Search {
  CallGraph *graph;
  uint32_t *lowest; // By global id: the lowest number that it reaches and that has no component yet.
  Visit *stack;
  Function **waiting;
  uint32_t depth, waiting_count, arrivals;
} Search;

static void add_calls(CallGraph *graph, Function *caller, Arena *arena) {
  CallNode *node = &graph->nodes[caller->id];
  ConstantUses uses = constant_uses_find(caller, arena);
  node->has_indirect_calls = uses.has_indirect_calls;
  for (uint32_t at = 0; at < uses.list.count; at++) {
    Function *callee = uses.list.items[at].is_callee ? as_function(uses.list.items[at].value) : NULL;
    if (!callee || callee->is_intrinsic || callee->id >= graph->id_limit) continue;
    FunctionVector *callers = &graph->nodes[callee->id].callers;
    if (callers->count && LAST(callers) == caller) continue;
    PUSH(arena, callers, caller);
    PUSH(arena, &node->callees, callee);
  }
}

static void arrive(Search *search, Function *function) {
  search->lowest[function->id] = ++search->arrivals;
  search->stack[search->depth++] = (Visit){function, 0, search->arrivals, search->waiting_count};
}

static void close_component(Search *search, uint32_t first) {
  CallGraph *graph = search->graph;
  CallComponent component = {graph->order + graph->count, search->waiting_count - first, false};
  for (uint32_t at = first; at < search->waiting_count; at++) {
    Function *function = search->waiting[at];
    graph->order[graph->count++] = function;
    graph->nodes[function->id].component = graph->component_count;
    search->lowest[function->id] = PLACED;
  }
  search->waiting_count = first;
  const FunctionVector *callees = &graph->nodes[component.functions[0]->id].callees;
  component.is_recursive = component.count > 1;
  for (uint32_t at = 0; at < callees->count; at++)
    component.is_recursive |= callees->items[at] == component.functions[0];
  graph->components[graph->component_count++] = component;
}

static void search_from(Search *search, Function *root) {
  arrive(search, root);
  while (search->depth) {
    Visit *top = &search->stack[search->depth - 1];
    const FunctionVector *callees = &search->graph->nodes[top->function->id].callees;
    uint32_t *lowest = &search->lowest[top->function->id];
    if (top->next == callees->count) {
      search->waiting[search->waiting_count++] = top->function;
      if (*lowest == top->number) close_component(search, top->waiting);
      search->depth--;
      continue;
    }
    Function *callee = callees->items[top->next];
    if (function_is_defined(callee) && search->lowest[callee->id] == UNVISITED) {
      arrive(search, callee);
      continue;
    }
    if (function_is_defined(callee)) *lowest = MIN(*lowest, search->lowest[callee->id]);
    top->next++;
  }
}

CallGraph call_graph_build(Module *module, Arena *arena) {
  CallGraph graph = {.id_limit = module->global_id_limit, .nodes = NEW_ARRAY(arena, CallNode, module->global_id_limit)};
  uint32_t count = 0;
  FOR_EACH_FUNCTION(function, module) {
    count += function_is_defined(function);
    add_calls(&graph, function, arena);
  }
  graph.order = UNSET_ARRAY(arena, Function *, count);
  graph.components = UNSET_ARRAY(arena, CallComponent, count);

  ArenaMark mark = arena_mark(arena);
  Search search = {.graph = &graph,
                   .lowest = NEW_ARRAY(arena, uint32_t, graph.id_limit),
                   .stack = UNSET_ARRAY(arena, Visit, count),
                   .waiting = UNSET_ARRAY(arena, Function *, count)};
  FOR_EACH_FUNCTION(function, module)
    if (function_is_defined(function) && search.lowest[function->id] == UNVISITED) search_from(&search, function);
  arena_release(arena, mark);
  return graph;
}
