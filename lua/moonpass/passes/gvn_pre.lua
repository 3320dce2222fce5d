local gvn = require "moonpass.passes.gvn"

---@type moonpass.PassDefinition
return {
  description = "Removes full and partial redundancies, and hoists what all successors compute.",
  native = "gvn_pre",
  defaults = {
    should_insert = "moonpass.policy.should_insert",
    should_merge = gvn.defaults.should_merge,
    should_thread = gvn.defaults.should_thread,
    should_rotate = "moonpass.policy.should_rotate_small",
    hoist = true,
    budget = 16,
  },
  optional = gvn.optional,
  prepare = gvn.prepare,
}
