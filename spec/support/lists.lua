-- Making lists, and drawing from them.
local lists = {}

-- The first capture, or else the text, of each match.
function lists.matches(text, pattern)
  local found = {}
  for match in text:gmatch(pattern) do
    found[#found + 1] = match
  end
  return found
end

-- A random item; nil if there is none, or no list.
function lists.pick(list)
  return list and #list > 0 and list[math.random(#list)] or nil
end

return lists
