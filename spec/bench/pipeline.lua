-- Whole processes, from text to text, beside opt.
local shell = require "spec.support.shell"

local DEFAULT = "sroa,instcombine,gvn-pre"

local function script(bench, name, passes)
  return shell.write(bench.folder .. "/" .. name, ([[
    local mp = require "moonpass"
    local m = mp.read(arg[1])
    mp.pipeline(%s):run(m)
    m:write(arg[2])
  ]]):format(passes))
end

local function plain_script(bench, input)
  return { "lua5.4", script(bench, "plain.lua", ("%q"):format(DEFAULT)), input, bench.folder .. "/script.ll" }
end

local function compare_modules(bench, title, modules, runs)
  local row = bench.table(title,
    { "MB", "opt ms", "-j1 ms", "-j2 ms", "script ms", "-j1 faster", "-j2 faster", "memory share" })
  local alone, paired, shares = {}, {}, {}
  for index, module in ipairs(modules) do
    local theirs, one, two, scripted = bench.commands({
      bench.opt(DEFAULT, module.path), bench.moonpass(DEFAULT, 1, module.path), bench.moonpass(DEFAULT, 2, module.path),
      plain_script(bench, module.path),
    }, runs)
    alone[index], paired[index] = theirs.seconds / one.seconds, theirs.seconds / two.seconds
    shares[index] = one.megabytes / theirs.megabytes
    row(module.name, #shell.read(module.path) / 1e6, theirs.seconds * 1e3, one.seconds * 1e3, two.seconds * 1e3,
      scripted.seconds * 1e3, alone[index], paired[index], shares[index])
  end
  row("geometric mean", "", "", "", "", "", bench.geometric_mean(alone), bench.geometric_mean(paired),
    bench.geometric_mean(shares))
end

-- Copies of a C module, each with other names for what it defines, linked into one of about that size.
local function enlarged(bench, module, kilobytes)
  local name = ("%s-%dKB"):format(module.name, kilobytes)
  return { name = name, path = bench.file(name .. ".ll", function(path)
    local text, command = shell.read(module.path), { "llvm-link-22", "-S", "-o", path }
    local copies <close> = shell.folder()
    for copy = 1, math.ceil(kilobytes * 1e3 / #text) do
      local renamed = {}
      for _, pattern in ipairs { "\ndefine [^@]*(@[%w_.]+)", "\n(@[%w_.]+) = [^e]" } do
        for defined in text:gmatch(pattern) do
          renamed[defined] = ("%s.copy%d"):format(defined, copy)
        end
      end
      command[#command + 1] = shell.write(("%s/%d.ll"):format(copies.path, copy), (text:gsub("@[%w_.]+", renamed)))
    end
    shell.output(command)
  end) }
end

local function sized(bench, source, kilobytes)
  return { enlarged(bench, bench.module(source), kilobytes), enlarged(bench, bench.module(source, true), kilobytes) }
end

local function compare_interfaces(bench, modules)
  local row = bench.table("Interfaces, " .. DEFAULT, { "opt ms", "command ms", "script ms", "closures ms", "repl ms" })
  local output = bench.folder .. "/out.ll"
  local hooked = script(bench, "hooked.lua", [[{
    mp.passes.sroa { should_split = function(alloca) return alloca.size <= 1024 end }, "instcombine",
    mp.passes.gvn_pre { should_insert = function(candidate) return #candidate.missing <= 2 end },
  }]])
  for _, module in ipairs(modules) do
    local typed = shell.write(bench.folder .. "/typed.txt", ("run()\nm:write %q\n"):format(output))
    local costs = { bench.commands({
      bench.opt(DEFAULT, module.path), { "moonpass", "opt", module.path, "-o", output },
      plain_script(bench, module.path), { "lua5.4", hooked, module.path, output },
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
  local labels = { "lua5.4 -e ''", "moonpass opt", "lua5.4 pipeline.lua", "moonpass repl", "opt" }
  local costs = { bench.commands({
    { "lua5.4", "-e", "" }, { "moonpass", "opt", input, "-o", output },
    plain_script(bench, input), { "moonpass", "repl", input }, bench.opt(DEFAULT, input),
  }, 31) }
  for index, label in ipairs(labels) do
    row(label, costs[index].seconds * 1e3)
  end
end

return function(bench)
  local modules = bench.modules()
  compare_modules(bench, DEFAULT, modules)
  compare_modules(bench, "The same with -g", bench.modules(true))
  compare_modules(bench, "Small modules", sized(bench, "features.c", 100), 15)
  compare_modules(bench, "Large modules", sized(bench, "libraries/duktape.c", 100000), 1)
  compare_interfaces(bench, { modules[1], modules[#modules] })
  compare_start_up(bench)
end
