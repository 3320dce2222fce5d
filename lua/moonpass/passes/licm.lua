-- Loop-invariant code motion.
return {
  description = "Moves invariant computations, loads and stores out of loops.",
  native = "licm",
  defaults = {
    should_hoist = "moonpass.policy.should_hoist",
    max_writers = 100, -- No load leaves a loop with more instructions than this that write memory.
    promote = true, -- Keeps in a register what a loop reads and writes in place.
  },
}
