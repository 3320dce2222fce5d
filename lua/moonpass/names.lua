-- The names of the fields and methods that a value has, for `help` and for completion.
-- A table whose `__index` is a function lists what that gives as the keys of its metatable's `members`.
local core = require "moonpass.core"

local function add_keys(names, ...)
  for name in ... do
    names[name] = type(name) == "string" and not name:find "^__" or nil
  end
end

---@param value any
---@return table<string, true>
return function(value)
  local names = {}
  if getmetatable(value) == "record" then
    pcall(function() add_keys(names, pairs(value)) end)
  elseif type(value) == "userdata" then
    for _, name in ipairs(select(2, pcall(core.members, value))) do
      names[name] = true
    end
  end
  local seen = {}
  while type(value) == "table" and not seen[value] do
    local metatable = type(getmetatable(value)) == "table" and getmetatable(value) or {}
    add_keys(names, next, value)
    add_keys(names, next, type(rawget(metatable, "members")) == "table" and metatable.members or {})
    seen[value], value = true, rawget(metatable, "__index")
  end
  return names
end
