-- From file to file. Where the core can run the whole pipeline by itself, each function is read, optimized, printed and
-- freed in turn, so that its IR never leaves the cache. The bytes are the same either way.
local core = require "moonpass.core"
local driver = require "moonpass.driver"
local expect = require "moonpass.expect"
local notice = require "moonpass.notice"
local passes = require "moonpass.passes"

-- They are listed, since anyone may add a module to moonpass.passes.
local SHIPPED_IN_LUA = { "lower_expect", "lower_is_constant", "switch_tables" }

local function is_shipped(definition)
  for _, name in ipairs(SHIPPED_IN_LUA) do
    if definition == package.loaded["moonpass.passes." .. name] then
      return true
    end
  end
  return false
end

-- A streamed function's handles dangle as soon as it is done, and so do those of a body that is moved. The shipped
-- passes and policies are known to keep none. The core sees to closures itself.
local function keeps_no_handles(step)
  if step.condition or step.kind == "try" or step.kind == "lua" and not is_shipped(step.definition) then
    return false
  end
  for _, value in pairs(step.options or {}) do
    local module = passes.module_of(value)
    if module and not module:find "^moonpass%.policy%." then
      return false
    end
  end
  for _, child in ipairs(step) do
    if not keeps_no_handles(child) then
      return false
    end
  end
  return true
end

-- The module, and the run if that has happened on the way.
local function read(pipeline, input, output, read_options, options)
  if options.before or options.after or options.check or not keeps_no_handles(pipeline) then
    return core.read(input, read_options)
  elseif not driver.can_plan(pipeline, options) then
    return core.read_unwatched(input, read_options)
  end
  local run
  local m, is_streamed = core.stream(input, read_options, function(module)
    run = driver.start(module, options)
    run:plan { pipeline }
    return run.plans[1].plan
  end, output)
  return m, is_streamed and run or nil
end

local function report_of_stream(run)
  run:finish()
  for _, entry in ipairs(run.report.passes) do
    run.report.changed = run.report.changed or entry.changes > 0
  end
  return run.report
end

return function(pipeline, input, output, given)
  expect.type("the input", input, "string")
  expect.type("the output", output, "string")
  given = driver.checked_options(given, { llvm_version = "integer", before_write = "function" })
  local options = {}
  for name, value in pairs(given) do
    options[name] = value
  end
  options.llvm_version, options.before_write = nil, nil

  local start = core.nanoseconds()
  local read_options = { jobs = options.jobs, llvm_version = given.llvm_version }
  local m, stream = read(pipeline, input, output, read_options, options)
  -- A module that a failure has broken refuses this, which must not hide the failure.
  local _ <close> = stream and setmetatable({}, { __close = function() pcall(core.end_stream, m) end })
  local report = stream and report_of_stream(stream)
  notice.of_input(m)
  report = report or driver.run(pipeline, m, options)
  report.seconds = (core.nanoseconds() - start) / 1e9
  if given.before_write then
    given.before_write(report)
  end
  m:write(output, { jobs = options.jobs })
  return report
end
