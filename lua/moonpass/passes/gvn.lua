-- GVN-PRE without insertion.

---@type moonpass.PassDefinition
return {
  description = "Removes computations and loads whose value every path already has.",
  native = "gvn_pre",
  defaults = { should_merge = "moonpass.policy.should_merge", should_thread = "moonpass.policy.should_skip_branch" },
  optional = { "rules" },
  prepare = function(options)
    local rules = require "moonpass.rules"
    local prepared = { hoist = false, budget = 0 }
    for name, value in pairs(options) do
      prepared[name] = value
    end
    prepared.rules = rules.combine(options.rules or rules.standard):program()
    return prepared
  end,
}
