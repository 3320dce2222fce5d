-- Reads the LuaCATS annotations in moonpass's own files, which are the one source of its reference and of `help`.
local core = require "moonpass.core"

---A field, a function or a method.
---@class moonpass.annotations.Member
---@field name string
---@field parameters? string With their parentheses.
---@field is_method? boolean
---@field description string
---@field details string[] A line for each parameter and result, or for a field its type.
---@field source string As `debug.getinfo` gives it.
---@field line integer
---@field class? moonpass.annotations.Class

---@class moonpass.annotations.Class
---@field name string
---@field parents string[]
---@field description string
---@field [integer] moonpass.annotations.Member

local annotations = {}

local ROOT = debug.getinfo(1, "S").source:match "^@(.*)/annotations%.lua$"

-- A type may hold spaces inside brackets, and after a function's colon or a union's bar.
local function split_type(text)
  local masked = text
  for _, brackets in ipairs { "%b()", "%b{}", "%b<>", '%b""', "[:|,] +" } do
    masked = masked:gsub(brackets, function(inside) return ("_"):rep(#inside) end)
  end
  local length = #masked:match "^%S*"
  return text:sub(1, length), (text:sub(length + 1):gsub("^[ #]+", ""))
end

local function class_named(index, name)
  if not index.classes[name] then
    index.classes[name] = { name = name, parents = {}, description = "" }
  end
  return index.classes[name]
end

local function add_member(index, member)
  table.insert(index.members, member)
  if member.class then table.insert(member.class, member) end
end

local function read_file(index, path)
  local owners, functions, words, details, class, number = {}, {}, {}, {}, nil, 0
  local function member(name, owner)
    return { name = name, class = owner, description = table.concat(words, " "), details = details,
      source = "@" .. path, line = number }
  end
  for line in io.lines(path) do
    number = number + 1
    local tag, rest = line:match "^%-%-%-@(%a+) (.*)"
    if tag == "class" then
      class = class_named(index, rest:match "^[%w._]+")
      class.description = #words > 0 and table.concat(words, " ") or class.description
      for parent in (rest:match ":(.*)" or ""):gmatch "[%w._]+" do table.insert(class.parents, parent) end
    elseif tag == "field" and rest:find "^[%a_][%w_]*%?? " and not rest:find "^private " then
      local field = member(rest:match "^[%w_]+", class)
      local type, description = split_type(rest:match " (.*)")
      field.description, field.details = description, { type }
      add_member(index, field)
    elseif tag == "param" or tag == "return" then
      details[#details + 1] = (tag == "return" and "returns " or "") .. rest
    elseif line:find "^%-%-%-[^@]" then
      words[#words + 1] = line:sub(4)
    elseif not line:find "^%-%-%-" then
      local variable = line:match "^local ([%w_]+) ="
      local owner, separator, name, parameters = line:match "^function ([%w_]+)([.:])([%w_]+)(%b())"
      local alias, original = line:match '^%u%w*[.[]"?([%w_]+)"?%]? = %u%w*%.([%w_]+)$'
      if variable then
        owners[variable] = class
      elseif name and #words > 0 then
        local found = member(name, owners[owner])
        found.parameters, found.is_method = parameters, separator == ":"
        functions[name] = found
        add_member(index, found)
      elseif functions[original] then
        add_member(index, setmetatable({ name = alias }, { __index = functions[original] }))
      end
      words, details, class = {}, {}, nil
    end
  end
end

local function read_folder(index, folder)
  local names = core.list_folder(folder)
  table.sort(names)
  for _, name in ipairs(names) do
    if not name:find "%." then
      read_folder(index, folder .. "/" .. name)
    elseif name:find "%.lua$" and not name:find "_compiled" then
      read_file(index, folder .. "/" .. name)
    end
  end
end

local index

---Every class by its name, and every member in the order of the files.
---@return { classes: table<string, moonpass.annotations.Class>, members: moonpass.annotations.Member[] }
function annotations.index()
  if not index then
    local fresh = { classes = {}, members = {} }
    read_folder(fresh, ROOT)
    index = fresh
  end
  return index
end

---A class's members, its own first and then those that it inherits.
---@param class moonpass.annotations.Class
---@return moonpass.annotations.Member[]
function annotations.all_members(class)
  local members, pending, seen = {}, { class }, {}
  for _, current in ipairs(pending) do
    for _, member in ipairs(current) do
      members[#members + 1], seen[member.name] = not seen[member.name] and member or nil, true
    end
    for _, parent in ipairs(current.parents) do
      pending[#pending + 1] = annotations.index().classes[parent]
    end
  end
  return members
end

return annotations
