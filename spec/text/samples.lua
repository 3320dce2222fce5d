-- The files of spec/text/samples, which between them use the whole syntax.
local shell = require "spec.support.shell"

local samples = {}
local NAMES = { "globals", "constants", "instructions", "exceptions", "debug_records", "debug_calls", "rarities" }
for index, name in ipairs(NAMES) do
  samples[index] = { name = name, text = shell.read("spec/text/samples/" .. name .. ".ll") }
end
return samples
