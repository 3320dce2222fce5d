-- Loop-invariant code motion.
return {
  description = "Moves invariant computations, loads and stores out of loops.",
  native = "licm",
  defaults = {
    should_hoist = "moonpass.policy.should_hoist",
    max_writers = 100,
    promote = true,
  },
}
