-- moonpass cc: runs clang with a pipeline in place of LLVM's optimizer.
local clang = require "moonpass.clang"
local Launcher = require "moonpass.clang.launcher"
local lowering = require "moonpass.clang.lowering"
local pipeline_options = require "moonpass.cli.pipeline_options"

local function compile(job, launcher, optimize, is_last)
  local folder, is_plain = launcher.folder, lowering.is_plain_job(job)
  local module = folder .. (is_plain and "/module.ll" or "/module.bc")
  local lowered, optimized = folder .. "/lowered.ll", folder .. "/optimized.ll"
  local status = launcher:run(clang.front_end(job, module))
  if status == 0 and not (is_plain and lowering.is_plain_module(module)) then
    status, module = launcher:run(clang.lowering(job, module, lowered)), lowered
  end
  if status ~= 0 then return status end
  optimize(module, optimized)
  return launcher:run(clang.code_generation(job, optimized), is_last)
end

local function run(args)
  if #args.compiler == 0 then
    error("no compiler; write it after '--', as in: moonpass cc -p O1 -- clang-22 -O2 -c file.c", 0)
  end
  for _, word in ipairs(args.compiler) do
    if word == "-###" then return clang.run(args.compiler) end -- It asks that nothing be compiled.
  end
  local folder <close> = clang.scratch_folder()
  local launcher <close> = Launcher.new(args.compiler, folder.path)
  local jobs, messages = clang.jobs(args.compiler, folder.path)
  local last_compilation
  for _, job in ipairs(jobs) do
    last_compilation = clang.generates_code(job) and job or last_compilation
  end
  if not last_compilation then
    return clang.run(args.compiler)
  end

  local pipeline, options = pipeline_options.pipeline(args), pipeline_options.run_options(args)
  local function optimize(input, output)
    pipeline:run_file(input, output, options)
  end

  io.stderr:write(messages)
  local failure
  for _, job in ipairs(jobs) do
    -- As in clang, the other sources are still compiled after an error, and nothing is linked.
    local status = clang.generates_code(job) and compile(job, launcher, optimize, job == last_compilation)
      or failure or clang.run(job)
    failure = failure or status ~= 0 and status or nil
  end
  return failure
end

---@type moonpass.cli.Command
return {
  description = "Run clang with a pipeline in place of LLVM's optimizer.",
  arguments = { { name = "compiler", many = true, help = "After '--': clang and its arguments." } },
  options = pipeline_options.options,
  run = run,
}
