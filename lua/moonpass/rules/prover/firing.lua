-- Tests that the engine does what was proved. z3 finds constants for which a rule should fire; the pattern is written
-- out as IR, instcombine runs with that rule alone, and the interpreter compares the function before and after.
local abstraction = require "moonpass.rules.prover.abstraction"
local claims = require "moonpass.rules.prover.claim"
local expressions = require "moonpass.rules.prover.expressions"
local floats = require "moonpass.rules.prover.floats"
local instance = require "moonpass.rules.prover.instance"
local mp = require "moonpass"
local numerals = require "moonpass.rules.prover.numerals"
local outline = require "moonpass.rules.prover.outline"
local Set = require "moonpass.rules.set"
local solvers = require "moonpass.rules.prover.solver"
local terms = require "moonpass.rules.prover.terms"
local typings = require "moonpass.rules.prover.typings"

---What firing one rule showed.
---@class moonpass.Trial
---@field name string
---@field rule moonpass.Rule
---@field status "agreed"|"differed"|"idle" An idle rule fired on none of its instances.
---@field pairs { before: string, after: string }[] The modules on which it fired; the last is the one that differed.
---@field runs integer The inputs that were compared.
---@field mismatch? moonpass.Mismatch

local firing = {}

local WIDTHS = { 1, 3, 5, 8, 16, 32, 64 }
local LIMITS = { seconds = 30, effort = 1000000 }
local RUNS, TRIES_FOR_EACH_INSTANCE = 200, 3
local CLASSES = { "snan", "qnan", "ninf", "nnorm", "nsub", "nzero", "pzero", "psub", "pnorm", "pinf" }

local function generator(seed)
  return function(limit)
    seed = seed * 6364136223846793005 + 1442695040888963407
    return (seed >> 33) % limit
  end
end

