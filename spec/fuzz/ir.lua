-- Any bytes are refused with a place, or are a module that survives writing and reading, every pass, streaming and the
-- interpreter.
local mp = require "moonpass"
local mutate_ir = require "spec.fuzz.mutate_ir"
local passes = require "moonpass.passes"

mp.on_notice(function() end)

local function always() return true end

local pipelines = {}
for _, name in ipairs(passes.names()) do table.insert(pipelines, mp.pipeline(name)) end
-- The shipped policies decline much that is legal.
table.insert(pipelines, mp.pipeline {
  mp.passes.gvn_pre { should_insert = always, should_merge = always, should_thread = always },
  mp.passes.simplifycfg { should_speculate = always, should_thread = always },
  mp.passes.sroa { should_split = always, should_speculate = always },
})

local default = mp.pipeline "sroa,instcombine,gvn-pre"

local function require_round_trip(m)
  local text = tostring(m)
  assert(tostring(mp.parse(text, "output")) == text, "the second writing differs from the first")
end

local function run_each_pass(input, m)
  for _, pipeline in ipairs(pipelines) do
    if pipeline:run(m, { verify_each = true, jobs = 1 }).changed then
      mp.parse(tostring(m), "output")
      m = mp.parse(input)
    end
  end
end

-- A module's own name comes from its file, so both runs read the same one.
local function compare_streaming(input)
  local path = os.tmpname()
  local file <close> = assert(io.open(path, "wb"))
  assert(file:write(input):flush())
  local m = mp.read(path)
  default:run_file(path, path, { jobs = 1 })
  default:run(m, { jobs = 1 })
  local written <close> = assert(io.open(path, "rb"))
  os.remove(path)
  assert(written:read "a" == tostring(m), "streaming changes the output")
end

local function interpret(m)
  for f in m:functions() do mp.compare(f, f, { runs = 1, max_steps = 100 }) end
end

local function try(input)
  local is_valid, m = pcall(mp.parse, input, "input")
  if not is_valid then return assert(m:find "^input:%d+:%d+: error: " or m:find "bitcode", m) end
  require_round_trip(m)
  interpret(m)
  run_each_pass(input, m)
  compare_streaming(input)
end

return { try = try, mutate = mutate_ir }
