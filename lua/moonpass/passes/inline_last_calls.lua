-- Inlining where it copies nothing, since the callee can then be removed. It takes the options of "inline".
return {
  description = "Inlines the only call of a function that nothing else names.",
  native = "inline_last_calls",
  defaults = require("moonpass.passes.inline").defaults,
}
