local handles = require "spec.support.handles"
local ir = require "spec.support.ir"
local mp = require "moonpass"
local shell = require "spec.support.shell"

local raises = handles.raises

local sample = shell.read "examples/sample.ll"

local function split_by(policy, m, options)
  m = m or mp.parse(sample)
  mp.pipeline { mp.passes.sroa { should_split = policy }, "simplifycfg", "dce" }:run(m, options)
  return m
end

describe("a hook", function()
  it("decides by its record, and may call the default", function()
    local default, sizes = mp.passes.sroa.defaults.should_split, {}
    local m = split_by(function(candidate)
      sizes[candidate.alloca.name] = candidate.size
      return candidate.alloca.name ~= "p" and default(candidate)
    end)
    assert.same({ 8, 4 }, { sizes.p, sizes.total })
    assert.equal(1, ir.count(tostring(m), "alloca"))
  end)

  it("may print and analyse, but not edit or run passes", function()
    local m, asked = mp.parse(sample), 0
    split_by(function(candidate)
      local alloca = candidate.alloca
      assert.truthy(tostring(alloca.func):find(tostring(alloca), 1, true))
      assert.equal(0, alloca.func:loops():depth(alloca.block))
      raises("read-only", function() alloca.name = "x" end)
      raises("read-only", function() mp.builder(alloca):alloca "i8" end)
      raises("read-only", function() m:add_global("g", "i8") end)
      raises("read-only", function() mp.pipeline "dce":run(m) end)
      raises("did you mean 'size'", function() return candidate.sise end)
      mp.pipeline "sroa":run(mp.parse(sample))
      asked = asked + 1
      return true
    end, m)
    assert.is_true(asked >= 7)
    assert.equal(0, ir.count(tostring(m), "alloca"))
  end)

  it("may keep its records, which outlive the run and the script's hold on the module", function()
    local allocas, kept, seen = {}, {}, {}
    for number = 1, 200 do
      allocas[number] = ("%%a%d = alloca [%d x i8]\nstore i8 1, ptr %%a%d\n"):format(number, number, number)
        .. ("load i8, ptr %%a%d\n"):format(number)
    end
    local function summary(candidate)
      return { candidate.size, #candidate.partitions, candidate.slices[2].kind, candidate.alloca.name }
    end
    split_by(function(candidate)
      kept[#kept + 1] = candidate
      seen[#seen + 1] = #kept % 2 == 0 and summary(candidate)
    end, mp.parse("define void @f() {\n" .. table.concat(allocas) .. "ret void\n}"))
    collectgarbage()
    assert.equal(200, #kept)
    for index, candidate in ipairs(kept) do
      assert.equal("a" .. candidate.size, candidate.alloca.name)
      assert.same(seen[index] or summary(candidate), summary(candidate))
      assert.equal(2, #candidate.slices)
    end
    raises("read-only", function() kept[1].size = 1 end)
  end)

  it("may keep a record in a variable, or by way of another function", function()
    local last
    local function remember(candidate) last = candidate end
    mp.pipeline { "sroa", mp.passes.gvn_pre { should_insert = function(c) remember(c) end } }:run(mp.parse(sample))
    assert.equal(#last.block.predecessors, #last.missing + #last.available)
    assert.is_number(last.pressure + last.loop_depth)
  end)

  it("is only lent a record that it plainly does not keep", function()
    local preamble = [[
      local mp, spy = ...
      local default, counts, helpers = mp.passes.sroa.defaults.should_split, {}, {}
      local function is_small(limit, c) return c.size <= limit or limit > 1 and is_small(limit - 1, c) end
      local function counted(...) counts[1] = true return default(...) end
      function helpers.accepts(c) return c.size < 2.5 or c.alloca.name == ("long"):rep(20) end
      function helpers:rejects(c) return not self or c.size > 9 end
      function accepts(c) return helpers.accepts(c) end
      nested = { helpers = helpers }
      return function(c) spy() %s end
    ]]
    for _, body in ipairs {
      "return true", "return c.size <= 8 and default(c)", "return is_small(counts.limit or 8, c)",
      "counts[c.size] = c.slices; return math.min(c.growth, 4) < 3", "return helpers.accepts(c)", "return accepts(c)",
      "return not helpers:rejects(c)", "return nested.helpers.accepts(c)", "return counted(c)",
      "local size = c.size; table.sort(c.slices, function(a, b) return a.size % size < b.size end)",
    } do
      local smuggled
      local function spy() smuggled = select(2, debug.getlocal(2, 1)) end
      local hook = assert(load(preamble:format(body), body, "t", setmetatable({}, { __index = _G })))(mp, spy)
      split_by(hook, mp.parse "define void @f() {\n%a = alloca i64\nret void\n}")
      assert.matches("expired", tostring(select(2, pcall(function() return smuggled.size end))), body)
    end
  end)

  it("finds in a kept record what a lent one shows", function()
    local text = sample .. [[
      define void @odd(i64 %n) {
        %unused = alloca i32  %bit = alloca i1  %pair = alloca i16, i32 2  %long = alloca x86_fp80
        %lanes = alloca <3 x i8>  %punned = alloca ptr  %atomic = alloca i32  %many = alloca i8, i64 %n
        %scalable = alloca <vscale x 2 x i8>  %none = alloca i8, i32 0  %busy = alloca i8
        call void @llvm.lifetime.start.p0(ptr %bit)
        store i1 true, ptr %bit  load i1, ptr %bit  load i16, ptr %pair  load x86_fp80, ptr %long
        load <3 x i8>, ptr %lanes  load i64, ptr %punned  load atomic i32, ptr %atomic unordered, align 4
        load i8, ptr %many  load <vscale x 2 x i8>, ptr %scalable  load i8, ptr %none
    ]] .. ("load i8, ptr %busy\n"):rep(600) .. "ret void\n}\ndeclare void @llvm.lifetime.start.p0(ptr)"
    local function summary(c) return { c.alloca, c.size, c.growth, c.slices, c.partitions, c.reason, c.cause } end
    local m, lent, kept = mp.parse(text), {}, {}
    mp.passes.sroa { should_split = function(c) lent[#lent + 1] = summary(c) end }:run(m)
    split_by(function(c) kept[#kept + 1] = c return c.alloca.func.name == "odd" end, m)
    assert.equal(#lent, #kept)
    for index, record in ipairs(kept) do
      assert.same(lent[index], summary(record))
      local fields = {}
      for name, value in pairs(record) do fields[name] = value end
      assert.same(lent[index], summary(fields))
    end
  end)

  it("can keep a record by any route", function()
    local preamble = [[
      local box, sink = ..., 0
      local function ignore() end
      local function keep(c) box[1] = c end
      local function keep_second(_, c) box[1] = c end
      local function keep_rest(...) box[1] = ... end
      local function forward(...) keep_second(...) end
      local holder, idle = { keep = keep, keep_second = keep_second }, { keep = ignore }
      local heir = setmetatable({}, { __index = holder })
      local function same(c) return c end
      local function same_after_closing(c) local _ <close> = nil return c end
      local function as_operand(a, b) box[1] = type(a) == "userdata" and a or b end
      local trap = setmetatable({}, { __index = as_operand, __newindex = as_operand, __add = as_operand,
        __lt = as_operand, __le = as_operand, __concat = as_operand, __call = as_operand })
      return function(c) %s end, function() return box[1] or box.field or kept or sink ~= 0 and sink or next(box) end
    ]]
    for _, body in ipairs {
      "box[1] = c", "box.field = c", "box[#box + 1] = c", "box[c] = true", "kept = c", "sink = c", "keep(c)",
      "return keep(c)", "keep_second(1, c)", "keep_rest(c)", "box[1] = same(c)", "box[1] = same_after_closing(c)",
      "table.insert(box, c)", "local d = c; keep(d)", "local f = ignore; local d = c; f(); box[1] = d",
      "do local f, d = ignore, c; box[1] = d end ignore()", "(box and keep or ignore)(c)", "keep(c or 1)",
      "ignore(keep(c))", "box[1] = ({ c })[1]", "(function() box[1] = c end)()", "local f = keep; f(c)",
      "local _ = trap[c]", "trap[c] = 1", "local _ = trap + c", "local _ = c < trap", "local _ = trap <= c",
      "local _ = trap .. c", "trap(c)", "for _, d in keep, c do end", "local d; d = c or 1; box[1] = d",
      "holder.keep(c)", "holder:keep_second(c)", "(box and holder or idle).keep(c)", "heir.keep(c)", "forward(1, c)",
      "local t = idle; t = holder; t.keep(c)", "pcall(keep, c)", "(function() (function() keep(c) end)() end)()",
    } do
      local hook, kept = assert(load(preamble:format(body), body, "t", setmetatable({}, { __index = _G }))) {}
      split_by(hook, mp.parse "define void @f() {\n%a = alloca i64\nret void\n}")
      assert.equal(8, select(2, pcall(function() return kept().size end)), body)
    end
  end)

  it("can keep its records through a variable that changes during the run", function()
    local text = "define void @f() {\n%a = alloca i8\n%b = alloca i16\n%c = alloca i32\nret void\n}"
    for _, moment in ipairs { "before the pass", "in the hook" } do
      local kept, sizes, decide = {}, {}, mp.passes.sroa.defaults.should_split
      local function start_keeping() decide = function(c) kept[#kept + 1] = c end end
      local function hook(c)
        if moment == "in the hook" then start_keeping() end
        return decide(c)
      end
      mp.pipeline {
        function() if moment == "before the pass" then start_keeping() end end, mp.passes.sroa { should_split = hook },
      }:run(mp.parse(text))
      collectgarbage()
      for index, record in ipairs(kept) do sizes[index] = record.size end
      table.sort(sizes)
      assert.same({ 1, 2, 4 }, sizes, moment)
    end
  end)

  it("can keep its records through a field that changes during the run", function()
    local kept, holder = {}, { decide = function() return true end }
    split_by(function(c)
      if c.size == 2 then holder.decide = function(record) kept[#kept + 1] = record end end
      return holder.decide(c)
    end, mp.parse "define void @f() {\n%a = alloca i8\n%b = alloca i16\n%c = alloca i32\nret void\n}")
    collectgarbage()
    assert.same({ 2, 4 }, { kept[1].size, kept[2].size })
  end)

  it("cannot take a block's address", function()
    split_by(function(candidate)
      raises("read-only", function() candidate.alloca.module:constant "ptr blockaddress(@main, %for.end)" end)
    end)
  end)

  it("raises its error from the run, with a traceback, and leaves the module usable", function()
    local m, calls, token = mp.parse(sample), 0, {}
    local message = raises("no, thanks", split_by, function()
      calls = calls + 1
      return calls < 3 or error "no, thanks"
    end, m)
    assert.matches("stack traceback:.*hook_spec", message)
    assert.equal(3, calls)
    assert.equal(token, select(2, pcall(split_by, function() error(token) end, m)))
    assert.is_true(m:verify())
    assert.equal(ir.execute(sample), (ir.execute(tostring(split_by(nil, m)))))
  end)

  it("cannot yield, though a Lua pass can", function()
    raises("yield", coroutine.wrap(split_by), coroutine.yield)
    local resume = coroutine.wrap(function() ir.optimize({ "sroa", coroutine.yield }, sample) end)
    assert.same({ "distance", "main" }, { resume().name, resume().name })
  end)
end)

describe("threads", function()
  local copies = {}
  for number = 1, 40 do
    copies[number] = sample:match "define i32 @distance.-\n}\n":gsub("@distance", "@f" .. number)
  end
  local many = "%struct.point = type { i32, i32 }\n@last_bonus = global i32 0\n" .. table.concat(copies)

  -- Runs with a policy that is a named module.
  local function split_by_module(name, source, jobs)
    local folder <close> = shell.folder()
    local path = package.path
    local _ <close> = setmetatable({}, { __close = function() package.path, package.loaded[name] = path, nil end })
    shell.write(folder / (name .. ".lua"), source)
    package.path = folder / "?.lua;" .. path
    return tostring(split_by(name, mp.parse(many), { jobs = jobs }))
  end

  it("give the same bytes for any number of jobs", function()
    local source = [[
      return function(candidate)
        local f = candidate.alloca.func
        return #f:loops().all == 0 and f.name:sub(2) % 3 ~= 0
      end
    ]]
    local expected = split_by_module("by_thirds", source, 1)
    assert.equal(13 * 5, ir.count(expected, "alloca"))
    for _, jobs in ipairs { 2, 7, 1000 } do
      assert.equal(expected, split_by_module("by_thirds", source, jobs))
      assert.equal(expected, tostring(split_by(assert(load(source))(), mp.parse(many), { jobs = jobs })))
    end
  end)

  it("call a closure in order, on the calling thread", function()
    local seen = {}
    split_by(function(candidate)
      local name = candidate.alloca.func.name
      seen[#seen + 1] = seen[#seen] ~= name and name or nil
    end, mp.parse(many), { jobs = 4 })
    assert.same({ 40, "f1", "f40" }, { #seen, seen[1], seen[40] })
  end)

  it("raise a worker's error", function()
    local source = 'return function(c) return c.alloca.func.name ~= "f33" or error "not this one" end'
    raises("not this one", split_by_module, "picky", source, 4)
  end)

  it("keep a named policy out of other functions' bodies, for any number of jobs", function()
    local source = 'return function(c) return c.alloca.module:get "f1".entry end'
    for jobs = 1, 2 do
      raises("only its own function's body", split_by_module, "nosy", source, jobs)
    end
  end)
end)
