-- f:postorder()
local expect = require "moonpass.expect"

return function(f)
  local order, reversed = {}, expect.type("a function", f, "userdata"):reverse_postorder()
  for index = #reversed, 1, -1 do
    order[#order + 1] = reversed[index]
  end
  return order
end
