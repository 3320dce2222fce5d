-- Remembers proofs by the content of their case, the prover's own source and z3's version, so nothing goes stale.
-- Each is one line that is appended to a file, which several runs may do at once.
local keeping = require "moonpass.rules.keeping"

---@class moonpass.prover.Cache
---@field package path string?
---@field package verdicts table<string, moonpass.prover.Verdict>
local Cache = {}
Cache.__index = Cache

local cache = {}

local LINE = "(%x+) (%a+) held ([%d,]*) open ([%d,]*) lanes ([%d,]*)%.\n"

-- What does not change a case's meaning.
local IGNORED = { syntax = true, conditions = true, bindings = true, label = true, name = true, no_growth = true }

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
  folder = keeping.folder(folder)
  if not folder then return self end
  keeping.make_folder(folder)
  local sources = keeping.sources_beside("moonpass.rules.prover.cache", { "../builtins.lua", "../operations.lua" })
  self.path = ("%s/proofs-%s"):format(folder, keeping.digest(z3_version .. sources))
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
  local key = self.path and keeping.digest_of_table({ case, widths }, IGNORED) or ""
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
