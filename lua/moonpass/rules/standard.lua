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
  local loader, Source = require "moonpass.rules.loader", require "moonpass.rules.source"
  local function source(name)
    return Source.read(("%s/%s.rules"):format(folder, name), "standard/" .. name .. ".rules")
  end
  return loader.entries(source(topic), function() end, source "shared")
end

local DIGEST_LENGTH = 32

---What tells this build's rule compiler from any other. It opens the compiled directory.
---@return string
function standard.compiler_digest()
  local file <close> = assert(io.open(folder .. ".directory", "rb"))
  return assert(file:read(DIGEST_LENGTH))
end

---The layout of an entry in the compiled directory: its name, topic, line and the length of its code.
standard.directory_format = "<s1BI2I4"

---A metatable for compiled entries, which loads their checked rules on first use.
---@param load fun(): moonpass.rules.Entry[] Compiles their file.
---@return table
function standard.with_rules_from(load)
  local rules
  return {
    __index = function(entry, key)
      if key ~= "rule" then return nil end
      if not rules then
        rules = {}
        for _, loaded in ipairs(load()) do rules[loaded.name] = loaded.rule end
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
  local directory, entries, topics, position, start = assert(file:read "a"), {}, {}, DIGEST_LENGTH + 1, 1
  for index, topic in ipairs(standard.topics) do
    topics[index] = standard.with_rules_from(function() return standard.load(topic) end)
  end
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
