-- The instructions that move values between lanes. A pair is the lanes of its first member and then of its second.
local instructions = require "moonpass.rules.prover.instructions"
local terms = require "moonpass.rules.prover.terms"

local either = instructions.either

---Each takes the node, the result's number of lanes, and its operands' lists of lanes.
---@type table<string, fun(node: moonpass.rules.Node, count: integer, ...: moonpass.prover.Lane[]): table[]>
local vectors = {}

local function poisoned(lane, condition)
  local copy = either(terms.TRUE, lane, lane)
  copy.poison = lane.poison | condition
  return copy
end

local function is_position(index, position)
  return position >> index.bits.sort == 0 and terms.equal(index.bits, position) or terms.FALSE
end

local function lane_at(lanes, index)
  local result = poisoned(lanes[1], terms.TRUE)
  for position, lane in ipairs(lanes) do
    result = either(is_position(index, position - 1), lane, result)
  end
  return poisoned(result, index.poison)
end

local function each_lane(count, lane_for)
  local lanes = {}
  for position = 1, count do
    lanes[position] = lane_for(position)
  end
  return lanes
end

local function joined(a, b)
  return each_lane(#a + #b, function(position) return a[position] or b[position - #a] end)
end

function vectors.extractelement(_, _, vector, index)
  return { lane_at(vector, index[1]) }
end

function vectors.insertelement(_, count, vector, element, index)
  local is_outside = terms.TRUE
  for position = 0, count - 1 do
    is_outside = is_outside & ~is_position(index[1], position)
  end
  return each_lane(count, function(position)
    return poisoned(either(is_position(index[1], position - 1), element[1], vector[position]),
      is_outside | index[1].poison)
  end)
end

function vectors.shufflevector(_, count, a, b, mask)
  return each_lane(count, function(position) return lane_at(joined(a, b), mask[position]) end)
end

function vectors.splat(_, count, scalar)
  return each_lane(count, function() return scalar[1] end)
end

vectors["vector.reverse"] = function(_, count, vector)
  return each_lane(count, function(position) return vector[count + 1 - position] end)
end

function vectors.pair(_, _, a, b)
  return joined(a, b)
end

function vectors.extractvalue(node, count, pair)
  return each_lane(count, function(position) return pair[node.index * count + position] end)
end

for op in ("add mul and or xor smax smin umax umin"):gmatch "%S+" do
  vectors["vector.reduce." .. op] = function(_, _, vector)
    local total, poison = vector[1], terms.FALSE
    local step = {
      flag = function() return terms.FALSE end, poison_if = function(condition) poison = poison | condition end,
    }
    for position = 2, #vector do
      total = instructions.compute(op, step, { total, vector[position] })
      total.poison = poison
    end
    return { total }
  end
end

return vectors
