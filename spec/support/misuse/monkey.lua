-- Uses the public interface at random: also from inside its own hooks, loops, finalizers and abandoned coroutines.
-- Only Lua errors may come of it, and a module that verifies must print as IR that reads back.
local Arguments = require "spec.support.misuse.arguments"
local catalog = require "spec.support.misuse.catalog"
local mp = require "moonpass"
local words = require "spec.support.misuse.words"

local pick, one_in = Arguments.pick, Arguments.one_in

local Monkey = setmetatable({}, { __index = Arguments })
Monkey.__index = Monkey

local MAX_NESTING, MAX_KEPT, MAX_STEPS, RETRIES = 3, 12, 3000, 10
local FAULTS = { "internal error", "half changed", "not enough memory" }

-- `tally` counts the calls, and has the labels of the names that were `reached` and `accepted`.
function Monkey.new(sources, tally)
  local self = { sources = sources, tally = tally, kept = {}, near = {}, types = {}, depth = 0, budget = 0 }
  return setmetatable(self, Monkey)
end

local function add(lists, key, value)
  lists[key] = lists[key] or {}
  table.insert(lists[key], value)
end

-- A handle's metatable reads as the name of its class.
local function class_of_handle(handle)
  local name = getmetatable(handle)
  return name == "SSA updater" and "moonpass.SsaUpdater" or "moonpass." .. tostring(name):gsub("^%l", string.upper)
end

