-- The names of the fields and methods that a value has, for `help` and for completion.
local core = require "moonpass.core"

---@param value any
---@return table<string, true>
return function(value)
  local names = {}
  if type(value) == "userdata" then
    for _, name in ipairs(select(2, pcall(core.members, value))) do
      names[name] = true
    end
  end
  local seen = {}
  while type(value) == "table" and not seen[value] do
    seen[value] = true
    for name in next, value do
      names[name] = type(name) == "string" and not name:find "^__" or nil
    end
    local metatable = getmetatable(value)
    value = type(metatable) == "table" and rawget(metatable, "__index")
  end
  return names
end
