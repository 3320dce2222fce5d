-- Random choices in a text, for mutators.
local lists = require "spec.support.lists"

local text = {}

text.LOCAL, text.LINE = "%%[%w_.]+", "\n[ \t]*%f[%%%a][^\n]*"

text.pick, text.matches = lists.pick, lists.matches

-- The items between bars and line ends.
function text.items(whole) return text.matches(whole, "[^|\n]+") end

-- The text before a random match, the match and the rest; nil if there is none.
function text.split(whole, pattern)
  local places = {}
  for from, found in whole:gmatch("()(" .. pattern .. ")") do places[#places + 1] = { from, found } end
  if #places == 0 then return nil end
  local from, found = table.unpack(text.pick(places))
  return whole:sub(1, from - 1), found, whole:sub(from + #found)
end

function text.replace_one(whole, pattern, replace)
  local before, found, after = text.split(whole, pattern)
  return before and before .. (replace(found) or found) .. after
end

-- A function that keeps what it is given, and returns something that it was given before.
function text.memory()
  local remembered = {}
  return function(item)
    if item then remembered[math.random(math.min(#remembered + 1, 1000))] = item end
    return text.pick(remembered)
  end
end

return text
