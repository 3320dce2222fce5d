-- What the caches of proofs and of compiled rules share: their folder, and digests for their keys.
local core = require "moonpass.core"

local keeping = {}

---32 hexadecimal digits that depend on all of a text.
---@param text string
---@return string
function keeping.digest(text)
  local a, b = #text, 0x243f6a8885a308d3
  text = text .. ("\0"):rep(16)
  for position = 1, #text - 7, 8 do
    a = (a ~ string.unpack("<i8", text, position)) * 0x9e3779b97f4a7c15
    b = (b ~ a ~ a >> 29) * 0xbf58476d1ce4e5b9
    a = a ~ a >> 32 ~ b >> 27
  end
  return ("%016x%016x"):format(a, b)
end

local function serialize(value, ignored, numbers, out)
  if type(value) ~= "table" then
    out[#out + 1] = math.type(value) == "float" and ("%a"):format(value) or tostring(value)
  elseif numbers[value] then
    out[#out + 1] = "#" .. numbers[value]
  else
    numbers[value] = #out
    local keys = {}
    for key in pairs(value) do
      keys[#keys + 1] = not ignored[key] and key or nil
    end
    table.sort(keys, function(a, b) return tostring(a) < tostring(b) end)
    out[#out + 1] = "{"
    for _, key in ipairs(keys) do
      out[#out + 1] = key
      serialize(value[key], ignored, numbers, out)
    end
    out[#out + 1] = "}"
  end
  return out
end

---The digest of a table and all that it leads to.
---@param value table
---@param ignored? table<string, true> Keys to leave out.
---@return string
function keeping.digest_of_table(value, ignored)
  return keeping.digest(table.concat(serialize(value, ignored or {}, {}, {}), " "))
end

---The texts of the Lua files that are beside a module, in order, after some others.
---@param module string
---@param others? string[] Paths from its folder.
---@return string
function keeping.sources_beside(module, others)
  local folder = assert(package.searchpath(module, package.path)):match ".*/"
  local names, texts = core.list_folder(folder), {}
  table.sort(names)
  for _, list in ipairs { others or {}, names } do
    for _, name in ipairs(list) do
      local file <close> = name:find "%.lua$" and io.open(folder .. name, "rb") or nil
      texts[#texts + 1] = file and file:read "a"
    end
  end
  return table.concat(texts)
end

local function setting(name) return os.getenv(name) ~= "" and os.getenv(name) or nil end

---The folder that an option asks for, if any.
---@param option string|boolean|nil False for none; otherwise the user's cache folder is the default.
---@return string?
function keeping.folder(option)
  if type(option) == "string" then return option end
  if option == false then return nil end
  local shared = setting "XDG_CACHE_HOME" or setting "HOME" and setting "HOME" .. "/.cache"
  return setting "MOONPASS_CACHE" or shared and shared .. "/moonpass"
end

---Makes a folder and those above it, as far as it can.
---@param folder string
function keeping.make_folder(folder)
  for position in (folder .. "/"):gmatch ".()/" do
    core.make_folder(folder:sub(1, position - 1))
  end
end

return keeping
