-- A pipeline with a heuristic and a pass of its own.
--
--   lua5.4 examples/pipeline.lua examples/sample.ll [OUT.ll]
--
-- It prints the report and the first function, and writes the optimized IR to OUT.ll.
local mp = require "moonpass"

-- Any function is a pass. It returns whether it changed `f`.
local function remove_tracing(f)
  local changed = false
  for call in f:instructions "call" do
    if call.callee.name == "trace" and call.use_count == 0 then
      call:erase()
      changed = true
    end
  end
  return changed
end

local pipeline = mp.pipeline {
  mp.function_pass(remove_tracing, "remove-tracing"),
  "sroa",
  mp.fixpoint { "instcombine", "simplifycfg" },
  mp.passes.gvn_pre {
    should_insert = function(candidate) return #candidate.missing <= 2 end,
  },
}

local m = mp.read(arg[1] or error("usage: lua5.4 pipeline.lua IN.ll [OUT.ll]", 0))
local before = m.size
local report = pipeline:run(m)

print(report)
print(("\n%d instructions became %d. The first function is now:\n"):format(before, m.size))
print(m:functions()())

if arg[2] then
  m:write(arg[2])
end
