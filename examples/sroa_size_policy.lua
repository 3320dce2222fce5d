-- A policy for SROA: leave large allocas in memory, and say why each alloca that stays does.
--
--   moonpass opt -s examples/sroa_size_policy.lua input.ll
local mp = require "moonpass"

local MAX_BYTES, MAX_PARTITIONS = 32, 4

return mp.pipeline {
  mp.passes.sroa {
    should_split = function(candidate)
      return candidate.size <= MAX_BYTES or #candidate.partitions <= MAX_PARTITIONS
    end,
    on_keep = function(kept)
      local alloca = kept.alloca
      io.stderr:write(("%s: %s (%d bytes) stays: %s\n"):format(alloca.func.ref, alloca.ref, kept.size, kept.message))
      if kept.cause ~= alloca then
        io.stderr:write("  ", tostring(kept.cause), "\n")
      end
    end,
  },
}
