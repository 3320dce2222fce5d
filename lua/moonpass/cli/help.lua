-- The full parser of the command line, which gives help, the version and the errors of usage.
local argparse = require "argparse"
local arguments = require "moonpass.cli.arguments"

local help = {}

-- For those who are used to LLVM's opt, or who give clang's options too soon.
local HINTS = {
  opt = { ["^%-O"] = "the one preset is '-p O1'", ["^%-S$"] = "the output is always text" },
  cc = { ["^%-[OcSgIDWf]"] = "clang and its arguments go after '--'" },
}

local function refuse_with_hint(words)
  for _, word in ipairs(words) do
    if word == "--" then return end
    for pattern, hint in pairs(HINTS[words[1]] or {}) do
      if word:find(pattern) then error(("unknown option '%s'; %s"):format(word, hint), 0) end
    end
  end
end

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
  if #words == 0 then
    io.stderr:write(parser:get_help(), "\n")
    os.exit(1)
  end
  refuse_with_hint(words)
  local args = parser:parse(words[1] == "help" and { words[2] or "--help", "--help" } or { table.unpack(words) })
  return args.command, args
end

return help
