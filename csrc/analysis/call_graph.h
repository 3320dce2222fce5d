// Direct calls between a module's functions, and the graph's strongly connected components. It lives in the caller's
// arena, and describes the calls as they were. Not for workers.
#pragma once

#include "ir/module.h"

typedef VECTOR(Function *) FunctionVector;

typedef struct CallNode {
  FunctionVector callees; // Each once, in order of first call; declarations too, but no intrinsics.
  FunctionVector callers; // Each once, in the module's order.
  bool has_indirect_calls;
  uint32_t component; // Of a definition: its index in `CallGraph.components`.
} CallNode;

typedef struct CallComponent {
  Function **functions; // A slice of `CallGraph.order`.
  uint32_t count;
  bool is_recursive; // It has several functions, or one that calls itself.
} CallComponent;

typedef struct CallGraph {
  uint32_t id_limit;
  CallNode *nodes;  // By global id.
  Function **order; // Every definition: callees before their callers, except within a component.
  uint32_t count;
  CallComponent *components; // In the same order.
  uint32_t component_count;
} CallGraph;

// Linear in the module's size.
CallGraph call_graph_build(Module *module, Arena *arena);

// NULL for a function made since.
static inline const CallNode *call_node(const CallGraph *graph, const Function *function) {
  return function->id < graph->id_limit ? &graph->nodes[function->id] : NULL;
}
