-- moonpass opt: reads a module, runs a pipeline and writes the result.
local core = require "moonpass.core"
local pipeline_options = require "moonpass.cli.pipeline_options"

local function show_report(report, args)
  if args.stats or args.time then
    io.stderr:write(report:format { time = args.time or false, counters = args.stats or false }, "\n")
  end
  if report.check then
    io.stderr:write(tostring(report.check), "\n")
  end
  if args.json then
    core.write_file(args.json, report:json() .. "\n")
  end
end

local function run(args)
  local pipeline, options = pipeline_options.pipeline(args), pipeline_options.run_options(args)
  if args.list_passes then
    return require "moonpass.cli.printing".list_passes()
  elseif not args.input then
    error("no input file; '-' is standard input", 0)
  elseif args.llvm_version and (args.llvm_version < 15 or args.llvm_version > 22) then
    error("--llvm-version must be 15 to 22", 0)
  end
  options.check, options.llvm_version = args.check, args.llvm_version
  if args.print_changed or #args.print_after > 0 then
    options.before, options.after = require "moonpass.cli.printing".callbacks(args.print_after, args.print_changed)
  end
  if args.trace_rules then
    require "moonpass.rules".on_firing(function(firing) io.stderr:write(tostring(firing), "\n") end)
  end
  local page = args.html and require "moonpass.page".record(options)
  function options.before_write(report)
    show_report(report, args)
    if #args.rules > 0 and not pcall(function() return report.passes.instcombine end) then
      require "moonpass.notice".give "the rules of -r were not used, since the pipeline has no instcombine"
    end
    if page then
      page:write(args.html)
    end
  end
  pipeline:run_file(args.input, args.output or "-", options)
end

---@type moonpass.cli.Command
return {
  description = "Optimize a file of LLVM IR.",
  arguments = { { name = "input", optional = true, help = "The .ll file; '-' is standard input." } },
  options = pipeline_options.with {
    { name = "output", short = "o", value = "OUT", help = "Where to write (default: standard output)." },
    { name = "llvm_version", value = "N", integer = true, help = "The LLVM that must accept the output, 15 to 22." },
    { name = "check", help = "Interpret each function before and after each pass, and compare." },
    { name = "stats", help = "Print each pass's counters." },
    { name = "time", help = "Print each pass's time." },
    { name = "json", value = "FILE", help = "Write the report as JSON." },
    { name = "html", value = "FILE", help = "Write a page that shows what each pass changed." },
    { name = "print_after", value = "PASS", many = true, help = "Print each function after a pass, or after 'all'." },
    { name = "print_changed", help = "Print a diff for each change that a pass makes." },
    { name = "trace_rules", help = "Print each rule that fires, with the instruction before and after." },
    { name = "list_passes", help = "List the passes and their options, and exit." },
  },
  run = run,
}
