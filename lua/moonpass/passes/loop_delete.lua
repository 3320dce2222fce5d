-- Loop deletion.
return {
  description = "Removes loops that must end and whose work nothing uses.",
  native = "loop_delete",
}
