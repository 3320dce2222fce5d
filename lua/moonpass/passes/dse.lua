-- Dead store elimination.
return {
  description = "Erases stores, memsets and copies that nothing can read.",
  native = "dse",
  defaults = { search_limit = 150 },
}
