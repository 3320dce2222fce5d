-- moonpass cc: runs clang with a pipeline in place of LLVM's optimizer.
local clang = require "moonpass.clang"
local pipeline_options = require "moonpass.cli.pipeline_options"

local function compile(job, folder, optimize)
  local text, optimized = folder .. "/module.ll", folder .. "/optimized.ll"
  local front_end, lowering, code_generation = clang.split(job, folder .. "/module.bc", text, optimized)
  for _, words in ipairs { front_end, lowering, code_generation } do
    if words == code_generation then optimize(text, optimized) end
    local status = clang.run(words)
    if status ~= 0 then return status end
  end
  return 0
end

local function run(args)
  if #args.compiler == 0 then
    error("no compiler; write it after '--', as in: moonpass cc -p O1 -- clang-22 -O2 -c file.c", 0)
  end
  for _, word in ipairs(args.compiler) do
    if word == "-###" then return clang.run(args.compiler) end -- It asks that nothing be compiled.
  end
  local folder <close> = clang.scratch_folder()
  local jobs, messages = clang.jobs(args.compiler, folder.path)
  local is_compiling = false
  for _, job in ipairs(jobs) do
    is_compiling = is_compiling or clang.generates_code(job)
  end
  if not is_compiling then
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
    local status = clang.generates_code(job) and compile(job, folder.path, optimize) or failure or clang.run(job)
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