local function edge_value(random, width)
  local top = math.min(width, 64) - 1
  local bases = { 0, 1 << top, 1 << random(top + 1), random(top + 2), -random(9), random(1 << 30) * 0x9e3779b97f4a7c15 }
  return terms.int(width, bases[random(#bases) + 1] + random(3) - 1)
end

-- Wishes for the constants and the flags, so that z3 does not always give the same ones.
local function wishes(encoder, random)
  local list = {}
  for _, node in ipairs(outline.of(encoder.case).constants) do
    for lane = 1, encoder:lane_count(node.type) do
      local constant = expressions.constant(encoder, node, lane)
      table.insert(list, random(#list + 1) + 1, terms.equal(constant, edge_value(random, constant.sort)))
    end
  end
  for _, flag in ipairs(encoder.unwritten) do
    table.insert(list, random(#list + 1) + 1, random(2) == 0 and flag or ~flag)
  end
  return list
end

-- Keeps an input near its value in the model, in ways that analyses can see.
local function narrowed(writer, node, parameter, free_bits)
  local encoder = writer.encoder
  local scalar, type = encoder:scalar(node.type.element), writer:type(node.type)
  local member = encoder:input(node, 1).members[1]
  if node.type.is_pair then
    return " noundef"
  elseif scalar.class == "pointer" then
    return writer.read(member):sub(-scalar.width):find "1" and " noundef nonnull" or " noundef"
  elseif scalar.format then
    local class, excluded = writer.read(floats.class(floats.from_bits(scalar.format, member), member)), {}
    for bit, name in ipairs(CLASSES) do
      excluded[#excluded + 1] = class:sub(-bit, -bit) == "0" and name or nil
    end
    return (" noundef nofpclass(%s)"):format(table.concat(excluded, " "))
  end
  local value = writer.read(member)
  local function constant(free, fixed)
    local binary = value:gsub("()(.)", function(at, bit)
      return free_bits[at % #free_bits + 1] and free or fixed or bit
    end)
    return writer:by_lane(node.type, function() return numerals.constant(scalar, binary) end)
  end
  local masked = writer:emit("and %s %s, %s", type, parameter, constant("1", "0"))
  return " noundef", writer:emit("or %s %s, %s", type, masked, constant "0")
end

-- Versions of the pattern whose inputs are known better and better.
local function versions(claim, read, free_bits)
  local texts, writer = {}, instance.writer(claim.encoder, read)
  local dresses = { function() end, function() return " noundef" end }
  for _, pattern in ipairs(#claim.encoder.facts > 0 and free_bits or {}) do
    dresses[#dresses + 1] = function(node, parameter) return narrowed(writer, node, parameter, pattern) end
  end
  for index, dress in ipairs(dresses) do
    texts[index] = writer:module { writer:define("f", claim.encoder.case.root, dress) }
  end
  return texts
end

local function instantiate(solver, claim, random)
  local free_bits = { {}, {} }
  for position = 1, 64 do
    free_bits[1][position], free_bits[2][position] = random(2) == 0, random(5) == 0
  end
  local occasion, wanted = claim:occasion(true), wishes(claim.encoder, random)
  while true do
    local formula = abstraction.weaken(claim.encoder, occasion & terms.all(wanted), false)
    local _, texts = instance.describe_model(solver, formula, LIMITS, function(read)
      return versions(claim, read, free_bits)
    end)
    if texts or #wanted == 0 then return texts or {} end
    wanted = table.move(wanted, 1, #wanted // 2, 1, {})
  end
end

local function fire(trial, entry, text)
  local before, after, count = mp.parse(text, trial.name), mp.parse(text, trial.name), 0
  local rules = Set.new { entry }:traced(function() count = count + 1 end)
  -- Alone, a rule may undo one of the pass's own steps for ever, which says nothing about its result.
  local pass = mp.passes.instcombine { rules = rules }
  local ended, problem = pcall(pass.run, pass, after)
  if not ended and not tostring(problem):find(trial.name, 1, true) then error(problem, 0) end
  if count == 0 or not ended then return false end
  local comparison = mp.compare(before:get "f", after:get "f", { runs = RUNS })
  table.insert(trial.pairs, { before = text, after = tostring(after) })
  trial.runs, trial.mismatch = trial.runs + comparison.compared, comparison.mismatch
  trial.status = comparison.mismatch and "differed" or "agreed"
  return true
end

local function try_case(solver, trial, entry, case, count, random)
  local shapes, fired = typings.shapes(case, { 2 }), 0
  for attempt = 1, count * TRIES_FOR_EACH_INSTANCE do
    local list = #shapes > 0 and typings.list(case, shapes[random(4) == 0 and random(#shapes) + 1 or 1], WIDTHS) or {}
    if #list == 0 or fired == count or trial.mismatch then return end
    local typing = attempt == 1 and typings.sorted(list, "distance")[1] or list[random(#list) + 1]
    for _, text in ipairs(instantiate(solver, claims.new(case, typing), random)) do
      if fire(trial, entry, text) then
        fired = fired + 1
        break
      end
    end
  end
end

---Fires each rule of a set on instances of its pattern.
---@param set moonpass.RuleSet
---@param options? { instances: integer?, seed: integer?, jobs: integer? } For each member of a family, 3; 0; 1.
---@return moonpass.Trial[]
function firing.try(set, options)
  options = options or {}
  local trials, tasks = {}, {}
  for position, entry in ipairs(set:entries()) do
    local trial = { name = entry.name, rule = entry.rule, status = "idle", pairs = {}, runs = 0 }
    trials[position] = trial
    tasks[position] = function(solver)
      local random = generator((options.seed or 0) * 1000003 + position)
      for _, case in ipairs(entry.rule.cases) do
        if case.result.kind ~= "lua" then try_case(solver, trial, entry, case, options.instances or 3, random) end
      end
    end
  end
  solvers.run(tasks, options.jobs or 1)
  return trials
end

return firing
