-- Keeps what a rule file compiled to, since parsing and checking even a short one takes longer than a small run. A copy
-- is used only for the very same text and compiler, so nothing goes stale. Paths share a fixed number of places, so
-- the cache does not grow for ever.
local core = require "moonpass.core"
local keeping = require "moonpass.rules.keeping"
local standard = require "moonpass.rules.standard"

local PLACE_DIGITS, ENTRY, DIGEST_LENGTH = 3, "<s1I4s4", 32

-- Nil unless the file is whole and has that key.
local function restore(path, key, source, compile)
  local file <close> = io.open(path, "rb")
  local digest, kept_key, packed
  if file then digest, kept_key, packed = file:read(DIGEST_LENGTH, #key, "a") end
  if kept_key ~= key or not packed or digest ~= keeping.digest(packed) then return nil end
  local entries, position, lazy = {}, 1, standard.with_rules_from(compile)
  while position <= #packed do
    local entry = setmetatable({ file = source.name, fired = 0 }, lazy)
    entry.name, entry.line, entry.code, position = ENTRY:unpack(packed, position)
    entries[#entries + 1] = entry
  end
  return entries
end

-- Rules that call Lua are not kept: what they compile to depends on the functions.
local function keep(folder, path, key, entries)
  local parts = {}
  for index, entry in ipairs(entries) do
    if #entry.functions > 0 then return end
    parts[index] = ENTRY:pack(entry.name, entry.line, entry.code)
  end
  local packed = table.concat(parts)
  keeping.make_folder(folder)
  core.write_file(path, keeping.digest(packed) .. key .. packed)
end

---The entries of a source. A cache that cannot be read or written is as good as empty.
---@param source moonpass.rules.Source
---@param option string|boolean The folder, or true for the user's.
---@param compile fun(): moonpass.rules.Entry[]
---@return moonpass.rules.Entry[]
return function(source, option, compile)
  local folder = keeping.folder(option)
  if not folder then return compile() end
  local path = ("%s/rules-%s"):format(folder, keeping.digest(source.name):sub(1, PLACE_DIGITS))
  local key = ("<s1s4"):pack(standard.compiler_digest(), source.text)
  local entries = restore(path, key, source, compile)
  if not entries then
    entries = compile()
    pcall(keep, folder, path, key, entries)
  end
  return entries
end
