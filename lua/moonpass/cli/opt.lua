-- moonpass opt: reads a module, runs a pipeline and writes the result.
local mp = require "moonpass"

local DEFAULT_PASSES = "sroa,instcombine,gvn-pre"

local function run_script(path)
  return assert(loadfile(path, "t"))()
end

local function pipeline_of(args)
  if not args.script then
    return mp.pipeline(args.passes or DEFAULT_PASSES)
  elseif args.passes then
    error("give either -p or -s; to name a script's passes in -p, load it with -l", 0)
  end
  local result = run_script(args.script)
  if result == nil then
    error(args.script .. " must return a pipeline", 0)
  end
  return mp.pipeline(result)
end

local function run_options_of(args)
  local options = { jobs = args.jobs, verify_each = args.verify_each }
  for index, path in ipairs(args.rules) do
    options.rules = options.rules or {}
    options.rules[index] = mp.rules.read(path, { sidecar = true })
  end
  if args.print_changed or #args.print_after > 0 then
    options.before, options.after = require "moonpass.cli.printing".callbacks(args.print_after, args.print_changed)
  end
  return options
end

local function show_report(report, args)
  if args.stats or args.time then
    io.stderr:write(report:format { time = args.time or false, counters = args.stats or false }, "\n")
  end
  if args.json then
    local file <close>, problem = io.open(args.json, "w")
    if not (file and file:write(report:json(), "\n") and file:flush()) then
      error("cannot write the report to " .. (problem or args.json), 0)
    end
  end
end

local function run(args)
  for _, path in ipairs(args.load) do
    run_script(path)
  end
  if args.list_passes then
    return require "moonpass.cli.printing".list_passes()
  elseif not args.input then
    error("no input file; '-' is standard input", 0)
  elseif args.jobs == 0 then
    error("-j must be at least 1", 0)
  end
  local pipeline, options = pipeline_of(args), run_options_of(args)
  local m = mp.read(args.input, { jobs = args.jobs, llvm_version = args.llvm_version })
  show_report(pipeline:run(m, options), args)
  m:write(args.output or "-", { jobs = args.jobs })
end

---@type moonpass.cli.Command
return {
  description = "Optimize a file of LLVM IR.",
  arguments = { { name = "input", optional = true, help = "The .ll file; '-' is standard input." } },
  options = {
    { name = "passes", short = "p", value = "PASSES", help = "The pipeline (default: " .. DEFAULT_PASSES .. ")." },
    { name = "script", short = "s", value = "SCRIPT.lua", help = "A script that returns the pipeline." },
    { name = "load", short = "l", value = "FILE.lua", many = true, help = "A script that defines passes for -p." },
    { name = "rules", short = "r", value = "FILE.rules", many = true, help = "Rules to try before the standard ones." },
    { name = "jobs", short = "j", value = "N", integer = true, help = "Threads (default: all that the input repays)." },
    { name = "output", short = "o", value = "OUT", help = "Where to write (default: standard output)." },
    { name = "llvm_version", value = "N", integer = true, help = "The LLVM that must accept the output, 15 to 22." },
    { name = "verify_each", help = "Verify after every pass." },
    { name = "stats", help = "Print each pass's counters." },
    { name = "time", help = "Print each pass's time." },
    { name = "json", value = "FILE", help = "Write the report as JSON." },
    { name = "print_after", value = "PASS", many = true, help = "Print each function after a pass, or after 'all'." },
    { name = "print_changed", help = "Print a diff for each change that a pass makes." },
    { name = "list_passes", help = "List the passes and their options, and exit." },
  },
  run = run,
}
