-- Inlining, callees first.
return {
  description = "Replaces calls by the bodies of their callees.",
  native = "inline",
  scope = "bottom_up",
  defaults = {
    should_inline = "moonpass.policy.should_inline",
    cost_limit = 250, -- A candidate's `cost` is counted no further than this.
    max_growth = 1000000, -- The instructions that one run may add to one function, whatever the policy says.
  },
}
