-- The passes that have names: those in this folder, which are loaded on demand, and those that a script defines.
local core = require "moonpass.core"
local expect = require "moonpass.expect"

---What a named pass is. It has one of `native`, `run` and `pipeline`.
---@class moonpass.PassDefinition
---@field description? string One line.
---@field defaults? table<string, any> Its options. One whose name starts with `should_` or `on_` is a hook.
---@field optional? string[] Options that have no default.
---@field native? string The name of a pass in the C core.
---@field prepare? fun(options: table, settings: moonpass.RunOptions): table Gives a native pass its final options.
---The pass in Lua. It returns whether it changed its unit.
---@field run? fun(unit: moonpass.Function|moonpass.Module, options: table, counters: table<string, integer>): boolean?
---@field scope? "function"|"bottom_up"|"module" What it is given: each function, each after its callees, or the module.
---@field pipeline? fun(options: table): moonpass.Step[] The steps of a preset.

local passes = {}

local folder = debug.getinfo(1, "S").source:match "^@(.*)init%.lua$"

local definitions = {}

local definition_fields = {
  description = "string", defaults = "table", optional = "table", native = "string", prepare = "function",
  run = "function", scope = "string", pipeline = "function",
}

local function key_of(name)
  return (expect.type("the name of a pass", name, "string"):gsub("-", "_"))
end

local function spelling_of(key)
  return (key:gsub("_", "-"))
end

---The names of all passes as the command line spells them, in order.
---@return string[]
function passes.names()
  local names, seen = {}, {}
  for _, file in ipairs(core.list_folder(folder)) do
    local key = file:match "^(.*)%.lua$"
    if key and key ~= "init" then
      seen[key] = true
    end
  end
  for key in pairs(definitions) do
    seen[key] = true
  end
  for key in pairs(seen) do
    names[#names + 1] = spelling_of(key)
  end
  table.sort(names, require "moonpass.c_locale".before)
  return names
end

---The definition of a pass, by either spelling of its name.
---@param name string
---@param is_field? boolean Whether a suggestion must be spelled with `_`.
---@return moonpass.PassDefinition
function passes.definition(name, is_field)
  local key = key_of(name)
  local module = "moonpass.passes." .. key
  if not definitions[key] and key ~= "init" and key:find "^[%w_]+$" and package.searchpath(module, package.path) then
    definitions[key] = require(module)
  end
  if not definitions[key] then
    local known = {}
    for _, spelling in ipairs(passes.names()) do
      known[(is_field or name:find "_") and key_of(spelling) or spelling] = true
    end
    expect.known("pass", name, known)
  end
  return definitions[key]
end

---Names a pass of the script's own, so that pipelines and `-p` can use it.
---@param name string
---@param definition moonpass.PassDefinition|fun(f: moonpass.Function): boolean?
function passes.define(name, definition)
  local key = key_of(name)
  if not key:find "^[%a][%w_]*$" then
    expect.fail("'%s' cannot name a pass: use letters, digits and hyphens", name)
  end
  if type(definition) == "function" then
    definition = { run = definition }
  end
  expect.options(expect.type("the definition of a pass", definition, "table"), definition_fields)
  expect.known("scope", definition.scope or "function", { ["function"] = true, bottom_up = true, module = true })
  if not (definition.run or definition.pipeline or definition.native) then
    expect.fail("the pass '%s' needs 'run' or 'pipeline'", name)
  end
  definitions[key] = definition
end

-- Policies that a worker can load for itself, from the function to its module's name.
local module_names = setmetatable({}, { __mode = "k" })

---The name of the module that a policy came from, if any thread can load it.
---@param policy any
---@return string?
function passes.module_of(policy)
  return module_names[policy]
end

local function policy_of(option, value)
  if type(value) ~= "string" then
    return expect.type(option, value, "function")
  end
  local is_loaded, policy = pcall(require, value)
  if not is_loaded then
    expect.fail("%s: %s", option, policy)
  end
  expect.type(("%s (the module '%s')"):format(option, value), policy, "function")
  if not module_names[policy] and (value:find "^moonpass%." or package.searchpath(value, package.path)) then
    module_names[policy] = value
  end
  return policy
end

local function checked_option(option, value, default)
  if option:find "^should_" or option:find "^on_" then
    return policy_of(option, value)
  elseif math.type(default) == "integer" and math.type(value) ~= "integer" then
    return expect.type(option, math.type(value) and math.tointeger(value) or value, "integer")
  elseif default ~= nil and type(default) ~= "table" then
    return expect.type(option, value, type(default))
  end
  return value
end

---A pass's options: those given, checked, over its defaults.
---@param name string
---@param given? table
---@return table
function passes.options(name, given)
  local definition = passes.definition(name)
  local defaults, known, options = definition.defaults or {}, {}, {}
  for _, option in ipairs(definition.optional or {}) do
    known[option] = true
  end
  for option, default in pairs(defaults) do
    known[option] = true
    options[option] = checked_option(option, default)
  end
  for option, value in pairs(expect.type("the options of " .. name, given or {}, "table")) do
    expect.known(spelling_of(name) .. " option", option, known)
    options[option] = checked_option(option, value, defaults[option])
    if definition.native and math.type(defaults[option]) == "integer" and value < 0 then
      expect.fail("%s: %d is negative", option, value)
    end
  end
  return options
end

---What makes a step of a named pass: `mp.passes.sroa { ... }`. It is itself a step, with the defaults.
---@class moonpass.PassConstructor
---@field name string As the command line spells it.
---@field description? string One line.
---@field defaults table<string, any> Its default options, with policies as functions.
---@overload fun(options?: table): moonpass.Pipeline
local PassConstructor = {}

---Runs the pass alone, with its defaults.
---@param unit moonpass.Module|moonpass.Function
---@param options? moonpass.RunOptions
---@return moonpass.Report
function PassConstructor:run(unit, options)
  return self():run(unit, options)
end

expect.only_members("pass member", PassConstructor --[[@as table]],
  { name = true, description = true, defaults = true })

---The metatable of those.
---@type table
passes.Constructor = {
  __name = "pass",
  __index = PassConstructor,
  __tostring = function(self)
    return ("%s: %s"):format(self.name, self.description or "a pass")
  end,
  __call = function(self, options)
    return require "moonpass.steps".named(self.name, options)
  end,
}

---The named passes, with `_` for `-`.
---@type moonpass.passes
passes.constructors = setmetatable({}, {
  __index = function(_, name)
    local description = passes.definition(name, true).description
    local constructor = { name = spelling_of(name), description = description, defaults = passes.options(name) }
    return setmetatable(constructor, passes.Constructor)
  end,
  __newindex = function(_, name, definition)
    passes.define(name, definition)
  end,
  __pairs = function(self)
    local names, index = passes.names(), 0
    return function()
      index = index + 1
      if names[index] then
        return key_of(names[index]), self[names[index]]
      end
    end
  end,
})

return passes
