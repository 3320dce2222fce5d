-- The prompt's loop. An error or Ctrl-C comes back to it, with the module as it was before that input.
local complete = require "moonpass.repl.completion"
local core = require "moonpass.core"
local input = require "moonpass.repl.input"
local open_console = require "moonpass.repl.console"
local Workbench = require "moonpass.repl.workbench"

local function report(problem)
  io.stdout:flush()
  local text = tostring(problem)
  io.stderr:write(text:find "^[^\n]*interrupted!" and "\ninterrupted" or text, "\n")
end

local function evaluate(bench, lua, is_ir)
  local chunk, problem = load(lua, "=input", "t", bench.environment)
  if not chunk then error(problem, 0) end
  chunk()
  if is_ir or lua:find "%S" and not lua:find "^show%(save%f[%W]" then table.insert(bench.script, lua) end
  bench:checkpoint()
end

---Runs the prompt until its input ends.
---@param path? string A file to open first.
---@return integer status 1 if the input was not a terminal and something in it failed.
return function(path)
  local bench, status, is_ended = Workbench.new(), 0, false
  local console = open_console(function(line, word) return complete(bench.environment, line, word) end)
  bench.ask = console.is_terminal and console.read or nil
  if console.is_terminal then
    print(("moonpass %s. Type Lua, IR or a rule; help() says more."):format(bench.environment.mp.version))
  end
  if path then evaluate(bench, ("open(%q)"):format(path)) end

  local function attempt(work, ...)
    local succeeded, problem = core.call_interruptibly(work, ...)
    if not succeeded then
      report(problem)
      bench:roll_back()
      status = console.is_terminal and 0 or 1
    end
  end

  local function read_and_evaluate()
    local lua, is_ir = input.read(function(is_continued) return console.read(is_continued and ">> " or "> ") end)
    is_ended = not lua
    if not is_ir and lua ~= "show()" then attempt(bench.finish_pasting, bench) end
    if lua and lua ~= "show()" then evaluate(bench, lua, is_ir) end
    io.stdout:flush()
  end

  -- The outer call catches a second Ctrl-C that comes while the first is being dealt with.
  while not is_ended do
    core.call_interruptibly(attempt, read_and_evaluate)
  end
  if console.is_terminal then print() end
  console.close()
  return status
end
