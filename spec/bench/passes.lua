-- Each pass alone, as a whole process, beside the nearest of opt's passes on text and on bitcode.
local shell = require "spec.support.shell"

local PASSES = {
  "", "sroa", "mem2reg", "instcombine", "gvn", "gvn-pre", "simplifycfg", "dce", "dse", "memcpy-forward", "licm",
  "loop-rotate", "loop-unroll", "loop-delete", "loop-counters", "inline", "inline-last-calls", "infer-attributes",
  "infer-module-attributes", "propagate-arguments", "global-dce", "lower-expect", "lower-is-constant", "switch-tables",
  "tail-calls", "sroa,instcombine,gvn-pre", "O1",
}

return function(bench)
  local module = bench.module "libraries/stb.c"
  local row = bench.table("Passes on " .. module.name .. ", -j1", { "ms", "opt ms", "faster", "opt on bitcode ms" })
  local bitcode = bench.file(module.name .. ".bc", function(path)
    shell.output { "opt-22", module.path, "-o", path }
  end)
  for _, passes in ipairs(PASSES) do
    local ours, theirs, binary = bench.commands({
      bench.moonpass(passes, 1, module.path), bench.opt(passes, module.path), bench.opt(passes, bitcode),
    }, 3)
    row(passes == "" and "(read and write)" or passes, ours.seconds * 1e3, theirs.seconds * 1e3,
      theirs.seconds / ours.seconds, binary.seconds * 1e3)
  end
end
