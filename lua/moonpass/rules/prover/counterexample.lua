-- Finds the plainest counterexample to a claim, and puts it into words and into IR.
local bits = require "moonpass.rules.prover.bits"
local c_locale = require "moonpass.c_locale"
local choices = require "moonpass.rules.prover.choices"
local expressions = require "moonpass.rules.prover.expressions"
local instance = require "moonpass.rules.prover.instance"
local numerals = require "moonpass.rules.prover.numerals"
local outline = require "moonpass.rules.prover.outline"
local terms = require "moonpass.rules.prover.terms"

---A state in which a rule is wrong.
---@class moonpass.Counterexample
---@field kind "undefined"|"poison"|"value"|"undef"|"provenance"|"flag" What goes wrong.
---@field reason string The same in words.
---@field constants { name: string, value: string }[] With the predicates and flags that the pattern left open.
---@field inputs { name: string, value: string }[] The values of the pattern's leaves.
---@field before string What the pattern gives.
---@field after string What the result gives.
---@field ir string A module with the pattern as @src and the result as @tgt.

local counterexample = {}

local BIT = { class = "int", width = 1, name = "i1" }

local REASONS = {
  undefined = "the result has undefined behaviour where the pattern has none",
  poison = "the result is poison where the pattern is not",
  value = "the result has another value than the pattern",
  undef = "the result reads an undef more than once, and the uses may disagree",
  provenance = "the result has the pattern's address, but may point into another object",
  flag = "the result has a fast-math flag that the pattern lacks",
}

local function typed(writer, type, text_of)
  local plain = { element = type.element, shape = type.shape }
  local text = writer:by_lane(plain, text_of):gsub("<%S+ ", "<"):gsub(", %S+ ", ", ")
  return writer:type(plain) .. " " .. text
end

