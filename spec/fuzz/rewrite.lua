-- Runs linked rules as the passes do. They may be wrong, loop or raise, but must leave valid IR.
local mp = require "moonpass"
local passes = require "moonpass.passes"

local program
local pipeline = {}
for index, name in ipairs { "gvn", "instcombine" } do
  local definition = passes.definition(name)
  mp.define_pass("fuzzed-" .. name, {
    native = definition.native,
    defaults = definition.defaults,
    prepare = function(options, settings)
      local prepared = definition.prepare(options, settings)
      prepared.rules = program
      return prepared
    end,
  })
  pipeline[index] = "fuzzed-" .. name
end
pipeline = mp.pipeline(pipeline)

local function is_rules_fault(problem)
  return problem:find "ran out of fuel" or problem:find "Lua gave"
    or problem:find "lost its Lua functions" or problem:find "attempt to call a nil value"
end

return function(linked, m)
  program = linked
  local ended, problem = pcall(pipeline.run, pipeline, m, { verify_each = true, jobs = 1 })
  assert(ended or is_rules_fault(problem), problem)
  mp.parse(tostring(m), "output")
end
