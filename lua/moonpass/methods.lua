-- The methods of handles that are written in Lua. Each one's module is loaded when it is first called.
local core = require "moonpass.core"

-- A class, a method, and the module that returns its function, or has it under a key.
local methods = {
  { "function", "dominators", "moonpass.analyses.dominators" },
  { "function", "post_dominators", "moonpass.analyses.post_dominators" },
  { "function", "loops", "moonpass.analyses.loops" },
  { "function", "liveness", "moonpass.analyses.liveness" },
  { "function", "frequencies", "moonpass.analyses.frequencies" },
  { "function", "postorder", "moonpass.analyses.postorder" },
  { "function", "dot", "moonpass.dot" },
  { "module", "call_graph", "moonpass.analyses.call_graph" },
  { "block", "redirect", "moonpass.redirect" },
  { "block", "users", "moonpass.users", "of_block" },
  { "block", "replace_with", "moonpass.users", "replace_block" },
  { "constant", "users", "moonpass.users", "of_constant" },
  { "constant", "replace_with", "moonpass.users", "replace_constant" },
}

for _, method in ipairs(methods) do
  local class, name, module, key = table.unpack(method)
  core.add_method(class, name, function(...)
    local loaded = require(module)
    return (key and loaded[key] or loaded)(...)
  end)
end
