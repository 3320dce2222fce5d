-- f:post_dominators()
local tree = require "moonpass.analyses.tree"

return tree.define("post-dominators", true, tree.is_ancestor)
