-- The options that choose a pipeline, for each subcommand that runs one.
local mp = require "moonpass"

local pipeline_options = {}

local DEFAULT_PASSES = "sroa,instcombine,gvn-pre"

---@type moonpass.cli.Parameter[]
pipeline_options.options = {
  { name = "passes", short = "p", value = "PASSES", help = "The pipeline (default: " .. DEFAULT_PASSES .. ")." },
  { name = "script", short = "s", value = "SCRIPT.lua", help = "A script that returns the pipeline." },
  { name = "load", short = "l", value = "FILE.lua", many = true, help = "A script that defines passes for -p." },
  { name = "rules", short = "r", value = "FILE.rules", many = true, help = "Rules to try before the standard ones." },
  { name = "jobs", short = "j", value = "N", integer = true, help = "Threads (default: all that the input repays)." },
  { name = "verify_each", help = "Verify after every pass." },
}

---These options, and then a subcommand's own.
---@param own moonpass.cli.Parameter[]
---@return moonpass.cli.Parameter[]
function pipeline_options.with(own)
  local shared = pipeline_options.options
  return table.move(own, 1, #own, #shared + 1, { table.unpack(shared) })
end

-- A script may require the modules beside it. The command's arguments are not its own.
local function run_script(path, use_result)
  _G.arg = { [0] = path }
  local folder = path:match "^(.*/)" or "./"
  package.path = folder:find "[;?]" and package.path or ("%s;%s?.lua"):format(package.path, folder)
  local script, problem = loadfile(path, "t")
  local succeeded, result = pcall(function() return use_result((script or error(problem, 0))()) end)
  if succeeded or not script or tostring(result):find "^[^\n]-:%d+:" or tostring(result):find "^[^\n]-: error: " then
    return succeeded and result or error(result, 0)
  end
  error(("%s: error: %s"):format(path, result), 0)
end

local function ignore()
  return true
end

local function to_pipeline(step)
  return mp.pipeline(step or error("the script must return a pipeline", 0))
end

---Runs the scripts that the arguments name, and gives the pipeline.
---@param args table
---@return moonpass.Pipeline
function pipeline_options.pipeline(args)
  for _, path in ipairs(args.load) do
    run_script(path, ignore)
  end
  if not args.script then
    return mp.pipeline(args.passes or DEFAULT_PASSES)
  elseif args.passes then
    error("give either -p or -s; to name a script's passes in -p, load it with -l", 0)
  end
  return run_script(args.script, to_pipeline)
end

---The options with which to run it.
---@param args table
---@return moonpass.RunFileOptions
function pipeline_options.run_options(args)
  if args.jobs == 0 then
    error("-j must be at least 1", 0)
  end
  local options = { jobs = args.jobs, verify_each = args.verify_each }
  for index, path in ipairs(args.rules) do
    options.rules = options.rules or {}
    options.rules[index] = mp.rules.read(path, { sidecar = true, cache = true })
  end
  return options
end

return pipeline_options
