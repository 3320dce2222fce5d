-- A policy that is a named module, and so runs in the workers' own Lua states. It keeps whatever it is shown, and uses
-- that at random in later calls, which may be about other functions.
local core = require "moonpass.core"

local kept = {}

local function keep(value)
  if type(value) == "table" then value = value[1] end
  if type(value) == "userdata" or type(value) == "function" then kept[math.random(math.min(#kept + 1, 12))] = value end
end

local function any()
  return kept[math.random(#kept + 1)]
end

local function use(object)
  if type(object) == "function" then return keep(object()) end
  local names = core.members(object)
  local name = names[math.random(#names)]
  local member = name ~= "run" and object[name] -- The program may never end.
  keep(type(member) == "function" and member(object, any(), any()) or member)
end

return function(record)
  keep(record)
  for _, value in pairs(record) do
    keep(value)
  end
  for _ = 1, 10 do
    local succeeded, problem = pcall(use, any())
    assert(succeeded or not tostring(problem):find "internal error", problem)
  end
  local choice = math.random(40)
  if choice <= 3 then ({ error, coroutine.yield, collectgarbage })[choice]() end
  return choice % 4 > 0
end
