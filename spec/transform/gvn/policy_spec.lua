local gvn = require "spec.support.gvn"
local mp = require "moonpass"
local random_graph = require "spec.support.random_graph"

local PARTIAL = gvn.diamond { left = "%x = add i32 %a, %b\ncall void @use(i32 %x)",
  join = "%r = add i32 %a, %b\nret i32 %r" }

local function first_candidate(text)
  local seen = {}
  gvn.optimize(text, {
    should_insert = function(candidate)
      for field, value in pairs(next(seen) and {} or candidate) do
        seen[field] = value
      end
    end,
  })
  return seen
end

-- Textbook liveness, iterated to a fixed point: for each block, the number of values that are live after its phis.
local function exact_pressure(f)
  local live = setmetatable({}, { __index = function(self, block)
    self[block] = {}
    return self[block]
  end })
  local changed
  local function need(block, value, is_after_own_code)
    local is_variable = value.kind == "argument" or value.kind == "instruction"
    local is_defined_here = value.kind == "instruction" and value.block == block and value.opcode ~= "phi"
    if is_variable and not (is_defined_here and is_after_own_code) and not live[block][value] then
      live[block][value], changed = true, true
    end
  end
  repeat
    changed = false
    for block in f:blocks() do
      for inst in block:instructions() do
        for index, value in ipairs(inst.operands) do
          need(inst.opcode == "phi" and block.predecessors[index] or block, value, true)
        end
      end
      for value in pairs(live[block]) do
        for _, predecessor in ipairs((value.kind == "argument" or value.block ~= block) and block.predecessors or {}) do
          need(predecessor, value, true)
        end
      end
    end
  until not changed
  return function(block)
    local count = 0
    for _ in pairs(live[block]) do
      count = count + 1
    end
    return count
  end
end

describe("the default policies", function()
  local function inserted(text)
    return mp.pipeline "gvn-pre":run(mp.parse(text)).passes[1].counters.inserted
  end

  -- `live` more values are loaded before the diamond and used after it.
  local function under_pressure(operation, live)
    local loads, uses = {}, {}
    for index = 1, live do
      loads[index], uses[index] = ("%%v%d = load volatile i32, ptr %%p"):format(index),
        ("call void @use(i32 %%v%d)"):format(index)
    end
    return gvn.diamond {
      entry = table.concat(loads, "\n"),
      left = ("%%x = %s i32 %%a, %%b\ncall void @use(i32 %%x)"):format(operation),
      join = ("%%r = %s i32 %%a, %%b\n%s\nret i32 %%r"):format(operation, table.concat(uses, "\n")),
    }
  end

  it("insert a sum while registers are free, and a quotient regardless", function()
    assert.same({ 1, 0, 1 },
      { inserted(under_pressure("add", 2)), inserted(under_pressure("add", 20)), inserted(under_pressure("udiv", 20)) })
  end)

  it("do not move a load that only the first iteration has to the iteration before", function()
    local body = gvn.optimize([[
      define i32 @f(ptr %p, i8 %n) {
      entry:
        store i32 7, ptr %p
        br label %loop
      loop:
        %at = phi ptr [ %p, %entry ], [ %next, %loop ]
        %i = phi i8 [ 0, %entry ], [ %j, %loop ]
        %read = load i32, ptr %at
        %next = getelementptr i32, ptr %at, i32 %read
        %j = add i8 %i, 1
        %goes_on = icmp ult i8 %j, %n
        br i1 %goes_on, label %loop, label %done
      done:
        ret i32 %read
      }]], { should_insert = "moonpass.policy.should_insert" })
    assert.matches("%%read = load i32, ptr %%at", body)
  end)

  it("do not split a hot edge to spare a cold one", function()
    local function weighted(has, lacks)
      return (under_pressure("add", 4):gsub("label %%right\n",
        ('label %%%%join, !prof !{!"branch_weights", i32 %d, i32 %d}\n'):format(has, lacks)))
    end
    assert.same({ 1, 0 }, { inserted(weighted(9, 1)), inserted(weighted(1, 9)) })
  end)

  it("let an edge skip a switch that repeats the branch before it", function()
    local m = mp.parse(gvn.diamond {
      join = "switch i1 %c, label %no [ i1 true, label %yes ]\nyes:\nret i32 %a\nno:\nret i32 %b",
    })
    mp.pipeline "gvn":run(m)
    assert.not_matches("switch", tostring(m))
    assert.same({ 1, 2 }, { m:get "f":run(true, 1, 2, 0, 0), m:get "f":run(false, 1, 2, 0, 0) })
  end)

  it("let an edge skip a branch that its phi operand decides", function()
    local m = mp.parse(gvn.diamond {
      join = [[
        %way = phi i32 [ 0, %left ], [ %a, %right ]
        %is_zero = icmp eq i32 %way, 0
        br i1 %is_zero, label %zero, label %other
      zero:
        ret i32 %b
      other:
        ret i32 1]],
    })
    local before = m:clone()
    assert.equal(1, mp.pipeline "gvn":run(m).passes[1].counters.edges_threaded)
    assert.equal("zero", m:get "f":block "left".successors[1].name)
    assert.is_nil(mp.compare(before:get "f", m:get "f").mismatch)
  end)
end)

