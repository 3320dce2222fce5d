-- docs/lua-reference.md is made from the annotations in lua/moonpass/meta. After changing those:
--   lua5.4 -e 'io.write(require "spec.support.reference".markdown())' > docs/lua-reference.md
local reference = {}

local FILES = { "module", "value", "function", "instruction", "builder", "analyses" }

local function add_method(class, line, description)
  local name, parameters = line:match "^function %w+:([%w_]+)(%b())"
  local alias, original = line:match "^%w+%.([%w_]+) = %w+%.([%w_]+)$"
  if name then
    class[#class + 1] = { name, parameters = parameters, description = description }
  elseif alias and class[#class][1] == original then
    table.insert(class[#class], alias)
  end
end

local function read_classes(path, classes)
  local comment = {}
  for line in io.lines(path) do
    local name, parents = line:match "^%-%-%-@class moonpass%.(%w+):?(.*)"
    local field, rest = line:match "^%-%-%-@field ([%w_]+)%?? (.*)"
    if name then
      parents = parents:gsub("moonpass%.", "")
      classes[#classes + 1] = { name = name, parents = parents, text = table.concat(comment, " ") }
    elseif field then
      local text = rest:gsub("^%b{}", "table"):gsub("^table%b<>", "table"):match "^%S+ (.*)"
      table.insert(classes[#classes], { field, description = text })
    elseif line:find "^%-%-%-[^@]" then
      comment[#comment + 1] = line:sub(4)
    elseif line == "" then
      comment = {}
    elseif #classes > 0 then
      add_method(classes[#classes], line, table.concat(comment, " "))
    end
  end
end

-- A list of classes. Each is a list of members, and each member a list of names.
function reference.classes()
  local classes = {}
  for _, file in ipairs(FILES) do
    read_classes("lua/moonpass/meta/" .. file .. ".lua", classes)
  end
  return classes
end

function reference.markdown()
  local lines = {
    "# Reference: handles, the builder and analyses",
    "",
    "[The Lua interface](lua-api.md) explains how these fit together. This page is made from the annotations in",
    "`lua/moonpass/meta`, which also give the types, and let an editor complete the names.",
  }
  for _, class in ipairs(reference.classes()) do
    local parents = class.parents ~= "" and " It also has the members of" .. class.parents .. "." or ""
    lines[#lines + 1] = ("\n## %s\n\n%s%s\n\n| Member | Meaning |\n|---|---|"):format(class.name, class.text, parents)
    for _, member in ipairs(class) do
      local names = (member.parameters and ":" or "") .. table.concat(member, "`, `:") .. (member.parameters or "")
      lines[#lines + 1] = ("| `%s` | %s |"):format(names, member.description)
    end
  end
  return table.concat(lines, "\n") .. "\n"
end

return reference
