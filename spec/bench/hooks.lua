-- What a script adds to a pass by deciding for it: with a policy of its own, or with a guard of a rule.
local mp = require "moonpass"

-- Each pass, its hook, and what prepares its input.
local HOOKS = {
  { "sroa", "should_split", "" },
  { "sroa", "should_speculate", "" },
  { "gvn_pre", "should_insert", "sroa,instcombine" },
  { "inline", "should_inline", "sroa,instcombine,simplifycfg" },
  { "simplifycfg", "should_thread", "sroa,instcombine" },
  { "loop_rotate", "should_rotate", "sroa,instcombine,simplifycfg" },
  { "licm", "should_hoist", "sroa,instcombine,simplifycfg,loop-rotate" },
}

local function prepared(module, passes)
  local m = mp.read(module.path)
  mp.pipeline(passes):run(m)
  return m
end

local function milliseconds(bench, step, m)
  local pipeline = mp.pipeline { step }
  return 1e3 * bench.seconds(function(copy) pipeline:run(copy, { jobs = 1 }) end, function() return m:clone() end)
end

-- The closures decide as the default does, so that the pass has the same work.
local function time_policies(bench, module)
  local row = bench.table("Policies on " .. module.name, { "default ms", "counting ms", "ratio", "keeping ms" })
  for _, hook in ipairs(HOOKS) do
    local pass, name, m = mp.passes[hook[1]], hook[2], prepared(module, hook[3])
    local default, notes = pass.defaults[name], { calls = 0 }
    local function counting(candidate)
      notes.calls = math.min(notes.calls + 1, math.maxinteger)
      return default(candidate)
    end
    local function keeping(candidate)
      notes.last = candidate
      return default(candidate)
    end
    local plain, counted = milliseconds(bench, pass, m), milliseconds(bench, pass { [name] = counting }, m)
    row(name, plain, counted, counted / plain, milliseconds(bench, pass { [name] = keeping }, m))
  end
end

-- The guard is asked about every comparison, and never holds.
local function time_guards(bench, module)
  local row = bench.table("instcombine with one more rule, on " .. module.name, { "ms", "ratio" })
  local m, functions = prepared(module, "sroa"), { never = function(value) return value.name == "absent" end }
  local function with_guard(guard)
    local rules = mp.rules.parse(("rule idle: icmp P %%x, %%y if %s => false"):format(guard), { lua = functions })
    return milliseconds(bench, mp.passes.instcombine { rules = rules + mp.rules.standard }, m)
  end
  local built_in, in_lua = with_guard "is_constant(%x)", with_guard "lua.never(%x)"
  row("a built-in guard", built_in, 1.0)
  row("a guard in Lua", in_lua, in_lua / built_in)
end

return function(bench)
  local module = bench.module "libraries/duktape.c"
  time_policies(bench, module)
  time_guards(bench, module)
end
