-- Reads the LuaCATS annotations in moonpass's own files, which are the one source of its reference and of `help`.
-- A member is internal if it is private or its description starts with "Internal". The public types are those that
-- the other members lead to, from `mp`, the page and the prompt.
local core = require "moonpass.core"

---A parameter or a result.
---@class moonpass.annotations.Slot
---@field name? string With its "?", if it is optional.
---@field type string
---@field description string

---A field, a function or a method; or one of an alias's choices.
---@class moonpass.annotations.Member
---@field name string
---@field description string
---@field type? string Of a field.
---@field is_optional? boolean Whether a field may be nil.
---@field parameters? string Of a function, with their parentheses.
---@field is_method? boolean
---@field takes moonpass.annotations.Slot[]
---@field gives moonpass.annotations.Slot[]
---@field details string[] A line for each parameter and result, or for a field its type.
---@field source? string As `debug.getinfo` gives it.
---@field line? integer
---@field class? moonpass.annotations.Class

---A class or an alias.
---@class moonpass.annotations.Class
---@field name string
---@field parents string[]
---@field description string
---@field meaning? string The type that an alias stands for.
---@field internal table<string, true> The names of its internal members, which are not in its list.
---@field [integer] moonpass.annotations.Member

local annotations = {}

local ROOT = debug.getinfo(1, "S").source:match "^@(.*)/annotations%.lua$"

