-- Prints functions so that each unnamed value keeps its number from one printing to the next. IR numbers them afresh
-- each time, which would make every line of a diff differ.
local core = require "moonpass.core"

local function renumbered(text, numbers)
  local function outside_quotes(code, quoted)
    return code:gsub("%%%d+", numbers) .. quoted
  end
  return (text:gsub('([^"]*)("?[^"]*"?)', outside_quotes):gsub("\n(%d+):", function(number)
    return "\n" .. (numbers["%" .. number] or ("%" .. number)):sub(2) .. ":"
  end))
end

---A function as it was at some moment. Taking one costs much less than printing it stably.
---@class moonpass.Printout
---@field text string As IR numbers it.
---@field identities string

---@return fun(f: moonpass.Function, printout?: moonpass.Printout): string
local function printer()
  local memories = {}
  return function(f, printout)
    local identities, numbers = printout and printout.identities or core.numbered_locals(f), {}
    local given = memories[f] or { count = 0 } ---@type table
    memories[f] = given
    for at = 1, #identities, 8 do
      local identity = ("i8"):unpack(identities, at)
      if not given[identity] then
        given[identity], given.count = "%" .. given.count, given.count + 1
      end
      numbers["%" .. at // 8] = given[identity]
    end
    return renumbered(printout and printout.text or tostring(f), numbers)
  end
end

return {
  ---A printer with a memory of its own. It prints a function as it is, or as it was in a printout.
  printer = printer,

  ---@param f moonpass.Function
  ---@return moonpass.Printout
  printout = function(f)
    return { text = tostring(f), identities = core.numbered_locals(f) }
  end,
}
