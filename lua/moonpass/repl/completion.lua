-- What the word before the cursor may become. It reads fields, and never calls what the user typed.
local names_of = require "moonpass.names"
local passes = require "moonpass.passes"

local function look_up(environment, path)
  local value = environment
  for name in path:gmatch "[%w_]+" do
    value = value[name]
  end
  return value
end

local function names_in_string(environment)
  local names = {}
  for _, name in ipairs(passes.names()) do
    names[name] = true
  end
  pcall(function()
    for f in environment.m:functions() do
      names[f.name or f.ref] = true
    end
  end)
  return names
end

local function names_after(environment, path)
  local is_found, value = pcall(look_up, environment, path)
  local names = is_found and not path:find "^[.:]" and names_of(value) or {}
  for _, name in ipairs(value == passes.constructors and passes.names() or {}) do
    names[name:gsub("-", "_")] = true
  end
  return names
end

---The sorted replacements for `word`, which ends `line`.
---@param environment table
---@param line string The text before the cursor.
---@param word string
---@return string[]
return function(environment, line, word)
  local is_in_string = line:gsub('%b""', ""):gsub("%b''", ""):find "[\"']"
  local partial = line:match(is_in_string and "[^\"',( ]*$" or "[%w_]*$")
  local path = line:sub(1, #line - #partial):match "[%w_.:]*$"
  local matches = {}
  for name in pairs(is_in_string and names_in_string(environment) or names_after(environment, path)) do
    if name:sub(1, #partial) == partial then
      matches[#matches + 1] = (line .. name:sub(#partial + 1)):sub(#line - #word + 1)
    end
  end
  table.sort(matches)
  return matches
end
