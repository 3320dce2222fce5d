---@type moonpass.PassDefinition
return {
  description = "Splits allocas into their parts, and promotes those to SSA values.",
  native = "sroa",
  defaults = {
    should_split = "moonpass.policy.should_split",
    should_speculate = "moonpass.policy.should_speculate",
  },
  optional = { "on_keep" },
}
