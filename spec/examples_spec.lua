local handles = require "spec.support.handles"
local ir = require "spec.support.ir"
local mp = require "moonpass"
local shell = require "spec.support.shell"
local sroa = require "spec.support.sroa"

local SAMPLE = "examples/sample.ll"
local TOTAL = "395\n"

describe("the example", function()
  it("pipeline optimizes the sample", function()
    local folder <close> = shell.folder()
    local output = shell.output { "lua5.4", "examples/pipeline.lua", SAMPLE, folder / "out.ll" }
    assert.matches("gvn%-pre.*instructions became.*define i32 @distance", output)
    local optimized = shell.read(folder / "out.ll")
    assert.equal(0, ir.count(optimized, "alloca"))
    assert.matches("%%result = phi", optimized)
    assert.equal(TOTAL, (ir.execute(optimized)))
  end)

  it("unroller copies loops, whatever their trip count", function()
    dofile "examples/unroll.lua"
    local f, m = handles.first_function(handles.nest)
    mp.pipeline "copy-loops<times=4>":run(m)
    assert.equal(4, ir.count(tostring(f), " = mul "))
    for n = 0, 9 do
      assert.equal(3 * n * n * (n + 1) // 2, f:run(n))
    end
    local unrolled = shell.output { "moonpass", "opt", "-s", "examples/unroll.lua", SAMPLE }
    assert.equal(2, ir.count(unrolled, "call i32 @distance"))
    assert.equal(TOTAL, (ir.execute(unrolled)))
  end)

  it("tracer prints each call", function()
    local output = ir.execute(shell.output { "moonpass", "opt", "-s", "examples/trace_calls.lua", SAMPLE })
    assert.matches("^main%(%)\n  distance%(0, 3, 0%)\n.*\n  distance%(9, 3, 1%)\n" .. TOTAL .. "$", output)
  end)

  it("search finds a cheaper order", function()
    local folder <close> = shell.folder()
    local output = shell.output { "lua5.4", "examples/search_orders.lua", SAMPLE, folder / "best.ll" }
    local first, last, order = output:match "^ *(%S+).*\n *(%S+)  (%S+)\n$"
    assert.is_true(tonumber(last) < 0.8 * first)
    -- A clone is the module's text read again, so the passes are replayed one at a time.
    local expected = ir.optimize("", shell.read(SAMPLE))
    for pass in order:gmatch "[^,]+" do
      expected = ir.optimize(pass, expected)
    end
    assert.equal(expected, shell.read(folder / "best.ll"))
    assert.equal(TOTAL, (ir.execute(shell.read(folder / "best.ll"))))
  end)

  it("size policy leaves a large alloca, and says so", function()
    local output, errors = shell.run({ "moonpass", "opt", "-s", "examples/sroa_size_policy.lua", "-" },
      sroa.module("void ()", [[
        %large = alloca [6 x i64]
        %small = alloca [2 x i64]
        store [6 x i64] zeroinitializer, ptr %large
        store [2 x i64] zeroinitializer, ptr %small
        ret void]]))
    assert.equal("@f: %large (48 bytes) stays: should_split declined\n", errors)
    assert.not_matches("%%small", output)
  end)

  it("front end builds SSA form that runs", function()
    local text = shell.output { "lua5.4", "examples/tiny_language.lua" }
    local m = mp.parse(text)
    assert.same({ 6, 111 }, { m:get "gcd":run(48, 18), (m:get "collatz":run(27)) })
    assert.same({ 5, 0 }, { ir.count(text, "= phi"), ir.count(text, "freeze") })
  end)

  it("tail duplication repairs SSA form", function()
    local before = shell.output { "lua5.4", "examples/tiny_language.lua" }
    local after = shell.output({ "moonpass", "opt", "-s", "examples/tail_duplication.lua", "-" }, before)
    assert.is_true(ir.count(after, "icmp") > ir.count(before, "icmp"))
    local m = mp.parse(after)
    assert.same({ 6, 111 }, { m:get "gcd":run(48, 18), (m:get "collatz":run(27)) })
  end)

  it("anticipation prints translated sets, and the result", function()
    local output = shell.output { "lua5.4", "examples/anticipation.lua" }
    assert.matches("\nleft\n.-anticipated at end +{ v4 = add v2, v3; v6 = mul v4, v5 }\n.-\nright\n", output)
    assert.matches("%%result = phi i32 %[ %%product, %%left %]", output)
  end)

  it("insertion_policies shows the default between never and always", function()
    local inserted, executed = {}, {}
    local output = shell.output { "lua5.4", "examples/insertion_policies.lua" }
    for policy, count, steps in output:gmatch "\n(%a+) +(%d+)[ %d]- (%d+)%f[\n]" do
      inserted[policy], executed[policy] = tonumber(count), tonumber(steps)
    end
    assert.is_true(inserted.never == 0 and 0 < inserted.default and inserted.default < inserted.always)
    assert.is_true(executed.default < executed.never)
  end)
end)
