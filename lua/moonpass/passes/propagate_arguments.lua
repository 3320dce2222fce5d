-- Constant propagation between functions.
return {
  description = "Gives internal functions the constants that all their callers pass, and drops unused arguments.",
  native = "propagate_arguments",
}
