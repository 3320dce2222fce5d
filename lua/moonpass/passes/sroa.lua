---@class moonpass.SroaOptions
---@field should_split? (fun(candidate: moonpass.AllocaRecord): boolean)|string Whether to rewrite an alloca at all.
---@field should_speculate? (fun(candidate: moonpass.Speculation): boolean)|string Whether to undo a choice of pointers.
---@field on_keep? fun(kept: moonpass.AllocaRecord) Called at the end for each alloca that stays, with the reason.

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
