-- Text as in the "C" locale. Lua's own `<`, `upper` and `format` follow the one that a script has set.
local c_locale = {}

---Whether one text comes before another, by their bytes.
---@param a string
---@param b string
---@return boolean
function c_locale.before(a, b)
  local at = 1
  while at <= #a and a:byte(at) == b:byte(at) do at = at + 1 end
  return (a:byte(at) or -1) < (b:byte(at) or -1)
end

---A float in a format such as "%.3f", with a point.
---@param format string
---@param number number
---@return string
function c_locale.number(format, number)
  return (format:format(number):gsub("(%d)[^0-9e]+(%d)", "%1.%2"))
end

local CAPITALS = {}
for byte = ("a"):byte(), ("z"):byte() do CAPITALS[string.char(byte)] = string.char(byte - 32) end

---A word with its ASCII letters in capitals.
---@param word string
---@return string
function c_locale.upper(word)
  return (word:gsub(".", CAPITALS))
end

return c_locale
