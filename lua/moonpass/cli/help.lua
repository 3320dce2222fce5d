-- The full parser of the command line, which gives help, the version and the errors of usage.
local argparse = require "argparse"
local arguments = require "moonpass.cli.arguments"

local help = {}

local function add_option(parser, option)
  local long, short = arguments.spellings(option)
  local spellings = short and short .. " " .. long or long
  if not option.value then
    parser:flag(spellings, option.help):target(option.name)
    return
  end
  parser:option(spellings, option.help):target(option.name):argname(option.value):count(option.many and "*" or "?")
    :convert(function(word) return arguments.convert(option, word) end)
end

local function add_command(parser, name, command)
  local subparser = parser:command(name, command.description)
  for _, argument in ipairs(command.arguments or {}) do
    subparser:argument(argument.name, argument.help):args(argument.many and "*" or argument.optional and "?" or 1)
  end
  for _, option in ipairs(command.options or {}) do
    add_option(subparser, option)
  end
end

---Parses the line, or prints help or an error and exits.
---@param names string[] Those of the subcommands.
---@param command_named fun(name: string): moonpass.cli.Command
---@param words string[]
---@return string name
---@return table args
function help.parse(names, command_named, words)
  local parser = argparse("moonpass", "A Lua-scriptable optimizer for LLVM IR.")
  parser:command_target "command":help_max_width(100):help_description_margin(28):usage_max_width(100)
  parser:flag("--version", "Show the version and exit."):action(function()
    print("moonpass " .. require "moonpass.version")
    os.exit(0)
  end)
  for _, name in ipairs(names) do
    add_command(parser, name, command_named(name))
  end
  local args = parser:parse(table.move(words, 1, #words, 1, {}))
  return args.command, args
end

return help
