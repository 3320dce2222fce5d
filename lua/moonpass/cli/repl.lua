-- moonpass repl: a Lua prompt with a module at hand.

---@type moonpass.cli.Command
return {
  description = "Try passes and rules at a Lua prompt.",
  arguments = { { name = "input", optional = true, help = "A .ll file, or a C or C++ file for clang." } },
  run = function(args) return require "moonpass.repl"(args.input) end,
}
