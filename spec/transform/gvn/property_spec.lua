local gvn = require "spec.support.gvn"
local mp = require "moonpass"
local random_graph = require "spec.support.random_graph"

local SEEDS = 300
-- In an irreducible cycle, this graph gets a copy on an edge before the edge's source gets a phi.
local RARE_SEEDS = { 9982 }

local function optimized(m, options)
  local copy = m:clone()
  local before = tostring(copy)
  options.should_merge = options.should_merge or gvn.always
  local report = mp.pipeline { mp.passes.gvn_pre(options) }:run(copy, { verify_each = true })
  assert.equal(tostring(copy) ~= before, report.changed)
  return copy, report.passes[1].counters
end

-- How the run ended, and the instructions that it executed besides phis and branches.
local function execute(m, arguments)
  local machine = mp.interpreter(m)
  local outcome = machine:try("f", table.unpack(arguments))
  local counts = machine.counts
  return outcome, machine.steps - counts.phi - counts.br - counts.switch
end

local function by_chance()
  return math.random(2) == 1
end

describe("GVN-PRE on random graphs", function()
  it("keeps every result, and never lengthens a run by inserting", function()
    local compared, shortened, inserted = 0, 0, 0
    for index = 1, SEEDS do
      local seed = RARE_SEEDS[index] or index
      local m = mp.parse(random_graph(seed))
      mp.pipeline "mem2reg":run(m)
      local always, counters = optimized(m, { should_insert = gvn.always })
      optimized(always, { should_insert = by_chance })
      local never = optimized(m, { should_insert = gvn.never })
      local fickle = optimized(m, { should_insert = by_chance, should_merge = by_chance, should_rotate = by_chance })
      inserted = inserted + counters.inserted
      for _ = 1, 8 do
        local arguments = { math.random(0, 3), math.random(2) == 1 and math.random(0, 3) or 0x7fffffff,
          math.random(0xffff) }
        local expected, work_before = execute(m, arguments)
        if expected.status == "returned" and math.type(expected.value) then
          local where = ("seed %d, arguments %s"):format(seed, table.concat(arguments, " "))
          local with, work_with = execute(always, arguments)
          local without, work_without = execute(never, arguments)
          assert.same({ expected.text, expected.text, expected.text },
            { with.text, without.text, execute(fickle, arguments).text }, where)
          assert(work_with <= work_without and work_without <= work_before, where)
          compared, shortened = compared + 1, shortened + (work_with < work_without and 1 or 0)
        end
      end
    end
    assert.is_true(compared > 3 * SEEDS and shortened > SEEDS // 2 and inserted > SEEDS // 2)
  end)

  it("comes to rest when it is run again and again", function()
    for seed = 1, SEEDS do
      local m = mp.parse(random_graph(seed))
      mp.pipeline "mem2reg,gvn-pre,gvn-pre,gvn-pre,gvn-pre,gvn-pre":run(m)
      assert.is_false(mp.pipeline "gvn-pre":run(m).changed, "seed " .. seed)
    end
  end)
end)
