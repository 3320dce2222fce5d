-- The command. Each subcommand is a module of this folder that describes its arguments and has a `run`.
local arguments = require "moonpass.cli.arguments"

---@class moonpass.cli.Parameter
---@field name string Its key in the result. An option is spelled with `--`, and with `-` for `_`.
---@field help string
---@field short? string An option's letter.
---@field value? string What help calls an option's value. Without one it is a flag.
---@field integer? boolean
---@field many? boolean A list of any length.
---@field optional? boolean Of an argument.

---@class moonpass.cli.Command
---@field description string
---@field arguments? moonpass.cli.Parameter[]
---@field options? moonpass.cli.Parameter[]
---@field run fun(args: table): integer? Returns the exit status.

local cli = {}

local names = { "opt", "prove", "run", "repl", "cc" }

local function command_named(name)
  for _, known in ipairs(names) do
    if known == name then
      return require("moonpass.cli." .. name)
    end
  end
end

local function run(words)
  local command = command_named(words[1])
  local args = command and arguments.parse_quickly(command, words)
  if not args then
    local name
    name, args = require "moonpass.cli.help".parse(names, command_named, words)
    command = command_named(name)
  end
  local status = command.run(args) or 0
  local is_written, problem = io.stdout:flush()
  if not is_written then
    error("cannot write to standard output: " .. problem, 0)
  end
  return status
end

---Runs the command, and returns its exit status.
---@param words string[] The arguments.
---@return integer
function cli.main(words)
  local succeeded, result = pcall(run, words)
  if succeeded then
    return result
  end
  local message = tostring(result)
  if message:find "^[^\n]*interrupted!" then
    return 130
  end
  if message:find "^[^\n:]+%.c[cpx]*:%d+:%d+: error: expected a definition" then
    message = message .. "\nmoonpass reads IR; for C or C++, run: clang -O2 -Xclang -disable-llvm-passes -S -emit-llvm"
  end
  local has_place = message:find "^[^\n]-: error: "
  local place, rest = message:match "^([^\n:]+%.lua:%d+): (.*)"
  io.stderr:write(has_place and message or ("%s: error: %s"):format(place or "moonpass", rest or message), "\n")
  return 1
end

return cli
