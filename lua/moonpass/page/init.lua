-- One self-contained HTML page that shows each function after each pass that changed it.
local core = require "moonpass.core"
local mp = require "moonpass"
local stable_text = require "moonpass.stable_text"

---What a run has done so far.
---@class moonpass.Page
---@field private histories { name: string, [integer]: { pass: string, text: string, rules: string[] } }[]
---@field private observer? function Who watched rules fire before.
local Page = {}
Page.__index = Page

---What `require "moonpass.page"` gives.
---@class moonpass.page
local page = {}

local function functions_of(unit)
  if unit.kind ~= "module" then
    return { unit }
  end
  local functions = {}
  for f in unit:functions() do
    functions[#functions + 1] = f
  end
  return functions
end

---Makes a run's options record what each pass does.
---@param options moonpass.RunOptions Its `before` and `after` are extended.
---@return moonpass.Page
function page.record(options)
  local histories, history_of, print_function = {}, {}, stable_text.printer()
  local before, after, fired = options.before, options.after, {}
  local observer
  observer = mp.rules.on_firing(function(firing)
    fired[#fired + 1] = firing.rule
    if observer then observer(firing) end
  end)

  local function note(f, pass)
    if not history_of[f] then
      history_of[f] = { name = f.ref }
      table.insert(histories, history_of[f])
    end
    local history, text = history_of[f], print_function(f)
    if #history == 0 or history[#history].text ~= text then
      history[#history + 1] = { pass = pass, text = text, rules = fired }
    end
  end

  function options.before(pass, unit)
    fired = {}
    for _, f in ipairs(functions_of(unit)) do
      if not history_of[f] then note(f, "input") end
    end
    if before then before(pass, unit) end
    fired = {}
  end

  function options.after(pass, unit, changed)
    for _, f in ipairs(changed and functions_of(unit) or {}) do
      note(f, pass)
    end
    if after then after(pass, unit, changed) end
  end

  return setmetatable({ histories = histories, observer = observer }, Page)
end

-- With "<" escaped, no text can end the script that holds it.
local function literal(text)
  return '"' .. text:gsub('[%c"\\<\127-\255]', function(byte) return ("\\u%04x"):format(byte:byte()) end) .. '"'
end

local function list(items, convert)
  local converted = {}
  for index, item in ipairs(items) do
    converted[index] = convert(item)
  end
  return "[" .. table.concat(converted, ",") .. "]"
end

local function stage_json(stage)
  local rules = list(stage.rules, literal)
  return ('{"pass":%s,"text":%s,"rules":%s}'):format(literal(stage.pass), literal(stage.text), rules)
end

---Ends the recording, and gives the page's text.
---@return string
function Page:html()
  mp.rules.on_firing(self.observer)
  local data = list(self.histories, function(history)
    return ('{"name":%s,"stages":%s}\n'):format(literal(history.name), list(history, stage_json))
  end)
  local template <close> = assert(io.open(debug.getinfo(1, "S").source:match "^@(.*)init%.lua$" .. "template.html"))
  return (template:read "a":gsub("FUNCTIONS", function() return data end, 1))
end

---Ends the recording, and writes the page.
---@param path string
function Page:write(path)
  core.write_file(path, self:html())
end

return page