describe("should_insert", function()
  it("is told where the value is, and where it is missing", function()
    local seen = first_candidate(PARTIAL)
    assert.same({ "partial", "join", "add", "left", "right", "r" },
      { seen.kind, seen.block.name, seen.opcode, seen.available[1].name, seen.missing[1].name, seen.inst.name })
    assert.same({ 1, 1, 1, 0, 0, 2 },
      { #seen.available, #seen.missing, seen.cost, seen.splits, seen.loop_depth, seen.pressure })
  end)

  it("is told frequencies that follow branch weights", function()
    local seen = first_candidate((PARTIAL:gsub("label %%right\n",
      'label %%right, !prof !{!"branch_weights", i32 9, i32 1}\n')))
    assert.near(1, seen.frequency, 1e-6)
    assert.near(0.1, seen.missing_frequency, 1e-6)
  end)

  it("changes nothing by refusing, and each refusal is counted once", function()
    local _, counters, m = gvn.optimize(PARTIAL, { should_insert = gvn.never })
    assert.equal(tostring(mp.parse(PARTIAL)), tostring(m))
    assert.equal(1, counters.refused_by_policy)
  end)

  it("may raise an error, which leaves valid IR", function()
    local m = mp.parse(PARTIAL)
    local pipeline = mp.pipeline { mp.passes.gvn_pre { should_insert = function() error "no opinion" end } }
    assert.error_matches(function() pipeline:run(m) end, "no opinion")
    assert(m:verify())
  end)

  it("always finds valid IR", function()
    local asked = 0
    for seed = 1, 40 do
      local m = mp.parse(random_graph(seed))
      mp.pipeline { "mem2reg", mp.passes.gvn_pre {
        should_insert = function()
          asked = asked + 1
          return assert(mp.parse(tostring(m)):verify())
        end,
      } }:run(m)
    end
    assert.is_true(asked > 40)
  end)

  it("is told a pressure that equals exact liveness", function()
    local checked = 0
    for seed = 1, 60 do
      local m, exact = mp.parse(random_graph(seed)), nil
      mp.pipeline { "mem2reg", mp.fixpoint { mp.passes.gvn { should_merge = gvn.never } }, mp.passes.gvn_pre {
        should_merge = gvn.never,
        should_insert = function(candidate)
          exact = exact or exact_pressure(m:get "f")
          assert.equal(exact(candidate.block), candidate.pressure, "seed " .. seed)
          checked = checked + 1
        end,
      } }:run(m)
    end
    assert.is_true(checked > 60)
  end)
end)