function Monkey:keep(value, class)
  if type(value) == "table" and not getmetatable(value) then
    return value[1] and self:keep(pick(value), class and class:gsub("%[%]", ""))
  end
  class = type(value) == "userdata" and class_of_handle(value) or type(value) == "table" and class or type(value)
  for _, name in ipairs(catalog.lineage(class)) do
    self.kept[name] = self.kept[name] or {}
    self.kept[name][math.random(math.min(#self.kept[name] + 1, MAX_KEPT))] = value
  end
end

-- What is in the function now. The edits until the next look make some of it stale.
function Monkey:look_at(f)
  local near, types = { ["moonpass.Module"] = { f.module } }, {}
  local function see(value)
    types[value] = value.type
    for _, class in ipairs(catalog.lineage(class_of_handle(value))) do add(near, class, value) end
    add(near, value.type, value)
    add(near, value.type.kind, value)
    add(near, value.opcode or "other", value)
  end
  see(f)
  for _, argument in ipairs(f.args) do see(argument) end
  for block in f:blocks() do see(block) end
  for inst in f:instructions() do
    see(inst)
    add(near, "moonpass.Builder", mp.builder(inst))
    local operand = pick(inst.operands)
    if operand and operand.is_constant then see(operand) end
  end
  for _, iterator in ipairs { f.module:globals(), f.module:declarations(), f.module:functions() } do
    for global in iterator do
      for _, class in ipairs(catalog.lineage "moonpass.Global") do add(near, class, global) end
    end
  end
  self.f, self.near, self.types = f, near, types
end

function Monkey:look_around()
  local definitions = {}
  for f in self.m:functions() do definitions[#definitions + 1] = f end
  self:look_at(not one_in(4) and self.f or pick(definitions))
end

-- The order of `pairs` differs from run to run, and a seed must not.
local function sorted_fields(record)
  local fields = {}
  for name in pairs(record) do fields[#fields + 1] = name end
  table.sort(fields)
  for index, name in ipairs(fields) do fields[index] = record[name] end
  return fields
end

function Monkey:callback()
  local boldness = math.random(0, 6)
  return function(...)
    local outer_builders = self.near["moonpass.Builder"]
    for _, value in ipairs { ... } do
      self:keep(value)
      if getmetatable(value) == "builder" then self.near["moonpass.Builder"] = { value } end
      for _, field in ipairs(getmetatable(value) == "record" and sorted_fields(value) or {}) do
        self:keep(field)
        if getmetatable(field) == "instruction" and self.budget > 0 then pcall(self.look_at, self, field.func) end
      end
    end
    for _ = 1, boldness do self:attempt() end
    self.near["moonpass.Builder"] = outer_builders
    local choice = math.random(50)
    if choice <= 3 then ({ error, coroutine.yield, function() error(self:anything()) end })[choice]() end
    return choice <= 15 and self:anything() or choice <= 45 and self.budget > 0
  end
end

-- These could run for as long as the program or a proof does, so their arguments are cut down first.
local TAMED = {}

TAMED["moonpass.interpreter"] = function(values)
  values[2], values.n = type(values[2]) == "table" and values[2] or {}, 2
  if not getmetatable(values[2]) then values[2].max_steps = MAX_STEPS end
end

TAMED["moonpass.Function.run"] = function(values)
  local interpreter = mp.interpreter(values[1].module, { max_steps = MAX_STEPS, output = type })
  assert(interpreter:try(table.unpack(values, 1, values.n)).status ~= "limit")
end

TAMED["moonpass.compare"] = function(values)
  values[3], values.n = { runs = 3, max_steps = MAX_STEPS, seed = math.random(9), enter_callees = one_in(2) }, 3
end

-- Its options also name a program to start and a folder to write in.
TAMED["moonpass.RuleSet.prove"] = function(values)
  values[1], values[2], values.n = values[1]:filter "none", { cache = false, widths = { math.random(0, 2) } }, 2
end

TAMED["moonpass.RuleSet.rules"] = function(values)
  values[1] = #values[1] > 100 and values[1]:filter "mul_pow2" or values[1]
end

TAMED["moonpass.Prompt.rule"] = function(values)
  values[1] = type(values[1]) == "string" and values[1]:gsub("=>", "") or values[1]
end

local MAKERS = {}
for _, entry in ipairs(catalog.entries) do
  add(MAKERS, entry.type:gsub("[][?]", ""), entry)
end

-- An analysis or the like is made on demand, since the kept ones are soon of another module.
function Monkey:receiver(class)
  if catalog.namespaces[class] then return catalog.namespaces[class] end
  if not self.near[class] and MAKERS[class] and self.makers < MAX_NESTING then
    self.makers = self.makers + 1
    local is_made, made = self:try(pick(MAKERS[class]))
    self.makers = self.makers - 1
    if is_made and getmetatable(made) then add(self.near, class, made) end
  end
  local favoured = class == "moonpass.Instruction" and one_in(3) and pick(self.near[pick { "phi", "switch", "call" }])
  return favoured or self:object(class) or error "nothing to use it on"
end

function Monkey:use(entry)
  local object = self:receiver(entry.owner)
  local result = object[entry.name]
  self.tally.calls = self.tally.calls + 1
  self.tally.reached[entry.label] = true
  if entry.takes then
    local values = self:for_parameters(entry.takes)
    if entry.is_method then
      values = table.pack(one_in(40) and self:anything() or object, table.unpack(values, 1, values.n))
    end
    if TAMED[entry.label] then TAMED[entry.label](values) end
    result = result(table.unpack(values, 1, values.n))
  elseif type(object) == "userdata" and one_in(2) then
    object[entry.name] = not one_in(8) and self:of_type(entry.type, entry.name) or nil
  end
  self.tally.accepted[entry.label] = true
  self:keep(result, (entry.type:gsub("%?", "")))
  return result
end

local ACTS = {}

function ACTS.collect()
  collectgarbage "step"
end

function ACTS:loop()
  for value in pick(self.kept["function"]) do
    self:keep(value)
    self:attempt()
    if self.budget <= 0 then break end
  end
end

function ACTS:operate()
  local a, b = self:anything(), self:anything()
  return pick { tostring, pairs, function() return a .. b end, function() return #a + b end }(a)
end

function ACTS:read_record()
  return pick(self.kept["moonpass.Record"])[pick { "inst", "alloca", "size", "block", "slices", "cost", 1 }]
end

function ACTS:run_passes()
  local pipeline, m = mp.pipeline { self:step(), self:step() }, self.m
  local succeeded, result = pcall(pipeline.run, pipeline, one_in(2) and m or self.f, { jobs = 2, verify_each = true })
  self:judge(type(result) == "string" and result or "a run", pcall(m.verify, m))
  self:keep(succeeded and result, "moonpass.Report")
end

-- What happens here depends on the threads' timing, so it is kept from the rest, which repeats with its seed.
function ACTS:run_on_workers()
  local pipeline, seed = mp.pipeline { self.hooked_pass "spec.support.misuse.policy", "instcombine" }, math.random(0)
  self:judge("a worker", pcall(pipeline.run, pipeline, mp.parse(pick(self.sources)), { jobs = 3 }))
  math.randomseed(seed)
end

function ACTS:load_rules()
  local text = words.by_name.text[#words.by_name.text - math.random(0, 1)]
  local set = mp.rules.parse(text, { lua = { ask = self:callback() } })
  self:keep(one_in(3) and set:traced(self:callback()) or set, "moonpass.RuleSet")
end

-- This finalizer may run in the middle of any call.
function ACTS:leave_finalizer()
  local value = self:operand()
  setmetatable({}, { __gc = function() pcall(function() value:erase() end) end })
end

-- This one brings back objects whose module has been freed.
function ACTS:resurrect()
  local function bury(f)
    local objects = { f, f.module, f.entry.first, f.type, f:blocks(), mp.builder(f.entry), mp.ssa_updater(f, "i8"),
      mp.interpreter(f.module, { max_steps = MAX_STEPS }) }
    setmetatable(objects, { __gc = function() self.revived = objects end })
  end
  bury(mp.parse "define void @f() { ret void }":get "f")
  collectgarbage()
  for _, object in ipairs(self.revived) do self:keep(object) end
end

-- Only an unfinished block can take a terminator.
function ACTS:finish_block()
  local block = one_in(2) and self.f:add_block() or self:object "moonpass.Block"
  if block.terminator then block.terminator:erase() end
  self.near["moonpass.Builder"] = { mp.builder(block) }
  for _ = 1, 60 do
    if not block.terminator then self:try(pick(catalog.entries_of["moonpass.Builder"])) end
  end
  self:look_at(self.f)
end

function ACTS:resume()
  return pick { coroutine.resume, coroutine.close }(pick(self.kept.thread))
end

local ACT_LIST = {
  Monkey.look_around, Monkey.look_around, Monkey.look_around, ACTS.collect, ACTS.loop, ACTS.operate, ACTS.read_record,
  ACTS.run_passes, ACTS.run_passes, ACTS.leave_finalizer, ACTS.finish_block, ACTS.resume,
}
local SLOW_ACTS = { ACTS.load_rules, ACTS.resurrect, ACTS.run_on_workers }

-- Methods can do more harm than fields, so they get more turns. One that refuses is tried again with other arguments.
function Monkey:act()
  if one_in(10) then return pick(one_in(20) and SLOW_ACTS or ACT_LIST)(self) end
  local entry = pick(catalog.entries)
  entry = entry.takes and entry or pick(catalog.entries)
  for _ = 1, RETRIES do
    if self:try(entry) then return end
  end
end

-- Passes on what pcall has returned, but notes an error that is the library's fault.
function Monkey:judge(place, succeeded, result)
  for _, fault in ipairs(not succeeded and type(result) == "string" and FAULTS or {}) do
    if result:find(fault) then self.fault = self.fault or ("%s: %s"):format(place, result) end
  end
  return succeeded, result
end

function Monkey:try(entry)
  return self:judge(entry.label, pcall(self.use, self, entry))
end

function Monkey:attempt()
  if self.depth >= MAX_NESTING or self.budget <= 0 then return end
  local depth, thread = self.depth, coroutine.create(self.act)
  self.depth, self.budget = depth + 1, self.budget - 1
  self:judge("a turn", coroutine.resume(thread, self))
  self.depth = depth
  if coroutine.status(thread) == "suspended" then self:keep(thread) end
end

-- Works on a fresh module for a while. Most of a longer life would be spent invalid.
function Monkey:play(turns)
  self.m, self.f = mp.parse(pick(self.sources)), nil
  self:keep(self.m)
  self:keep(mp.rules.pattern("mul %x, C if lua.ask(%x)", { lua = { ask = self:callback() } }), "moonpass.Pattern")
  self:keep(mp.passes.sroa, "moonpass.PassConstructor")
  self:look_around()
  self.budget, self.makers = turns, 0
  while self.budget > 0 do self:attempt() end
  mp.rules.on_firing()
  mp.on_notice(type)
  assert(not self.fault, self.fault)
  if self.m:verify() then
    local is_read, problem = pcall(mp.parse, tostring(self.m))
    assert(is_read, ("%s\n%s"):format(problem, self.m))
  end
end

return Monkey
