-- The O1 preset beside opt's, and how inlining grows with a chain of calls.
local shell = require "spec.support.shell"

local function instruction_count(path)
  return select(2, shell.read(path):gsub("\n  [^%] #;]", ""))
end

local function compare_modules(bench)
  local row = bench.table("O1", { "-j1 ms", "opt ms", "faster", "-j2 ms", "memory share", "instructions", "opt's" })
  local speedups = {}
  for index, module in ipairs(bench.modules()) do
    local ours, theirs = bench.moonpass("O1", 1, module.path), bench.opt("O1", module.path)
    local mine, paired, peer = bench.commands({ ours, bench.moonpass("O1", 2, module.path), theirs }, 3)
    speedups[index] = peer.seconds / mine.seconds
    row(module.name, mine.seconds * 1e3, peer.seconds * 1e3, speedups[index], paired.seconds * 1e3,
      mine.megabytes / peer.megabytes, instruction_count(ours.output), instruction_count(theirs.output))
  end
  row("geometric mean", "", "", bench.geometric_mean(speedups))
end

local function chain(bench, length, linkage, attributes)
  local lines = { "define internal i32 @f0(i32 %x) { ret i32 %x }" }
  for index = 1, length do
    lines[#lines + 1] = ([[
      define %s i32 @f%d(i32 %%x) %s {
        %%a = mul i32 %%x, %d
        %%b = call i32 @f%d(i32 %%a)
        %%c = xor i32 %%b, %%x
        ret i32 %%c
      }]]):format(index == length and "" or linkage, index, attributes, 2 * index + 1, index - 1)
  end
  return shell.write(("%s/chain%d.ll"):format(bench.folder, length), table.concat(lines, "\n"))
end

local function compare_chains(bench)
  local row = bench.table("A chain of calls", { "1,000 ms", "10,000 ms", "growth" })
  for _, passes in ipairs { "inline", "O1" } do
    for _, kind in ipairs { { "internal", "" }, { "external", "" }, { "internal", "alwaysinline" } } do
      local commands = {}
      for index, length in ipairs { 1000, 10000 } do
        commands[index] = { "moonpass", "opt", "-p", passes, "-j", 1, chain(bench, length, table.unpack(kind)) }
      end
      local short, long = bench.commands(commands, 3)
      row(("%s, %s %s"):format(passes, table.unpack(kind)), short.seconds * 1e3, long.seconds * 1e3,
        long.seconds / short.seconds)
    end
  end
end

return function(bench)
  compare_modules(bench)
  compare_chains(bench)
end
