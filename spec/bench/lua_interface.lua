-- Walking, editing and building a million instructions from Lua, and what hooks, clones and analyses cost.
local mp = require "moonpass"
local shell = require "spec.support.shell"

local COUNT = 1000000

local function build()
  local f = mp.module():define("f", "i32", { "i32" })
  local at, x = mp.builder(f:add_block "entry"), f.args[1]
  local value = x
  for _ = 1, COUNT do
    value = at:add(value, x)
  end
  at:ret(value)
  return f
end

local function walk(f)
  local adds = 0
  for inst in f:instructions() do
    adds = adds + (inst.opcode == "add" and 1 or 0)
  end
  return adds
end

local function edit(f)
  for inst in f:instructions "add" do
    inst:replace_with(mp.builder(inst):sub(inst.left, inst.right))
    inst:erase()
  end
end

local llvmlite_build = ([[
import time
from llvmlite import ir
i32 = ir.IntType(32)
f = ir.Function(ir.Module(), ir.FunctionType(i32, [i32]), "f")
at = ir.IRBuilder(f.append_basic_block("entry"))
value = x = f.args[0]
start = time.process_time()
for _ in range(%d):
    value = at.add(value, x)
print(time.process_time() - start)
]]):format(COUNT)

local function bench_instructions(bench)
  local row = bench.table("A million instructions from Lua", { "ns each" })
  row("build", bench.seconds(build, nil, 3) / COUNT * 1e9)
  local seconds = tonumber((shell.run { "/usr/bin/python3", "-c", llvmlite_build }))
  row("build with llvmlite", seconds and seconds / COUNT * 1e9 or "absent")
  row("walk", bench.seconds(walk, build, 3) / COUNT * 1e9)
  row("replace and erase", bench.seconds(edit, build, 3) / COUNT * 1e9)
end

local function sroa_with(policy)
  local pipeline = mp.pipeline(mp.passes.sroa { should_split = policy })
  return function(m) pipeline:run(m, { jobs = 1 }) end
end

local function analyse(m)
  for f in m:functions() do
    f:dominators():frontier(f.entry)
    f:loops():depth(f.entry)
  end
end

local function bench_modules(bench)
  local row = bench.table("Modules from Lua, ms", { "read", "clone", "sroa", "own policy", "analyses" })
  local own = sroa_with(function(candidate) return candidate.size <= 4096 end)
  for _, module in ipairs(bench.modules()) do
    local function read()
      return mp.read(module.path, { jobs = 1 })
    end
    local function milliseconds(work)
      return bench.seconds(work, read) * 1e3
    end
    row(module.name, bench.seconds(read) * 1e3, milliseconds(function(m) m:clone() end), milliseconds(sroa_with()),
      milliseconds(own), milliseconds(analyse))
  end
end

return function(bench)
  bench_instructions(bench)
  bench_modules(bench)
end
