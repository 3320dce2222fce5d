-- Dead code elimination for a whole module.
return {
  description = "Removes the functions, variables and declarations that nothing can reach.",
  native = "global_dce",
}
