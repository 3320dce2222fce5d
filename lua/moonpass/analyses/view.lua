-- An analysis is a view of a function or a module: each question first checks whether the IR has changed, and if so
-- computes the analysis again. So a script may keep one across any edit.
local core = require "moonpass.core"
local expect = require "moonpass.expect"

local view = {}

---A copy of a list, so that a script cannot spoil a cached one.
---@generic T
---@param list? T[]
---@return T[]
function view.copy(list)
  return list and table.move(list, 1, #list, 1, {}) or {}
end

---Raises unless it is a block of that function.
---@param f moonpass.Function
---@param block any
---@return moonpass.Block
function view.block_of(f, block)
  if expect.kind_of(block) ~= "block" or block.func ~= f then
    expect.fail("expected a block of %s, got %s", f.ref, expect.kind_of(block))
  end
  return block
end

---The metatable of objects whose members take what `current(object)` gives before their own arguments.
---@param name string
---@param current fun(object: table): any
---@param fields table<string, function>
---@param methods table<string, function>
---@return table
function view.class(name, current, fields, methods)
  local members = {}
  local class = { __name = name, members = members }
  for key, method in pairs(methods) do
    members[key] = function(object, ...)
      if getmetatable(object) ~= class then
        expect.fail("expected %s, got %s; call it with a colon", name, expect.kind_of(object))
      end
      return method(current(object), ...)
    end
  end
  for key in pairs(fields) do
    members[key] = true
  end
  function class.__index(object, key)
    if type(key) ~= "string" then
      return key == 1 and #object or nil
    end
    expect.known(name .. " member", key, members)
    if fields[key] then
      return fields[key](current(object))
    end
    return members[key]
  end
  -- `ipairs(f:loops())` would otherwise find nothing, in silence.
  function class.__len()
    expect.fail("%s is not a list, but has %s", name, class.__tostring():match "with (.*)")
  end
  function class.__tostring()
    local names = {}
    for key in pairs(members) do
      names[#names + 1] = (fields[key] and "." or ":") .. key
    end
    table.sort(names)
    return ("%s, with %s"):format(name, table.concat(names, " "))
  end
  return class
end

---@class moonpass.ViewDefinition
---@field name string
---@field subject "function"|"module"
---@field reads_instructions? boolean Otherwise it depends on the edges alone.
---@field compute fun(subject: any, earlier?: table): table
---@field fields? table<string, function> Each takes what was computed.
---@field methods table<string, function> Likewise, before its own arguments.

---Defines an analysis, and returns the function that gives a subject's view.
---@param definition moonpass.ViewDefinition
---@return fun(subject: any): any
function view.define(definition)
  local views, states = setmetatable({}, { __mode = "k" }), setmetatable({}, { __mode = "k" })
  local function current(object)
    local state = states[object]
    local version = select(definition.reads_instructions and 2 or 1, core.versions(state.subject))
    if state.version ~= version then
      state.result = definition.compute(state.subject, state.result)
      state.version = version
    end
    return state.result
  end
  local class = view.class(definition.name, current, definition.fields or {}, definition.methods)
  return function(subject)
    if type(subject) ~= "userdata" or expect.kind_of(subject) ~= definition.subject then
      expect.fail("expected a %s, got %s", definition.subject, expect.kind_of(subject))
    end
    if not views[subject] then
      core.versions(subject)
      views[subject] = setmetatable({}, class)
      states[views[subject]] = { subject = subject }
    end
    return views[subject]
  end
end

return view
