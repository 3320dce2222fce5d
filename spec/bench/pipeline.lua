-- Whole processes, from text to text, beside opt.
local shell = require "spec.support.shell"

local PEER_NAMES = { instcombine = "instcombine<no-verify-fixpoint>", ["gvn-pre"] = "gvn", O1 = "default<O1>" }
local DEFAULT = "sroa,instcombine,gvn-pre"

local function peer(passes, input, output, format)
  local names = passes == "" and "no-op-module" or passes:gsub("[^,]+", PEER_NAMES)
  return { "opt-22", format or "-S", "-disable-verify", "-passes=" .. names, input, "-o", output }
end

local function ours(passes, jobs, input, output)
  return { "moonpass", "opt", "-p", passes, "-j", jobs, input, "-o", output }
end

local function compare_modules(bench, title, modules)
  local row = bench.table(title, { "MB", "opt ms", "-j1 ms", "-j2 ms", "-j1 faster", "-j2 faster", "memory share" })
  local output, alone, paired, shares = bench.folder .. "/out.ll", {}, {}, {}
  for index, module in ipairs(modules) do
    local theirs, one, two = bench.commands {
      peer(DEFAULT, module.path, output), ours(DEFAULT, 1, module.path, output), ours(DEFAULT, 2, module.path, output),
    }
    alone[index], paired[index] = theirs.seconds / one.seconds, theirs.seconds / two.seconds
    shares[index] = one.megabytes / theirs.megabytes
    row(module.name, #shell.read(module.path) / 1e6, theirs.seconds * 1e3, one.seconds * 1e3, two.seconds * 1e3,
      alone[index], paired[index], shares[index])
  end
  row("geometric mean", "", "", "", "", bench.geometric_mean(alone), bench.geometric_mean(paired),
    bench.geometric_mean(shares))
end

local function compare_passes(bench, module)
  local row = bench.table("Passes on " .. module.name .. ", -j1", { "ms", "opt ms", "faster", "opt on bitcode ms" })
  local output = bench.folder .. "/out.ll"
  local bitcode = bench.file(module.name .. ".bc", function(path) shell.output { "opt-22", module.path, "-o", path } end)
  for _, passes in ipairs { "", "sroa", "instcombine", "gvn-pre", "simplifycfg", "dce", DEFAULT, "O1" } do
    local mine, theirs, binary = bench.commands({
      ours(passes, 1, module.path, output), peer(passes, module.path, output), peer(passes, bitcode, output, "-f"),
    }, 3)
    row(passes == "" and "(read and write)" or passes, mine.seconds * 1e3, theirs.seconds * 1e3,
      theirs.seconds / mine.seconds, binary.seconds * 1e3)
  end
end

local function compare_start_up(bench)
  local row = bench.table("Start-up, on a ten-line file", { "ms" })
  local output = bench.folder .. "/out.ll"
  local input = shell.write(bench.folder .. "/tiny.ll", [[
define i32 @f(i32 %x) {
  %slot = alloca i32
  store i32 %x, ptr %slot
  %a = load i32, ptr %slot
  %b = mul i32 %a, 8
  %c = mul i32 %x, 8
  %d = add i32 %b, %c
  %e = add i32 %d, 0
  ret i32 %e
}
]])
  local labels = { "lua5.4 -e ''", "moonpass opt", "lua5.4 examples/pipeline.lua", "opt" }
  local costs = { bench.commands({
    { "lua5.4", "-e", "" }, { "moonpass", "opt", input, "-o", output },
    { "lua5.4", "examples/pipeline.lua", input, output }, peer(DEFAULT, input, output),
  }, 31) }
  for index, label in ipairs(labels) do
    row(label, costs[index].seconds * 1e3)
  end
end

return function(bench)
  local modules = bench.modules()
  compare_modules(bench, DEFAULT, modules)
  compare_modules(bench, "The same with -g", bench.modules(true))
  compare_passes(bench, modules[1])
  compare_start_up(bench)
end
