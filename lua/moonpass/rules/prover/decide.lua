-- Decides one case: finds a typing in which it can fire, and then looks for a counterexample in every typing.
local abstraction = require "moonpass.rules.prover.abstraction"
local algebra = require "moonpass.rules.prover.algebra"
local bits = require "moonpass.rules.prover.bits"
local claims = require "moonpass.rules.prover.claim"
local counterexample = require "moonpass.rules.prover.counterexample"
local liberties = require "moonpass.rules.prover.liberties"
local numbers = require "moonpass.rules.prover.numbers"
local outline = require "moonpass.rules.prover.outline"
local positions = require "moonpass.rules.prover.positions"
local terms = require "moonpass.rules.prover.terms"
local typings = require "moonpass.rules.prover.typings"

---@class moonpass.prover.Verdict
---@field status "proved"|"refuted"|"unknown"|"vacuous"
---@field held table<integer, true> Widths.
---@field open table<integer, true> Widths.
---@field lanes table<integer, true> Lengths of vectors.
---@field over_reals boolean?
---@field reason string? Unless it is proved.
---@field counterexample moonpass.Counterexample?

local decide = {}

-- In z3's units of work, of which it does some ten million a second.
local EFFORT = { shortcut = 3000000, hopeful = 400000, token = 100000 }

local NARROW, NARROW_FLOAT, WIDE_SHIFT, WIDE_SUM = 8, 16, 16, 32
local FURTHER_WIDTHS = { 9, 10, 11, 12, 13, 14, 15, 17, 24, 31, 33, 48, 63, 65, 80, 96, 128 }
local FURTHER_FLOATS = { "bfloat", "float", "fp128" }

-- The widest costly operation, whether it is a product or quotient that is too wide, and any unknown function.
local function survey(formula)
  local widest, is_wide_product, unknown = 0, false, nil
  for _, part in ipairs((terms.parts(formula))) do
    unknown = unknown or part.op:match "^unknown (.*)"
    if abstraction.is_costly(part) then
      local sort = part[1].sort
      local width = math.type(sort) and sort or sort.width
      local is_product = math.type(sort) or part.op ~= "fp.add RNE" and #part > 1 and not part[2].is_ground
      widest = math.max(widest, width)
      is_wide_product = is_wide_product or is_product and width > (math.type(sort) and NARROW or NARROW_FLOAT)
    end
  end
  return widest, is_wide_product, unknown
end

---The state of the search in one case.
---@class moonpass.prover.Search
---@field solver moonpass.prover.Solver
---@field case moonpass.rules.Case
---@field options moonpass.ProveOptions
---@field verdict moonpass.prover.Verdict
---@field fires_narrow boolean? It can fire in a typing without wide products, so those may stay open.
---@field has_failed table<function, boolean> By shortcut.
---@field gave_up integer? The narrowest width that was left open.
local Search = {}
Search.__index = Search

function Search:limits(effort)
  return { seconds = self.options.timeout, effort = effort }
end

-- Each gives a weaker and easier formula, or false. `costly` is the width of the widest costly operation.
local SHORTCUTS = {
  function(encoder, doubt, costly)
    return costly >= NARROW - 1 and abstraction.weaken(encoder, doubt, true), EFFORT.shortcut
  end,
  function(encoder, doubt, costly)
    return costly == 0 and positions.widest_shift(doubt) >= WIDE_SHIFT
      and abstraction.weaken(encoder, positions.weaken(encoder, doubt), false), EFFORT.shortcut
  end,
  function(encoder, doubt, costly)
    return costly == 0 and numbers.compares_sums(doubt, WIDE_SUM) and numbers.as_integers(encoder, doubt),
      EFFORT.hopeful
  end,
}

