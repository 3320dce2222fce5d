-- Runs a pipeline. Each step becomes an action, which takes a list of units and returns those that it changed. The
-- units are functions, or for a step with a module pass in it, the module alone. Neighbouring C passes become one plan,
-- which the core runs by itself and on all threads.
local core = require "moonpass.core"
local expect = require "moonpass.expect"
local notice = require "moonpass.notice"
local passes = require "moonpass.passes"
local Report = require "moonpass.report"

---@alias moonpass.Action fun(units: any[]): any[]

---One run of a pipeline on one module.
---@class moonpass.Run
---@field module moonpass.Module
---@field options moonpass.RunOptions|{ max_rewrites?: integer } The checker sets that limit when it bisects.
---@field report moonpass.Report
---@field plans { plan: any, steps: table }[]
---@field only? moonpass.Function The one function that it is for.
---@field left_out table<string, true> The module passes, if it is for one function.
---@field checker? any
---@field skipped_optnone? boolean
---@field unsettled? boolean A fixpoint without a limit of its own was stopped.
local Run = {}
Run.__index = Run

local driver = {}

local DEFAULT_LIMIT = 32
local MAX_JOBS = 64

local run_options = {
  jobs = "integer", verify_each = "boolean", rules = "table", before = "function", after = "function",
  check = "any",
}

