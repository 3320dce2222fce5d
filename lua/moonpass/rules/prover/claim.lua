-- What a case claims in one typing, as formulas whose models are counterexamples.
--
-- The result refines the pattern if, whenever the pattern has no undefined behaviour, the result has none, and each of
-- its lanes is one that the pattern could give, where poison could give anything.
local bits = require "moonpass.rules.prover.bits"
local choices = require "moonpass.rules.prover.choices"
local encoders = require "moonpass.rules.prover.encoder"
local expressions = require "moonpass.rules.prover.expressions"
local liberties = require "moonpass.rules.prover.liberties"
local outline = require "moonpass.rules.prover.outline"
local terms = require "moonpass.rules.prover.terms"

local equal, FALSE, TRUE = terms.equal, terms.FALSE, terms.TRUE

---@class moonpass.prover.Claim
---@field encoder moonpass.prover.Encoder
---@field source moonpass.prover.Lane[] The pattern's value; for a freeze, its operand's.
---@field target moonpass.prover.Lane[] The result's.
---@field source_undefined moonpass.prover.Term
---@field target_undefined moonpass.prover.Term
---@field is_unsteady moonpass.prover.Term The pattern is a freeze, and two uses of the result disagree.
---@field new_liberty moonpass.prover.Term The result has a fast-math flag that no matched instruction has.
---@field guard moonpass.prover.Term
local Claim = {}
Claim.__index = Claim

local claim = {}

local function same_value(encoder, source, target)
  local same = equal(source.bits, target.bits)
  if source.number then return terms.choose(source.has_any_nan, equal(source.number, target.number), same) end
  if not source.provenance then return same end
  -- Nothing may be reached through null, so any pointer can stand in for it.
  local null = encoder:provenance("null", source.bits.sort)
  return same & (equal(source.provenance, target.provenance) | equal(source.provenance, null))
end

local function guard_of(encoder)
  local case, guard = encoder.case, TRUE
  for lane = 1, case.guard and (case.per_lane and encoder:lane_count(case.root.type) or 1) or 0 do
    guard = guard & expressions.evaluate(encoder, case.guard, lane)
  end
  return guard
end

---Encodes a case whose result is not built by Lua.
---@param case moonpass.rules.Case
---@param typing moonpass.prover.Typing
---@return moonpass.prover.Claim
function claim.new(case, typing)
  local encoder, pattern, result = encoders.new(case, typing), encoders.side(false), encoders.side(true)
  local is_freeze = case.root.op == "freeze"
  local self = { encoder = encoder, target = encoder:value(result, case.result), is_unsteady = FALSE }
  for lane, again in ipairs(is_freeze and encoder:value(result, case.result) or {}) do
    self.is_unsteady = self.is_unsteady | again.poison | ~same_value(encoder, self.target[lane], again)
  end
  self.source = encoder:value(pattern, is_freeze and case.root.operands[1] or case.root)
  self.source_undefined, self.target_undefined = pattern.undefined, result.undefined
  self.guard, self.new_liberty = guard_of(encoder), liberties.invented(encoder)
  return setmetatable(self, Claim)
end

---Whether a lane of the result is one that the pattern gives.
---@param lane integer
---@return moonpass.prover.Term
function Claim:refines(lane)
  local source, target = self.source[lane], self.target[lane]
  local same = same_value(self.encoder, source, target)
  if self.encoder.case.root.op == "freeze" then return ~target.poison & (source.poison | same) end
  return source.poison | ~target.poison & same
end

-- The states in which the rule fires and the pattern is defined.
local function premise(self, for_each)
  local formula = self.guard & for_each(~self.source_undefined)
  for _, fact in ipairs(self.encoder.facts) do
    formula = formula & (~fact.when | for_each(fact.excuse | fact.holds))
  end
  return formula & terms.all(self.encoder.assumptions)
end

local function violation(self, for_each)
  local wrong = self.target_undefined | self.is_unsteady | self.new_liberty
  local case = self.encoder.case
  -- Where lanes do not mix, one stands for all.
  local stride = outline.of(case).mixes_lanes and 1 or self.encoder:lane_count(case.root.type)
  for lane = 1, #self.source, stride do
    wrong = wrong | for_each(~self:refines(lane))
  end
  return wrong & premise(self, for_each)
end

---A formula without quantifiers. If it has no model, the claim holds.
---@return moonpass.prover.Term
---@return boolean is_exact A model is then a counterexample.
function Claim:doubt()
  local results, is_exact = {}, true
  for index, lane in ipairs(self.target) do
    results[index] = lane.provenance and bits.join(lane.provenance, lane.bits) or lane.bits
  end
  local formula = violation(self, function(term)
    local weakened, is_whole = choices.for_most(self.encoder, term, results)
    is_exact = is_exact and is_whole
    return weakened
  end)
  return formula, is_exact
end

---A formula whose models are exactly the counterexamples.
---@return moonpass.prover.Term
function Claim:refutation()
  return violation(self, function(term)
    local written_out, is_whole = choices.for_most(self.encoder, term, {})
    return is_whole and written_out or written_out & choices.for_all(self.encoder, term)
  end)
end

---A formula whose models are states in which the rule fires, with every analysis right for a better reason than poison.
---@param needs_defined boolean? The pattern must also be free of undefined behaviour and poison.
---@return moonpass.prover.Term
function Claim:occasion(needs_defined)
  local function first(term) return choices.first(self.encoder, term) end
  local formula = self.guard & terms.all(self.encoder.assumptions)
  for _, fact in ipairs(self.encoder.facts) do
    formula = formula & (~fact.when | first(fact.holds))
  end
  return needs_defined and formula & first(~self.source_undefined & ~self.source[1].poison) or formula
end

return claim
