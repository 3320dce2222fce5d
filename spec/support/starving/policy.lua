-- A named policy that makes handles and strings, and makes sure that a worker's Lua state gets to run it.
local allocator = require "allocator"

return function(candidate)
  allocator.await_worker()
  return tostring(candidate.alloca) .. #candidate.slices
end