local function filter(list, accepts)
  local kept = {}
  for _, item in ipairs(list) do
    kept[#kept + 1] = accepts(item) and item or nil
  end
  return kept
end

local function add_all(set, list)
  for _, item in ipairs(list) do
    set[item] = true
  end
  return set
end

local function members(list, set)
  return filter(list, function(item) return set[item] end)
end

-- An earlier pass may have erased a function, or its body.
local function exists(unit)
  return getmetatable(unit) == "module" or not unit.is_erased and not unit.is_declaration
end

---The module's definitions, or the one that the run is for.
---@return moonpass.Function[]
function Run:functions()
  local list = { self.only }
  if not self.only then
    for f in self.module:functions() do
      list[#list + 1] = f
    end
  end
  return list
end

local joins_plans = { sequence = true, fixpoint = true, if_changed = true }

-- Inside bottom_up the order is already right for a pass that reads its callees.
local function is_native(step, is_in_order)
  if step.kind == "native" then
    return step.scope == "function" or step.scope == "bottom_up" and is_in_order
  end
  return joins_plans[step.kind] and #filter(step, function(child) return is_native(child, is_in_order) end) == #step
end

function Run:describe(step)
  if step.kind ~= "native" then
    local description = { kind = step.kind, limit = step.limit or DEFAULT_LIMIT, step = step }
    for _, child in ipairs(step) do
      local part = self:describe(child)
      local is_inlined = step.kind == "sequence" and child.kind == "sequence"
      table.move(is_inlined and part or { part }, 1, is_inlined and #part or 1, #description + 1, description)
    end
    return description
  end
  local prepare = step.definition.prepare
  local options, modules = {}, {}
  for name, value in pairs(step.options) do
    options[name] = value
  end
  options = prepare and prepare(options, self.options) or options
  for name, value in pairs(options) do
    modules[name] = passes.module_of(value)
  end
  return {
    native = step.definition.native, options = options, modules = modules,
    is_bottom_up = step.scope == "bottom_up", entry = self.report:entry(step.name),
  }
end

---An action for a list of steps that the core can run by itself.
---@param list moonpass.Pipeline[]
---@return moonpass.Action
function Run:plan(list)
  local steps = self:describe(table.move(list, 1, #list, 1, { kind = "sequence" }))
  local settings = { verify_each = self.options.verify_each, path = package.path, cpath = package.cpath }
  local plan, jobs = core.plan(self.module, steps, settings), math.min(self.options.jobs or 0, MAX_JOBS)
  self.plans[#self.plans + 1] = { plan = plan, steps = steps }
  return function(units)
    local changed = plan:run(units, jobs)
    return changed == true and units or changed or {}
  end
end

function Run:applies(step, unit)
  if not exists(unit) then
    return false
  end
  local is_skipped = not step.ignores_optnone and unit.kind == "function" and unit:has_attribute "optnone"
  self.skipped_optnone = self.skipped_optnone or is_skipped
  return not is_skipped
end

function Run:script(step)
  local entry, run, module = self.report:entry(step.name), step.definition.run, self.module
  local function verify(unit, is_for_bodies)
    local problem = core.problem_in_edits(unit, is_for_bodies)
    if problem then
      error(("the pass %s left invalid IR in %s"):format(step.name, problem), 0)
    end
  end
  local function changes(unit)
    if not self:applies(step, unit) then
      return false
    end
    local start, edits = core.nanoseconds(), core.edit_count(module)
    local changed = run(unit, step.options, entry.counters)
    if changed == nil then
      changed = core.edit_count(module) ~= edits
    end
    Report.add(entry, { nanoseconds = core.nanoseconds() - start, runs = 1, changes = changed and 1 or 0 })
    verify(not self.options.verify_each and exists(unit) and unit or module, unit ~= module)
    return changed
  end
  return function(units)
    local changed = filter(units, changes)
    if self.options.verify_each then
      verify(module) -- This walks all the globals, so it is not done for each function.
    end
    return changed
  end
end

-- Puts the callbacks around a pass.
function Run:observed(step, action)
  local before, after = self.options.before, self.options.after
  local function changes(unit)
    if not self:applies(step, unit) then
      return false
    end
    if before then
      before(step.name, unit)
    end
    local changed = #action { unit } > 0
    if after and exists(unit) then
      after(step.name, unit, changed)
    end
    return changed
  end
  return (before or after) and function(units) return filter(units, changes) end or action
end

---The core's plan for a step, which counts nothing in this run's report. Nil if the core cannot run the step by itself.
---@param step moonpass.Pipeline
---@param is_in_order? boolean
---@return moonpass.core.Plan?
function Run:trial_plan(step, is_in_order)
  if is_native(step, is_in_order) then
    local trial = driver.start(self.module, { rules = self.options.rules })
    trial:plan { step }
    return trial.plans[1].plan
  end
end

---A run on a clone of the module, and the clone's units that correspond to the given ones.
---@param clone moonpass.Module
---@param units any[]
---@return moonpass.Run
---@return any[]
function Run:rehearsal(clone, units)
  local run, copies = driver.start(clone, { jobs = self.options.jobs, rules = self.options.rules }), {}
  run.only = self.only and clone:get(self.only.ref)
  for _, unit in ipairs(units) do
    copies[#copies + 1] = unit == self.module and clone or exists(unit) and clone:get(unit.ref) or nil
  end
  return run, copies
end

-- Lets the checker run a pass, and replay it on a clone or on one function of a clone.
function Run:checked(step, action)
  return self.checker and function(units)
    local changed = {}
    self.checker:around(step.name, self.module, function(target, max_rewrites)
      if target == self.module then
        changed = action(units)
        return #changed > 0
      end
      local is_function = target.kind == "function"
      local run, copies = self:rehearsal(is_function and target.module or target, units)
      run.options.max_rewrites = max_rewrites
      return #run:action(step, true)(is_function and step.scope ~= "module" and { target } or copies) > 0
    end, units)
    return changed
  end or action
end

function Run:callees_first(action)
  return function(functions)
    local wanted, changed = add_all({}, functions), {}
    for _, f in ipairs(#functions > 1 and core.call_order(self.module) or functions) do
      changed[f] = wanted[f] and #action { f } > 0
    end
    return members(functions, changed)
  end
end

-- Makes an action on functions into one on the module.
function Run:over_functions(action)
  return function(units)
    return #units > 0 and #action(self:functions()) > 0 and units or {}
  end
end

---Whether the core can run a step by itself.
---@param step moonpass.Pipeline
---@param options moonpass.RunOptions
---@param is_in_order? boolean
---@return boolean?
function driver.can_plan(step, options, is_in_order)
  return not (options.before or options.after or options.check) and is_native(step, is_in_order)
end

local function flatten(step, list)
  for _, child in ipairs(step) do
    if child.kind == "sequence" then
      flatten(child, list)
    else
      list[#list + 1] = child
    end
  end
  return list
end

-- The action of all a step's children in order, on that step's units.
function Run:sequence(step, is_in_order)
  local children, actions, first = flatten(step, {}), {}, 1
  while children[first] do
    local last = first - 1
    while children[last + 1] and driver.can_plan(children[last + 1], self.options, is_in_order) do
      last = last + 1
    end
    local action = last >= first and self:plan(table.move(children, first, last, 1, {}))
      or self:action(children[first], is_in_order)
    actions[#actions + 1] = step.needs_module and not children[first].needs_module and self:over_functions(action)
      or action
    first = math.max(last, first) + 1
  end
  return #actions == 1 and actions[1] or function(units)
    local changed = {}
    for _, action in ipairs(actions) do
      add_all(changed, action(units))
    end
    return members(units, changed)
  end
end

local makers = { sequence = Run.sequence }

function makers.native(run, step, is_in_order)
  local action = run:checked(step, run:observed(step, step.kind == "lua" and run:script(step) or run:plan { step }))
  return step.scope == "bottom_up" and not is_in_order and run:callees_first(action) or action
end

makers.lua = makers.native

function makers.bottom_up(run, step)
  return run:callees_first(run:sequence(step, true))
end

function makers.fixpoint(run, step, is_in_order)
  local round = run:sequence(step, is_in_order)
  return function(units)
    local changed = round(units)
    local active = changed
    for _ = 2, step.limit or DEFAULT_LIMIT do
      if #active == 0 then
        break
      end
      active = round(active)
    end
    run.unsettled = run.unsettled or #active > 0 and not step.limit
    return changed
  end
end

function makers.if_changed(run, step, is_in_order)
  local first = run:sequence({ step[1], needs_module = step.needs_module }, is_in_order)
  local rest = run:sequence({ step[2], needs_module = step.needs_module }, is_in_order)
  return function(units)
    local changed = first(units)
    if #changed > 0 then
      rest(changed)
    end
    return changed
  end
end

function makers.when(run, step, is_in_order)
  local action = run:sequence(step, is_in_order)
  return function(units)
    local accepted = filter(units, function(unit) return exists(unit) and step.condition(unit) end)
    return #accepted > 0 and action(accepted) or accepted
  end
end

function makers.try(run, step, is_in_order)
  local action = require "moonpass.try".action(run, step, is_in_order)
  return function(units)
    return action(filter(units, exists))
  end
end

---@param step moonpass.Pipeline
---@param is_in_order? boolean Whether it will be given callees before their callers.
---@return moonpass.Action
function Run:action(step, is_in_order)
  if self.only and step.scope == "module" then
    self.left_out[step.name] = true
    return function() return {} end
  end
  return makers[step.kind](self, step, is_in_order)
end

function Run:collect(description, tally)
  if description.entry then
    Report.add(description.entry, tally)
  elseif tally.unsettled > 0 and not description.step.limit then
    self.unsettled = true
  end
  for index, child in ipairs(description) do
    self:collect(child, tally[index])
  end
end

local told_of_optnone = setmetatable({}, { __mode = "k" })

function Run:finish()
  for _, made in ipairs(self.plans) do
    local tally, skipped_optnone = made.plan:tallies()
    self:collect(made.steps, tally)
    self.skipped_optnone = self.skipped_optnone or skipped_optnone
  end
  if self.skipped_optnone and not told_of_optnone[self.module] then
    told_of_optnone[self.module] = true
    notice.give("functions marked optnone were left alone; to avoid the mark, give clang "
      .. "'-O1 -Xclang -disable-llvm-passes' or '-O0 -Xclang -disable-O0-optnone'")
  end
  if next(self.left_out) then
    local names = {}
    for name in pairs(self.left_out) do
      names[#names + 1] = name
    end
    table.sort(names)
    notice.give("a module pass does not run on a single function, so these were left out: "
      .. table.concat(names, ", "))
  end
  if self.unsettled then
    notice.give(("a fixpoint was stopped after %d rounds, with passes still reporting changes"):format(DEFAULT_LIMIT))
  end
end

---Checks the options of a run.
---@param options? table
---@param types table<string, string> Those that are allowed besides; the usual ones are added to it.
---@return table
function driver.checked_options(options, types)
  for name, kind in pairs(run_options) do
    types[name] = kind
  end
  options = expect.options(options, types)
  if options.jobs and options.jobs < 1 then
    expect.fail "jobs must be at least 1"
  end
  return options
end

---A run that has done nothing yet.
---@param module moonpass.Module
---@param options moonpass.RunOptions
---@return moonpass.Run
function driver.start(module, options)
  return setmetatable({ module = module, options = options, report = Report.new(), plans = {}, left_out = {} }, Run)
end

---Runs a pipeline on a module or a function.
---@param pipeline moonpass.Pipeline
---@param unit any
---@param options? moonpass.RunOptions
---@return moonpass.Report
function driver.run(pipeline, unit, options)
  local kind = type(unit) == "userdata" and expect.kind_of(unit)
  if kind ~= "module" and kind ~= "function" then
    expect.fail("a pipeline runs on a module or a function of one, not on %s", expect.kind_of(unit))
  elseif not exists(unit) then
    expect.fail("%s has no body", unit.ref)
  end
  local run = driver.start(kind == "module" and unit or unit.module, driver.checked_options(options, {}))
  local problem = core.problem_in_edits(unit)
  if problem then
    expect.fail("invalid IR in %s", problem)
  end
  run.checker = run.options.check and require "moonpass.check".new(run.options.check) or nil
  run.only = kind == "function" and unit or nil
  local start = core.nanoseconds()
  run.report.changed = #run:sequence { pipeline, needs_module = true } { run.module } > 0
  run.report.seconds = (core.nanoseconds() - start) / 1e9
  run.report.check = run.checker and run.checker:summary()
  run:finish()
  return run.report
end

return driver
