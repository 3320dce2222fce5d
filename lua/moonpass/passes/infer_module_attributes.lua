-- Attribute inference with the whole call graph in view.
return {
  description = "As infer-attributes, and also for functions that call each other.",
  native = "infer_attributes",
  scope = "module",
}
