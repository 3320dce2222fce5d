-- Makes docs/lua-reference.md from the annotations; `make reference` writes it.
local annotations = require "moonpass.annotations"

-- Each has a section, in this order. Any other public type goes under the first that leads to it.
local CHAPTERS = [[
  moonpass Pipeline passes Module Type Value Constant Argument Global Function Block Instruction Analysed Attributed
  Annotated Builder SsaUpdater Dominators Loops Frequencies Liveness Aliases CallGraph ValueNumbers sroa
  rules RuleSet Interpreter page Prompt
]]

local function code(text)
  return "`" .. text:gsub("moonpass%.", ""):gsub("|", "\\|") .. "`"
end

local function name_of(class)
  return class.name == "moonpass.page" and class.name or class.name:match "^moonpass%.(.*%u.*)"
    or class.name:gsub("^moonpass", "mp")
end

local function link(class)
  return ("[%s](#%s)"):format(name_of(class), name_of(class):lower():gsub("%.", ""))
end

-- The parameters with their types, what it gives, and its description with those of both.
local function cells_of(member)
  local parameters, sentences = {}, { member.description }
  local results = { member.is_optional and member.type:match "^([%w.%[%]]+)%?$" or member.type }
  for _, slot in ipairs(member.takes) do
    if slot.name ~= "bench" and not slot.description:find "^Not for" then
      parameters[#parameters + 1] = slot.name .. ": " .. slot.type
      sentences[#sentences + 1] = slot.description ~= "" and code(slot.name:gsub("?", "")) .. ": " .. slot.description
        or nil
    end
  end
  for _, slot in ipairs(member.gives) do
    results[#results + 1] = slot.type
    sentences[#sentences + 1] = slot.description ~= "" and (slot.name and code(slot.name) .. ": " or "")
      .. slot.description or nil
  end
  local type = table.concat(results, ", ")
  return member.parameters and "(" .. table.concat(parameters, ", ") .. ")" or "",
    ("%s | %s"):format(type ~= "" and code(type) or "", table.concat(sentences, " "))
end

-- Members that differ only in their names share a row.
local function add_rows(lines, class)
  local rows = {}
  for _, member in ipairs(class) do
    local parameters, rest = cells_of(member)
    local key = member.parameters and parameters .. rest or member
    if not rows[key] then
      rows[key] = { parameters = parameters, rest = rest }
      table.insert(rows, rows[key])
    end
    table.insert(rows[key], (member.is_method and ":" or "") .. member.name .. (member.is_optional and "?" or ""))
  end
  lines[#lines + 1] = #rows > 0 and "\n| Name | Type | Meaning |\n|---|---|---|" or nil
  for _, row in ipairs(rows) do
    local names = code(table.concat(row, "`, `") .. row.parameters)
    lines[#lines + 1] = ("| %s | %s |"):format(names, row.rest)
  end
end

local function add_section(lines, class, level, is_placed)
  local parents = {}
  for index, parent in ipairs(class.parents) do
    parents[index] = link(annotations.index().classes[parent])
  end
  lines[#lines + 1] = ("\n%s %s\n\n%s%s%s"):format(level, name_of(class), class.description,
    #parents > 0 and " It also has the members of " .. table.concat(parents, ", ") .. "." or "",
    class.meaning and #class == 0 and "\n\n" .. code(class.meaning):gsub("\\", "") or "")
  add_rows(lines, class)
  for _, named in ipairs(annotations.named_by(class)) do
    if not is_placed[named] then
      is_placed[named] = true
      add_section(lines, named, "###", is_placed)
    end
  end
end

return function()
  local chapters, links, is_placed = {}, {}, {}
  for name in CHAPTERS:gmatch "%S+" do
    local class = annotations.index().classes[name == "moonpass" and name or "moonpass." .. name]
    chapters[#chapters + 1], links[#links + 1], is_placed[class] = class, link(class), true
  end
  local lines = {
    "# The Lua reference\n",
    "[The Lua interface](lua-api.md) explains how these fit together. `make reference` makes this page from the",
    "annotations in `lua/moonpass`, which editors and `mp.help` read too. A `?` marks what may be nil.\n",
    table.concat(links, ", "),
  }
  -- `mp` leads to everything, so it gets what the others leave.
  local others = {}
  for index = 2, #chapters do
    add_section(others, chapters[index], "##", is_placed)
  end
  add_section(lines, chapters[1], "##", is_placed)
  return table.concat(lines, "\n") .. "\n" .. table.concat(others, "\n") .. "\n"
end
