-- docs/lua-reference.md is made from the annotations in lua/moonpass/meta. After changing those, install and run:
--   lua5.4 -e 'io.write(require "spec.support.reference"())' > docs/lua-reference.md
local annotations = require "moonpass.annotations"

local CLASSES = [[
  Module ReadOptions Type Value Constant Argument Global Function Block Instruction Attributed Annotated Builder
  Dominators Loops Loop Frequencies Liveness Aliases CallGraph
]]

-- Neighbours with one description and the same parameters share a row.
local function add_rows(lines, class)
  local names = {}
  for index, member in ipairs(class) do
    names[#names + 1] = (member.parameters and ":" or "") .. member.name
    local following = class[index + 1] or {}
    if following.parameters ~= member.parameters or following.description ~= member.description then
      lines[#lines + 1] = ("| `%s%s` | %s |"):format(table.concat(names, "`, `"), member.parameters or "",
        member.description)
      names = {}
    end
  end
end

return function()
  local lines = {
    "# Reference: handles, the builder and analyses",
    "",
    "[The Lua interface](lua-api.md) explains how these fit together. This page is made from the annotations in",
    "`lua/moonpass/meta`, which also give the types, and let an editor complete the names.",
  }
  for name in CLASSES:gmatch "%S+" do
    local class = annotations.index().classes["moonpass." .. name]
    local parents = table.concat(class.parents, ", "):gsub("moonpass%.", "")
    lines[#lines + 1] = ("\n## %s\n\n%s%s\n\n| Member | Meaning |\n|---|---|"):format(name, class.description,
      parents ~= "" and " It also has the members of " .. parents .. "." or "")
    add_rows(lines, class)
  end
  return table.concat(lines, "\n") .. "\n"
end
