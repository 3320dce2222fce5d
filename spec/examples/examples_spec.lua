local handles = require "spec.support.handles"
local ir = require "spec.support.ir"
local mp = require "moonpass"
local shell = require "spec.support.shell"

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
    assert.equal(ir.optimize(order, shell.read(SAMPLE)), shell.read(folder / "best.ll"))
    assert.equal(TOTAL, (ir.execute(shell.read(folder / "best.ll"))))
  end)
end)
