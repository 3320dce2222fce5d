-- Attribute inference, callees first.
return {
  description = "States which memory each function touches, and whether it unwinds, frees or returns.",
  native = "infer_attributes",
  scope = "bottom_up",
}
