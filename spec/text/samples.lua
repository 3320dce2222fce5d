-- The files of spec/text/samples, which between them use the whole syntax.
local shell = require "spec.support.shell"

local samples = {}
for index, name in ipairs { "globals", "constants", "instructions", "exceptions", "debug_records", "debug_calls" } do
  samples[index] = { name = name, text = shell.read("spec/text/samples/" .. name .. ".ll") }
end
return samples
