-- The standard rules: compiled when moonpass is built, and parsed again only to be proved or explained.
local core = require "moonpass.core"

local standard = {}

local folder = debug.getinfo(1, "S").source:match "^@(.*)%.lua$"

---The files, in the order in which their rules are tried.
standard.topics = {
  "undefined", "add", "multiply", "divide", "bitwise", "shift", "cast", "compare", "compare_constant", "extremes",
  "select", "conditions", "intrinsics", "float", "reassociate",
}

---The compiled rules of one topic.
---@param topic string
---@return moonpass.rules.Entry[]
function standard.load(topic)
  local loader = require "moonpass.rules.loader"
  local function source(name)
    return loader.source(("%s/%s.rules"):format(folder, name), "standard/" .. name .. ".rules")
  end
  return loader.entries(source(topic), function() end, source "shared")
end

---The layout of an entry in the compiled directory: its name, topic, line and the length of its code.
standard.directory_format = "<s1BI2I4"

-- An entry's checked rule is loaded, with the rest of its file, on first use.
local function lazy_topic(topic)
  local rules
  return {
    __index = function(entry, key)
      if key ~= "rule" then return nil end
      if not rules then
        rules = {}
        for _, loaded in ipairs(standard.load(topic)) do rules[loaded.name] = loaded.rule end
      end
      return rules[entry.name]
    end,
  }
end

---The compiled rules, as a pass takes them.
---@return moonpass.rules.Program
function standard.program()
  return core.restore_rules(folder .. ".image")
end

---The entries of the compiled rules.
---@param code string Their bytecode.
---@return moonpass.rules.Entry[]
function standard.entries(code)
  local file <close> = assert(io.open(folder .. ".directory", "rb"))
  local directory, entries, topics, position, start = assert(file:read "a"), {}, {}, 1, 1
  for index, topic in ipairs(standard.topics) do topics[index] = lazy_topic(topic) end
  while position <= #directory do
    local name, topic, line, length
    name, topic, line, length, position = standard.directory_format:unpack(directory, position)
    entries[#entries + 1] = setmetatable({
      name = name, file = "standard/" .. standard.topics[topic] .. ".rules", line = line, fired = 0,
      code = code:sub(start, start + length - 1),
    }, topics[topic])
    start = start + length
  end
  return entries
end

return standard