-- A type may hold spaces inside brackets, and after a function's colon or a union's bar.
local function split_type(text)
  local masked = text
  for _, brackets in ipairs { "%b()", "%b{}", "%b<>", "%b[]", '%b""', "[:|,] +" } do
    masked = masked:gsub(brackets, function(inside) return ("_"):rep(#inside) end)
  end
  local length = #masked:match "^%S*"
  return text:sub(1, length), (text:sub(length + 1):gsub("^[ #]+", ""))
end

local function class_named(index, name)
  index.classes[name] = index.classes[name] or { name = name, parents = {}, description = "", internal = {} }
  return index.classes[name]
end

local function add_member(class, member, is_private)
  if is_private or member.description:find "^Internal" then
    class.internal[member.name] = true
  else
    member.class = class
    table.insert(class, member)
  end
end

-- What the comment lines since the last line of code have said.
local function new_comment()
  return { words = {}, takes = {}, gives = {}, details = {} }
end

local function take_words(comment)
  local text = table.concat(comment.words, " ")
  comment.words = {}
  return text
end

local function new_field(name, type, description)
  return { name = name, type = type, description = description, details = { type }, takes = {}, gives = {} }
end

local tags = {}

function tags.class(comment, text, index)
  local class, description = class_named(index, text:match "^[%w._]+"), take_words(comment)
  class.description = description ~= "" and description or class.description
  for parent in (text:match ":(.*)" or ""):gmatch "[%w._]+" do table.insert(class.parents, parent) end
  comment.class = class
end

function tags.alias(comment, text, index)
  tags.class(comment, text:match "^%S+", index)
  comment.class.meaning = text:match " (.*)" or "string"
end

function tags.field(comment, text)
  local public = text:gsub("^private ", "")
  local name, optional, rest = public:match "^([%w_]+)(%??) (.*)"
  if not name then return end
  local type, description = split_type(rest)
  local field = new_field(name, type, description .. take_words(comment))
  field.is_optional = optional == "?" or type:find "^[%w.%[%]]+%?$" ~= nil
  add_member(comment.class, field, public ~= text)
end

function tags.param(comment, text)
  local name, rest = text:match "^(%S+) (.*)"
  local type, description = split_type(rest)
  table.insert(comment.takes, { name = name, type = type, description = description })
  table.insert(comment.details, text)
end

tags["return"] = function(comment, text)
  local type, rest = split_type(text)
  local name, description = rest:match "^([%l_.]*) ?(.*)"
  table.insert(comment.gives, { name = name ~= "" and name or nil, type = type, description = description })
  table.insert(comment.details, "returns " .. text)
end

function tags.private(comment)
  comment.is_private = true
end

local function read_comment(index, comment, line)
  local tag, text = line:match "^@(%a+) ?(.*)"
  local choice, meaning = line:match "^| (%S+) # (.*)"
  if choice then
    add_member(comment.class, new_field(choice, "", meaning))
  elseif not tag then
    table.insert(comment.words, line)
  elseif tags[tag] then
    tags[tag](comment, text, index)
  end
end

-- `file.modules` and `file.classes` say what each local variable holds; a table that is still open is `file.open`.
local function read_code(index, file, comment, line)
  local variable = line:match "^local ([%w_]+) ="
  local owner, separator, name, parameters = line:match "^function ([%w_]+)([.:])([%w_]+)(%b())"
  if variable then
    file.modules[variable], file.classes[variable] = line:match 'require "(.*)"$' or file.module, comment.class
    file.open = line:find "{$" and comment.class
  elseif name then
    local member = { name = name, description = take_words(comment), parameters = parameters,
      is_method = separator == ":", takes = comment.takes, gives = comment.gives, details = comment.details,
      source = file.source, line = file.line }
    local class = file.classes[owner]
    index.functions[(class and class.name == "moonpass.core" and class.name or file.module) .. "." .. name] = member
    if class and not name:find "^__" then add_member(class, member, comment.is_private) end
  end
  -- "name = other.name," in a class's table, and "Class.name = Class.other", give a function a second name.
  local class = file.open or file.classes[line:match "^([%w_]+)[.[]"]
  local alias, origin, original = line:match '([%a][%w_]*)"?%]? = ([%w_]+)%.([%w_]+),?$'
  if class and file.modules[origin] and not line:find "%.__" then
    table.insert(index.second_names, { class = class, name = alias, of = file.modules[origin] .. "." .. original })
  end
  file.open = line ~= "}" and file.open
end

local function read_file(index, path, module)
  local file, comment = { source = "@" .. path, line = 0, module = module, modules = {}, classes = {} }, new_comment()
  for line in io.lines(path) do
    file.line = file.line + 1
    if line:find "^%-%-%-" then
      read_comment(index, comment, line:sub(4))
    else
      read_code(index, file, comment, line)
      comment = new_comment()
    end
  end
end

local function read_folder(index, folder, module)
  local names = core.list_folder(folder)
  table.sort(names)
  for _, name in ipairs(names) do
    local stem = name:match "^(.*)%.lua$"
    if not name:find "%." then
      read_folder(index, folder .. "/" .. name, module .. "." .. name)
    elseif stem and not stem:find "_compiled$" then
      read_file(index, folder .. "/" .. name, stem == "init" and module or module .. "." .. stem)
    end
  end
end

local function add_second_names(index)
  for _, second in ipairs(index.second_names) do
    local original = index.functions[second.of]
    if original then add_member(second.class, setmetatable({ name = second.name }, { __index = original })) end
  end
end

local index

---Every class and alias, by its name.
---@return { classes: table<string, moonpass.annotations.Class> }
function annotations.index()
  if not index then
    local fresh = { classes = {}, functions = {}, second_names = {} }
    read_folder(fresh, ROOT, "moonpass")
    add_second_names(fresh)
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

---The classes and aliases that one names, in order and with repeats.
---@param class moonpass.annotations.Class
---@return moonpass.annotations.Class[]
function annotations.named_by(class)
  local texts, named = { class.meaning or "", table.unpack(class.parents) }, {}
  for _, member in ipairs(class) do
    table.move(member.details, 1, #member.details, #texts + 1, texts)
  end
  for name in table.concat(texts, " "):gmatch "moonpass%.[%w_.]*%w" do
    named[#named + 1] = annotations.index().classes[name]
  end
  return named
end

---The classes and aliases that a script can meet.
---@return moonpass.annotations.Class[]
function annotations.public()
  local classes, seen = annotations.index().classes, {}
  local list = { classes.moonpass, classes["moonpass.page"], classes["moonpass.Prompt"] }
  for _, class in ipairs(list) do
    for _, named in ipairs(annotations.named_by(class)) do
      list[#list + 1], seen[named] = not seen[named] and named or nil, true
    end
  end
  return list
end

return annotations
