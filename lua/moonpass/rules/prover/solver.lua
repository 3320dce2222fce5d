-- A pool of z3 processes. A task is a function that asks one solver a series of questions; tasks run as coroutines, so
-- that all processes are kept busy.
local abstraction = require "moonpass.rules.prover.abstraction"
local core = require "moonpass.core"
local terms = require "moonpass.rules.prover.terms"

---@class moonpass.prover.Limits
---@field seconds number
---@field effort integer? In z3's own units of work, which do not depend on the machine or its load.

---@class moonpass.prover.Solver
---@field excuse string Why the latest answer was "unknown", if it was.
---@field private process moonpass.Process?
---@field private received string
---@field private deadline number
---@field private program string
local Solver = {}
Solver.__index = Solver

local solver = {}

local NO_Z3 = "proofs need the z3 program"
local END = "\nend of answer\n"
-- Time is kept here. z3's own limit is only for a process that outlives this one.
local EFFORT_PER_SECOND, MAX_EFFORT = 30000000, 0xffffffff
local MAX_MEGABYTES = 4096

local TACTICS = {
  bits = "(then simplify propagate-values solve-eqs bit-blast sat)",
  floats = "(then simplify propagate-values fpa2bv simplify propagate-values solve-eqs bit-blast sat)",
  integers = "(then simplify propagate-values smt)",
  reals = "(then simplify propagate-values qfnra-nlsat)",
  quantifiers = "(then simplify fpa2bv simplify bv)",
}

---@private
function Solver:start()
  local process, problem = core.spawn({ self.program, "-in", "-memory:" .. MAX_MEGABYTES,
    "rewriter.hi_fp_unspecified=true" }, true)
  if not process then
    error(("%s (%s)\nInstall it with 'apt-get install z3', 'dnf install z3' or 'brew install z3'.")
      :format(NO_Z3, problem), 0)
  end
  self.process = process
  process:write "(push)"
end

---Ends the process; the next question starts another.
function Solver:stop()
  if self.process then self.process:kill() end
  self.process = nil
end

---What z3 prints for some commands, or nil if it dies or overruns its time.
---@param commands string
---@param seconds number
---@return string?
function Solver:exchange(commands, seconds)
  if not self.process then self:start() end
  self.received, self.deadline = "\n", core.nanoseconds() + seconds * 1e9
  self.process:write(commands .. '(echo "end of answer")\n')
  return coroutine.yield()
end

---@return boolean is_over
---@return string? answer
function Solver:poll()
  local text = self.process:read()
  self.received = self.received .. (text or "")
  if self.received:sub(-#END) == END then return true, self.received:sub(2, -#END) end
  if text and core.nanoseconds() < self.deadline then return false end
  self:stop()
  return true
end

local HEX = {}
for digit = 0, 15 do
  HEX[("%x"):format(digit)] = ("%d%d%d%d"):format(digit >> 3, digit >> 2 & 1, digit >> 1 & 1, digit & 1)
end

-- z3 answers "(eval)" with one value on each line.
local function parse_values(text, wanted)
  local model, index = {}, 0
  for line in text:gmatch "[^\n]+" do
    index = index + 1
    model[wanted[index] or index] = line:match "^#b([01]+)$" or ({ ["true"] = "1", ["false"] = "0" })[line]
      or line:match "^#x%x+$" and line:sub(3):gsub(".", HEX)
  end
  for _, term in ipairs(wanted) do
    if not model[term] then return nil end
  end
  return model
end

-- The first of these that a problem mentions chooses its tactic.
local SIGNS = {
  { "(forall ", "quantifiers" }, { " Int)", "integers" }, { " Real)", "reals" },
  { "fp", "floats" }, { "Floating", "floats" },
}

local function tactic_for(text)
  for _, sign in ipairs(SIGNS) do
    if text:find(sign[1], 1, true) then return TACTICS[sign[2]] end
  end
  return TACTICS.bits
end

---Whether a formula has a model, and if so the bits of some terms in it, most significant first.
---@param formula moonpass.prover.Term
---@param limits moonpass.prover.Limits
---@param wanted moonpass.prover.Term[]?
---@return "sat"|"unsat"|"unknown"
---@return table<moonpass.prover.Term, string>? model
function Solver:check(formula, limits, wanted)
  if formula == terms.FALSE then return "unsat" end
  if formula == terms.TRUE and not wanted then return "sat" end
  local declarations, declared, evaluations = {}, {}, {}
  local function declare(variable)
    declarations[#declarations + 1] = not declared[variable] and terms.declaration(variable) or nil
    declared[variable] = true
  end
  local assertion = terms.text(abstraction.lower(formula), declare)
  for index, term in ipairs(wanted or {}) do
    evaluations[index] = ("(eval %s :completion true)"):format(terms.text(abstraction.lower(term), declare))
  end
  local problem = ("%s(assert %s)"):format(table.concat(declarations), assertion)
  local effort = limits.effort or math.min(math.ceil(limits.seconds * EFFORT_PER_SECOND), MAX_EFFORT)
  local answer = self:exchange(("(pop)(set-option :rlimit %d)(push)%s(check-sat-using %s)"):format(effort, problem,
    tactic_for(problem)), limits.seconds)
  -- z3 goes on after an error, and would answer another question than this one.
  local verdict = answer and answer:match "^(%a+)\n$"
  local complaint = answer and answer:match '%(error "(line [^\n]*)"%)'
  self.excuse = complaint and not complaint:find "cancel" and not complaint:find "resource"
    and "z3 failed: " .. complaint
    or "z3 ran out of time"
  if not verdict then
    self:stop()
    return "unknown"
  end
  if verdict ~= "sat" or not wanted then return verdict end
  local model = parse_values(self:exchange(table.concat(evaluations), limits.seconds) or "", wanted)
  return model and "sat" or "unknown", model
end

-- Gives a solver tasks until it is waiting for an answer or none is left.
local function advance(worker, next_task, answer)
  while true do
    if not worker.thread then
      local task = next_task()
      if not task then return end
      worker.thread, answer = coroutine.create(task), worker.solver
    end
    local is_well, problem = coroutine.resume(worker.thread, answer)
    if not is_well then
      error(tostring(problem):find(NO_Z3, 1, true) and problem or debug.traceback(worker.thread, problem), 0)
    end
    if coroutine.status(worker.thread) ~= "dead" then return end
    worker.thread = nil
  end
end

---Runs tasks to their ends, on up to `jobs` processes.
---@param tasks fun(solver: moonpass.prover.Solver)[]
---@param jobs integer
---@param program string? The path of z3.
function solver.run(tasks, jobs, program)
  local taken = 0
  local function next_task()
    taken = taken + 1
    return tasks[taken]
  end
  local workers <close> = setmetatable({}, { __close = function(all)
    for _, worker in ipairs(all) do
      worker.solver:stop()
    end
  end })
  for index = 1, math.min(jobs, #tasks) do
    workers[index] = { solver = setmetatable({ program = program or "z3" }, Solver) }
    advance(workers[index], next_task)
  end
  repeat
    local busy, processes = {}, {}
    for _, worker in ipairs(workers) do
      if worker.thread then busy[#busy + 1], processes[#processes + 1] = worker, worker.solver.process end
    end
    core.wait_for_any(processes, #busy > 0 and 0.1 or 0)
    for _, worker in ipairs(busy) do
      local is_over, answer = worker.solver:poll()
      if is_over then advance(worker, next_task, answer) end
    end
  until #busy == 0
end

return solver