-- A shortcut that was no help in one typing is not tried in the next.
function Search:holds_by_shortcut(encoder, doubt, costly)
  for _, shortcut in ipairs(SHORTCUTS) do
    if not self.has_failed[shortcut] then
      local formula, effort = shortcut(encoder, doubt, costly)
      if formula and self.solver:check(formula, self:limits(effort)) == "unsat" then return true end
      self.has_failed[shortcut] = formula and true
    end
  end
  return false
end

local function itself(a) return a end
local function negation(a) return 0 - a end
local function complement(a) return ~a end
local function successor(a) return a + 1 end
local function predecessor(a) return a - 1 end

-- What a guard may ask to be a power of two, given a constant; and the constant, given the power.
local FORMS = {
  { itself, itself }, { negation, negation }, { complement, complement }, { successor, predecessor },
  { predecessor, successor },
}

-- A constant that has one value for each power of two, and the function that gives it.
local function power_of_two_in(encoder, doubt)
  for _, variable in ipairs(encoder.free) do
    for _, form in ipairs(math.type(variable.sort) and FORMS or {}) do
      local is_power = bits.is_pow2(form[1](variable))
      if terms.rewrite(doubt, { [is_power] = terms.FALSE }) == terms.FALSE then return variable, form[2] end
    end
  end
end

-- A Lua integer cannot hold the larger ones.
local function power_of_two(width, exponent)
  return exponent < 63 and terms.int(width, 1 << exponent) or terms.int(width, 1) << exponent
end

