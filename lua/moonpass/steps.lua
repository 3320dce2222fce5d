-- The parts of a pipeline. Each is a plain tree that says what to run, and never changes; driver.lua runs it.
local core = require "moonpass.core"
local expect = require "moonpass.expect"
local passes = require "moonpass.passes"

---What a pipeline's list may hold: names in the command line's spelling, passes, functions and more lists.
---@alias moonpass.Step string|moonpass.Pipeline|moonpass.PassConstructor|table|(fun(f: moonpass.Function): boolean?)

---One step, or a list of them.
---@alias moonpass.Steps moonpass.Step|(fun(f: moonpass.Function): boolean?)[]

---The options of `pipeline:run`.
---@class moonpass.RunOptions
---@field jobs? integer Threads; by default, as many as the module's size repays. The output is the same for any number.
---@field verify_each? boolean Verifies after every pass.
---@field check? boolean|moonpass.CheckOptions Interprets what each pass changed, and raises if it behaves differently.
---@field rules? moonpass.RuleSet[] Rules that instcombine tries before its own.
---Called before each pass on each unit. With this or `after`, passes run on one thread.
---@field before? fun(pass: string, unit: moonpass.Function|moonpass.Module)
---Called after each pass on each unit.
---@field after? fun(pass: string, unit: moonpass.Function|moonpass.Module, changed: boolean)

---A pass, or several.
---@class moonpass.Pipeline
---@field name? string Of a single pass.
---@field kind? string Internal.
---@field needs_module? boolean Internal: whether it has a module pass in it.
---@field [any] any
local Pipeline = { __name = "pipeline" }
Pipeline.__index = Pipeline

local function checked(pipeline)
  if getmetatable(pipeline) ~= Pipeline then
    expect.fail("expected a pipeline, got %s; call its methods with a colon", expect.kind_of(pipeline))
  end
  return pipeline
end

---Runs it on a module or on one function.
---@param unit moonpass.Module|moonpass.Function
---@param options? moonpass.RunOptions
---@return moonpass.Report
function Pipeline:run(unit, options)
  return require "moonpass.driver".run(checked(self), unit, options)
end

---The options of `pipeline:run_file`.
---@class moonpass.RunFileOptions: moonpass.RunOptions
---@field llvm_version? integer As for `mp.read`.
---@field before_write? fun(report: moonpass.Report) If it raises, the output is left as it was.

---Reads a file, runs on it and writes the result; "-" is a standard stream. With C function passes alone, this is
---faster than the three steps and takes less memory. The report's `seconds` includes the reading.
---@param input string
---@param output string
---@param options? moonpass.RunFileOptions
---@return moonpass.Report
function Pipeline:run_file(input, output, options)
  return require "moonpass.run_file"(checked(self), input, output, options)
end

function Pipeline:__tostring()
  if self.name then
    return self.name
  end
  local parts = {}
  for index, child in ipairs(self) do
    parts[index] = tostring(child)
  end
  return (self.kind == "sequence" and "%s" or self.kind:gsub("_", "-") .. "(%s)"):format(table.concat(parts, ","))
end

expect.only_members("pipeline member", Pipeline, {
  name = true, kind = true, needs_module = true, scope = true, definition = true, options = true, limit = true,
  cost = true, condition = true, ignores_optnone = true,
})

local steps = {}

local MAX_DEPTH = 100

local function pass(fields)
  fields.needs_module = fields.scope == "module"
  return setmetatable(fields, Pipeline)
end

local to_step

local function group(kind, list, depth)
  if depth > MAX_DEPTH then
    expect.fail("pipelines may nest at most %d deep", MAX_DEPTH)
  end
  if type(list) ~= "table" or getmetatable(list) then
    list = { expect.type("a pipeline", list, list == nil and "table" or type(list)) }
  end
  local node, length = setmetatable({ kind = kind, needs_module = false }, Pipeline), 0
  for key in pairs(list) do
    length = math.type(key) == "integer" and math.max(length, key) or length
  end
  for index = 1, length do
    node[index] = to_step(list[index], depth + 1)
    node.needs_module = node.needs_module or node[index].needs_module
  end
  return node
end

local function group_options(list, types)
  return type(list) == "table" and not getmetatable(list) and expect.options(list, types, true) or {}
end

function to_step(item, depth)
  if type(item) == "string" then
    return require "moonpass.pipeline_text".parse(item)
  elseif type(item) == "function" then
    return steps.function_pass(item)
  elseif getmetatable(item) == Pipeline then
    return item
  elseif getmetatable(item) == passes.Constructor then
    return item()
  elseif type(item) ~= "table" or getmetatable(item) then
    expect.fail("expected a pass, a name, a function or a list, got %s", expect.kind_of(item))
  end
  group_options(item, {})
  return group("sequence", item, depth)
end

