-- Marking of tail calls.
return {
  description = "Marks the calls that the code generator may turn into jumps.",
  native = "tail_calls",
}
