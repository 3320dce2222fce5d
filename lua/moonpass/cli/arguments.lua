-- Reads a plainly written command line without argparse, which takes longer to load than a small file takes to
-- optimize. Whatever is unusual or wrong is left to help.lua, which builds a full parser from the same description.
local arguments = {}

---The spellings of an option.
---@param option moonpass.cli.Parameter
---@return string long
---@return string? short
function arguments.spellings(option)
  return "--" .. option.name:gsub("_", "-"), option.short and "-" .. option.short
end

---A word as a parameter's value; nil and a message if it will not do.
---@param parameter moonpass.cli.Parameter
---@param word string
---@return (string|integer)?
---@return string?
function arguments.convert(parameter, word)
  local value = not parameter.integer and word or word:find "^%d+$" and math.tointeger(tonumber(word))
  if not value then
    return nil, ("%s takes a whole number, not '%s'"):format(arguments.spellings(parameter), word)
  end
  return value
end

local function is_option(word)
  return word:find "^%-." and not word:find "^%-[%d.]" and word ~= "-inf"
end

-- "--jobs=2" and "-j2" hold their values. So does "-passes=sroa", as LLVM's opt spells it.
local function split_option(word)
  word = word:gsub("^%-passes=", "--passes=")
  local spelling, value = word:match(word:find "^%-%-" and "^(.-)=(.*)" or "^(%-.)(.+)")
  return spelling or word, value
end

local function store(args, parameter, value)
  if parameter.many and value ~= nil then
    table.insert(args[parameter.name], value)
  else
    args[parameter.name] = value
  end
  return value
end

local function store_positionals(args, parameters, words)
  local at = 1
  for _, parameter in ipairs(parameters) do
    if parameter.many then
      args[parameter.name], at = table.move(words, at, #words, 1, {}), #words + 1
    elseif words[at] then
      args[parameter.name], at = words[at], at + 1
    elseif not parameter.optional then
      return false
    end
  end
  return at > #words
end

---The values of a subcommand's parameters, or nil if the line needs the full parser.
---@param command moonpass.cli.Command
---@param words string[] The first is the subcommand's name.
---@return table?
function arguments.parse_quickly(command, words)
  local args, options, positionals, at = {}, {}, {}, 2
  for _, option in ipairs(command.options or {}) do
    local long, short = arguments.spellings(option)
    options[long], options[short or long] = option, option
    args[option.name] = option.many and {} or nil
  end
  while words[at] do
    local word = words[at]
    local spelling, value = split_option(word)
    local option = options[spelling]
    if not is_option(word) then
      positionals[#positionals + 1] = word
    elseif not option or value and not option.value then
      return nil
    elseif not option.value then
      args[option.name] = true
    else
      if not value then
        at, value = at + 1, words[at + 1]
      end
      if not value or is_option(value) or not store(args, option, arguments.convert(option, value)) then
        return nil
      end
    end
    at = at + 1
  end
  return store_positionals(args, command.arguments or {}, positionals) and args or nil
end

return arguments
