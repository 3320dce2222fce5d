-- Explains a mismatch: finds the rule firing or transform that caused it, and writes a reduced case to a file.
local core = require "moonpass.core"
local diff = require "moonpass.diff"
local oracle = require "moonpass.check.oracle"
local reduce = require "moonpass.check.reduce"
local Set = require "moonpass.rules.set"

local diagnosis = {}

local MAX_REWRITES = 1 << 24
local OTHER_SEEDS = 24

local function position_of(value)
  local position = 0
  for inst in value.func:instructions() do
    position = position + 1
    if inst == value then return position end
  end
end

local function instruction_at(f, position)
  for inst in f:instructions() do
    position = position - 1
    if position == 0 then return inst end
  end
end

local function counterpart(copy, value)
  return value.kind == "instruction" and instruction_at(copy, position_of(value))
    or value.kind == "argument" and copy.args[value.index] or copy.module:constant(tostring(value.type), value.ref)
end

-- Replays the pass. Gives the number of firings and, for one of them, the function just before and just after it.
local function watch(trial, f, wanted)
  local count, caught = 0, nil
  local previous = Set.on_firing(function(firing)
    count = count + (firing.inst.func.ref == f.ref and 1 or 0)
    if count == wanted and not caught then
      local function copy() return firing.inst.module:clone():get(f.ref) end
      caught = { firing = firing, before = copy(), after = copy() }
      counterpart(caught.after, firing.inst):replace_with(counterpart(caught.after, firing.replacement))
      -- The replacement is in place already, and might trap.
      caught.before:remove_dead_code()
    end
  end)
  pcall(trial.apply, f.module:clone():get(f.ref))
  Set.on_firing(previous)
  return count, caught
end

local function is_wrong(trial, f, state)
  return state.module:verify() and oracle.compare(trial, f, state).mismatch
end

-- The least number in 1..high that is accepted, if all that follow it are too.
local function bisect(high, accepts)
  local low, least = 1, nil
  while low <= high do
    local middle = (low + high) // 2
    if accepts(middle) then
      least, high = middle, middle - 1
    else
      low = middle + 1
    end
  end
  return least
end

-- These name the step that first makes the function wrong, and show what it did.
local function guilty_firing(trial, f)
  local function firing_number(number) return select(2, watch(trial, f, number)) end
  local number = bisect(watch(trial, f), function(middle)
    local caught = firing_number(middle)
    return caught and is_wrong(trial, f, caught.after)
  end)
  local caught = number and firing_number(number)
  if not caught or is_wrong(trial, f, caught.before) then return end
  local firing = caught.firing
  return ("the rule %s (%s:%d)"):format(firing.rule, firing.file, firing.line),
    ("- %s\n+ %s"):format(firing.before, firing.after)
end

local function guilty_transform(trial, f)
  local function state_after(count)
    local state = f.module:clone():get(f.ref)
    pcall(trial.apply, state, count)
    return state
  end
  local function is_wrong_after(count) return is_wrong(trial, f, state_after(count)) end
  -- A pass that takes no limit is wrong under any.
  if is_wrong_after(0) then return end
  local high = 1
  while high < MAX_REWRITES and not is_wrong_after(high) do
    high = high * 2
  end
  local count = bisect(high, is_wrong_after)
  if not count then return end
  local changes = {}
  local hunks = diff.unified(tostring(state_after(count - 1)), tostring(state_after(count)))
  for sign, line in hunks:gmatch "\n([-+]) *([^\n]*)" do
    changes[#changes + 1] = sign .. " " .. line
  end
  return ("a built-in transform (rewrite number %d)"):format(count), table.concat(changes, "\n")
end

-- Small numbers are easier to follow than the random bits that tend to come first.
local function plainest(trial, before, after, mismatch)
  for seed = 1, mismatch.arguments:find "%d%d%d" and OTHER_SEEDS or 0 do
    local other = oracle.compare(trial, before, after, seed).mismatch
    if not other then break end -- Mismatches are rare, so each further search would be a long one.
    if #other.arguments < #mismatch.arguments then mismatch = other end
  end
  return mismatch
end

local function indented(text, margin)
  return margin .. text:gsub("\n+$", ""):gsub("\n", "\n" .. margin)
end

local function describe(mismatch)
  return ("arguments: %s\nbefore: %s\nafter:  %s"):format(mismatch.arguments == "" and "none" or mismatch.arguments,
    mismatch.before, mismatch.after)
end

local function write_case(path, heading, mismatch, before, after)
  local comment = ("%s\n%s\nThe pass turns the function below into:\n%s"):format(heading, describe(mismatch), after)
  local is_saved, problem = pcall(core.write_file, path, indented(comment, "; ") .. "\n\n" .. tostring(before.module))
  return is_saved and ("a case of %d instructions is in %s"):format(before.size, path) or problem
end

---The message for a mismatch.
---@param trial moonpass.check.Trial
---@param before moonpass.Function
---@param after moonpass.Function
---@param mismatch moonpass.Mismatch
---@return string
function diagnosis.explain(trial, before, after, mismatch)
  local heading = ("the pass %s changed what %s does"):format(trial.name, before.ref)
  mismatch = plainest(trial, before, after, mismatch)
  local lines, small_mismatch = { describe(mismatch) }, mismatch
  if oracle.replay(trial, before) then
    local culprit, change = guilty_firing(trial, before)
    if not culprit then culprit, change = guilty_transform(trial, before) end
    if culprit then
      heading = ("%s, by %s"):format(heading, culprit)
      table.insert(lines, 1, change)
    end
    before = reduce(trial, before)
    local again, small_after = oracle.replay(trial, before)
    after = small_after or after
    small_mismatch = again and plainest(trial, before, after, again) or mismatch
  end
  if trial.options.reduced ~= false then
    lines[#lines + 1] = write_case(trial.options.reduced or "moonpass-reduced.ll", heading, small_mismatch, before,
      after)
  end
  return ("%s: error: %s\n%s"):format(before.module.name, heading, indented(table.concat(lines, "\n"), "  "))
end

return diagnosis
