-- Remembers proofs by the content of their case, the prover's own source and z3's version, so nothing goes stale.
-- Each is one line that is appended to a file, which several runs may do at once.
local core = require "moonpass.core"

---@class moonpass.prover.Cache
---@field package path string?
---@field package verdicts table<string, moonpass.prover.Verdict>
local Cache = {}
Cache.__index = Cache

local cache = {}

local LINE = "(%x+) (%a+) held ([%d,]*) open ([%d,]*) lanes ([%d,]*)%.\n"

local function digest(text)
  local a, b = #text, 0x243f6a8885a308d3
  text = text .. ("\0"):rep(16)
  for position = 1, #text - 7, 8 do
    a = (a ~ string.unpack("<i8", text, position)) * 0x9e3779b97f4a7c15
    b = (b ~ a ~ a >> 29) * 0xbf58476d1ce4e5b9
    a = a ~ a >> 32 ~ b >> 27
  end
  return ("%016x%016x"):format(a, b)
end

-- What does not change a case's meaning.
local IGNORED = { syntax = true, conditions = true, bindings = true, label = true, name = true, no_growth = true }

local function serialize(value, numbers, out)
  if type(value) ~= "table" then
    out[#out + 1] = math.type(value) == "float" and ("%a"):format(value) or tostring(value)
  elseif numbers[value] then
    out[#out + 1] = "#" .. numbers[value]
  else
    numbers[value] = #out
    local keys = {}
    for key in pairs(value) do
      keys[#keys + 1] = not IGNORED[key] and key or nil
    end
    table.sort(keys, function(a, b) return tostring(a) < tostring(b) end)
    out[#out + 1] = "{"
    for _, key in ipairs(keys) do
      out[#out + 1] = key
      serialize(value[key], numbers, out)
    end
    out[#out + 1] = "}"
  end
  return out
end

local function source_digest(z3_version)
  local folder = assert(package.searchpath("moonpass.rules.prover.cache", package.path)):match ".*/"
  local names, texts = core.list_folder(folder), { z3_version }
  table.sort(names)
  for _, name in ipairs { "../builtins.lua", "../operations.lua", table.unpack(names) } do
    local file <close> = io.open(folder .. name, "rb")
    texts[#texts + 1] = file and file:read "a"
  end
  return digest(table.concat(texts))
end

local function default_folder()
  local function setting(name) return os.getenv(name) ~= "" and os.getenv(name) or nil end
  local shared = setting "XDG_CACHE_HOME" or setting "HOME" and setting "HOME" .. "/.cache"
  return setting "MOONPASS_CACHE" or shared and shared .. "/moonpass"
end

local function set_text(set)
  local list = {}
  for member in pairs(set) do
    list[#list + 1] = member
  end
  table.sort(list)
  return table.concat(list, ",")
end

local function text_set(text)
  local set = {}
  for member in text:gmatch "%d+" do
    set[tonumber(member)] = true
  end
  return set
end

---Opens the cache. One that cannot be read or written is as good as empty.
---@param folder string|boolean|nil False for none; otherwise the user's cache folder is the default.
---@param z3_version string
---@return moonpass.prover.Cache
function cache.open(folder, z3_version)
  local self = setmetatable({ verdicts = {} }, Cache)
  folder = type(folder) == "string" and folder or folder ~= false and default_folder()
  if not folder then return self end
  for position in (folder .. "/"):gmatch ".()/" do
    core.make_folder(folder:sub(1, position - 1))
  end
  self.path = ("%s/proofs-%s"):format(folder, source_digest(z3_version))
  local file <close> = io.open(self.path, "rb")
  for key, numbers, held, open, lanes in (file and file:read "a" or ""):gmatch(LINE) do
    self.verdicts[key] = {
      status = "proved", held = text_set(held), open = text_set(open), lanes = text_set(lanes),
      over_reals = numbers == "reals" or nil,
    }
  end
  return self
end

---The key of a case that is checked at these widths, and the verdict if it has been proved.
---@param case moonpass.rules.Case
---@param widths integer[]
---@return string key
---@return moonpass.prover.Verdict?
function Cache:find(case, widths)
  local key = self.path and digest(table.concat(serialize({ case, widths }, {}, {}), " ")) or ""
  return key, self.verdicts[key]
end

---Keeps a verdict, if it is a proof.
---@param key string
---@param verdict moonpass.prover.Verdict
function Cache:keep(key, verdict)
  local file <close> = self.path and verdict.status == "proved" and io.open(self.path, "ab") or nil
  if file then
    file:write(("%s %s held %s open %s lanes %s.\n"):format(key, verdict.over_reals and "reals" or "bits",
      set_text(verdict.held), set_text(verdict.open), set_text(verdict.lanes)))
  end
end

return cache
