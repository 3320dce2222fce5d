-- A report as a table for people and as JSON.
local c_locale = require "moonpass.c_locale"

local report_text = {}

local function counter_names(entry)
  local names = {}
  for name in pairs(entry.counters) do
    names[#names + 1] = name
  end
  table.sort(names, function(a, b) return c_locale.before(tostring(a), tostring(b)) end)
  return names
end

local function counters_text(entry)
  local parts = {}
  for _, name in ipairs(counter_names(entry)) do
    if entry.counters[name] ~= 0 then
      parts[#parts + 1] = ("%s=%s"):format(name, entry.counters[name])
    end
  end
  return table.concat(parts, " ")
end

---@param report moonpass.Report
---@param shows_time boolean
---@param shows_counters boolean
---@return string
function report_text.table(report, shows_time, shows_counters)
  local width, lines = #"total", {}
  for _, entry in ipairs(report.passes) do
    width = math.max(width, #entry.name)
  end
  local function add(name, time, runs, changes, counters)
    local line = ("%s%s%s %8s %8s  %s"):format(name, (" "):rep(width - #name),
      shows_time and (" %10s"):format(time) or "", runs, changes, shows_counters and counters or "")
    lines[#lines + 1] = line:gsub(" +$", "")
  end
  add("pass", "ms", "runs", "changed", "counters")
  for _, entry in ipairs(report.passes) do
    add(entry.name, c_locale.number("%.3f", entry.seconds * 1e3), entry.runs, entry.changes, counters_text(entry))
  end
  if shows_time then
    add("total", c_locale.number("%.3f", report.seconds * 1e3), "", "", "")
  end
  return table.concat(lines, "\n")
end

local function json_string(value)
  local text = tostring(value)
  local unsafe = utf8.len(text) and '[\0-\31"\\]' or '[\0-\31"\\\127-\255]'
  return '"' .. text:gsub(unsafe, function(byte) return ("\\u%04x"):format(byte:byte()) end) .. '"'
end

local function json_number(value)
  if math.type(value) ~= "float" then
    return math.type(value) and tostring(value) or json_string(value)
  end
  return value - value == 0 and c_locale.number("%.9g", value) or "null"
end

---@param report moonpass.Report
---@return string
function report_text.json(report)
  local entries = {}
  for index, entry in ipairs(report.passes) do
    local counters = {}
    for at, name in ipairs(counter_names(entry)) do
      counters[at] = json_string(name) .. ": " .. json_number(entry.counters[name])
    end
    entries[index] = ('\n  {"name": %s, "seconds": %s, "runs": %d, "changes": %d, "counters": {%s}}'):format(
      json_string(entry.name), json_number(entry.seconds), entry.runs, entry.changes, table.concat(counters, ", "))
  end
  return ('{"changed": %s, "seconds": %s, "passes": [%s\n]}'):format(report.changed, json_number(report.seconds),
    table.concat(entries, ","))
end

return report_text
