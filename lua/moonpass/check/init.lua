-- The run option `check`: interprets each function that a pass changed, before and after, and raises if they differ.
local c_locale = require "moonpass.c_locale"
local core = require "moonpass.core"
local expect = require "moonpass.expect"
local oracle = require "moonpass.check.oracle"

---What the option `check` may hold in place of `true`.
---@class moonpass.CheckOptions
---@field runs? integer Sets of inputs for each function; by default 24 to 600, more for a smaller function.
---@field seed? integer Chooses them; 0.
---@field reduced? string|false Where to write the reduced case, or false for nowhere; "moonpass-reduced.ll".

---What was checked. It prints as a summary.
---@class moonpass.CheckSummary
---@field checked integer Changes to a function that were compared on at least one input.
---@field unchecked integer The other changes.
---@field reasons table<string, integer> Why those could not be compared.
---@field runs integer The inputs that were compared.
local Summary = {}

function Summary:__tostring()
  local reasons, lines = {}, {}
  for reason in pairs(self.reasons) do
    reasons[#reasons + 1] = reason
  end
  table.sort(reasons, function(a, b)
    return self.reasons[a] > self.reasons[b] or self.reasons[a] == self.reasons[b] and c_locale.before(a, b)
  end)
  lines[1] = ("check: %d changed functions checked on %d inputs, %d not checked"):format(self.checked, self.runs,
    self.unchecked)
  for _, reason in ipairs(reasons) do
    lines[#lines + 1] = ("%8d: %s"):format(self.reasons[reason], reason)
  end
  return table.concat(lines, "\n")
end

---@class moonpass.Checker
---@field private options moonpass.CheckOptions
---@field private totals moonpass.CheckSummary
---@field private base moonpass.Module? A copy of the module from before this pass, or from before an earlier one.
---@field private is_large boolean?
local Checker = {}
Checker.__index = Checker

local check = {}

local MAX_FUNCTIONS_TO_COPY = 40

---A checker for one run of a pipeline.
---@param options true|moonpass.CheckOptions
---@return moonpass.Checker
function check.new(options)
  return setmetatable({
    options = expect.options(options ~= true and options or nil,
      { runs = "integer", seed = "integer", reduced = "any" }),
    totals = setmetatable({ checked = 0, unchecked = 0, runs = 0, reasons = {} }, Summary),
  }, Checker)
end

local function texts_of(functions)
  local texts = {}
  for _, f in ipairs(functions) do
    texts[f] = not f.is_erased and not f.is_declaration and tostring(f) or nil
  end
  return texts
end

---@private
function Checker:count(comparison)
  local totals = self.totals
  totals.runs = totals.runs + comparison.compared
  if comparison.compared > 0 then
    totals.checked = totals.checked + 1
  else
    local reason = comparison.obstacle or "no input was tried"
    totals.unchecked, totals.reasons[reason] = totals.unchecked + 1, (totals.reasons[reason] or 0) + 1
  end
end

---@private
function Checker:compare(trial, f)
  local before = self.base:get(f.ref)
  if not before or before.kind ~= "function" or before.is_declaration
    or tostring(before.signature) ~= tostring(f.signature) then
    return self:count { compared = 0, obstacle = "it is new, or has another type" }
  elseif trial.is_module_pass and (f.linkage == "internal" or f.linkage == "private") and f:users()() then
    return self:count { compared = 0, obstacle = "a module pass may fit a local function to its callers" }
  end
  local comparison = oracle.compare(trial, before, f)
  if comparison.mismatch then
    error(require "moonpass.check.diagnosis".explain(trial, before, f, comparison.mismatch), 0)
  end
  self:count(comparison)
end

---Runs one pass and checks what it changed.
---@param name string
---@param m moonpass.Module
---@param apply fun(target: any, max_rewrites?: integer): boolean Runs the pass on `m`, or replays it on a copy.
---@param units any[] The functions that it will see, or the module.
function Checker:around(name, m, apply, units)
  local is_module_pass = units[1] == m
  local functions = (is_module_pass or #units > 1) and core.call_order(m) or units
  -- A large module is not copied for each single function: what refines a function refines its earlier versions too.
  local is_stale = self.base and self.is_large and #units == 1 and not is_module_pass
  if not is_stale then
    self.base, self.is_large = m:clone(), #core.call_order(m) > MAX_FUNCTIONS_TO_COPY
  end
  local texts = texts_of(functions)
  apply(m)
  local trial = {
    name = name, apply = apply, options = self.options, is_module_pass = is_module_pass,
    enters_callees = is_stale or is_module_pass,
  }
  for _, f in ipairs(functions) do
    if texts[f] and not f.is_erased and not f.is_declaration and tostring(f) ~= texts[f] then self:compare(trial, f) end
  end
  -- A module pass may fit a function to its callers, which is no refinement of the function alone.
  if is_module_pass then self.base = nil end
end

---The totals so far.
---@return moonpass.CheckSummary
function Checker:summary()
  return self.totals
end

return check
