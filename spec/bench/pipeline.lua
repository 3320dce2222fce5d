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

local function compare_modules(bench, title, modules, runs)
  local row = bench.table(title, { "MB", "opt ms", "-j1 ms", "-j2 ms", "-j1 faster", "-j2 faster", "memory share" })
  -- Each has an output of its own, since replacing a file that is still being flushed would wait for that.
  local output, alone, paired, shares = bench.folder .. "/out", {}, {}, {}
  for index, module in ipairs(modules) do
    local theirs, one, two = bench.commands({
      peer(DEFAULT, module.path, output .. ".ll"), ours(DEFAULT, 1, module.path, output .. "1.ll"),
      ours(DEFAULT, 2, module.path, output .. "2.ll"),
    }, runs)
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
  local bitcode = bench.file(module.name .. ".bc", function(path)
    shell.output { "opt-22", module.path, "-o", path }
  end)
  for _, passes in ipairs { "", "sroa", "instcombine", "gvn-pre", "simplifycfg", "dce", DEFAULT, "O1" } do
    local mine, theirs, binary = bench.commands({
      ours(passes, 1, module.path, output), peer(passes, module.path, output), peer(passes, bitcode, output, "-f"),
    }, 3)
    row(passes == "" and "(read and write)" or passes, mine.seconds * 1e3, theirs.seconds * 1e3,
      theirs.seconds / mine.seconds, binary.seconds * 1e3)
  end
end

-- Many renamed copies of a C module's functions, which share its declarations and metadata.
local function enlarged(bench, module, megabytes)
  local name = ("%s-%dMB"):format(module.name, megabytes)
  return { name = name, path = bench.file(name .. ".ll", function(path)
    local text, definitions = shell.read(module.path), {}
    for definition in text:gmatch "\ndefine .-\n}" do
      definitions[#definitions + 1] = not definition:find "blockaddress" and definition or nil
    end
    local bodies, pieces = table.concat(definitions), { text }
    for copy = 1, megabytes * 1e6 // #bodies do
      pieces[#pieces + 1] = bodies:gsub("(\ndefine [^@]*@)", ("%%1copy%d."):format(copy))
    end
    shell.write(path, table.concat(pieces, "\n"))
  end) }
end

local function compare_interfaces(bench, modules)
  local row = bench.table("Interfaces, " .. DEFAULT, { "opt ms", "command ms", "script ms", "closures ms", "repl ms" })
  local output = bench.folder .. "/out.ll"
  local function script(name, passes)
    return shell.write(bench.folder .. "/" .. name, ([[
      local mp = require "moonpass"
      local m = mp.read(arg[1])
      mp.pipeline(%s):run(m)
      m:write(arg[2])
    ]]):format(passes))
  end
  local plain = script("plain.lua", ("%q"):format(DEFAULT))
  local hooked = script("hooked.lua", [[{
    mp.passes.sroa { should_split = function(alloca) return alloca.size <= 1024 end }, "instcombine",
    mp.passes.gvn_pre { should_insert = function(candidate) return #candidate.missing <= 2 end },
  }]])
  for _, module in ipairs(modules) do
    local typed = shell.write(bench.folder .. "/typed.txt", ("run()\nm:write %q\n"):format(output))
    local costs = { bench.commands({
      peer(DEFAULT, module.path, output), { "moonpass", "opt", module.path, "-o", output },
      { "lua5.4", plain, module.path, output }, { "lua5.4", hooked, module.path, output },
      { "sh", "-c", 'exec moonpass repl "$0" <"$1"', module.path, typed },
    }, 3) }
    for index, cost in ipairs(costs) do
      costs[index] = cost.seconds * 1e3
    end
    row(module.name, table.unpack(costs))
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
  local labels = { "lua5.4 -e ''", "moonpass opt", "lua5.4 examples/pipeline.lua", "moonpass repl", "opt" }
  local costs = { bench.commands({
    { "lua5.4", "-e", "" }, { "moonpass", "opt", input, "-o", output },
    { "lua5.4", "examples/pipeline.lua", input, output }, { "moonpass", "repl", input }, peer(DEFAULT, input, output),
  }, 31) }
  for index, label in ipairs(labels) do
    row(label, costs[index].seconds * 1e3)
  end
end

return function(bench)
  local modules = bench.modules()
  compare_modules(bench, DEFAULT, modules)
  compare_modules(bench, "The same with -g", bench.modules(true))
  compare_modules(bench, "One large module", { enlarged(bench, modules[1], 100) }, 1)
  compare_passes(bench, modules[1])
  compare_interfaces(bench, { modules[1], modules[#modules] })
  compare_start_up(bench)
end
