-- Calls the interface at random, mostly wrongly. Nothing may come of it but Lua errors, and whatever verifies must
-- print as IR that reads back. MOONPASS_MISUSE_SEEDS runs more seeds.
local core = require "moonpass.core"
local handles = require "spec.support.handles"
local mp = require "moonpass"
local shell = require "spec.support.shell"

local SEEDS, CALLS = tonumber(os.getenv "MOONPASS_MISUSE_SEEDS") or 16, 2500

local source = handles.diamond .. handles.nest .. shell.read "examples/sample.ll" .. [[
@other = alias i32, ptr @counter

define void @throws(<2 x i8> %v, { i32, ptr } %s) personality ptr @trace {
  invoke void @trace(i32 1) to label %done unwind label %pad
pad:
  %e = landingpad { ptr, i32 } cleanup
  resume { ptr, i32 } %e
done:
  switch i32 0, label %exit [ i32 1, label %exit ]
exit:
  ret void
}
]]

local plain = {
  0, 1, 2, -1, 1.5, 1 << 40, math.mininteger, 0 / 0, true, false, type, io.stdout, coroutine.create(type), "", "x",
  "a\0b", "i32", "i1", "ptr", "void", "label", "token", "metadata", "double", "<2 x i8>", "{ i32, ptr }", "i32 (i32)",
  "i32 7", "i1 true", "ptr null", "poison", "ptr @pick", "eq", "add", "phi", "umin", "memset", "acquire", "internal",
  "nounwind", "result", "pick", "sum", "dbg", "range", "!{}", "fastcc", "...", "sroa", "fixpoint(dce)",
  "byval(i32)", "common", "hidden", "private", "sadd",
}

local option_names = { "name", "nsw", "fast", "align", "ordering", "signature", "count", "initializer", "cleanup" }

-- These touch files, or run for as long as the program does.
local skipped = { write = true, run = true }

local lua_members = {
  dominators = { "dominates", "parent", "children", "frontier", "common", "preorder" },
  loops = { "all", "innermost", "depth" },
  loop = { "blocks", "exits", "preheader", "contains", "make_preheader" },
  liveness = { "live_in", "is_live_out" },
  ["call graph"] = { "order", "components", "callees", "is_recursive" },
}

local function pick(list)
  return list[math.random(#list)]
end

local Monkey = {}
Monkey.__index = Monkey

function Monkey:keep(value, depth)
  local class = type(value) == "table" and getmetatable(value)
  if type(value) == "userdata" or class and lua_members[class.__name] then
    self.objects[math.random(math.min(#self.objects + 1, 150))] = value
  elseif type(value) == "table" and depth < 2 then
    self:keep(value[math.random(#value + 1)], depth + 1)
  elseif type(value) == "function" then
    self.iterator = value
  end
end

-- Something in the function that it is working on, where a call has a fair chance of being accepted.
function Monkey:neighbour()
  local values = { self.m, self.f, table.unpack(self.f.args) }
  for block in self.f:blocks() do
    values[#values + 1] = block
    for inst in block:instructions() do
      values[#values + 1] = inst
    end
  end
  return pick(values)
end

function Monkey:argument(depth)
  local choice = math.random(10)
  if choice <= 4 then
    return self:neighbour()
  elseif choice == 5 then
    return pick(self.objects)
  elseif choice == 6 and depth < 2 then
    return math.random(3) == 1 and { [pick(option_names)] = self:argument(depth + 1) }
      or { self:argument(depth + 1), math.random(2) == 1 and self:argument(depth + 1) or nil }
  end
  return plain[math.random(#plain + 1)]
end

function Monkey:arguments(count)
  if count > 0 then
    return self:argument(0), self:arguments(count - 1)
  end
end

function Monkey:use_member(object)
  local names = type(object) == "table" and lua_members[getmetatable(object).__name] or core.members(object)
  table.sort(names)
  local name = pick(names)
  local member = not skipped[name] and object[name]
  if type(member) == "function" then
    return member(math.random(20) > 1 and object or self:argument(0), self:arguments(math.random(0, 4)))
  elseif math.random(4) == 1 then
    object[name] = self:argument(0)
  end
  return member
end

function Monkey:run_passes()
  local function hook(record)
    self:keep(record, 0)
    pcall(self.use_member, self, self:neighbour())
    return math.random(20) > 1 or pick { error, coroutine.yield }()
  end
  local passes = { mp.passes.sroa { should_split = hook }, "instcombine", "gvn-pre", "simplifycfg", "inline", "O1" }
  return mp.pipeline { pick(passes) }:run(pick { self.m, self.f }, { verify_each = true })
end

function Monkey:act()
  local choice = math.random(200)
  if choice == 1 then
    return collectgarbage "step"
  elseif choice == 2 then
    return self:run_passes()
  elseif choice <= 4 then
    self.f = self.m:get(pick { "pick", "nest", "distance", "main", "throws" }) or self.f
  elseif choice <= 8 then
    return self.iterator()
  elseif choice <= 10 then
    return tostring(self:argument(0))
  elseif choice <= 12 then
    return mp[pick { "builder", "ssa_updater", "pipeline", "parse", "module" }](self:arguments(math.random(3)))
  elseif choice <= 70 then
    return self:use_member(mp.builder(self:neighbour()))
  end
  return self:use_member(choice <= 100 and pick(self.objects) or self:neighbour())
end

-- Starts on a fresh module now and then, since most of a module's life would otherwise be spent invalid.
function Monkey:renew()
  if self.m and self.m:verify() then
    assert.is_true(mp.parse(tostring(self.m)):verify())
  end
  self.m = mp.parse(source)
  self.f = self.m:get(pick { "pick", "nest", "distance", "throws" })
  self:keep(self.m, 0)
end

describe("random misuse", function()
  it("gives only Lua errors", function()
    local accepted, refused = 0, 0
    handles.notices(function()
      for seed = 1, SEEDS do
        math.randomseed(seed)
        local monkey = setmetatable({ objects = {} }, Monkey)
        for call = 0, CALLS - 1 do
          if call % 500 == 0 then
            monkey:renew()
          end
          local succeeded, result = coroutine.resume(coroutine.create(monkey.act), monkey)
          if succeeded then
            accepted = accepted + 1
            monkey:keep(result, 0)
          else
            refused = refused + 1
            assert(not tostring(result):find "internal error" and not tostring(result):find "half changed", result)
          end
        end
      end
    end)
    assert.is_true(accepted > SEEDS * CALLS / 10 and refused > SEEDS * CALLS / 10)
  end)
end)
