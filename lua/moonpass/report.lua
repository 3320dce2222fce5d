-- What a run did. Passes of one name share an entry.
local expect = require "moonpass.expect"

---What the passes of one name did.
---@class moonpass.ReportEntry
---@field name string As the command line spells it.
---@field seconds number Summed over all threads.
---@field runs integer How many times it was given a function, or the module.
---@field changes integer How many of those it changed.
---@field counters table<string, integer> The pass's own; one that was never counted is 0.

---What a run did. It prints as a table.
---@class moonpass.Report
---@field passes table<integer|string, moonpass.ReportEntry> A list in the pipeline's order, also indexed by name.
---@field changed boolean Whether any pass changed anything.
---@field check? moonpass.CheckSummary What was checked, if the run had the option `check`.
---@field seconds number From the start of the run to its end.
local Report = { __name = "report" }
Report.__index = Report

expect.only_members("report member", Report, { passes = true, changed = true, check = true, seconds = true })

local Counters = {
  __index = function()
    return 0
  end,
}

---Internal: an empty one.
---@return moonpass.Report
function Report.new()
  local by_name = {}
  local function find(_, name)
    if type(name) == "string" then
      local spelling = name:gsub("_", "-")
      expect.known("pass of this run", by_name[spelling] and spelling or name, by_name)
      return by_name[name] or by_name[spelling]
    end
  end
  local passes = setmetatable({}, { __index = find, by_name = by_name })
  return setmetatable({ passes = passes, changed = false, seconds = 0.0 }, Report)
end

---Internal: the entry of that name, which is added if need be.
---@param name string
---@return moonpass.ReportEntry
function Report:entry(name)
  local by_name = getmetatable(self.passes).by_name
  if not by_name[name] then
    by_name[name] = { name = name, seconds = 0.0, runs = 0, changes = 0, counters = setmetatable({}, Counters) }
    table.insert(self.passes, by_name[name])
  end
  return by_name[name]
end

---Internal: adds to an entry.
---@param entry moonpass.ReportEntry
---@param tally { nanoseconds: integer, runs: integer, changes: integer, counters?: table<string, integer> }
function Report.add(entry, tally)
  entry.seconds = entry.seconds + tally.nanoseconds / 1e9
  entry.runs = entry.runs + tally.runs
  entry.changes = entry.changes + tally.changes
  for name, count in pairs(tally.counters or {}) do
    entry.counters[name] = entry.counters[name] + count
  end
end

---A table of the passes, with their times and their counters unless those are turned off.
---@param options? { time?: boolean, counters?: boolean }
---@return string
function Report:format(options)
  options = expect.options(options, { time = "boolean", counters = "boolean" })
  return require "moonpass.report_text".table(self, options.time ~= false, options.counters ~= false)
end

---The report as a JSON object.
---@return string
function Report:json()
  return require "moonpass.report_text".json(self)
end

function Report:__tostring()
  return self:format()
end

return Report
