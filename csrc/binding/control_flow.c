// Analyses of control flow, as plain tables. lua/moonpass/analyses keeps them current and gives them their methods.
#include "analysis/call_graph.h"
#include "analysis/frequency.h"
#include "analysis/post_dominators.h"
#include "binding/areas.h"
#include "binding/arguments.h"
#include "binding/handle.h"

static Function *check_complete(lua_State *L) {
  Function *function = check_definition(L, 1);
  require_complete(L, function);
  dominators_ensure(function);
  return function;
}

static void set_values(lua_State *L, const char *name, const void *values, uint32_t count) {
  push_values(L, values, count);
  lua_setfield(L, -2, name);
}

static int return_versions(lua_State *L, uint64_t of_edges, uint64_t of_anything) {
  lua_pushinteger(L, (lua_Integer)of_edges);
  lua_pushinteger(L, (lua_Integer)of_anything);
  return 2;
}

// Two numbers that change when a function's edges do, and when anything in it does. For a module they are the same.
static int get_versions(lua_State *L) {
  if (test_object(L, 1, &module_class)) {
    require_readable(L, NULL);
    uint64_t version = call_context(L)->epoch + call_context(L)->edits;
    return return_versions(L, version, version);
  }
  Function *function = check_definition(L, 1);
  return return_versions(L, function->cfg_version, function_version(call_context(L), function));
}

static int get_reverse_postorder(lua_State *L) {
  const Function *function = check_complete(L);
  push_values(L, (const void *)function->order, function->order_count);
  return 1;
}

// From each reachable block to its immediate dominator, or (given true) post-dominator. A root has none.
static int get_tree_parents(lua_State *L) {
  Function *function = check_complete(L);
  bool is_post = lua_toboolean(L, 2);
  PostDominators post = is_post ? post_dominators_find(function, call_scratch(L)) : (PostDominators){0};
  lua_createtable(L, 0, (int)function->order_count);
  for (uint32_t i = 0; i < function->order_count; i++) {
    const Block *block = function->order[i];
    return_value(L, block);
    return_value(L, is_post ? immediate_post_dominator(&post, block) : block->dominator);
    lua_rawset(L, -3);
  }
  return 1;
}

// dominates(f, a, b), for blocks and values. A block stands for its start, and an instruction does not dominate itself.
static int ask_dominates(lua_State *L) {
  Function *function = check_complete(L);
  const Value *a = check_value(L, 2), *b = check_value(L, 3);
  if (!as_inst(b) && !as_block(b)) argument_mismatch(L, 3, "block or instruction");
  if (owner_of(b) != function || (is_local(a) && owner_of(a) != function))
    argument_error(L, 0, "this belongs to another function than %.*s", TEXT_ARGS(function->spelling));
  const Inst *place = as_inst(b) ? as_inst(b) : as_block(b)->first;
  return return_boolean(L, as_block(a) ? block_dominates(as_block(a), place->block) : value_dominates(a, place));
}

// A list of { first =, count =, depth = }, outer loops first, and the list of blocks of which each is a slice.
static int get_loops(lua_State *L) {
  Loops loops = loops_find(check_complete(L), call_scratch(L));
  lua_createtable(L, (int)loops.count, 0);
  for (uint32_t i = 0; i < loops.count; i++) {
    const Loop *loop = loops.all[i];
    lua_createtable(L, 0, 3);
    set_integer(L, "first", (uint64_t)(loop->blocks - loops.blocks) + 1);
    set_integer(L, "count", loop->block_count);
    set_integer(L, "depth", loop->depth);
    lua_rawseti(L, -2, (lua_Integer)i + 1);
  }
  push_values(L, (const void *)loops.blocks, loops.count ? loops.block_count : 0);
  lua_pushboolean(L, loops.has_irreducible_cycles);
  return 3;
}

static int get_frequencies(lua_State *L) {
  Function *function = check_complete(L);
  Loops loops = loops_find(function, call_scratch(L));
  Frequencies frequencies = frequencies_estimate(function, &loops, call_scratch(L));
  lua_createtable(L, 0, (int)function->block_count);
  FOR_EACH_BLOCK(block, function) {
    return_value(L, block);
    lua_pushnumber(L, block_frequency(&frequencies, block));
    lua_rawset(L, -3);
  }
  return 1;
}

static CallGraph check_call_graph(lua_State *L) {
  Module *module = check_module(L, 1);
  require_readable(L, NULL);
  return call_graph_build(module, call_scratch(L));
}

static int get_call_order(lua_State *L) {
  CallGraph graph = check_call_graph(L);
  push_values(L, (const void *)graph.order, graph.count);
  return 1;
}

// The components, callees first, and a table from each function to { callees =, callers =, has_indirect_calls = }.
static int get_call_graph(lua_State *L) {
  CallGraph graph = check_call_graph(L);
  lua_createtable(L, (int)graph.component_count, 0);
  for (uint32_t i = 0; i < graph.component_count; i++) {
    push_values(L, (const void *)graph.components[i].functions, graph.components[i].count);
    lua_pushboolean(L, graph.components[i].is_recursive);
    lua_setfield(L, -2, "is_recursive");
    lua_rawseti(L, -2, (lua_Integer)i + 1);
  }
  lua_newtable(L);
  FOR_EACH_FUNCTION(function, call_module(L)) {
    const CallNode *node = call_node(&graph, function);
    return_value(L, function);
    lua_createtable(L, 0, 3);
    set_values(L, "callees", (const void *)node->callees.items, node->callees.count);
    set_values(L, "callers", (const void *)node->callers.items, node->callers.count);
    lua_pushboolean(L, node->has_indirect_calls);
    lua_setfield(L, -2, "has_indirect_calls");
    lua_rawset(L, -3);
  }
  return 2;
}

void open_control_flow(lua_State *L) {
  static const luaL_Reg functions[] = {{"versions", get_versions},       {"tree_parents", get_tree_parents},
                                       {"dominates", ask_dominates},     {"loops", get_loops},
                                       {"frequencies", get_frequencies}, {"call_order", get_call_order},
                                       {"call_graph", get_call_graph},   {NULL, NULL}};
  add_functions(L, functions);
  add_members(L, &function_class, (const luaL_Reg[]){{"reverse_postorder", get_reverse_postorder}, {NULL, NULL}}, NULL);
}
