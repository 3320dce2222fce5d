-- Small jobs for running out of memory in. Each puts its module in `made`, and returns the text that it ends with.
local mp = require "moonpass"
local shell = require "spec.support.shell"

local sample = shell.read "examples/sample.ll"
local jobs = {}

local rules = mp.rules.parse("rule twice: mul %x, 2 if lua.is_named(%x) => lua.double(%x)", { lua = {
  is_named = function(x) return x.ref .. "" end,
  double = function(x, at) return at:add(x, x) end,
} })

local function edit(f)
  local at, counter = mp.builder(f.entry.terminator), f.module:get "counter"
  at:store(at:mul(at:load("i32", counter), 2, "extra"), counter)
  f.entry:split(f.entry.terminator, "rest")
  return #f:loops().all >= 0
end

local pipeline = mp.pipeline {
  mp.passes.sroa { should_split = function(candidate) return tostring(candidate.alloca) end },
  edit,
  mp.passes.instcombine { rules = { rules, mp.rules.standard } },
  "gvn-pre,simplifycfg,dce",
}

-- Hooks, rules that call Lua, edits, an analysis and the interpreter.
function jobs.pipeline(made, _, threads)
  made.m = mp.parse(sample .. "@counter = global i32 0", nil, { jobs = threads })
  pipeline:run(made.m, { jobs = threads or 1 })
  return made.m:get "distance":run(3, 4, 1) .. tostring(made.m:clone())
end

function jobs.stream(_, folder, threads)
  local path = folder .. "/streamed.ll"
  mp.pipeline "sroa,instcombine,gvn-pre":run_file("examples/sample.ll", path, { jobs = threads or 1 })
  return shell.read(path)
end

function jobs.workers(made)
  made.m = mp.parse(sample .. sample:match "define i32 @distance.-\n}":gsub("@distance", "@again"))
  mp.pipeline { mp.passes.sroa { should_split = "spec.support.starving.policy" } }:run(made.m, { jobs = 2 })
  return tostring(made.m)
end

-- The job either did it all or said why not. What it left either says that it is unusable, or is whole.
function jobs.check(made, expected, succeeded, result)
  assert(succeeded and result == expected or not succeeded and result:find "not enough memory", result)
  local is_usable, problem = pcall(function() return made.m and made.m:verify() and mp.parse(tostring(made.m)) end)
  assert(is_usable or problem:find "half changed", problem)
end

return jobs
