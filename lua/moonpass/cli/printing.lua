-- What the command prints about passes: their list, and the IR as they change it.
local diff = require "moonpass.diff"
local stable_text = require "moonpass.stable_text"
local passes = require "moonpass.passes"

local printing = {}

local function options_text(definition)
  local words = { table.unpack(definition.optional or {}) }
  for name, default in pairs(definition.defaults or {}) do
    local is_shown = type(default) ~= "table" and type(default) ~= "function" and not name:find "^should_"
    words[#words + 1] = is_shown and name .. "=" .. tostring(default) or name
  end
  table.sort(words)
  return table.concat(words, " ")
end

---Prints each named pass with its description and its options.
function printing.list_passes()
  for _, name in ipairs(passes.names()) do
    local definition = passes.definition(name)
    print((("%-20s %s"):format(name, definition.description or ""):gsub(" +$", "")))
    local options = options_text(definition)
    if options ~= "" then
      print(("%-20s   options: %s"):format("", options))
    end
  end
end

local function heading(pass, unit)
  return ("; *** %s on %s ***\n"):format(pass, unit.kind == "module" and "the module" or unit.ref)
end

---The `before` and `after` of a run that prints to standard error.
---@param names string[] The passes after which to print the IR; "all" is every one.
---@param prints_changes? boolean
---@return function? before
---@return function after
function printing.callbacks(names, prints_changes)
  local chosen, earlier = {}, ""
  for name in table.concat(names, ","):gmatch "[^,]+" do
    if name ~= "all" and passes.definition(name).pipeline then
      error(("--print-after: %s is a preset; name one of its passes"):format(name), 0)
    end
    chosen[name:gsub("_", "-")] = true
  end
  local print_function = stable_text.printer()
  local function text_of(unit)
    return unit.kind == "function" and print_function(unit) or tostring(unit)
  end
  local function before(_, unit)
    earlier = text_of(unit)
  end
  local function after(pass, unit)
    local changes = prints_changes and diff.unified(earlier, text_of(unit)) or ""
    if changes ~= "" then
      io.stderr:write(heading(pass, unit), changes)
    end
    if chosen.all or chosen[pass] then
      io.stderr:write(heading(pass, unit), tostring(unit), "\n")
    end
  end
  return prints_changes and before or nil, after
end

return printing
