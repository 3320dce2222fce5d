-- Inlining, callees first.
return {
  description = "Replaces calls by the bodies of their callees.",
  native = "inline",
  scope = "bottom_up",
  defaults = {
    should_inline = "moonpass.policy.should_inline",
    cost_limit = 250,
    max_growth = 1000000,
    max_copied = 500000,
  },
}
