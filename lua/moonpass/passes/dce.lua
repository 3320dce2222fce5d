-- Dead code elimination.
return {
  description = "Erases the instructions that no effect depends on.",
  native = "dce",
}
