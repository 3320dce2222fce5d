-- Control-flow simplification.
return {
  description = "Merges blocks, folds branches and switches, threads edges and makes selects.",
  native = "simplifycfg",
  defaults = {
    should_speculate = "moonpass.policy.should_speculate_branch",
    should_thread = "moonpass.policy.should_thread",
  },
}
