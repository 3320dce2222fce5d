-- f:dominators()
local core = require "moonpass.core"
local tree = require "moonpass.analyses.tree"

return tree.define("dominators", false, function(t, a, b)
  return core.dominates(t.f, a, b)
end)
