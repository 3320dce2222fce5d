-- Asks the interpreter whether a pass has kept a function's meaning.
local core = require "moonpass.core"

---One pass under test.
---@class moonpass.check.Trial
---@field name string
---@field apply fun(target: moonpass.Module|moonpass.Function, max_rewrites?: integer): boolean
---@field options moonpass.CheckOptions
---@field is_module_pass boolean
---@field enters_callees boolean? The pass may have relied on their bodies.

local oracle = {}

local WORK, MIN_RUNS, MAX_RUNS = 12000, 24, 600
local LONG_RUNS, LONG_STEPS = 2, 3000000

local function attributes_of(f)
  local lists = { table.concat(f:attributes(), " ") }
  for position = 1, #f.args do
    lists[#lists + 1] = table.concat(f:attributes(position), " ")
  end
  return table.concat(lists, ",")
end

local function defined_callees(f)
  local names = {}
  for inst in f:instructions() do
    local callee = inst.is_call and inst.callee
    if callee and callee.kind == "function" and not callee.is_declaration then
      names[#names + 1] = callee.ref .. " " .. attributes_of(callee)
    end
  end
  table.sort(names)
  return table.concat(names, " ")
end

-- Whether callees must really run. Otherwise each call is only observed, which is faster and blames the right function.
local function enters_callees(trial, before, after)
  return trial.enters_callees or trial.name == "inline" or defined_callees(before) ~= defined_callees(after)
end

---Compares two versions of a function.
---@param trial moonpass.check.Trial
---@param before moonpass.Function
---@param after moonpass.Function
---@param seed? integer In place of the trial's.
---@return moonpass.Comparison
function oracle.compare(trial, before, after, seed)
  local options = {
    runs = trial.options.runs or math.max(MIN_RUNS, math.min(MAX_RUNS, WORK // before.size)),
    seed = seed or trial.options.seed, enter_callees = enters_callees(trial, before, after),
  }
  local comparison = core.compare(before, after, options)
  -- A script may have read a callee's body, and so know better than its made-up answers. A rule cannot.
  if comparison.mismatch and not options.enter_callees and trial.name ~= "instcombine"
    and defined_callees(before) ~= "" then
    options.enter_callees = true
    local entered = core.compare(before, after, options)
    return (entered.mismatch or entered.compared > 0) and entered or comparison
  end
  if comparison.compared > 0 or comparison.mismatch or not (comparison.obstacle or ""):find "steps$" then
    return comparison
  end
  options.runs, options.max_steps = LONG_RUNS, LONG_STEPS
  return core.compare(before, after, options)
end

---Runs the pass again on a copy of a function's module, and compares. A pass that fails on it shows nothing.
---@param trial moonpass.check.Trial
---@param before moonpass.Function
---@return moonpass.Mismatch?
---@return moonpass.Function? after
function oracle.replay(trial, before)
  local after = before.module:clone():get(before.ref)
  local ran, comparison = pcall(function()
    trial.apply(after)
    return oracle.compare(trial, before, after)
  end)
  return ran and comparison.mismatch or nil, after
end

return oracle
