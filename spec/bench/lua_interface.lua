-- Walking, editing and building a million instructions from Lua, and what the SSA updater, clones and analyses cost.
local mp = require "moonpass"
local shell = require "spec.support.shell"

local COUNT, PEER_COUNT, DIAMONDS = 1000000, 200000, 50000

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

-- It can walk real IR, but edits only its own Python objects, in time that follows the block's size.
local llvmlite = ([[
import time
from llvmlite import binding, ir
i32 = ir.IntType(32)
f = ir.Function(ir.Module(), ir.FunctionType(i32, [i32]), "f")
at = ir.IRBuilder(f.append_basic_block("entry"))
value = x = f.args[0]
start = time.process_time()
for _ in range(%d):
    value = at.add(value, x)
print(time.process_time() - start)
at.ret(value)
module = binding.parse_assembly(str(f.module))
start = time.process_time()
sum(inst.opcode == "add" for block in module.get_function("f").blocks for inst in block.instructions)
print(time.process_time() - start)
]]):format(PEER_COUNT)

local function bench_instructions(bench)
  local row = bench.table("A million instructions from Lua", { "ns each", "llvmlite ns", "in builds" })
  local theirs, building = shell.run { "/usr/bin/python3", "-c", llvmlite }:gmatch "%S+", bench.seconds(build, nil, 3)
  local function compare(label, seconds, peer)
    row(label, seconds / COUNT * 1e9, peer and peer / PEER_COUNT * 1e9 or "none", seconds / building)
  end
  compare("build", building, theirs())
  compare("walk", bench.seconds(walk, build, 3), theirs())
  compare("replace and erase", bench.seconds(edit, build, 3))
end

-- One variable that is set in one arm of each diamond, and read after it.
local function diamonds()
  local lines = { "declare void @use(i32)", "define void @f(i1 %c) {", "%slot = alloca i32" }
  for index = 1, DIAMONDS do
    lines[#lines + 1] = ([[
      br i1 %c, label %t#, label %j#
      t#: store i32 #, ptr %slot
      br label %j#
      j#: %v# = load i32, ptr %slot
      call void @use(i32 %v#)]]):gsub("#", index)
  end
  return mp.parse(table.concat(lines, "\n") .. "\nret void\n}"):get "f"
end

local function update_each(f)
  local updater = mp.ssa_updater(f, "i32")
  for store in f:instructions "store" do
    updater:define(store.block, store.operands[1])
  end
  for call in f:instructions "call" do
    updater:rewrite_use(call, 1)
  end
end

local function rewrite_together(f)
  local variable = { type = "i32", definitions = {}, uses = {} }
  for store in f:instructions "store" do
    variable.definitions[store.block] = store.operands[1]
  end
  for call in f:instructions "call" do
    variable.uses[#variable.uses + 1] = { call, 1 }
  end
  mp.rewrite_ssa(f, { variable })
end

local function bench_ssa(bench)
  local row = bench.table(("SSA form across %d diamonds"):format(DIAMONDS), { "ns for each" })
  local function time(label, work) row(label, bench.seconds(work, diamonds, 3) / DIAMONDS * 1e9) end
  time("mp.ssa_updater", update_each)
  time("mp.rewrite_ssa", rewrite_together)
  time("the mem2reg pass, in C", function(f) mp.pipeline "mem2reg":run(f) end)
end

local function analyse(m)
  for f in m:functions() do
    f:dominators():frontier(f.entry)
    f:loops():depth(f.entry)
  end
end

local function bench_modules(bench)
  local row = bench.table("Modules from Lua, ms", { "read", "clone", "analyses", "opt's read", "opt's analyses" })
  for _, module in ipairs(bench.modules()) do
    local function read()
      return mp.read(module.path, { jobs = 1 })
    end
    local function opt(passes)
      return { "opt-22", "-disable-verify", "-disable-output", "-passes=" .. passes, module.path }
    end
    local reading, analysing = bench.commands({ opt "no-op-function", opt "require<domfrontier>,require<loops>" }, 3)
    row(module.name, bench.seconds(read) * 1e3, bench.seconds(function(m) m:clone() end, read) * 1e3,
      bench.seconds(analyse, read) * 1e3, reading.seconds * 1e3, (analysing.seconds - reading.seconds) * 1e3)
  end
end

return function(bench)
  bench_instructions(bench)
  bench_ssa(bench)
  bench_modules(bench)
end