-- Extra values that are plainly steps would otherwise be dropped in silence. Others come from calls such as `require`.
local function only_step(first, second)
  local kind = type(second)
  if kind == "table" or kind == "function" or kind == "string" and type(first) == "string" then
    expect.fail "several steps go in one list, as in { \"sroa\", \"dce\" }"
  end
  return first
end

local function function_group(kind, list)
  local node = group(kind, list, 1)
  if node.needs_module then
    expect.fail("%s works on functions, so it cannot hold a module pass", kind)
  end
  return node
end

---Passes that run in order. A string is in the command line's spelling.
---@param list moonpass.Steps
---@param ... any Not for more steps: those go in the list.
---@return moonpass.Pipeline
function steps.pipeline(list, ...)
  return to_step(only_step(list, ...), 1)
end

---A named pass, with its options.
---@param name string
---@param given? table
---@return moonpass.Pipeline
function steps.named(name, given)
  local definition, options = passes.definition(name), passes.options(name, given)
  if definition.pipeline then
    return steps.pipeline(definition.pipeline(options))
  end
  local scope = definition.scope or definition.native and core.pass_scope(definition.native) or "function"
  local kind = definition.native and "native" or "lua"
  return pass { kind = kind, name = name:gsub("_", "-"), scope = scope, definition = definition, options = options }
end

local function script_pass(scope, run, name)
  local place = debug.getinfo(expect.type("a pass", run, "function"), "S")
  name = name or ("%s:%d"):format(place.short_src:match "[^/]*$", place.linedefined)
  local definition = {
    run = function(unit, _, counters)
      return run(unit, counters)
    end,
  }
  return pass { kind = "lua", name = expect.type("a name", name, "string"), scope = scope, definition = definition }
end

---A Lua function as a pass over each function, with a name for the report. A bare function is the same without one.
---@param run fun(f: moonpass.Function, counters: table<string, integer>): boolean?
---@param name? string
---@return moonpass.Pipeline
function steps.function_pass(run, name)
  local node = script_pass("function", run, name)
  node.ignores_optnone = true
  return node
end

---A Lua function as a pass over the whole module.
---@param run fun(m: moonpass.Module, counters: table<string, integer>): boolean?
---@param name? string
---@return moonpass.Pipeline
function steps.module_pass(run, name)
  return script_pass("module", run, name)
end

---Repeats passes until none changes anything, or for `limit` rounds.
---@param list moonpass.Steps
---@param ... any Not for more steps: those go in the list.
---@return moonpass.Pipeline
function steps.fixpoint(list, ...)
  local limit = group_options(only_step(list, ...), { limit = "integer" }).limit
  if limit and (limit < 1 or limit > 1e9) then
    expect.fail("limit: %d is not in 1..1000000000", limit)
  end
  local node = group("fixpoint", list, 1)
  node.limit = limit
  return node
end

---Runs all the passes on each function in turn, callees before their callers.
---@param list moonpass.Steps
---@param ... any Not for more steps: those go in the list.
---@return moonpass.Pipeline
function steps.bottom_up(list, ...)
  group_options(only_step(list, ...), {})
  return function_group("bottom_up", list)
end

---Runs `first`, and then `rest` wherever that changed something.
---@param first moonpass.Steps
---@param rest moonpass.Steps
---@return moonpass.Pipeline
function steps.if_changed(first, rest)
  return group("if_changed", { first or false, rest or false }, 1)
end

---Runs passes on the functions that `condition` accepts. If they include a module pass, it is asked about the module.
---@param condition string|fun(unit: any): any A function, or a Lua pattern for the function's name.
---@param list moonpass.Steps
---@param ... any Not for more steps: those go in the list.
---@return moonpass.Pipeline
function steps.when(condition, list, ...)
  group_options(only_step(list, ...), {})
  if type(condition) == "string" then
    local node = function_group("when", list)
    node.condition = function(f)
      return (f.name or ""):find(condition)
    end
    return node
  end
  local node = group("when", list, 1)
  node.condition = expect.type("a condition", condition, "function")
  return node
end

---Runs each alternative on a clone, and keeps the one whose `cost` is least: for each function, or with
---`scope = "module"` for the whole. The cost is the number of instructions unless it is given.
---@param list { [integer]: moonpass.Step, cost?: (fun(unit: any): number), scope?: "function"|"module" }
---@return moonpass.Pipeline
function steps.try(list)
  local options = group_options(expect.type("try", list, "table"), { cost = "function", scope = "string" })
  expect.known("scope", options.scope or "function", { ["function"] = true, module = true })
  local node = group("try", list, 1)
  if #node == 0 then
    expect.fail "try needs at least one alternative"
  elseif node.needs_module and options.scope ~= "module" then
    expect.fail "an alternative has a module pass, so try needs scope = \"module\""
  end
  node.needs_module, node.cost = options.scope == "module", options.cost
  return node
end

return steps
