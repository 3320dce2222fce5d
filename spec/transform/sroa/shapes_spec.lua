local shapes = require "spec.support.sroa_shapes"
local sroa = require "spec.support.sroa"

describe("sroa promotes everything in the shape", function()
  for name in ("long_lived repeat_nest address_chain copy_chain gather selects wide_phi"):gmatch "%S+" do
    it(name, function() sroa.promoted(shapes[name](500), { 7, true }, { 600, false }) end)
  end
end)
