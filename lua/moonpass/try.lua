-- Choosing between pipelines by trying them. Each is tried on a copy, and the winner then runs on the module itself, so
-- the script's handles stay valid. A script's own pass or cost may reach the whole module, so that is what is copied
-- for them; C passes that are judged by size need only the function.
local expect = require "moonpass.expect"

local try = {}

local function action_of(run, step, index, is_in_order)
  return run:sequence({ step[index], needs_module = step.needs_module }, is_in_order)
end

-- The cost of each unit after one alternative.
local function costs_on_clone(run, step, index, units)
  local trial, copies = run:rehearsal(run.module:clone(), units)
  local costs = {}
  action_of(trial, step, index)(copies)
  for at, copy in ipairs(copies) do
    costs[at] = step.cost and expect.type("the result of cost", step.cost(copy), "number") or copy.size
  end
  return costs
end

-- The function that gives those costs. bottom_up asks about one function at a time.
local function judge_of(run, step, index, is_in_order)
  local plan = not step.cost and not step.needs_module and run:trial_plan(step[index], is_in_order)
  return function(units)
    local size = plan and #units == 1 and plan:size_after(units[1])
    return size and { size } or costs_on_clone(run, step, index, units)
  end
end

-- For each alternative, the units on which it is the first of the cheapest.
local function choose(judges, units)
  local least, winners, chosen = {}, {}, {}
  for index, judge in ipairs(judges) do
    chosen[index] = {}
    for at, cost in ipairs(#units > 0 and judge(units) or units) do
      if not least[at] or cost < least[at] then
        least[at], winners[at] = cost, index
      end
    end
  end
  for at, unit in ipairs(units) do
    table.insert(chosen[winners[at]], unit)
  end
  return chosen
end

---The action of a step that `mp.try` made.
---@param run moonpass.Run
---@param step moonpass.Pipeline
---@param is_in_order? boolean
---@return moonpass.Action
function try.action(run, step, is_in_order)
  local counters, actions, judges = run.report:entry "try".counters, {}, {}
  for index in ipairs(step) do
    actions[index] = action_of(run, step, index, is_in_order)
    judges[index] = judge_of(run, step, index, is_in_order)
  end
  return function(units)
    local changed = {}
    for index, chosen in ipairs(choose(judges, units)) do
      local counter = "chose_" .. index
      counters[counter] = counters[counter] + #chosen
      local more = #chosen > 0 and actions[index](chosen) or chosen
      table.move(more, 1, #more, #changed + 1, changed)
    end
    return changed
  end
end

return try
