-- Checks of arguments, whose errors point at the script that made the mistake.
local core = require "moonpass.core"

local expect = {}

local library = debug.getinfo(1, "S").source:gsub("expect%.lua$", "")

---Raises an error at the nearest caller outside the library.
---@param format string
---@param ... any
---@return any # It does not return, so it can stand after an `or`.
function expect.fail(format, ...)
  local level = 2
  local frame = debug.getinfo(level, "S")
  while frame and (frame.what == "C" or frame.source:sub(1, #library) == library) do
    level = level + 1
    frame = debug.getinfo(level, "S")
  end
  local is_command = frame and frame.source:find "moonpass$"
  error(format:format(...), frame and not is_command and level or 0)
end

---Whether a value is one of the core's objects.
---@param value any
---@return boolean
function expect.is_handle(value)
  return type(value) == "userdata" and type(getmetatable(value)) == "string"
end

---The name of a value's type; for a handle, that of its class.
---@param value any
---@return string
function expect.kind_of(value)
  return tostring(expect.is_handle(value) and getmetatable(value) or math.type(value) or type(value))
end

---Raises unless a value has a type, which may also be "integer" or "any".
---@generic T
---@param what string What the value is for.
---@param value T
---@param kind string
---@return T
function expect.type(what, value, kind)
  if kind ~= "any" and type(value) ~= kind and math.type(value) ~= kind then
    expect.fail("%s: expected %s, got %s", what, kind, expect.kind_of(value))
  end
  return value
end

---Raises for a name that is not a key of `known`, suggesting the nearest that is.
---@param what string
---@param name any
---@param known table<string, any>
function expect.known(what, name, known)
  if known[name] == nil then
    expect.fail("%s", core.unknown_name(what, name, known))
  end
end

---Checks the named items of a table, which may be nil, against a table from names to types.
---@param options? table
---@param types table<string, string>
---@param has_list? boolean Whether it may have numbered items too.
---@return table
function expect.options(options, types, has_list)
  for name, value in pairs(expect.type("options", options or {}, "table")) do
    if not (has_list and math.type(name) == "integer") then
      expect.known("option", name, types)
      expect.type(name, value, types[name])
    end
  end
  return options or {}
end

---Makes it an error to read a name that a table, or an object of a class, does not have.
---@param what string What the message calls such a name.
---@param class table
---@param fields? table<string, true> Those of the class's objects, which may be nil.
function expect.only_members(what, class, fields)
  setmetatable(class, {
    __index = function(_, name)
      if type(name) == "string" and not (fields and fields[name]) then
        local known = require "moonpass.names"(class)
        for field in pairs(fields or {}) do known[field] = true end
        expect.known(what, name, known)
      end
    end,
  })
end

return expect
