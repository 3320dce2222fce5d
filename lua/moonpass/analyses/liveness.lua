-- f:liveness(): each value is followed back from its uses to its definition, so the work is the size of the answer.
-- A phi's operand is live out of its predecessor and not into the phi's block, and a phi is not live into its own.
local view = require "moonpass.analyses.view"

local function add(sets, block, value)
  local set = sets[block]
  if set[value] then
    return false
  end
  set[#set + 1], set[value] = value, true
  return true
end

-- From each value to the predecessors for which a phi takes it. A phi may be huge, so each is read once.
local function phi_sources(f)
  local sources = {}
  for phi in f:instructions "phi" do
    for _, entry in ipairs(phi.incoming) do
      sources[entry.value] = sources[entry.value] or {}
      table.insert(sources[entry.value], entry.block)
    end
  end
  return sources
end

local function follow(result, value, predecessors, sources)
  local pending, home = sources[value] or {}, value.block
  for _, block in ipairs(pending) do
    add(result.live_out, block, value)
  end
  for user in value:users() do
    pending[#pending + 1] = user.opcode ~= "phi" and user.block or nil
  end
  while #pending > 0 do
    local block = table.remove(pending)
    if block ~= home and add(result.live_in, block, value) then
      for _, predecessor in ipairs(predecessors[block]) do
        add(result.live_out, predecessor, value)
        pending[#pending + 1] = predecessor
      end
    end
  end
end

local function compute(f)
  local result, predecessors, sources = { f = f, live_in = {}, live_out = {} }, {}, phi_sources(f)
  for block in f:blocks() do
    result.live_in[block], result.live_out[block], predecessors[block] = {}, {}, block.predecessors
  end
  for _, argument in ipairs(f.args) do
    follow(result, argument, predecessors, sources)
  end
  for inst in f:instructions() do
    follow(result, inst, predecessors, sources)
  end
  return result
end

local methods = {}

for _, side in ipairs { "live_in", "live_out" } do
  methods[side] = function(result, block)
    return view.copy(result[side][view.block_of(result.f, block)])
  end
  methods["is_" .. side] = function(result, value, block)
    return result[side][view.block_of(result.f, block)][value] == true
  end
end

return view.define {
  name = "liveness", subject = "function", reads_instructions = true, compute = compute, methods = methods,
}
