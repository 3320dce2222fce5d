-- block:redirect(old, new [, values]): moves edges, and gives the new target's phis their values.
local expect = require "moonpass.expect"
local view = require "moonpass.analyses.view"

-- What the phi already has for `from`, or else what it would have got by way of `old`.
local function inferred_value(phi, from, old)
  local value = phi:value_for(from) or phi:value_for(old)
  if value and value.block == old and not phi:value_for(from) then
    return value.opcode == "phi" and value:value_for(from) or nil
  end
  return value
end

local function values_for(from, old, new, given)
  local values = {}
  for phi in new:instructions "phi" do
    local value = given[phi] ---@type any
    if value == nil then
      value = inferred_value(phi, from, old) or expect.fail("redirect needs a value for %s", phi.ref)
    elseif not expect.is_handle(value) then
      value = from.module:constant(phi.type, value)
    elseif value.type ~= phi.type or (value.func or from.func) ~= from.func then
      expect.fail("the value for %s must have type %s and be of this function", phi.ref, phi.type)
    end
    values[#values + 1] = { phi = phi, value = value }
  end
  return values
end

return function(from, old, new, given)
  local f = expect.type("a block", from, "userdata").func or expect.fail "expected a block"
  local values = values_for(view.block_of(f, from), view.block_of(f, old), view.block_of(f, new),
    expect.type("values", given or {}, "table"))
  local has_moved = false
  for index, successor in ipairs(from.successors) do
    if successor == old then
      from.terminator:set_successor(index, new)
      has_moved = true
    end
  end
  if not has_moved then
    expect.fail("there is no edge from %s to %s", from.ref, old.ref)
  end
  for _, entry in ipairs(values) do
    entry.phi:add_incoming(entry.value, from)
  end
end
