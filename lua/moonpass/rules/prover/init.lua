-- Proves rules with z3: whether, wherever a rule fires, its result may stand in for what it matched.
local caches = require "moonpass.rules.prover.cache"
local core = require "moonpass.core"
local decide = require "moonpass.rules.prover.decide"
local expect = require "moonpass.expect"
local outline = require "moonpass.rules.prover.outline"
local solvers = require "moonpass.rules.prover.solver"
local typings = require "moonpass.rules.prover.typings"

---The options of `set:prove`.
---@class moonpass.ProveOptions
---@field jobs? integer How many z3 processes to run; one for each processor.
---@field timeout? number Seconds for each query; 120.
---@field widths? integer[] The integer widths to cover; 1 to 8, 16, 32 and 64.
---@field cache? string|boolean The folder that remembers proofs, or false for none.
---@field z3? string The program to run.
---@field on_result? fun(result: moonpass.Proof, done: integer, total: integer) Is told of each rule as it is decided.

---What the prover found out about one rule.
---@class moonpass.Proof
---@field name string The rule's.
---@field status "proved"|"refuted"|"unknown" The verdict.
---@field rule moonpass.Rule The rule.
---@field widths integer[] Those at which it holds.
---@field open_widths integer[] Those that z3 did not finish.
---@field lanes integer[] The lengths of vector at which it holds.
---@field over_reals? boolean It requires reassoc, and is proved as an identity of real numbers.
---@field reason? string Why it is not proved.
---@field member? string The member of its family that is not.
---@field counterexample? moonpass.Counterexample If it is refuted.
---@field never_fires? boolean It is unknown because no typing or no constants satisfy it, which is an error.
---@field idle_members string[] The members of its family that can never fire.
---@field seconds number Spent on it; 0 if all was in the cache.

local prover = {}

local OPTIONS = {
  jobs = "integer", timeout = "number", widths = "table", cache = "any", z3 = "string", on_result = "function",
}

local function with_defaults(given)
  local options = { jobs = core.processor_count(), timeout = 120, widths = typings.widths }
  for name, value in pairs(expect.options(given, OPTIONS)) do
    options[name] = value
  end
  if options.jobs < 1 or options.jobs > 256 then
    expect.fail("the number of jobs must be a whole number from 1 to 256")
  elseif not (options.timeout > 0 and options.timeout <= 1e6) then
    expect.fail("the time-out must be a positive number of seconds, at most a million")
  end
  for index = 1, math.max(#options.widths, 1) do
    local width = options.widths[index]
    if math.type(width) ~= "integer" or width < 1 or width > 128 then expect.fail "each width must be from 1 to 128" end
  end
  return options
end

local function sorted_keys(set, excluded)
  local list = {}
  for key in pairs(set) do
    list[#list + 1] = not (excluded and excluded[key]) and key or nil
  end
  table.sort(list)
  return list
end

local SEVERITY = { vacuous = 0, proved = 1, unknown = 2, refuted = 3 }

local function combine(rule, verdicts, seconds)
  local proof = { name = rule.name, rule = rule, idle_members = {}, seconds = seconds }
  local sets, worst = { held = {}, open = {}, lanes = {} }, 1
  for index, verdict in ipairs(verdicts) do
    for name, set in pairs(sets) do
      for member in pairs(verdict[name]) do
        set[member] = true
      end
    end
    proof.over_reals = proof.over_reals or verdict.over_reals
    if SEVERITY[verdict.status] > SEVERITY[verdicts[worst].status] then worst = index end
    if verdict.status == "vacuous" and #verdicts > 1 then table.insert(proof.idle_members, rule.cases[index].label) end
  end
  local verdict, case = verdicts[worst], rule.cases[worst]
  proof.widths, proof.open_widths = sorted_keys(sets.held, sets.open), sorted_keys(sets.open)
  proof.lanes, proof.reason, proof.counterexample = sorted_keys(sets.lanes), verdict.reason, verdict.counterexample
  proof.never_fires = verdict.status == "vacuous" or nil
  proof.status = proof.never_fires and "unknown" or verdict.status
  proof.member = verdict.reason and not proof.never_fires and case.label ~= "" and case.label or nil
  local lua_name = outline.of(case).lua_names[1]
  if proof.counterexample and lua_name then
    proof.reason = ("%s (a proof assumes nothing about lua.%s)"):format(proof.reason, lua_name)
  end
  return proof
end

local function z3_version(options)
  local version
  solvers.run({ function(solver) version = solver:exchange("(get-info :version)", 60) end }, 1, options.z3)
  return version and version:match ':version "(.-)"' or error("the z3 program does not answer", 0)
end

---Decides each rule.
---@param rules moonpass.Rule[]
---@param given moonpass.ProveOptions?
---@return moonpass.Proof[] proofs In the order of the rules.
function prover.prove(rules, given)
  local options = with_defaults(given)
  local cache = caches.open(options.cache, z3_version(options))
  local proofs, tasks, done = {}, {}, 0
  for position, rule in ipairs(rules) do
    local verdicts, waiting, seconds = {}, #rule.cases, 0
    for index, case in ipairs(rule.cases) do
      tasks[#tasks + 1] = function(solver)
        local key, verdict = cache:find(case, options.widths)
        if not verdict then
          local started = core.nanoseconds()
          verdict = decide.case(solver, case, options)
          seconds = seconds + (core.nanoseconds() - started) / 1e9
          cache:keep(key, verdict)
        end
        verdicts[index], waiting = verdict, waiting - 1
        if waiting > 0 then return end
        proofs[position], done = combine(rule, verdicts, seconds), done + 1
        if options.on_result then options.on_result(proofs[position], done, #rules) end
      end
    end
  end
  solvers.run(tasks, options.jobs, options.z3)
  return proofs
end

return prover