-- For each power of two in turn, a product is as easy as a shift. The second result pins each power from the first
-- that is in doubt.
function Search:holds_for_each_power(encoder, doubt)
  local variable, value_for = power_of_two_in(encoder, doubt)
  local function holds_at(value)
    local formula = abstraction.weaken(encoder, algebra.simplify(terms.rewrite(doubt, { [variable] = value })), true)
    return self.solver:check(formula, self:limits(EFFORT.hopeful)) == "unsat"
  end
  local suspects = {}
  for exponent = 0, variable and variable.sort - 1 or -1 do
    local value = value_for(power_of_two(variable.sort, exponent))
    if suspects[1] or not holds_at(value) then suspects[#suspects + 1] = { variable, value } end
  end
  return variable and not suspects[1], suspects
end

-- Where z3 gave up: a search at the first power of two that is in doubt, and guesses at each of them and anywhere.
function Search:find_by_trial(claim, doubt, suspects)
  local solver, limits = self.solver, self:limits(EFFORT.token)
  local found = suspects[1]
    and counterexample.among(solver, claim, doubt, { suspects[1] }, self:limits(EFFORT.shortcut))
  for _, pin in ipairs(suspects) do
    found = found or counterexample.guess(solver, claim, doubt, limits, pin)
  end
  return found or counterexample.guess(solver, claim, doubt, limits)
end

-- Full effort goes only to a typing that can still decide the status.
function Search:effort_for(typing, is_optional)
  if not is_optional and not self.verdict.reason then return nil end
  return self.gave_up and self.gave_up <= typing.widest and EFFORT.token or EFFORT.hopeful
end

-- Gives "held", "refuted", or "open" and then whether a proof can do without this typing, and why it is open.
function Search:examine(typing, is_extra)
  local claim = claims.new(self.case, typing)
  local encoder, doubt, is_exact = claim.encoder, claim:doubt()
  doubt = algebra.simplify(doubt)
  local costly, is_wide_product, unknown = survey(doubt)
  local holds, suspects = false, {}
  if costly > NARROW then holds, suspects = self:holds_for_each_power(encoder, doubt) end
  if holds or not is_extra and self:holds_by_shortcut(encoder, doubt, costly) then return "held" end
  local is_optional = is_extra or is_wide_product and self.fires_narrow
  local answer = self.solver:check(unknown and abstraction.weaken(encoder, doubt, false) or doubt,
    self:limits(self:effort_for(typing, is_optional)))
  if answer == "sat" and unknown then
    return "open", false, ("it may depend on what %s computes, which the prover does not know"):format(unknown)
  elseif answer == "sat" then
    local formula = is_exact and doubt or claim:refutation()
    answer, self.verdict.counterexample = counterexample.find(self.solver, claim, formula, self:limits())
    is_optional = false
  end
  local excuse = self.solver.excuse
  if answer == "unknown" and not unknown then
    self.verdict.counterexample = self:find_by_trial(claim, doubt, suspects)
    if self.verdict.counterexample then return "refuted" end
  end
  return ({ sat = "refuted", unsat = "held" })[answer] or "open", is_optional, excuse
end

-- Returns false once the case is refuted. An extra typing is only searched for a counterexample, and need not hold.
function Search:cover(typing, is_extra)
  local verdict = self.verdict
  local outcome, is_optional, reason = self:examine(typing, is_extra)
  if is_extra and is_optional and outcome ~= "refuted" then return true end
  if outcome == "held" then
    for _, width in ipairs(typing.widths) do
      verdict.held[width] = true
    end
    for _, lanes in pairs(typing.lanes) do
      verdict.lanes[lanes] = lanes > 0 or nil
    end
  elseif outcome == "open" then
    verdict.open[typing.widest], self.gave_up = true, math.min(self.gave_up or math.maxinteger, typing.widest)
    if not is_optional then verdict.status, verdict.reason = "unknown", verdict.reason or reason end
  end
  if outcome == "refuted" then verdict.status, verdict.reason = "refuted", verdict.counterexample.reason end
  return outcome ~= "refuted"
end

-- The plainest of some typings in which the rule can fire, and whether z3 was sure about the ones before it.
function Search:occasion_among(list)
  local is_sure = true
  for _, typing in ipairs(typings.sorted(list, "distance")) do
    local claim = claims.new(self.case, typing)
    local answer = self.solver:check(abstraction.weaken(claim.encoder, claim:occasion(), false), self:limits())
    if answer == "sat" then return typing, is_sure end
    is_sure = is_sure and answer == "unsat"
  end
  return nil, is_sure
end

local function with_further(widths, further)
  local all, seen = { table.unpack(widths) }, {}
  for _, width in ipairs(widths) do
    seen[width] = true
  end
  for width in pairs(further) do
    all[#all + 1] = not seen[width] and width or nil
  end
  table.sort(all)
  return all
end

-- The typings that must hold, and one in which the rule fires. Only if the usual ones have none are others tried.
function Search:plan()
  local case, facts = self.case, outline.of(self.case)
  local shapes, has_typings, is_sure = typings.shapes(case, { 2 }), false, true
  local plans = { { self.options.widths, facts.asks_shape and shapes or { shapes[1] } } }
  plans[2] = { typings.widths, typings.shapes(case, { 2, 1, 3, 4, 8 }) }
  plans[3] = { with_further(FURTHER_WIDTHS, facts.widths), shapes, FURTHER_FLOATS }
  plans[4] = #case.elements <= 4 and { { 8, 16, 32, 64, 24, 48, 128 }, shapes } or nil
  for _, plan in ipairs(plans) do
    local list = {}
    for _, lanes in ipairs(plan[2]) do
      local more = typings.list(case, lanes, plan[1], plan[3])
      table.move(more, 1, #more, #list + 1, list)
    end
    local occasion, was_sure = self:occasion_among(list)
    if occasion then return list, occasion end
    has_typings, is_sure = has_typings or #list > 0, is_sure and was_sure
  end
  self.verdict.status = is_sure and "vacuous" or "unknown"
  self.verdict.reason = not is_sure and self.solver.excuse .. " on the guard"
    or has_typings and "its guard can never be true" or "it has no valid typing"
end

-- Vectors are checked at one choice of widths, since a lane is as a scalar.
function Search:cover_vectors(occasion)
  local case = self.case
  local narrow = self.options.widths == typings.widths and typings.list(case, occasion.lanes, { 2, 3, 4 }) or {}
  local sample = #narrow > 0 and self:occasion_among { narrow[#narrow] } or occasion
  for _, lanes in ipairs(typings.shapes(case, outline.of(case).mixes_lanes and { 2, 1, 3, 4 } or { 2 })) do
    local is_new = false
    for shape, count in pairs(lanes) do
      is_new = is_new or count ~= occasion.lanes[shape]
    end
    if is_new and not self:cover(typings.reshaped(case, sample, lanes)) then return false end
  end
  return true
end

-- A rule that names a size may hold in the usual typings by accident, and yet it fires in all.
function Search:search_extra_typings(occasion)
  local case, facts, extras = self.case, outline.of(self.case), {}
  if next(facts.widths) then
    local widths = with_further({ 8, 64 }, facts.widths)
    for _, typing in ipairs(typings.list(case, occasion.lanes, widths, FURTHER_FLOATS)) do
      extras[#extras + 1] = not typings.is_usual(typing) and typing or nil
    end
  end
  for _, lanes in ipairs(facts.mixes_lanes and typings.shapes(case, { facts.lanes }) or {}) do
    extras[#extras + 1] = typings.reshaped(case, occasion, lanes)
  end
  for _, typing in ipairs(extras) do
    if not self:cover(typing, true) then return end
  end
end

-- A guard that only a NaN or a rounding error satisfies would make any result hold.
function Search:holds_over_reals(list, occasion)
  local limits = self:limits(EFFORT.shortcut)
  if self.solver:check(liberties.occasion_over_reals(claims.new(self.case, occasion)), limits) ~= "sat" then return end
  for _, typing in ipairs(list) do
    if self.solver:check(liberties.doubt_over_reals(claims.new(self.case, typing)), limits) ~= "unsat" then return end
  end
  self.verdict.over_reals = true
  return true
end

function Search:run()
  local list, occasion = self:plan()
  if not list or liberties.allow_algebra(self.case) and self:holds_over_reals(list, occasion) then return end
  local function is_narrow(typing) return not select(2, survey(claims.new(self.case, typing):doubt())) end
  self.fires_narrow = is_narrow(occasion)
  if not self.fires_narrow then
    local narrow = {}
    for _, typing in ipairs(list) do
      narrow[#narrow + 1] = is_narrow(typing) and typing or nil
    end
    self.fires_narrow = self:occasion_among(narrow) ~= nil
  end
  if not self:cover(occasion) then return end
  for _, typing in ipairs(list) do
    if typing ~= occasion and not self:cover(typing) then return end
  end
  if self:cover_vectors(occasion) and self.options.widths == typings.widths then self:search_extra_typings(occasion) end
end

local function obstacle(case)
  if case.result.kind == "lua" then return "its result is built by Lua" end
  for _, element in ipairs(case.elements) do
    if element.float == "x86_fp80" or element.float == "ppc_fp128" then return "z3 has no " .. element.float end
  end
end

---The verdict on a case. Call it in a task of `moonpass.rules.prover.solver`.
---@param solver moonpass.prover.Solver
---@param case moonpass.rules.Case
---@param options moonpass.ProveOptions With its defaults filled in.
---@return moonpass.prover.Verdict
function decide.case(solver, case, options)
  local verdict = { status = "proved", held = {}, open = {}, lanes = {}, reason = obstacle(case) }
  if verdict.reason then
    verdict.status = "unknown"
    return verdict
  end
  setmetatable({ solver = solver, case = case, options = options, verdict = verdict, has_failed = {} }, Search):run()
  local required = liberties.required(case)
  if verdict.status == "refuted" and #required > 0 and verdict.counterexample.kind == "value" then
    verdict.status, verdict.counterexample = "unknown", nil
    verdict.reason = ("it changes the IEEE result, and the prover cannot tell whether %s allows that")
      :format(table.concat(required, " "))
  end
  return verdict
end

return decide
