-- Induction variables. Run licm afterwards, for the extensions of limits and steps.
return {
  description = "Widens loop counters that index memory, and ends counted loops on equality.",
  native = "loop_counters",
}
