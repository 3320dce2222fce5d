local handles = require "spec.support.handles"
local ir = require "spec.support.ir"
local mp = require "moonpass"
local shell = require "spec.support.shell"

local raises = handles.raises

local sample = shell.read "examples/sample.ll"

local chain = [[
define void @top() { call void @middle()  ret void }
define void @middle() { call void @leaf()  ret void }
define void @leaf() { ret void }
]]

-- A pass that notes each function that it sees, and gives `result`.
local function noting(log, label, result)
  return function(f)
    log[#log + 1] = label .. f.name
    return result
  end
end

describe("a pipeline", function()
  it("means the same as a string, a list and constructors", function()
    local expected = ir.optimize("sroa,fixpoint<limit=3>(instcombine, simplifycfg),gvn-pre", sample)
    local passes = mp.passes
    local list = { passes.sroa, mp.fixpoint { "instcombine", passes.simplifycfg {}, limit = 3 }, { passes.gvn_pre() } }
    assert.equal(expected, (ir.optimize(list, sample)))
    assert.equal("sroa,fixpoint(instcombine,simplifycfg),gvn-pre", tostring(mp.pipeline(list)))
    assert.equal(0, ir.count(expected, "alloca"))
    assert.equal(ir.execute(sample), (ir.execute(expected)))
  end)

  it("names its mistakes", function()
    raises("unknown pass 'sora'; did you mean 'sroa'?", mp.pipeline, "sora")
    raises("did you mean 'gvn_pre'?", function() return mp.passes.gvn_per end)
    raises("did you mean 'should_split'?", mp.passes.sroa, { should_spilt = print })
    raises("should_split: expected function", mp.passes.sroa, { should_split = 1 })
    raises("expected a comma at column 6", mp.pipeline, "sroa dce")
    raises("got nil", mp.pipeline, { "sroa", nil, "dce" })
    raises("did you mean 'limit'?", mp.fixpoint, { "dce", limt = 1 })
    raises("cannot hold a module pass", mp.bottom_up, { mp.module_pass(print) })
    raises("did you mean 'jobs'?", function() mp.pipeline "":run(mp.module(), { job = 2 }) end)
    assert.matches("^spec/pipeline/pipeline_spec.lua:%d+: ", raises("runs on a module", function()
      mp.pipeline "":run "file.ll"
    end))
    local endless = {}
    endless[1] = endless
    raises("nest at most", mp.pipeline, endless)
  end)

  it("runs on one function alone", function()
    local m = mp.parse(sample)
    mp.pipeline "sroa":run(m:get "main")
    assert.is_nil(m:get "main":instructions "alloca"())
    assert.truthy(m:get "distance":instructions "alloca"())
  end)

  it("reports each pass", function()
    local function count(f, counters)
      counters.blocks = counters.blocks + f.block_count
    end
    local _, report = ir.optimize({ "sroa", mp.function_pass(count, 'my "count"'), "sroa" }, sample)
    assert.same({ 4, 2, true }, { report.passes.sroa.runs, report.passes.sroa.changes, report.changed })
    assert.same({ 8, 0 }, { report.passes[2].counters.blocks, report.passes[2].changes })
    assert.matches('\nmy "count" +[%d.]+ +2 +0  blocks=8\ntotal', tostring(report))
    assert.matches('"name": "my \\u0022count\\u0022", "seconds": [%d.e-]+, "runs": 2', report:json())
    raises("did you mean 'sroa'", function() return report.passes.srao end)
  end)

  it("names the Lua pass that leaves invalid IR", function()
    local pass = mp.function_pass(function(f) f.entry.terminator:erase() end, "careless")
    raises("the pass careless left invalid IR in @top", ir.optimize, pass, chain)
  end)

  it("with verify_each, names the Lua pass that leaves an invalid global", function()
    local pass = mp.function_pass(function(f)
      f.module:declare("g", "void ()", { linkage = "internal" })
    end, "careless")
    raises("careless left invalid IR in @g", function() pass:run(mp.parse(chain), { verify_each = true }) end)
  end)

  it("suggests the nearest member of a report", function()
    local report = mp.pipeline "dce":run(mp.parse(chain))
    raises("did you mean 'seconds'", function() return report.secnds end)
    assert.is_nil(report.check)
  end)

  it("passes over a function that an earlier step erased", function()
    local log = {}
    ir.optimize({ function(f)
      if f.name == "top" then
        f.entry.first:erase()
        f.module:get "middle":erase()
      end
    end, "dce", noting(log, "") }, chain)
    assert.same({ "top", "leaf" }, log)
  end)

  it("leaves optnone functions alone, and says so once", function()
    local m, log = mp.parse(sample), {}
    m:get "distance":add_attribute "noinline optnone"
    m:get "main":add_attribute "noinline optnone"
    local text = tostring(m)
    local notices = handles.notices(function()
      mp.pipeline { "sroa", noting(log, ""), "dce" }:run(m)
      mp.pipeline "sroa":run(m)
    end)
    assert.equal(text, tostring(m))
    assert.same({ "distance", "main" }, log)
    assert.equal(1, #notices)
    assert.matches("disable%-O0%-optnone", notices[1])
  end)

  it("calls back before and after each pass", function()
    local log = {}
    mp.pipeline { "sroa", mp.module_pass(function() end, "whole") }:run(mp.parse(sample), {
      before = function(pass, unit) log[#log + 1] = pass .. "<" .. unit.kind end,
      after = function(_, _, changed) log[#log + 1] = tostring(changed) end,
    })
    assert.equal("sroa<function true sroa<function true whole<module false", table.concat(log, " "))
  end)
end)

describe("run_file", function()
  local function run_file(steps, text, options)
    local folder <close> = shell.folder()
    local path = shell.write(folder / "in.ll", text)
    local succeeded, result = pcall(mp.pipeline(steps).run_file, mp.pipeline(steps), path, path, options)
    return shell.read(path), result, succeeded
  end

  it("gives the bytes and counts of reading, running and writing", function()
    local closure = mp.passes.sroa { should_split = function(candidate) return candidate.size == 4 end }
    for _, steps in ipairs { "", "sroa,fixpoint(instcombine,simplifycfg),gvn-pre", "O1", { closure, "gvn" } } do
      local expected, expected_report = ir.optimize(steps, sample)
      for jobs = 1, 2 do
        local text, report = run_file(steps, sample, { jobs = jobs })
        assert.equal(expected, text)
        assert.equal(expected_report:format { time = false }, report:format { time = false })
        assert.equal(expected_report.changed, report.changed)
      end
    end
  end)

  it("leaves the output as it was after any failure", function()
    local bad = sample .. "define void @bad() {\n  ret i32 0\n}\n"
    for expected, case in pairs {
      ["in.ll:%d+:%d+: error"] = { "sroa", bad },
      ["not now"] = { "sroa", sample, { before_write = function() error "not now" end } },
      ["rule"] = { "instcombine", sample, { rules = { 42 } } },
    } do
      local text, message, succeeded = run_file(table.unpack(case))
      assert.same({ case[2], false }, { text, succeeded })
      assert.matches(expected, message)
    end
  end)
end)

describe("a fixpoint", function()
  it("repeats only where something changed, and sees the edits of a pass that returns nothing", function()
    local log = {}
    ir.optimize(mp.fixpoint { noting(log, ""), "dce", function(f)
      if f.entry.first.opcode == "call" then
        f.entry.first:erase()
      end
    end }, chain)
    assert.equal("top middle leaf top middle", table.concat(log, " "))
  end)

  it("ends even if a pass never settles", function()
    local log = {}
    local limited = mp.fixpoint { noting(log, "", true), limit = 2 }
    assert.same({}, handles.notices(function() ir.optimize(limited, chain) end))
    assert.equal(6, #log)
    local notices = handles.notices(function() ir.optimize(mp.fixpoint { noting({}, "", true) }, chain) end)
    assert.matches("stopped after 32 rounds", notices[1])
  end)

  it("of C passes stops once each has found nothing", function()
    local _, report = ir.optimize(mp.fixpoint { "sroa", "mem2reg" }, sample)
    assert.same({ 4, 2 }, { report.passes.sroa.runs, report.passes.mem2reg.runs })
  end)
end)

describe("the other groups", function()
  it("run callees first", function()
    local log = {}
    ir.optimize(mp.bottom_up { noting(log, "1"), "dce", noting(log, "2") }, chain)
    assert.equal("1leaf 2leaf 1middle 2middle 1top 2top", table.concat(log, " "))
  end)

  it("filter by name, by a function, and by change", function()
    local log = {}
    ir.optimize({
      mp.when("^m", noting(log, "named ")),
      mp.when(function(f) return f.size == 1 end, noting(log, "small ")),
      mp.if_changed(function(f) return f.name == "top" end, noting(log, "changed ")),
      mp.when(function(m) return m:get "absent" end, mp.module_pass(error)),
    }, chain)
    assert.same({ "named middle", "small leaf", "changed top" }, log)
    assert.equal(2, select(2, ir.optimize({ mp.if_changed("sroa", "dce"), mp.if_changed("sroa", "dce") }, sample))
      .passes.dce.runs)
  end)

  it("try alternatives for each function, and keep the cheapest", function()
    local m = mp.parse(sample)
    local distance = m:get "distance"
    local function cost(f)
      return f.name == "main" and -f.size or f.size
    end
    local report = mp.pipeline { mp.try { {}, "sroa", cost = cost } }:run(m)
    assert.is_nil(distance:instructions "alloca"())
    assert.truthy(m:get "main":instructions "alloca"())
    assert.same({ chose_1 = 1, chose_2 = 1 }, report.passes.try.counters)
  end)

  it("try C passes inside bottom_up as it would on a clone of the module", function()
    local alternatives = { {}, "sroa,instcombine", "inline,sroa,instcombine,simplifycfg" }
    local quick, report = ir.optimize(mp.bottom_up { mp.try(alternatives) }, sample)
    function alternatives.cost(f) return f.size end
    local slow, expected = ir.optimize(mp.bottom_up { mp.try(alternatives) }, sample)
    assert.equal(slow, quick)
    assert.same(expected.passes.try.counters, report.passes.try.counters)
    assert.same({ 0, 2 }, { report.passes.try.counters.chose_1, report.passes.sroa.runs })
  end)

  it("try a function's copy, and remove it even if a hook raises", function()
    local m = mp.parse(sample)
    local text = tostring(m)
    local step = mp.try { mp.passes.sroa { should_split = function() error "no" end } }
    raises("no", function() mp.bottom_up(step):run(m) end)
    assert.equal(text, tostring(m))
  end)

  it("refuse steps that are not in one list", function()
    raises("one list", mp.pipeline, "sroa", "dce")
    raises("one list", mp.fixpoint, mp.passes.sroa, print)
    assert.equal("sroa", tostring(mp.pipeline({ "sroa" }, "./where/require/found/it.lua")))
  end)

  it("try alternatives on the whole module, and leave nothing of the loser", function()
    local loser = mp.module_pass(function(m) m:declare("junk", "void ()") end)
    assert.equal(ir.optimize("sroa", sample), (ir.optimize(mp.try { loser, "sroa", scope = "module" }, sample)))
  end)
end)

describe("a pass that a script defines", function()
  it("takes options from a list and from a string", function()
    local seen = {}
    mp.define_pass("spec-probe", {
      defaults = { depth = 1, loud = false, label = "none" },
      scope = "module",
      run = function(_, options) seen[#seen + 1] = options end,
    })
    ir.optimize({ "spec-probe<depth=3;loud;label=x>", mp.passes.spec_probe { depth = 2 } }, chain)
    assert.same({ { depth = 3, loud = true, label = "x" }, { depth = 2, loud = false, label = "none" } }, seen)
    raises("depth: expected integer, got string", mp.pipeline, "spec-probe<depth=deep>")
  end)
end)
