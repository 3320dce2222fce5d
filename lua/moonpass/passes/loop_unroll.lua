-- Full unrolling, of loops that test at the bottom.
return {
  description = "Replaces a loop with a small, constant trip count by copies of its body.",
  native = "loop_unroll",
  defaults = {
    should_unroll = "moonpass.policy.should_unroll",
    max_trips = 32,
  },
}
