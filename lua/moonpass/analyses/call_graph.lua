-- m:call_graph(): direct calls, and the graph's strongly connected components.
local core = require "moonpass.core"
local expect = require "moonpass.expect"
local view = require "moonpass.analyses.view"

local function compute(m)
  local components, nodes = core.call_graph(m)
  local order = {}
  for _, component in ipairs(components) do
    for _, f in ipairs(component) do
      order[#order + 1], nodes[f].component = f, component
    end
  end
  return { components = components, nodes = nodes, order = order }
end

local function node_of(graph, f)
  return graph.nodes[f] or expect.fail("expected a function of this module, got %s", expect.kind_of(f))
end

local fields, methods = {}, {}

function fields.order(graph)
  return view.copy(graph.order)
end

function fields.components(graph)
  local components = {}
  for index, component in ipairs(graph.components) do
    components[index] = view.copy(component)
  end
  return components
end

function methods.callees(graph, f)
  return view.copy(node_of(graph, f).callees)
end

function methods.callers(graph, f)
  return view.copy(node_of(graph, f).callers)
end

function methods.component(graph, f)
  return view.copy(node_of(graph, f).component or { f })
end

function methods.is_recursive(graph, f)
  local component = node_of(graph, f).component
  return component ~= nil and component.is_recursive
end

function methods.has_indirect_calls(graph, f)
  return node_of(graph, f).has_indirect_calls
end

return view.define { name = "call graph", subject = "module", compute = compute, fields = fields, methods = methods }
