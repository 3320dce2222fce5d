-- The module at the prompt and the commands on it. A saved script runs in the same environment.
local core = require "moonpass.core"
local diff = require "moonpass.diff"
local mp = require "moonpass"
local show = require "moonpass.repl.show"
local stable_text = require "moonpass.stable_text"

local MOST_UNDOS, MOST_DIFF_LINES = 100, 400
local COMPILED = { c = "clang", cc = "clang++", cpp = "clang++", cxx = "clang++" }

---@class moonpass.repl.Workbench
---@field environment table The prompt's globals, with `m` and the commands.
---@field script string[] The inputs that have succeeded, as Lua.
---@field ask? fun(prompt: string): string? Asks the person at the terminal, if there is one.
---@field private rules moonpass.RuleSet[] Those typed so far.
---@field private states table[] The valid states that `m` has been in, the current one last.
---@field private pasting? { base: string, text: string, problem?: string }
local Workbench = {}
Workbench.__index = Workbench

---What can be typed at the prompt besides Lua, IR and rules.
---@class moonpass.Prompt
---@field show fun(...: any) Prints values as the prompt does.
local commands = {}

local function is_valid(m) return not core.problem_in_edits(m) end

-- Printing a large module takes time, so it is done again only after an edit.
local function snapshot(bench)
  local m, last = bench.environment.m, bench.states[#bench.states]
  local is_module, edits = pcall(core.edit_count, m)
  local is_same = is_module and last and last.m == m and last.edits == edits
  if not is_same and not (is_module and select(2, pcall(is_valid, m)) == true) then return nil end
  local text = is_same and last.text or tostring(m)
  return { m = m, edits = edits, text = text, name = m.name, version = m.llvm_version, rules = bench.rules }
end

local function restore(bench, state)
  local now = snapshot(bench)
  if not now or now.text ~= state.text then
    state.m = mp.parse(state.text, state.name, { llvm_version = state.version })
    bench.environment.m, state.edits = state.m, core.edit_count(state.m)
  end
  bench.rules = state.rules
end

---Notes the state after a change, for `undo`. A module that is still being built is not noted.
function Workbench:checkpoint()
  local now, last = snapshot(self), self.states[#self.states]
  if now and last and last.text == now.text and last.rules == now.rules then
    self.states[#self.states] = now
  elseif now then
    table.insert(self.states, now)
    if #self.states > MOST_UNDOS + 1 then table.remove(self.states, 1) end
  end
  self.is_settled = now ~= nil
end

---Takes back whatever a failed input did, unless it began with a module that was still being built.
function Workbench:roll_back()
  if self.is_settled then restore(self, self.states[#self.states]) end
end

---Ends a run of pasted IR, and raises if it still does not make a module.
function Workbench:finish_pasting()
  local problem = self.pasting and self.pasting.problem
  self.pasting = nil
  if problem then error(problem, 0) end
end

local function compile(path, driver, flags)
  local clang = require "moonpass.clang"
  local folder <close> = clang.scratch_folder()
  local compiler = os.getenv "MOONPASS_CLANG" or driver .. "-22"
  local status = clang.run { compiler, "-O2", "-Xclang", "-disable-llvm-passes", "-fno-discard-value-names", "-S",
    "-emit-llvm", "-o", folder.path .. "/module.ll", (path:gsub("^%-", "./-")), table.unpack(flags) }
  if status ~= 0 then error(("%s could not compile %s"):format(compiler, path), 0) end
  local file <close> = assert(io.open(folder.path .. "/module.ll", "rb"))
  return mp.parse(file:read "a", path)
end

---Makes `m` a file of IR, or a C or C++ file as clang-22 (or $MOONPASS_CLANG) emits it before optimizing.
---@param bench table
---@param path string
---@param ... string Flags for clang.
function commands.open(bench, path, ...)
  local driver = COMPILED[tostring(path):match "%.(%a+)$"]
  local m, count = driver and compile(path, driver, { ... }) or mp.read(path), 0
  for _ in m:functions() do
    count = count + 1
  end
  bench.environment.m = m
  print(("m is %s, with %d function%s"):format(path, count, count == 1 and "" or "s"))
end

local function without_function(text, name)
  local header = "\n *de%a+ [^\n@]*@" .. name:gsub("%p", "%%%0") .. "%([^\n]*"
  return ("\n" .. text):gsub(header .. "{ *\n.-\n *}", ""):gsub(header, ""):sub(2)
end

---Adds IR to `m`, in place of any function of the same name. A whole module replaces `m`. Typing IR does the same.
---@param bench table
---@param text string
function commands.paste(bench, text)
  local pasting = bench.pasting or { base = tostring(bench.environment.m), text = "" }
  local base, earlier = pasting.base, pasting.text
  if ("\n" .. text):find "\nsource_filename" or text:find "^%s*; ModuleID" then base = "" end
  for name in ("\n" .. text):gmatch '\n%s*de%a+ [^\n@]*@("?[^("]*"?)%(' do
    base, earlier = without_function(base, name), without_function(earlier, name)
  end
  local whole = earlier .. text .. "\n"
  local is_read, result = pcall(mp.parse, whole .. base, "pasted")
  -- What is pasted next may yet define a missing name.
  if not is_read and not tostring(result):find "^[^\n]*is not defined" then error(result, 0) end
  bench.pasting = { base = base, text = whole, problem = not is_read and result or nil }
  if is_read then bench.environment.m = result end
end

local function show_changes(m, work)
  local print_function, before, lines, changed = stable_text.printer(), {}, 0, 0
  for f in m:functions() do
    before[f] = stable_text.printout(f)
  end
  local result = work()
  for f in m:functions() do
    local old = before[f]
    local is_changed = not old or old.text ~= tostring(f)
    changed = changed + (is_changed and 1 or 0)
    if is_changed and lines < MOST_DIFF_LINES then
      local hunks = diff.unified(old and print_function(f, old) or "", print_function(f))
      show.diff(f.ref .. "\n" .. hunks)
      lines = lines + select(2, hunks:gsub("\n", ""))
    end
  end
  local note = lines >= MOST_DIFF_LINES and "; the first are shown" or ""
  print(("%d function%s changed%s"):format(changed, changed == 1 and "" or "s", note))
  return result
end

local function run_passes(bench, passes, unit)
  local m = bench.environment.m
  local pipeline = mp.pipeline(passes or "sroa,instcombine,gvn-pre")
  unit = type(unit) == "string" and (m:get(unit) or error("m has no function '" .. unit .. "'", 0)) or unit
  return pipeline:run(unit or m, { rules = bench.rules })
end

---Runs passes, with the rules typed so far, and shows the diff. `report` is then the run's report.
---@param bench table
---@param passes? any What mp.pipeline takes; by default "sroa,instcombine,gvn-pre".
---@param unit? string|moonpass.Function One function; by default all of `m`.
function commands.run(bench, passes, unit)
  bench.environment.report = show_changes(bench.environment.m, function() return run_passes(bench, passes, unit) end)
end

---Runs passes and stops at each rule that fires: Enter goes on, "c" goes on to the end, and "q" takes it all back.
---@param bench table
---@param passes? any By default "instcombine".
---@param unit? string|moonpass.Function
function commands.step(bench, passes, unit)
  local ask = bench.ask
  local observer = mp.rules.on_firing(function(firing)
    show.diff(tostring(firing))
    local answer = ask and (ask "[Enter, c, q] " or "q")
    if answer == "q" then error("stopped; m is as it was", 0) end
    ask = answer ~= "c" and ask or nil
  end)
  local _ <close> = setmetatable({}, { __close = function() mp.rules.on_firing(observer) end })
  run_passes(bench, passes or "instcombine", unit)
end

---Proves rules and, unless one is refuted, applies them to `m` and keeps them for `run`. Typing a rule does the same.
---@param bench table
---@param text string
function commands.rule(bench, text)
  local set = mp.rules.parse(text, { name = "typed", lua = bench.environment })
  for _, result in ipairs(set:prove()) do
    local verdict = require "moonpass.rules.prover.report".proof(result)
    if result.status == "refuted" then error(verdict, 0) end
    print(verdict)
  end
  bench.rules = { set, table.unpack(bench.rules) }
  local m = bench.environment.m
  show_changes(m, function() return mp.pipeline { mp.passes.instcombine { rules = set } }:run(m) end)
end

---Takes back the last change to `m` or the last rule. Handles into the old `m` do not follow.
function commands.undo(bench)
  bench:checkpoint()
  if bench.is_settled and #bench.states == 1 then error("there is nothing to undo", 0) end
  if bench.is_settled then table.remove(bench.states) end
  restore(bench, bench.states[#bench.states])
end

---Writes what has been typed, less what failed, as a script for lua5.4.
---@param bench table
---@param path string
function commands.save(bench, path)
  local opening = 'local _ENV = require "moonpass.repl.workbench".new().environment\n'
  core.write_file(path, opening .. table.concat(bench.script, "\n") .. "\n")
end

---Describes a name, a function, a pass or an object; or with nothing, the prompt.
---@param bench table
---@param subject? any
function commands.help(bench, subject)
  for name in pairs(commands) do
    if subject == bench.environment[name] then subject = "Prompt." .. name end
  end
  local text = mp.help(subject == nil and "Prompt" or subject)
  print((text:gsub("%(bench,? ?", "("):gsub("\n *bench table", "")))
  if subject == nil then print "Try help(mp), help(m), help(mp.passes) or help 'replace_with'." end
end

---A workbench with an empty module.
---@return moonpass.repl.Workbench
function Workbench.new()
  local environment = setmetatable({ mp = mp, m = mp.module "m", show = show.values }, { __index = _G })
  local bench = setmetatable({ environment = environment, script = {}, rules = {}, states = {} }, Workbench)
  for name, command in pairs(commands) do
    environment[name] = function(...)
      if name ~= "paste" then bench:finish_pasting() end
      command(bench, ...)
      bench:checkpoint()
    end
  end
  bench:checkpoint()
  return bench
end

return Workbench
