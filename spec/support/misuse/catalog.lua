-- The public names with their parameters, from the annotations, so that the monkey misses none.
local annotations = require "moonpass.annotations"
local mp = require "moonpass"

local catalog = {
  classes = annotations.index().classes,
  entries = {},
  entries_of = {}, -- By class, for those that have functions or methods. Any other is a plain table.
  hooks = {}, -- Each a pass and one of its options.
  namespaces = {
    moonpass = mp, ["moonpass.passes"] = mp.passes, ["moonpass.rules"] = mp.rules, ["moonpass.sroa"] = mp.sroa,
    ["moonpass.page"] = require "moonpass.page",
    ["moonpass.Prompt"] = require "moonpass.repl.workbench".new().environment,
  },
}

local function entry_for(class, member)
  local entry = { label = class.name .. "." .. member.name, owner = class.name, name = member.name,
    is_method = member.is_method, type = member.gives[1] and member.gives[1].type or member.type or "" }
  local name, type, result = (member.type or ""):match "fun%(([%w?]*):? ?(.-)%):? ?([%w.]*)"
  if member.parameters then
    entry.takes = table.move(member.takes, member.parameters:find "^%(bench" and 2 or 1, #member.takes, 1, {})
  elseif name then
    entry.takes, entry.type = { name ~= "" and { name = name, type = type } or nil }, result
  elseif member.type == "moonpass.PassConstructor" then
    entry.takes = {}
  end
  return entry
end

local function is_usable(class)
  for _, member in ipairs(class) do
    if member.is_method then return true end
  end
  return catalog.namespaces[class.name] or class.name == "moonpass.Argument"
end

for _, class in ipairs(annotations.public()) do
  if is_usable(class) and not catalog.entries_of[class.name] then
    catalog.entries_of[class.name] = {}
    for _, member in ipairs(class) do
      table.insert(catalog.entries, entry_for(class, member))
      table.insert(catalog.entries_of[class.name], catalog.entries[#catalog.entries])
    end
  end
end

-- The fields of a class of options.
function catalog.fields_of(name)
  return annotations.all_members(catalog.classes[name])
end

for _, pass in ipairs(catalog.entries_of["moonpass.passes"]) do
  local options = pass.takes and pass.takes[1] and catalog.classes[pass.takes[1].type]
  for _, option in ipairs(options and catalog.fields_of(options.name) or {}) do
    if option.type:find "fun%(" then table.insert(catalog.hooks, { pass.name, option.name }) end
  end
end

-- A class's name, and those of all that it inherits from.
function catalog.lineage(name)
  local names = { name }
  for _, current in ipairs(names) do
    for _, parent in ipairs(catalog.classes[current] and catalog.classes[current].parents or {}) do
      names[#names + 1] = parent
    end
  end
  return names
end

return catalog