local function describe_lanes(writer, type, lanes)
  local function text_of(lane, scalar)
    local text = numerals.readable(scalar, writer.read(choices.first(writer.encoder, lane.bits)))
    return writer.read(choices.first(writer.encoder, lane.poison)) == "1" and "poison" or text
  end
  local text = typed(writer, type, function(lane, scalar) return text_of(lanes[lane], scalar) end)
  local flags = {}
  for lane = writer.encoder:lane_count(type) + 1, #lanes do
    flags[#flags + 1] = text_of(lanes[lane], BIT)
  end
  return #flags == 0 and text or ("{ %s, overflow %s }"):format(text, table.concat(flags, " "))
end

-- The second result tells whether its uses differ.
local function describe_input(writer, node)
  local is_undef = false
  return typed(writer, node.type, function(lane, scalar)
    local input, values, seen = writer.encoder:input(node, lane), {}, {}
    for _, member in ipairs(input.members) do
      local text = numerals.readable(scalar, writer.read(bits.resize(member, scalar.width)))
      values[#values + 1], seen[text] = not seen[text] and text or nil, true
    end
    if writer.read(input.poison) == "1" then return "poison" end
    is_undef = is_undef or #values > 1
    return #values > 1 and "undef (" .. table.concat(values, " or ") .. ")" or values[1]
  end), is_undef
end

local function describe_constants(writer)
  local encoder, found, names = writer.encoder, {}, {}
  for name in pairs(encoder.case.bindings) do
    names[#names + 1] = name
  end
  table.sort(names, c_locale.before)
  for _, name in ipairs(names) do
    local bound = encoder.case.bindings[name]
    local value
    if bound.kind == "constant" or bound.op == "constant" then
      local node = bound.node or bound
      value = typed(writer, node.type, function(lane, scalar)
        return numerals.readable(scalar, writer.read(expressions.constant(encoder, node, lane)))
      end)
    elseif bound.op == "predicate_of" then
      value = writer:predicate(bound.node)
    elseif bound.sort == "number" and encoder.typing.scalars[bound.element] then
      local scalar, result = encoder:scalar(bound.element), expressions.evaluate(encoder, bound, 1)
      value = scalar.name .. " " .. numerals.readable(scalar, writer.read(result.bits or result))
    end
    found[#found + 1] = value and { name = name, value = value }
  end
  for _, node in ipairs(outline.of(encoder.case).matched) do
    local flags = writer:flags(node):gsub(" (%a+)", function(flag) return node.flags and node.flags[flag] and "" end)
    local name = "flags of " .. (node.name or node.intrinsic or node.op)
    found[#found + 1] = flags ~= "" and { name = name, value = flags:sub(2) } or nil
  end
  return found
end

local function kind_of(claim, read, has_undef)
  local function holds(term) return read(choices.first(claim.encoder, term)) == "1" end
  local more_poison, other_value, other_object = terms.FALSE, terms.FALSE, terms.FALSE
  for lane, source in ipairs(claim.source) do
    local target, is_wrong = claim.target[lane], ~claim:refines(lane)
    more_poison = more_poison | is_wrong & target.poison
    other_value = other_value | is_wrong & ~terms.equal(source.bits, target.bits)
    other_object = other_object | is_wrong
  end
  local kinds = {
    undefined = holds(claim.target_undefined), poison = holds(more_poison), value = holds(other_value),
    provenance = holds(other_object), flag = holds(claim.new_liberty),
  }
  for _, kind in ipairs { "undefined", "poison", has_undef and "undef" or "value", "provenance", "flag" } do
    if kind == "undef" or kinds[kind] then return kind end
  end
  return "undef"
end

local function describe(claim, read)
  local writer, case = instance.writer(claim.encoder, read), claim.encoder.case
  local found, has_undef = { constants = describe_constants(writer), inputs = {} }, false
  for _, node in ipairs(outline.of(case).inputs) do
    local value, is_undef = describe_input(writer, node)
    has_undef = has_undef or is_undef
    table.insert(found.inputs, { name = node.name or "_", value = value })
  end
  found.kind = kind_of(claim, read, has_undef)
  found.reason = REASONS[found.kind]
  found.before = describe_lanes(writer, case.root.type, claim.source)
  if case.root.op == "freeze" then found.before = found.before .. ", frozen" end
  found.after = describe_lanes(writer, case.root.type, claim.target)
  if found.kind == "undefined" then found.after = "undefined behaviour" end
  found.ir = writer:module { writer:define("src", case.root), writer:define("tgt", case.result) }
  return found
end

-- What makes an example easier to follow, from the most to the least demanding.
local function preferences(claim)
  local encoder, facts = claim.encoder, outline.of(claim.encoder.case)
  local no_undef, no_poison, no_flags = terms.TRUE, terms.TRUE, terms.TRUE
  for _, node in ipairs(facts.inputs) do
    for lane = 1, encoder:lane_count(node.type) do
      local input = encoder:input(node, lane)
      no_poison = no_poison & ~input.poison
      for _, member in ipairs(input.members) do
        no_undef = no_undef & terms.equal(member, input.members[1])
      end
    end
  end
  for _, variable in ipairs(encoder.unwritten) do
    no_flags = no_flags & ~variable
  end
  return { no_undef & no_poison & no_flags, no_undef & no_flags, no_undef & no_poison, no_undef, no_poison, terms.TRUE }
end

---A counterexample, if the formula has a model.
---@param solver moonpass.prover.Solver
---@param claim moonpass.prover.Claim
---@param formula moonpass.prover.Term
---@param limits moonpass.prover.Limits
---@return "sat"|"unsat"|"unknown"
---@return moonpass.Counterexample?
function counterexample.find(solver, claim, formula, limits)
  local tried, answer, found = {}, "unknown", nil
  for _, preference in ipairs(preferences(claim)) do
    if not tried[preference] and not found then
      tried[preference] = true
      answer, found = instance.describe_model(solver, formula & preference,
        preference == terms.TRUE and limits or { seconds = limits.seconds, effort = 4000000 },
        function(read) return describe(claim, read) end)
    end
  end
  return answer, found
end

---A variable and its value.
---@alias moonpass.prover.Pin { [1]: moonpass.prover.Term, [2]: moonpass.prover.Term }

-- Each list gives the bits that the values have in turn. The last two suit a wide number and a shift's amount.
local MASKS = { { 0x1f }, { 0xfff }, { -1 }, { -1, 7 }, { 7, -1 } }

-- One arbitrary number for each constant and input, but for the one that is `given`.
local function pinned(encoder, masks, given)
  local facts, pins, state, count = outline.of(encoder.case), { given }, masks[1], 0
  local function pin(variables)
    local mask = masks[count % #masks + 1]
    state, count = state * 0x5851f42d4c957f2d + 0x14057b7ef767814f, count + 1
    for _, variable in ipairs(variables) do
      if not given or variable ~= given[1] then
        pins[#pins + 1] = { variable, terms.int(variable.sort, (state ~ state >> 32) & mask) }
      end
    end
  end
  for _, node in ipairs(facts.constants) do
    pin { expressions.constant(encoder, node, 1) }
  end
  for _, node in ipairs(facts.inputs) do
    pin(encoder:input(node, 1).members)
  end
  return pins
end

---A counterexample in which some values are pinned.
---@param solver moonpass.prover.Solver
---@param claim moonpass.prover.Claim
---@param doubt moonpass.prover.Term
---@param pins moonpass.prover.Pin[]
---@param limits moonpass.prover.Limits
---@return moonpass.Counterexample?
function counterexample.among(solver, claim, doubt, pins, limits)
  local values, equations = {}, terms.TRUE
  for _, pin in ipairs(pins) do
    values[pin[1]], equations = pin[2], equations & terms.equal(pin[1], pin[2])
  end
  if solver:check(terms.rewrite(doubt, values), limits) ~= "sat" then return nil end
  return (select(2, counterexample.find(solver, claim, claim:refutation() & equations, limits)))
end

---A counterexample among a few arbitrary values. Most wrong rules are wrong for most, and z3 need only compute.
---@param solver moonpass.prover.Solver
---@param claim moonpass.prover.Claim
---@param doubt moonpass.prover.Term
---@param limits moonpass.prover.Limits
---@param given moonpass.prover.Pin? One value that is not arbitrary.
---@return moonpass.Counterexample?
function counterexample.guess(solver, claim, doubt, limits, given)
  for _, masks in ipairs(MASKS) do
    local found = counterexample.among(solver, claim, doubt, pinned(claim.encoder, masks, given), limits)
    if found then return found end
  end
end

return counterexample
