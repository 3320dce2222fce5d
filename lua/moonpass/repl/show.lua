-- How the prompt prints values and diffs.
local core = require "moonpass.core"

local show = {}

local MOST_ITEMS, DEEPEST = 100, 2

local function colored(kind, text)
  local is_wanted = core.is_terminal(io.stdout) and (os.getenv "NO_COLOR" or "") == ""
  return is_wanted and require "moonpass.repl.colors"[kind](text) or text
end

local describe

local function describe_table(value, depth)
  local keys, items = {}, {}
  for key in pairs(value) do
    keys[#keys + 1] = not (math.type(key) == "integer" and key >= 1 and key <= #value) and key or nil
  end
  table.sort(keys, function(a, b) return tostring(a) < tostring(b) end)
  for index = 1, math.min(#value + #keys, MOST_ITEMS) do
    local key = keys[index - #value]
    local label = not key and "" or type(key) == "string" and key .. " = " or "[" .. describe(key, DEEPEST) .. "] = "
    items[index] = label .. describe(value[key or index], depth + 1)
  end
  items[#items + 1] = #value + #keys > MOST_ITEMS and "..." or nil
  local line = #items == 0 and "{}" or "{ " .. table.concat(items, ", ") .. " }"
  return (depth > 0 or #line <= 100) and line or "{\n  " .. table.concat(items, ",\n  ") .. "\n}"
end

function describe(value, depth)
  local metatable = getmetatable(value)
  if type(value) == "table" and not (type(metatable) == "table" and metatable.__tostring) then
    return depth < DEEPEST and describe_table(value, depth) or "{...}"
  elseif type(value) == "string" then
    return depth > 0 and ("%q"):format(value) or value
  end
  local text = tostring(value):gsub("\n+$", "")
  if type(value) ~= "userdata" then return text end
  return colored("ir", depth > 0 and text:find "\n" and select(2, pcall(function() return value.ref end)) or text)
end

---Prints values: IR as IR, and tables with their contents.
---@param ... any
function show.values(...)
  local texts = table.pack(...)
  for index = 1, texts.n do
    texts[index] = describe(texts[index], 0)
  end
  if texts.n > 0 then print(table.concat(texts, "\t")) end
end

---Prints lines that start with "+" or "-".
---@param text string
function show.diff(text)
  print(colored("diff", (text:gsub("\n$", ""))))
end

return show
