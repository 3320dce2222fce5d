-- A whole optimizer, made only of what any script can use.
local mp = require "moonpass"

local function pipeline()
  local tidy = { "instcombine", "simplifycfg" }
  return {
    "global-dce",
    "lower-expect",
    "sroa",
    tidy,
    "propagate-arguments",

    -- Each function is simplified before its callers judge it.
    mp.bottom_up {
      mp.if_changed("inline", { "simplifycfg", "sroa", tidy }),
      mp.if_changed("gvn", tidy),
      mp.if_changed("memcpy-forward", "sroa"),
      "dse",
      mp.if_changed("loop-delete", tidy),
      "infer-attributes",
    },
    "global-dce",
    "propagate-arguments",
    "inline-last-calls",
    "global-dce",
    "infer-module-attributes",
    "lower-is-constant",

    -- Loops come last, when all that will be inlined into them has been.
    "simplifycfg",
    "sroa",
    "instcombine",
    mp.if_changed({
      "simplifycfg",
      mp.if_changed("loop-rotate", tidy),
      "licm",
      mp.fixpoint { mp.if_changed("loop-unroll", { tidy, "sroa" }), limit = 2 },
      "gvn-pre",
      mp.if_changed("loop-counters", "instcombine"),
      "licm",
      "memcpy-forward",
      "dse",
      "dce",
      "loop-delete",
    }, tidy),
    "tail-calls",
    mp.if_changed("switch-tables", { tidy, "tail-calls" }),
    "global-dce",
  }
end

return {
  description = "Inlines, and then optimizes scalars, memory and loops.",
  pipeline = pipeline,
}
