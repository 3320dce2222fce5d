-- Loop rotation.
return {
  description = "Moves the test of each loop from its top to its bottom.",
  native = "loop_rotate",
  defaults = { should_rotate = "moonpass.policy.should_rotate" },
}
